// Where work runs: back ends, their devices, and the context that keeps them open.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace runnel {

namespace detail {
class Engine;
}

/// `automatic` takes the fastest back end that can do each job. Any other runs the job itself or
/// throws: it never hands work to another.
enum class Backend { automatic, cuda, gl_compute, gl_fragment, cpu };

/// "auto", "cuda", "gl-compute", "gl-fragment" or "cpu".
[[nodiscard]] std::string_view to_string(Backend backend);

struct DeviceLimit {
  std::string name;
  std::int64_t value = 0;
};

struct DeviceInfo {
  Backend backend = Backend::cpu;
  int index = 0;  ///< Its number within the back end, for ContextOptions::device.
  std::string name;
  std::string driver;
  bool software = false;          ///< A GL renderer that runs on the CPU.
  std::int64_t memory_bytes = 0;  ///< 0 where the driver does not say.
  std::vector<DeviceLimit> limits;
  /// In hexadecimal, and the same for one GPU on every back end. Empty where the driver has none.
  std::string uuid;
};

struct BackendInfo {
  Backend backend = Backend::cpu;
  std::vector<DeviceInfo> devices;
  std::string unavailable_reason;  ///< Empty unless there are no devices.
};

/// Every back end with its devices, or only one. This starts their drivers, so it can take a
/// second.
[[nodiscard]] std::vector<BackendInfo> list_backends(Backend only = Backend::automatic);

/// One named way to do a job on a back end.
struct VariantInfo {
  std::string job;  ///< Such as "apsp" or "mat4".
  Backend backend = Backend::cpu;
  std::string name;  ///< For JobOptions::variant.
  std::string summary;
  std::vector<std::string> types;  ///< Those that it computes in, as RunRecord::type names them.
  bool is_tuned = false;           ///< Whether it is its back end's default for the job.
};

/// All that this build has, simplest first within a job and back end. It starts no driver.
[[nodiscard]] std::vector<VariantInfo> list_variants();

struct ContextOptions {
  Backend backend = Backend::automatic;
  int device = 0;
  int threads = 0;  ///< Host threads to use; 0 is one for each core.
  /// The most device memory that a job may use; 0 is all that is free. Streams do not count.
  std::int64_t memory_bytes = 0;
};

/// Opens devices and builds kernels when a job first needs them, and keeps them for later jobs.
/// One thread at a time may use a context, with its streams and kernels.
class Context {
 public:
  explicit Context(const ContextOptions& options = {});
  explicit Context(std::unique_ptr<detail::Engine> engine);
  Context(Context&&) noexcept;
  Context& operator=(Context&&) noexcept;
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  /// Starts the GPU that the options name, or else the first there is, while this thread goes on to
  /// other work, such as reading a graph. Whatever fails is reported by the job that needs it.
  void start_gpu();

  [[nodiscard]] detail::Engine& engine() noexcept { return *engine_; }

 private:
  std::shared_ptr<detail::Engine> engine_;
};

}  // namespace runnel
