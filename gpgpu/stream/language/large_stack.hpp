// Compilers recurse as deeply as a kernel nests, and the caller's thread may have little stack.
#pragma once

#include <functional>

namespace runnel::detail::stream {

/// Does the work on a stack of its own, and passes on what it throws. It stays on this thread,
/// where the device's context is current.
void on_large_stack(const std::function<void()>& work);

}  // namespace runnel::detail::stream
