#include "gui/kernels/trial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "runnel/error.hpp"

namespace runnel::gui::kernels {
namespace {

/// Of the largest value. GLSL sets no bound for its functions, and the library's tests allow this.
constexpr double rounding_share = 1e-3;

/// Back ends that say the same share an entry.
void add_problem(std::vector<Problem>& problems, Problem problem, Backend backend) {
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
      const bool is_there = std::ranges::count(reading.functions, function) > 0;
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
  const auto problem_of = [&](const Error& error) {
    return locate(error.what(), program.source.file, program.source.text);
  };
  try {
    const KernelJob job = form.job(program, monitor);
    trial.extents = job.extents;
    trial.comparison = common::compare_backends([&](Backend backend) {
      try {
        return CompiledProgram(context_of(backend), program)
            .run(job, {.times_warm = true, .monitor = monitor});
      } catch (const InputError& error) {
        // One compiler's complaint must not keep the others from trying.
        add_problem(trial.problems, problem_of(error), backend);
        throw UnsupportedError(problem_of(error).cause);
      } catch (const UnsupportedError& error) {
        add_problem(trial.problems, problem_of(error), backend);
        throw;
      }
    });
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    if (trial.problems.empty()) trial.problems.push_back(problem_of(error));
  }
  return trial;
}

Verdict judge(const common::Comparison& comparison) {
  int ran = 0;
  common::Difference worst;
  for (const common::Contender& contender : comparison.contenders) {
    if (contender.refusal.empty()) ++ran;
    worst.count = std::max(worst.count, contender.difference.count);
    worst.largest = std::max(worst.largest, contender.difference.largest);
  }
  if (ran < 2) return {Agreement::alone, "Only one back end ran, so there is nothing to compare"};
  if (worst.count == 0) return {Agreement::exact, "The outputs agree exactly"};
  const bool has_floats = std::ranges::any_of(comparison.reference.results, [](const auto& result) {
    return result.array.type() == ElementType::f32;
  });
  if (has_floats && worst.largest <= rounding_share * comparison.largest_value) {
    return {Agreement::rounding, fmt::format("The outputs agree to within {:.2g}", worst.largest)};
  }
  return {Agreement::different,
          fmt::format("The outputs differ in {} of their numbers, by up to {:.3g}", worst.count,
                      worst.largest)};
}

}  // namespace runnel::gui::kernels
