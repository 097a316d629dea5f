#include "measure/bench/ceilings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "core/engine.hpp"
#include "core/progress.hpp"
#include "measure/ceiling_kernels.hpp"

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

}  // namespace

std::vector<Ceiling> measure_ceilings(Context& context, const Monitor& monitor) {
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

}  // namespace runnel::detail::measure
