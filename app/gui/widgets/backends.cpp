#include "gui/widgets/backends.hpp"

#include <algorithm>

namespace runnel::gui {

Backends Backends::find() {
  return {list_backends(), list_variants()};
}

std::string Backends::unavailable_reason(Backend backend) const {
  if (backend == Backend::automatic) return {};
  const auto info = std::ranges::find(all, backend, &BackendInfo::backend);
  return info != all.end() ? info->unavailable_reason : "it is not in this build";
}

std::vector<Backend> Backends::available() const {
  std::vector<Backend> usable;
  for (const BackendInfo& info : all) {
    if (!info.devices.empty()) usable.push_back(info.backend);
  }
  return usable;
}

bool Backends::has_type(std::string_view job, Backend backend, std::string_view type) const {
  return std::ranges::any_of(variants_of(job, backend), [&](const VariantInfo& variant) {
    return std::ranges::count(variant.types, type) > 0;
  });
}

std::vector<VariantInfo> Backends::variants_of(std::string_view job, Backend backend) const {
  std::vector<VariantInfo> found;
  for (const VariantInfo& variant : variants) {
    const bool fits = backend == Backend::automatic ? unavailable_reason(variant.backend).empty()
                                                    : variant.backend == backend;
    if (fits && variant.job == job &&
        std::ranges::find(found, variant.name, &VariantInfo::name) == found.end()) {
      found.push_back(variant);
    }
  }
  return found;
}

std::string backend_title(Backend backend) {
  switch (backend) {
    case Backend::cuda: return "CUDA";
    case Backend::gl_compute: return "GL compute";
    case Backend::gl_fragment: return "GL fragment";
    case Backend::cpu: return "CPU";
    case Backend::automatic: break;
  }
  return "Automatic";
}

}  // namespace runnel::gui
