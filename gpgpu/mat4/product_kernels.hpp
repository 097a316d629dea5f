// What the mat4 job asks of a back end.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "core/registry.hpp"
#include "runnel/mat4.hpp"

namespace runnel::detail::mat4 {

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

}  // namespace runnel::detail::mat4
