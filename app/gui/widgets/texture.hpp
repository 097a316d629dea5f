#pragma once

#include <cstdint>
#include <span>

#include "gl/core/object.hpp"
#include "gui/widgets/imgui.hpp"

namespace runnel::gui {

/// An RGBA picture in the window's GL context, for ImGui::Image() and ImDrawList::AddImage(). It
/// must live until the frame that uses it has been rendered, which is after the view has drawn.
class Texture {
 public:
  enum class Filter : bool { nearest, linear };

  explicit Texture(const detail::gl::Api& gl, Filter filter = Filter::nearest);

  /// Rows from the top, in pixels as IM_COL32 packs them. With no pixels it only makes room.
  void upload(int width, int height, std::span<const std::uint32_t> pixels = {});

  [[nodiscard]] GLuint name() const { return texture_.name(); }
  [[nodiscard]] ImTextureID id() const { return texture_id(name()); }

 private:
  const detail::gl::Api* gl_;
  detail::gl::Texture texture_;
};

}  // namespace runnel::gui
