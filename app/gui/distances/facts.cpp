#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "common/wording.hpp"
#include "gui/distances/panels.hpp"
#include "gui/heatmap/numbers.hpp"
#include "gui/widgets/widgets.hpp"

namespace runnel::gui {
namespace {

struct TimedPhase {
  std::string_view name;
  double seconds = 0;
  ImU32 ink = 0;
};

void draw_phase_bar(std::span<const TimedPhase> phases, double total) {
  const float width = ImGui::GetContentRegionAvail().x;
  ImVec2 start = ImGui::GetCursorScreenPos();
  ImGui::Dummy({width, em(0.375F)});
  for (const TimedPhase& phase : phases) {
    const ImVec2 size(total > 0 ? width * phase.seconds / total : 0, em(0.375F));
    ImGui::GetWindowDrawList()->AddRectFilled(start, start + size, phase.ink);
    start.x += size.x;
  }
}

/// Two to a line.
void draw_phase_key(std::span<const TimedPhase> phases) {
  const float left = ImGui::GetCursorPosX();
  const float half = ImGui::GetContentRegionAvail().x / 2;
  const FontScope small(Font::small);
  for (std::size_t i = 0; i < phases.size(); ++i) {
    if (i % 2 == 1) ImGui::SameLine(left + half);
    const ImVec2 dot = ImGui::GetCursorScreenPos() + ImVec2(em(0.25F), ImGui::GetFontSize() / 2);
    ImGui::GetWindowDrawList()->AddCircleFilled(dot, em(0.25F), phases[i].ink);
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + em(0.75F));
    text(fmt::format("{} {}", phases[i].name, duration(phases[i].seconds)), colour::muted,
         Font::small);
  }
}

void draw_table_facts(const SolvedGraph& solved) {
  const bool is_prepared = solved.tables->graph.is_prepared();
  elided_text(is_prepared ? "Prepared in " + duration(solved.preparing_seconds)
                          : "Solved as you look");
  const std::int64_t n = solved.graph().vertex_count();
  note(fmt::format("The CPU computes the tiles in view{}. The whole matrix would take {}.",
                   is_prepared ? " from a hierarchy of shortcuts" : "",
                   byte_size(n * n * (solved.distances().is_float64() ? 8 : 4))));
}

}  // namespace

void draw_graph_facts(const LoadedGraph& loaded) {
  std::string about = fmt::format("{}, {}", graph_size_text(loaded.graph),
                                  direction_text(loaded.graph, loaded.record));
  if (std::holds_alternative<FileSource>(loaded.source)) {
    about += "\nFormat: " + format_text(loaded.record);
    const auto [title, columns] = columns_text(loaded.record);
    if (!columns.empty()) about += fmt::format("\n{}: {}", title, printable(columns));
    about += "\nRead in " + duration(loaded.seconds);
  }
  note(about);
}

void draw_run_facts(const SolvedGraph& solved) {
  if (solved.tables) return draw_table_facts(solved);
  const RunRecord& run = solved.result.run;
  const auto& [setup, upload, compute, download] = shown_phases(run.device.backend, run.seconds);
  std::vector<TimedPhase> phases{{"Set-up", setup, colour::series[7]},
                                 {"Upload", upload, colour::series[1]},
                                 {"Compute", compute, colour::series[0]},
                                 {"Download", download, colour::series[2]}};
  std::erase_if(phases, [](const TimedPhase& phase) { return phase.seconds == 0; });
  double total = 0;
  for (const TimedPhase& phase : phases) total += phase.seconds;
  elided_text(
      fmt::format("Solved on {} in {}", backend_title(run.device.backend), duration(total)));
  std::string about = fmt::format("Method {} ({}), {}{}, on {}", run.method, run.variant, run.type,
                                  run.symmetric ? ", symmetric" : "", device_title(run.device));
  if (run.streamed_tile > 0) about += "\nStreamed through the device from the host";
  if (!run.method_reason.empty()) about += "\n" + capitalized(run.method_reason);
  note(about);
  draw_phase_bar(phases, total);
  draw_phase_key(phases);
}

void draw_summary(const SolvedGraph& solved) {
  const DistanceSummary& summary = solved.summary;
  const auto digits = [&](const std::optional<double>& distance) {
    return distance ? solved.digits(*distance) : "none";
  };
  using Figure = std::pair<std::string_view, std::string>;
  const std::array<Figure, 5> figures{{
      solved.tables ? Figure{"A sample of pairs",
                             grouped(summary.reachable_pairs + summary.unreachable_pairs)}
                    : Figure{"Reachable pairs", grouped(summary.reachable_pairs)},
      {"Unreachable", grouped(summary.unreachable_pairs)},
      {"Shortest", digits(summary.min)},
      {"Mean", summary.mean ? with_commas(rounded_text(*summary.mean, 4)) : "none"},
      {"Longest", digits(summary.max)},
  }};
  const float room = ImGui::GetContentRegionAvail().x;
  float spare = room;
  std::array<float, figures.size()> widths{};
  for (std::size_t i = 0; i < figures.size(); ++i) {
    const float value_width = text_size(figures[i].second).x;
    const FontScope small(Font::small);
    spare -= widths[i] = std::max(text_size(figures[i].first).x, value_width);
  }
  // They spread across the line, or wrap where it is too short.
  const float gap = std::max(em(), std::floor(spare / figures.size()));
  float used = 0;
  for (std::size_t i = 0; i < figures.size(); ++i) {
    if (used + widths[i] > room) used = 0;
    if (used > 0) ImGui::SameLine(0, gap);
    used += widths[i] + gap;
    ImGui::BeginGroup();
    text(figures[i].first, colour::muted, Font::small);
    elided_text(figures[i].second);
    ImGui::EndGroup();
  }
}

}  // namespace runnel::gui
