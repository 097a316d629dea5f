// What the mat4 job asks of a back end.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "core/registry.hpp"
#include "runnel/mat4.hpp"

namespace runnel::detail::mat4 {

inline constexpr const char* job_name = "mat4";
inline constexpr std::int64_t matrix_floats = 16;
/// 64 multiplications and 48 additions.
inline constexpr std::int64_t product_operations = 112;
/// Two matrices read and one written.
inline constexpr std::int64_t product_bytes = 3 * matrix_floats * sizeof(float);

/// Whether a factor is one matrix, which then takes part in every product.
[[nodiscard]] inline bool is_single(std::span<const float> factor) {
  return std::ssize(factor) == matrix_floats;
}

/// Products to compute, in host memory. Their sizes are known to agree.
struct Products {
  std::span<const float> a;
  std::span<const float> b;
  std::span<float> c;
  Mat4Form form = Mat4Form::plain;

  [[nodiscard]] std::int64_t count() const { return std::ssize(c) / matrix_floats; }

  [[nodiscard]] Products part(std::int64_t first, std::int64_t matrices) const {
    const auto cut = [&](auto all) {
      return all.subspan(first * matrix_floats, matrices * matrix_floats);
    };
    return {is_single(a) ? a : cut(a), is_single(b) ? b : cut(b), cut(c), form};
  }
};

/// Products whose factors lie on a device. Their host memory must outlive the batch.
class Batch {
 public:
  Batch() = default;
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  virtual ~Batch() = default;

  /// Queues all of the products.
  virtual void multiply() = 0;
  /// Copies the device's c to the host's.
  virtual void download() = 0;
  /// Copies the host's c to the device's, so that a check cannot pass on what an earlier run left.
  virtual void overwrite() = 0;
};

class ProductKernels : public Kernels {
 public:
  /// Uploads the factors of one product or more. Throws MemoryError.
  [[nodiscard]] virtual std::unique_ptr<Batch> upload(const Products& products) = 0;
};

/// Who computes what.
enum class Ownership { matrix_a_thread, row_a_thread };

inline constexpr int block_threads = 256;

[[nodiscard]] constexpr std::int64_t blocks_for(std::int64_t matrices, Ownership ownership) {
  return ceil_div(ownership == Ownership::row_a_thread ? 4 * matrices : matrices, block_threads);
}

struct Factor {
  View floats;
  bool single = false;

  /// A kernel ands this with the index of each row that it reads. So a single matrix repeats, with
  /// neither a branch nor a second kernel.
  [[nodiscard]] int row_mask() const { return single ? 3 : -1; }
};

/// The views are of whole buffers of floats, all of one shape but for a single factor's. Either
/// each of their rows is one row of a matrix, or the rows hold whole matrices and need no padding.
/// The last row may then run past `count` matrices.
struct Launch {
  Factor a;
  Factor b;
  View c;
  std::int64_t count = 0;
  Mat4Form form = Mat4Form::plain;
};

/// What cuda and gl-compute share: a kernel indexes matrices by row, one 16-byte vector each.
class BufferKernels : public ProductKernels {
 public:
  explicit BufferKernels(Device& device) : device_(device) {}

  [[nodiscard]] std::unique_ptr<Batch> upload(const Products& products) final;
  virtual void multiply(const Launch& launch) = 0;

 private:
  Device& device_;
};

struct Recipe {
  std::string name;
  std::string summary;
  std::function<std::unique_ptr<Kernels>(Device&)> build;
};

/// Adds a back end's two variants of the mat4 job. `fast` is its default, whatever its name.
void add_variants(Registry& registry, Backend backend, const Recipe& simple, const Recipe& fast);

/// The same for cuda and gl-compute, whose twin kernels so have the same names.
void add_variants(Registry& registry, Backend backend,
                  std::unique_ptr<Kernels> (*build)(Device&, Ownership));

}  // namespace runnel::detail::mat4
