// Users' kernels on the two GL back ends.
#include <fmt/core.h>

#include <array>
#include <bit>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "gl/backend.hpp"
#include "gl/core/compute_device.hpp"
#include "gl/core/device.hpp"
#include "gl/core/fragment_device.hpp"
#include "gl/core/program.hpp"
#include "runnel/error.hpp"
#include "stream/stream_kernels.hpp"

namespace runnel::detail::gl {
namespace {

/// llvmpipe silently ends a shader's loops once they have made 65,535 iterations between them. So
/// on a software renderer, a user's kernel with loops is followed by one more, whose ending early
/// gives that away.
bool watches_loops(const GlDevice& device, const stream::PassSource& pass) {
  return pass.has_loops && device.info().software;
}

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

/// Builds a pass from the back end's `accessors` for its bindings, and a `main` under shaders/.
std::unique_ptr<Program> build_pass(const GlDevice& device, Stage stage,
                                    const stream::PassSource& pass, const std::string& accessors,
                                    std::string_view main_file) {
  const ShaderSource source{
      stage,
      main_file,
      {{"RN_RANK", pass.rank},
       {"RN_BINDINGS", static_cast<int>(pass.bindings.size())},
       {"RN_WATCHES_LOOPS", watches_loops(device, pass) ? 1 : 0}},
      fmt::format("uniform ivec4 rn_data[{}];\n{}{}", pass.data_quads, accessors, pass.text)};
  try {
    return std::make_unique<Program>(device.api(), source);
  } catch (const ShaderRefused& refusal) {
    throw stream::CompileFailure(refusal.log());
  }
}

/// Uses the program, and sets its rn_data.
void begin_launch(const Program& program, const stream::Launch& launch) {
  program.use();
  program.set_ivec4_array("rn_data", {launch.data.front().data(), 4 * launch.data.size()});
}

}  // namespace

// Stream kernels as compute shaders: a thread an element, a storage buffer a binding.

namespace compute {
namespace {

constexpr int block_threads = 256;

std::string accessors_of(const stream::PassSource& pass) {
  // By the words in a piece: its type, and what fills it out to four words or cuts it from them.
  struct Width {
    const char* type;
    const char* padding;
    const char* swizzle;
  };
  constexpr std::array<Width, 3> widths{
      {{"uint", ", 0u, 0u, 0u", "x"}, {"uvec2", ", 0u, 0u", "xy"}, {"uvec4", "", "xyzw"}}};

  std::string text;
  for (std::size_t i = 0; i < pass.bindings.size(); ++i) {
    const stream::Binding& binding = pass.bindings[i];
    const Width& width = widths.at(binding.piece_words / 2);
    const std::string piece = fmt::format("rn_pieces_{}[address * {} + piece]", i, binding.pieces);
    text += fmt::format(
        "layout(std430, binding = {0}) {1} buffer rn_block_{0} {{ {2} rn_pieces_{0}[]; }};\n", i,
        binding.written ? "writeonly" : "readonly", width.type);
    text +=
        binding.written
            ? fmt::format(
                  "void rn_store_{}(int address, int piece, uvec4 words) {{ {} = words.{}; }}\n", i,
                  piece, width.swizzle)
            : fmt::format("uvec4 rn_load_{}(int address, int piece) {{ return uvec4({}{}); }}\n", i,
                          piece, width.padding);
  }
  return text;
}

class ComputeProgram final : public stream::StreamProgram {
 public:
  ComputeProgram(ComputeDevice& device, const stream::PassSource& pass)
      : device_(device),
        has_loops_(pass.has_loops),
        program_(build_pass(device, Stage::compute, pass, accessors_of(pass),
                            "stream/compute/main.glsl")),
        finished_(watches_loops(device, pass) ? device.allocate({1, 1}) : nullptr) {}

  void run(const stream::Launch& launch) override {
    std::int32_t finished = 0;
    if (finished_) {
      device_.upload(finished_->view(), &finished, sizeof finished);
      device_.bind(launch.panels.size(), finished_->view());
    }
    begin_launch(*program_, launch);
    for (std::size_t i = 0; i < launch.panels.size(); ++i) device_.bind(i, launch.panels[i]);
    device_.dispatch(*program_, ceil_div(launch.elements, block_threads));
    if (has_loops_) device_.api().Flush();  // Long launches are submitted one at a time.

    if (finished_) device_.download(&finished, sizeof finished, finished_->view());
    if (finished_ && finished != launch.elements) throw_loops_cut_short(device_);
  }

 private:
  ComputeDevice& device_;
  bool has_loops_;
  std::unique_ptr<Program> program_;
  std::unique_ptr<Buffer> finished_;  ///< Counts the threads whose loops ran to their ends.
};

class ComputeStreams final : public stream::StreamKernels {
 public:
  explicit ComputeStreams(Device& device) : device_(static_cast<ComputeDevice&>(device)) {}

  [[nodiscard]] stream::StreamLimits limits() const override {
    // A software renderer keeps one back, to report on loops.
    const int bindings = device_.storage_bindings() - (device_.info().software ? 1 : 0);
    return {.most_bindings = bindings, .most_targets = bindings, .flow = flow_limits(device_)};
  }

  std::unique_ptr<stream::StreamProgram> compile(const stream::PassSource& pass) override {
    return std::make_unique<ComputeProgram>(device_, pass);
  }

 private:
  ComputeDevice& device_;
};

}  // namespace

std::unique_ptr<Kernels> build_stream_kernels(Device& device) {
  return std::make_unique<ComputeStreams>(device);
}

}  // namespace compute

// Stream kernels as render-to-texture passes, as Brook ran them: a fragment an element, a texture
// for each plane that is read, and a render target for each that is written.

namespace fragment {
namespace {

std::string sampler_name(std::size_t binding) {
  return fmt::format("rn_texture_{}", binding);
}

/// A stream with more than one row of texels is a whole panel wide, which is a power of two.
std::string accessors_of(const stream::PassSource& pass, std::int64_t width) {
  std::string text = fmt::format("const int rn_width_bits = {};\n",
                                 std::countr_zero(static_cast<std::uint64_t>(width)));
  int targets = 0;
  for (std::size_t i = 0; i < pass.bindings.size(); ++i) {
    const bool floating = pass.bindings[i].floating;
    if (pass.bindings[i].written) {
      text += fmt::format(
          "layout(location = {1}) out {2} rn_target_{0};\n"
          "void rn_store_{0}(int address, int piece, uvec4 words) {{ rn_target_{0} = {3}(words); "
          "}}\n",
          i, targets++, floating ? "vec4" : "uvec4", floating ? "uintBitsToFloat" : "uvec4");
    } else {
      text += fmt::format(
          "uniform {2} {1};\n"
          "uvec4 rn_load_{0}(int address, int piece) {{\n"
          "  return {3}(texelFetch({1}, ivec2(address & {4}, address >> rn_width_bits), 0));\n}}\n",
          i, sampler_name(i), floating ? "sampler2D" : "usampler2D",
          floating ? "floatBitsToUint" : "uvec4", width - 1);
    }
  }
  return text;
}

class FragmentProgram final : public stream::StreamProgram {
 public:
  FragmentProgram(FragmentDevice& device, const stream::PassSource& pass)
      : device_(device),
        gl_(device.api()),
        width_(device.texture_side()),
        bindings_(pass.bindings),
        program_(build_pass(device, Stage::fragment, pass, accessors_of(pass, width_),
                            "stream/fragment/main.glsl")),
        framebuffer_(gl_) {
    if (watches_loops(device, pass)) finished_.emplace(gl_);
  }

  void run(const stream::Launch& launch) override {
    begin_launch(*program_, launch);
    gl_.BindFramebuffer(GL_FRAMEBUFFER, framebuffer_.name());
    std::vector<GLenum> targets;
    int unit = 0;
    for (std::size_t i = 0; i < bindings_.size(); ++i) {
      const Target& panel = TextureBuffer::locate(launch.panels[i]).panel;
      if (bindings_[i].written) {
        attach(targets.emplace_back(GL_COLOR_ATTACHMENT0 + targets.size()), panel.texture.name());
      } else {
        device_.bind(*program_, sampler_name(i).c_str(), unit++, panel);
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
  std::vector<stream::Binding> bindings_;
  std::unique_ptr<Program> program_;
  Framebuffer framebuffer_;
  std::optional<Query> finished_;  ///< Counts the fragments whose loops ran to their ends.
};

class FragmentStreams final : public stream::StreamKernels {
 public:
  explicit FragmentStreams(Device& device) : device_(static_cast<FragmentDevice&>(device)) {}

  [[nodiscard]] stream::StreamLimits limits() const override {
    return {.draws = true,
            .most_bindings = device_.texture_units(),
            .most_targets = device_.render_targets(),
            .flow = flow_limits(device_)};
  }

  std::unique_ptr<stream::StreamProgram> compile(const stream::PassSource& pass) override {
    return std::make_unique<FragmentProgram>(device_, pass);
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
