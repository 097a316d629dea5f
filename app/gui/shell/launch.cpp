#include "gui/shell/launch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/wording.hpp"
#include "gui/shell/file_dialog.hpp"
#include "runnel/error.hpp"

namespace runnel::gui {
namespace {

std::size_t view_for(const std::filesystem::path& file, std::span<const ViewEntry> views,
                     std::size_t in_front) {
  if (is_listed(file, views.subspan(in_front, 1))) return in_front;
  for (std::size_t view = 0; view < views.size(); ++view) {
    if (is_listed(file, views.subspan(view, 1))) return view;
  }
  return 0;
}

}  // namespace

std::optional<std::size_t> find_view(std::span<const ViewEntry> views, std::string_view name) {
  const auto view = std::ranges::find(views, name, &ViewEntry::name);
  if (view == views.end()) return std::nullopt;
  return view - views.begin();
}

std::size_t named_view(std::span<const ViewEntry> views, std::string_view name) {
  if (const auto view = find_view(views, name)) return *view;
  std::vector<std::string> names;
  for (const ViewEntry& view : views) names.push_back(view.name);
  throw InputError(fmt::format("--view must be {}, not '{}'", alternatives(names), name));
}

bool is_listed(const std::filesystem::path& file, std::span<const ViewEntry> views) {
  return std::ranges::any_of(views, [&](const ViewEntry& view) {
    return std::ranges::any_of(
        view.file_types, [&](const FileType& type) { return is_of_type(file.string(), type); });
  });
}

std::vector<Delivery> route_files(std::span<const std::filesystem::path> files,
                                  std::span<const ViewEntry> views,
                                  std::optional<std::size_t> named, std::size_t in_front) {
  std::vector<Delivery> deliveries;
  for (const std::filesystem::path& file : files) {
    const bool is_recognized = named && views[*named].recognizes && views[*named].recognizes(file);
    const std::size_t view =
        is_recognized ? *named : view_for(file, views, named.value_or(in_front));
    auto delivery = std::ranges::find(deliveries, view, &Delivery::view);
    if (delivery == deliveries.end()) delivery = deliveries.insert(delivery, {.view = view});
    delivery->files.push_back(file);
    if (std::ssize(delivery->files) > views[view].most_files) {
      throw InputError(fmt::format("the {} view opens at most {} at a time", views[view].name,
                                   counted(views[view].most_files, "file", "files")));
    }
  }
  return deliveries;
}

}  // namespace runnel::gui
