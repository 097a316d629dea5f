// `runnel kernel`: a user's kernel or reduction, over .npy arrays and numbers.
#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <map>
#include <memory>
#include <ranges>
#include <set>
#include <utility>
#include <vector>

#include "cli/command.hpp"
#include "cli/json.hpp"
#include "cli/report.hpp"
#include "common/kernel_bindings.hpp"
#include "common/kernel_compare.hpp"
#include "common/wording.hpp"
#include "core/stopwatch.hpp"
#include "runnel/array_io.hpp"
#include "runnel/error.hpp"
#include "runnel/monitor.hpp"
#include "runnel/output.hpp"

namespace runnel::cli {
namespace {

using namespace runnel::common;

constexpr std::int64_t most_numbers_shown = 64;
constexpr std::int64_t numbers_in_a_glimpse = 6;

bool is_small(const Array& array) {
  return array.size() <= most_numbers_shown;
}

std::string digits_of(const Array& array, std::int64_t place) {
  return shortest_digits(value_at(array, place), false);
}

std::string row_text(const Array& array, std::int64_t first, std::int64_t count) {
  std::vector<std::string> numbers(count);
  for (std::int64_t i = 0; i < count; ++i) numbers[i] = digits_of(array, first + i);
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

Json::Members phase_members(const KernelSeconds& seconds) {
  return {{"setup", seconds_json(seconds.setup)},
          {"upload", seconds_json(seconds.upload)},
          {"compile", seconds.compile ? seconds_json(*seconds.compile) : Json()},
          {"compute", seconds_json(seconds.compute)},
          {"download", seconds_json(seconds.download)}};
}

Json values_json(const Array& array) {
  if (!is_small(array)) return {};
  std::vector<Json> values;
  for (std::int64_t place = 0; place < array.size(); ++place) {
    const bool is_finite = std::isfinite(value_at(array, place));
    values.push_back(is_finite ? Json::verbatim(digits_of(array, place)) : Json());
  }
  return Json::array(values);
}

Json result_json(const KernelResult& result, const Bindings& paths) {
  const Extents& shape = result.array.extents();
  return Json::object({{"type", result.type},
                       {"shape", Json::array({shape.begin(), shape.end()})},
                       {"path", paths.contains(result.name) ? Json(paths.at(result.name)) : Json()},
                       {"values", values_json(result.array)}});
}

Json contender_json(const Contender& contender) {
  Json::Members members = {{"backend", to_string(contender.backend)},
                           {"reason", Json::text_or_null(contender.refusal)}};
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
  const Array& array = result.array;
  const Extents& shape = array.extents();
  if (!is_small(array)) {
    return fmt::format("{} = {} ... ({}; -o writes them all)\n", result.name,
                       row_text(array, 0, numbers_in_a_glimpse), contents_text(result));
  }
  if (array.size() == 0) return result.name + " is empty\n";
  if (shape.size() < 2)
    return fmt::format("{} = {}\n", result.name, row_text(array, 0, array.size()));
  std::string text = result.name + " =\n";
  for (std::int64_t first = 0; first < array.size(); first += shape.back()) {
    text += fmt::format("  {}\n", row_text(array, first, shape.back()));
  }
  return text;
}

/// The results that have no path: all of a small one, and the first few numbers of any other.
std::string unwritten_results_text(const KernelRun& run, const Bindings& paths) {
  std::string text;
  for (const KernelResult& result : run.results) {
    if (!paths.contains(result.name)) text += result_text(result);
  }
  return text;
}

/// What ran, and what it wrote.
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
  return place_line(run.device) + summary_line("Time", times);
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
  return {{"kernel", Json::text_or_null(job.program.kernel)},
          {"reduction", Json::text_or_null(job.program.reduction)},
          {"outputs", Json::object(outputs)},
          {"backend", to_string(run.device.backend)},
          {"device", run.device.name},
          {"software", run.device.software},
          {"seconds", Json::object(phases)}};
}

struct KernelRequest {
  std::string path;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::string name;
  std::string shape;
  std::optional<int> axis;
  bool compare = false;
};

using Destinations = std::map<std::string, Destination>;

void check_flags(const KernelRequest& request, const CommonOptions& common,
                 const KernelProgram& program) {
  if (!common.variant.empty()) throw InputError("--variant does not apply to your own kernels");
  if (request.compare && common.context.backend != Backend::automatic) {
    throw InputError("--compare and --backend exclude each other");
  }
  if (request.axis && program.reduction.empty()) {
    throw InputError(fmt::format("--axis is for a reduction, and {} is a kernel", program.kernel));
  }
  if (!request.shape.empty() && program.kernel.empty()) {
    throw InputError(
        fmt::format("--shape is for a kernel, and {} is a reduction", program.reduction));
  }
}

/// Sees that every output can be written, before any work is done.
Destinations find_destinations(const Bindings& paths, const Bindings& values,
                               const KernelRequest& request, const CommonOptions& common) {
  std::vector<std::filesystem::path> inputs = {request.path};
  for (const auto& [name, value] : values) inputs.emplace_back(value);

  Destinations destinations;
  std::set<std::filesystem::path> taken;
  for (const auto& [name, path] : paths) {
    check_stdout_is_free(path, common);
    const Destination destination = find_destination(path, inputs);
    if (!destination.is_stream && matrix_format_of(path) != MatrixFormat::npy) {
      throw InputError(path + ": a kernel's output is a .npy file, and its name must say so");
    }
    // Arrays may follow one another in a pipe, but in a file the second would replace the first.
    if (!destination.is_stream &&
        !taken.insert(weakly_canonical(absolute(destination.path))).second) {
      throw InputError(path + ": two outputs cannot share a file");
    }
    destinations.emplace(name, destination);
  }
  return destinations;
}

KernelJob load_job(const KernelRequest& request, const KernelProgram& program,
                   const Bindings& values, int threads, const Monitor& monitor) {
  KernelJob job{.program = program, .axis = request.axis};
  if (!request.shape.empty()) job.extents = parse_shape(request.shape);
  for (const KernelParameter& parameter : program.inputs()) {
    job.inputs.push_back(load_input(parameter, values, threads, monitor));
  }
  if (request.shape.empty()) job.extents = job.default_extents();
  return job;
}

/// No file takes its name until all are whole.
void write_results(const KernelRun& run, const Destinations& destinations, int threads,
                   const Monitor& monitor) {
  OutputSet files;
  for (const KernelResult& result : run.results) {
    if (!destinations.contains(result.name)) continue;
    if (const Destination& destination = destinations.at(result.name); destination.is_stream) {
      write_array(destination, result.array, threads, monitor);
    } else {
      write_array(files.open(destination.name), result.array, threads, monitor);
    }
  }
  throw_if_stopped(monitor);
  files.commit();
}

ExitCode run_kernel(const KernelRequest& request, const CommonOptions& common, Console& console) {
  const Monitor monitor = console.monitor();
  const int threads = common.context.threads;
  const KernelProgram program = choose_program(read_kernel(request.path), request.name);
  check_flags(request, common, program);
  const Bindings values = bind_inputs(program, request.inputs);
  const Bindings paths = bind_outputs(program, request.outputs);
  const Destinations destinations = find_destinations(paths, values, request, common);

  const detail::Stopwatch reading;
  const KernelJob job = load_job(request, program, values, threads, monitor);
  FileSeconds seconds{.read = reading.seconds()};

  std::optional<Comparison> comparison;
  const auto run_on = [&](Backend backend) {
    Context context({backend, common.context.device, threads});
    return CompiledProgram(context, program)
        .run(job, {.times_warm = request.compare, .monitor = monitor});
  };
  if (request.compare) comparison = compare_backends(run_on);
  const KernelRun run = comparison ? comparison->reference : run_on(common.context.backend);

  const detail::Stopwatch writing;
  write_results(run, destinations, threads, monitor);
  if (!destinations.empty()) seconds.write = writing.seconds();

  if (common.json) {
    Json::Members members = kernel_members(job, run, paths, seconds);
    if (comparison) {
      members.emplace_back("comparison", Json::array(comparison->contenders, contender_json));
    }
    console.print(Json::object(members).line());
    return ExitCode::done;
  }
  std::string text = unwritten_results_text(run, paths);
  if (!common.quiet) text += kernel_job_text(job, run, paths);
  if (comparison) {
    text += comparison_text(*comparison);
  } else if (!common.quiet) {
    text += kernel_run_text(run, seconds);
  }
  const auto outputs = std::views::values(paths);
  print_summary(text, {outputs.begin(), outputs.end()}, console);
  return ExitCode::done;
}

/// Where the example kernels are: under an installed program's prefix, or else in the checkout.
std::string example_folder() {
  std::error_code ignored;
  const std::filesystem::path installed =
      std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path() /
      "share/runnel/assets/kernels";
  return std::filesystem::is_directory(installed, ignored) ? installed.string() : "assets/kernels";
}

}  // namespace

Command kernel_command() {
  const std::string example = "kernel " + example_folder();
  const auto request = std::make_shared<KernelRequest>();
  return {
      .name = "kernel",
      .summary = "Run your own kernel or reduction over .npy arrays",
      .parameters =
          {
              required(
                  operand("FILE", "A kernel, a reduce function, or one of each", request->path)),
              list_operand("INPUT", "NAME=FILE.npy, NAME=2.5, NAME=1,2,3 or NAME=iter:FIRST:STEP",
                           request->inputs),
              with_short_name("-o", list_flag("--output", {"[NAME=]OUT"},
                                              "Write an output as .npy; any other is printed",
                                              request->outputs)),
              text_flag("--shape", "N,...",
                        "Of the outputs; by default the inputs' largest on each axis",
                        request->shape),
              text_flag("--kernel", "NAME", "Run only this kernel or reduce function",
                        request->name),
              integer_parameter(
                  "--axis", "Reduce along this axis, not to one value", 0, most_stream_axes - 1,
                  [request](std::int64_t axis) { request->axis = static_cast<int>(axis); }),
              switch_flag("--compare", "Run on every GPU back end; show times and differences",
                          request->compare),
          },
      .examples = {{example + "/saxpy.kernel a=2 x=1,2,3 y=10,20,30", "Print a * x + y"},
                   {example + "/blur.kernel image=in.npy -o out.npy --compare",
                    "Blur an image with shaders and with CUDA, side by side"},
                   {example + "/dot.kernel x=matrix.npy y=vector.npy --axis 1",
                    "A dot product for each row"}},
      .run = run_with(request, run_kernel),
  };
}

}  // namespace runnel::cli
