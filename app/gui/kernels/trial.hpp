// A kernel's text, checked on the host and then run on every GPU back end.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gui/kernels/document.hpp"
#include "gui/kernels/input_form.hpp"

namespace runnel::gui::kernels {

using Comparison = detail::measure::KernelComparison;
using detail::measure::Attempt;

/// What can be told of a text without a device.
struct Reading {
  std::optional<KernelProgram> program;
  std::optional<Problem> problem;      ///< Why there is no program.
  std::vector<std::string> functions;  ///< The kernels and reduce functions, if there are several.
};

/// Takes `function` if the text has it, and else what the command line would, or else the first.
[[nodiscard]] Reading read_text(const KernelSource& source, const std::string& function);

struct Trial {
  std::optional<Comparison> comparison;  ///< Empty if it ran nowhere.
  /// It may have run even so: compilers forgive different mistakes.
  std::vector<Problem> problems;
  Extents extents;  ///< That the kernel ran over.
};

/// Throws only Cancelled.
[[nodiscard]] Trial run_trial(const KernelProgram& program, InputForm form,
                              const std::function<Context&(Backend)>& context_of,
                              const Monitor& monitor);

enum class Agreement { alone, exact, rounding, different };

struct Verdict {
  Agreement agreement = Agreement::alone;
  std::string text;
};

[[nodiscard]] Verdict judge(const Comparison& comparison);

}  // namespace runnel::gui::kernels
