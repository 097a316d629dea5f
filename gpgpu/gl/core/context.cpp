#include "gl/core/context.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <glad/egl.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <string_view>
#include <thread>

#include "core/host_memory.hpp"
#include "core/process_limits.hpp"
#include "gl/core/object.hpp"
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

/// Mesa does not check its allocations or its threads, and crashes when one fails. Its libraries
/// map about 250 MB, and llvmpipe starts two threads a core, up to 32 cores, and a few more.
void require_room_to_start(bool is_software) {
  const std::int64_t threads =
      is_software ? 2 * std::min(std::thread::hardware_concurrency(), 32U) + 1 : 1;
  const std::int64_t needed = (256 << 20) + threads * address_space_a_thread() + driver_headroom;
  const std::int64_t room = address_space_room();
  if (room >= needed) return;
  throw DeviceError(fmt::format(
      "its driver needs {} of address space to start, and the process's limit (ulimit) leaves {}",
      format_bytes(static_cast<double>(needed)), format_bytes(static_cast<double>(room))));
}

struct Display {
  EGLDisplay handle = EGL_NO_DISPLAY;
  bool is_software = false;
};

/// A display for each EGL device, with Mesa's software device last.
std::vector<Display> device_displays() {
  EGLint count = 0;
  if (egl().query_devices(0, nullptr, &count) == EGL_FALSE || count == 0) return {};
  std::vector<EGLDeviceEXT> devices(count);
  if (egl().query_devices(count, devices.data(), &count) == EGL_FALSE) return {};
  devices.resize(count);
  std::vector<Display> displays;
  for (EGLDeviceEXT device : devices) {
    const char* extensions = egl().query_device_string(device, EGL_EXTENSIONS);
    displays.push_back(
        {egl().get_platform_display(EGL_PLATFORM_DEVICE_EXT, device, nullptr),
         extensions != nullptr && std::strstr(extensions, "EGL_MESA_device_software") != nullptr});
  }
  std::ranges::stable_partition(displays, std::not_fn(&Display::is_software));
  return displays;
}

bool names_software(std::string_view renderer) {
  constexpr std::array names{"llvmpipe", "softpipe", "SwiftShader", "Software Rasterizer"};
  return std::ranges::any_of(
      names, [&](const char* name) { return renderer.find(name) != std::string_view::npos; });
}

}  // namespace

/// A thread cannot have a context of GLX and one of EGL at once. While this lives, it has none of
/// GLX, which is what most toolkits use under X11.
class GlContext::SuspendedGlx {
 public:
  SuspendedGlx() : library_(dlopen("libGLX.so.0", RTLD_LAZY | RTLD_NOLOAD)) {
    if (library_ == nullptr) return;
    context_ = call<void*>("glXGetCurrentContext");
    display_ = call<void*>("glXGetCurrentDisplay");
    draw_ = call<Drawable>("glXGetCurrentDrawable");
    read_ = call<Drawable>("glXGetCurrentReadDrawable");
    make_current(0, 0, nullptr);
  }
  SuspendedGlx(const SuspendedGlx&) = delete;
  SuspendedGlx& operator=(const SuspendedGlx&) = delete;

  ~SuspendedGlx() {
    make_current(draw_, read_, context_);
    if (library_ != nullptr) dlclose(library_);
  }

 private:
  using Drawable = unsigned long;

  template <typename Result, typename... Arguments>
  Result call(const char* name, Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(dlsym(library_, name))(arguments...);
  }

  void make_current(Drawable draw, Drawable read, void* context) const {
    if (context_ != nullptr) call<int>("glXMakeContextCurrent", display_, draw, read, context);
  }

  void* library_;
  void* context_ = nullptr;
  void* display_ = nullptr;
  Drawable draw_ = 0;
  Drawable read_ = 0;
};

std::vector<std::unique_ptr<GlContext>> GlContext::create(Version version, std::int64_t most) {
  require_room_to_start(false);
  std::vector<std::unique_ptr<GlContext>> contexts;
  for (const auto [display, is_software] : device_displays()) {
    if (std::ssize(contexts) == most) break;
    try {
      require_room_to_start(is_software);
    } catch (const DeviceError&) {
      if (contexts.empty()) throw;
      break;
    }
    if (auto context = create_on(display, version)) contexts.push_back(std::move(context));
  }
  if (contexts.empty()) {
    require_room_to_start(true);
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
  require_driver_headroom(address_space_a_thread());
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
  const auto create_with = [&](std::initializer_list<EGLint> more) {
    std::vector<EGLint> attributes{
        EGL_CONTEXT_MAJOR_VERSION,       version.major,
        EGL_CONTEXT_MINOR_VERSION,       version.minor,
        EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT};
    for (const EGLint word : more) attributes.push_back(word);
    return egl().create_context(display, nullptr, shared, attributes.data());
  };
  const EGLenum callers_api = egl().query_api();
  if (egl().bind_api(EGL_OPENGL_API) == EGL_FALSE) return nullptr;
  // Unless it is asked to tell of a reset, a driver carries on with work missing. One that cannot
  // tell refuses the request.
  EGLContext handle = create_with(
      {EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, EGL_LOSE_CONTEXT_ON_RESET, EGL_NONE});
  if (handle == EGL_NO_CONTEXT) handle = create_with({EGL_NONE});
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

GlContext::GlContext(void* display, void* context) : display_(display), context_(context) {}

GlContext::~GlContext() {
  egl().destroy_context(display_, context_);
}

void GlContext::acquire() {
  if (depth_ == 0) {
    before_ = {egl().get_current_display(), egl().get_current_surface(EGL_DRAW),
               egl().get_current_surface(EGL_READ), egl().get_current_context(), egl().query_api()};
    egl().bind_api(EGL_OPENGL_API);
    const auto make_current = [&] {
      const EGLBoolean done =
          egl().make_current(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_);
      return done == EGL_TRUE ? EGL_SUCCESS : egl().get_error();
    };
    EGLint error = make_current();
    if (error == EGL_BAD_ACCESS) {
      glx_before_ = std::make_unique<SuspendedGlx>();
      error = make_current();
    }
    if (error != EGL_SUCCESS) {
      glx_before_.reset();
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
  glx_before_.reset();
}

}  // namespace runnel::detail::gl
