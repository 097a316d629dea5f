// A kernel's text, checked on the host and then run on every back end.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gui/kernels/document.hpp"
#include "gui/kernels/input_form.hpp"
#include "gui/kernels/output_sheet.hpp"

namespace runnel::gui::kernels {

using Comparison = detail::measure::KernelComparison;
using detail::measure::Attempt;

/// What can be told of a text without a device.
struct Reading {
  std::optional<KernelProgram> program;
  std::optional<Problem> problem;  ///< Why there is no program.
  /// If there are several kernels and reduce functions: each, and lists of them to run in turn.
  std::vector<std::string> functions;
};

/// Takes `function` if the text has it, and else what the command line would, or else the first.
[[nodiscard]] Reading read_text(const KernelSource& source, const std::string& function);

/// What `runnel kernel --emit` gives for a shader's back end and for CUDA.
[[nodiscard]] Listings generated_sources(const KernelSource& source, const std::string& function,
                                         Backend shader, int axes);

struct Trial {
  std::optional<KernelProgram> program;  ///< With its parameters, if it got far enough to tell.
  std::optional<Comparison> comparison;  ///< Empty if it ran nowhere.
  /// It may have run even so: compilers forgive different mistakes.
  std::vector<Problem> problems;
};

/// What run_trial() would take, judged by running a few of the steps. 0 if there are only a few.
[[nodiscard]] double seconds_of_trial(const KernelProgram& program, const InputForm& form,
                                      bool with_cpu,
                                      const std::function<Context&(Backend)>& context_of,
                                      const Monitor& monitor);
/// Throws only Cancelled.
[[nodiscard]] Trial run_trial(const KernelProgram& program, const InputForm& form, bool with_cpu,
                              const std::function<Context&(Backend)>& context_of,
                              const Monitor& monitor);

enum class Agreement { alone, exact, rounding, different };

struct Verdict {
  Agreement agreement = Agreement::alone;
  std::string text;
};

[[nodiscard]] Verdict judge(const Comparison& comparison);

/// Its results, and then each of another back end that differs from the reference.
[[nodiscard]] std::vector<Output> outputs_of(const Comparison& comparison, double relative,
                                             double absolute);
/// With arrays of their own.
[[nodiscard]] std::vector<Output> copied_outputs(std::span<const KernelResult> results);
/// The label of the first difference that breaks the tolerance, or else of the first at all.
[[nodiscard]] std::string most_different(std::span<const Output> outputs);

}  // namespace runnel::gui::kernels
