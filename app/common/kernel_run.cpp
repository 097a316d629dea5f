#include "common/kernel_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "core/mapped_file.hpp"
#include "core/progress.hpp"
#include "core/stopwatch.hpp"
#include "runnel/error.hpp"
#include "stream/runtime.hpp"

namespace runnel::common {
namespace {

using detail::AnyStream;
using detail::Argument;

void wait_for(detail::Device& device) {
  const detail::DeviceScope scope(device);
  device.queue().record()->wait();
}

/// The median of a few runs, or the one run of a long job.
double time_warm(const LoadedJob& loaded, detail::Device& device, const Monitor& monitor) {
  constexpr std::size_t most_runs = 5;
  constexpr double enough_seconds = 0.5;
  const detail::DeviceScope scope(device);
  const detail::Stopwatch stopwatch;
  std::vector<double> times;
  do {
    detail::throw_if_stopped(monitor);
    const std::unique_ptr<detail::Event> start = device.queue().record();
    const std::vector<AnyStream> outputs = loaded.run();
    times.push_back(device.queue().record()->seconds_since(*start));
  } while (times.size() < most_runs && stopwatch.seconds() < enough_seconds);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

Elements download(const AnyStream& stream, const Extents& extents) {
  const std::int64_t count = stream.size() * std::ssize(stream.layout());
  const auto words =
      std::make_shared<std::vector<std::uint32_t>>(allocate_words("the output", count));
  stream.read(std::as_writable_bytes(std::span(*words)));
  return {extents, *words, words};
}

}  // namespace

CompiledProgram::CompiledProgram(Context& context, const KernelProgram& program) {
  if (!program.kernel.empty()) kernel.emplace(context, program.source, program.kernel);
  if (!program.reduction.empty()) reduction.emplace(context, program.source, program.reduction);
}

LoadedJob::LoadedJob(Context& context, const CompiledProgram& functions, const KernelJob& job,
                     std::vector<Argument> inputs)
    : functions_(functions), axis_(job.axis) {
  auto input = inputs.begin();
  for (const KernelParameter& parameter : job.program.parameters) {
    if (parameter.role != Role::output) {
      arguments_.push_back(std::move(*input++));
    } else if (functions.kernel) {
      outputs_.push_back(allocate_stream(context, parameter.type, job.extents));
      arguments_.emplace_back(outputs_.back());
    }
  }
}

std::vector<AnyStream> LoadedJob::run() const {
  const auto& [kernel, reduction] = functions_;
  if (kernel) kernel->run(arguments_);
  if (!reduction) return outputs_;
  const AnyStream& terms = kernel ? outputs_.front() : std::get<AnyStream>(arguments_.front());
  return {axis_ ? reduction->run(terms, *axis_) : reduction->run(terms)};
}

Extents result_extents(const KernelJob& job) {
  if (job.program.reduction.empty()) return job.extents;
  if (!job.axis || job.extents.empty()) return {};
  Extents extents = job.extents;
  extents.erase(extents.begin() + *job.axis);
  return extents;
}

AnyStream allocate_stream(Context& context, const StreamType& type, const Extents& extents) {
  return {context, type.layout, type.layout.size() * sizeof(std::uint32_t),
          extents.empty() ? Extents{1} : extents};
}

Argument upload_input(Context& context, const StreamType& type, const KernelInput& input) {
  if (const auto* const iterator = std::get_if<detail::AnyIterator>(&input)) return *iterator;
  const auto& [extents, words, owner] = std::get<Elements>(input);
  if (extents.empty()) {
    detail::AnyValue value{type.layout, {words.begin(), words.end()}};
    detail::check_unchanged(owner);
    return value;
  }
  AnyStream stream = allocate_stream(context, type, extents);
  stream.write(std::as_bytes(words));
  detail::check_unchanged(owner);
  return stream;
}

std::vector<Argument> upload_inputs(Context& context, const KernelJob& job,
                                    const Monitor& monitor) {
  std::vector<Argument> arguments;
  for (const KernelParameter& parameter : job.program.inputs()) {
    arguments.push_back(upload_input(context, parameter.type, job.inputs[arguments.size()]));
    detail::throw_if_stopped(monitor);
  }
  return arguments;
}

std::vector<KernelResult> download_results(const KernelJob& job,
                                           const std::vector<AnyStream>& streams,
                                           const Monitor& monitor) {
  std::vector<KernelResult> results;
  auto stream = streams.begin();
  for (const KernelParameter& output : job.program.outputs()) {
    detail::throw_if_stopped(monitor);
    const Elements elements = download(*stream++, result_extents(job));
    for (const Field& field : output.type.fields) {
      results.push_back({field_name(output.name, field), field.type, elements.extents,
                         extract_field(elements, output.type, field)});
    }
  }
  return results;
}

Extents default_extents(const KernelJob& job) {
  // Shapes are aligned at their last axes, as in NumPy.
  const auto cover = [](Extents covered, const Extents& extents) {
    if (covered.size() < extents.size())
      covered.insert(covered.begin(), extents.size() - covered.size(), 1);
    std::transform(
        extents.rbegin(), extents.rend(), covered.rbegin(), covered.rbegin(),
        [](std::int64_t a, std::int64_t b) { return a == 0 || b == 0 ? 0 : std::max(a, b); });
    return covered;
  };
  std::optional<Extents> largest;
  std::optional<Extents> first_gather;
  bool has_value = false;
  bool has_iterator = false;
  auto input = job.inputs.begin();
  for (const KernelParameter& parameter : job.program.inputs()) {
    const auto* const elements = std::get_if<Elements>(&*input++);
    if (elements == nullptr) {
      has_iterator = true;
    } else if (parameter.role == Role::gather) {
      if (!first_gather) first_gather = elements->extents;
    } else if (elements->extents.empty()) {
      has_value |= parameter.role == Role::input;
    } else {
      largest = cover(largest.value_or(Extents()), elements->extents);
    }
  }
  if (largest) return *largest;
  if (first_gather) return *first_gather;
  if (has_value && !has_iterator) return {};
  throw InputError(
      fmt::format("no input of {} is an array, so its output has no shape", job.program.name()),
      {{"shape", "N"}});
}

KernelRun run_job(const KernelJob& job, Context& context, Timing timing, const Monitor& monitor) {
  detail::Stopwatch stopwatch;
  const auto runtime = detail::stream::Runtime::of(context);
  detail::Device& device = runtime->device();
  KernelRun run{.device = device.info()};
  const auto end_phase = [&] {
    wait_for(device);
    detail::throw_if_stopped(monitor);
    return stopwatch.lap();
  };
  run.seconds.setup = end_phase();

  const CompiledProgram functions(context, job.program);
  const LoadedJob loaded(context, functions, job, upload_inputs(context, job, monitor));
  run.seconds.upload = end_phase();

  const std::vector<AnyStream> outputs = loaded.run();
  run.seconds.compute = end_phase();

  run.results = download_results(job, outputs, monitor);
  run.seconds.download = end_phase();

  if (timing == Timing::warm) {
    const double cold = std::exchange(run.seconds.compute, time_warm(loaded, device, monitor));
    run.seconds.compile = std::max(0.0, cold - run.seconds.compute);
  }
  return run;
}

}  // namespace runnel::common
