#include "gl/core/large_pages.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <string>

#include "core/pieces.hpp"
#include "core/shared_library.hpp"

namespace runnel::detail::gl {
namespace {

constexpr std::int64_t page_bytes = 2 << 20;

// libcuda comes with the driver, but its header only with the toolkit, which a build may lack. Its
// calls return 0 if they succeed.
constexpr int as_file_descriptor = 1;

/// CUmemAllocationProp.
struct AllocationRequest {
  int is_pinned = 1;
  int handle_types = as_file_descriptor;
  int is_on_device = 1;
  int device = 0;
  std::array<std::uint64_t, 2> unused{};
};

/// New memory on the GPU with that UUID, as a file descriptor, or else -1. It needs no context.
int allocate_pages(const std::string& uuid, std::int64_t bytes) try {
  static const SharedLibrary driver({"libcuda.so.1"});
  const auto call = [](const char* name, auto... arguments) {
    return driver.find<int(decltype(arguments)...)>(name)(arguments...) == 0;
  };
  if (!call("cuInit", 0U)) return -1;
  AllocationRequest request;
  for (std::array<std::uint8_t, 16> found{};; ++request.device) {
    if (!call("cuDeviceGetUuid", found.data(), request.device)) return -1;
    if (fmt::format("{:02x}", fmt::join(found, "")) == uuid) break;
  }
  std::uint64_t handle = 0;
  if (!call("cuMemCreate", &handle, bytes, &request, std::uint64_t{0})) return -1;
  int file = -1;
  call("cuMemExportToShareableHandle", &file, handle, as_file_descriptor, std::uint64_t{0});
  call("cuMemRelease", handle);  // The descriptor keeps the memory.
  return file;
} catch (const DeviceError&) {
  return -1;
}

/// Whether the bound storage buffer gives back what is written to it. The word goes by way of a
/// small buffer, since the driver would fetch the whole of one that the host reads.
bool keeps_its_last_word(const Api& gl, std::int64_t bytes) {
  std::array<GLuint, 2> words{1, 0};
  const BufferObject staging(gl);
  gl.BindBuffer(GL_COPY_READ_BUFFER, staging.name());
  gl.BufferData(GL_COPY_READ_BUFFER, sizeof words, words.data(), GL_STREAM_READ);
  gl.CopyBufferSubData(GL_COPY_READ_BUFFER, GL_SHADER_STORAGE_BUFFER, 0, bytes - 4, 4);
  gl.CopyBufferSubData(GL_SHADER_STORAGE_BUFFER, GL_COPY_READ_BUFFER, bytes - 4, 4, 4);
  gl.GetBufferSubData(GL_COPY_READ_BUFFER, 0, sizeof words, words.data());
  return gl.GetError() == GL_NO_ERROR && words[1] == words[0];
}

}  // namespace

std::optional<MemoryObject> store_in_large_pages(const GlDevice& device, BufferObject& buffer,
                                                 std::int64_t bytes) {
  const Api& gl = device.api();
  if (gl.EXT_memory_object_fd == 0 || gl.NVX_gpu_memory_info == 0 || device.info().uuid.empty())
    return std::nullopt;
  check(gl, "allocate a storage buffer");
  const std::int64_t whole_pages = round_up(bytes, page_bytes);
  const int file = allocate_pages(device.info().uuid, whole_pages);
  if (file < 0) return std::nullopt;

  MemoryObject memory(gl);
  gl.ImportMemoryFdEXT(memory.name(), whole_pages, GL_HANDLE_TYPE_OPAQUE_FD_EXT, file);
  if (gl.GetError() != GL_NO_ERROR) {
    close(file);  // GL takes it over only by importing it.
    return std::nullopt;
  }
  // The driver reserves addresses for the buffer's size but maps whole pages. If those do not fit,
  // it reports nothing and the buffer reads as zeros. So the buffer takes all of its last page.
  BufferObject imported(gl);
  gl.BindBuffer(GL_SHADER_STORAGE_BUFFER, imported.name());
  gl.BufferStorageMemEXT(GL_SHADER_STORAGE_BUFFER, whole_pages, memory.name(), 0);
  if (!keeps_its_last_word(gl, bytes)) return std::nullopt;
  buffer = std::move(imported);
  return memory;
}

}  // namespace runnel::detail::gl
