#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "gui/shell/file_dialog.hpp"
#include "io/bytes/text.hpp"

namespace runnel::gui {
namespace {

using detail::io::lower_case;

std::filesystem::path home_folder() {
  const char* const home = std::getenv("HOME");
  return home != nullptr && *home == '/' ? home : "/";
}

bool is_listed_before(const FolderEntry& left, const FolderEntry& right) {
  if (left.is_folder != right.is_folder) return left.is_folder;
  const int order = strverscmp(lower_case(left.name).c_str(), lower_case(right.name).c_str());
  return order != 0 ? order < 0 : left.name < right.name;
}

}  // namespace

Folder read_folder(const std::filesystem::path& path) {
  Folder folder{.path = path};
  std::error_code error;
  std::filesystem::directory_iterator entry(path, error);
  for (; !error && entry != std::filesystem::directory_iterator(); entry.increment(error)) {
    struct stat facts{};  // Stays empty for a broken link, which is still listed.
    stat(entry->path().c_str(), &facts);
    folder.entries.push_back(
        {entry->path().filename(), S_ISDIR(facts.st_mode), facts.st_size, facts.st_mtime});
  }
  if (error) folder.problem = error.message();
  std::ranges::sort(folder.entries, is_listed_before);
  return folder;
}

bool is_of_type(std::string_view name, const FileType& type) {
  const std::string lower = lower_case(name);
  return std::ranges::any_of(type.extensions, [&](const std::string& extension) {
    return lower.ends_with(extension) || lower.ends_with(extension + ".gz");
  });
}

std::filesystem::path resolve_typed_path(const std::filesystem::path& folder,
                                         std::string_view typed) {
  const bool from_home = typed == "~" || typed.starts_with("~/");
  std::filesystem::path path = from_home ? home_folder().concat(typed.substr(1)) : folder / typed;
  path = path.lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

std::vector<Place> usual_places() {
  std::error_code error;
  const std::filesystem::path home = home_folder();
  std::vector<Place> places{{"Working folder", std::filesystem::current_path(error)},
                            {"Home", home},
                            {"Desktop", home / "Desktop"},
                            {"Documents", home / "Documents"},
                            {"Downloads", home / "Downloads"},
                            {"Computer", "/"}};
  std::erase_if(places, [&](const Place& place) {
    return !std::filesystem::is_directory(place.path, error);
  });
  return places;
}

}  // namespace runnel::gui
