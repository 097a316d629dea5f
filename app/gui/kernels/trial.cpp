#include "gui/kernels/trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "gui/widgets/backends.hpp"
#include "runnel/array_io.hpp"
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

/// Buffers that were written come before those that were left alone.
std::vector<Output> plain_outputs(std::span<const KernelResult> results) {
  std::vector<Output> outputs;
  for (const KernelResult& result : results) outputs.push_back({result.name, result});
  std::ranges::stable_partition(outputs, [](const Output& each) { return each.result.is_changed; });
  return outputs;
}

std::vector<Backend> trial_backends(bool with_cpu) {
  std::vector backends{Backend::cuda, Backend::gl_compute, Backend::gl_fragment};
  if (with_cpu) backends.push_back(Backend::cpu);
  return backends;
}

}  // namespace

Reading read_text(const KernelSource& source, const std::string& function) {
  Reading reading;
  try {
    reading.functions = function_names(source);
    std::vector<std::string>& functions = reading.functions;
    if (functions.size() < 2) functions.clear();
    if (!functions.empty()) functions.push_back(fmt::to_string(fmt::join(functions, ",")));
    const bool is_there = source.file.ends_with(".cu") ||
                          std::ranges::count(functions, function.substr(0, function.find(','))) > 0;
    if (is_there && !functions.empty() && std::ranges::count(functions, function) == 0) {
      functions.push_back(function);
    }
    try {
      reading.program = choose_program(source, is_there ? function : "");
    } catch (const InputError&) {
      if (is_there || functions.empty()) throw;
      reading.program = choose_program(source, functions.front());
    }
  } catch (const InputError& error) {
    reading.problem = locate(error.what(), source.file, source.text);
  }
  return reading;
}

Listings generated_sources(const KernelSource& source, const std::string& function, Backend shader,
                           int axes) {
  const Reading reading = read_text(source, function);
  const auto listing_for = [&](Backend backend) {
    Listing listing{backend_title(backend)};
    if (!reading.program) {
      listing.absence = reading.problem->cause;
    } else if (const auto own = reading.program->own_backend) {
      if (*own == backend) listing.text = source.text;
      listing.absence = fmt::format("This file runs as it stands, on {}.", backend_title(*own));
    } else {
      const KernelProgram& program = *reading.program;
      listing.landmark = fmt::format(
          " {}(", program.kernels.empty() ? program.reduction : program.kernels[0].name);
      try {
        listing.text = emit_source(program, backend, axes);
      } catch (const Error& error) {
        listing.absence = locate(error.what(), source.file, source.text).cause;
      }
    }
    return listing;
  };
  return {listing_for(shader), listing_for(Backend::cuda)};
}

double seconds_of_trial(const KernelProgram& program, const InputForm& form, bool with_cpu,
                        const std::function<Context&(Backend)>& context_of,
                        const Monitor& monitor) {
  constexpr int least_steps = 8;  // Of fewer, a sample is much of the whole.
  constexpr int runs = 2;         // A long job is checked once and timed once.
  if (form.steps < least_steps) return 0;
  double seconds = 0;
  for (const Backend backend : trial_backends(with_cpu)) {
    try {
      CompiledProgram compiled(context_of(backend), program);
      KernelJob job = InputForm(form).job(compiled.program(), monitor);
      const std::int64_t steps = std::exchange(job.steps, 1);
      compiled.run(job, {.monitor = monitor});  // It compiles.
      job.steps = std::clamp<std::int64_t>(steps / 64, 1, 16);
      seconds += runs * compiled.run(job, {.monitor = monitor}).seconds.compute *
                 static_cast<double>(steps) / static_cast<double>(job.steps);
    } catch (const Error&) {
      throw_if_stopped(monitor);  // Of anything else, the trial tells.
    }
  }
  return seconds;
}

Trial run_trial(const KernelProgram& program, const InputForm& form, bool with_cpu,
                const std::function<Context&(Backend)>& context_of, const Monitor& monitor) {
  Trial trial;
  const auto problem_of = [&](const std::string& message) {
    return locate(message, program.source.file, program.source.text);
  };
  try {
    KernelWorkload workload = form.workload(program, monitor);
    workload.job = [&trial, job = workload.job](const KernelProgram& known, std::int64_t size) {
      trial.program = known;
      return job(known, size);
    };
    Comparison comparison = compare_kernel(workload, trial_backends(with_cpu), context_of, monitor);
    const bool has_run = std::ranges::count(comparison.attempts, nullptr, &Attempt::failure) > 0;
    for (Attempt& attempt : comparison.attempts) {
      try {
        if (attempt.failure) std::rethrow_exception(attempt.failure);
      } catch (const InputError& error) {
        add_problem(trial.problems, problem_of(error.what()), attempt.backend);
      } catch (const UnsupportedError& error) {
        if (!has_run) add_problem(trial.problems, problem_of(error.what()), attempt.backend);
      } catch (const Error& error) {
        attempt.refusal = error.what();
      }
      attempt.refusal = problem_of(attempt.refusal).cause;
    }
    if (!has_run) require_a_run(comparison.attempts);
    if (comparison.run.results.empty()) throw InputError("it has no buffer that it may write");
    trial.comparison = std::move(comparison);
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    if (trial.problems.empty()) trial.problems.push_back(problem_of(error.what()));
  }
  return trial;
}

Verdict judge(const Comparison& comparison) {
  detail::measure::Difference total;
  for (const Attempt& attempt : comparison.attempts) {
    const detail::measure::Difference& own = attempt.difference;
    if (!own.fault.empty()) {
      return {Agreement::different,
              fmt::format("On {}, {}", backend_title(attempt.backend), own.fault)};
    }
    total = {total.compared + own.compared, total.count + own.count};
  }
  if (total.compared == 0)
    return {Agreement::alone, "Only one back end ran, so there is nothing to compare"};
  if (total.count == 0) return {Agreement::exact, "The outputs agree exactly"};
  return {Agreement::rounding, "The outputs agree within the tolerance"};
}

std::vector<Output> outputs_of(const Comparison& comparison, double relative, double absolute) {
  std::vector<Output> outputs = plain_outputs(comparison.run.results);
  const auto reference = std::ranges::find(comparison.attempts, true, &Attempt::is_reference);
  if (reference == comparison.attempts.end()) return outputs;
  for (const Attempt& attempt : comparison.attempts) {
    for (const KernelResult& result : attempt.results) {
      const KernelResult& expected = comparison.reference.at(result.name);
      outputs.push_back(
          {fmt::format("{}: {} against {}", result.name, backend_title(attempt.backend),
                       backend_title(reference->backend)),
           result,
           Output::Reference{expected, relative, absolute,
                             attempt.difference.fault.starts_with(result.name + ' ')}});
    }
  }
  return outputs;
}

std::vector<Output> copied_outputs(std::span<const KernelResult> results) {
  std::vector<Output> outputs = plain_outputs(results);
  for (Output& output : outputs) {
    Array& array = output.result.array;
    const Array shared = std::exchange(array, zeros(array.type(), array.extents()));
    std::memcpy(array.data(), shared.data(), shared.size() * element_size(shared.type()));
  }
  return outputs;
}

std::string most_different(std::span<const Output> outputs) {
  return std::ranges::max(outputs, {},
                          [](const Output& output) {
                            if (!output.reference) return 0;
                            const Array& array = output.result.array;
                            const bool differs =
                                std::memcmp(array.data(), output.reference->result.array.data(),
                                            array.size() * element_size(array.type())) != 0;
                            return output.reference->is_broken ? 2 : int{differs};
                          })
      .label;
}

}  // namespace runnel::gui::kernels
