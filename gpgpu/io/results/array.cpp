#include "io/results/array.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <string_view>
#include <utility>

#include "core/host_memory.hpp"
#include "core/parallel.hpp"
#include "io/bytes/npy.hpp"
#include "io/results/row_writer.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::io {
namespace {

constexpr int word_bytes = sizeof(std::uint32_t);

template <typename Integer>
std::optional<std::uint32_t> to_integer_word(double value) {
  const bool fits = value >= std::numeric_limits<Integer>::min() &&
                    value <= std::numeric_limits<Integer>::max() && value == std::trunc(value);
  if (!fits) return std::nullopt;
  return std::bit_cast<std::uint32_t>(static_cast<Integer>(value));
}

std::string_view kind_name(char kind) {
  if (kind == 'f') return "float32";
  return kind == 'i' ? "int32" : "uint32";
}

bool needs_no_conversion(const NpyArray& array, char kind) {
  const ArrayLayout& entries = array.entries;
  return entries.kind == kind && entries.element_bytes == word_bytes && !entries.big_endian &&
         !array.fortran_order && entries.offset % word_bytes == 0;
}

std::vector<double> read_run(const InputFile& file, ArrayLayout entries, std::int64_t first,
                             std::int64_t last) {
  entries.offset += first * entries.element_bytes;
  entries.columns = last - first;
  std::vector<double> values(entries.columns);
  map_matrix(file, entries).read_row(0, values);
  return values;
}

std::vector<std::uint32_t> convert(const InputFile& file, const NpyArray& array, char kind,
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
      const std::optional<std::uint32_t> word = to_word(value, kind);
      if (!word) file.fail(fmt::format("the entry {} does not fit {}", value, kind_name(kind)));
      words[array.row_major_place(place)] = *word;
    }
  });
  return words;
}

}  // namespace

WordArray make_array(std::vector<std::int64_t> shape, char kind, std::vector<std::uint32_t> words) {
  const auto owner = std::make_shared<const std::vector<std::uint32_t>>(std::move(words));
  return {.shape = std::move(shape), .kind = kind, .words = *owner, .owner = owner};
}

std::optional<std::uint32_t> to_word(double value, char kind) {
  if (kind == 'i') return to_integer_word<std::int32_t>(value);
  if (kind == 'u') return to_integer_word<std::uint32_t>(value);
  const auto rounded = static_cast<float>(value);
  if (std::isinf(rounded) && !std::isinf(value)) return std::nullopt;
  return std::bit_cast<std::uint32_t>(rounded);
}

double from_word(std::uint32_t word, char kind) {
  if (kind == 'f') return std::bit_cast<float>(word);
  if (kind == 'i') return std::bit_cast<std::int32_t>(word);
  return word;
}

WordArray read_array(const std::filesystem::path& path, char kind, int threads,
                     const Monitor& monitor) {
  const InputFile file(path, monitor);
  if (!looks_like_npy(file)) file.fail("not a .npy file");
  const NpyArray array = find_npy_array(file);
  if (!needs_no_conversion(array, kind)) {
    return file.if_unchanged(
        make_array(array.shape, kind, convert(file, array, kind, threads, monitor)));
  }
  const void* const first = file.bytes().data() + array.entries.offset;
  const std::span words(static_cast<const std::uint32_t*>(first), array.entries.columns);
  return {.shape = array.shape, .kind = kind, .words = words, .owner = file.owner()};
}

void write_array(OutputFile& file, const WordArray& array, int threads, const Monitor& monitor) {
  file.append(npy_header(fmt::format("<{}4", array.kind), array.shape));
  const RowJob job{.rows = std::ssize(array.words),
                   .row_bytes = word_bytes,
                   .threads = threads,
                   .monitor = monitor};
  write_fixed_rows(file, job, [&](std::int64_t first, std::int64_t last, char* bytes) {
    std::memcpy(bytes, &array.words[first], (last - first) * word_bytes);
  });
}

void write_array(const Destination& destination, const WordArray& array, int threads,
                 const Monitor& monitor) {
  OutputFile file(destination);
  write_array(file, array, threads, monitor);
  file.commit();
}

}  // namespace runnel::detail::io
