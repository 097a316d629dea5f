#include "mat4/products.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <memory>

#include "core/engine.hpp"
#include "core/mapped_file.hpp"
#include "core/pacer.hpp"
#include "core/pitched_buffer.hpp"
#include "core/placement.hpp"
#include "core/stopwatch.hpp"
#include "runnel/error.hpp"
#include "runnel/monitor.hpp"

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

void check_counts(std::int64_t a, std::int64_t b, std::int64_t c) {
  if (a != b && a != 1 && b != 1) {
    throw InputError(fmt::format(
        "a holds {} matrices and b holds {}; they need as many each, or one a single matrix", a,
        b));
  }
  if (const std::int64_t count = a == 1 ? b : a; c != count) {
    throw InputError(fmt::format("c has room for {} matrices, not for {}", c, count));
  }
}

void check(const Products& products) {
  check_counts(count_matrices(products.a, "a"), count_matrices(products.b, "b"),
               count_matrices(products.c, "c"));
  if (overlap_in_part(products.a, products.c) || overlap_in_part(products.b, products.c)) {
    throw InputError("c overlaps a factor without being that factor");
  }
}

/// The matrices of an array on this current device, a row of one in each row.
std::shared_ptr<Buffer> matrices_of(Engine& engine, Device& device, const Array& array) {
  const Extents& extents = array.extents();
  if (array.type() != ElementType::f32 || extents.size() < 2 || extents.end()[-2] != 4 ||
      extents.back() != 4 || &engine.device_of(array) != &device) {
    throw InputError("a, b and c must be arrays of f32 and of shape (..., 4, 4), all in one place");
  }
  std::shared_ptr<Buffer> buffer = buffer_of(device, array);
  if (array.data() == nullptr || array.size() == 0) return buffer;
  const std::int64_t pitch = pitch_of(buffer->view());
  const auto address = reinterpret_cast<std::intptr_t>(array.data());
  if (array.place().is_host() ? pitch != 16 : (address | pitch) % 16 != 0) {
    throw InputError(
        "4x4 matrices need no gaps on the host, and rows aligned to 16 bytes on a GPU");
  }
  return buffer;
}

}  // namespace

Multiplier::Multiplier(Engine& engine, const JobOptions& options, std::int64_t resident,
                       std::optional<Backend> backend)
    : engine_(engine), monitor_(options.monitor), resident_(resident) {
  if (options.precision != Precision::automatic && options.precision != Precision::f32) {
    throw UnsupportedError("4x4 products are computed in float32", {{"precision", "f32"}});
  }
  const Stopwatch watch;
  // `automatic` stays where the matrices are: the host multiplies them as fast as it could send
  // them anywhere.
  const Placement placement =
      place(engine, {.job = job_name,
                     .variant = options.variant,
                     .types = {ElementType::f32},
                     .device_entries = 3 * matrix_floats * static_cast<double>(resident_),
                     .backend = backend});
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

RunRecord mat4_products(Context& context, const Array& a, const Array& b, Array& c, Mat4Form form,
                        const JobOptions& options) {
  using namespace detail::mat4;
  detail::Engine& engine = context.engine();
  detail::Device& device = engine.device_of(c);
  const detail::DeviceScope scope(device);
  const auto a_rows = matrices_of(engine, device, a);
  const auto b_rows = matrices_of(engine, device, b);
  const auto c_rows = matrices_of(engine, device, c);
  const auto floats = [](const Array& array) {
    return std::span(static_cast<float*>(array.data()), array.data() != nullptr ? array.size() : 0);
  };
  if (c.place().is_host()) {
    RunRecord run = mat4_products(context, floats(a), floats(b), floats(c), form, options);
    for (const Array* factor : {&a, &b}) detail::check_unchanged(factor->owner());
    return run;
  }

  const std::int64_t count = c.size() / matrix_floats;
  check_counts(a.size() / matrix_floats, b.size() / matrix_floats, count);
  check({floats(a), floats(b), floats(c)});
  const Multiplier multiplier(engine, options, 0, c.place().backend);
  auto* const kernels = dynamic_cast<BufferKernels*>(&multiplier.kernels());
  if (kernels == nullptr || &multiplier.device() != &device) {
    throw UnsupportedError("this variant cannot multiply these matrices where they lie");
  }
  RunRecord run = multiplier.record();
  if (count == 0) return run;
  const std::unique_ptr<detail::Event> start = device.queue().record();
  kernels->multiply({{a_rows->view(), a.size() == matrix_floats},
                     {b_rows->view(), b.size() == matrix_floats},
                     c_rows->view(),
                     count,
                     form});
  run.seconds.compute = device.queue().record()->seconds_since(*start);
  return run;
}

}  // namespace runnel
