#include "gl/core/device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/wall_clock_event.hpp"
#include "gl/core/object.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::gl {
namespace {

std::string_view text_of(const GLubyte* text) {
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

class TimestampEvent final : public Event {
 public:
  explicit TimestampEvent(const Api& gl) : gl_(gl), query_(gl) {
    gl.QueryCounter(query_.name(), GL_TIMESTAMP);
    gl.Flush();
    check(gl, "record an event");
  }

  void wait() override { std::ignore = nanoseconds(); }

  double seconds_since(Event& earlier) override {
    return static_cast<double>(nanoseconds() -
                               static_cast<TimestampEvent&>(earlier).nanoseconds()) /
           1e9;
  }

 private:
  [[nodiscard]] GLuint64 nanoseconds() const {
    GLuint64 time = 0;
    gl_.GetQueryObjectui64v(query_.name(), GL_QUERY_RESULT, &time);
    check_finished(gl_, "finish its work");
    return time;
  }

  const Api& gl_;
  Query query_;
};

}  // namespace

GlDevice::GlDevice(std::unique_ptr<GlContext> context, Backend backend,
                   const DeviceRequest& request)
    : context_(std::move(context)), request_(request) {
  const DeviceScope scope(*this);
  const Api& gl = api();
  info_ = {.backend = backend,
           .index = request.index,
           .name = std::string(text_of(gl.GetString(GL_RENDERER))),
           .driver = fmt::format("OpenGL {}", text_of(gl.GetString(GL_VERSION))),
           .software = context_->is_software()};
  reports_nvidia_memory_ = !info_.software && has_extension("GL_NVX_gpu_memory_info");
  reports_amd_memory_ = !info_.software && has_extension("GL_ATI_meminfo");
  if (reports_nvidia_memory_) {
    GLint kibibytes = 0;
    gl.GetIntegerv(GL_GPU_MEMORY_INFO_DEDICATED_VIDMEM_NVX, &kibibytes);
    info_.memory_bytes = std::int64_t{kibibytes} * 1024;
  }
  if (!info_.software && gl.EXT_memory_object != 0) {
    std::array<GLubyte, GL_UUID_SIZE_EXT> uuid{};
    gl.GetUnsignedBytei_vEXT(GL_DEVICE_UUID_EXT, 0, uuid.data());
    info_.uuid = fmt::format("{:02x}", fmt::join(uuid, ""));
  }
  GLint on_reset = 0;
  if (gl.ARB_robustness != 0) gl.GetIntegerv(GL_RESET_NOTIFICATION_STRATEGY_ARB, &on_reset);
  info_.limits.push_back({"reports_resets", on_reset == GL_LOSE_CONTEXT_ON_RESET_ARB ? 1 : 0});
  check(gl, "describe its device");
}

bool GlDevice::has_extension(std::string_view name) const {
  GLint count = 0;
  api().GetIntegerv(GL_NUM_EXTENSIONS, &count);
  for (GLint index = 0; index < count; ++index) {
    if (text_of(api().GetStringi(GL_EXTENSIONS, index)) == name) return true;
  }
  return false;
}

std::int64_t GlDevice::query_limit(const char* name, GLenum which, std::int64_t cap) {
  GLint64 value = 0;
  api().GetInteger64v(which, &value);
  check(api(), "report its limits");
  info_.limits.push_back({name, std::min<std::int64_t>(value, cap)});
  return info_.limits.back().value;
}

/// An integrated GPU is about as fast as its host.
Capabilities GlDevice::capabilities() const {
  if (!info_.software) {
    return {.relaxations = is_large() ? 8e12 : 150e9, .bus_bytes = 12e9, .launches = 30e3};
  }
  return {.loop_iterations = 65535, .relaxations = 0.5e9 * request_.threads, .bus_bytes = 2e9};
}

std::int64_t GlDevice::batch_work_for(std::int64_t on_a_gpu) const {
  constexpr std::int64_t in_software = std::int64_t{1} << 26;
  return std::min(request_.caps.batch_work, info_.software ? in_software : on_a_gpu);
}

std::unique_ptr<Buffer> GlDevice::borrow(void* /*data*/, Shape /*shape*/, std::int64_t /*pitch*/) {
  throw UnsupportedError("OpenGL cannot work in memory that is given by a pointer");
}

std::optional<std::int64_t> GlDevice::free_bytes() {
  if (!reports_nvidia_memory_ && !reports_amd_memory_) return std::nullopt;
  std::array<GLint, 4> kibibytes{};
  api().GetIntegerv(reports_amd_memory_ ? GL_TEXTURE_FREE_MEMORY_ATI
                                        : GL_GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX,
                    kibibytes.data());
  check(api(), "measure its memory");
  // An integrated GPU has little memory of its own, and draws on the host's: AMD's third figure.
  const std::int64_t free = (std::int64_t{kibibytes[0]} + kibibytes[2]) * 1024;
  return free > 0 ? std::optional(free) : std::nullopt;
}

/// llvmpipe's timer queries leave compute work out, so software is timed from outside.
std::unique_ptr<Event> GlDevice::record() {
  if (!info_.software) return std::make_unique<TimestampEvent>(api());
  api().Finish();
  check_finished(api(), "finish its work");
  return std::make_unique<WallClockEvent>();
}

/// Another context is sure to see a change only after glFinish, and once it binds the object anew.
void GlDevice::hand_over() {
  api().Finish();
  check_finished(api(), "finish its work");
}

std::string_view GlDevice::timer() const {
  return info_.software ? "wall clock after glFinish" : "GL timer queries";
}

}  // namespace runnel::detail::gl
