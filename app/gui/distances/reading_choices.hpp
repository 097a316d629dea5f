// What the preview of a file lets the user choose, and what each choice does to the options.
#pragma once

#include <array>
#include <exception>
#include <filesystem>
#include <optional>
#include <string>

#include "io/graphs/preview.hpp"

namespace runnel::gui {

enum class ColumnRole { source, target, weight };

inline constexpr std::array column_roles{ColumnRole::source, ColumnRole::target,
                                         ColumnRole::weight};

/// Empty if it is in doubt, or for the weight if there is none.
[[nodiscard]] std::optional<std::size_t> column_of(const detail::GraphPreview& preview,
                                                   ColumnRole role);

/// A column as ReadOptions names it: by name where that is clear, since the reader takes a number
/// for a name if some column has it.
[[nodiscard]] std::string column_option(const detail::GraphPreview& preview,
                                        std::optional<std::size_t> column);

/// Gives the role to a column of the preview, or with no column makes every edge count 1. The other
/// roles stay where the preview shows them, but one that had this column takes the role's old one.
void choose_column(ReadOptions& options, const detail::GraphPreview& preview, ColumnRole role,
                   std::optional<std::size_t> column);

/// Leaves the columns to the reader again, as when their names may have changed.
void forget_columns(ReadOptions& options);

/// Whether it is a reader's error that some choice in the preview would settle.
[[nodiscard]] bool asks_for_a_choice(const std::exception& failure);

/// A message that begins with the file's path, beginning with only its name.
[[nodiscard]] std::string without_folder(std::string message, const std::filesystem::path& file);

}  // namespace runnel::gui
