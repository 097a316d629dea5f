#include "io/results/label_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <optional>
#include <sstream>
#include <tuple>

#include "io/bytes/npy.hpp"
#include "io/bytes/text.hpp"
#include "runnel/error.hpp"
#include "runnel/output.hpp"

namespace runnel::detail::io {
namespace {

/// A stored format: a word for each side, which is a fingerprint or one of these.
constexpr const char* stamp_attribute = "user.runnel.labels";
constexpr std::string_view stamp_no_file = "none";
constexpr std::string_view stamp_borrowed = "borrowed";

/// What a file with a label file's name is to the old result.
enum class Kinship {
  unrelated,  ///< It may stay beside any matrix.
  adopted,    ///< It serves as the labels, but the user made it or changed it.
  own,        ///< It was written with the matrix.
};

struct TextDigest {
  std::int64_t bytes = 0;
  uLong checksum = 0;
  std::int64_t lines = 0;
  bool has_carriage_return = false;
  char last = 0;

  void add(std::string_view text) {
    if (text.empty()) return;
    bytes += std::ssize(text);
    checksum = crc32_z(checksum, reinterpret_cast<const Bytef*>(text.data()), text.size());
    lines += std::ranges::count(text, '\n');
    has_carriage_return |= text.find('\r') != std::string_view::npos;
    last = text.back();
  }

  [[nodiscard]] std::string fingerprint() const {
    return bytes == 0 ? "" : fmt::format("{}:{:08x}", bytes, checksum);
  }
};

struct FoundFile {
  std::filesystem::path path;
  bool exists = false;
  struct statx status{};
  TextDigest text;  ///< Empty unless it is a regular file that can be read.
};

FoundFile look_at(const std::filesystem::path& path) {
  FoundFile file{.path = path};
  file.exists =
      ::statx(AT_FDCWD, path.c_str(), 0, STATX_BASIC_STATS | STATX_BTIME, &file.status) == 0;
  return file;
}

FoundFile read_label_file(const std::filesystem::path& path) {
  FoundFile file = look_at(path);
  if (!file.exists || !S_ISREG(file.status.stx_mode)) return file;
  std::ifstream stream(path, std::ios::binary);
  for (std::string block(1 << 16, '\0'); stream;) {
    stream.read(block.data(), std::ssize(block));
    file.text.add(std::string_view(block).substr(0, stream.gcount()));
  }
  return file;
}

/// Empty if there is no stamp.
std::optional<BySide<Kinship>> kinship_by_stamp(const FoundFile& matrix,
                                                const BySide<FoundFile>& files) {
  std::array<char, 256> stamp{};
  if (::getxattr(matrix.path.c_str(), stamp_attribute, stamp.data(), stamp.size() - 1) < 0) {
    return std::nullopt;
  }
  std::istringstream words(stamp.data());
  std::string word;
  BySide<Kinship> kinship{};
  for (std::size_t side = 0; side < files.size() && words >> word; ++side) {
    if (word == stamp_no_file) continue;
    kinship[side] = word == files[side].text.fingerprint() ? Kinship::own : Kinship::adopted;
  }
  return kinship;
}

/// The rows and columns of a matrix whose header is, byte for byte, one that Runnel writes.
std::optional<std::array<std::int64_t, 2>> shape_of_result(const std::filesystem::path& path) {
  std::string header(npy_header("<f4", {0, 0}).size(), '\0');
  std::ifstream(path, std::ios::binary).read(header.data(), std::ssize(header));
  std::istringstream sides(header.substr(header.find('(') + 1));
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  (sides >> rows).ignore() >> columns;
  for (const char* const type : {"<f4", "<f8", "<i4"}) {
    if (header == npy_header(type, {rows, columns})) return std::array{rows, columns};
  }
  return std::nullopt;
}

/// NumPy writes the same header, but distances have 0 on their diagonal, and predecessors -1.
bool has_diagonal_of_result(const std::filesystem::path& path) try {
  constexpr std::int64_t most_checked = 1000;
  const Matrix matrix = read_npy(InputFile(path, {}));
  for (std::int64_t i = 0; i < std::min(matrix.rows(), most_checked); ++i) {
    if (matrix.at(i, i) != matrix.at(0, 0)) return false;
  }
  return matrix.at(0, 0) == 0 || matrix.at(0, 0) == -1;
} catch (const InputError&) {
  return false;  // It has been cut short.
}

/// Whether the file was made no earlier than the matrix, and changed no later. The slack is for
/// copies, which are made one after the other.
bool is_contemporary(const FoundFile& file, const FoundFile& matrix) {
  constexpr std::int64_t slack_seconds = 60;
  const bool has_births = (file.status.stx_mask & matrix.status.stx_mask & STATX_BTIME) != 0;
  return file.status.stx_mtime.tv_sec <= matrix.status.stx_mtime.tv_sec + slack_seconds &&
         (!has_births ||
          file.status.stx_btime.tv_sec >= matrix.status.stx_btime.tv_sec - slack_seconds);
}

BySide<Kinship> kinship_by_looks(const FoundFile& matrix, const BySide<FoundFile>& files) {
  BySide<Kinship> kinship{};
  const auto shape = shape_of_result(matrix.path);
  if (!shape) return kinship;
  const auto [rows, columns] = *shape;
  const auto has_lines = [](const FoundFile& file, std::int64_t count) {
    const TextDigest& text = file.text;
    return text.bytes > 0 && text.lines + (text.last == '\n' ? 0 : 1) == count;
  };
  BySide<bool> fits{rows == columns && has_lines(files[0], rows), has_lines(files[1], rows),
                    has_lines(files[2], columns)};
  // A result has one file for both sides or a file a side, and never both kinds.
  const bool is_ambiguous = fits[0] && fits[1] && fits[2];
  if (fits[0] && !is_ambiguous) fits[1] = fits[2] = false;

  for (std::size_t side = 0; side < files.size(); ++side) {
    if (!fits[side]) continue;
    const TextDigest& text = files[side].text;
    const bool is_own = !is_ambiguous && text.last == '\n' && !text.has_carriage_return &&
                        is_contemporary(files[side], matrix) &&
                        (side > 0 || has_diagonal_of_result(matrix.path));
    kinship[side] = is_own ? Kinship::own : Kinship::adopted;
  }
  return kinship;
}

BySide<Kinship> kinship_of(const FoundFile& matrix, const BySide<FoundFile>& files) {
  if (!matrix.exists || std::ranges::none_of(files, &FoundFile::exists)) return {};
  const auto stamped = kinship_by_stamp(matrix, files);
  return stamped ? *stamped : kinship_by_looks(matrix, files);
}

/// Adds the files beside one of the output's names. New labels go beside the one that the user
/// gave.
void plan_beside(const std::filesystem::path& name, const Destination& output,
                 const BySide<std::string>& fingerprints, LabelPlan& plan) {
  BySide<FoundFile> files;
  for (std::size_t side = 0; side < files.size(); ++side) {
    files[side] = read_label_file(label_path(name, label_sides[side]));
  }
  const BySide<Kinship> kinship = kinship_of(look_at(output.path), files);

  for (std::size_t side = 0; side < files.size(); ++side) {
    const FoundFile& file = files[side];
    const std::string& wanted = fingerprints[side];
    const bool is_written = name == output.name && !wanted.empty();
    if (!file.exists || (kinship[side] == Kinship::unrelated && !is_written)) continue;
    const Destination place = locate_destination(file.path, output.inputs);

    if (!wanted.empty() && file.text.fingerprint() == wanted) {
      if (is_written) plan.borrowed[side] = kinship[side] != Kinship::own;
    } else if (kinship[side] == Kinship::own) {
      plan.outdated.push_back(weakly_canonical(place.path));
    } else {
      throw InputError(fmt::format(
          "{0}: writing {1} would {2} this file, which {3}; move it, or name another output",
          place.name, output.name, is_written ? "replace" : "remove",
          kinship[side] == Kinship::adopted ? "seems to hold labels of your own"
                                            : "does not belong to an earlier " + output.name));
    }
  }
}

std::string label_lines(const std::vector<std::string>& labels) {
  std::string text;
  for (const std::string& label : labels) {
    if (label.find_first_of("\r\n") != std::string::npos) {
      throw UnsupportedError(fmt::format("the label {} does not fit on one line", excerpt(label)),
                             {{"output-format", "csv"}});
    }
    text.append(label) += '\n';
  }
  return text;
}

}  // namespace

BySide<std::string> label_texts(const MatrixLabels& labels, bool is_subset) {
  if (!is_subset && labels.rows == labels.columns) return {label_lines(labels.rows), "", ""};
  return {"", label_lines(labels.rows), label_lines(labels.columns)};
}

std::filesystem::path label_path(std::filesystem::path matrix, std::string_view side) {
  if (matrix_format_of(matrix) == MatrixFormat::npy) matrix.replace_extension();
  return matrix += fmt::format(".{}.txt", side);
}

std::string fingerprint_of(std::string_view text) {
  TextDigest digest;
  digest.add(text);
  return digest.fingerprint();
}

LabelPlan plan_labels(const Destination& output, const BySide<std::string>& fingerprints) {
  LabelPlan plan;
  if (output.is_stream) return plan;
  plan_beside(output.name, output, fingerprints, plan);
  if (output.path != output.name) plan_beside(output.path, output, fingerprints, plan);
  // The labels beside a link may themselves be a link to those beside its target.
  std::ranges::sort(plan.outdated);
  plan.outdated.erase(std::ranges::unique(plan.outdated).begin(), plan.outdated.end());
  return plan;
}

void check_label_files(const Destination& output, const BySide<std::string>& fingerprints) {
  try {
    std::ignore = plan_labels(output, fingerprints);
  } catch (const InputError&) {
    // Another run may have been halfway through replacing them.
    const OutputLock lock(output);
    std::ignore = plan_labels(output, fingerprints);
  }
}

void stamp_labels(const OutputFile& output, const BySide<std::string>& fingerprints,
                  const LabelPlan& plan) {
  const bool is_npy = matrix_format_of(output.destination().name) == MatrixFormat::npy;
  if (output.destination().is_stream || (!is_npy && fingerprints == BySide<std::string>{})) return;
  std::string stamp;
  for (std::size_t side = 0; side < fingerprints.size(); ++side) {
    const std::string_view word = plan.borrowed[side] ? stamp_borrowed : fingerprints[side];
    stamp.append(" ").append(word.empty() ? stamp_no_file : word);
  }
  // Where the file system has no such attributes, the matrix will be judged by its looks.
  ::fsetxattr(output.descriptor(), stamp_attribute, stamp.data(), stamp.size(), 0);
}

}  // namespace runnel::detail::io
