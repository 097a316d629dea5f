#include "measure/bench/bench.hpp"

#include <fmt/chrono.h>
#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <exception>
#include <functional>
#include <memory>
#include <set>
#include <stdexcept>
#include <utility>

#include "core/host_memory.hpp"
#include "core/stopwatch.hpp"
#include "cpu/core/device.hpp"
#include "measure/bench/timing.hpp"
#include "runnel/error.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::measure {
namespace {

std::string system_name() {
  utsname names{};
  if (uname(&names) != 0) return "unknown";
  return fmt::format("{} {} {}", names.sysname, names.release, names.machine);
}

constexpr double quick_budget_seconds = 0.2;

/// The runs of one trial, each of which gave the right result.
struct Series {
  Outcome warm_up;
  std::vector<Outcome> repeats;

  template <typename Seconds>
  [[nodiscard]] Spread spread(Seconds seconds) const {
    std::vector<double> samples(repeats.size());
    std::ranges::transform(repeats, samples.begin(), seconds);
    return spread_of(std::move(samples));
  }
  [[nodiscard]] Spread phase(double PhaseSeconds::* member) const {
    return spread([&](const Outcome& outcome) { return outcome.run.seconds.*member; });
  }
};

/// Throws at the first wrong result, so that no time of a wrong variant survives.
Series repeat(const Trial& trial, const RepeatRule& rule, const std::string& fault_prefix = {}) {
  const auto run = [&] {
    Outcome outcome = trial();
    if (!outcome.fault.empty()) throw std::runtime_error(fault_prefix + outcome.fault);
    return outcome;
  };
  Series series{run()};
  if (rule.settles_for_warm_up(series.warm_up.run.seconds.compute)) {
    series.repeats = {series.warm_up};
    return series;
  }
  const Stopwatch watch;
  std::vector<double> compute_seconds;
  while (rule.wants_more(compute_seconds, watch.seconds())) {
    series.repeats.push_back(run());
    compute_seconds.push_back(series.repeats.back().run.seconds.compute);
  }
  return series;
}

struct TimingMethod {
  RepeatRule rule;
  std::int64_t iterations = 1;
  bool prefers_in_place = false;
};

Timing time_variant(const Problem& problem, Context& context, const JobOptions& options,
                    const TimingMethod& method) {
  const auto& [rule, iterations, prefers_in_place] = method;
  const Series from_host = repeat(iterations > 1 ? problem.iterated(context, options, iterations)
                                                 : problem.from_host(context, options),
                                  rule);
  // From the host, types are chosen and converted there. In place that work falls to the device,
  // as it must for a caller whose data is already on it, so that is the time to report.
  const Trial in_place = prefers_in_place && iterations == 1
                             ? problem.in_place(context, options, Cache::cold)
                             : Trial();
  const Series on_device = in_place ? repeat(in_place, rule, "in place, ") : from_host;

  return {.run = on_device.repeats.back().run,
          .compute = on_device.phase(&PhaseSeconds::compute),
          .in_place = static_cast<bool>(in_place),
          .cold_cache = on_device.repeats.back().cold_cache,
          .repeats = std::ssize(on_device.repeats),
          .total = from_host.spread(std::mem_fn(&Outcome::seconds)).median,
          .phases = {.setup = from_host.warm_up.run.seconds.setup,
                     .upload = from_host.phase(&PhaseSeconds::upload).median,
                     .compute = from_host.phase(&PhaseSeconds::compute).median,
                     .download = from_host.phase(&PhaseSeconds::download).median},
          .checked_rows = problem.checked_rows()};
}

bool includes(const BenchCase& bench, const Variant& variant) {
  return variant.job == bench.workload.job && (!bench.tuned_only || variant.is_tuned()) &&
         (bench.backends.empty() || std::ranges::count(bench.backends, variant.backend) > 0);
}

Machine describe_machine(int threads) {
  return {cpu::list_devices().front().name, threads, total_host_bytes(), system_name()};
}

/// Times the built-in jobs' variants.
class VariantBench {
 public:
  VariantBench(Testbed& testbed, const BenchOptions& options, BenchRun& run)
      : testbed_(testbed), options_(options), run_(run) {}

  /// Adds a result or a skip to the report.
  void measure(const BenchCase& bench, const Variant& variant) {
    const BenchSubject subject{bench.name(), variant.job, bench.size, variant.backend,
                               variant.name};
    if (const std::string reason = reason_to_skip(variant.backend); !reason.empty()) {
      run_.report.skipped.push_back({subject, reason});
      return;
    }
    // Decided beforehand, since a broken kernel can also make the solver refuse, and is no skip.
    if (const ElementType type = bench.workload.type; !variant.supports(type)) {
      run_.report.skipped.push_back(
          {subject, fmt::format("no {}: {}", to_string(type), variant.type_limit), true});
      return;
    }
    BenchResult result{subject, testbed_.device(variant.backend), bench.workload.work(bench.size),
                       options_.iterations};
    result.uses_matrix_units = variant.uses_matrix_units;
    result.work.count *= static_cast<double>(options_.iterations);
    result.work.bytes *= static_cast<double>(options_.iterations);
    run_.time(
        std::move(result), [&]() -> const Problem& { return problem(bench); },
        {bench.workload.precision, variant.name, {.stop = options_.monitor.stop}},
        variant.is_tuned() || bench.workload.streaming || bench.workload.all_in_place);
  }

 private:
  std::string reason_to_skip(Backend backend) {
    std::string reason = testbed_.unavailable_reason(backend);
    const bool is_large = options_.suite == Suite::headline ||
                          (options_.suite == Suite::jobs && options_.sizes.empty());
    if (reason.empty() && is_large && testbed_.device(backend).software) {
      return testbed_.device(backend).name + " is a software renderer";
    }
    return reason;
  }

  /// Made when a variant first needs it, and kept for the others.
  const Problem& problem(const BenchCase& bench) {
    if (problem_name_ != bench.name()) {
      problem_ = bench.workload.make(
          bench.size, {options_.seed, testbed_.threads(), {.stop = options_.monitor.stop}});
      problem_name_ = bench.name();
    }
    return *problem_;
  }

  Testbed& testbed_;
  const BenchOptions& options_;
  BenchRun& run_;
  std::unique_ptr<Problem> problem_;
  std::string problem_name_;
};

}  // namespace

Spread compute_seconds(const Trial& trial, const RepeatRule& rule) {
  return repeat(trial, rule).phase(&PhaseSeconds::compute);
}

BenchRun::BenchRun(Testbed& testbed, const BenchOptions& options)
    : report{options.suite, options.seed, utc_now(), describe_machine(testbed.threads())},
      testbed_(testbed),
      options_(options) {
  if (options.suite == Suite::quick) rule_.budget_seconds = quick_budget_seconds;
  rule_.budget_seconds = options.budget_seconds.value_or(rule_.budget_seconds);
}

void BenchRun::time(BenchResult result, const std::function<const Problem&()>& problem,
                    const JobOptions& options, bool in_place) {
  try {
    result.timing = time_variant(problem(), testbed_.context(result.subject.backend), options,
                                 {rule_, result.iterations, in_place});
  } catch (const Cancelled&) {
    throw;
  } catch (const MemoryError& error) {
    report.skipped.push_back({result.subject, error.what()});
    return;
  } catch (const std::exception& error) {
    result.fault = error.what();
  }
  report.results.push_back(std::move(result));
}

BenchReport BenchRun::finish() && {
  if (report.suite == Suite::jobs) return std::move(report);  // No one rate bounds a whole command.
  std::set<Backend> timed;
  bool has_arithmetic = false;  // Of a user's kernel, only the bytes are known.
  for (const BenchResult& result : report.results) {
    if (result.timing) timed.insert(result.subject.backend);
    has_arithmetic |= result.work.unit != "elements";
  }
  const Monitor& monitor = options_.monitor;
  double done = 0;
  for (const Backend backend : timed) {
    report_progress(monitor, "ceilings", done++ / static_cast<double>(timed.size()));
    const std::vector<Ceiling> ceilings =
        measure_ceilings(testbed_.context(backend), monitor, has_arithmetic);
    report.ceilings.insert(report.ceilings.end(), ceilings.begin(), ceilings.end());
  }
  if (!timed.empty()) report_progress(monitor, "ceilings", 1);
  for (BenchResult& result : report.results) set_ceiling_share(result, report.ceilings);
  return std::move(report);
}

Spread spread_of(std::vector<double> samples) {
  std::ranges::sort(samples);
  const auto quantile = [&](double share) {
    const double place = share * static_cast<double>(samples.size() - 1);
    return std::lerp(samples.at(static_cast<std::size_t>(std::floor(place))),
                     samples.at(static_cast<std::size_t>(std::ceil(place))),
                     place - std::floor(place));
  };
  return {.median = quantile(0.5), .min = quantile(0), .iqr = quantile(0.75) - quantile(0.25)};
}

bool RepeatRule::wants_more(const std::vector<double>& samples, double seconds_spent) const {
  const std::int64_t repeats = std::ssize(samples);
  if (repeats == 0) return true;
  const Spread spread = spread_of(samples);
  if (repeats >= fewest_quiet_repeats && spread.iqr <= low_noise * spread.median) return false;
  return repeats < most_repeats && seconds_spent < (repeats < 3 ? 2 : 1) * budget_seconds;
}

bool RepeatRule::settles_for_warm_up(double compute_seconds) const {
  // However small the budget, a run must be long enough to dwarf what only a first run pays for.
  constexpr double long_run_seconds = 2;
  return compute_seconds > std::max(2 * budget_seconds, long_run_seconds);
}

std::string utc_now() {
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
}

bool BenchReport::succeeded() const {
  return !results.empty() && std::ranges::all_of(results, [](const BenchResult& result) {
    return result.timing.has_value();
  });
}

BenchReport bench(Testbed& testbed, const BenchOptions& options) {
  auto variants = testbed.variants(options.selection);
  std::erase_if(variants, [&](const Variant& variant) {
    return !options.variants.empty() &&
           std::ranges::none_of(options.variants, [&](const VariantInfo& wanted) {
             return wanted.job == variant.job && wanted.backend == variant.backend &&
                    wanted.name == variant.name;
           });
  });
  const bool software_renderer = std::ranges::any_of(variants, [&](const Variant& variant) {
    return testbed.unavailable_reason(variant.backend).empty() &&
           testbed.device(variant.backend).software;
  });
  const auto cases = options.cases.empty()
                         ? bench_cases(options.suite, options.selection.case_name, options.sizes,
                                       software_renderer, options.program)
                         : options.cases;
  std::vector<std::pair<const BenchCase*, const Variant*>> plan;
  for (const BenchCase& bench_case : cases) {
    if (options.iterations > 1 && !bench_case.workload.streaming) continue;
    for (const Variant& variant : variants) {
      if (includes(bench_case, variant)) plan.emplace_back(&bench_case, &variant);
    }
  }
  if (plan.empty() && options.iterations > 1) {
    throw InputError("only mat4 cases can be iterated, and none of them was chosen");
  }
  if (plan.empty()) throw InputError("no chosen case is for that job, back end and variant");

  BenchRun run(testbed, options);
  VariantBench variant_bench(testbed, options, run);
  double done = 0;
  for (const auto& [bench_case, variant] : plan) {
    report_progress(options.monitor, "timing", done++ / static_cast<double>(plan.size()));
    variant_bench.measure(*bench_case, *variant);
    if (options.on_result) options.on_result(run.report);
  }
  report_progress(options.monitor, "timing", 1);
  return std::move(run).finish();
}

BenchReport bench(const ContextOptions& context, const BenchOptions& options) {
  Testbed testbed(builtin_registry(), context);
  return bench(testbed, options);
}

}  // namespace runnel::detail::measure
