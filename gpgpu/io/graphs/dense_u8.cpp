// dense-u8: little-endian uint32 n, then n × n one-byte weights by rows. Each is an edge, 0 too.
#include <fmt/core.h>

#include "io/bytes/binary.hpp"
#include "io/graphs/assemble.hpp"
#include "io/graphs/readers.hpp"

namespace runnel::detail::io {
namespace {

constexpr std::int64_t dense_header_bytes = sizeof(std::uint32_t);

}  // namespace

bool has_dense_u8_size(const InputFile& file) {
  if (file.size() < dense_header_bytes) return false;
  const std::uint64_t n = load<std::uint32_t>(file.bytes().data());
  return file.bytes().size() - dense_header_bytes == n * n;
}

GraphFile read_dense_u8(const InputFile& file, const ReadOptions& options) {
  if (file.size() < dense_header_bytes) file.fail("the file is too short for a dense-u8 header");
  const auto n = load<std::uint32_t>(file.bytes().data());
  if (!has_dense_u8_size(file)) {
    file.fail(fmt::format("dense-u8 with {} vertices takes {} bytes, but the file has {}", n,
                          std::uint64_t{n} * n + dense_header_bytes, file.size()));
  }
  ReadOptions settled = options;
  if (settled.zero == Zero::automatic) settled.zero = Zero::edge;
  return assemble(file, map_matrix(file, {.offset = dense_header_bytes, .rows = n, .columns = n}),
                  {.record = {.format = GraphFormat::dense_u8}}, settled);
}

}  // namespace runnel::detail::io
