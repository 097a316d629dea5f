// One run against an older one, and within a run, shader against CUDA.
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "measure/report/report.hpp"

namespace runnel::detail::measure {
namespace {

using Json = nlohmann::ordered_json;

const BenchResult* find_match(const BenchReport& report, const BenchResult& wanted) {
  const auto match = std::ranges::find_if(report.results, [&](const BenchResult& result) {
    return result.subject.case_name == wanted.subject.case_name &&
           result.subject.backend == wanted.subject.backend &&
           result.subject.variant == wanted.subject.variant &&
           result.iterations == wanted.iterations;
  });
  return match == report.results.end() ? nullptr : &*match;
}

double margin_between(const Timing& before, const Timing& after) {
  const bool few = std::min(before.repeats, after.repeats) < ChangeRule::enough_repeats;
  const double share = few ? ChangeRule::least_share_of_few : ChangeRule::least_share;
  return std::max(before.compute.iqr + after.compute.iqr, share * before.compute.median);
}

Change judge(const BenchResult* before, const BenchResult& after) {
  if (before == nullptr) return {before, &after, Verdict::only_new};
  if (!before->timing || !after.timing) return {before, &after, Verdict::wrong};
  const double margin = margin_between(*before->timing, *after.timing);
  const double growth = after.timing->compute.median - before->timing->compute.median;
  if (std::abs(growth) <= margin) return {before, &after, Verdict::too_close, margin};
  return {before, &after, growth > 0 ? Verdict::slower : Verdict::faster, margin};
}

Json median_or_null(const BenchResult* result) {
  return result != nullptr && result->timing ? Json(1000 * result->timing->compute.median) : Json();
}

Json describe(const Change& change) {
  const BenchResult& result = change.either();
  return {{"case", result.subject.case_name},
          {"backend", to_string(result.subject.backend)},
          {"variant", result.subject.variant},
          {"verdict", to_string(change.verdict)},
          {"old_ms", median_or_null(change.before)},
          {"new_ms", median_or_null(change.after)},
          {"margin_ms", change.margin ? Json(1000 * *change.margin) : Json()},
          {"devices_differ", change.devices_differ()}};
}

std::string rung_name(const BenchSubject& subject) {
  const std::string& name = subject.variant;
  return name.ends_with(".comp") ? name.substr(0, name.size() - 3) + "u" : name;
}

}  // namespace

std::string_view to_string(Verdict verdict) {
  switch (verdict) {
    case Verdict::faster: return "faster";
    case Verdict::slower: return "slower";
    case Verdict::too_close: return "too-close";
    case Verdict::wrong: return "wrong";
    case Verdict::only_old: return "only-old";
    case Verdict::only_new: return "only-new";
  }
  return {};
}

std::int64_t Comparison::count(Verdict verdict) const {
  return std::ranges::count(changes, verdict, &Change::verdict);
}

std::int64_t Comparison::compared() const {
  return count(Verdict::faster) + count(Verdict::slower) + count(Verdict::too_close);
}

Comparison compare(const BenchReport& old_report, const BenchReport& new_report) {
  Comparison comparison{&old_report};
  for (const BenchResult& after : new_report.results) {
    comparison.changes.push_back(judge(find_match(old_report, after), after));
  }
  for (const BenchResult& before : old_report.results) {
    if (find_match(new_report, before) == nullptr) {
      comparison.changes.push_back({&before, nullptr, Verdict::only_old});
    }
  }
  return comparison;
}

std::string with_comparison(std::string_view report_json, const Comparison& comparison) {
  Json verdicts = Json::array();
  for (const Change& change : comparison.changes) verdicts.push_back(describe(change));
  Json report = Json::parse(report_json);
  report["comparison"] = verdicts;
  return report.dump(2);
}

std::vector<Rung> rungs_of(const BenchReport& report) {
  std::vector<Rung> rungs;
  for (const BenchResult& result : report.results) {
    const BenchSubject& subject = result.subject;
    if (subject.backend == Backend::cpu) continue;
    auto rung = std::ranges::find_if(rungs, [&](const Rung& known) {
      return known.first->subject.case_name == subject.case_name &&
             rung_name(known.first->subject) == rung_name(subject);
    });
    if (rung == rungs.end()) rung = rungs.insert(rung, {.first = &result});
    if (subject.backend == Backend::gl_compute) rung->gl_compute = &result;
    if (subject.backend == Backend::gl_fragment) rung->gl_fragment = &result;
    if (subject.backend == Backend::cuda) rung->cuda = &result;
  }
  return rungs;
}

std::optional<double> time_ratio(const BenchResult* result, const BenchResult* base) {
  if (result == nullptr || base == nullptr || !result->timing || !base->timing) return {};
  if (base->timing->compute.median <= 0) return {};
  return result->timing->compute.median / base->timing->compute.median;
}

Hardware hardware_of(const DeviceInfo& shader, const DeviceInfo& cuda) {
  if (shader.software) return Hardware::software;
  if (shader.uuid.empty() || cuda.uuid.empty()) return Hardware::unknown;
  return shader.uuid == cuda.uuid ? Hardware::same_gpu : Hardware::different_gpus;
}

const DeviceInfo* device_of(const BenchReport& report, Backend backend) {
  const auto result = std::ranges::find(
      report.results, backend, [](const BenchResult& each) { return each.subject.backend; });
  return result == report.results.end() ? nullptr : &result->device;
}

}  // namespace runnel::detail::measure
