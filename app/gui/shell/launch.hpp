// What the app was started with, which view a file goes to, and the two ways to run it.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "common/failure.hpp"
#include "gui/shell/view.hpp"
#include "runnel/error.hpp"

namespace runnel::gui {

struct PixelSize {
  int width = 0;
  int height = 0;
};

struct Launch {
  std::vector<std::filesystem::path> files;
  std::optional<std::size_t> view;  ///< An index into the table of views.
  std::optional<std::filesystem::path> screenshot;
  std::optional<PixelSize> size;
  std::optional<float> scale;
  BackendChoice choice;
  int threads = 0;
};

[[nodiscard]] std::optional<std::size_t> find_view(std::span<const ViewEntry> views,
                                                   std::string_view name);
/// For --view. Throws InputError if there is none.
[[nodiscard]] std::size_t named_view(std::span<const ViewEntry> views, std::string_view name);

/// Whether any of these views lists the file's extension.
[[nodiscard]] bool is_listed(const std::filesystem::path& file, std::span<const ViewEntry> views);

struct Delivery {
  std::size_t view = 0;
  std::vector<std::filesystem::path> files;
};

/// Shares files among the views, in order of each view's first file. A file goes to the `named`
/// view if that recognizes it or lists its extension; with none named, to the view `in_front` if
/// that lists it; and otherwise as ViewEntry::file_types says. Throws InputError if a view would
/// get more than it can open.
[[nodiscard]] std::vector<Delivery> route_files(std::span<const std::filesystem::path> files,
                                                std::span<const ViewEntry> views,
                                                std::optional<std::size_t> named,
                                                std::size_t in_front = 0);

// Both ways throw Cancelled once `stop` is requested.

class NoDisplay : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// Returns when the window is closed. Throws NoDisplay.
void run_window(const Launch& launch, const std::vector<ViewEntry>& views,
                const std::stop_token& stop);

/// Draws with no display until the view has settled, and writes the picture. If the view reports an
/// error, it writes nothing and returns that.
[[nodiscard]] std::optional<common::Failure> take_screenshot(const Launch& launch,
                                                             const std::vector<ViewEntry>& views,
                                                             const std::stop_token& stop);

}  // namespace runnel::gui
