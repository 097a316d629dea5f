// The graph's labels are known, so they settle what a line means: it is cut in whichever way gives
// vertices. That tells "New York Rome" from "Paris, TX", and a header from a first entry.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "io/bytes/numbers.hpp"
#include "io/bytes/text.hpp"
#include "io/graphs/label_index.hpp"
#include "io/tables/column_names.hpp"
#include "io/tables/table.hpp"
#include "runnel/io.hpp"

namespace runnel::detail::io {
namespace {

/// The one least likely to be part of a label comes first.
constexpr std::string_view list_separators = "\t;|, ";

class ListReader {
 public:
  ListReader(const InputFile& file, const Graph& graph, const ListOptions& options)
      : graph_(graph), index_(graph), options_(options), lines_(file, options.monitor) {}

  VertexList read() {
    while (lines_.next()) {
      const std::string_view line = trim(lines_.text());
      const bool is_empty = line.find_first_not_of(list_separators) == std::string_view::npos;
      if (!is_empty && wants_pairs() && width_ == 0) watch_for_commented_header(line);
      if (take_entry(line)) continue;
      if (!is_empty && !index_.is_remark(line) && !take_header(line)) fail(line);
      ++list_.skipped_lines;
    }
    if (list_.vertices.empty()) lines_.file().fail("the file names no vertex");
    return std::move(list_);
  }

 private:
  [[nodiscard]] bool wants_pairs() const { return options_.labels_per_line == 2; }
  [[nodiscard]] std::size_t last_column() const {
    return wants_pairs() ? std::max(first_, second_) : first_;
  }

  /// Adds the vertices if they all exist.
  bool take(std::initializer_list<std::string_view> labels) {
    std::array<std::int64_t, 2> vertices{};
    std::size_t count = 0;
    for (const std::string_view label : labels) {
      const std::optional<std::int64_t> vertex = index_.find(label);
      if (!vertex) return false;
      vertices[count++] = *vertex;
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (options_.zones && vertices[i] >= *options_.zones) {
        lines_.fail(fmt::format("{} is not one of the {} zones", excerpt(graph_.label(vertices[i])),
                                *options_.zones));
      }
      list_.vertices.push_back(vertices[i]);
    }
    return true;
  }

  bool take_entry(std::string_view line) {
    if (!wants_pairs() && width_ <= 1 && (take({lines_.text()}) || take({line}))) return true;
    for (std::size_t i = 0; i < list_separators.size(); ++i) {
      const bool spaced = list_separators[i] == whitespace;
      if (!spaced && line.find(list_separators[i]) == std::string_view::npos) continue;
      Fields& fields = fields_[i];
      if (!fields.split(spaced ? line : lines_.text())) continue;
      // Further words may be the rest of a label, unless the header has columns for them.
      const bool has_more = fields.filled_size() > std::max(width_, options_.labels_per_line);
      if (has_more && !wants_pairs()) continue;
      if (has_more && spaced && take_spaced_pair(line)) return true;
      if (has_more && (width_ > 0 || (spaced && !is_number(fields[2])))) continue;
      if (take_cells(fields)) return true;
    }
    return false;
  }

  bool take_cells(const Fields& cells) {
    if (cells.size() <= last_column()) return false;
    if (!(wants_pairs() ? take({cells[first_], cells[second_]}) : take({cells[first_]}))) {
      return false;
    }
    if (wants_pairs() && !has_header_ && cells.size() > 2 && index_.find(cells[2])) {
      lines_.fail(fmt::format(
          "{} holds three vertices; add a header that calls two of its columns from and to",
          excerpt(lines_.text())));
    }
    if (width_ == 0 && wants_pairs()) width_ = cells.size();
    return true;
  }

  /// Two labels that have spaces in them as well as between them.
  bool take_spaced_pair(std::string_view line) {
    std::optional<std::size_t> cut;
    for (std::size_t at = 1; at < line.size(); ++at) {
      if (!is_space(line[at]) || is_space(line[at - 1])) continue;
      if (!index_.find(line.substr(0, at)) || !index_.find(trim(line.substr(at)))) continue;
      if (cut) lines_.fail(excerpt(line) + " is more than one pair; put its labels in quotes");
      cut = at;
    }
    if (!cut) return false;
    const std::string_view left = line.substr(0, *cut);
    const std::string_view right = trim(line.substr(*cut));
    return first_ < second_ ? take({left, right}) : take({right, left});
  }

  /// By the first separator that the line has. Spaces do not part a lone label.
  std::vector<std::string> cells_of(std::string_view line) {
    for (std::size_t i = 0; i < list_separators.size(); ++i) {
      const bool spaced = list_separators[i] == whitespace;
      if (!spaced && line.find(list_separators[i]) == std::string_view::npos) continue;
      if (!fields_[i].split(spaced ? line : lines_.text())) continue;
      if (spaced && !wants_pairs() && width_ <= 1 && fields_[i].size() > 1) break;
      return {fields_[i].begin(), fields_[i].begin() + fields_[i].filled_size()};
    }
    return {std::string(line)};
  }

  void name_ends(const Heading& heading) {
    const EdgeColumns columns = choose_columns(heading, {.unweighted = true});
    first_ = columns.source;
    second_ = columns.target;
    width_ = heading.width;
    has_header_ = true;
  }

  /// A comment that names both ends is the header, unless the first pair shows it to be a sentence.
  void watch_for_commented_header(std::string_view line) {
    const bool is_remark = index_.is_remark(line);
    const std::vector<std::string> cells = cells_of(is_remark ? comment_text(line) : line);
    if (names_both_ends(cells)) {
      comment_.reset();
      if (is_remark) comment_ = Heading{lines_, cells, cells, cells.size()};
    } else if (!is_remark && comment_) {
      if (comment_->width == 2 || comment_->width == cells.size()) name_ends(*comment_);
      comment_.reset();
    }
  }

  /// A mistyped first entry must not pass for a header. So that has usual names, or no digit where
  /// every label is a number.
  bool take_header(std::string_view line) {
    if (!list_.vertices.empty() || width_ > 0) return false;
    const std::vector<std::string> cells = cells_of(line);
    const auto is_vertex = [&](const std::string& cell) { return index_.find(cell).has_value(); };
    if (std::ranges::any_of(cells, is_vertex)) return false;

    const auto named = std::ranges::find_if(cells, names_vertices);
    if (wants_pairs() && names_both_ends(cells)) {
      name_ends({lines_, cells, cells, cells.size()});
    } else if (!wants_pairs() && std::ranges::count_if(cells, names_vertices) == 1) {
      first_ = named - cells.begin();
    } else {
      // Unknown names say nothing of which columns to take, so there must be no choice.
      const bool is_spaced_title = line.find_first_of("\t;|,") == std::string_view::npos;
      return index_.all_numbers() && std::ranges::none_of(line, is_digit) &&
             (is_spaced_title || cells.size() <= options_.labels_per_line);
    }
    width_ = cells.size();
    return true;
  }

  [[noreturn]] void fail(std::string_view line) {
    const std::vector<std::string> cells = cells_of(line);
    const bool is_first = list_.vertices.empty() && width_ == 0;
    const std::size_t last = last_column();
    const bool fits = cells.size() > last &&
                      (cells.size() <= std::max(width_, last + 1) || (is_first && wants_pairs()));
    for (const std::size_t column : {first_, wants_pairs() ? second_ : first_}) {
      if (!fits || index_.find(cells[column])) continue;
      lines_.fail(fmt::format("the graph has no vertex {}{}", excerpt(cells[column]),
                              is_first ? "; if this line is a header, put # before it" : ""));
    }
    lines_.fail(fmt::format("{} is not {} of the graph", excerpt(line),
                            wants_pairs() ? "two vertices" : "one vertex"));
  }

  const Graph& graph_;
  LabelIndex index_;
  const ListOptions& options_;
  Lines lines_;
  std::array<Fields, list_separators.size()> fields_{Fields('\t'), Fields(';'), Fields('|'),
                                                     Fields(','), Fields(whitespace)};
  std::size_t first_ = 0;  ///< The columns that hold the labels.
  std::size_t second_ = 1;
  std::size_t width_ = 0;  ///< Of the header or the first pair; 0 before there is either.
  bool has_header_ = false;
  std::optional<Heading> comment_;
  VertexList list_;
};

}  // namespace
}  // namespace runnel::detail::io

namespace runnel {

namespace io = detail::io;

VertexList read_vertex_list(const std::filesystem::path& path, const Graph& graph,
                            const ListOptions& options) {
  const io::InputFile file(path, options.monitor, options.encoding);
  return file.if_unchanged(io::ListReader(file, graph, options).read());
}

}  // namespace runnel
