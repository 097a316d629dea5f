// The mat4 job in the steps that benchmarks take apart, and that the app shows.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "mat4/product_kernels.hpp"

namespace runnel::detail::mat4 {

/// The job, placed on a device and with its kernels built.
class Multiplier {
 public:
  /// Throws MemoryError unless the device has room for `resident` products at once. `backend` is
  /// where they lie, if that is a GPU.
  Multiplier(Engine& engine, const JobOptions& options, std::int64_t resident,
             std::optional<Backend> backend = {});

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] ProductKernels& kernels() const { return *kernels_; }
  /// Where it runs, and how long that took to set up.
  [[nodiscard]] const RunRecord& record() const { return record_; }

  /// Uploads the factors, multiplies them `iterations` times over, and downloads the products: all
  /// at once if they are no more than the resident ones, and otherwise a chunk at a time.
  [[nodiscard]] RunRecord run(const Products& products, std::int64_t iterations = 1) const;

 private:
  [[nodiscard]] std::int64_t chunk_size() const;

  Engine& engine_;
  Monitor monitor_;
  std::int64_t resident_;
  Device* device_ = nullptr;
  ProductKernels* kernels_ = nullptr;
  RunRecord record_;
};

/// What the device holds once a pass is done. Each row of a stream's matrices is a texture.
struct DrawnPass {
  int first_row = 0;  ///< The rows of c that were this pass's render targets.
  int rows = 0;
  std::vector<float> a;
  std::vector<float> b;
  std::vector<float> c;
};

using PassObserver = std::function<void(DrawnPass)>;

/// A batch whose products take one pass or more.
class DrawnBatch : public Batch {
 public:
  /// As multiply(), but it reads all three streams back after each pass.
  virtual void multiply_observed(const PassObserver& observer) = 0;
};

/// Multiplies in one batch, as mat4_products() would. The device's c starts as the host's, and the
/// host's is left as it is. Throws UnsupportedError for a variant that draws no passes.
RunRecord observe_passes(Context& context, const Products& products, const JobOptions& options,
                         const PassObserver& observer);

}  // namespace runnel::detail::mat4
