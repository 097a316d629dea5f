#include "gl/context.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <glad/egl.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "runnel/error.hpp"

namespace runnel::detail::gl {
namespace {

/// The few EGL functions that we need. The library is opened at run time, so that the program
/// starts where it is missing, and never closed: drivers do not survive that.
struct Egl {
  PFNEGLGETPROCADDRESSPROC get_proc_address = open_library();
  PFNEGLQUERYDEVICESEXTPROC query_devices = load("eglQueryDevicesEXT");
  PFNEGLQUERYDEVICESTRINGEXTPROC query_device_string = load("eglQueryDeviceStringEXT");
  PFNEGLGETPLATFORMDISPLAYEXTPROC get_platform_display = load("eglGetPlatformDisplayEXT");
  PFNEGLINITIALIZEPROC initialize = load("eglInitialize");
  PFNEGLQUERYAPIPROC query_api = load("eglQueryAPI");
  PFNEGLBINDAPIPROC bind_api = load("eglBindAPI");
  PFNEGLCREATECONTEXTPROC create_context = load("eglCreateContext");
  PFNEGLDESTROYCONTEXTPROC destroy_context = load("eglDestroyContext");
  PFNEGLMAKECURRENTPROC make_current = load("eglMakeCurrent");
  PFNEGLGETCURRENTDISPLAYPROC get_current_display = load("eglGetCurrentDisplay");
  PFNEGLGETCURRENTSURFACEPROC get_current_surface = load("eglGetCurrentSurface");
  PFNEGLGETCURRENTCONTEXTPROC get_current_context = load("eglGetCurrentContext");
  PFNEGLGETERRORPROC get_error = load("eglGetError");

 private:
  /// Converts to whichever function pointer it initialises.
  struct Address {
    void (*function)();
    template <typename Pointer>
    operator Pointer() const {  // NOLINT(google-explicit-constructor)
      return reinterpret_cast<Pointer>(function);
    }
  };

  static PFNEGLGETPROCADDRESSPROC open_library() {
    void* library = dlopen("libEGL.so.1", RTLD_NOW);
    void* function = library != nullptr ? dlsym(library, "eglGetProcAddress") : nullptr;
    if (function == nullptr) throw DeviceError("libEGL.so.1 is not installed (package libegl1)");
    return reinterpret_cast<PFNEGLGETPROCADDRESSPROC>(function);
  }

  [[nodiscard]] Address load(const char* name) const {
    const Address address{get_proc_address(name)};
    if (address.function == nullptr) throw DeviceError(fmt::format("no EGL driver has {}", name));
    return address;
  }
};

const Egl& egl() {
  static const Egl functions;
  return functions;
}

/// A display for each EGL device, with Mesa's software device last.
std::vector<EGLDisplay> device_displays() {
  EGLint count = 0;
  if (egl().query_devices(0, nullptr, &count) == EGL_FALSE || count == 0) return {};
  std::vector<EGLDeviceEXT> devices(count);
  if (egl().query_devices(count, devices.data(), &count) == EGL_FALSE) return {};
  devices.resize(count);
  std::ranges::stable_partition(devices, [](EGLDeviceEXT device) {
    const char* extensions = egl().query_device_string(device, EGL_EXTENSIONS);
    return extensions == nullptr ||
           std::string_view(extensions).find("EGL_MESA_device_software") == std::string_view::npos;
  });
  std::vector<EGLDisplay> displays(devices.size());
  std::ranges::transform(devices, displays.begin(), [](EGLDeviceEXT device) {
    return egl().get_platform_display(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
  });
  return displays;
}

bool names_software(std::string_view renderer) {
  constexpr std::array names{"llvmpipe", "softpipe", "SwiftShader", "Software Rasterizer"};
  return std::ranges::any_of(
      names, [&](const char* name) { return renderer.find(name) != std::string_view::npos; });
}

}  // namespace

std::vector<std::unique_ptr<GlContext>> GlContext::create(Version version, std::int64_t most) {
  std::vector<std::unique_ptr<GlContext>> contexts;
  for (EGLDisplay display : device_displays()) {
    if (std::ssize(contexts) == most) break;
    if (auto context = create_on(display, version)) contexts.push_back(std::move(context));
  }
  if (contexts.empty()) {
    auto context = create_on(
        egl().get_platform_display(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr), version);
    if (!context) {
      throw DeviceError(
          fmt::format("no EGL driver offers OpenGL {}.{} core", version.major, version.minor));
    }
    contexts.push_back(std::move(context));
  }
  return contexts;
}

std::unique_ptr<GlContext> GlContext::share(Version version) const {
  std::unique_ptr<GlContext> context = create_on(display_, version, context_);
  if (!context) throw DeviceError("EGL could not make a second context that shares buffers");
  return context;
}

/// Null if the display cannot give this version. Displays are shared by the whole process, so
/// none is ever terminated.
std::unique_ptr<GlContext> GlContext::create_on(void* display, Version version, void* shared) {
  if (display == EGL_NO_DISPLAY || egl().initialize(display, nullptr, nullptr) == EGL_FALSE) {
    return nullptr;
  }
  const std::array<EGLint, 7> attributes{EGL_CONTEXT_MAJOR_VERSION,
                                         version.major,
                                         EGL_CONTEXT_MINOR_VERSION,
                                         version.minor,
                                         EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                         EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                         EGL_NONE};
  const EGLenum callers_api = egl().query_api();
  if (egl().bind_api(EGL_OPENGL_API) == EGL_FALSE) return nullptr;
  EGLContext handle = egl().create_context(display, nullptr, shared, attributes.data());
  egl().bind_api(callers_api);
  if (handle == EGL_NO_CONTEXT) return nullptr;

  std::unique_ptr<GlContext> context(new GlContext(display, handle));
  context->acquire();
  const bool loaded = gladLoadGLContext(&context->api_, egl().get_proc_address) != 0;
  if (loaded) {
    const auto* renderer = reinterpret_cast<const char*>(context->api_.GetString(GL_RENDERER));
    context->is_software_ = renderer != nullptr && names_software(renderer);
  }
  context->release();
  return loaded ? std::move(context) : nullptr;
}

GlContext::~GlContext() {
  egl().destroy_context(display_, context_);
}

void GlContext::acquire() {
  if (depth_ == 0) {
    before_ = {egl().get_current_display(), egl().get_current_surface(EGL_DRAW),
               egl().get_current_surface(EGL_READ), egl().get_current_context(), egl().query_api()};
    egl().bind_api(EGL_OPENGL_API);
    if (egl().make_current(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_FALSE) {
      const EGLint error = egl().get_error();
      egl().bind_api(before_.client_api);
      throw DeviceError(fmt::format("EGL could not make a context current (error {:#x})", error));
    }
  }
  ++depth_;
}

void GlContext::release() noexcept {
  if (--depth_ > 0) return;
  egl().make_current(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  egl().bind_api(before_.client_api);
  if (before_.context != EGL_NO_CONTEXT) {
    egl().make_current(before_.display, before_.draw, before_.read, before_.context);
  }
}

}  // namespace runnel::detail::gl
