// `runnel kernel`: a user's kernels, reduction, shader or CUDA source, over files and numbers.
#include <fmt/format.h>

#include <algorithm>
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
#include "cli/kernel_request.hpp"
#include "cli/report.hpp"
#include "common/wording.hpp"
#include "core/stopwatch.hpp"
#include "runnel/array_io.hpp"
#include "runnel/error.hpp"
#include "runnel/monitor.hpp"
#include "runnel/output.hpp"

namespace runnel::cli {
namespace {

using namespace runnel::common;
using detail::measure::Attempt;

constexpr std::int64_t most_numbers_shown = 64;
constexpr std::int64_t numbers_in_a_glimpse = 6;

bool is_small(const Array& array) {
  return array.size() <= most_numbers_shown;
}

std::string digits_of(const Array& array, std::int64_t place) {
  if (array.type() == ElementType::i64)
    return std::to_string(static_cast<const std::int64_t*>(array.data())[place]);
  if (array.type() == ElementType::u64)
    return std::to_string(static_cast<const std::uint64_t*>(array.data())[place]);
  return shortest_digits(value_at(array, place), array.type() == ElementType::f64);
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

/// A job that has run.
struct Done {
  KernelProgram program;
  KernelShapes shapes;
  KernelRun run;
  std::vector<Attempt> attempts;  ///< With --compare.
  FileSeconds seconds;
  std::string notes;  ///< Lines for the summary.
};

std::string program_text(const Done& done, const KernelJob& job) {
  const KernelProgram& program = done.program;
  const Extents& domain = done.shapes.domains.front();
  const std::string elements = domain.size() > 1
                                   ? fmt::format("{} elements", fmt::join(domain, " x "))
                                   : counted(count_of(domain), "element", "elements");
  std::string text = job.groups.empty() ? fmt::format("{} over {}", program.name, elements)
                                        : fmt::format("{} in {} groups", program.name,
                                                      fmt::join(job.groups, " x "));
  if (job.steps > 1) text += fmt::format(", for {} steps", grouped(job.steps));
  if (!program.kernels.empty() && !program.reduction.empty()) text += ", then " + program.reduction;
  if (job.axis) text += fmt::format(" along axis {}", *job.axis);
  return text;
}

Json::Members phase_members(const KernelSeconds& seconds, std::optional<double> compile) {
  return {{"setup", seconds_json(seconds.setup)},
          {"upload", seconds_json(seconds.upload)},
          {"compile", compile ? seconds_json(*compile) : Json()},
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

Json attempt_json(const Attempt& attempt) {
  Json::Members members = {{"backend", to_string(attempt.backend)},
                           {"reason", Json::text_or_null(attempt.refusal)}};
  if (attempt.refusal.empty()) {
    members.insert(
        members.end(),
        {{"device", attempt.device.name},
         {"software", attempt.device.software},
         {"seconds", Json::object(phase_members(attempt.seconds, attempt.compile_seconds))},
         {"differences", attempt.difference.count},
         {"largest_difference", attempt.difference.largest},
         {"reference", attempt.is_reference},
         {"fault", Json::text_or_null(attempt.difference.fault)}});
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
    if (!paths.contains(result.name) && result.is_changed) text += result_text(result);
  }
  return text;
}

/// What ran, and what it wrote.
std::string kernel_job_text(const Done& done, const KernelJob& job, const Bindings& paths) {
  std::string text = summary_line("Ran", program_text(done, job));
  for (const KernelResult& result : done.run.results) {
    if (!result.is_changed && !paths.contains(result.name))
      text += summary_line("Unchanged", result.name);
    if (!paths.contains(result.name)) continue;
    text += summary_line("Wrote", fmt::format("{}: {}, {}", paths.at(result.name), result.name,
                                              contents_text(result)));
  }
  return text + done.notes;
}

std::string kernel_run_text(const KernelRun& run, const FileSeconds& seconds) {
  return place_line(run.device) +
         time_line(run.device.backend, run.seconds, seconds, "compile and run");
}

std::string comparison_text(const std::vector<Attempt>& attempts) {
  constexpr std::string_view row = "{:12}{:>10}{:>10}{:>10}{:>10}{:>12}  {}\n";
  std::string text = "\n" + fmt::format(row, "Back end", "Upload", "Compile", "Run", "Download",
                                        "Difference", "Device");
  std::string_view reference = "what is expected";
  std::string faults;
  std::int64_t compared = 0;
  for (const Attempt& attempt : attempts) {
    const std::string_view backend = to_string(attempt.backend);
    const auto& [count, differing, largest, fault] = attempt.difference;
    if (attempt.is_reference) reference = backend;
    if (!fault.empty()) faults += fmt::format("{} DISAGREES: {}\n", backend, printable(fault));
    compared += count;
    if (!attempt.refusal.empty())
      text += fmt::format("{:12}did not run: {}\n", backend, printable(attempt.refusal));
    if (attempt.failure) continue;
    const KernelSeconds& seconds = attempt.seconds;
    const auto transfer = [&](double time) {
      return attempt.backend == Backend::cpu ? "-" : duration(time);
    };
    text += fmt::format(row, backend, transfer(seconds.upload), duration(attempt.compile_seconds),
                        duration(seconds.compute), transfer(seconds.download),
                        attempt.is_reference ? "-" : fmt::format("{:.3g}", largest),
                        device_title(attempt.device));
  }
  if (compared == 0 && faults.empty()) return text + "\nThere was nothing to compare.\n";
  return text + fmt::format("\nEach difference is the largest from {}. {}", reference,
                            faults.empty() ? "All agree.\n" : "\n" + faults);
}

Json::Members kernel_members(const Done& done, const Bindings& paths) {
  const KernelRun& run = done.run;
  Json::Members outputs;
  for (const KernelResult& result : run.results) {
    outputs.emplace_back(result.name, result_json(result, paths));
  }
  const auto timed = std::ranges::find(done.attempts, run.device.backend, &Attempt::backend);
  Json::Members phases = timed == done.attempts.end()
                             ? phase_members(run.seconds, {})
                             : phase_members(timed->seconds, timed->compile_seconds);
  phases.emplace(phases.begin(), "read", seconds_json(done.seconds.read));
  phases.emplace_back("write", seconds_json(done.seconds.write));
  const KernelProgram& program = done.program;
  Json::Members members{
      {"kernel", program.kernels.empty() && !program.own_backend ? Json() : Json(program.name)},
      {"reduction", Json::text_or_null(program.reduction)},
      {"outputs", Json::object(outputs)},
      {"backend", to_string(run.device.backend)},
      {"device", run.device.name},
      {"software", run.device.software},
      {"seconds", Json::object(phases)}};
  if (!done.attempts.empty())
    members.emplace_back("comparison", Json::array(done.attempts, attempt_json));
  return members;
}

struct KernelCommand {
  std::string path;
  KernelRequest job;
  std::vector<std::string> outputs;
  bool compare = false;
  std::optional<Backend> emit;
};

using Destinations = std::map<std::string, Destination>;

void check_kernel_flags(const KernelCommand& request, const CommonOptions& common,
                        const KernelProgram& program) {
  const KernelRequest& job = request.job;
  if (!common.variant.empty()) throw InputError("--variant does not apply to your own kernels");
  if (request.compare && common.context.backend != Backend::automatic) {
    throw InputError("--compare and --backend exclude each other");
  }
  if (!request.compare && (!job.expected.empty() || job.relative || job.absolute)) {
    throw InputError("--expect, --rtol and --atol need --compare");
  }
  if (request.emit && (request.compare || !request.outputs.empty())) {
    throw InputError("--emit prints source and runs nothing, so it has no use for --compare or -o");
  }
  if (job.settings.axis && program.reduction.empty()) {
    throw InputError(fmt::format("--axis is for a reduction, and {} is a kernel",
                                 program.own_backend ? request.path : program.name));
  }
}

/// Sees that every output can be written, before any work is done.
Destinations find_destinations(const Bindings& paths, const KernelCommand& request,
                               const CommonOptions& common) {
  std::vector<std::filesystem::path> inputs = request.job.paths();
  inputs.emplace_back(request.path);

  Destinations destinations;
  std::set<std::filesystem::path> taken;
  for (const auto& [name, path] : paths) {
    check_stdout_is_free(path, common);
    const Destination destination = find_destination(path, inputs);
    if (!destination.is_stream) check_result_name(path);
    // Arrays may follow one another in a pipe, but in a file the second would replace the first.
    if (!destination.is_stream &&
        !taken.insert(weakly_canonical(absolute(destination.path))).second) {
      throw InputError(path + ": two outputs cannot share a file");
    }
    destinations.emplace(name, destination);
  }
  return destinations;
}

/// A row of vectors has two axes too, but is no picture.
void check_pictures(const KernelProgram& program, const KernelShapes& shapes,
                    const Bindings& paths) {
  for (std::size_t output = 0; output < program.outputs.size(); ++output) {
    for (const StreamField& field : program.outputs[output].type.fields) {
      const auto path = paths.find(program.outputs[output].name_of(field));
      if (path == paths.end() || !is_png(path->second)) continue;
      Extents shape = shapes.results[output];
      if (shape.size() >= 2) shape.insert(shape.end(), field.axes.begin(), field.axes.end());
      check_image_shape(path->second, shape);
    }
  }
}

/// No file takes its name until all are whole.
void write_results(Done& done, const Destinations& destinations, int threads,
                   const Monitor& monitor) {
  const detail::Stopwatch writing;
  OutputSet files;
  for (const KernelResult& result : done.run.results) {
    if (!destinations.contains(result.name)) continue;
    const Destination& destination = destinations.at(result.name);
    if (destination.is_stream && !is_png(destination.name)) {
      write_array(destination, result.array, threads, monitor);
    } else if (const auto clamped =
                   write_result(files, destination.name, result, threads, monitor)) {
      done.notes +=
          summary_line("Clamped", fmt::format("{} of {} to between 0 and 1",
                                              counted(clamped, "number", "numbers"), result.name));
    }
  }
  throw_if_stopped(monitor);
  files.commit();
  if (!destinations.empty()) done.seconds.write = writing.seconds();
}

void compare_backends(const KernelCommand& request, const KernelJob& job,
                      const ContextOptions& options, const Monitor& monitor, Done& done) {
  detail::measure::KernelWorkload workload =
      workload_of(request.job, {done.program}, {.threads = options.threads, .monitor = monitor});
  workload.job = [&](const KernelProgram&, std::int64_t) { return job; };
  std::map<Backend, Context> contexts;
  const auto context_of = [&](Backend backend) -> Context& {
    return contexts
        .try_emplace(backend, ContextOptions{backend, backend == Backend::cpu ? 0 : options.device,
                                             options.threads})
        .first->second;
  };
  std::vector<Backend> backends;
  for (const auto& [name, backend] : backend_choices()) backends.push_back(backend);
  detail::measure::KernelComparison comparison =
      compare_kernel(workload, backends, context_of, monitor);
  require_a_run(comparison.attempts);
  done.run = std::move(comparison.run);
  done.attempts = std::move(comparison.attempts);
}

ExitCode run_kernel(const KernelCommand& request, const CommonOptions& common, Console& console) {
  const Monitor monitor = console.monitor();
  const int threads = common.context.threads;
  Done done{choose_program(read_kernel(request.path), request.job.names)};
  check_kernel_flags(request, common, done.program);
  if (request.emit) {
    Extents shape = request.job.settings.shape.value_or(Extents());
    if (!request.job.operands.empty() && !done.program.own_backend) {
      const KernelValues values{
          bind_inputs({&done.program, 1}, request.job.operands), {}, threads, monitor};
      shape =
          shapes_of(done.program, load_job(done.program, request.job.settings, values)).domains[0];
    }
    const std::string source =
        emit_source(done.program, *request.emit, static_cast<int>(shape.size()));
    console.print(
        common.json
            ? Json::object({{"backend", to_string(*request.emit)}, {"source", source}}).line()
            : source);
    return ExitCode::done;
  }
  // Only its compiler can tell what a shader or a CUDA kernel takes. Other mistakes need no device.
  Context context({common.context.backend, common.context.device, threads});
  std::optional<CompiledProgram> compiled;
  if (done.program.own_backend) done.program = compiled.emplace(context, done.program).program();
  const KernelValues values{
      bind_inputs({&done.program, 1}, request.job.operands), {}, threads, monitor};
  const Bindings paths = bind_outputs(done.program, request.outputs);
  const Destinations destinations = find_destinations(paths, request, common);

  const detail::Stopwatch reading;
  const KernelJob job = load_job(done.program, request.job.settings, values);
  done.seconds.read = reading.seconds();
  done.shapes = shapes_of(done.program, job);
  check_pictures(done.program, done.shapes, paths);

  if (request.compare) {
    compare_backends(request, job, common.context, monitor, done);
  } else {
    if (!compiled) compiled.emplace(context, done.program);
    done.run = compiled->run(job, {.monitor = monitor});
  }
  write_results(done, destinations, threads, monitor);

  const bool agrees = std::ranges::all_of(
      done.attempts, [](const Attempt& each) { return each.difference.fault.empty(); });
  if (common.json) {
    console.print(Json::object(kernel_members(done, paths)).line());
  } else {
    std::string text = unwritten_results_text(done.run, paths);
    if (!common.quiet) text += kernel_job_text(done, job, paths);
    if (request.compare) {
      text += comparison_text(done.attempts);
    } else if (!common.quiet) {
      text += kernel_run_text(done.run, done.seconds);
    }
    const auto outputs = std::views::values(paths);
    print_summary(text, {outputs.begin(), outputs.end()}, console);
  }
  return agrees ? ExitCode::done : ExitCode::wrong_result;
}

}  // namespace

Command kernel_command() {
  const std::string example = "kernel " + example_folder();
  const auto request = std::make_shared<KernelCommand>();
  const std::vector<Parameter> operands{
      required(operand("FILE", "Kernels and reduce functions, a .comp shader or .cu source",
                       request->path)),
      list_operand("INPUT", "NAME=FILE.npy or .png, NAME=2.5, NAME=1,2,3 or NAME=iter:FIRST:STEP",
                   request->job.operands),
      with_short_name("-o", list_flag("--output", {"[NAME=]OUT"},
                                      "Write an output as .npy or .png; any other is printed",
                                      request->outputs))};
  const std::vector<Parameter> modes{
      choice("--emit", "Print the source that a back end compiles, and run nothing", request->emit,
             backend_choices()),
      switch_flag("--compare",
                  "Run on every back end; show times, and exit with 1 if they disagree",
                  request->compare)};
  return {
      .name = "kernel",
      .summary = "Run your own kernel, shader or CUDA source over arrays and pictures",
      .parameters = joined({operands, job_flags(request->job), modes, check_flags(request->job)}),
      .examples = {{example + "/saxpy.kernel a=2 x=1,2,3 y=10,20,30", "Print a * x + y"},
                   {example + "/blur.kernel image=in.npy -o out.npy --compare",
                    "Blur an image with shaders and with CUDA, side by side"},
                   {example + "/dot.kernel x=matrix.npy y=vector.npy --axis 1",
                    "A dot product for each row"},
                   {example + "/blur.kernel --emit cuda", "Read what CUDA compiles"}},
      .run = run_with(request, run_kernel),
  };
}

}  // namespace runnel::cli
