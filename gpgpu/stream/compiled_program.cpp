// Runs a job from arrays to arrays. One that lies on the device, and is laid out as a stream, is
// used where it lies. Any other is copied to or from a stream of the job's own.
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "core/engine.hpp"
#include "core/host_memory.hpp"
#include "core/mapped_file.hpp"
#include "core/parallel.hpp"
#include "core/stopwatch.hpp"
#include "core/strides.hpp"
#include "runnel/host.hpp"
#include "runnel/kernel.hpp"
#include "stream/passes/arguments.glsl"
#include "stream/storage.hpp"

namespace runnel {
namespace detail::stream {
namespace {

enum class Direction : bool { to_array, to_stream };

Array new_host_array(ElementType type, const Extents& extents) {
  // Asking how much is free reads several files, which takes longer than a small job.
  const std::int64_t bytes = 4 * count_of(extents);
  if (bytes > 16 << 20) {
    require_host_memory("an array", static_cast<double>(bytes));
  }
  const auto memory = std::make_shared<HostMemory>(bytes);
  return {memory->data(), type, extents, {}, {}, memory};
}

std::span<std::uint32_t> host_words(const Array& array) {
  if (!is_row_major(array.extents(), array.strides())) {
    throw InputError("a kernel's arrays on the host must be in row-major order, without gaps");
  }
  return {static_cast<std::uint32_t*>(array.data()), static_cast<std::size_t>(array.size())};
}

FieldArguments field_arguments(const StreamType& type, const StreamField& field, const Array& array,
                               std::int64_t elements, Direction direction) {
  return {static_cast<int>(elements),
          static_cast<int>(type.layout.size()),
          field.first_word,
          field.words,
          array.size() == field.words ? 0 : 1,
          static_cast<int>(direction)};
}

/// The host's version of shaders/stream/passes/copy_field.glsl.
void copy_field_on_host(const FieldArguments& pass, std::span<std::uint32_t> elements,
                        std::span<std::uint32_t> array, int threads) {
  const auto copy = [&](std::int64_t first, std::int64_t last) {
    for (std::int64_t element = first; element < last; ++element) {
      for (int entry = 0; entry < pass.words; ++entry) {
        const int word = pass.first_word + (pass.words == 16 ? entry % 4 * 4 + entry / 4 : entry);
        std::uint32_t& in_stream = elements[element * pass.element_words + word];
        std::uint32_t& in_array = array[element * pass.step * pass.words + entry];
        pass.into_stream == 1 ? in_stream = in_array : in_array = in_stream;
      }
    }
  };
  parallel_for(threads, pass.elements, rows_per_task(pass.element_words), copy);
}

/// Moves the values of one job's parameters between their arrays and the context's device.
class Marshaller {
 public:
  explicit Marshaller(Context& context) : context_(context), runtime_(Runtime::of(context)) {}

  [[nodiscard]] Device& device() const { return runtime_->device(); }

  /// A single value and an iterator need no stream.
  [[nodiscard]] Argument argument(const KernelParameter& parameter,
                                  const KernelInput& input) const {
    const Extents extents = input_extents(parameter, input);
    if (input.is_iterator) {
      const auto part = [&](std::size_t index) {
        return value(parameter, {{input.arrays.at(index)}});
      };
      return AnyIterator{part(0), part(1)};
    }
    if (extents.empty()) return value(parameter, input);
    AnyStream stream = stream_for(parameter, input.arrays, extents);
    copy(parameter.type, input.arrays, stream, Direction::to_stream);
    return stream;
  }

  /// The one array itself if that will do, and otherwise a new stream.
  [[nodiscard]] AnyStream stream_for(const KernelParameter& parameter,
                                     std::span<const Array> arrays, const Extents& extents) const {
    const std::string& layout = parameter.type.layout;
    if (!arrays.empty() && parameter.can_borrow(arrays.front())) {
      return AnyStream(std::make_shared<Storage>(runtime_, layout, arrays.front()));
    }
    return {runtime_, layout, extents.empty() ? Extents{1} : extents};
  }

  /// Between a whole stream and an array for each of its fields.
  void copy(const StreamType& type, std::span<const Array> arrays, const AnyStream& stream,
            Direction direction) const {
    if (stream.storage().shared() || stream.size() == 0) return;
    const auto pass_can_copy = [&](const Array& array) { return pass_reaches(stream, array); };
    if (std::ranges::all_of(arrays, pass_can_copy)) {
      copy_on_device(type, arrays, stream, direction);
    } else if (direction == Direction::to_stream) {
      const Array elements = join_fields(type, arrays, stream.size());
      stream.write(std::as_bytes(host_words(elements)));
      for (const Array& array : arrays) check_unchanged(array.owner());
    } else {
      split_fields(type, stream, arrays);
    }
  }

 private:
  [[nodiscard]] AnyValue value(const KernelParameter& parameter, const KernelInput& input) const {
    if (count_of(input_extents(parameter, input)) != 1) {
      throw InputError(fmt::format("'{}' counts from one value by one step", parameter.name));
    }
    const Array element = join_fields(parameter.type, input.arrays, 1);
    const std::span<std::uint32_t> words = host_words(element);
    AnyValue any{parameter.type.layout, {words.begin(), words.end()}};
    for (const Array& array : input.arrays) check_unchanged(array.owner());
    return any;
  }

  /// A pass binds one panel of each, and counts rows in 32 bits.
  [[nodiscard]] bool pass_reaches(const AnyStream& stream, const Array& array) const {
    if (!runtime_->holds(array) || !device().capabilities().runs_passes) return false;
    const std::int64_t columns = array.extents().empty() ? 1 : array.extents().back();
    const std::int64_t side = device().panel_side(4).value_or(std::numeric_limits<int>::max());
    return std::max(array.size() / columns, columns) <= side &&
           stream.size() <= stream.storage().panel_elements();
  }

  void copy_on_device(const StreamType& type, std::span<const Array> arrays,
                      const AnyStream& stream, Direction direction) const {
    const DeviceScope scope(device());
    stream.storage().prepare(direction == Direction::to_stream ? stream.size() : 0);
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      const std::shared_ptr<Buffer> buffer = buffer_of(device(), arrays[i]);
      const FieldArguments arguments =
          field_arguments(type, type.fields[i], arrays[i], stream.size(), direction);
      device().queue().launch({.file = "stream/passes/copy_field.glsl",
                               .blocks = ceil_div(stream.size(), Pass::block_threads),
                               .operands = {{buffer->view()}, {stream.storage().panel(0, 0)}},
                               .arguments = std::as_bytes(std::span(&arguments, 1))});
    }
    if (direction == Direction::to_array) device().queue().hand_over();
  }

  /// The words of `count` elements, on the host.
  [[nodiscard]] Array join_fields(const StreamType& type, std::span<const Array> arrays,
                                  std::int64_t count) const {
    const auto on_host = [&](const Array& array) {
      return array.place().is_host() ? array : array.to_host(context_);
    };
    if (is_plain(type)) return on_host(arrays.front());
    Array elements = new_host_array(ElementType::u32, {count, std::ssize(type.layout)});
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      copy_field_on_host(
          field_arguments(type, type.fields[i], arrays[i], count, Direction::to_stream),
          host_words(elements), host_words(on_host(arrays[i])), runtime_->threads());
    }
    return elements;
  }

  /// By way of the host.
  void split_fields(const StreamType& type, const AnyStream& stream,
                    std::span<const Array> arrays) const {
    const bool is_direct = is_plain(type) && arrays.front().place().is_host();
    const Array elements =
        is_direct ? arrays.front()
                  : new_host_array(ElementType::u32, {stream.size(), std::ssize(type.layout)});
    stream.read(std::as_writable_bytes(host_words(elements)));
    for (std::size_t i = 0; i < arrays.size() && !is_direct; ++i) {
      const Array& array = arrays[i];
      const bool is_host = array.place().is_host();
      const Array field = is_host ? array : new_host_array(array.type(), array.extents());
      copy_field_on_host(
          field_arguments(type, type.fields[i], field, stream.size(), Direction::to_array),
          host_words(elements), host_words(field), runtime_->threads());
      if (is_host) continue;
      Device& owner = context_.engine().device_of(array);
      const DeviceScope scope(owner);
      const std::shared_ptr<Buffer> buffer = buffer_of(owner, array);
      owner.queue().upload(buffer->view(), field.data(), 4 * buffer->shape().columns);
    }
  }

  Context& context_;
  std::shared_ptr<Runtime> runtime_;
};

/// A result for each field of each output in turn, in the arrays that are given, if any are.
std::vector<KernelResult> prepare_results(const KernelJob& job, std::span<const Array> given) {
  const Extents extents = job.result_extents();
  std::vector<KernelResult> results;
  for (const KernelParameter& parameter : job.program.parameters) {
    if (parameter.role != Role::output) continue;
    for (const StreamField& field : parameter.type.fields) {
      Extents shape = extents;
      for (const std::int64_t side : field.axes()) shape.push_back(side);
      const std::size_t index = results.size();
      if (!given.empty() && (index >= given.size() || given[index].extents() != shape ||
                             given[index].type() != field.word_type)) {
        throw InputError(fmt::format("'{}' needs an array of {} in the shape {}",
                                     parameter.name_of(field), to_string(field.word_type),
                                     shape_text(shape)));
      }
      results.push_back({parameter.name_of(field), field.type, extents,
                         given.empty() ? new_host_array(field.word_type, shape) : given[index]});
    }
  }
  return results;
}

/// The median of a few runs, or the one run of a long job.
double time_warm(Queue& queue, const std::function<void()>& run, const Monitor& monitor) {
  constexpr std::size_t most_runs = 5;
  constexpr double enough_seconds = 0.5;
  const Stopwatch stopwatch;
  std::vector<double> times;
  do {
    throw_if_stopped(monitor);
    const std::unique_ptr<Event> start = queue.record();
    run();
    times.push_back(queue.record()->seconds_since(*start));
  } while (times.size() < most_runs && stopwatch.seconds() < enough_seconds);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace
}  // namespace detail::stream

CompiledProgram::CompiledProgram(Context& context, const KernelProgram& program)
    : context_(context) {
  const detail::Stopwatch stopwatch;
  const auto& [source, kernel, reduction, parameters] = program;
  if (!kernel.empty()) kernel_ = std::make_shared<Kernel>(context, source, kernel);
  if (!reduction.empty()) reduction_ = std::make_shared<Reduction>(context, source, reduction);
  setup_seconds_ = stopwatch.seconds();
}

KernelRun CompiledProgram::run(const KernelJob& job, const KernelOptions& options) {
  using namespace detail;
  using stream::Direction;
  const stream::Marshaller marshaller(context_);
  Device& device = marshaller.device();
  const DeviceScope scope(device);
  Stopwatch stopwatch;
  KernelRun run{.device = device.info(),
                .seconds = {.setup = std::exchange(setup_seconds_, 0)},
                .results = stream::prepare_results(job, options.results)};

  struct Output {
    const StreamType& type;
    std::vector<Array> arrays;
    std::optional<AnyStream> stream;
  };
  std::vector<Output> outputs;
  std::vector<Argument> arguments;
  std::size_t inputs = 0;
  auto result = run.results.begin();
  for (const KernelParameter& parameter : job.program.parameters) {
    throw_if_stopped(options.monitor);
    if (parameter.role != stream::Role::output) {
      arguments.push_back(marshaller.argument(parameter, job.inputs.at(inputs++)));
      continue;
    }
    Output& output = outputs.emplace_back(parameter.type);
    while (output.arrays.size() < parameter.type.fields.size()) {
      output.arrays.push_back((result++)->array);
    }
    if (!kernel_) continue;
    const auto finals = reduction_ ? std::span<const Array>() : output.arrays;
    arguments.emplace_back(
        *(output.stream = marshaller.stream_for(parameter, finals, job.extents)));
  }
  if (options.times_warm) device.queue().hand_over();
  run.seconds.upload = stopwatch.lap();

  // A reduction takes the kernel's one output, or else its own one input.
  const std::optional<AnyStream> terms =
      kernel_ ? outputs.front().stream : std::get<AnyStream>(arguments.front());
  const auto compute = [&] {
    if (kernel_) kernel_->run(arguments);
    if (!reduction_) return;
    const auto rank = static_cast<int>(job.extents.size());
    outputs.front().stream =
        job.axis ? reduction_->run(*terms, (*job.axis + rank) % rank) : reduction_->run(*terms);
  };
  compute();
  // A kernel that wrote where the results lie has waited already.
  if (!outputs.front().stream->storage().shared()) device.queue().hand_over();
  throw_if_stopped(options.monitor);
  run.seconds.compute = stopwatch.lap();

  for (const Output& output : outputs) {
    marshaller.copy(output.type, output.arrays, *output.stream, Direction::to_array);
  }
  run.seconds.download = stopwatch.lap();

  if (options.times_warm) {
    const double warm = stream::time_warm(device.queue(), compute, options.monitor);
    run.seconds.compile = std::max(0.0, std::exchange(run.seconds.compute, warm) - warm);
  }
  return run;
}

}  // namespace runnel
