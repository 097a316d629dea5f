// What streams ask of a back end: to compile the text of a pass, and to run it over a box.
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

struct StreamLimits {
  Dialect dialect = Dialect::glsl;
  /// Whether this is a fragment pass. An element is then spread over planes, a buffer for every
  /// four of its words, and its place in the targets decides which element a thread computes.
  bool draws = false;
  int most_bindings = 0;  ///< Buffers that one pass can use, not counting render targets.
  int most_targets = 0;   ///< Buffers that one pass can write.
  std::optional<FlowLimits> flow;
};

/// One buffer, or one panel of it, that a pass reads or writes. It moves a piece at a time: one,
/// two or four words.
struct Binding {
  int piece_words = 1;
  int pieces = 1;         ///< Of each element.
  bool floating = false;  ///< As Shape::floating.
  bool written = false;
};

/// The part of a pass that is the same on every back end. For binding B, the back end defines
///   uvec4 rn_load_B(int address, int piece)   or
///   void rn_store_B(int address, int piece, uvec4 words)
/// and the array `ivec4 rn_data[]`, and calls rn_element(ivec4 offset) for each offset in the box.
struct PassSource {
  std::string text;
  std::vector<Binding> bindings;
  int rank = 1;
  int data_quads = 0;
  bool has_loops = false;
  std::int64_t operations = 0;  ///< Of the kernel, with those of a helper at each call.
};

/// The quads of rn_data that a back end reads.
namespace slot {
inline constexpr int box_extents = 0;
inline constexpr int box = 1;  ///< x: its elements; y: the address of its corner in the targets.
inline constexpr int target_strides = 2;
inline constexpr int count = 3;
}  // namespace slot

using Quad = std::array<std::int32_t, 4>;

struct Launch {
  std::vector<Quad> data;
  /// For each binding, a view of one whole panel. Addresses count its elements row by row.
  std::vector<View> panels;
  std::int64_t elements = 0;
  /// The least and the greatest address that is written in the first target.
  std::int64_t first_address = 0;
  std::int64_t last_address = 0;
};

/// The device's compiler refused a pass; what() is its log.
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

class StreamKernels : public Kernels {
 public:
  [[nodiscard]] virtual StreamLimits limits() const = 0;
  /// Throws CompileFailure.
  [[nodiscard]] virtual std::unique_ptr<StreamProgram> compile(const PassSource& pass) = 0;
};

}  // namespace runnel::detail::stream
