#include "cli/kernel/report.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>
#include <vector>

#include "cli/wording.hpp"

namespace runnel::cli {
namespace {

constexpr std::size_t most_numbers_shown = 64;
constexpr std::size_t numbers_in_a_glimpse = 6;

bool is_small(const WordArray& array) {
  return array.words.size() <= most_numbers_shown;
}

std::string digits_of(std::uint32_t word, char kind) {
  return shortest_digits(detail::io::from_word(word, kind), false);
}

std::string row_text(std::span<const std::uint32_t> words, char kind) {
  std::vector<std::string> numbers;
  for (const std::uint32_t word : words) numbers.push_back(digits_of(word, kind));
  return fmt::format("{}", fmt::join(numbers, " "));
}

/// Such as "480 x 640 of vec4", or "one float".
std::string contents_text(const KernelResult& result) {
  if (result.extents.empty()) return "one " + result.type;
  return fmt::format("{} of {}", fmt::join(result.extents, " x "), result.type);
}

std::string program_text(const KernelJob& job) {
  const KernelProgram& program = job.program;
  const std::string elements = job.extents.size() > 1
                                   ? fmt::format("{} elements", fmt::join(job.extents, " x "))
                                   : counted(count_of(job.extents), "element", "elements");
  std::string text = fmt::format("{} over {}", program.name(), elements);
  if (!program.kernel.empty() && !program.reduction.empty()) text += ", then " + program.reduction;
  if (job.axis) text += fmt::format(" along axis {}", *job.axis);
  return text;
}

std::string place_text(const DeviceInfo& device) {
  return fmt::format("{} ({})", to_string(device.backend), device_title(device));
}

Json seconds_json(double seconds) {
  return std::round(seconds * 1e9) / 1e9;  // No clock has more digits.
}

Json::Members phase_members(const KernelSeconds& seconds) {
  return {{"setup", seconds_json(seconds.setup)},
          {"upload", seconds_json(seconds.upload)},
          {"compile", seconds.compile ? seconds_json(*seconds.compile) : Json()},
          {"compute", seconds_json(seconds.compute)},
          {"download", seconds_json(seconds.download)}};
}

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json values_json(const WordArray& array) {
  if (!is_small(array)) return {};
  std::vector<Json> values;
  for (const std::uint32_t word : array.words) {
    const bool is_finite = std::isfinite(detail::io::from_word(word, array.kind));
    values.push_back(is_finite ? Json::number(digits_of(word, array.kind)) : Json());
  }
  return Json::array(values);
}

Json result_json(const KernelResult& result, const Bindings& paths) {
  const Extents& shape = result.array.shape;
  return Json::object({{"type", result.type},
                       {"shape", Json::array({shape.begin(), shape.end()})},
                       {"path", paths.contains(result.name) ? Json(paths.at(result.name)) : Json()},
                       {"values", values_json(result.array)}});
}

Json contender_json(const Contender& contender) {
  Json::Members members = {{"backend", to_string(contender.backend)},
                           {"reason", text_or_null(contender.refusal)}};
  if (contender.refusal.empty()) {
    members.insert(members.end(), {{"device", contender.device.name},
                                   {"software", contender.device.software},
                                   {"seconds", Json::object(phase_members(contender.seconds))},
                                   {"differences", contender.difference.count},
                                   {"largest_difference", contender.difference.largest}});
  }
  return Json::object(members);
}

std::string result_text(const KernelResult& result) {
  const auto& [shape, kind, words, owner] = result.array;
  if (!is_small(result.array)) {
    return fmt::format("{} = {} ... ({}; -o writes them all)\n", result.name,
                       row_text(words.first(numbers_in_a_glimpse), kind), contents_text(result));
  }
  if (words.empty()) return result.name + " is empty\n";
  if (shape.size() < 2) return fmt::format("{} = {}\n", result.name, row_text(words, kind));
  std::string text = result.name + " =\n";
  for (std::size_t first = 0; first < words.size(); first += shape.back()) {
    text += fmt::format("  {}\n", row_text(words.subspan(first, shape.back()), kind));
  }
  return text;
}

}  // namespace

std::string unwritten_results_text(const KernelRun& run, const Bindings& paths) {
  std::string text;
  for (const KernelResult& result : run.results) {
    if (!paths.contains(result.name)) text += result_text(result);
  }
  return text;
}

std::string kernel_job_text(const KernelJob& job, const KernelRun& run, const Bindings& paths) {
  std::string text = summary_line("Ran", program_text(job));
  for (const KernelResult& result : run.results) {
    if (!paths.contains(result.name)) continue;
    text += summary_line("Wrote", fmt::format("{}: {}, {}", paths.at(result.name), result.name,
                                              contents_text(result)));
  }
  return text;
}

std::string kernel_run_text(const KernelRun& run, const FileSeconds& seconds) {
  std::string times =
      fmt::format("read {}, setup {}, upload {}, compile and run {}, download {}",
                  duration(seconds.read), duration(run.seconds.setup), duration(run.seconds.upload),
                  duration(run.seconds.compute), duration(run.seconds.download));
  if (seconds.write > 0) times += ", write " + duration(seconds.write);
  return summary_line("Back end", place_text(run.device)) + summary_line("Time", times);
}

std::string comparison_text(const Comparison& comparison) {
  constexpr std::string_view row = "{:12}{:>10}{:>10}{:>10}{:>10}{:>12}  {}\n";
  const Backend reference = comparison.reference.device.backend;
  std::string text = "\n" + fmt::format(row, "Back end", "Upload", "Compile", "Run", "Download",
                                        "Difference", "Device");
  for (const auto& [backend, refusal, device, seconds, difference] : comparison.contenders) {
    if (!refusal.empty()) {
      text += fmt::format("{:12}did not run: {}\n", to_string(backend), printable(refusal));
      continue;
    }
    text += fmt::format(row, to_string(backend), duration(seconds.upload),
                        duration(seconds.compile.value_or(0)), duration(seconds.compute),
                        duration(seconds.download),
                        backend == reference ? "-" : fmt::format("{:.3g}", difference.largest),
                        device_title(device));
  }
  return text +
         fmt::format("\nEach difference is the largest from {}, whose values reach {:.3g}.\n",
                     to_string(reference), comparison.largest_value);
}

Json::Members kernel_members(const KernelJob& job, const KernelRun& run, const Bindings& paths,
                             const FileSeconds& seconds) {
  Json::Members outputs;
  for (const KernelResult& result : run.results) {
    outputs.emplace_back(result.name, result_json(result, paths));
  }
  Json::Members phases = phase_members(run.seconds);
  phases.emplace(phases.begin(), "read", seconds_json(seconds.read));
  phases.emplace_back("write", seconds_json(seconds.write));
  return {{"kernel", text_or_null(job.program.kernel)},
          {"reduction", text_or_null(job.program.reduction)},
          {"outputs", Json::object(outputs)},
          {"backend", to_string(run.device.backend)},
          {"device", run.device.name},
          {"software", run.device.software},
          {"seconds", Json::object(phases)}};
}

Json comparison_json(const Comparison& comparison) {
  return Json::array(comparison.contenders, contender_json);
}

}  // namespace runnel::cli
