// The host side of shaders/mat4/compute.
#include "core/folded_words.hpp"
#include "gl/backend.hpp"
#include "gl/core/compute_device.hpp"
#include "gl/core/panels.hpp"

namespace runnel::detail::gl::compute {
namespace {

using mat4::Ownership;

/// Rows that a thread of the tuned shader does. Their B fills the 32 KiB that GL promises.
constexpr int tuned_rounds = 8;

ShaderSource mat4_shader(Ownership ownership, Mat4Form form) {
  return {Stage::compute,
          ownership == Ownership::row_a_thread ? "mat4/compute/tuned.glsl"
                                               : "mat4/compute/per_thread.glsl",
          {{"BLOCK_THREADS", mat4::block_threads},
           {"ROUNDS", tuned_rounds},
           {"PRETRANSPOSED", form == Mat4Form::pretransposed ? 1 : 0}}};
}

/// The part of a factor that meets this panel of the products.
View panel_of(const mat4::Factor& factor, const View& c) {
  return factor.single ? factor.floats : factor.floats.part(c.row, c.column, c.rows, c.columns);
}

class Mat4Kernels final : public mat4::BufferKernels {
 public:
  Mat4Kernels(Device& device, Ownership ownership)
      : BufferKernels(device),
        device_(static_cast<ComputeDevice&>(device)),
        ownership_(ownership),
        plain_(device_.api(), mat4_shader(ownership, Mat4Form::plain)),
        pretransposed_(device_.api(), mat4_shader(ownership, Mat4Form::pretransposed)) {}

  /// The three buffers are cut alike, so each panel is a run of matrices that is multiplied whole.
  /// What lies past the last matrix is multiplied too, and never read.
  void multiply(const mat4::Launch& launch) override {
    const Program& program = launch.form == Mat4Form::plain ? plain_ : pretransposed_;
    program.use();
    program.set("a_mask", {launch.a.row_mask()});
    program.set("b_mask", {launch.b.row_mask()});
    program.set("step_between_rows", {launch.c.columns == 4 ? FoldedWords::unpadded_row / 4 : 1});
    for_each_piece(launch.c, 0, [&](View c, std::int64_t /*offset*/) {
      const std::int64_t matrices = c.rows * c.columns / mat4::matrix_floats;
      program.set("row_count", {4 * matrices});
      device_.bind(0, panel_of(launch.a, c));
      device_.bind(1, panel_of(launch.b, c));
      device_.bind(2, c);
      const int rounds = ownership_ == Ownership::row_a_thread ? tuned_rounds : 1;
      device_.dispatch(program, ceil_div(mat4::blocks_for(matrices, ownership_), rounds));
    });
  }

 private:
  ComputeDevice& device_;
  Ownership ownership_;
  Program plain_;
  Program pretransposed_;
};

}  // namespace

std::unique_ptr<Kernels> build_mat4(Device& device, Ownership ownership) {
  return std::make_unique<Mat4Kernels>(device, ownership);
}

std::vector<ShaderSource> mat4_shaders() {
  std::vector<ShaderSource> shaders;
  for (const Ownership ownership : {Ownership::matrix_a_thread, Ownership::row_a_thread}) {
    for (const Mat4Form form : {Mat4Form::plain, Mat4Form::pretransposed}) {
      shaders.push_back(mat4_shader(ownership, form));
    }
  }
  return shaders;
}

}  // namespace runnel::detail::gl::compute
