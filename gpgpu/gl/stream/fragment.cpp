// Stream kernels as render-to-texture passes, as Brook ran them: a fragment an element, a texture
// for each plane that is read, and a render target for each that is written.
#include <fmt/core.h>

#include <bit>
#include <optional>

#include "gl/core/fragment_device.hpp"
#include "gl/paths/kernels.hpp"
#include "gl/stream/kernels.hpp"

namespace runnel::detail::gl::fragment {
namespace {

std::string sampler_name(std::size_t binding) {
  return fmt::format("rn_texture_{}", binding);
}

/// A stream with more than one row of texels is a whole panel wide, which is a power of two.
std::string accessors_of(const stream::Pass& pass, std::int64_t width) {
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
  FragmentProgram(FragmentDevice& device, const stream::Pass& pass)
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

  std::unique_ptr<stream::StreamProgram> compile(const stream::Pass& pass) override {
    return std::make_unique<FragmentProgram>(device_, pass);
  }

 private:
  FragmentDevice& device_;
};

}  // namespace

std::unique_ptr<Kernels> build_stream_kernels(Device& device) {
  return std::make_unique<FragmentStreams>(device);
}

}  // namespace runnel::detail::gl::fragment
