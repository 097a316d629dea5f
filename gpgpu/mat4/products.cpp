#include "mat4/products.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <memory>

#include "core/pacer.hpp"
#include "core/placement.hpp"
#include "core/progress.hpp"
#include "core/stopwatch.hpp"
#include "mat4/passes.hpp"
#include "mat4/variants.hpp"
#include "runnel/error.hpp"

namespace runnel {
namespace detail::mat4 {
namespace {

/// A product in the steps of Device::batch_work. Moving its bytes takes longer than its arithmetic.
constexpr std::int64_t product_cost = 256;
/// 64 MiB of each operand: long enough to hide a launch, and short enough to stop soon.
constexpr std::int64_t longest_chunk = 1 << 20;

std::int64_t count_matrices(std::span<const float> floats, std::string_view name) {
  if (std::ssize(floats) % matrix_floats != 0) {
    throw InputError(fmt::format("{} holds {} floats, which is not a whole number of 4x4 matrices",
                                 name, floats.size()));
  }
  return std::ssize(floats) / matrix_floats;
}

bool overlap_in_part(std::span<const float> factor, std::span<const float> c) {
  if (factor.data() == c.data() && factor.size() == c.size()) return false;
  const std::less<> before;
  return !c.empty() && before(factor.data(), c.data() + c.size()) &&
         before(c.data(), factor.data() + factor.size());
}

void check(const Products& products) {
  const std::int64_t a = count_matrices(products.a, "a");
  const std::int64_t b = count_matrices(products.b, "b");
  const std::int64_t c = count_matrices(products.c, "c");
  if (a != b && a != 1 && b != 1) {
    throw InputError(fmt::format(
        "a holds {} matrices and b holds {}; they need as many each, or one a single matrix", a,
        b));
  }
  if (const std::int64_t count = a == 1 ? b : a; c != count) {
    throw InputError(fmt::format("c has room for {} matrices, not for {}", c, count));
  }
  if (overlap_in_part(products.a, products.c) || overlap_in_part(products.b, products.c)) {
    throw InputError("c overlaps a factor without being that factor");
  }
}

}  // namespace

Multiplier::Multiplier(Engine& engine, const JobOptions& options, std::int64_t resident)
    : engine_(engine), monitor_(options.monitor), resident_(resident) {
  if (options.precision != Precision::automatic && options.precision != Precision::f32) {
    throw UnsupportedError("4x4 products are computed in float32", {{"precision", "f32"}});
  }
  const Stopwatch watch;
  // No time on the CPU is claimed, so that `automatic` stays there: the host multiplies matrices
  // as fast as it could send them anywhere.
  const Placement placement =
      place(engine, {.job = job_name,
                     .variant = options.variant,
                     .types = {ElementType::f32},
                     .device_entries = 3 * matrix_floats * static_cast<double>(resident)});
  device_ = &placement.device;
  kernels_ = &engine.kernels<ProductKernels>(placement.variant, placement.type);
  describe(record_, placement);
  record_.seconds.setup = watch.seconds();
}

std::int64_t Multiplier::chunk_size() const {
  std::int64_t matrices = std::min(longest_chunk, device_->batch_work() / product_cost);
  if (!device_->capabilities().is_host) {
    // Half is left for the driver's staging buffers and for other programs.
    if (const auto room = engine_.room_on(*device_)) {
      matrices = std::min(matrices, *room / 2 / product_bytes);
    }
  }
  return std::max({matrices, resident_, std::int64_t{1}});
}

RunRecord Multiplier::run(const Products& products, std::int64_t iterations) const {
  const DeviceScope scope(*device_);
  Queue& queue = device_->queue();
  const Monitor stop_only{.stop = monitor_.stop};
  const std::int64_t count = products.count();
  const std::int64_t step = chunk_size();
  RunRecord run = record_;

  for (std::int64_t first = 0; first < count; first += step) {
    report_progress(monitor_, "multiplying",
                    static_cast<double>(first) / static_cast<double>(count));
    const Products chunk = products.part(first, std::min(step, count - first));
    Stopwatch watch;
    const std::unique_ptr<Batch> batch = kernels_->upload(chunk);
    const std::unique_ptr<Event> start = queue.record();
    start->wait();
    run.seconds.upload += watch.lap();

    Pacer pacer(*device_, *kernels_, stop_only, {}, 0);
    for (std::int64_t iteration = 0; iteration < iterations; ++iteration) {
      batch->multiply();
      pacer.advance(0, chunk.count() * product_cost);
    }
    run.seconds.compute += queue.record()->seconds_since(*start);
    watch.lap();

    batch->download();
    run.seconds.download += watch.lap();
  }
  report_progress(monitor_, "multiplying", 1);
  return run;
}

RunRecord observe_passes(Context& context, const Products& products, const JobOptions& options,
                         const PassObserver& observer) {
  check(products);
  const Multiplier multiplier(context.engine(), options, products.count());
  if (products.count() == 0) return multiplier.record();
  const DeviceScope scope(multiplier.device());
  const std::unique_ptr<Batch> batch = multiplier.kernels().upload(products);
  auto* const drawn = dynamic_cast<DrawnBatch*>(batch.get());
  if (drawn == nullptr) {
    throw UnsupportedError("only gl-fragment multiplies in passes", {{"backend", "gl-fragment"}});
  }
  drawn->overwrite();
  drawn->multiply_observed(observer);
  return multiplier.record();
}

}  // namespace detail::mat4

RunRecord mat4_products(Context& context, std::span<const float> a, std::span<const float> b,
                        std::span<float> c, Mat4Form form, const JobOptions& options) {
  const detail::mat4::Products products{a, b, c, form};
  detail::mat4::check(products);
  return detail::mat4::Multiplier(context.engine(), options, 1).run(products);
}

}  // namespace runnel
