#include "runnel/context.hpp"

#include <utility>

#include "core/engine.hpp"
#include "runnel/error.hpp"

namespace runnel {

std::string_view to_string(Backend backend) {
  switch (backend) {
    case Backend::cuda: return "cuda";
    case Backend::gl_compute: return "gl-compute";
    case Backend::gl_fragment: return "gl-fragment";
    case Backend::cpu: return "cpu";
    case Backend::automatic: break;
  }
  return "auto";
}

std::vector<BackendInfo> list_backends(Backend only) {
  std::vector<BackendInfo> backends;
  for (const detail::BackendEntry& entry : detail::builtin_registry().backends) {
    if (only != Backend::automatic && entry.backend != only) continue;
    BackendInfo& info = backends.emplace_back(BackendInfo{.backend = entry.backend});
    try {
      info.devices = entry.list_devices();
    } catch (const DeviceError& error) {
      info.unavailable_reason = error.what();
    }
  }
  return backends;
}

std::vector<VariantInfo> list_variants() {
  std::vector<VariantInfo> variants;
  for (const detail::Variant& variant : detail::builtin_registry().variants) {
    variants.push_back(
        {variant.job, variant.backend, variant.name, variant.summary, {}, variant.is_tuned()});
    for (const ElementType type : variant.types)
      variants.back().types.emplace_back(to_string(type));
  }
  return variants;
}

Context::Context(const ContextOptions& options)
    : Context(std::make_unique<detail::Engine>(options, detail::builtin_registry())) {}

Context::Context(std::unique_ptr<detail::Engine> engine) : engine_(std::move(engine)) {}
Context::Context(Context&&) noexcept = default;
Context& Context::operator=(Context&&) noexcept = default;
Context::~Context() = default;

void Context::start_gpu() {
  engine_->start_gpu();
}

}  // namespace runnel
