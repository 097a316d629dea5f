// Storage for large buffers that NVIDIA's GPUs can read at the full rate of their memory.
//
// Once shaders touch more than about 400 MiB of ordinary GL buffers, an H100 moves 1,950 GB/s where
// CUDA moves 3,000, however the buffers are cut, hinted or walked: the mark of address translation.
// The same driver's allocator for CUDA gives 2 MiB pages, and GL can import those. They are also
// five times quicker to touch for the first time. Only memory comes from there; GL does the work.
#pragma once

#include <cstdint>
#include <optional>

#include "gl/core/device.hpp"
#include "gl/core/object.hpp"

namespace runnel::detail::gl {

using MemoryObject = Object<&Api::CreateMemoryObjectsEXT, &Api::DeleteMemoryObjectsEXT>;

/// Replaces `buffer` with one of at least `bytes`, which the result must outlive. Where the driver
/// has no such memory, or no more of it, the buffer is left as it was.
[[nodiscard]] std::optional<MemoryObject> store_in_large_pages(const GlDevice& device,
                                                               BufferObject& buffer,
                                                               std::int64_t bytes);

}  // namespace runnel::detail::gl
