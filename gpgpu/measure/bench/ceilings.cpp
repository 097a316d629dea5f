// The most that a back end can do on its device, measured by kernels that do nothing else.
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "core/engine.hpp"
#include "gl/core/program.hpp"
#include "measure/bench/bench.hpp"
#include "measure/ceiling_kernels.hpp"
#include "runnel/kernel.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::measure {
namespace {

struct Sample {
  double work = 0;
  double seconds = 0;
};

class RateMeter {
 public:
  RateMeter(Queue& queue, const Monitor& monitor) : queue_(queue), monitor_(monitor) {}

  /// The best of a few runs: a ceiling is what the device can do, not what it usually does.
  [[nodiscard]] double best_rate(const std::function<double()>& run) const {
    constexpr int runs = 5;
    double best = 0;
    for (int i = 0; i < runs; ++i) {
      const Sample sample = time(run);
      if (sample.seconds > 0) best = std::max(best, sample.work / sample.seconds);
    }
    return best;
  }

  /// First lengthens the run until starting it is a small part of its time: until it takes some
  /// milliseconds, and has stopped gaining from being longer.
  [[nodiscard]] double best_rate_of_steps(const std::function<double(int)>& run) const {
    constexpr double long_enough = 0.005;
    constexpr double too_long = 0.1;
    constexpr int most_steps = 1 << 14;  // Inside llvmpipe's limit on loops.
    int steps = 1;
    if (run(steps) == 0) return 0;
    for (double before = 0; steps < most_steps; steps *= 2) {
      const double seconds = time([&] { return run(steps); }).seconds;
      const bool has_doubled = before > 0 && seconds > 1.8 * before && seconds < 2.2 * before;
      if (seconds > too_long || (seconds > long_enough && has_doubled)) break;
      before = seconds;
    }
    return best_rate([&] { return run(steps); });
  }

 private:
  /// A run that is not timed goes first, so that the timed one is queued before the device is idle.
  [[nodiscard]] Sample time(const std::function<double()>& run) const {
    throw_if_stopped(monitor_);
    run();
    const std::unique_ptr<Event> start = queue_.record();
    const double work = run();
    return {work, queue_.record()->seconds_since(*start)};
  }

  Queue& queue_;
  const Monitor& monitor_;
};

// The host side of shaders/measure/ceilings.glsl.

using Quads = Stream<glm::vec4>;

class StreamCeilings final : public CeilingKernels {
 public:
  explicit StreamCeilings(Context& context) : context_(context) {}

  double add_arrays() override {
    // A software renderer is far from the speed of memory, in the cache or out of it.
    const Extents extents{(is_software() ? array_bytes / 32 : array_bytes) / 16};
    while (arrays_.size() < 3) scramble_(arrays_.emplace_back(context_, extents));
    add_arrays_(arrays_[0], arrays_[1], arrays_[2]);
    return 3.0 * 16 * static_cast<double>(extents.front());
  }

  double multiply_add(int steps) override {
    multiply_add_(steps, 0.5, results_);
    return work_in(steps);
  }

  double add_min(ElementType type, int steps) override {
    if (type != ElementType::i32 && type != ElementType::f32) return 0;
    (type == ElementType::i32 ? add_min_i32_ : add_min_f32_)(steps, 3, results_);
    return work_in(steps);
  }

 private:
  [[nodiscard]] Kernel kernel(std::string_view name) const {
    constexpr const char* file = "measure/ceilings.glsl";
    return {context_, KernelSource{std::string(gl::embedded_shaders().at(file)), file}, name};
  }
  [[nodiscard]] bool is_software() const { return scramble_.device().software; }
  [[nodiscard]] double work_in(int steps) const {
    return 64.0 * steps * static_cast<double>(results_.size());
  }

  Context& context_;
  Kernel scramble_ = kernel("scramble");
  Kernel add_arrays_ = kernel("add_arrays");
  Kernel multiply_add_ = kernel("multiply_add");
  Kernel add_min_i32_ = kernel("add_min_i32");
  Kernel add_min_f32_ = kernel("add_min_f32");
  Quads results_{context_, Extents{is_software() ? 1 << 15 : 1 << 20}};
  std::vector<Quads> arrays_;
};

}  // namespace

std::vector<Ceiling> measure_ceilings(Context& context, const Monitor& monitor,
                                      bool with_arithmetic) {
  const Backend backend = context.engine().options().backend;
  Device& device = context.engine().device(backend);
  const DeviceScope scope(device);
  const std::unique_ptr<CeilingKernels> kernels = build_ceiling_kernels(context);
  const RateMeter meter(device.queue(), monitor);

  std::vector<Ceiling> ceilings;
  try {
    const auto add_arrays = [&](int steps) {
      double bytes = 0;
      for (int step = 0; step < steps; ++step) bytes += kernels->add_arrays();
      return bytes;
    };
    ceilings.push_back({backend, "bandwidth", "bytes", meter.best_rate_of_steps(add_arrays)});
  } catch (const MemoryError&) {  // NOLINT(bugprone-empty-catch)
    // With no room for the arrays, this ceiling is left out and the others go on.
  }
  if (!with_arithmetic) return ceilings;
  ceilings.push_back(
      {backend, "multiply-add", "multiply-adds",
       meter.best_rate_of_steps([&](int steps) { return kernels->multiply_add(steps); })});
  for (const ElementType type :
       {ElementType::u16, ElementType::i32, ElementType::f32, ElementType::f64}) {
    ceilings.push_back(
        {backend, fmt::format("add-min-{}", to_string(type)), "relaxations",
         meter.best_rate_of_steps([&](int steps) { return kernels->add_min(type, steps); })});
  }
  std::erase_if(ceilings, [](const Ceiling& ceiling) { return ceiling.per_second == 0; });
  return ceilings;
}

std::unique_ptr<CeilingKernels> build_stream_ceilings(Context& context) {
  return std::make_unique<StreamCeilings>(context);
}

void set_ceiling_share(BenchResult& result, std::span<const Ceiling> ceilings) {
  if (!result.timing) return;
  const RunRecord& run = result.timing->run;
  const auto bound_by = [&](const std::string& name, double work) {
    const auto ceiling = std::ranges::find_if(ceilings, [&](const Ceiling& some) {
      return some.backend == result.subject.backend && some.name == name;
    });
    if (ceiling == ceilings.end()) return false;
    const double share = work / ceiling->per_second / result.timing->compute.median;
    if (share > result.ceiling_fraction.value_or(0)) {
      result.ceiling = name;
      result.ceiling_fraction = share;
    }
    return true;
  };

  if (result.work.unit == "relaxations") {
    bound_by("add-min-" + run.type, result.work.count / (run.symmetric ? 2 : 1));
  } else if (result.subject.job == "match") {
    // Matrix units and instructions for bytes do many multiply-adds at once, and have no ceiling.
    if (run.type == "f32" && !result.uses_matrix_units) bound_by("multiply-add", result.work.count);
  } else if (bound_by("bandwidth", result.work.bytes)) {
    bound_by("multiply-add", result.work.count / 2);
  }
}

}  // namespace runnel::detail::measure
