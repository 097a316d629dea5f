#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "runnel/error.hpp"
#include "runnel/io.hpp"

namespace runnel::file_tests {

/// A fixture with an empty folder of its own. Results come back as text, so that one comparison
/// checks all of a graph or an error.
class ScratchFolder : public testing::Test {
 protected:
  explicit ScratchFolder(const std::filesystem::path& parent = testing::TempDir());
  ~ScratchFolder() override;

  [[nodiscard]] std::filesystem::path path(std::string_view name) const { return folder_ / name; }
  std::filesystem::path put(std::string_view name, std::string_view content);
  [[nodiscard]] std::string content_of(std::string_view name) const;
  /// The names in the folder, in order, with spaces between them.
  [[nodiscard]] std::string listing() const;

  /// Such as "InputError g:3: cause [option value]", with the folder left out; or "no error".
  [[nodiscard]] std::string error_of(const std::function<void()>& action) const;
  /// describe() of the graph in a file with this content, or else the error as above.
  std::string read(std::string_view content, const ReadOptions& options = {},
                   std::string_view name = "g");

 private:
  std::filesystem::path folder_;
};

/// The labels in order and then every arc, such as "a b: a>b=2".
[[nodiscard]] std::string describe(const Graph& graph);
/// Such as "1 2 / 3 inf".
[[nodiscard]] std::string describe(const Matrix& matrix);

/// Passes if `text` holds `part`.
[[nodiscard]] testing::AssertionResult holds(const std::string& text, std::string_view part);

}  // namespace runnel::file_tests
