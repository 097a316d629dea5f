// What users' kernels on the two GL back ends share, with each other and with users' own shaders.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gl/core/compute_device.hpp"
#include "gl/core/program.hpp"
#include "stream/stream_kernels.hpp"

namespace runnel::detail::gl {

/// Where an argument of a launch goes.
struct Slot {
  enum class Kind { uniform, uniform_block, storage };

  Kind kind = Kind::uniform;
  GLint place = -1;  ///< A uniform's location, or a block's binding.
  // Of a uniform.
  char scalar = 'i';
  int components = 1;  ///< Of a vector, or of a matrix's side.
  bool is_matrix = false;
  int count = 1;
};

/// A compute shader, as a user wrote it or as Runnel wrote it around a user's kernel.
class ComputeProgram final : public stream::StreamProgram {
 public:
  /// Throws stream::CompileFailure.
  ComputeProgram(ComputeDevice& device, const std::string& text, bool has_loops);

  [[nodiscard]] const Program& program() const { return *program_; }
  void run(const stream::Launch& launch) override;

  std::vector<Slot> slots;  ///< One for each argument.

 private:
  ComputeDevice& device_;
  bool has_loops_;
  std::unique_ptr<Program> program_;
  std::unique_ptr<Buffer> finished_;  ///< Counts the threads whose loops ran to their ends.
  std::vector<BufferObject> uniform_blocks_;
};

/// StreamKernels::compile_own.
[[nodiscard]] stream::OwnProgram compile_own_shader(ComputeDevice& device,
                                                    const KernelSource& source,
                                                    std::string_view name);

}  // namespace runnel::detail::gl
