// A user's kernel text, run over arrays whose types are known only at run time. This is how the
// command line, the app and Python run one; kernel.hpp has the same for C++ types.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runnel/array.hpp"
#include "runnel/monitor.hpp"

namespace runnel {

class Kernel;
class Reduction;

struct KernelSource {
  std::string text;
  std::string file = "<kernel>";  ///< What errors call it.
};

/// Throws InputError if the file cannot be read.
[[nodiscard]] KernelSource read_kernel(const std::filesystem::path& path);

inline constexpr std::size_t most_stream_axes = 4;

[[nodiscard]] std::int64_t count_of(const Extents& extents);

/// A member of built-in type, at any depth inside an element. A built-in element has just one,
/// whose name and access are empty.
struct StreamField {
  std::string name;    ///< As the user wrote it, such as "body.position".
  std::string access;  ///< What follows a variable to reach it in translated text.
  std::string type;    ///< Such as "float", "ivec2" or "mat4".
  ElementType word_type = ElementType::f32;
  int first_word = 0;
  int words = 0;

  /// The last of its array: none for a scalar, one for a vector, and a matrix's row and column.
  [[nodiscard]] Extents axes() const;
};

/// The type of a parameter. Its words are packed with no padding, and a mat4's go column by column.
struct StreamType {
  std::string name;    ///< As the user wrote it.
  std::string code;    ///< Its name in translated text.
  std::string layout;  ///< 'f', 'i' or 'u' for each word.
  std::vector<StreamField> fields;
};

struct KernelParameter {
  enum class Role { constant, input, gather, output };

  std::string name;
  Role role = Role::input;
  StreamType type;
  int rank = 0;  ///< Of a gather array.
  int line = 0;

  /// What a user calls a field: "x", or "body.position".
  [[nodiscard]] std::string name_of(const StreamField& field) const;
  /// One value of the field, or a row of them. Throws InputError for numbers that it cannot hold.
  [[nodiscard]] Array array_of(const StreamField& field, std::span<const double> numbers) const;
  /// Whether it is an `in` scalar or vector.
  [[nodiscard]] bool takes_iterator() const;
  /// Whether an array on a device is laid out so that a kernel can use it where it lies.
  [[nodiscard]] bool can_borrow(const Array& array) const;
};

/// A kernel, a reduction, or a kernel and then a reduction of its output.
struct KernelProgram {
  KernelSource source;
  std::string kernel;     ///< Empty if there is none.
  std::string reduction;  ///< Likewise.
  /// The kernel's. A reduction on its own has a gather array of any rank, named after its first
  /// parameter, and an output named after itself.
  std::vector<KernelParameter> parameters;

  /// What messages call it.
  [[nodiscard]] const std::string& name() const { return kernel.empty() ? reduction : kernel; }
  [[nodiscard]] std::vector<KernelParameter> inputs() const;
  [[nodiscard]] std::vector<KernelParameter> outputs() const;
};

// Both check the text without a device, and throw InputError as "file:line: cause".

/// A `name` picks one function to run on its own.
[[nodiscard]] KernelProgram choose_program(const KernelSource& source, std::string_view name = {});
/// Of the kernels and reduce functions.
[[nodiscard]] std::vector<std::string> function_names(const KernelSource& source);

struct KernelInput {
  /// One for each field, of its word_type, and all on the host or all on the kernel's device. One
  /// that holds a single value serves every element. On the host they are in row-major order.
  std::vector<Array> arrays;
  bool is_iterator = false;  ///< The arrays are then its first value and its step.
};

/// The shape of the input's stream, which is empty for a single value or an iterator. Throws
/// InputError if the arrays do not suit the parameter or each other.
[[nodiscard]] Extents input_extents(const KernelParameter& parameter, const KernelInput& input);

struct KernelJob {
  KernelProgram program;
  std::vector<KernelInput> inputs;  ///< One for each of program.inputs().
  Extents extents;                  ///< Of the kernel's outputs; empty for a single element.
  /// To reduce along, from the end if negative. Without one, all is reduced to one value.
  std::optional<int> axis;

  /// On each axis the largest among the inputs, or else those of the first gather array. Throws
  /// InputError if the inputs give no hint.
  [[nodiscard]] Extents default_extents() const;
  /// As in NumPy, a reduction that leaves no axis gives a single value, not a row of one. Throws
  /// InputError if there is no such axis.
  [[nodiscard]] Extents result_extents() const;
};

/// An output, or one member of an output of structs.
struct KernelResult {
  std::string name;
  std::string type;
  Extents extents;  ///< The array's, less the axes of a vector or a matrix.
  Array array;
};

struct KernelSeconds {
  double setup = 0;
  double upload = 0;
  /// Known only when the run is repeated; until then it is part of `compute`.
  std::optional<double> compile;
  double compute = 0;
  double download = 0;
};

struct KernelRun {
  DeviceInfo device;
  KernelSeconds seconds;
  std::vector<KernelResult> results;  ///< One for each field of each output in turn.
};

struct KernelOptions {
  /// Where to put each result, on the host or the kernel's device. By default, in new host arrays.
  std::span<const Array> results;
  bool times_warm = false;  ///< Repeats the run to time it on the device, apart from compiling.
  Monitor monitor;
};

/// A program's functions on one context's device, which serve any number of its jobs.
class CompiledProgram {
 public:
  /// The context must outlive it.
  CompiledProgram(Context& context, const KernelProgram& program);

  /// The results are complete when it returns.
  KernelRun run(const KernelJob& job, const KernelOptions& options = {});

 private:
  Context& context_;
  std::shared_ptr<const Kernel> kernel_;
  std::shared_ptr<const Reduction> reduction_;
  double setup_seconds_ = 0;  ///< The first run reports them.
};

}  // namespace runnel
