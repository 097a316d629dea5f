#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "common/wording.hpp"
#include "gui/kernels/panels.hpp"
#include "gui/kernels/trial.hpp"
#include "gui/widgets/widgets.hpp"

namespace runnel::gui::kernels {
namespace {

bool can_be_colour(const OutputSheet& sheet) {
  return sheet.components() == 3 || sheet.components() == 4;
}

/// Such as "colour: 384 × 640 of vec3".
std::string title_of(const KernelResult& result) {
  return fmt::format("{}: {} of {}", result.name, fmt::join(result.extents, " × "), result.type);
}

using Cells = std::array<std::string, 5>;

// Across a line, in ems: a name, five numbers, and a bar in what is left.
constexpr float name_width = 7.5F;
constexpr float cell_width = 5.5F;

void draw_cells(const Cells& cells, ImU32 ink) {
  const float left = ImGui::GetCursorStartPos().x + em(name_width - 2);
  for (std::size_t index = 0; index < cells.size(); ++index) {
    ImGui::SameLine(left + em(cell_width * static_cast<float>(index + 1)) -
                    text_size(cells[index]).x);
    text(cells[index], ink);
  }
}

void draw_bar(const Attempt& attempt, double longest) {
  ImGui::SameLine(0, em(1.5F));
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 size(std::max(ImGui::GetContentRegionAvail().x, 1.0F), ImGui::GetTextLineHeight());
  const auto share = static_cast<float>(longest > 0 ? attempt.seconds.compute / longest : 0);
  ImGui::GetWindowDrawList()->AddRectFilled(corner + ImVec2(0, em(0.2F)),
                                            corner + ImVec2(share * size.x, size.y - em(0.2F)),
                                            colour::accent, em(0.125F));
  ImGui::Dummy(size);
  tooltip(fmt::format("{} on {}: the median of up to five runs, after one to compile",
                      duration(attempt.seconds.compute), device_title(attempt.device)));
}

void draw_attempt(const Attempt& attempt, const Comparison& comparison) {
  const KernelSeconds& seconds = attempt.seconds;
  text(backend_title(attempt.backend));
  tooltip(device_title(attempt.device));
  draw_cells({attempt.is_reference ? "–" : fmt::format("{:.3g}", attempt.difference.largest),
              duration(attempt.compile_seconds), duration(seconds.upload),
              duration(seconds.download), duration(seconds.compute)},
             colour::text);
  double longest = 0;
  for (const Attempt& other : comparison.attempts) {
    longest = std::max(longest, other.seconds.compute);
  }
  draw_bar(attempt, longest);
}

void draw_backend(const BackendInfo& info, const std::optional<Comparison>& comparison) {
  const Backend backend = info.backend;
  std::string reason = info.unavailable_reason;
  if (backend == Backend::cpu)
    reason = "runs kernels from the command line, where an endless loop can be stopped";
  if (reason.empty() && comparison) {
    const Attempt& attempt = *std::ranges::find(comparison->attempts, backend, &Attempt::backend);
    if (attempt.refusal.empty()) return draw_attempt(attempt, *comparison);
    reason = "did not run: " + attempt.refusal;
  }
  text(backend_title(backend), colour::faint);
  ImGui::SameLine(ImGui::GetCursorStartPos().x + em(name_width));
  elided_text(reason.empty() ? "No time yet" : capitalized(reason), 0, colour::faint);
}

void draw_verdict(const Comparison& comparison) {
  const auto [agreement, words] = judge(comparison);
  ImGui::SameLine(0, em());
  elided_text(words, 0,
              agreement == Agreement::alone       ? colour::muted
              : agreement == Agreement::different ? colour::warning
                                                  : colour::good);
}

float line_gap() {
  return em(0.25F);
}

}  // namespace

OutputPanel::OutputPanel(Services& services)
    : services_(services), colours_(services.gl), map_(services) {}

void OutputPanel::show(std::vector<KernelResult> results) {
  const auto alike = [](const KernelResult& a, const KernelResult& b) {
    return a.name == b.name && a.type == b.type;
  };
  if (!std::ranges::equal(results, results_, alike)) {
    output_ = 0;
    mode_ = undecided;
  }
  results_ = std::move(results);
  request_picture();
}

void OutputPanel::clear() {
  making_.cancel();
  results_.clear();
  picture_.reset();
}

OutputPanel::Picture OutputPanel::make_picture(const KernelResult& result, int mode,
                                               const Monitor& monitor) {
  Picture picture{OutputSheet(result), title_of(result), mode};
  const OutputSheet& sheet = picture.sheet;
  if (result.extents.size() == 1 && sheet.rows() > 1) picture.title += ", folded";
  if (mode < 0 && can_be_colour(sheet)) {
    auto [low, high] = sheet.colour_range();
    // Numbers that overshoot a little were meant as colours.
    if (mode == undecided) picture.mode = low > -0.5 && high < 2 ? unit_colour : stretched_colour;
    if (picture.mode == unit_colour) std::tie(low, high) = std::pair(0, 1);
    picture.image = sheet.colours(low, high);
    picture.colour_range = fmt::format("{:.4g} to {:.4g}", low, high);
  } else {
    picture.mode = std::max(mode, 0);
  }
  picture.pyramid = build_pyramid(sheet.component(std::max(mode, 0)), {.monitor = monitor});
  return picture;
}

void OutputPanel::request_picture() {
  making_.cancel();
  making_ = services_.tasks.submit(
      {.title = "Drawing the output"},
      [result = results_[output_], mode = mode_](Worker& worker) {
        return make_picture(result, mode, worker.monitor());
      },
      [this](Picture picture) { take(std::move(picture)); });
}

void OutputPanel::take(Picture picture) {
  const ValueStatistics& values = picture.pyramid->statistics();
  const bool is_new = !picture_ || mode_ == undecided;
  if (is_new) {
    const bool has_both_signs = values.census.min < 0 && values.census.max > 0;
    scale_ = {.map = has_both_signs ? ColourMap::diverging : ColourMap::lagoon};
  }
  // A range that the user has set stays.
  if (is_new || picture.mode != picture_->mode ||
      scale_ == fitted(scale_, picture_->pyramid->statistics().census)) {
    scale_ = fitted(scale_, values.census);
  }
  if (is_new || picture.title != picture_->title) viewport_ = {};

  mode_ = picture.mode;
  if (mode_ < 0) upload(picture.image);
  picture.image = {};
  map_.show(picture.pyramid);
  picture_ = std::move(picture);
}

/// Sharp when enlarged, and averaged when shrunk.
void OutputPanel::upload(const ColourImage& image) {
  colours_.upload(image.width, image.height, image.pixels);
  services_.gl.BindTexture(GL_TEXTURE_2D, colours_.name());
  services_.gl.GenerateMipmap(GL_TEXTURE_2D);
  services_.gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_NEAREST);
}

bool OutputPanel::shows_text() const {
  return count_of(results_.front().extents) == 1;
}

void OutputPanel::draw_rows() {
  if (!picture_ || shows_text()) return;
  section("Picture");
  if (results_.size() > 1) {
    std::vector<Option> outputs(results_.size());
    std::ranges::transform(results_, outputs.begin(),
                           [](const KernelResult& result) { return Option{result.name}; });
    if (choice_row("Output", output_, outputs)) {
      mode_ = undecided;
      request_picture();
    }
  }

  const OutputSheet& sheet = picture_->sheet;
  std::vector<Option> modes;
  if (can_be_colour(sheet)) {
    modes = {{"Colour", "x, y and z as red, green and blue, from 0 to 1"},
             {"Stretched colour", "The same, from the least number to the greatest"}};
  }
  const int first_mode = -static_cast<int>(modes.size());
  for (int component = 0; component < sheet.components(); ++component) {
    modes.push_back({sheet.component_name(component)});
  }
  int index = picture_->mode - first_mode;
  if (modes.size() > 1 && choice_row("Show", index, modes) && mode_ != undecided) {
    mode_ = index + first_mode;
    request_picture();
  }

  if (picture_->mode < 0) {
    fact("Range", picture_->colour_range);
  } else {
    scale_controls_.draw(scale_, picture_->pyramid->statistics());
  }
}

void OutputPanel::draw_values() const {
  begin_child("values");
  for (const KernelResult& result : results_) {
    ImGui::Spacing();
    text(fmt::format("{} {}", result.type, result.name), colour::muted, Font::code);
    paragraph(OutputSheet(result).text_of(0), colour::text, Font::heading);
  }
  ImGui::EndChild();
}

void OutputPanel::draw(std::string_view warning) {
  text(shows_text() ? "Result" : picture_->title, colour::text, Font::strong);
  if (!warning.empty()) {
    ImGui::SameLine();
    badge(warning, colour::warning);
  }
  if (shows_text()) return draw_values();

  const OutputSheet& sheet = picture_->sheet;
  HeatMapOptions options{.has_legend = picture_->mode >= 0, .legend_text = {.no_path = "infinity"}};
  options.tooltip = [&](Cell cell) {
    const std::int64_t element = cell.row * sheet.columns() + cell.column;
    if (element >= sheet.count()) return text("Past the last element", colour::muted);
    text(sheet.name_of(element), colour::muted, Font::code);
    text(sheet.text_of(element), colour::text, Font::code);
  };
  if (picture_->mode < 0) {
    options.overlay = [&](const HeatMapCanvas& canvas) {
      const auto [min, max] = canvas.rectangle(picture::Area{0, 0, sheet.rows(), sheet.columns()});
      canvas.draw_list.AddImage(colours_.id(), min, max);
    };
  }
  map_.draw(viewport_, scale_, options);
}

float times_height(const Backends& backends) {
  const auto lines = static_cast<float>(backends.all.size() + 2);
  return lines * (ImGui::GetTextLineHeight() + line_gap()) + em(1.5F);
}

void draw_times(const Backends& backends, const std::optional<Comparison>& comparison) {
  const Card card("times", {}, ImGuiWindowFlags_NoScrollbar);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(em(0.5F), line_gap()));
  text("Time on each back end", colour::text, Font::strong);
  if (comparison) draw_verdict(*comparison);
  text("Back end", colour::muted);
  draw_cells({"Difference", "Compile", "Upload", "Download", "Kernel"}, colour::muted);
  for (const BackendInfo& info : backends.all) draw_backend(info, comparison);
  ImGui::PopStyleVar();
}

}  // namespace runnel::gui::kernels
