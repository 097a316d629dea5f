// Tells the formats of descriptors apart, and reads the binary ones.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/host_memory.hpp"
#include "core/parallel.hpp"
#include "io/bytes/binary.hpp"
#include "io/bytes/npy.hpp"
#include "io/bytes/text.hpp"
#include "io/descriptors/descriptor_text.hpp"
#include "runnel/match_io.hpp"
#include "runnel/monitor.hpp"

namespace runnel {
namespace detail::io {
namespace {

/// Descriptors over the rows, with the file's name in their errors.
Descriptors adopt(const InputFile& file, const Array& rows) {
  try {
    return Descriptors(rows);
  } catch (const InputError& error) {
    file.fail(error.what());
  }
}

/// Descriptors in new memory, which fill(row, values) fills a row at a time.
template <typename T, typename Fill>
Descriptors copy_rows_as(const InputFile& file, std::int64_t count, std::int64_t dimension,
                         const Monitor& monitor, Fill fill) {
  const std::int64_t size = count * dimension;
  require_host_memory(file.name(), static_cast<double>(size) * sizeof(T));
  std::vector<T> values(size);
  const std::int64_t rows_between_reports = rows_per_task(dimension);
  for (std::int64_t row = 0; size > 0 && row < count; ++row) {
    if (row % rows_between_reports == 0) {
      report_progress(monitor, "reading", static_cast<double>(row) / static_cast<double>(count));
    }
    fill(row, std::span(values).subspan(row * dimension, dimension));
  }
  return adopt(file, Array({count, dimension}, std::move(values)));
}

/// The array where it lies if it is made of rows of T, and otherwise a copy that is.
template <typename T>
Descriptors take_array(const InputFile& file, const ArrayLayout& layout, const Monitor& monitor) {
  const char* const first = file.bytes().data() + layout.offset;
  const bool is_native = layout.element_bytes == sizeof(T) && !layout.big_endian &&
                         (layout.kind == 'f') == std::is_floating_point_v<T>;
  if (is_native && !layout.column_major &&
      reinterpret_cast<std::uintptr_t>(first) % alignof(T) == 0) {
    return adopt(file, Array(const_cast<char*>(first), element_type_of<T>,
                             {layout.rows, layout.columns}, {}, {}, file.owner()));
  }
  const Matrix matrix = map_matrix(file, layout);
  std::vector<double> wide(layout.rows > 0 ? layout.columns : 0);
  const auto convert = [&](std::int64_t row, std::span<T> values) {
    matrix.read_row(row, wide);
    std::ranges::copy(wide, values.begin());
  };
  return copy_rows_as<T>(file, layout.rows, layout.columns, monitor, convert);
}

Descriptors read_npy_rows(const InputFile& file, const Monitor& monitor) {
  const NpyArray array = find_npy_array(file);
  if (array.shape == std::vector<std::int64_t>{0}) return {};
  if (array.shape.size() != 2) {
    file.fail(fmt::format("descriptors are the rows of an array of 2 dimensions, but this has {}",
                          array.shape.size()));
  }
  const ArrayLayout layout = array.matrix();
  if (layout.element_bytes == 1 && layout.kind != 'i') {
    return take_array<std::uint8_t>(file, layout, monitor);
  }
  const bool fits_float32 = layout.element_bytes <= (layout.kind == 'f' ? 4 : 2);
  return fits_float32 ? take_array<float>(file, layout, monitor)
                      : take_array<double>(file, layout, monitor);
}

/// .fbin and .u8bin: the count and the dimension as uint32, and then the rows.
template <typename T>
Descriptors read_bin(const InputFile& file, const Monitor& monitor) {
  constexpr std::int64_t header_bytes = 8;
  if (file.size() < header_bytes) file.fail("the file is cut short within its header of 8 bytes");
  const ArrayLayout layout{.offset = header_bytes,
                           .rows = load<std::uint32_t>(file.bytes().data()),
                           .columns = load<std::uint32_t>(file.bytes().data() + 4),
                           .kind = std::is_floating_point_v<T> ? 'f' : 'u',
                           .element_bytes = sizeof(T)};
  const std::int64_t held = file.size() - header_bytes;
  const std::int64_t row_bytes = layout.columns * layout.element_bytes;
  const double promised = static_cast<double>(layout.rows) * static_cast<double>(row_bytes);
  if (promised != static_cast<double>(held)) {
    file.fail(fmt::format(
        "the header promises {} rows of {} bytes, but {} bytes follow{}", layout.rows, row_bytes,
        held,
        promised > static_cast<double>(held)
            ? fmt::format("; the file is cut short at row {} (counting from 0)", held / row_bytes)
            : ""));
  }
  return take_array<T>(file, layout, monitor);
}

/// .fvecs and .bvecs: each row starts with its dimension, as int32.
template <typename T>
Descriptors read_vecs(const InputFile& file, const Monitor& monitor) {
  constexpr std::int64_t prefix_bytes = 4;
  if (file.size() == 0) return {};
  if (file.size() < prefix_bytes) file.fail("the file is cut short at row 0");
  const std::int64_t dimension = load<std::int32_t>(file.bytes().data());
  if (dimension < 1) file.fail(fmt::format("row 0 gives its dimension as {}", dimension));

  const std::int64_t row_bytes = prefix_bytes + dimension * static_cast<std::int64_t>(sizeof(T));
  const std::int64_t count = file.size() / row_bytes;
  const auto find_values = [&](std::int64_t row) {
    const char* const start = file.bytes().data() + row * row_bytes;
    if (const std::int64_t own = load<std::int32_t>(start); own != dimension) {
      file.fail(fmt::format("row {} (counting from 0) gives its dimension as {}, and row 0 as {}",
                            row, own, dimension));
    }
    return start + prefix_bytes;
  };
  Descriptors rows =
      copy_rows_as<T>(file, count, dimension, monitor, [&](std::int64_t row, std::span<T> values) {
        std::memcpy(values.data(), find_values(row), values.size_bytes());
      });
  if (const std::int64_t left = file.size() % row_bytes; left > 0) {
    if (left >= prefix_bytes) find_values(count);
    file.fail(fmt::format("the file is cut short: row {} (counting from 0) has {} of its {} bytes",
                          count, left, row_bytes));
  }
  return rows;
}

DescriptorFile read_any(const InputFile& file, const Monitor& monitor) {
  if (looks_like_npy(file)) return {read_npy_rows(file, monitor), {}, "npy"};
  const std::string& extension = file.extension();
  if (extension == ".fvecs") return {read_vecs<float>(file, monitor), {}, "fvecs"};
  if (extension == ".bvecs") return {read_vecs<std::uint8_t>(file, monitor), {}, "bvecs"};
  if (extension == ".fbin") return {read_bin<float>(file, monitor), {}, "fbin"};
  if (extension == ".u8bin") return {read_bin<std::uint8_t>(file, monitor), {}, "u8bin"};

  if (file.size() == 0) {
    if (is_one_of(extension, {".csv", ".tsv"})) return {{}, {}, "csv"};
    file.fail("the file is empty");
  }
  file.refuse_encoded();
  if (extension == ".npy") file.fail("the file does not start as .npy does; it may be cut short");
  file.require_text("nor .npy, and its name does not end in .fvecs, .bvecs, .fbin or .u8bin");
  return read_descriptor_text(file, monitor);
}

}  // namespace
}  // namespace detail::io

DescriptorFile read_descriptors(const std::filesystem::path& path, const Monitor& monitor) {
  report_progress(monitor, "reading", 0);
  const detail::io::InputFile file(path, monitor);
  DescriptorFile result = file.if_unchanged(detail::io::read_any(file, monitor));
  report_progress(monitor, "reading", 1);
  return result;
}

}  // namespace runnel
