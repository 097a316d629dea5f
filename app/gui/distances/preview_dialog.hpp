// The first rows of a file, with the choices that settle how it is read.
#pragma once

#include <optional>
#include <string>

#include "gui/distances/graph_source.hpp"
#include "gui/distances/reading_choices.hpp"
#include "gui/shell/tasks.hpp"

namespace runnel::gui {

/// The box for ReadOptions::through_zones. Says whether the user changed it.
bool zones_row(ReadOptions& options);

class PreviewDialog {
 public:
  explicit PreviewDialog(Tasks& tasks) : tasks_(tasks) {}

  void open(FileSource source);
  void close();
  /// Call it in every frame. It gives the file and its options when the user asks to open it.
  [[nodiscard]] std::optional<FileSource> draw();

 private:
  /// Has the worker fetch the first rows, and then try the options on the whole file.
  void try_options();

  // These say whether the user changed an option.
  bool draw_column_rows();
  bool draw_column_row(ColumnRole role);
  bool draw_direction_column_row();
  bool draw_format_rows();
  bool draw_text_rows();

  void draw_outcome() const;

  Tasks& tasks_;
  Task trial_;
  std::optional<FileSource> source_;  ///< Empty while the dialog is closed.
  detail::GraphPreview preview_;
  std::string outcome_;           ///< Of the last trial: the graph's size, or the reader's error.
  std::string direction_column_;  ///< The one that the last trial used, if any.
  bool is_refused_ = false;
};

}  // namespace runnel::gui
