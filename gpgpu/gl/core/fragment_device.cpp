#include "gl/core/fragment_device.hpp"

#include <numeric>
#include <optional>
#include <utility>

#include "runnel/error.hpp"

namespace runnel::detail::gl {
namespace {

constexpr int word_bytes = 4;
/// Larger textures gain nothing, and are harder for a driver to place.
constexpr std::int64_t widest_panel = 8192;
/// Enough fragments to fill a large GPU, at 16 results each.
constexpr std::int64_t widest_spare = 2048;

struct TexelFormat {
  GLint stored;
  GLenum channels;
  GLenum type;
};

TexelFormat texel_format(int channels, bool floating) {
  constexpr GLenum bits = GL_UNSIGNED_INT;
  switch (channels) {
    case 1:
      return floating ? TexelFormat{GL_R32F, GL_RED, GL_FLOAT}
                      : TexelFormat{GL_R32UI, GL_RED_INTEGER, bits};
    case 2:
      return floating ? TexelFormat{GL_RG32F, GL_RG, GL_FLOAT}
                      : TexelFormat{GL_RG32UI, GL_RG_INTEGER, bits};
    case 4:
      return floating ? TexelFormat{GL_RGBA32F, GL_RGBA, GL_FLOAT}
                      : TexelFormat{GL_RGBA32UI, GL_RGBA_INTEGER, bits};
    default: throw UnsupportedError("a texel holds one, two or four 32-bit words");
  }
}

ShaderSource copy_shader() {
  return {Stage::fragment, "core/fragment/copy.glsl"};
}

}  // namespace

struct FragmentDevice::Objects {
  explicit Objects(const Api& gl) : vertex_array(gl), reader(gl) {}

  VertexArray vertex_array;  ///< Empty, but core GL draws nothing without one.
  Framebuffer reader;        ///< A twin shares textures, but not the framebuffers that hold them.
  std::optional<Program> copy_program;
  std::optional<Target> spare;
};

FragmentDevice::FragmentDevice(std::unique_ptr<GlContext> context, const DeviceRequest& request)
    : GlDevice(std::move(context), Backend::gl_fragment, request) {
  const DeviceScope scope(*this);
  const std::int64_t texture_size =
      query_limit("texture_size", GL_MAX_TEXTURE_SIZE, request.caps.texture_size);
  texture_units_ = query_limit("texture_units", GL_MAX_TEXTURE_IMAGE_UNITS);
  render_targets_ = query_limit("render_targets", GL_MAX_DRAW_BUFFERS);
  panel_side_ = widest_panel;
  while (panel_side_ > texture_size) panel_side_ /= 2;
  objects_ = std::make_unique<Objects>(api());
  api().BindVertexArray(objects_->vertex_array.name());
}

FragmentDevice::~FragmentDevice() {
  destroy_on(*this, objects_);
}

std::vector<ShaderSource> FragmentDevice::shaders() {
  return {cover_shader(), copy_shader()};
}

Target FragmentDevice::make_target(const TargetFormat& format) const {
  const Api& gl = api();
  const GLenum kind = format.layers == 1 ? GL_TEXTURE_2D : GL_TEXTURE_2D_ARRAY;
  const auto [stored, channels, type] = texel_format(format.channels, format.floating);
  const auto width = static_cast<GLsizei>(format.columns);
  const auto height = static_cast<GLsizei>(format.rows);

  require_driver_headroom(format.rows * format.columns * format.layers * format.channels *
                          word_bytes);
  Target target{Texture(gl), Framebuffer(gl), kind};
  gl.BindTexture(kind, target.texture.name());
  // An integer texture with any other filter reads as zeros.
  gl.TexParameteri(kind, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  gl.TexParameteri(kind, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  gl.BindFramebuffer(GL_FRAMEBUFFER, target.framebuffer.name());
  if (kind == GL_TEXTURE_2D) {
    gl.TexImage2D(kind, 0, stored, width, height, 0, channels, type, nullptr);
    gl.FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, kind, target.texture.name(), 0);
  } else {
    gl.TexImage3D(kind, 0, stored, width, height, format.layers, 0, channels, type, nullptr);
    std::vector<GLenum> attachments(format.layers);
    std::iota(attachments.begin(), attachments.end(), GL_COLOR_ATTACHMENT0);
    for (int layer = 0; layer < format.layers; ++layer) {
      gl.FramebufferTextureLayer(GL_FRAMEBUFFER, attachments[layer], target.texture.name(), 0,
                                 layer);
    }
    gl.DrawBuffers(format.layers, attachments.data());
  }
  check(gl, "allocate a texture");
  if (gl.CheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
    throw DeviceError("OpenGL cannot draw to a texture of 32-bit channels");
  }
  return target;
}

std::unique_ptr<Buffer> FragmentDevice::allocate(Shape shape) {
  const int channels = shape.element_bytes / word_bytes;
  return std::make_unique<TextureBuffer>(
      shape, panel_side_, [&](std::int64_t rows, std::int64_t columns) {
        return make_target({rows, columns, channels, 1, shape.floating});
      });
}

/// A third of a second on a GPU too old for compute shaders.
std::int64_t FragmentDevice::batch_work() const {
  return batch_work_for(std::int64_t{1} << 32);
}

void FragmentDevice::upload(View to, const void* from, std::int64_t pitch) {
  const Api& gl = api();
  const Shape& shape = to.buffer->shape();
  const TexelFormat texels = texel_format(shape.element_bytes / word_bytes, shape.floating);
  gl.PixelStorei(GL_UNPACK_ROW_LENGTH, static_cast<GLint>(pitch / shape.element_bytes));
  for_each_piece(to, pitch, [&](View view, std::int64_t offset) {
    const auto piece = TextureBuffer::locate(view);
    gl.BindTexture(GL_TEXTURE_2D, piece.panel.texture.name());
    gl.TexSubImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(piece.column),
                     static_cast<GLint>(piece.row), static_cast<GLsizei>(view.columns),
                     static_cast<GLsizei>(view.rows), texels.channels, texels.type,
                     static_cast<const std::byte*>(from) + offset);
  });
  check(gl, "upload a texture");
}

void FragmentDevice::download(void* to, std::int64_t pitch, View from) {
  const Api& gl = api();
  const Shape& shape = from.buffer->shape();
  const TexelFormat texels = texel_format(shape.element_bytes / word_bytes, shape.floating);
  const auto read_from = [&](GLuint texture) {
    gl.FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
  };
  gl.BindFramebuffer(GL_FRAMEBUFFER, objects_->reader.name());
  gl.PixelStorei(GL_PACK_ROW_LENGTH, static_cast<GLint>(pitch / shape.element_bytes));
  for_each_piece(from, pitch, [&](View view, std::int64_t offset) {
    const auto piece = TextureBuffer::locate(view);
    read_from(piece.panel.texture.name());
    gl.ReadPixels(static_cast<GLint>(piece.column), static_cast<GLint>(piece.row),
                  static_cast<GLsizei>(view.columns), static_cast<GLsizei>(view.rows),
                  texels.channels, texels.type, static_cast<std::byte*>(to) + offset);
  });
  read_from(0);  // An attached texture would outlive its buffer.
  check_finished(gl, "download a texture");
}

void FragmentDevice::copy(View to, View from, Transpose transpose) {
  for_each_copy_piece(to, from, transpose, spare_side(), [&](View to_view, View from_view) {
    const auto to_piece = TextureBuffer::locate(to_view);
    const auto from_piece = TextureBuffer::locate(from_view);
    if (&to_piece.panel != &from_piece.panel) {
      copy_rectangle(to_piece, from_piece, to_view, transpose);
    } else {
      copy_rectangle({spare(), 0, 0}, from_piece, to_view, transpose);
      copy_from_spare(to_view);
    }
  });
}

std::int64_t FragmentDevice::spare_side() const {
  return std::min(panel_side_, widest_spare);
}

const Target& FragmentDevice::spare() {
  if (!objects_->spare) objects_->spare = make_target({spare_side(), spare_side()});
  return *objects_->spare;
}

void FragmentDevice::copy_from_spare(View to) {
  copy_rectangle(TextureBuffer::locate(to), {spare(), 0, 0}, to, Transpose::no);
}

void FragmentDevice::copy_rectangle(const Piece<Target>& to, const Piece<Target>& from,
                                    const View& size, Transpose transpose) {
  if (!objects_->copy_program) objects_->copy_program.emplace(api(), copy_shader());
  const Program& program = *objects_->copy_program;
  program.use();
  bind(program, "from", 0, from.panel);
  program.set("from_corner", {from.column, from.row});
  program.set("to_corner", {to.column, to.row});
  program.set("transposed", {transpose == Transpose::yes ? 1 : 0});
  draw(to, size.rows, size.columns);
}

void FragmentDevice::bind(const Program& program, const char* name, int unit,
                          const Target& target) const {
  api().ActiveTexture(GL_TEXTURE0 + unit);
  api().BindTexture(target.kind, target.texture.name());
  program.set(name, {unit});
}

void FragmentDevice::draw(const Piece<Target>& corner, std::int64_t rows,
                          std::int64_t columns) const {
  const Api& gl = api();
  gl.BindFramebuffer(GL_FRAMEBUFFER, corner.panel.framebuffer.name());
  gl.Viewport(static_cast<GLint>(corner.column), static_cast<GLint>(corner.row),
              static_cast<GLsizei>(columns), static_cast<GLsizei>(rows));
  require_driver_headroom();
  gl.DrawArrays(GL_TRIANGLES, 0, 3);
  check(gl, "draw a pass");
}

}  // namespace runnel::detail::gl
