// `runnel kernel`: a user's kernel or reduction, over .npy arrays and numbers.
#include <fmt/core.h>

#include <filesystem>
#include <list>
#include <map>
#include <memory>
#include <set>

#include "cli/command.hpp"
#include "cli/kernel/report.hpp"
#include "cli/output.hpp"
#include "core/progress.hpp"
#include "core/stopwatch.hpp"
#include "io/results/output_check.hpp"
#include "io/results/output_set.hpp"
#include "runnel/error.hpp"

namespace runnel::cli {
namespace {

namespace io = detail::io;

struct KernelRequest {
  std::string path;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::string name;
  std::string shape;
  std::optional<int> axis;
  bool compare = false;
};

using Destinations = std::map<std::string, io::Destination>;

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
    const io::Destination destination = io::find_destination(path, inputs);
    if (!destination.is_stream && detail::matrix_format_of(path) != MatrixFormat::npy) {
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
  if (request.shape.empty()) job.extents = default_extents(job);
  if (job.axis && *job.axis >= std::ssize(job.extents)) {
    throw InputError(fmt::format("there is no axis {} in a stream of shape {}", *job.axis,
                                 detail::stream::to_string(job.extents)));
  }
  return job;
}

/// No file takes its name until all are whole.
void write_results(const KernelRun& run, const Destinations& destinations, int threads,
                   const Monitor& monitor) {
  std::list<io::OutputFile> files;
  std::vector<io::NamedOutput> outputs;
  for (const KernelResult& result : run.results) {
    if (!destinations.contains(result.name)) continue;
    io::write_array(files.emplace_back(destinations.at(result.name)), result.array, threads,
                    monitor);
    outputs.push_back({.file = &files.back()});
  }
  detail::throw_if_stopped(monitor);
  io::commit_together(outputs);
}

/// Prints on stdout, unless one of the outputs has gone there.
void print_beside(const Bindings& paths, std::string_view text, Console& console) {
  for (const auto& [name, path] : paths) {
    if (is_stdout(path)) return console.remark(text);
  }
  console.print(text);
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
    return run_job(job, context, request.compare ? Timing::warm : Timing::once, monitor);
  };
  if (request.compare) comparison = compare_backends(run_on);
  const KernelRun run = comparison ? comparison->reference : run_on(common.context.backend);

  const detail::Stopwatch writing;
  write_results(run, destinations, threads, monitor);
  if (!destinations.empty()) seconds.write = writing.seconds();

  if (common.json) {
    Json::Members members = kernel_members(job, run, paths, seconds);
    if (comparison) members.emplace_back("comparison", comparison_json(*comparison));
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
  print_beside(paths, text, console);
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
