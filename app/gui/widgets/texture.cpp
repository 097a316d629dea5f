#include "gui/widgets/texture.hpp"

#include "runnel/error.hpp"

namespace runnel::gui {

Texture::Texture(const detail::gl::Api& gl, Filter filter) : gl_(&gl), texture_(gl) {
  const GLint mode = filter == Filter::linear ? GL_LINEAR : GL_NEAREST;
  gl.BindTexture(GL_TEXTURE_2D, name());
  gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, mode);
  gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, mode);
  gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  detail::gl::check(gl, "make a texture");
}

void Texture::upload(int width, int height, std::span<const std::uint32_t> pixels) {
  if (!pixels.empty() && std::ssize(pixels) != std::int64_t{width} * height) {
    throw InputError("a picture's pixels do not fit its size");
  }
  gl_->BindTexture(GL_TEXTURE_2D, name());
  gl_->TexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                  pixels.empty() ? nullptr : pixels.data());
  detail::gl::check(*gl_, "fill a texture");
}

}  // namespace runnel::gui
