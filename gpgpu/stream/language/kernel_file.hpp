// A user's kernel text: its declarations, and its translation for each back end.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runnel/error.hpp"
#include "runnel/kernel_program.hpp"
#include "stream/language/names.hpp"
#include "stream/language/needs.hpp"

namespace runnel::detail::stream {

using Role = KernelParameter::Role;

/// What a letter of a layout stands for.
[[nodiscard]] constexpr ElementType word_type(char letter) {
  return letter == 'f' ? ElementType::f32 : letter == 'i' ? ElementType::i32 : ElementType::u32;
}

/// A `kernel`, or a `reduce` function, which has two inputs of the type that it returns.
struct EntryPoint {
  std::string name;
  bool is_reduction = false;
  std::vector<KernelParameter> parameters;
  int line = 0;
  std::vector<int> group;  ///< Its size on each axis; empty if the kernel has none.
  // These three count the helpers that it calls.
  Needs needs;
  std::int64_t operations = 0;
  std::int64_t shared_bytes = 0;

  [[nodiscard]] bool scatters() const;
};

/// The last two are C++, after cpp_prelude().
enum class Dialect { glsl, cuda, host };

/// What an OpenGL driver can do with control flow.
struct FlowLimits {
  int most_nested = 0;  ///< Conditions inside each other.
  bool is_software = false;
};

/// A kernel in one dialect. The runtime puts its own code before, between and after the two parts.
/// GLSL has all of it at file scope, and C++ inside one struct.
///
/// The functions may call these, under the names that Names::own() gives their keys. A is the name
/// of one of the kernel's gather or scatter arrays, and `at` is an int for each of its axes.
///   index, extent, local_index, group_index, A.extent    int (int axis)
///   step_index                                           int ()
///   A.at                                                 T (at)
///   A.set, A.atomicAdd and its like                      T (at, T value), as the language's own
struct Translation {
  struct SharedArray {
    std::string name;
    std::vector<int> sizes;
    std::string zero;  ///< Of an element.
  };

  std::string declarations;  ///< Structs, constants and shared variables.
  std::string functions;
  /// The name of the last function. It takes the kernel's parameters in order, less the arrays:
  /// constants and inputs by value, and outputs by reference.
  std::string kernel;
  std::vector<SharedArray> shared;  ///< The runtime sets them to zero.
};

class KernelFile {
 public:
  /// Throws InputError, as "file:line: cause", for whatever is outside the language and can be seen
  /// without compiling.
  KernelFile(std::string text, std::string file);

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] const std::string& file() const;
  [[nodiscard]] const std::vector<EntryPoint>& entry_points() const;
  /// Whether the user has given anything this name.
  [[nodiscard]] bool has_name(const std::string& name) const;

  /// The kernel, or the reduce function, of that name; with no name, the only one. Throws
  /// InputError with the names that there are.
  [[nodiscard]] const EntryPoint& find(std::string_view name, bool is_reduction) const;

  /// For one translation, and the code around it. They must not outlive the file.
  [[nodiscard]] Names names(Audience audience) const;
  /// GLSL is made to fit the limits. UnsupportedError says that it cannot be.
  [[nodiscard]] Translation translate(const EntryPoint& kernel, Names& names, Dialect dialect,
                                      const std::optional<FlowLimits>& limits) const;

 private:
  struct Parsed;
  std::shared_ptr<const Parsed> parsed_;
};

/// How a call of one of GLSL's atomic functions begins, up to the variable that it changes.
[[nodiscard]] std::string atomic_call(std::string_view function, Dialect dialect);

/// GLSL's types and built-in functions in C++20. For the host, CUDA's few own words are added.
[[nodiscard]] std::string cpp_prelude(Dialect dialect);

}  // namespace runnel::detail::stream
