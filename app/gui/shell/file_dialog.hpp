// The file browser, and questions that need an answer before anything else.
#pragma once

#include <cstdint>
#include <ctime>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace runnel::gui {

class Settings;

struct FileType {
  std::string title;                    ///< "Benchmark runs".
  std::vector<std::string> extensions;  ///< In lower case, with the dot: ".json".
};

struct OpenRequest {
  std::string title;            ///< "Open a graph".
  std::vector<FileType> types;  ///< The browser adds "All files".
  int most_files = 1;
  std::function<void(const std::vector<std::filesystem::path>&)> on_chosen;
};

struct SaveRequest {
  std::string title;
  /// A name with no extension gets the first one of the type that is chosen.
  std::vector<FileType> types;
  std::string suggested_name;  ///< A name, or a whole path to start in its folder.
  /// The user has agreed to replace the file, if there is one.
  std::function<void(const std::filesystem::path&)> on_chosen;
};

struct Question {
  std::string title;    ///< "Discard your changes?"
  std::string text;     ///< "blur.kernel has unsaved changes."
  std::string confirm;  ///< On the button beside Cancel: "Discard".
  std::function<void()> on_confirmed;
};

/// Each call returns at once. Its callback comes in a later frame, or never if the user cancels,
/// and what it throws becomes a message.
class FileDialog {
 public:
  explicit FileDialog(Settings& settings);
  FileDialog(const FileDialog&) = delete;
  FileDialog& operator=(const FileDialog&) = delete;
  ~FileDialog();

  void open(OpenRequest request);
  void save(SaveRequest request);
  void ask(Question question);

  /// For the shell. Returns the callback that has become due, if any.
  [[nodiscard]] std::function<void()> draw();

 private:
  class Browser;
  Settings& settings_;
  std::unique_ptr<Browser> browser_;
  std::unique_ptr<Question> question_;
};

// The file system as the file browser sees it.

struct FolderEntry {
  std::string name;
  bool is_folder = false;
  std::int64_t bytes = 0;
  std::time_t modified = 0;
};

struct Folder {
  std::filesystem::path path;
  std::vector<FolderEntry> entries;  ///< Folders first, then by name, with "run9" before "run10".
  std::string problem;               ///< Why it could not be read.
};

[[nodiscard]] Folder read_folder(const std::filesystem::path& path);

/// Whether the name ends in one of the type's extensions, in any case and with or without ".gz".
[[nodiscard]] bool is_of_type(std::string_view name, const FileType& type);

/// The whole path that `typed` means in `folder`. It may begin with "~".
[[nodiscard]] std::filesystem::path resolve_typed_path(const std::filesystem::path& folder,
                                                       std::string_view typed);

struct Place {
  std::string title;
  std::filesystem::path path;
};

/// Those that exist of the working folder, the home folder and its usual children, and the root.
[[nodiscard]] std::vector<Place> usual_places();

}  // namespace runnel::gui
