// The two sides of a match, and how files become them.
#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gui/matching/photo.hpp"
#include "gui/shell/file_dialog.hpp"
#include "runnel/match_io.hpp"

namespace runnel::gui::matching {

enum class Part { descriptors, keypoints, image };

/// Where one part of a side came from. The path is empty if it is missing or generated.
struct Origin {
  std::filesystem::path path;
  bool was_found = false;  ///< By the name of the descriptors, and not chosen.
};

struct Side {
  std::string name;  ///< Empty until it has descriptors.
  Descriptors descriptors;
  std::vector<Keypoint> keypoints;  ///< One for each descriptor, or none.
  std::shared_ptr<const Photo> photo;
  std::array<Origin, 3> origins;

  [[nodiscard]] Origin& origin(Part part) { return origins[static_cast<int>(part)]; }
  [[nodiscard]] const Origin& origin(Part part) const { return origins[static_cast<int>(part)]; }
  [[nodiscard]] bool is_from_file() const { return !origin(Part::descriptors).path.empty(); }
};

/// The query, and the train set.
using Sides = std::array<Side, 2>;

[[nodiscard]] bool is_complete(const Sides& sides);
/// Whether the rows have the size of ORB's or AKAZE's packed bits.
[[nodiscard]] bool looks_binary(const Sides& sides);
[[nodiscard]] std::vector<std::filesystem::path> files_of(const Sides& sides);
[[nodiscard]] FileType file_type_of(Part part);

struct Opened {
  Sides sides;
  std::vector<std::string> found;     ///< The names of the files that came along.
  std::vector<std::string> warnings;  ///< Sentences.
  bool was_graph = false;             ///< The one file was a graph, so `sides` are as before.
};

/// Sorts files into descriptors, keypoints and images; of two of a kind, the first is the query's.
/// One file of descriptors completes `before`, or else begins a new pair. Keypoints and images
/// alone join `before`. Throws InputError.
[[nodiscard]] Opened open_files(const Sides& before, std::span<const std::filesystem::path> files,
                                const Monitor& monitor = {});

/// Replaces one part of one side. New descriptors that no longer suit the other side empty it.
[[nodiscard]] Opened open_part(const Sides& before, int side, Part part,
                               const std::filesystem::path& file, const Monitor& monitor = {});

// The pair that the view starts with: a made-up town from the air, and a second shot of it.

/// The second image is the first turned, shrunk, dimmed and given noise. Each one's corners are
/// found and described from its own pixels alone, in the manner of SIFT, so some have no partner
/// and some match the wrong one.
[[nodiscard]] Sides generate_pair();

}  // namespace runnel::gui::matching
