// The two formats that are nothing but numbers.
#include <fmt/core.h>

#include <utility>

#include "io/bytes/binary.hpp"
#include "io/graphs/readers.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::io {
namespace {

// edges-bin: little-endian int32 V and E, then E triples of source, target and weight, from 0.

struct Header {
  std::int32_t vertices = 0;
  std::int32_t edges = 0;
};

struct Triple {
  std::int32_t source = 0;
  std::int32_t target = 0;
  std::int32_t weight = 0;

  [[nodiscard]] bool fits(const Header& header) const {
    return source >= 0 && source < header.vertices && target >= 0 && target < header.vertices;
  }
};

constexpr std::int64_t offset_of(std::int64_t edge) {
  return std::int64_t{sizeof(Header)} + edge * std::int64_t{sizeof(Triple)};
}

Triple triple_at(const InputFile& file, std::int64_t edge) {
  return load<Triple>(file.bytes().data() + offset_of(edge));
}

// dense-u8: little-endian uint32 n, then n × n one-byte weights by rows. Each is an edge, 0 too.

constexpr std::int64_t dense_header_bytes = sizeof(std::uint32_t);

}  // namespace

bool has_edges_bin_size(const InputFile& file) {
  if (file.size() < offset_of(0)) return false;
  const auto header = load<Header>(file.bytes().data());
  return header.vertices >= 0 && file.size() == offset_of(header.edges);
}

bool is_valid_edges_bin(const InputFile& file) {
  if (!has_edges_bin_size(file)) return false;
  const auto header = load<Header>(file.bytes().data());
  for (std::int64_t edge = 0; edge < header.edges; ++edge) {
    if (!triple_at(file, edge).fits(header)) return false;
  }
  return true;
}

GraphFile read_edges_bin(const InputFile& file, const ReadOptions& options) {
  if (file.size() < offset_of(0)) file.fail("the file is too short for an edges-bin header");
  const auto header = load<Header>(file.bytes().data());
  if (header.vertices < 0 || header.edges < 0) file.fail("an edges-bin count is negative");
  if (!has_edges_bin_size(file)) {
    file.fail(fmt::format("edges-bin with {} edges takes {} bytes, but the file has {}",
                          header.edges, offset_of(header.edges), file.size()));
  }

  constexpr std::int64_t edges_between_reports = 1 << 20;
  std::vector<Edge> edges;
  edges.reserve(header.edges);
  for (std::int64_t edge = 0; edge < header.edges; ++edge) {
    if (edge % edges_between_reports == 0) {
      report_progress(options.monitor, "reading", static_cast<double>(edge) / header.edges);
    }
    const Triple triple = triple_at(file, edge);
    if (!triple.fits(header)) {
      file.fail(fmt::format("edge {} joins {} and {}, but the vertices are 0 to {}", edge + 1,
                            triple.source, triple.target, header.vertices - 1));
    }
    edges.push_back({triple.source, triple.target, static_cast<double>(triple.weight)});
  }
  return assemble(file, header.vertices, std::move(edges),
                  {.record = {.format = GraphFormat::edges_bin}}, options);
}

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
