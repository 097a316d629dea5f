#include "gui/kernels/trial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "runnel/error.hpp"

namespace runnel::gui::kernels {
namespace {

/// Back ends that say the same share an entry.
void add_problem(std::vector<Problem>& problems, Problem problem, Backend backend) {
  for (const char* words : {"{} refused this: ", "{} "}) {
    const std::string opening = fmt::format(fmt::runtime(words), to_string(backend));
    if (problem.cause.starts_with(opening)) problem.cause.erase(0, opening.size());
  }
  const auto same = std::ranges::find_if(problems, [&](const Problem& other) {
    return other.line == problem.line && other.cause == problem.cause;
  });
  if (same != problems.end()) {
    same->backends += fmt::format(", {}", to_string(backend));
    return;
  }
  problem.backends = to_string(backend);
  problems.push_back(std::move(problem));
}

}  // namespace

Reading read_text(const KernelSource& source, const std::string& function) {
  Reading reading;
  try {
    reading.functions = function_names(source);
    if (reading.functions.size() < 2) reading.functions.clear();
    try {
      const bool is_there =
          std::ranges::count(reading.functions, function.substr(0, function.find(','))) > 0;
      reading.program = choose_program(source, is_there ? function : "");
    } catch (const InputError&) {
      if (reading.functions.empty()) throw;
      reading.program = choose_program(source, reading.functions.front());
    }
  } catch (const InputError& error) {
    reading.problem = locate(error.what(), source.file, source.text);
  }
  return reading;
}

Trial run_trial(const KernelProgram& program, InputForm form,
                const std::function<Context&(Backend)>& context_of, const Monitor& monitor) {
  Trial trial;
  const auto problem_of = [&](const std::string& message) {
    return locate(message, program.source.file, program.source.text);
  };
  try {
    detail::measure::KernelWorkload workload{
        {program},
        [&](const KernelProgram& known, std::int64_t) { return form.job(known, monitor); }};
    workload.absolute = form.absolute_tolerance.value_or(workload.absolute);
    // The cpu is left out, since nothing could stop an endless loop there.
    constexpr std::array backends{Backend::cuda, Backend::gl_compute, Backend::gl_fragment};
    Comparison comparison = compare_kernel(workload, backends, context_of, monitor);
    const bool has_run = !comparison.run.results.empty();
    for (Attempt& attempt : comparison.attempts) {
      try {
        if (attempt.failure) std::rethrow_exception(attempt.failure);
      } catch (const InputError& error) {
        add_problem(trial.problems, problem_of(error.what()), attempt.backend);
      } catch (const UnsupportedError& error) {
        add_problem(trial.problems, problem_of(error.what()), attempt.backend);
      } catch (const Error& error) {
        attempt.refusal = error.what();
      }
      attempt.refusal = problem_of(attempt.refusal).cause;
    }
    if (!has_run) require_a_run(comparison.attempts);
    trial.extents = comparison.shapes.domains.front();
    trial.comparison = std::move(comparison);
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    if (trial.problems.empty()) trial.problems.push_back(problem_of(error.what()));
  }
  return trial;
}

Verdict judge(const Comparison& comparison) {
  detail::measure::Difference worst;
  for (const Attempt& attempt : comparison.attempts) {
    const detail::measure::Difference& own = attempt.difference;
    if (!own.fault.empty()) {
      return {Agreement::different,
              fmt::format("On {}, {}", to_string(attempt.backend), own.fault)};
    }
    worst = {worst.compared + own.compared, worst.count + own.count,
             std::max(worst.largest, own.largest)};
  }
  if (worst.compared == 0)
    return {Agreement::alone, "Only one back end ran, so there is nothing to compare"};
  if (worst.count == 0) return {Agreement::exact, "The outputs agree exactly"};
  return {Agreement::rounding, fmt::format("The outputs agree to within {:.2g}", worst.largest)};
}

}  // namespace runnel::gui::kernels
