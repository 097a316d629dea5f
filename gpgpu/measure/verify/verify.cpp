#include "measure/verify/verify.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <memory>
#include <utility>

#include "core/engine.hpp"
#include "measure/problems/testbed.hpp"
#include "measure/verify/verify_cases.hpp"
#include "runnel/error.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::measure {
namespace {

/// Gives each case numbers of its own, which do not depend on what other cases run.
std::uint64_t seed_for(const VerifyCase& test, std::uint64_t seed) {
  constexpr std::uint64_t fnv_prime = 0x100000001b3;
  for (const char letter : test.name) seed = (seed ^ static_cast<std::uint8_t>(letter)) * fnv_prime;
  return seed;
}

std::vector<VerifyCase> select_cases(const Selection& selection, bool thorough) {
  if (selection.case_name.empty()) return thorough ? thorough_cases() : verify_cases();
  // The name alone must repeat a failure, whichever kind of run met it.
  std::vector<VerifyCase> cases = thorough_cases();
  const std::string example = cases.front().name;
  std::erase_if(cases, [&](const VerifyCase& test) { return test.name != selection.case_name; });
  if (cases.empty()) {
    throw InputError(
        fmt::format("there is no case '{}'; they are named like {}", selection.case_name, example));
  }
  return cases;
}

/// A result for each type of each variant, or one for the variant if its back end is missing. All
/// are skips until something has been checked.
std::vector<VerifyResult> unchecked_results(Testbed& testbed, const Selection& selection) {
  std::vector<VerifyResult> results;
  for (const Variant& variant : testbed.variants(selection)) {
    VerifyResult result{.job = variant.job,
                        .backend = variant.backend,
                        .variant = variant.name,
                        .tuned = variant.is_tuned(),
                        .reason = testbed.unavailable_reason(variant.backend)};
    if (!result.reason.empty()) {
      results.push_back(result);
      continue;
    }
    result.device = testbed.device(variant.backend).name;
    result.reason = "no case was run in this type";
    for (const ElementType type : variant.types) {
      result.type = to_string(type);
      results.push_back(result);
    }
  }
  return results;
}

bool is_meant_for(const VerifyCase& test, const VerifyResult& subject, Context& context) {
  if (test.tuned_only && !subject.tuned) return false;
  const Variant* variant =
      context.engine().registry().find(subject.job, subject.backend, subject.variant);
  return !test.needs_type || variant->supports(*test.needs_type);
}

/// A right answer proves nothing of a variant unless that variant computed it, in the way meant.
std::string fault_of(const Outcome& outcome, const VerifyCase& test, const VerifyResult& subject) {
  const RunRecord& run = outcome.run;
  if (!outcome.fault.empty()) return outcome.fault;
  if (run.device.backend != subject.backend || run.variant != subject.variant) {
    return fmt::format("it was run by {} on {}", run.variant, to_string(run.device.backend));
  }
  if (run.type != subject.type) return fmt::format("it ran in {}", run.type);
  if (test.symmetric && subject.tuned && !run.symmetric) {
    return "it did not notice that the graph is symmetric";
  }
  return {};
}

/// Runs the problem from the host, and then in place if it can be.
void check(VerifyResult& result, const VerifyCase& test, const Problem& problem, Context& context,
           const JobOptions& options) {
  for (const bool in_place : {false, true}) {
    std::string fault;
    try {
      const Trial trial = in_place ? problem.in_place(context, options, Cache::as_left)
                                   : problem.from_host(context, options);
      if (!trial) continue;
      fault = fault_of(trial(), test, result);
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& error) {
      fault = fmt::format("it threw: {}", error.what());
    }
    ++result.checks;
    result.status = fault.empty() ? Status::pass : Status::fail;
    result.reason = fault;
    if (result.status == Status::fail) {
      if (in_place) result.reason = "in place, " + fault;
      result.failed_case = test.name;
      return;
    }
  }
}

}  // namespace

std::string_view to_string(Status status) {
  switch (status) {
    case Status::pass: return "pass";
    case Status::fail: return "fail";
    case Status::skip: break;
  }
  return "skip";
}

std::int64_t VerifyReport::count(Status status) const {
  return std::ranges::count(results, status, &VerifyResult::status);
}

bool VerifyReport::succeeded() const {
  return count(Status::pass) > 0 && count(Status::fail) == 0;
}

void require_backends(Testbed& testbed, const std::vector<Backend>& required) {
  for (const Backend backend : required) {
    const std::string reason = testbed.unavailable_reason(backend);
    if (!reason.empty()) {
      throw DeviceError(fmt::format("{} is required: {}", to_string(backend), reason));
    }
  }
}

VerifyReport verify(Testbed& testbed, const VerifyOptions& options) {
  require_backends(testbed, options.required);
  const std::vector<VerifyCase> cases = select_cases(options.selection, options.thorough);
  Selection selection = options.selection;
  if (selection.job.empty() && !selection.case_name.empty()) selection.job = cases.front().job;
  VerifyReport report{options.seed, unchecked_results(testbed, selection), options.thorough};

  double done = 0;
  for (const VerifyCase& test : cases) {
    report_progress(options.monitor, "verifying", done++ / static_cast<double>(cases.size()));
    std::unique_ptr<Problem> problem;
    for (const TypeRequest& request : test.requests) {
      for (VerifyResult& result : report.results) {
        if (result.job != test.job || result.type != to_string(request.type)) continue;
        if (result.status == Status::fail) continue;
        Context& context = testbed.context(result.backend);
        if (!is_meant_for(test, result, context)) continue;
        if (!problem) problem = test.make(seed_for(test, options.seed));
        check(result, test, *problem, context,
              {request.precision, result.variant, {.stop = options.monitor.stop}});
      }
    }
  }
  report_progress(options.monitor, "verifying", 1);
  return report;
}

VerifyReport verify(const ContextOptions& context, const VerifyOptions& options) {
  Testbed testbed(builtin_registry(), context, verify_caps);
  return verify(testbed, options);
}

}  // namespace runnel::detail::measure
