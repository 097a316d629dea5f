// A user's kernels, shaders or CUDA source, run over arrays whose types are known only at run time.
// This is how the command line, the app and Python run one; kernel.hpp has kernels for C++ types.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runnel/array.hpp"
#include "runnel/job.hpp"
#include "runnel/monitor.hpp"

namespace runnel {

namespace detail {
class AnyStream;
namespace stream {
class JobRunner;
}
}  // namespace detail

struct KernelSource {
  std::string text;
  /// What errors call it. A name that ends in .comp makes the text a compute shader, and one that
  /// ends in .cu makes it CUDA C++.
  std::string file = "<kernel>";
};

/// Throws InputError if the file cannot be read.
[[nodiscard]] KernelSource read_kernel(const std::filesystem::path& path);

inline constexpr std::size_t most_stream_axes = 4;

[[nodiscard]] std::int64_t count_of(const Extents& extents);

/// A member of built-in type, at any depth inside an element. A built-in element has just one,
/// whose name is empty.
struct StreamField {
  std::string name;  ///< As the user wrote it, such as "body.position".
  std::string type;  ///< Such as "float", "ivec2" or "mat4".
  ElementType word_type = ElementType::f32;
  int first_word = 0;
  int words = 0;
  /// The last of its array: none for a scalar, one for a vector, and a matrix's row and column.
  Extents axes;
};

/// The type of a parameter. Its words are packed with no padding, and a mat4's go column by column.
struct StreamType {
  std::string name;    ///< As the user wrote it.
  std::string layout;  ///< 'f', 'i' or 'u' for each word.
  std::vector<StreamField> fields;
};

struct KernelParameter {
  /// A `buffer` is a shader's or CUDA kernel's own. It starts from an array, and may be written.
  enum class Role { constant, input, gather, output, scatter, buffer };

  std::string name;
  Role role = Role::input;
  StreamType type;
  int rank = 0;  ///< Of a gather or scatter array.
  int line = 0;
  // A constant of a shader or a CUDA kernel may be left out if it has one of these.
  std::vector<double> initial;  ///< The numbers of its initialiser.
  bool is_filled_in = false;    ///< Its name says that it is a size, or the step's number.

  [[nodiscard]] bool is_output() const { return role == Role::output || role == Role::scatter; }
  /// What a user calls a field: "x", or "body.position".
  [[nodiscard]] std::string name_of(const StreamField& field) const;
  /// One value of the field, or a row of them. Throws InputError for numbers that it cannot hold.
  [[nodiscard]] Array array_of(const StreamField& field, std::span<const double> numbers) const;
  /// Whether it is an `in` scalar or vector.
  [[nodiscard]] bool takes_iterator() const;
  /// Whether an array on a device is laid out so that a kernel can use it where it lies.
  [[nodiscard]] bool can_borrow(const Array& array) const;
};

struct KernelStage {
  std::string name;
  std::vector<KernelParameter> parameters;
  int group_axes = 0;  ///< Its output must have as many, unless it has no group.
};

/// Some kernels in turn, a reduction, or kernels and then a reduction of the last one's output.
/// Or else a compute shader or a CUDA kernel as it stands.
struct KernelProgram {
  KernelSource source;
  std::string name;  ///< What messages call it: its kernels, or else its reduction.
  std::vector<KernelStage> kernels;
  std::string reduction;  ///< Empty if there is none.
  /// Those that no earlier kernel feeds. A reduction on its own has a gather array of any rank,
  /// named after its first parameter.
  std::vector<KernelParameter> inputs;
  /// Of two with one name, the later. A reduction has one, which on its own is named after itself.
  std::vector<KernelParameter> outputs;
  /// The only one that can run a shader or a CUDA kernel, and the only one that can tell its inputs
  /// and outputs: see CompiledProgram::program().
  std::optional<Backend> own_backend;
};

// These check the text without a device, and throw InputError as "file:line: cause".

/// `names` picks a function to run on its own, or several with commas between them.
[[nodiscard]] KernelProgram choose_program(const KernelSource& source, std::string_view names = {});
/// Of the kernels and reduce functions.
[[nodiscard]] std::vector<std::string> function_names(const KernelSource& source);
/// What a back end compiles for streams that have the output's shape, in the user's own names and
/// with the user's comments. Each kernel, and the reduction, is a whole source. Outputs have so
/// many `axes`, or by default as many as the kernel asks about.
[[nodiscard]] std::string emit_source(const KernelProgram& program, Backend backend, int axes = 0);

/// Elements that stay on a context's device between jobs. It is a handle, and never changes.
class KernelStream {
 public:
  /// Takes an array for each field of a type, which is a parameter's, or a built-in one by name.
  KernelStream(Context& context, StreamType type, const std::vector<Array>& arrays);
  KernelStream(StreamType type, Extents extents, const detail::AnyStream& stream);

  [[nodiscard]] const StreamType& type() const noexcept { return type_; }
  /// Empty for a single value.
  [[nodiscard]] const Extents& extents() const noexcept { return extents_; }
  [[nodiscard]] const DeviceInfo& device() const noexcept;
  /// Fills an array for each field.
  void read(Context& context, std::span<const Array> arrays) const;

  [[nodiscard]] const detail::AnyStream& any() const noexcept { return *stream_; }

 private:
  StreamType type_;
  Extents extents_;
  std::shared_ptr<const detail::AnyStream> stream_;
};

/// Such as "float" or "vec4". Throws InputError unless a stream can hold it.
[[nodiscard]] StreamType stream_type(std::string_view name);

/// A shader's or CUDA kernel's input may be left empty, if KernelJob says what it then is.
struct KernelInput {
  /// One for each field, of its word_type, and all on the host or all on the kernel's device. One
  /// that holds a single value serves every element. On the host they are in row-major order.
  std::vector<Array> arrays;
  bool is_iterator = false;            ///< The arrays are then its first value and its step.
  std::optional<KernelStream> stream;  ///< In place of arrays.
};

/// The shape of the input's stream, which is empty for a single value or an iterator. Throws
/// InputError if the arrays do not suit the parameter or each other.
[[nodiscard]] Extents input_extents(const KernelParameter& parameter, const KernelInput& input);

struct KernelJob {
  std::vector<KernelInput> inputs;  ///< One for each of the program's.
  /// What each kernel runs over. By default, on each axis the largest among its `in` streams, or
  /// else its first gather array. For a reduction on its own, what it reduces to.
  std::optional<Extents> shape;
  /// Of outputs by name: a scatter array, the output of one kernel among several, what a reduction
  /// reduces to, or a buffer that starts at zero.
  std::map<std::string, Extents> shapes;
  /// To reduce along, from the end if negative. Without it or a shape, all is reduced to one value.
  std::optional<int> axis;

  std::int64_t steps = 1;  ///< How many times the kernels run. A reduction follows the last step.
  /// For some inputs, the output that takes their place from the second step on.
  std::map<std::string, std::string> feeds;

  // The launch of a shader or a CUDA kernel, with x first. Without groups, they cover `shape`.
  Extents groups;
  Extents block;
  std::int64_t shared_bytes = 0;  ///< For `extern __shared__`.
};

/// A scalar stream of one element has empty extents, as in NumPy.
struct KernelShapes {
  std::vector<Extents> domains;  ///< What each kernel runs over, or else what the reduction takes.
  std::map<std::string, Extents> streams;  ///< Of each kernel's outputs, before any reduction.
  std::vector<Extents> results;            ///< One for each of the program's outputs.
};

/// Throws InputError if the job does not suit the program, or gives no hint of a shape.
[[nodiscard]] KernelShapes shapes_of(const KernelProgram& program, const KernelJob& job);

/// An output, or one member of an output of structs.
struct KernelResult {
  std::string name;
  std::string type;
  Extents extents;  ///< The array's, less the axes of a vector or a matrix.
  Array array;
  bool is_changed = true;  ///< False for a buffer that still holds what it started from.
};

/// The first run of a program compiles it too, which counts as `compute`.
using KernelSeconds = PhaseSeconds;

struct KernelRun {
  DeviceInfo device;
  KernelSeconds seconds;
  std::vector<KernelResult> results;  ///< One for each field of each output in turn.
  std::vector<KernelStream> streams;  ///< In their place, one for each output, if they were kept.
};

struct KernelOptions {
  /// Where to put each result, on the host or the kernel's device. By default, in new host arrays.
  std::span<const Array> results;
  bool keeps_streams = false;  ///< Leaves the outputs on the device.
  Monitor monitor;
};

/// A program on one context's device, which serves any number of its jobs.
class CompiledProgram {
 public:
  /// The context must outlive it. Throws UnsupportedError if the back end lacks what it needs.
  CompiledProgram(Context& context, const KernelProgram& program);

  /// With the inputs and outputs of a shader or a CUDA kernel filled in.
  [[nodiscard]] const KernelProgram& program() const noexcept;

  /// The results are complete when it returns.
  KernelRun run(const KernelJob& job, const KernelOptions& options = {});

  using StepObserver = std::function<void(std::int64_t steps, std::span<const KernelResult>)>;
  /// Runs the job once, and shows the observer the results after `first` steps, after every
  /// `stride` more, and after the last. Later steps overwrite their arrays.
  void step_through(const KernelJob& job, std::int64_t first, std::int64_t stride,
                    const StepObserver& observer, const Monitor& monitor = {});

  [[nodiscard]] detail::stream::JobRunner& runner() const noexcept { return *runner_; }

 private:
  std::shared_ptr<detail::stream::JobRunner> runner_;
  double setup_seconds_ = 0;  ///< The first run reports them.
};

}  // namespace runnel
