#include <fmt/core.h>

#include <initializer_list>
#include <nlohmann/json.hpp>
#include <utility>

#include "io/bytes/input_file.hpp"
#include "measure/report/report.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::measure {
namespace {

using Json = nlohmann::ordered_json;

/// A value and its place in the report, such as "results[2].compute_ms", for errors to name.
/// An absent field is null, and null reads as zero, false or empty.
class Field {
 public:
  Field(const Json& value, std::string place) : value_(&value), place_(std::move(place)) {}

  [[nodiscard]] bool is_present() const { return !value_->is_null(); }

  [[nodiscard]] Field required() const {
    if (!is_present()) fail("is missing");
    return *this;
  }

  [[nodiscard]] Field operator[](const std::string& key) const {
    static const Json absent;
    if (is_present() && !value_->is_object()) fail("must be an object");
    return {value_->contains(key) ? value_->at(key) : absent,
            place_.empty() ? key : place_ + "." + key};
  }

  [[nodiscard]] std::vector<Field> items() const {
    if (is_present() && !value_->is_array()) fail("must be a list");
    std::vector<Field> fields;
    for (const Json& item : *value_) {
      fields.emplace_back(item, fmt::format("{}[{}]", place_, fields.size()));
    }
    return fields;
  }

  [[nodiscard]] std::string text() const { return as<std::string>(value_->is_string(), "text"); }
  [[nodiscard]] bool flag() const { return as<bool>(value_->is_boolean(), "true or false"); }
  [[nodiscard]] double number() const {
    return as<double>(value_->is_number() && value_->get<double>() >= 0, "a number from 0");
  }
  [[nodiscard]] double milliseconds_as_seconds() const { return number() / 1000; }

  template <typename Integer = std::int64_t>
  [[nodiscard]] Integer count() const {
    return as<Integer>(
        value_->is_number_unsigned() && std::in_range<Integer>(value_->get<std::uint64_t>()),
        "a whole number from 0");
  }

  template <typename Enumeration>
  [[nodiscard]] Enumeration one_of(std::initializer_list<Enumeration> values) const {
    const std::string name = required().text();
    for (const Enumeration value : values) {
      if (to_string(value) == name) return value;
    }
    fail(fmt::format("is {}, which this version of Runnel does not know", value_->dump()));
  }

 private:
  template <typename Value>
  [[nodiscard]] Value as(bool fits, const std::string& kind) const {
    if (!is_present()) return {};
    if (!fits) fail("must be " + kind);
    return value_->get<Value>();
  }

  [[noreturn]] void fail(const std::string& cause) const { throw InputError(place_ + " " + cause); }

  const Json* value_;
  std::string place_;
};

Backend read_backend(const Field& field) {
  return field.one_of({Backend::cuda, Backend::gl_compute, Backend::gl_fragment, Backend::cpu});
}

BenchSubject read_subject(const Field& field) {
  return {.case_name = field["case"].required().text(),
          .job = field["job"].text(),
          .size = field["size"].count(),
          .backend = read_backend(field["backend"]),
          .variant = field["variant"].required().text()};
}

/// A result names its device, and the machine's list says the rest.
DeviceInfo read_device(const Field& result, const Field& machine) {
  DeviceInfo device{.backend = read_backend(result["backend"]),
                    .name = result["device"].text(),
                    .software = result["software"].flag()};
  for (const Field& listed : machine["devices"].items()) {
    if (listed["backend"].text() != to_string(device.backend)) continue;
    device.index = listed["index"].count<int>();
    device.driver = listed["driver"].text();
    device.software = device.software || listed["software"].flag();
    device.memory_bytes = listed["memory_bytes"].count();
    device.uuid = listed["uuid"].text();
  }
  return device;
}

Timing read_timing(const Field& field, const BenchResult& result) {
  const Field compute = field["compute_ms"];
  const Field phases = field["phases_ms"];
  return {.run = {.device = result.device,
                  .variant = result.subject.variant,
                  .type = field["type"].text(),
                  .symmetric = field["symmetric"].flag(),
                  .timer = field["timer"].text()},
          .compute = {.median = compute["median"].required().milliseconds_as_seconds(),
                      .min = compute["min"].milliseconds_as_seconds(),
                      .iqr = compute["iqr"].milliseconds_as_seconds()},
          .in_place = field["in_place"].flag(),
          .cold_cache = field["cold_cache"].flag(),
          .repeats = field["repeats"].count(),
          .total = field["total_ms"].milliseconds_as_seconds(),
          .phases = {.setup = phases["setup"].milliseconds_as_seconds(),
                     .upload = phases["upload"].milliseconds_as_seconds(),
                     .compute = phases["compute"].milliseconds_as_seconds(),
                     .download = phases["download"].milliseconds_as_seconds()},
          .checked_rows = field["checked_rows"].count()};
}

BenchResult read_result(const Field& field, const Field& machine) {
  BenchResult result{.subject = read_subject(field),
                     .device = read_device(field, machine),
                     .work = {.unit = field["work_unit"].text(),
                              .count = field["work"].number(),
                              .bytes = field["bytes"].number()},
                     .fault = field["fault"].text()};
  if (field["iterations"].is_present()) result.iterations = field["iterations"].count();
  if (!field["verified"].required().flag()) return result;

  result.timing = read_timing(field, result);
  result.ceiling = field["ceiling"].text();
  if (const Field fraction = field["ceiling_fraction"]; fraction.is_present()) {
    result.ceiling_fraction = fraction.number();
  }
  return result;
}

BenchReport read_report(const Field& root) {
  const Field machine = root["machine"];
  BenchReport report{.seed = root["seed"].count<std::uint64_t>(),
                     .started = root["started"].text(),
                     .machine = {.cpu = machine["cpu"].text(),
                                 .threads = machine["threads"].count<int>(),
                                 .memory_bytes = machine["memory_bytes"].count(),
                                 .system = machine["system"].text()}};
  if (const Field suite = root["suite"]; suite.is_present()) {
    report.suite = suite.one_of({Suite::ladder, Suite::quick, Suite::headline, Suite::jobs});
  }
  for (const Field& result : root["results"].required().items()) {
    report.results.push_back(read_result(result, machine));
  }
  for (const Field& skip : root["skipped"].items()) {
    report.skipped.push_back({read_subject(skip), skip["reason"].text()});
  }
  for (const Field& ceiling : root["ceilings"].items()) {
    report.ceilings.push_back({.backend = read_backend(ceiling["backend"]),
                               .name = ceiling["name"].text(),
                               .unit = ceiling["unit"].text(),
                               .per_second = ceiling["per_second"].number()});
  }
  return report;
}

Json parse(std::string_view text) {
  // Copying and writing JSON recurse, so a deep enough file would overflow the stack.
  constexpr int deepest = 32;
  const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > deepest) throw InputError("it is nested too deeply to be a benchmark report");
    return true;
  };
  try {
    return Json::parse(text, limit_depth);
  } catch (const Json::parse_error& error) {
    throw InputError(fmt::format("it is not valid JSON at byte {}", error.byte));
  } catch (const Json::out_of_range&) {
    throw InputError("it holds a number that is too large");
  }
}

void check_schema(const Json& json) {
  const auto schema = json.is_object() ? Field(json, "")["schema"].count() : 0;
  if (schema == 0) throw InputError("it has no schema, so it is not a report of 'runnel bench'");
  if (schema > bench_schema) {
    throw InputError(
        fmt::format("its schema is {}, which needs a newer Runnel; this one reads schema {}",
                    schema, bench_schema));
  }
}

}  // namespace

StoredRun parse_stored_run(std::string_view text, const std::string& name) {
  try {
    Json json = parse(text);
    check_schema(json);
    json.erase("comparison");
    return {read_report(Field(json, "")), json.dump(2)};
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name, error.what()));
  }
}

StoredRun read_stored_run(const std::filesystem::path& path, const Monitor& monitor) {
  const io::InputFile file(path, monitor);
  return parse_stored_run(file.bytes(), file.name());
}

}  // namespace runnel::detail::measure
