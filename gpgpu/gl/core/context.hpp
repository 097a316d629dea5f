// Making OpenGL contexts, with no window and no display.
#pragma once

#include <glad/gl.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace runnel::detail::gl {

/// The GL functions of one context.
struct Api : GladGLContext {
  /// A driver may tell of a reset only once, so the checks in object.hpp remember it here.
  mutable bool was_reset = false;
};

struct Version {
  int major = 0;
  int minor = 0;
};

class GlContext {
 public:
  /// A core-profile context on each device that offers this version, GPUs before software
  /// renderers, stopping at `most` of them. Throws DeviceError, with the reason, if there is none.
  [[nodiscard]] static std::vector<std::unique_ptr<GlContext>> create(Version version,
                                                                      std::int64_t most);

  /// Another context on the same device, which sees this one's buffers and textures.
  [[nodiscard]] std::unique_ptr<GlContext> share(Version version) const;

  GlContext(const GlContext&) = delete;
  GlContext& operator=(const GlContext&) = delete;
  ~GlContext();

  [[nodiscard]] const Api& api() const { return api_; }
  [[nodiscard]] bool is_software() const { return is_software_; }

  /// Makes the context current on this thread. Calls nest, and the last release() puts back the
  /// EGL or GLX context that the thread had before.
  void acquire();
  void release() noexcept;

 private:
  /// What is current on a thread. These are EGL's handles.
  struct Binding {
    void* display = nullptr;
    void* draw = nullptr;
    void* read = nullptr;
    void* context = nullptr;
    unsigned client_api = 0;
  };
  class SuspendedGlx;

  GlContext(void* display, void* context);
  [[nodiscard]] static std::unique_ptr<GlContext> create_on(void* display, Version version,
                                                            void* shared = nullptr);

  void* display_;
  void* context_;
  Api api_{};
  bool is_software_ = false;
  int depth_ = 0;
  Binding before_;
  std::unique_ptr<SuspendedGlx> glx_before_;
};

}  // namespace runnel::detail::gl
