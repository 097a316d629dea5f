#include "runnel/array_io.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <string_view>
#include <utility>

#include "core/host_memory.hpp"
#include "core/parallel.hpp"
#include "core/strides.hpp"
#include "io/bytes/npy.hpp"
#include "io/results/row_writer.hpp"
#include "runnel/monitor.hpp"

namespace runnel {
namespace detail::io {
namespace {

constexpr int word_bytes = sizeof(std::uint32_t);

template <typename Integer>
std::optional<std::uint32_t> to_integer_word(double value) {
  const bool fits = value >= std::numeric_limits<Integer>::min() &&
                    value <= std::numeric_limits<Integer>::max() && value == std::trunc(value);
  if (!fits) return std::nullopt;
  return std::bit_cast<std::uint32_t>(static_cast<Integer>(value));
}

/// NumPy's name for the type, whose first letter is its kind.
std::string_view numpy_name(ElementType type) {
  if (type == ElementType::f32) return "float32";
  if (type == ElementType::i32) return "int32";
  if (type == ElementType::u32) return "uint32";
  throw InputError(fmt::format("a word is f32, i32 or u32, not {}", runnel::to_string(type)));
}

bool needs_no_conversion(const NpyArray& array, ElementType type) {
  const ArrayLayout& entries = array.entries;
  return entries.kind == numpy_name(type).front() && entries.element_bytes == word_bytes &&
         !entries.big_endian && !array.fortran_order && entries.offset % word_bytes == 0;
}

std::vector<double> read_run(const InputFile& file, ArrayLayout entries, std::int64_t first,
                             std::int64_t last) {
  entries.offset += first * entries.element_bytes;
  entries.columns = last - first;
  std::vector<double> values(entries.columns);
  map_matrix(file, entries).read_row(0, values);
  return values;
}

std::vector<std::uint32_t> convert(const InputFile& file, const NpyArray& array, ElementType type,
                                   int threads, const Monitor& monitor) {
  constexpr std::int64_t task_entries = 1 << 14;
  const std::int64_t count = array.entries.columns;
  require_host_memory(file.name(), static_cast<double>(count) * word_bytes);
  std::vector<std::uint32_t> words(count);
  parallel_for(threads, count, task_entries, [&](std::int64_t first, std::int64_t last) {
    throw_if_stopped(monitor);
    const std::vector<double> values = read_run(file, array.entries, first, last);
    for (std::int64_t place = first; place < last; ++place) {
      const double value = values[place - first];
      const std::optional<std::uint32_t> word = to_word(value, type);
      if (!word) file.fail(fmt::format("the entry {} does not fit {}", value, numpy_name(type)));
      words[array.row_major_place(place)] = *word;
    }
  });
  return words;
}

}  // namespace
}  // namespace detail::io

std::optional<std::uint32_t> to_word(double value, ElementType type) {
  if (type == ElementType::i32) return detail::io::to_integer_word<std::int32_t>(value);
  if (type == ElementType::u32) return detail::io::to_integer_word<std::uint32_t>(value);
  const auto rounded = static_cast<float>(value);
  if (std::isinf(rounded) && !std::isinf(value)) return std::nullopt;
  return std::bit_cast<std::uint32_t>(rounded);
}

Array array_of_words(ElementType type, const Extents& extents, std::vector<std::uint32_t> words) {
  std::ignore = detail::io::numpy_name(type);
  const Array bits(extents, std::move(words));
  return {bits.data(), type, extents, {}, {}, bits.owner()};
}

Array read_array(const std::filesystem::path& path, ElementType type, int threads,
                 const Monitor& monitor) {
  using namespace detail::io;
  const InputFile file(path, monitor);
  if (!looks_like_npy(file)) file.fail("not a .npy file");
  const NpyArray array = find_npy_array(file);
  if (!needs_no_conversion(array, type)) {
    return file.if_unchanged(
        array_of_words(type, array.shape, convert(file, array, type, threads, monitor)));
  }
  char* const first = const_cast<char*>(file.bytes().data()) + array.entries.offset;
  return {first, type, array.shape, {}, {}, file.owner()};
}

void write_array(OutputFile& file, const Array& array, int threads, const Monitor& monitor) {
  using namespace detail::io;
  if (!array.place().is_host() || !detail::is_row_major(array.extents(), array.strides())) {
    throw InputError("an array is written from the host, in row-major order without gaps");
  }
  file.append(npy_header(fmt::format("<{}4", numpy_name(array.type()).front()), array.extents()));
  const RowJob job{
      .rows = array.size(), .row_bytes = word_bytes, .threads = threads, .monitor = monitor};
  write_fixed_rows(file, job, [&](std::int64_t first, std::int64_t last, char* bytes) {
    std::memcpy(bytes, static_cast<const char*>(array.data()) + first * word_bytes,
                (last - first) * word_bytes);
  });
}

void write_array(const Destination& destination, const Array& array, int threads,
                 const Monitor& monitor) {
  OutputFile file(destination);
  write_array(file, array, threads, monitor);
  file.commit();
}

}  // namespace runnel
