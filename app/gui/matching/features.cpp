#include "gui/matching/features.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/wording.hpp"
#include "gui/shell/file_dialog.hpp"
#include "io/bytes/text.hpp"
#include "runnel/error.hpp"
#include "runnel/io.hpp"

namespace runnel::gui::matching {
namespace {

namespace fs = std::filesystem;
using detail::io::is_one_of;
using detail::io::lower_case;

/// OpenCV's keypoints have seven fields.
constexpr std::int64_t widest_keypoints = 7;
constexpr std::array keypoint_words{"kp", "kps", "kpts", "keypoints"};

/// A file of rows, which may be descriptors or keypoints.
struct Table {
  fs::path path;
  DescriptorFile content;

  [[nodiscard]] std::int64_t rows() const { return content.descriptors.count(); }
  [[nodiscard]] std::int64_t columns() const { return content.descriptors.dimension(); }
};

Table read_table(const fs::path& path, const Monitor& monitor) {
  return {path, read_descriptors(path, monitor)};
}

/// "box_sift" and "u8" for "box_sift_u8". The first is empty if there is only one word.
std::pair<std::string, std::string> split_last_word(const std::string& stem) {
  const std::size_t gap = stem.find_last_of("_-.");
  return {stem.substr(0, gap == std::string::npos ? 0 : gap), lower_case(stem.substr(gap + 1))};
}

bool is_named_as_keypoints(const fs::path& path) {
  return std::ranges::count(keypoint_words, split_last_word(path.stem().string()).second) > 0;
}

/// "box_sift_u8", "box_sift" and "box": without more and more words that only say what kind of
/// descriptors these are.
std::vector<std::string> stems_of(const fs::path& descriptors) {
  std::vector<std::string> stems{descriptors.stem().string()};
  while (true) {
    const auto [rest, word] = split_last_word(stems.back());
    if (rest.empty() ||
        !is_one_of(word, {"u8", "f32", "f64", "des", "desc", "descriptors", "features", "sift",
                          "rootsift", "surf", "orb", "akaze", "brisk", "superpoint"})) {
      return stems;
    }
    stems.push_back(rest);
  }
}

std::vector<fs::path> likely_keypoints(const fs::path& descriptors) {
  std::vector<fs::path> paths;
  for (const std::string& stem : stems_of(descriptors)) {
    for (const char* const word : keypoint_words) {
      for (const char* const extension : {"npy", "csv"}) {
        for (const char gap : {'_', '.', '-'}) {
          paths.push_back(descriptors.parent_path() /
                          fmt::format("{}{}{}.{}", stem, gap, word, extension));
        }
      }
    }
  }
  return paths;
}

/// Beside the descriptors, or in a folder "images" beside theirs.
std::vector<fs::path> likely_images(const fs::path& descriptors) {
  const FileType images = file_type_of(Part::image);
  const fs::path folder = descriptors.parent_path();
  std::vector<fs::path> paths;
  for (const fs::path& place : {folder, folder / ".." / "images"}) {
    for (const std::string& stem : stems_of(descriptors)) {
      if (is_of_type(stem, images)) paths.push_back(place / stem);
      for (const std::string& extension : images.extensions) {
        paths.push_back(place / (stem + extension));
      }
    }
  }
  return paths;
}

void set_descriptors(Side& side, Table table) {
  side = {.name = table.path.filename().string(),
          .descriptors = std::move(table.content.descriptors),
          .keypoints = std::move(table.content.keypoints)};
  side.origin(Part::descriptors).path = table.path;
  if (!side.keypoints.empty()) side.origin(Part::keypoints).path = table.path;
}

void require_descriptors(const Side& side, const fs::path& file) {
  if (side.is_from_file()) return;
  throw InputError(fmt::format("{}: open the descriptors that it belongs to first, or with it",
                               file.filename().string()));
}

void set_keypoints(Side& side, const Table& table) {
  require_descriptors(side, table.path);
  const std::string name = table.path.filename().string();
  if (table.rows() != side.descriptors.count()) {
    throw InputError(fmt::format("{} has {}, but {} has {}", name,
                                 counted(table.rows(), "keypoint", "keypoints"), side.name,
                                 counted(side.descriptors.count(), "descriptor", "descriptors")));
  }
  if (table.rows() > 0 && table.columns() < 2) {
    throw InputError(name + ": keypoints need two columns, x and y");
  }
  std::vector<Keypoint> keypoints = table.content.keypoints;
  std::vector<double> values(table.columns());
  for (std::int64_t row = std::ssize(keypoints); row < table.rows(); ++row) {
    table.content.descriptors.read_row(row, values);
    keypoints.push_back({static_cast<float>(values[0]), static_cast<float>(values[1])});
    if (!std::isfinite(keypoints.back().x) || !std::isfinite(keypoints.back().y)) {
      throw InputError(
          fmt::format("{}: row {} (counting from 0) is no place in an image", name, row));
    }
  }
  side.keypoints = std::move(keypoints);
  side.origin(Part::keypoints) = {table.path};
}

void set_image(Side& side, const fs::path& path, const Monitor& monitor) {
  require_descriptors(side, path);
  side.photo = std::make_shared<const Photo>(Photo::read(path, monitor));
  side.origin(Part::image) = {path};
}

/// Fills what a side lacks from files named after its descriptors.
void find_companions(Side& side, Opened& opened, const Monitor& monitor) {
  const fs::path descriptors = side.origin(Part::descriptors).path;
  const auto find = [&](Part part, const std::vector<fs::path>& paths, const auto& take) {
    const auto path = std::ranges::find_if(paths, [&](const fs::path& candidate) {
      std::error_code ignored;
      return candidate != descriptors && fs::is_regular_file(candidate, ignored);
    });
    if (path == paths.end()) return;
    try {
      take(*path);
      side.origin(part).was_found = true;
      opened.found.push_back(path->filename().string());
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      opened.warnings.push_back(fmt::format("{}, so it is left out.", error.what()));
    }
  };
  if (side.keypoints.empty()) {
    find(Part::keypoints, likely_keypoints(descriptors),
         [&](const fs::path& path) { set_keypoints(side, read_table(path, monitor)); });
  }
  if (!side.photo) {
    find(Part::image, likely_images(descriptors),
         [&](const fs::path& path) { set_image(side, path, monitor); });
  }
}

void warn_of_strays(Opened& opened) {
  for (const Side& side : opened.sides) {
    if (!side.photo) continue;
    const std::int64_t strays = std::ranges::count_if(side.keypoints, [&](Keypoint point) {
      return point.x < -1 || point.y < -1 ||
             point.x > static_cast<float>(side.photo->width() + 1) ||
             point.y > static_cast<float>(side.photo->height() + 1);
    });
    if (strays == 0) continue;
    opened.warnings.push_back(fmt::format(
        "{} of {} outside {}, which may be the wrong image or a resized one.",
        counted(strays, "keypoint", "keypoints"), side.name + (strays == 1 ? " lies" : " lie"),
        side.origin(Part::image).path.filename().string()));
  }
}

bool dimensions_clash(const Sides& sides) {
  const std::int64_t query = sides[0].descriptors.dimension();
  const std::int64_t train = sides[1].descriptors.dimension();
  return query != train && query > 0 && train > 0;
}

void check_dimensions(const Sides& sides) {
  if (!dimensions_clash(sides)) return;
  throw InputError(fmt::format("{} has descriptors of dimension {}, and {} of dimension {}",
                               sides[0].name, sides[0].descriptors.dimension(), sides[1].name,
                               sides[1].descriptors.dimension()));
}

bool reads_as_graph(const fs::path& path, const Monitor& monitor) {
  try {
    return read_graph(path, {.monitor = monitor}).graph.vertex_count() > 0;
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    // A graph that needs an option to be read is a graph all the same.
    return !error.remedies().empty();
  }
}

/// Whether a file that came alone is a graph. One that could be either is taken for a graph only
/// while no descriptors are open.
bool is_graph(const fs::path& path, const Sides& before, const Monitor& monitor) {
  const std::string name = path.string();
  if (!fs::is_regular_file(path)) return false;
  if (is_of_type(name, {"", {".gr", ".mtx", ".edges", ".bin", ".u8"}})) return true;
  if (!is_of_type(name, {"", {".csv", ".tsv", ".txt", ".dat", ".npy"}})) return false;
  try {
    const Table table = read_table(path, monitor);
    const bool has_its_shape = table.columns() <= 3 || table.columns() == table.rows();
    if (!has_its_shape || !table.content.keypoints.empty() || is_named_as_keypoints(path) ||
        before[0].is_from_file() || before[1].is_from_file()) {
      return false;
    }
  } catch (const InputError&) {
    return reads_as_graph(path, monitor);
  }
  return reads_as_graph(path, monitor);
}

struct SortedFiles {
  std::vector<Table> descriptors;
  std::vector<Table> keypoints;
  std::vector<fs::path> images;
};

SortedFiles sort_files(const Sides& before, std::span<const fs::path> files,
                       const Monitor& monitor) {
  SortedFiles sorted;
  std::vector<Table> tables;
  std::int64_t widest = before[0].is_from_file() ? before[0].descriptors.dimension() : 0;
  for (const fs::path& file : files) {
    if (is_of_type(file.string(), file_type_of(Part::image))) {
      sorted.images.push_back(file);
    } else {
      widest = std::max(widest, tables.emplace_back(read_table(file, monitor)).columns());
    }
  }
  for (Table& table : tables) {
    const bool is_narrow = table.columns() >= 2 && table.columns() <= widest_keypoints;
    const bool is_keypoints =
        is_named_as_keypoints(table.path) ||
        (is_narrow && (widest > widest_keypoints || sorted.descriptors.size() == 2));
    (is_keypoints ? sorted.keypoints : sorted.descriptors).push_back(std::move(table));
  }
  for (const auto& [count, kind] : {std::pair{sorted.descriptors.size(), "files of descriptors"},
                                    std::pair{sorted.keypoints.size(), "files of keypoints"},
                                    std::pair{sorted.images.size(), "images"}}) {
    if (count > 2) throw InputError(fmt::format("these are {} {}, for two sides", count, kind));
  }
  return sorted;
}

/// For a file that is the only one of its kind: the side that it suits better, or else the query.
template <typename Merit>
Side& better_side(Sides& sides, Merit merit) {
  return sides[sides[1].is_from_file() && merit(sides[1]) > merit(sides[0]) ? 1 : 0];
}

void add_keypoints(Sides& sides, const std::vector<Table>& tables) {
  for (std::size_t index = 0; index < tables.size(); ++index) {
    const Table& table = tables[index];
    const auto merit = [&](const Side& side) {
      return std::pair{side.descriptors.count() == table.rows(), side.keypoints.empty()};
    };
    set_keypoints(tables.size() == 2 ? sides[index] : better_side(sides, merit), table);
  }
}

void add_images(Sides& sides, const std::vector<fs::path>& images, const Monitor& monitor) {
  for (std::size_t index = 0; index < images.size(); ++index) {
    const fs::path& image = images[index];
    const auto merit = [&](const Side& side) {
      return std::pair{std::ranges::count(stems_of(side.name), image.stem().string()) > 0 ||
                           fs::path(side.name).stem() == image.filename(),
                       !side.photo};
    };
    set_image(images.size() == 2 ? sides[index] : better_side(sides, merit), image, monitor);
  }
}

}  // namespace

bool is_complete(const Sides& sides) {
  return !sides[0].name.empty() && !sides[1].name.empty();
}

bool looks_binary(const Sides& sides) {
  constexpr std::int64_t orb_bytes = 32;
  constexpr std::int64_t akaze_bytes = 61;
  return std::ranges::all_of(sides, [](const Side& side) {
    const std::int64_t bytes = side.descriptors.dimension();
    return (bytes == orb_bytes || bytes == akaze_bytes) && side.descriptors.all_bytes();
  });
}

std::vector<fs::path> files_of(const Sides& sides) {
  std::vector<fs::path> files;
  for (const Side& side : sides) {
    for (const Origin& origin : side.origins) {
      if (!origin.path.empty()) files.push_back(origin.path);
    }
  }
  return files;
}

FileType file_type_of(Part part) {
  if (part == Part::image) return {"Images", {".png", ".jpg", ".jpeg", ".pgm", ".ppm", ".bmp"}};
  if (part == Part::keypoints) return {"Keypoints", {".npy", ".csv", ".tsv", ".txt"}};
  return {"Descriptors",
          {".npy", ".fvecs", ".bvecs", ".fbin", ".u8bin", ".key", ".sift", ".txt", ".csv", ".tsv"}};
}

Opened open_files(const Sides& before, std::span<const fs::path> files, const Monitor& monitor) {
  Opened opened{before};
  opened.was_graph = files.size() == 1 && is_graph(files[0], before, monitor);
  if (opened.was_graph) return opened;

  SortedFiles sorted = sort_files(before, files, monitor);
  Sides& sides = opened.sides;
  std::vector<Side*> renewed;
  if (sorted.descriptors.size() == 1 && before[0].is_from_file() != before[1].is_from_file()) {
    renewed = {&sides[before[0].is_from_file() ? 1 : 0]};
  } else if (!sorted.descriptors.empty()) {
    sides = {};
    renewed = {&sides[0], &sides[1]};
    renewed.resize(sorted.descriptors.size());
  }
  for (std::size_t index = 0; index < renewed.size(); ++index) {
    set_descriptors(*renewed[index], std::move(sorted.descriptors[index]));
  }
  check_dimensions(sides);
  add_keypoints(sides, sorted.keypoints);
  add_images(sides, sorted.images, monitor);
  for (Side* const side : renewed) find_companions(*side, opened, monitor);
  warn_of_strays(opened);
  return opened;
}

Opened open_part(const Sides& before, int side, Part part, const fs::path& file,
                 const Monitor& monitor) {
  Opened opened{before};
  Side& chosen = opened.sides[side];
  Side& other = opened.sides[1 - side];
  if (part == Part::keypoints) set_keypoints(chosen, read_table(file, monitor));
  if (part == Part::image) set_image(chosen, file, monitor);
  if (part == Part::descriptors) {
    set_descriptors(chosen, read_table(file, monitor));
    if (!other.is_from_file() || (is_complete(before) && dimensions_clash(opened.sides)))
      other = {};
    check_dimensions(opened.sides);
    find_companions(chosen, opened, monitor);
  }
  warn_of_strays(opened);
  return opened;
}

}  // namespace runnel::gui::matching
