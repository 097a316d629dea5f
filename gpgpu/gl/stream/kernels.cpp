// Users' kernels on the two GL back ends.
#include <fmt/core.h>

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "gl/backend.hpp"
#include "gl/core/fragment_device.hpp"
#include "gl/stream/programs.hpp"
#include "runnel/error.hpp"
#include "stream/source_words.hpp"

namespace runnel::detail::gl {
namespace {

using stream::ProgramArgument;

[[noreturn]] void throw_loops_cut_short(const GlDevice& device) {
  throw UnsupportedError(fmt::format(
      "the kernel's loops did not end within the 65,535 iterations that the software renderer {} "
      "allows; look for an endless loop, or spread the work over several calls",
      device.info().name));
}

/// OpenGL has no query for it. Mesa's are LP_MAX_TGSI_NESTING and TGSI_EXEC_MAX_NESTING. NVIDIA's
/// driver 580 computes a switch of 256 returns rightly, and one of 400 wrongly.
stream::FlowLimits flow_limits(const GlDevice& device) {
  if (!device.info().software) return {256, false};
  return {device.info().name.find("softpipe") == std::string::npos ? 80 : 32, true};
}

/// The text followed by shaders/stream/loop_probe.glsl. No line of it moves. Each `return` in its
/// main() probes for itself, or else it would hide an endless loop that comes after it.
std::string with_loop_probe(std::string_view text, Stage stage) {
  std::string probed;
  const char* copied = text.data();
  const auto insert = [&](const char* place, const char* words) {
    probed.append(std::exchange(copied, place), place).append(words);
  };
  const stream::SourceWords words = stream::source_words(text);
  bool is_in_main = false;
  for (std::size_t i = 0, depth = 0; i + 1 < words.size(); ++i) {
    const std::string_view word = words[i];
    if (word == "main") {
      insert(word.data(), "rn_probe(); void rn_");
      is_in_main = true;
    } else if (word == "return" && is_in_main) {
      insert(word.data(), "{ rn_probe(); ");
      insert(words[i + 1].data() + words[i + 1].size(), " }");
    } else if (word == "{") {
      ++depth;
    } else if (word == "}" || word == ";") {
      if (word == "}") --depth;
      if (depth == 0) is_in_main = false;
    }
  }
  probed.append(copied, text.data() + text.size());
  return fmt::format("{}\n#define RN_COMPUTES {:d}\n{}", probed, stage == Stage::compute,
                     shader_text("stream/loop_probe.glsl"));
}

std::unique_ptr<Program> build_source(const GlDevice& device, Stage stage, const std::string& text,
                                      bool watches_loops) try {
  return std::make_unique<Program>(device.api(), stage,
                                   watches_loops ? with_loop_probe(text, stage) : text);
} catch (const ShaderRefused& refusal) {
  throw stream::CompileFailure(refusal.log());
}

Slot uniform_slot(const Program& program, const ProgramArgument& argument) {
  return {.place = program.location_of(argument.name.c_str()),
          .scalar = argument.scalar,
          .components = std::min(argument.words, 4),
          .is_matrix = argument.words == 16};
}

void set_uniform(const Api& gl, const Slot& slot, const std::vector<std::uint32_t>& words) {
  const auto* const floats = reinterpret_cast<const GLfloat*>(words.data());
  const std::size_t which = slot.components - 1;
  if (slot.is_matrix) {
    const std::array setters{gl.UniformMatrix2fv, gl.UniformMatrix3fv, gl.UniformMatrix4fv};
    setters.at(which - 1)(slot.place, slot.count, GL_FALSE, floats);
  } else if (slot.scalar == 'f') {
    const std::array setters{gl.Uniform1fv, gl.Uniform2fv, gl.Uniform3fv, gl.Uniform4fv};
    setters.at(which)(slot.place, slot.count, floats);
  } else if (slot.scalar == 'i') {
    const std::array setters{gl.Uniform1iv, gl.Uniform2iv, gl.Uniform3iv, gl.Uniform4iv};
    setters.at(which)(slot.place, slot.count, reinterpret_cast<const GLint*>(words.data()));
  } else if (slot.scalar == 'u') {
    const std::array setters{gl.Uniform1uiv, gl.Uniform2uiv, gl.Uniform3uiv, gl.Uniform4uiv};
    setters.at(which)(slot.place, slot.count, words.data());
  } else {
    const std::array setters{gl.Uniform1dv, gl.Uniform2dv, gl.Uniform3dv, gl.Uniform4dv};
    setters.at(which)(slot.place, slot.count, reinterpret_cast<const GLdouble*>(words.data()));
  }
}

/// A software renderer keeps its last binding back, to report on loops.
int free_bindings(const ComputeDevice& device) {
  return device.storage_bindings() - (device.info().software ? 1 : 0);
}

}  // namespace

// Compute shaders: a storage buffer for each stream.

ComputeProgram::ComputeProgram(ComputeDevice& device, const std::string& text, bool has_loops)
    : device_(device),
      has_loops_(has_loops),
      program_(build_source(device, Stage::compute, text, has_loops && device.info().software)) {
  if (!has_loops || !device.info().software) return;
  const Api& gl = device.api();
  finished_ = device.allocate({1, 1});
  const GLuint report =
      gl.GetProgramResourceIndex(program_->name(), GL_SHADER_STORAGE_BLOCK, "rn_report");
  if (report != GL_INVALID_INDEX)
    gl.ShaderStorageBlockBinding(program_->name(), report, free_bindings(device));
}

void ComputeProgram::run(const stream::Launch& launch) {
  const Api& gl = device_.api();
  std::uint32_t finished = 0;
  if (finished_) {
    device_.upload(finished_->view(), &finished, sizeof finished);
    device_.bind(free_bindings(device_), finished_->view());
  }
  program_->use();
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const auto& [buffer, bytes, words] = launch.arguments[i];
    const Slot& slot = slots[i];
    if (slot.kind == Slot::Kind::uniform) {
      set_uniform(gl, slot, words);
    } else if (slot.kind == Slot::Kind::storage) {
      device_.bind(slot.place, buffer, bytes);
    } else {
      while (std::ssize(uniform_blocks_) <= slot.place) uniform_blocks_.emplace_back(gl);
      gl.BindBufferBase(GL_UNIFORM_BUFFER, slot.place, uniform_blocks_[slot.place].name());
      gl.BufferData(GL_UNIFORM_BUFFER, 4 * std::ssize(words), words.data(), GL_STREAM_DRAW);
    }
  }
  device_.dispatch(launch.groups);
  if (has_loops_) gl.Flush();  // Long launches are submitted one at a time.

  if (!finished_) return;
  device_.download(&finished, sizeof finished, finished_->view());
  std::uint32_t threads = 1;
  for (std::size_t side = 0; side < 3; ++side)
    threads *= launch.groups.at(side) * launch.block.at(side);
  if (finished != threads) throw_loops_cut_short(device_);
}

namespace compute {
namespace {

class ComputeStreams final : public stream::StreamKernels {
 public:
  explicit ComputeStreams(Device& device) : device_(static_cast<ComputeDevice&>(device)) {}

  [[nodiscard]] stream::StreamLimits limits() const override {
    GLint threads = 0;
    device_.api().GetIntegerv(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS, &threads);
    return {.most_bindings = free_bindings(device_),
            .flow = flow_limits(device_),
            .waits_for_memory = !device_.info().software,
            .most_groups = device_.limit_by_axis(GL_MAX_COMPUTE_WORK_GROUP_COUNT),
            .most_threads = std::min<std::int64_t>(
                threads, device_.limit_by_axis(GL_MAX_COMPUTE_WORK_GROUP_SIZE)[0]),
            .shared_bytes = device_.shared_bytes(),
            .has_float_atomics = device_.has_extension("GL_NV_shader_atomic_float")};
  }

  std::unique_ptr<stream::StreamProgram> compile(const stream::ProgramSource& source) override {
    auto program = std::make_unique<ComputeProgram>(device_, source.text, source.has_loops);
    for (GLint binding = 0; const ProgramArgument& argument : source.arguments) {
      program->slots.push_back(argument.kind == ProgramArgument::Kind::constant
                                   ? uniform_slot(program->program(), argument)
                                   : Slot{Slot::Kind::storage, binding++});
    }
    return program;
  }

  stream::OwnProgram compile_own(const KernelSource& source, std::string_view name) override {
    return compile_own_shader(device_, source, name);
  }

 private:
  ComputeDevice& device_;
};

}  // namespace

std::unique_ptr<Kernels> build_stream_kernels(Device& device) {
  return std::make_unique<ComputeStreams>(device);
}

}  // namespace compute

// Render-to-texture passes, as Brook ran them: a fragment an element, a texture for each plane that
// is read, and a render target for each that is written.

namespace fragment {
namespace {

class FragmentProgram final : public stream::StreamProgram {
 public:
  FragmentProgram(FragmentDevice& device, const stream::ProgramSource& source)
      : device_(device),
        gl_(device.api()),
        width_(device.texture_side()),
        arguments_(source.arguments),
        program_(build_source(device, Stage::fragment, source.text,
                              source.has_loops && device.info().software)),
        framebuffer_(gl_) {
    if (source.has_loops && device.info().software) finished_.emplace(gl_);
  }

  void run(const stream::Launch& launch) override {
    program_->use();
    gl_.BindFramebuffer(GL_FRAMEBUFFER, framebuffer_.name());
    std::vector<GLenum> targets;
    int unit = 0;
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      const ProgramArgument& argument = arguments_[i];
      if (argument.kind == ProgramArgument::Kind::constant) {
        set_uniform(gl_, uniform_slot(*program_, argument), launch.arguments[i].words);
        continue;
      }
      const Target& panel = TextureBuffer::locate(launch.arguments[i].buffer).panel;
      if (argument.kind == ProgramArgument::Kind::written) {
        attach(targets.emplace_back(GL_COLOR_ATTACHMENT0 + targets.size()), panel.texture.name());
      } else {
        device_.bind(*program_, argument.name.c_str(), unit++, panel);
      }
    }
    gl_.DrawBuffers(static_cast<GLsizei>(targets.size()), targets.data());

    if (finished_) gl_.BeginQuery(GL_SAMPLES_PASSED, finished_->name());
    draw_rows(launch.first_address, launch.last_address);
    if (finished_) gl_.EndQuery(GL_SAMPLES_PASSED);
    // An attached texture would outlive its stream.
    for (const GLenum target : targets) attach(target, 0);
    gl_.Flush();
    check(gl_, "draw a pass");

    if (!finished_) return;
    GLint64 elements = 0;
    gl_.GetQueryObjecti64v(finished_->name(), GL_QUERY_RESULT, &elements);
    if (elements != launch.elements) throw_loops_cut_short(device_);
  }

 private:
  void attach(GLenum target, GLuint texture) const {
    gl_.FramebufferTexture2D(GL_FRAMEBUFFER, target, GL_TEXTURE_2D, texture, 0);
  }

  /// Covers these addresses. The shader discards whatever else the rectangle holds.
  void draw_rows(std::int64_t first, std::int64_t last) const {
    const std::int64_t rows = last / width_ - first / width_ + 1;
    gl_.Viewport(
        static_cast<GLint>(rows == 1 ? first % width_ : 0), static_cast<GLint>(first / width_),
        static_cast<GLsizei>(rows == 1 ? last - first + 1 : width_), static_cast<GLsizei>(rows));
    gl_.DrawArrays(GL_TRIANGLES, 0, 3);
  }

  FragmentDevice& device_;
  const Api& gl_;
  std::int64_t width_;
  std::vector<ProgramArgument> arguments_;
  std::unique_ptr<Program> program_;
  Framebuffer framebuffer_;
  std::optional<Query> finished_;  ///< Counts the fragments whose loops ran to their ends.
};

class FragmentStreams final : public stream::StreamKernels {
 public:
  explicit FragmentStreams(Device& device) : device_(static_cast<FragmentDevice&>(device)) {}

  /// A stream with more than one row of texels is a whole panel wide, which is a power of two.
  [[nodiscard]] stream::StreamLimits limits() const override {
    return {.texture_width = static_cast<int>(device_.texture_side()),
            .most_bindings = device_.texture_units(),
            .most_targets = device_.render_targets(),
            .flow = flow_limits(device_),
            .has_later_functions = device_.has_extension("GL_ARB_gpu_shader5")};
  }

  std::unique_ptr<stream::StreamProgram> compile(const stream::ProgramSource& source) override {
    return std::make_unique<FragmentProgram>(device_, source);
  }

 private:
  FragmentDevice& device_;
};

}  // namespace

std::unique_ptr<Kernels> build_stream_kernels(Device& device) {
  return std::make_unique<FragmentStreams>(device);
}

}  // namespace fragment

}  // namespace runnel::detail::gl
