// What scipy.sparse.save_npz writes: a zip archive of .npy arrays. `format` and `shape` say how the
// others give the places of the entries in `data`.
#include <fmt/core.h>
#include <zip.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "core/host_memory.hpp"
#include "graph/graph_data.hpp"
#include "io/bytes/npy.hpp"
#include "io/graphs/readers.hpp"

namespace runnel::detail::io {
namespace {

/// An array whose header has been read.
struct NpzMember {
  std::string name;
  NpyArray array;

  [[nodiscard]] std::int64_t count() const { return array.entries.columns; }
};

/// Unpacks nothing beyond a header until the sizes that it declares have been checked.
class NpzArchive {
 public:
  NpzArchive(const InputFile& file, const Monitor& monitor) : file_(file), monitor_(monitor) {
    zip_source_t* const source =
        zip_source_buffer_create(file.bytes().data(), file.bytes().size(), 0, nullptr);
    zip_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (zip_) return;
    zip_source_free(source);
    file.fail("the .npz is cut short, or is no zip archive");
  }

  [[nodiscard]] bool has(const std::string& name) const {
    return zip_name_locate(zip_.get(), (name + ".npy").c_str(), 0) >= 0;
  }

  /// The start of a member, which holds its header.
  [[nodiscard]] std::string head(const std::string& name) const {
    std::string bytes(std::min<std::int64_t>(size_of(name), 1 << 12), '\0');
    read(open(name), bytes);
    if (!bytes.starts_with("\x93NUMPY")) fail(name, "is not an array");
    return bytes;
  }

  [[nodiscard]] NpzMember member(const std::string& name, std::size_t dimensions = 1) const {
    NpzMember member{name, find_npy_array(file_, head(name), size_of(name))};
    if (member.array.shape.size() != dimensions) fail(name, "has the wrong shape");
    // Each entry may come to be held as a value, a row, a column, an edge, and a copy of that.
    constexpr double bytes_per_entry = 3 * sizeof(double) + 2 * sizeof(Edge);
    require_host_memory(file_.name(), bytes_per_entry * static_cast<double>(member.count()));
    return member;
  }

  /// In row-major order.
  [[nodiscard]] std::vector<double> values(const NpzMember& member) const {
    constexpr std::int64_t block_entries = 1 << 16;
    const Stream stream = open(member.name);
    std::string bytes(member.array.entries.offset, '\0');
    read(stream, bytes);
    std::vector<double> all(member.count());
    std::vector<double> block;
    ArrayLayout layout = member.array.entries;
    layout.offset = 0;
    for (std::int64_t place = 0; place < member.count();) {
      report_progress(monitor_, "unpacking",
                      static_cast<double>(place) / static_cast<double>(member.count()));
      layout.columns = std::min(block_entries, member.count() - place);
      bytes.resize(layout.columns * layout.element_bytes);
      block.resize(layout.columns);
      read(stream, bytes);
      map_matrix(file_, layout, bytes.data()).read_row(0, block);
      for (const double value : block) all[member.array.row_major_place(place++)] = value;
    }
    // The checksum is tested only by a read at the end.
    if (char more = 0; zip_fread(stream.get(), &more, 1) != 0) fail(member.name, "is damaged");
    return all;
  }

  /// The same for whole numbers that must lie from `least` to `most`.
  [[nodiscard]] std::vector<std::int64_t> indices(const NpzMember& member, std::int64_t least,
                                                  std::int64_t most) const {
    if (member.array.entries.kind == 'f') fail(member.name, "does not hold whole numbers");
    std::vector<std::int64_t> all;
    all.reserve(member.count());
    for (const double index : values(member)) {
      if (index < static_cast<double>(least) || index > static_cast<double>(most)) {
        fail(member.name, fmt::format("holds {}, which is not from {} to {}", index, least, most));
      }
      all.push_back(static_cast<std::int64_t>(index));
    }
    return all;
  }

  /// The same for a list that must have this length.
  [[nodiscard]] std::vector<std::int64_t> list(const std::string& name, std::int64_t length,
                                               std::int64_t least, std::int64_t most) const {
    const NpzMember found = member(name);
    if (found.count() == length) return indices(found, least, most);
    fail(name, fmt::format("has {} entries, not {}", found.count(), length));
  }

  [[noreturn]] void fail(std::string_view name, std::string_view cause) const {
    file_.fail(fmt::format("the array \"{}\" {}", name, cause));
  }

 private:
  using Stream = std::unique_ptr<zip_file_t, int (*)(zip_file_t*)>;

  [[nodiscard]] std::int64_t size_of(const std::string& name) const {
    constexpr std::uint64_t best_deflate_ratio = 1032;
    zip_stat_t status{};
    if (zip_stat(zip_.get(), (name + ".npy").c_str(), 0, &status) != 0) fail(name, "is missing");
    if (status.size > best_deflate_ratio * file_.bytes().size()) {
      fail(name, fmt::format("claims over {} times the size of the file", best_deflate_ratio));
    }
    return static_cast<std::int64_t>(status.size);
  }

  [[nodiscard]] Stream open(const std::string& name) const {
    Stream stream(zip_fopen(zip_.get(), (name + ".npy").c_str(), 0), zip_fclose);
    if (stream) return stream;
    fail(name, fmt::format("cannot be unpacked: {}", lower_case(zip_strerror(zip_.get()))));
  }

  void read(const Stream& stream, std::string& bytes) const {
    if (zip_fread(stream.get(), bytes.data(), bytes.size()) == std::ssize(bytes)) return;
    file_.fail("the .npz is damaged");
  }

  const InputFile& file_;
  const Monitor& monitor_;
  std::unique_ptr<zip_t, void (*)(zip_t*)> zip_{nullptr, zip_discard};
};

Edge sparse_entry(std::int64_t row, std::int64_t column, double value) {
  return {static_cast<std::int32_t>(row), static_cast<std::int32_t>(column), value};
}

/// CSR, and BSR, whose entries are blocks. Zeros only fill a block out.
std::vector<Edge> compressed_rows(const NpzArchive& npz, const NpzMember& data, std::int64_t n) {
  const std::vector<std::int64_t>& shape = data.array.shape;
  const bool has_blocks = shape.size() == 3;
  const std::int64_t height = has_blocks ? shape[1] : 1;
  const std::int64_t width = has_blocks ? shape[2] : 1;
  if (height == 0 || width == 0 || n % height != 0 || n % width != 0) {
    npz.fail("data", "has blocks that do not tile the matrix");
  }
  const std::vector<std::int64_t> starts = npz.list("indptr", n / height + 1, 0, shape[0]);
  if (starts[0] != 0 || !std::ranges::is_sorted(starts)) npz.fail("indptr", "must rise from 0");
  const std::vector<std::int64_t> columns = npz.list("indices", shape[0], 0, n / width - 1);
  const std::vector<double> values = npz.values(data);
  std::vector<Edge> edges;
  edges.reserve(values.size());
  auto value = values.begin();
  for (std::int64_t row = 0; row < n / height; ++row) {
    for (std::int64_t block = starts[row]; block < starts[row + 1]; ++block) {
      for (std::int64_t at = 0; at < height * width; ++at, ++value) {
        if (has_blocks && *value == 0) continue;
        edges.push_back(
            sparse_entry(row * height + at / width, columns[block] * width + at % width, *value));
      }
    }
  }
  return edges;
}

/// DIA: a row of `data` for each diagonal, by column. Zeros only fill one out.
std::vector<Edge> diagonals(const NpzArchive& npz, const NpzMember& data, std::int64_t n) {
  const std::int64_t length = data.array.shape[1];
  const auto offsets = npz.list("offsets", data.array.shape[0], -most_vertices, most_vertices);
  const std::vector<double> values = npz.values(data);
  std::vector<Edge> edges;
  for (std::int64_t at = 0; at < std::ssize(values); ++at) {
    const std::int64_t column = at % length;
    const std::int64_t row = column - offsets[at / length];
    if (values[at] == 0 || column >= n || row < 0 || row >= n) continue;
    edges.push_back(sparse_entry(row, column, values[at]));
  }
  return edges;
}

/// COO. Entries in one place are parts of one number, and add up as SciPy adds them.
std::vector<Edge> coordinates(const NpzArchive& npz, const NpzMember& data, std::int64_t n) {
  const std::vector<std::int64_t> rows = npz.list("row", data.count(), 0, n - 1);
  const std::vector<std::int64_t> columns = npz.list("col", data.count(), 0, n - 1);
  std::vector<Edge> edges;
  edges.reserve(rows.size());
  for (const double value : npz.values(data)) {
    edges.push_back(sparse_entry(rows[edges.size()], columns[edges.size()], value));
  }
  const auto place = [](const Edge& edge) { return std::pair(edge.source, edge.target); };
  if (!std::ranges::is_sorted(edges, {}, place)) std::ranges::stable_sort(edges, {}, place);
  const ArrayLayout& type = data.array.entries;
  std::size_t kept = 0;
  for (const Edge& edge : edges) {
    if (kept == 0 || place(edges[kept - 1]) != place(edge)) {
      edges[kept++] = edge;
      continue;
    }
    double& sum = edges[kept - 1].weight;
    sum = type.kind == 'b' ? std::max(sum, edge.weight) : sum + edge.weight;
    if (type.kind == 'f' && type.element_bytes == 4) sum = static_cast<float>(sum);
  }
  edges.resize(kept);
  return edges;
}

/// The text of a string of bytes or, in old files, of UTF-32.
std::string sparse_format(const NpzArchive& npz, const InputFile& file) {
  if (!npz.has("format")) {
    file.refuse(
        "this .npz holds no sparse matrix; save one with scipy.sparse.save_npz, or a dense one "
        "with numpy.save");
  }
  std::string format = npz.head("format");
  format.erase(0, format.rfind('\n') + 1);
  std::erase(format, '\0');
  if (is_one_of(format, {"csr", "csc", "coo", "bsr", "dia"})) return format;
  file.refuse(fmt::format("the sparse format {} is unknown", excerpt(format)));
}

}  // namespace

bool looks_like_npz(const InputFile& file) {
  // The name of the first member follows its length, at fixed places.
  const std::string_view bytes = file.bytes();
  return bytes.size() > 30 && bytes.starts_with("PK\x03\x04") &&
         (file.extension() == ".npz" ||
          bytes.substr(30, load<std::uint16_t>(&bytes[26])).ends_with(".npy"));
}

GraphFile read_npz(const InputFile& file, const ReadOptions& options) {
  const NpzArchive npz(file, options.monitor);
  const std::string format = sparse_format(npz, file);
  const std::vector<std::int64_t> shape = npz.list("shape", 2, 0, most_vertices);
  const std::int64_t n = shape[0];
  if (n != shape[1]) {
    file.fail(fmt::format("a graph's matrix is square, but this is {} x {}", n, shape[1]));
  }
  const NpzMember data = npz.member("data", format == "bsr" ? 3 : 1 + (format == "dia" ? 1 : 0));
  std::vector<Edge> edges;
  if (format == "coo") {
    edges = coordinates(npz, data, n);
  } else {
    edges = format == "dia" ? diagonals(npz, data, n) : compressed_rows(npz, data, n);
  }
  if (format == "csc") {
    for (Edge& edge : edges) std::swap(edge.source, edge.target);
  }
  std::erase_if(edges, [&](const Edge& edge) {
    return std::isnan(edge.weight) || (edge.weight == 0 && options.zero == Zero::none);
  });

  GraphFile result =
      assemble(file, n, std::move(edges), {.record = {.format = GraphFormat::npz}}, options);
  const ArrayLayout& type = data.array.entries;
  if (type.kind == 'f' && type.element_bytes <= 4) {
    auto graph = std::make_shared<GraphData>(result.graph.data());
    graph->weights.float32 = true;
    result.graph = Graph(std::move(graph));
  }
  return result;
}

}  // namespace runnel::detail::io
