// `runnel devices`: every back end with its devices and variants, or why it has no device.
#include <fmt/format.h>

#include <algorithm>

#include "cli/command.hpp"
#include "cli/json.hpp"
#include "common/wording.hpp"

namespace runnel::cli {
namespace {

std::vector<VariantInfo> variants_of(Backend backend) {
  std::vector<VariantInfo> variants = list_variants();
  std::erase_if(variants, [&](const VariantInfo& variant) { return variant.backend != backend; });
  return variants;
}

std::string device_text(const DeviceInfo& device) {
  std::string text = fmt::format("  device {}: {}\n", device.index, device_title(device));
  const auto add = [&](std::string_view name, std::string_view value) {
    text += fmt::format("    {:27} {}\n", name, value);
  };
  if (!device.driver.empty()) add("driver", device.driver);
  if (device.memory_bytes > 0) {
    add("memory", byte_size(device.memory_bytes));
  }
  for (const DeviceLimit& limit : device.limits) add(limit.name, grouped(limit.value));
  return text;
}

std::string backend_text(const BackendInfo& backend) {
  const std::string_view name = to_string(backend.backend);
  if (backend.devices.empty()) {
    return fmt::format("{}: unavailable: {}\n", name, backend.unavailable_reason);
  }
  std::string text = fmt::format("{}\n", name);
  for (const DeviceInfo& device : backend.devices) text += device_text(device);
  text += "  variants:\n";
  for (const VariantInfo& variant : variants_of(backend.backend)) {
    text += fmt::format("    {:8} {:18} {} ({})\n", variant.job, variant.name, variant.summary,
                        fmt::join(variant.types, ", "));
  }
  return text;
}

Json device_json(const DeviceInfo& device) {
  Json::Members limits;
  for (const DeviceLimit& limit : device.limits) limits.emplace_back(limit.name, limit.value);
  return Json::object({
      {"index", device.index},
      {"name", device.name},
      {"driver", device.driver},
      {"software", device.software},
      {"memory_bytes", device.memory_bytes > 0 ? Json(device.memory_bytes) : Json()},
      {"limits", Json::object(limits)},
  });
}

Json variant_json(const VariantInfo& variant) {
  return Json::object({
      {"job", variant.job},
      {"name", variant.name},
      {"summary", variant.summary},
      {"types", Json::array({variant.types.begin(), variant.types.end()})},
  });
}

Json backend_json(const BackendInfo& backend) {
  const bool available = !backend.devices.empty();
  return Json::object({
      {"name", to_string(backend.backend)},
      {"available", available},
      {"reason", available ? Json() : Json(backend.unavailable_reason)},
      {"devices", Json::array(backend.devices, device_json)},
      {"variants", Json::array(variants_of(backend.backend), variant_json)},
  });
}

ExitCode run_devices(const CommonOptions& common, Console& console) {
  const std::vector<BackendInfo> backends = list_backends(common.context.backend);
  if (common.json) {
    console.print(Json::object({{"backends", Json::array(backends, backend_json)}}).line());
  } else {
    std::vector<std::string> sections(backends.size());
    std::ranges::transform(backends, sections.begin(), backend_text);
    console.print(fmt::format("{}", fmt::join(sections, "\n")));
  }
  return ExitCode::done;
}

}  // namespace

Command devices_command() {
  return {
      .name = "devices",
      .summary = "List the back ends, their devices and their variants",
      .examples = {{"devices", "See what this machine can run, and why not the rest"},
                   {"devices --backend cuda --json", "One back end, for a script"}},
      .run = run_devices,
  };
}

}  // namespace runnel::cli
