#include "common/kernel_elements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/host_memory.hpp"
#include "runnel/error.hpp"

namespace runnel::common {
namespace {

using detail::stream::to_string;

constexpr int matrix_side = 4;

bool is_matrix(const Field& field) {
  return field.type == "mat4";
}

/// Whether the elements and their one array are the same words in the same order.
bool is_plain(const StreamType& type) {
  return type.fields.size() == 1 && !is_matrix(type.fields.front());
}

/// The array's shape, less the field's own axes.
Extents stream_axes(const std::string& name, const Field& field, const Extents& shape) {
  const Extents own = field_axes(field);
  if (shape.size() < own.size() || !std::equal(own.rbegin(), own.rend(), shape.rbegin())) {
    throw InputError(fmt::format("'{}' is of type {}, so its shape must be (..., {}), not {}", name,
                                 field.type, fmt::join(own, ", "), to_string(shape)));
  }
  if (shape.size() - own.size() > most_stream_axes) {
    throw InputError(fmt::format("'{}' has shape {}, but a stream has at most {} axes", name,
                                 to_string(shape), most_stream_axes));
  }
  return {shape.begin(), shape.end() - std::ssize(own)};
}

}  // namespace

std::vector<std::uint32_t> allocate_words(std::string_view name, std::int64_t count) {
  detail::require_memory(name, "on the host", static_cast<double>(count) * sizeof(std::uint32_t),
                         detail::available_host_bytes());
  return std::vector<std::uint32_t>(count);
}

std::string field_name(const std::string& parameter, const Field& field) {
  return field.name.empty() ? parameter : parameter + "." + field.name;
}

Extents field_axes(const Field& field) {
  if (is_matrix(field)) return {matrix_side, matrix_side};
  return field.words == 1 ? Extents{} : Extents{field.words};
}

std::vector<int> word_places(const Field& field) {
  std::vector<int> places(field.words);
  for (int entry = 0; entry < field.words; ++entry) {
    const int transposed = entry % matrix_side * matrix_side + entry / matrix_side;
    places[entry] = field.first_word + (is_matrix(field) ? transposed : entry);
  }
  return places;
}

Extents shared_extents(const std::string& parameter, const StreamType& type,
                       const std::vector<WordArray>& arrays) {
  Extents common;
  std::string common_name;
  for (std::size_t index = 0; index < arrays.size(); ++index) {
    const std::string name = field_name(parameter, type.fields[index]);
    const Extents extents = stream_axes(name, type.fields[index], arrays[index].shape);
    if (extents.empty()) continue;
    if (!common.empty() && extents != common) {
      throw InputError(fmt::format("'{}' has {} elements, but '{}' has {}", name,
                                   to_string(extents), common_name, to_string(common)));
    }
    common = extents;
    common_name = name;
  }
  return common;
}

Elements join_fields(const std::string& parameter, const StreamType& type,
                     const std::vector<WordArray>& arrays) {
  const Extents extents = shared_extents(parameter, type, arrays);
  if (is_plain(type)) return {extents, arrays.front().words, arrays.front().owner};

  const std::int64_t count = count_of(extents);
  const std::int64_t width = std::ssize(type.layout);
  const auto words =
      std::make_shared<std::vector<std::uint32_t>>(allocate_words(parameter, count * width));
  for (std::size_t index = 0; index < arrays.size(); ++index) {
    const Field& field = type.fields[index];
    const std::span<const std::uint32_t> entries = arrays[index].words;
    const std::int64_t step = std::ssize(entries) == field.words ? 0 : field.words;
    const std::vector<int> places = word_places(field);
    for (std::int64_t element = 0; element < count; ++element) {
      for (int entry = 0; entry < field.words; ++entry) {
        (*words)[element * width + places[entry]] = entries[element * step + entry];
      }
    }
  }
  return {extents, *words, words};
}

WordArray extract_field(const Elements& elements, const StreamType& type, const Field& field) {
  Extents shape = elements.extents;
  for (const std::int64_t side : field_axes(field)) shape.push_back(side);
  const char kind = type.layout[field.first_word];
  if (is_plain(type)) return {shape, kind, elements.words, elements.owner};

  const std::int64_t count = count_of(elements.extents);
  const std::int64_t width = std::ssize(type.layout);
  const std::vector<int> places = word_places(field);
  std::vector<std::uint32_t> entries = allocate_words("the output", count * field.words);
  for (std::int64_t element = 0; element < count; ++element) {
    for (int entry = 0; entry < field.words; ++entry) {
      entries[element * field.words + entry] = elements.words[element * width + places[entry]];
    }
  }
  return detail::io::make_array(shape, kind, std::move(entries));
}

}  // namespace runnel::common
