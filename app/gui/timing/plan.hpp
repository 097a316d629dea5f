// What can be timed, and what the user has chosen of it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gui/timing/run.hpp"
#include "measure/kernels/workload.hpp"

namespace runnel::gui {

/// Positive whole numbers between commas or spaces, sorted and distinct. Throws InputError.
[[nodiscard]] std::vector<std::int64_t> parse_sizes(std::string_view text);

class BenchPlan {
 public:
  /// It starts with the first workload, and all of its variants.
  explicit BenchPlan(std::vector<VariantInfo> variants);

  /// Every workload, by job.
  [[nodiscard]] const std::vector<measure::Workload>& workloads() const { return workloads_; }
  /// Those of the chosen workloads and back ends, one for each job and name, simplest first.
  [[nodiscard]] std::vector<const VariantInfo*> variants_on_offer() const;

  [[nodiscard]] bool is_chosen(const VariantInfo& variant) const;
  void choose(const VariantInfo& variant, bool chosen);

  /// The chosen workloads at `sizes`, or if that is blank, each at the size that the ladder suite
  /// gives its job. Throws InputError if the sizes cannot be read.
  [[nodiscard]] std::vector<measure::BenchCase> cases() const;
  /// Throws InputError, saying what to choose, if there is nothing to run.
  [[nodiscard]] measure::BenchOptions options() const;
  /// The results and skips that a run would give.
  [[nodiscard]] std::int64_t measurements() const;
  /// Roughly what a run would take. Of a user's kernel, only the budget is known.
  [[nodiscard]] double seconds(const std::function<Context&(Backend)>& context_of) const;
  [[nodiscard]] bool has_choices_of(const BenchPlan& other) const;

  /// The user's own kernel, to time in place of the workloads. Its sizes mean something else.
  std::shared_ptr<const measure::KernelWorkload> kernel;
  std::string kernel_sizes;

  std::set<std::string> chosen_workloads;
  std::set<Backend> chosen_backends;
  std::string sizes;
  double budget_seconds = 1;
  bool software_renderer = false;  ///< Whether one takes part, so that default sizes are small.

 private:
  std::vector<VariantInfo> variants_;
  std::vector<measure::Workload> workloads_;
  std::set<std::pair<std::string, std::string>> left_out_;  ///< By job and name.
};

}  // namespace runnel::gui
