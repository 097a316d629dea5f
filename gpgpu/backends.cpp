// The one file that lists the back ends.
#include "core/registry.hpp"
#include "cpu/backend.hpp"

namespace runnel::detail {

Registry builtin_registry() {
  Registry registry;
  cpu::add_backend(registry);
  return registry;
}

}  // namespace runnel::detail
