// Running another program, and a folder for the files that pass to and from it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace runnel::detail {

/// A new folder in the system's place for temporary files, removed with all that is in it.
class ScratchFolder {
 public:
  /// Throws OutputError.
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] std::filesystem::path operator/(const std::string& name) const {
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

/// Runs the program whose path is the first word, with its standard output sent to a file. Returns
/// its exit status, or -1 if it did not start or was killed.
[[nodiscard]] int run_program(std::vector<std::string> words, const std::filesystem::path& output);

}  // namespace runnel::detail
