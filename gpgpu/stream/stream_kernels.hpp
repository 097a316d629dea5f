// What streams ask of a back end: to compile a whole source, and to launch it. The source is one
// that pass_writer.cpp wrote around a user's kernel, or else the user's own shader or CUDA kernel.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/device.hpp"
#include "core/registry.hpp"
#include "stream/language/kernel_file.hpp"

namespace runnel::detail::stream {

/// Along x, y and z.
using Triple = std::array<std::int64_t, 3>;

/// The defaults are what every compute shader may count on.
struct StreamLimits {
  Dialect dialect = Dialect::glsl;
  /// Not 0 for a fragment pass. An element is then spread over planes, a texture of this width for
  /// every four of its words, and its place in the targets decides which element a thread computes.
  int texture_width = 0;
  int most_bindings = 8;  ///< Buffers that one pass can use, not counting render targets.
  int most_targets = 8;   ///< Textures that a fragment pass can write.
  std::optional<FlowLimits> flow;

  bool waits_for_memory = true;  ///< So that a thread gains by taking several elements at once.
  Triple most_groups{65535, 65535, 65535};
  std::int64_t most_threads = 1024;  ///< In a group.
  std::int64_t shared_bytes = 32 << 10;
  bool has_later_functions = true;  ///< And `precise`.
  bool has_float_atomics = true;

  [[nodiscard]] bool draws() const { return texture_width > 0; }
};

struct ProgramArgument {
  enum class Kind { constant, read, written };

  std::string name;
  Kind kind = Kind::constant;
  char scalar = 'i';  ///< Of a constant, as in a layout.
  int words = 1;
};

/// Buffers and textures are bound in the order of the arguments, and so are a fragment's targets.
struct ProgramSource {
  std::string text;
  std::string entry;  ///< The function to launch, in C++.
  std::vector<ProgramArgument> arguments;
  bool has_loops = false;
  bool is_precise = false;  ///< Then a C++ compiler must not fuse a product with a sum.
};

/// A buffer or a constant.
struct LaunchArgument {
  View buffer;             ///< One whole panel. Addresses count its elements row by row.
  std::int64_t bytes = 0;  ///< Where the source may ask its length, how much of it is in use.
  std::vector<std::uint32_t> words;
};

struct Launch {
  std::vector<LaunchArgument> arguments;
  Triple groups{1, 1, 1};
  Triple block{1, 1, 1};
  std::int64_t shared_bytes = 0;  ///< Beyond what the source declares.
  // A fragment pass has these instead.
  std::int64_t elements = 0;
  std::int64_t first_address = 0;  ///< The least and the greatest that is written.
  std::int64_t last_address = 0;
};

/// The device's compiler refused a source; what() is its log.
class CompileFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class StreamProgram {
 public:
  StreamProgram() = default;
  StreamProgram(const StreamProgram&) = delete;
  StreamProgram& operator=(const StreamProgram&) = delete;
  virtual ~StreamProgram() = default;

  virtual void run(const Launch& launch) = 0;
};

/// A number, vector or matrix, or an array of them, in an argument of the user's own source.
struct SourceValue {
  std::string name;   ///< Such as "gain" or "bodies.position".
  StreamField field;  ///< Its type, word_type and axes.
  /// In bytes from the start of the argument, for each number of its first element, in the order of
  /// an array of those axes.
  std::vector<std::int64_t> offsets;
  std::size_t argument = 0;
  std::int64_t stride = 0;      ///< From one element to the next.
  std::int64_t length = 1;      ///< Its elements, or 0 for any number.
  std::vector<double> initial;  ///< What the source says that it is, unless it is given.
};

struct SourceArgument {
  ProgramArgument::Kind kind = ProgramArgument::Kind::constant;
  std::int64_t bytes = 0;  ///< At least.
};

/// The user's own shader or CUDA kernel, as its compiler describes it.
struct OwnProgram {
  std::unique_ptr<StreamProgram> program;
  std::string name;
  std::vector<SourceArgument> arguments;
  std::vector<SourceValue> values;
  std::optional<Triple> block;  ///< If the source fixes it.
  Triple most_block{};
  std::int64_t most_threads = 0;
  std::int64_t shared_bytes = 0;  ///< That it declares.
  std::int64_t most_shared_bytes = 0;
  bool takes_shared_bytes = false;
  bool uses_y = false;  ///< Whether its groups lie in a plane and not in a row, as far as it shows.
};

class StreamKernels : public Kernels {
 public:
  [[nodiscard]] virtual StreamLimits limits() const = 0;
  /// Both throw CompileFailure.
  [[nodiscard]] virtual std::unique_ptr<StreamProgram> compile(const ProgramSource& source) = 0;
  /// `name` picks one of several kernels. Throws InputError for what cannot be bound.
  [[nodiscard]] virtual OwnProgram compile_own(const KernelSource& /*source*/,
                                               std::string_view /*name*/) {
    throw std::logic_error("this back end has no language of its own");
  }
};

}  // namespace runnel::detail::stream
