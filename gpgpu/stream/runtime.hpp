#pragma once

#include <map>
#include <memory>
#include <string>

#include "core/device.hpp"
#include "runnel/stream.hpp"
#include "stream/stream_kernels.hpp"

namespace runnel::detail::stream {

class CompiledKernel;

/// A device made ready for streams. Streams and kernels share it, and it keeps the device alive.
class Runtime {
 public:
  /// The context's own, chosen when first needed. Throws DeviceError or UnsupportedError.
  [[nodiscard]] static std::shared_ptr<Runtime> of(Context& context);

  /// `owner` keeps the device alive, and may be null if the caller does.
  Runtime(Device& device, std::unique_ptr<Kernels> stream_kernels, int threads,
          std::shared_ptr<void> owner = nullptr);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] StreamKernels& kernels() const { return dynamic_cast<StreamKernels&>(*kernels_); }
  [[nodiscard]] int threads() const { return threads_; }

  /// Between streams or views of one layout and shape.
  void copy(const AnyStream& to, const AnyStream& from);

 private:
  std::shared_ptr<void> owner_;
  Device& device_;
  std::unique_ptr<Kernels> kernels_;
  int threads_;
  std::map<std::string, std::unique_ptr<CompiledKernel>> copiers_;
};

}  // namespace runnel::detail::stream
