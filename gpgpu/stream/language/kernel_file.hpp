// A user's kernel text: its declarations, and its translation for each back end.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runnel/error.hpp"
#include "runnel/kernel_program.hpp"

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
};

enum class Dialect { glsl, cuda };

/// What an OpenGL driver can do with control flow.
struct FlowLimits {
  int most_nested = 0;  ///< Conditions inside each other.
  bool is_software = false;
};

/// A kernel in one dialect. The runtime puts its own code before, between and after the two parts.
/// GLSL has all of it at file scope; CUDA has it inside one struct, after cuda_prelude(). Names
/// that begin with rn_ or RN_ are the runtime's, and no name of the user's can clash with them.
/// `ivec4 rn_data[]` must be declared before both.
struct Translation {
  /// The structs, constants and helper functions, `reduce` functions among them.
  std::string declarations;
  /// `void rn_kernel(...)`. It takes the kernel's parameters in order, less the gather arrays:
  /// constants and inputs by value, and outputs as `inout`. It may call these, where P is a gather
  /// array's place among all the parameters, from 0:
  ///   int rn_index(int axis)            for index(axis)
  ///   int rn_extent(int axis)           for extent(axis)
  ///   T rn_gather_P(int i, int j, ...)  for array[i][j]...
  ///   int rn_extent_P(int axis)         for extent(array, axis)
  std::string kernel;
  bool has_loops = false;
  std::int64_t operations = 0;
};

class KernelFile {
 public:
  /// Throws InputError, as "file:line: cause", for whatever is outside the language and can be seen
  /// without compiling.
  KernelFile(std::string text, std::string file);

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] const std::string& file() const;
  [[nodiscard]] const std::vector<EntryPoint>& entry_points() const;
  /// Whether the kernel, or any helper that it might call, has a loop.
  [[nodiscard]] bool has_loops(const EntryPoint& kernel) const;

  /// The kernel, or the reduce function, of that name; with no name, the only one. Throws
  /// InputError with the names that there are.
  [[nodiscard]] const EntryPoint& find(std::string_view name, bool is_reduction) const;

  /// Each part sets its own #line, and ends with one that marks what follows as not the user's.
  /// GLSL is made to fit the limits. UnsupportedError says that it cannot be.
  [[nodiscard]] Translation translate(const EntryPoint& kernel, Dialect dialect,
                                      const std::optional<FlowLimits>& limits = std::nullopt) const;

  /// Turns the log of a GL driver or NVRTC into "file:line: cause", in the user's own names.
  [[nodiscard]] InputError compile_error(std::string_view log) const;

 private:
  struct Parsed;
  std::shared_ptr<const Parsed> parsed_;
};

/// GLSL's types and built-in functions in CUDA C++, for NVRTC with -std=c++20 -default-device.
[[nodiscard]] std::string_view cuda_prelude();

}  // namespace runnel::detail::stream
