#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/registry.hpp"
#include "mat4/buffer_kernels.hpp"

namespace runnel::detail::mat4 {

inline constexpr const char* job_name = "mat4";

struct Recipe {
  std::string name;
  std::string summary;
  std::function<std::unique_ptr<Kernels>(Device&)> build;
};

/// Adds a back end's two variants of the mat4 job. `fast` is its default, whatever its name.
void add_variants(Registry& registry, Backend backend, const Recipe& simple, const Recipe& fast);

/// The same for cuda and gl-compute, whose twin kernels so have the same names.
void add_variants(Registry& registry, Backend backend,
                  std::unique_ptr<Kernels> (*build)(Device&, Ownership));

}  // namespace runnel::detail::mat4
