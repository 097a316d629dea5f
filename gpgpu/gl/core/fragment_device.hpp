// The memory model on textures, for the gl-fragment back end. Nothing here is newer than GL 3.3.
#pragma once

#include <memory>
#include <vector>

#include "gl/core/device.hpp"
#include "gl/core/object.hpp"
#include "gl/core/panels.hpp"
#include "gl/core/program.hpp"

namespace runnel::detail::gl {

/// A texture that passes can draw to. A matrix's texels are unsigned integers whatever they stand
/// for, so that one set of shaders moves them all.
struct Target {
  Texture texture;
  Framebuffer framebuffer;
  GLenum kind;  ///< GL_TEXTURE_2D, or GL_TEXTURE_2D_ARRAY with a render target a layer.
};

struct TargetFormat {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  int channels = 1;  ///< 1, 2 or 4.
  int layers = 1;
  bool floating = false;
};

/// A Buffer of this device has one entry a texel, so any rectangle of it is a viewport.
using TextureBuffer = PanelledBuffer<Target>;

class FragmentDevice final : public GlDevice {
 public:
  static constexpr Version version{3, 3};

  FragmentDevice(std::unique_ptr<GlContext> context, const DeviceRequest& request);
  ~FragmentDevice() override;

  /// Fragment passes reach a small part of a GPU's arithmetic.
  [[nodiscard]] Capabilities capabilities() const override {
    Capabilities able = GlDevice::capabilities();
    if (!info().software) able.relaxations /= 20;
    return able;
  }
  std::unique_ptr<Device> open_twin() override { return twin<FragmentDevice>(); }
  std::unique_ptr<Buffer> allocate(Shape shape) override;
  [[nodiscard]] std::optional<std::int64_t> panel_side(int /*element_bytes*/) const override {
    return panel_side_;
  }
  [[nodiscard]] std::int64_t batch_work() const override;

  void upload(View to, const void* from, std::int64_t pitch) override;
  void download(void* to, std::int64_t pitch, View from) override;
  void copy(View to, View from, Transpose transpose) override;

  /// A power of two.
  [[nodiscard]] std::int64_t texture_side() const { return panel_side_; }
  [[nodiscard]] int texture_units() const { return static_cast<int>(texture_units_); }
  [[nodiscard]] int render_targets() const { return static_cast<int>(render_targets_); }

  [[nodiscard]] Target make_target(const TargetFormat& format) const;

  /// A pass may not sample the texture that it draws to, even elsewhere in it. So a pass that
  /// updates a buffer draws to this spare, which is spare_side() square, and is then copied back.
  [[nodiscard]] const Target& spare();
  [[nodiscard]] std::int64_t spare_side() const;
  /// Copies the corner of spare() to a view that lies in one panel.
  void copy_from_spare(View to);

  /// Gives a texture to the sampler `name` of the program in use.
  void bind(const Program& program, const char* name, int unit, const Target& target) const;
  /// Runs the program in use on a rectangle of a target.
  void draw(const Piece<Target>& corner, std::int64_t rows, std::int64_t columns) const;

  /// Every shader that the device itself uses.
  [[nodiscard]] static std::vector<ShaderSource> shaders();

 private:
  struct Objects;

  void copy_rectangle(const Piece<Target>& to, const Piece<Target>& from, const View& size,
                      Transpose transpose);

  std::int64_t panel_side_ = 0;
  std::int64_t texture_units_ = 0;
  std::int64_t render_targets_ = 0;
  std::unique_ptr<Objects> objects_;
};

}  // namespace runnel::detail::gl
