// The memory model on storage buffers, for the gl-compute back end.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "gl/core/device.hpp"
#include "gl/core/object.hpp"
#include "gl/core/program.hpp"

namespace runnel::detail::gl {

class ComputeDevice final : public GlDevice {
 public:
  static constexpr Version version{4, 3};

  ComputeDevice(std::unique_ptr<GlContext> context, const DeviceRequest& request);
  ~ComputeDevice() override;

  std::unique_ptr<Device> open_twin() override { return twin<ComputeDevice>(); }
  [[nodiscard]] Capabilities capabilities() const override;
  std::unique_ptr<Buffer> allocate(Shape shape) override;
  [[nodiscard]] std::optional<std::int64_t> panel_side(int element_bytes) const override;
  [[nodiscard]] std::int64_t batch_work() const override;

  void upload(View to, const void* from, std::int64_t pitch) override;
  void download(void* to, std::int64_t pitch, View from) override;
  void copy(View to, View from, Transpose transpose) override;
  void launch(const Pass& pass) override;
  void hand_over() override;

  [[nodiscard]] int storage_bindings() const { return static_cast<int>(storage_bindings_); }
  [[nodiscard]] std::int64_t shared_bytes() const { return shared_bytes_; }
  /// GL does not say how many blocks a GPU runs at once, so this is the figure of a large one.
  [[nodiscard]] std::int64_t resident_blocks() const {
    return std::min<std::int64_t>(256, request().caps.resident_blocks);
  }

  /// One that has a value for each of x, y and z.
  [[nodiscard]] std::array<std::int64_t, 3> limit_by_axis(GLenum which) const;

  /// Binds the panel that a view lies in, or only so many bytes of it.
  void bind(GLuint binding, View view, std::int64_t bytes = 0) const;
  /// Also describes the view to the program in use: `uniform`
  /// becomes its (offset, stride, rows, columns), all in entries.
  void bind(const Program& program, const char* uniform, GLuint binding, View view) const;
  /// Runs `blocks` work groups, numbered as in shaders/core/compute/block_index.glsl. Later work
  /// sees what they write.
  void dispatch(const Program& program, std::int64_t blocks) const;
  void dispatch(const std::array<std::int64_t, 3>& groups) const;

  /// Every shader that the device itself uses.
  [[nodiscard]] static std::vector<ShaderSource> shaders();

 private:
  struct Objects;

  void upload_piece(View to, const std::byte* from, std::int64_t pitch);
  void download_piece(std::byte* to, std::int64_t pitch, View from);

  std::int64_t buffer_bytes_ = 0;
  std::int64_t shared_bytes_ = 0;
  std::int64_t storage_bindings_ = 0;
  std::int64_t bytes_allocated_ = 0;  ///< With those that have been freed.
  std::unique_ptr<Objects> objects_;
};

}  // namespace runnel::detail::gl
