#include "io/descriptors/match_writers.hpp"

#include <fmt/core.h>

#include <cstring>

#include "io/bytes/binary.hpp"
#include "io/bytes/fields.hpp"
#include "io/bytes/npy.hpp"
#include "io/bytes/numbers.hpp"
#include "io/bytes/text.hpp"
#include "io/results/row_writer.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::io {
namespace {

RowJob job_for(const MatchWriter& writer, const Matches& matches, std::int64_t row_bytes) {
  return {std::ssize(matches.indices) / matches.k, row_bytes, writer.threads, writer.monitor};
}

/// A line for each match: the prefix, the two indices and, between commas, the score.
void write_lines(const MatchWriter& writer, const Matches& matches, std::string_view prefix,
                 char separator) {
  constexpr std::int64_t usual_line_bytes = 32;
  const auto append = [&](std::int64_t first, std::int64_t last, std::string& text) {
    for (std::int64_t place = first * matches.k; place < last * matches.k; ++place) {
      if (matches.indices[place] < 0) continue;
      text.append(prefix).append(std::to_string(place / matches.k)) += separator;
      text += std::to_string(matches.indices[place]);
      if (separator == ',') append_number(text += ',', matches.scores[place]);
      text += '\n';
    }
  };
  const std::int64_t row_bytes = matches.k * (std::ssize(prefix) + usual_line_bytes);
  write_rows(writer.file, job_for(writer, matches, row_bytes), append);
}

/// Rows of int32. In .ivecs, each starts with its length.
void write_indices(const MatchWriter& writer, const Matches& matches, bool with_lengths) {
  const auto fill = [&](std::int64_t first, std::int64_t last, char* bytes) {
    const auto put = [&](std::int64_t value) {
      store(bytes, static_cast<std::int32_t>(value));
      bytes += sizeof(std::int32_t);
    };
    for (std::int64_t query = first; query < last; ++query) {
      if (with_lengths) put(matches.k);
      for (std::int64_t j = 0; j < matches.k; ++j) put(matches.indices[query * matches.k + j]);
    }
  };
  const std::int64_t row_bytes = (matches.k + (with_lengths ? 1 : 0)) * sizeof(std::int32_t);
  write_fixed_rows(writer.file, job_for(writer, matches, row_bytes), fill);
}

std::string npy_header_for(std::string_view type, const Matches& matches) {
  return npy_header(type, {std::ssize(matches.indices) / matches.k, matches.k});
}

}  // namespace

std::optional<MatchFormat> match_format_of(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".csv") return MatchFormat::csv;
  if (extension == ".npy") return MatchFormat::npy;
  if (extension == ".ivecs") return MatchFormat::ivecs;
  if (extension == ".txt") return MatchFormat::colmap;
  return std::nullopt;
}

std::string image_name_of(const std::filesystem::path& path) {
  const bool is_zipped = lower_case(path.extension().string()) == ".gz";
  return (is_zipped ? path.stem() : path).stem().string();
}

void check_colmap_name(std::string_view image_name) {
  if (image_name.find_first_of(" \t\r\n\v\f") == std::string_view::npos) return;
  throw UnsupportedError(
      fmt::format("COLMAP's match list cannot hold an image name with a space in it, such as {}",
                  excerpt(image_name)),
      {{"output-format", "csv"}});
}

void MatchWriter::write(MatchFormat format, const Matches& matches, const ImagePair& names) const {
  switch (format) {
    case MatchFormat::csv:
      file.append(fmt::format("{}\n", match_csv_header));
      write_lines(*this, matches, "", ',');
      break;
    case MatchFormat::npy:
      file.append(npy_header_for("<i4", matches));
      write_indices(*this, matches, false);
      break;
    case MatchFormat::ivecs: write_indices(*this, matches, true); break;
    case MatchFormat::colmap:
      file.append(fmt::format("{} {}\n", names.query, names.train));
      write_lines(*this, matches, "", ' ');
      file.append("\n");
      break;
  }
}

void MatchWriter::write_named_rows(const Matches& matches, const ImagePair& names) const {
  const std::string prefix = fmt::format("{},{},", csv_field(guard_formula(names.query)),
                                         csv_field(guard_formula(names.train)));
  write_lines(*this, matches, prefix, ',');
}

void MatchWriter::write_scores(const Matches& matches) const {
  const std::int64_t row_bytes = matches.k * sizeof(double);
  file.append(npy_header_for("<f8", matches));
  write_fixed_rows(file, job_for(*this, matches, row_bytes),
                   [&](std::int64_t first, std::int64_t last, char* bytes) {
                     std::memcpy(bytes, &matches.scores[first * matches.k],
                                 (last - first) * row_bytes);
                   });
}

}  // namespace runnel::detail::io
