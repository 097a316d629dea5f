#include "gui/timing/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <tuple>

#include "paths/estimate.hpp"
#include "runnel/error.hpp"

namespace runnel::gui {

using measure::BenchCase;
using measure::Suite;
using measure::Workload;

std::vector<std::int64_t> parse_sizes(std::string_view text) {
  constexpr std::string_view separators = ", ";
  std::set<std::int64_t> sizes;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find_first_of(separators));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    if (word.empty()) continue;
    std::int64_t size = 0;
    const char* const end = word.data() + word.size();
    // A leading zero is the sign of a number written as 1,024, which would pass for two sizes.
    if (std::from_chars(word.data(), end, size).ptr != end || size < 1 || word.starts_with('0')) {
      throw InputError(
          fmt::format("'{}' is not a size. Give whole numbers, as in 256, 512.", word));
    }
    sizes.insert(size);
  }
  return {sizes.begin(), sizes.end()};
}

BenchPlan::BenchPlan(std::vector<VariantInfo> variants)
    : variants_(std::move(variants)), workloads_(measure::workloads()) {
  chosen_workloads = {workloads_.front().name};
}

std::vector<const VariantInfo*> BenchPlan::variants_on_offer() const {
  std::vector<const VariantInfo*> offer;
  for (const Workload& workload : workloads_) {
    if (!chosen_workloads.contains(workload.name)) continue;
    for (const VariantInfo& variant : variants_) {
      if (variant.job != workload.job || !chosen_backends.contains(variant.backend)) continue;
      const auto is_twin = [&](const VariantInfo* other) {
        return other->job == variant.job && other->name == variant.name;
      };
      if (std::ranges::none_of(offer, is_twin)) offer.push_back(&variant);
    }
  }
  return offer;
}

bool BenchPlan::is_chosen(const VariantInfo& variant) const {
  return chosen_backends.contains(variant.backend) &&
         !left_out_.contains({variant.job, variant.name});
}

void BenchPlan::choose(const VariantInfo& variant, bool chosen) {
  if (chosen) {
    left_out_.erase({variant.job, variant.name});
  } else {
    left_out_.emplace(variant.job, variant.name);
  }
}

std::vector<BenchCase> BenchPlan::cases() const {
  const std::vector<std::int64_t> wanted = parse_sizes(sizes);
  const auto ladder = measure::bench_cases(Suite::ladder, "", {}, software_renderer);
  std::vector<BenchCase> chosen;
  for (const Workload& workload : workloads_) {
    if (!chosen_workloads.contains(workload.name)) continue;
    for (const std::int64_t size : wanted) chosen.push_back({workload, size});
    if (!wanted.empty()) continue;
    const auto usual = std::ranges::find_if(
        ladder, [&](const BenchCase& bench) { return bench.workload.job == workload.job; });
    chosen.push_back({workload, (usual == ladder.end() ? ladder.front() : *usual).size});
  }
  return chosen;
}

std::int64_t BenchPlan::measurements() const {
  if (kernel) {
    const auto backends = kernel->rivals.front().own_backend ? 1 : std::ssize(chosen_backends);
    return backends * std::max<std::int64_t>(std::ssize(parse_sizes(kernel_sizes)), 1);
  }
  std::int64_t count = 0;
  for (const BenchCase& bench : cases()) {
    count += std::ranges::count_if(variants_, [&](const VariantInfo& variant) {
      return variant.job == bench.workload.job && is_chosen(variant);
    });
  }
  return count;
}

double BenchPlan::seconds(const std::function<Context&(Backend)>& context_of) const {
  double total = budget_seconds * static_cast<double>(measurements());
  if (kernel) return total;
  // Each measurement begins with a whole run, however long that is.
  for (const BenchCase& bench : cases()) {
    for (const VariantInfo& variant : variants_) {
      if (variant.job != bench.workload.job || !is_chosen(variant)) continue;
      try {
        total += detail::apsp::product_seconds(context_of(variant.backend), variant.job,
                                               variant.name, bench.workload.work(bench.size).count);
      } catch (const Error&) {
        total -= budget_seconds;  // The run skips it.
      }
    }
  }
  return total;
}

bool BenchPlan::has_choices_of(const BenchPlan& other) const {
  const auto choices = [](const BenchPlan& plan) {
    return std::tie(plan.kernel, plan.kernel_sizes, plan.chosen_workloads, plan.chosen_backends,
                    plan.sizes, plan.budget_seconds, plan.left_out_);
  };
  return choices(*this) == choices(other);
}

measure::BenchOptions BenchPlan::options() const {
  if (chosen_backends.empty()) throw InputError("Choose at least one back end.");
  if (kernel) {
    measure::BenchOptions options{.sizes = parse_sizes(kernel_sizes),
                                  .budget_seconds = budget_seconds};
    for (const Backend backend : chosen_backends) options.variants.push_back({.backend = backend});
    return options;
  }
  if (chosen_workloads.empty()) throw InputError("Choose at least one job.");
  if (measurements() == 0) throw InputError("Choose at least one variant.");
  measure::BenchOptions options{
      .budget_seconds = budget_seconds, .cases = cases(), .variants = variants_};
  std::erase_if(options.variants, [&](const VariantInfo& variant) { return !is_chosen(variant); });
  return options;
}

}  // namespace runnel::gui
