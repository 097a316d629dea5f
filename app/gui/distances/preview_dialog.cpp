#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <tuple>
#include <utility>

#include "common/wording.hpp"
#include "gui/distances/panels.hpp"
#include "gui/shell/overlays.hpp"
#include "gui/widgets/widgets.hpp"

namespace runnel::gui {
namespace {

struct RoleLook {
  const char* title;
  ImU32 ink;
};

RoleLook look_of(ColumnRole role) {
  if (role == ColumnRole::weight) return {"Weight", colour::series[1]};
  return role == ColumnRole::source ? RoleLook{"Source", colour::series[0]}
                                    : RoleLook{"Target", colour::series[2]};
}

std::optional<RoleLook> look_of_column(const GraphPreview& preview, std::size_t column,
                                       std::string_view direction) {
  for (const ColumnRole role : column_roles) {
    if (column_of(preview, role) == column) return look_of(role);
  }
  if (!direction.empty() && column < preview.columns.size() &&
      preview.columns[column] == direction) {
    return RoleLook{"Direction", colour::series[3]};
  }
  return std::nullopt;
}

std::string column_title(const GraphPreview& preview, std::size_t column) {
  return (preview.has_header ? "" : "Column ") + printable(preview.columns[column]);
}

/// In the order of GraphFormat.
std::vector<Option> format_options(GraphFormat found) {
  std::vector<Option> options = {{"Automatic", "Told from the file's content and extension"},
                                 {"Edge list"},
                                 {"Binary edges"},
                                 {"Binary byte matrix"},
                                 {"Matrix Market"},
                                 {"DIMACS"},
                                 {"METIS"},
                                 {"TNTP"},
                                 {"GraphML"},
                                 {"Matrix"},
                                 {"NetworkX edge list"},
                                 {"Pajek"},
                                 {"GML"},
                                 {"SciPy sparse matrix"}};
  if (found != GraphFormat::automatic)
    options[0].label += ": " + options.at(static_cast<int>(found)).label;
  return options;
}

bool encoding_row(std::string& encoding) {
  constexpr std::array<std::pair<const char*, const char*>, 18> encodings{{
      {"", "UTF-8, or as the file says"},
      {"cp1252", "Western (Windows-1252)"},
      {"macintosh", "Western (Mac Roman)"},
      {"cp850", "Western (DOS 850)"},
      {"cp1250", "Central European (Windows-1250)"},
      {"iso-8859-2", "Central European (ISO 8859-2)"},
      {"cp1257", "Baltic (Windows-1257)"},
      {"cp1251", "Cyrillic (Windows-1251)"},
      {"cp1253", "Greek (Windows-1253)"},
      {"cp1254", "Turkish (Windows-1254)"},
      {"cp1255", "Hebrew (Windows-1255)"},
      {"cp1256", "Arabic (Windows-1256)"},
      {"gb18030", "Simplified Chinese (GB 18030)"},
      {"big5", "Traditional Chinese (Big5)"},
      {"cp932", "Japanese (Shift JIS)"},
      {"cp949", "Korean (Windows-949)"},
      {"utf-16le", "UTF-16, little-endian"},
      {"utf-16be", "UTF-16, big-endian"},
  }};
  std::vector<Option> options;
  int index = 0;
  for (const auto& [name, title] : encodings) {
    if (name == encoding) index = static_cast<int>(options.size());
    options.push_back({title});
  }
  if (!choice_row("Encoding", index, options)) return false;
  encoding = encodings.at(index).first;
  return true;
}

void draw_column_heads(const GraphPreview& preview, std::size_t width, std::string_view direction) {
  ImGui::TableNextRow(ImGuiTableRowFlags_Headers);
  for (std::size_t column = 0; column < width; ++column) {
    ImGui::TableNextColumn();
    const std::optional<RoleLook> look = look_of_column(preview, column, direction);
    const FontScope strong(Font::strong);
    text(look ? fmt::format("{} column", look->title) : "Not used",
         look ? look->ink : colour::faint, Font::small);
    text(elided(column_title(preview, column), em(12)), look ? colour::text : colour::muted,
         Font::strong);
  }
}

/// Room for a column's cells, its name and any of the marks, so that a choice moves nothing.
float column_width(const GraphPreview& preview, std::size_t column) {
  float width = em(1);
  for (const std::vector<std::string>& cells : preview.rows) {
    width = std::max(width, text_size(cells[column]).x);
  }
  if (!preview.columns.empty()) {
    const FontScope strong(Font::strong);
    width = std::max({width, em(6.5F), text_size(column_title(preview, column)).x});
  }
  return std::min(width, em(12));
}

void draw_first_rows(const GraphPreview& preview, std::string_view direction) {
  const bool has_columns = !preview.columns.empty();
  const std::size_t width = std::min(preview.rows.front().size(), preview_columns);
  const ImGuiTableFlags flags = ImGuiTableFlags_ScrollX | ImGuiTableFlags_ScrollY |
                                ImGuiTableFlags_RowBg | ImGuiTableFlags_BordersInnerV |
                                ImGuiTableFlags_PadOuterX | ImGuiTableFlags_SizingFixedFit;
  std::vector<float> widths(width);
  float whole = 0;
  for (std::size_t column = 0; column < width; ++column) {
    widths[column] = column_width(preview, column);
    whole += widths[column] + 2 * ImGui::GetStyle().CellPadding.x + 1;
  }
  if (!ImGui::BeginTable("rows", static_cast<int>(width), flags, {}, whole)) return;
  for (const float own : widths) ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthFixed, own);
  ImGui::TableSetupScrollFreeze(0, has_columns ? 1 : 0);
  if (has_columns) draw_column_heads(preview, width, direction);
  for (const std::vector<std::string>& cells : preview.rows) {
    ImGui::TableNextRow();
    for (std::size_t column = 0; column < width; ++column) {
      ImGui::TableNextColumn();
      const std::optional<RoleLook> look = look_of_column(preview, column, direction);
      if (look) ImGui::TableSetBgColor(ImGuiTableBgTarget_CellBg, with_alpha(look->ink, 0.12F));
      text(elided(cells[column], em(12)), look || !has_columns ? colour::text : colour::muted);
    }
  }
  ImGui::EndTable();
}

}  // namespace

bool zones_row(ReadOptions& options) {
  const bool changed = ImGui::Checkbox("Paths may pass through zones", &options.through_zones);
  tooltip("The nodes below a TNTP file's FIRST THRU NODE are otherwise only the ends of paths");
  return changed;
}

void PreviewDialog::open(FileSource source) {
  source_ = std::move(source);
  preview_ = {};
  outcome_.clear();
  try_options();
}

void PreviewDialog::close() {
  trial_.cancel();
  source_.reset();
}

void PreviewDialog::try_options() {
  trial_.cancel();
  is_refused_ = false;
  direction_column_.clear();
  const auto refuse = [this](const std::exception& failure) {
    is_refused_ = true;
    outcome_ = without_folder(failure.what(), source_->path);
    if (const auto* error = dynamic_cast<const Error*>(&failure))
      outcome_ += "\n" + advice_for(*error);
  };
  trial_ = tasks_.submit(
      {.title = "Reading " + printable(name_of(*source_)),
       .on_failure = refuse,
       .on_cancel = [this] { close(); }},
      [this, source = *source_](Worker& worker) mutable {
        source.options.monitor = worker.monitor();
        try {
          worker.post([this, preview = preview_graph_file(source.path, source.options)] {
            preview_ = preview;
          });
        } catch (const InputError&) {
          // The old rows would pass for what these choices give.
          worker.post([this, format = source.options.format] { preview_ = {.format = format}; });
          throw;
        }
        const GraphFile file = read_graph(source.path, source.options);
        return std::pair(fmt::format("Reads as {}, {}.", graph_size_text(file.graph),
                                     direction_text(file.graph, file.record)),
                         file.record.direction_column);
      },
      [this](std::pair<std::string, std::string> found) {
        std::tie(outcome_, direction_column_) = std::move(found);
      });
  request_frame();
}

bool PreviewDialog::draw_column_row(ColumnRole role) {
  std::vector<Option> options(preview_.columns.size());
  for (std::size_t column = 0; column < preview_.columns.size(); ++column) {
    options[column].label = column_title(preview_, column);
  }
  const auto none = static_cast<int>(options.size());
  if (role == ColumnRole::weight) options.push_back({"No weight", "Every edge counts 1"});
  const std::optional<std::size_t> shown = column_of(preview_, role);
  int index = shown ? static_cast<int>(*shown) : none;
  const bool has_no_weight =
      role == ColumnRole::weight && (source_->options.unweighted || !preview_.doubt);
  if (!shown && !has_no_weight) {
    index = static_cast<int>(options.size());
    options.push_back({"Choose…", "", "The file does not make it clear"});
  }
  if (!choice_row(look_of(role).title, index, options)) return false;
  choose_column(source_->options, preview_, role,
                index == none ? std::nullopt : std::optional<std::size_t>(index));
  return true;
}

bool PreviewDialog::draw_direction_column_row() {
  std::vector<Option> options{{"Automatic", "One with a usual name, such as oneway"},
                              {"None", "No column says which way a link runs"}};
  std::vector<std::string> meanings{"", "none"};
  for (std::size_t column = 0; column < preview_.columns.size(); ++column) {
    if (look_of_column(preview_, column, {})) continue;
    options.push_back({column_title(preview_, column)});
    meanings.push_back(column_option(preview_, column));
  }
  std::string& chosen = source_->options.direction_column;
  if (chosen.empty() && !direction_column_.empty()) {
    options[0].label += ": " + printable(direction_column_);
  }
  auto index = static_cast<int>(std::ranges::find(meanings, chosen) - meanings.begin());
  if (!choice_row("Direction column", index, options)) return false;
  chosen = meanings[index];
  return true;
}

bool PreviewDialog::draw_column_rows() {
  ReadOptions& options = source_->options;
  const GraphFormat format = preview_.format;
  const bool is_edge_list = format == GraphFormat::edges && !preview_.columns.empty();
  bool changed = false;
  if (is_edge_list) {
    changed |= draw_column_row(ColumnRole::source);
    changed |= draw_column_row(ColumnRole::target);
  }
  changed |= preview_.columns.empty() ? ImGui::Checkbox("Every edge counts 1", &options.unweighted)
                                      : draw_column_row(ColumnRole::weight);
  changed |= enum_row("Direction", options.direction,
                      {{"Automatic", "As the file says, or else directed"},
                       {"Directed", "Take edges one way, unless the file says otherwise"},
                       {"Undirected", "Add the reverse of every edge"}});
  if (is_edge_list) {
    changed |= draw_direction_column_row();
    changed |= enum_row("Labels", options.labels,
                        {{"Automatic"},
                         {"Text", "2.0 is not 2, and NA is a vertex"},
                         {"Numbers", "Every spelling of a whole number is one vertex"}});
  }
  if (format != GraphFormat::matrix && format != GraphFormat::dense_u8) {
    changed |=
        enum_row("Parallel edges", options.duplicates,
                 {{"Keep the lightest"}, {"Keep the last"}, {"Add them up"}, {"Refuse the file"}});
  }
  return changed;
}

bool PreviewDialog::draw_text_rows() {
  using enum GraphFormat;
  ReadOptions& options = source_->options;
  const GraphFormat format = preview_.format;
  // A binary file has a format, and no rows.
  const bool is_binary = format == edges_bin || format == dense_u8 || format == npz ||
                         format == prepared ||
                         (format == matrix && preview_.rows.empty() && !is_refused_);
  if (is_binary) return false;
  bool changed = encoding_row(options.encoding);
  const bool is_table = format == automatic || format == edges || format == matrix;
  if (is_table) {
    changed |= enum_row("Separator", options.separator,
                        {{"Automatic"}, {"Comma"}, {"Semicolon"}, {"Tab"}, {"Bar"}, {"Spaces"}});
    auto skipped = static_cast<int>(options.skip_lines);
    changed |= integer_row("Lines to skip", skipped, 0, std::numeric_limits<int>::max());
    options.skip_lines = skipped;
  }
  if (changed) forget_columns(options);
  if (is_table) {
    changed |= enum_row("Decimal mark", options.decimal,
                        {{"Automatic"}, {"Point", "1,250.5"}, {"Comma", "1.250,5"}});
  }
  return changed;
}

bool PreviewDialog::draw_format_rows() {
  using enum GraphFormat;
  ReadOptions& options = source_->options;
  const GraphFormat format = preview_.format;
  bool changed = enum_row("Format", options.format,
                          format_options(options.format == automatic ? format : automatic));
  if (changed) {
    options = {.format = options.format,
               .direction = options.direction,
               .duplicates = options.duplicates,
               .encoding = options.encoding};
    preview_ = {};
  }
  changed |= draw_text_rows();
  if (format == edges && enum_row("First line", options.first_line,
                                  {{"Automatic"}, {"Counts"}, {"A header"}, {"An edge"}})) {
    forget_columns(options);
    changed = true;
  }
  if (format == matrix || format == dense_u8 || format == mtx || format == npz) {
    changed |= enum_row("A zero is", options.zero, {{"Automatic"}, {"An edge"}, {"No edge"}});
  }
  if (format == tntp) changed |= zones_row(options);
  return changed;
}

void PreviewDialog::draw_outcome() const {
  if (trial_.running()) return text("Reading…", colour::muted);
  paragraph(outcome_, is_refused_ ? colour::warning : colour::good);
}

std::optional<FileSource> PreviewDialog::draw() {
  if (!source_) return {};
  const Dialog dialog("How to read the file", {em(56), em(42)});
  elided_text(printable(name_of(*source_)), 0, colour::muted);
  const float line = ImGui::GetFrameHeightWithSpacing();
  const float outcome_height = 3 * ImGui::GetTextLineHeight() + em(0.25F);
  // In a small window, the choices scroll.
  const float spare = ImGui::GetContentRegionAvail().y - outcome_height - line - em(5);
  const float choices_height = std::clamp(std::floor(spare / line), 3.0F, 7.0F) * line;
  {
    const float below =
        choices_height + line + outcome_height + 3 * ImGui::GetStyle().ItemSpacing.y;
    const Card card("first rows", {0, std::max(ImGui::GetContentRegionAvail().y - below, em(4))});
    if (!preview_.rows.empty() && !preview_.rows.front().empty()) {
      draw_first_rows(preview_, direction_column_);
    } else if (!trial_.running()) {
      text("There are no rows to show.", colour::muted);
    }
  }

  const ImVec2 half(std::floor((ImGui::GetContentRegionAvail().x - em(2)) / 2), choices_height);
  begin_child("columns", half);
  bool changed = draw_column_rows();
  ImGui::EndChild();
  ImGui::SameLine(0, em(2));
  begin_child("format", half);
  changed |= draw_format_rows();
  ImGui::EndChild();
  if (changed) try_options();

  begin_child("outcome", {0, outcome_height});
  draw_outcome();
  ImGui::EndChild();
  const Dialog::Answer answer = dialog.buttons(
      "Open", "Cancel", is_refused_ ? "The file cannot be read with these choices" : "");
  if (answer == Dialog::Answer::none) return {};
  std::optional<FileSource> chosen = answer == Dialog::Answer::confirmed ? source_ : std::nullopt;
  close();
  return chosen;
}

}  // namespace runnel::gui
