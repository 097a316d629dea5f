#include "cpu/mat4/kernels.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "core/parallel.hpp"
#include "cpu/core/device.hpp"

namespace runnel::detail::cpu {
namespace {

using mat4::matrix_floats;
using mat4::Products;
using Multiply = std::function<void(const Products&)>;

class HostBatch final : public mat4::Batch {
 public:
  HostBatch(Multiply multiply, const Products& products)
      : multiply_(std::move(multiply)), products_(products) {}

  void multiply() override { multiply_(products_); }
  /// The host's c is the device's.
  void download() override {}
  void overwrite() override {}

 private:
  Multiply multiply_;
  Products products_;
};

class HostKernels final : public mat4::ProductKernels {
 public:
  explicit HostKernels(Multiply multiply) : multiply_(std::move(multiply)) {}

  std::unique_ptr<mat4::Batch> upload(const Products& products) override {
    return std::make_unique<HostBatch>(multiply_, products);
  }

 private:
  Multiply multiply_;
};

}  // namespace

void multiply_plain(const Products& products) {
  const bool pretransposed = products.form == Mat4Form::pretransposed;
  for (std::int64_t matrix = 0; matrix < products.count(); ++matrix) {
    const float* a = &products.a[matrix * step_of(products.a)];
    const float* b = &products.b[matrix * step_of(products.b)];
    std::array<float, matrix_floats> c{};  // Kept apart, since the products may replace a factor.
    for (int i = 0; i < 4; ++i) {
      for (int j = 0; j < 4; ++j) {
        for (int k = 0; k < 4; ++k) {
          c[4 * i + j] += a[4 * i + k] * (pretransposed ? b[4 * j + k] : b[4 * k + j]);
        }
      }
    }
    std::ranges::copy(c, &products.c[matrix * matrix_floats]);
  }
}

std::unique_ptr<Kernels> build_mat4_plain(Device& /*device*/) {
  return std::make_unique<HostKernels>(multiply_plain);
}

std::unique_ptr<Kernels> build_mat4_tuned(Device& device) {
  return std::make_unique<HostKernels>([threads = threads_of(device)](const Products& products) {
    parallel_for(threads, products.count(), rows_per_task(matrix_floats),
                 [&](std::int64_t first, std::int64_t last) {
                   multiply_tuned(products.part(first, last - first));
                 });
  });
}

}  // namespace runnel::detail::cpu
