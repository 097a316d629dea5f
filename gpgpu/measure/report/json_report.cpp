#include <map>
#include <nlohmann/json.hpp>

#include "measure/report/report.hpp"

namespace runnel::detail::measure {
namespace {

using Json = nlohmann::ordered_json;

constexpr double milliseconds = 1000;

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

/// A driver's strings need not be valid UTF-8.
std::string to_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

Json positive_or_null(double number) {
  return number > 0 ? Json(number) : Json();
}

Json describe(const VerifyResult& result) {
  return {{"job", result.job},
          {"backend", to_string(result.backend)},
          {"variant", result.variant},
          {"type", text_or_null(result.type)},
          {"device", text_or_null(result.device)},
          {"status", to_string(result.status)},
          {"checks", result.checks},
          {"case", text_or_null(result.failed_case)},
          {"reason", text_or_null(result.reason)}};
}

Json describe(const BenchSubject& subject) {
  return {{"case", subject.case_name},
          {"job", subject.job},
          {"size", subject.size},
          {"backend", to_string(subject.backend)},
          {"variant", subject.variant}};
}

Json describe(const Timing& timing, const Work& work) {
  const Spread& compute = timing.compute;
  return {{"type", timing.run.type},
          {"symmetric", timing.run.symmetric},
          {"checked_rows", timing.checked_rows},
          {"timer", timing.run.timer},
          {"in_place", timing.in_place},
          {"cold_cache", timing.cold_cache},
          {"repeats", timing.repeats},
          {"compute_ms",
           {{"median", compute.median * milliseconds},
            {"min", compute.min * milliseconds},
            {"iqr", compute.iqr * milliseconds}}},
          {"total_ms", timing.total * milliseconds},
          {"phases_ms",
           {{"setup", timing.phases.setup * milliseconds},
            {"upload", timing.phases.upload * milliseconds},
            {"compute", timing.phases.compute * milliseconds},
            {"download", timing.phases.download * milliseconds}}},
          {"work_per_second", work.count / compute.median},
          {"bytes_per_second", positive_or_null(work.bytes / compute.median)}};
}

Json describe(const BenchResult& result) {
  Json json = describe(result.subject);
  json["device"] = result.device.name;
  json["software"] = result.device.software;
  json["verified"] = result.timing.has_value();
  json["fault"] = text_or_null(result.fault);
  json["iterations"] = result.iterations;
  json["work"] = result.work.count;
  json["work_unit"] = result.work.unit;
  json["bytes"] = positive_or_null(result.work.bytes);
  // A wrong result has the same fields as a right one, but nothing in them.
  const Json timing = describe(result.timing.value_or(Timing()), result.work);
  for (const auto& field : timing.items()) {
    json[field.key()] = result.timing ? field.value() : Json();
  }
  json["ceiling"] = text_or_null(result.ceiling);
  json["ceiling_fraction"] = result.ceiling_fraction ? Json(*result.ceiling_fraction) : Json();
  return json;
}

Json describe_machine(const BenchReport& report) {
  std::map<Backend, DeviceInfo> used;
  for (const BenchResult& result : report.results) used[result.subject.backend] = result.device;
  Json devices = Json::array();
  for (const auto& [backend, device] : used) {
    devices.push_back({{"backend", to_string(backend)},
                       {"index", device.index},
                       {"name", device.name},
                       {"driver", device.driver},
                       {"uuid", text_or_null(device.uuid)},
                       {"software", device.software},
                       {"memory_bytes", device.memory_bytes}});
  }
  return {{"cpu", report.machine.cpu},
          {"threads", report.machine.threads},
          {"memory_bytes", report.machine.memory_bytes},
          {"system", report.machine.system},
          {"devices", devices}};
}

}  // namespace

std::string to_json(const VerifyReport& report) {
  Json results = Json::array();
  for (const VerifyResult& result : report.results) results.push_back(describe(result));
  return to_text({{"seed", report.seed},
                  {"thorough", report.thorough},
                  {"passed", report.count(Status::pass)},
                  {"failed", report.count(Status::fail)},
                  {"skipped", report.count(Status::skip)},
                  {"results", results}});
}

std::string to_json(const BenchReport& report) {
  Json results = Json::array();
  for (const BenchResult& result : report.results) results.push_back(describe(result));
  Json skipped = Json::array();
  for (const BenchSkip& skip : report.skipped) {
    skipped.push_back(describe(skip.subject));
    skipped.back()["reason"] = skip.reason;
  }
  Json ceilings = Json::array();
  for (const Ceiling& ceiling : report.ceilings) {
    ceilings.push_back({{"backend", to_string(ceiling.backend)},
                        {"name", ceiling.name},
                        {"unit", ceiling.unit},
                        {"per_second", ceiling.per_second}});
  }
  return to_text({{"schema", bench_schema},
                  {"version", RUNNEL_VERSION},
                  {"started", report.started},
                  {"suite", to_string(report.suite)},
                  {"seed", report.seed},
                  {"machine", describe_machine(report)},
                  {"ceilings", ceilings},
                  {"results", results},
                  {"skipped", skipped}});
}

}  // namespace runnel::detail::measure
