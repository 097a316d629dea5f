// Two sets of descriptors, the matches between them, and the filters that decide which are kept.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/wording.hpp"
#include "gui/matching/features.hpp"
#include "gui/matching/panels.hpp"
#include "gui/shell/panes.hpp"
#include "gui/shell/view.hpp"
#include "gui/widgets/widgets.hpp"

namespace runnel::gui {
namespace matching {
namespace {

namespace fs = std::filesystem;

constexpr std::array side_titles{"Query", "Train"};
constexpr std::array part_titles{"Descriptors", "Keypoints", "Image"};
constexpr std::array metric_titles{"Euclidean", "Dot product", "Cosine", "Hamming"};

/// The last one used, so that both sets stay on the device from search to search. It belongs to
/// the worker thread, as the contexts do.
Matcher& matcher_for(Context& context) {
  thread_local const Context* owner = nullptr;
  thread_local std::optional<Matcher> matcher;
  if (std::exchange(owner, &context) != &context) matcher.emplace(context);
  return *matcher;
}

std::string part_text(const Side& side, Part part) {
  const fs::path& path = side.origin(part).path;
  if (path.empty()) return side.name.empty() || side.is_from_file() ? "Choose…" : "Generated";
  const bool is_within = part != Part::descriptors && path == side.origin(Part::descriptors).path;
  return is_within ? "In the same file" : path.filename().string();
}

std::string part_hint(const Side& side, Part part) {
  const Origin& origin = side.origin(part);
  if (origin.path.empty()) return "Choose a file";
  return origin.path.lexically_normal().string() +
         (origin.was_found ? "\nFound by the name of the descriptors" : "");
}

std::string run_text(const Candidates& found) {
  std::string words = fmt::format("{} · {} · {} · {} · computed in {}",
                                  metric_titles[static_cast<int>(found.request.metric)],
                                  backend_title(found.run.device.backend), found.run.variant,
                                  found.run.type, duration(found.run.seconds.compute));
  if (found.run_back) words += ", and back in " + duration(found.run_back->seconds.compute);
  return words + " · " + device_title(found.run.device);
}

class MatchingView final : public View {
 public:
  explicit MatchingView(Services& services)
      : services_(services),
        request_{.choice = services.initial_choice},
        ratio_(stepped_ratio(services.settings.number("matching.ratio", 0.8))),
        cross_check_(services.settings.flag("matching.cross_check", false)),
        pair_panel_(services.gl) {
    // --variant may have been meant for another view's job.
    const auto variants = services.backends.variants_of("match", request_.choice.backend);
    if (std::ranges::count(variants, request_.choice.variant, &VariantInfo::name) == 0) {
      request_.choice.variant.clear();
    }
  }

  void start() override {
    load({"Generating a pair", "Could not generate a pair"},
         [](const Monitor&) { return Opened{generate_pair()}; });
  }

  void open(std::span<const fs::path> files) override {
    const std::string name = files.size() == 1 ? files[0].filename().string() : "the files";
    load({"Reading " + name, "Could not open " + name},
         [before = sides_, paths = std::vector(files.begin(), files.end())](
             const Monitor& monitor) { return open_files(before, paths, monitor); });
  }

  void draw_sidebar() override {
    for (const int side : {0, 1}) draw_side_rows(side);
    draw_search_rows();
    draw_filter_rows();
    ImGui::Spacing();
    if (button("Export matches…", {.width = full_width,
                                   .hint = "As CSV, .npy, .ivecs or COLMAP's list (Ctrl+S)",
                                   .unavailable_reason = found_ ? "" : "Nothing is matched yet"})) {
      ask_to_export();
    }
  }

  void draw_content() override {
    if (!found_) return draw_nothing_yet();
    if (pressed("Ctrl+S")) ask_to_export();
    if (pressed("[")) set_ratio(ratio_ - 0.01);
    if (pressed("]")) set_ratio(ratio_ + 0.01);
    if (filter() != applied_) apply_filter();

    const bool is_maximised = maximiser_.is_maximised();
    draw_headline();
    const float height = ImGui::GetContentRegionAvail().y;
    const float lower_height = ImFloor(std::clamp(0.3F * height, em(9), em(15)));
    {
      const float pair_height = is_maximised ? 0
                                             : split(services_.settings, "matching.pair_share",
                                                     ImGuiAxis_Y, height - lower_height, em(6));
      const Card card("pair", {0, pair_height}, unscrolled);
      maximiser_.draw_button(0);
      pair_panel_.draw(kept_, found_->request.metric, listed_);
    }
    if (is_maximised) return;
    const float list_width = ImFloor(std::max(0.36F * ImGui::GetContentRegionAvail().x, em(20)));
    const float histogram_width = ImGui::GetContentRegionAvail().x - list_width;
    const bool has_list = histogram_width >= em(16);
    draw_histogram_card(has_list ? histogram_width : 0);
    if (has_list) draw_list_card();
  }

  void draw_file_menu() override {
    if (ImGui::MenuItem("Export matches…", "Ctrl+S", false, found_.has_value())) ask_to_export();
    if (ImGui::MenuItem("Show the generated pair")) start();
  }

  [[nodiscard]] std::string status() const override {
    if (!found_) return {};
    return fmt::format("{} against {} · dimension {}",
                       counted(sides_[0].descriptors.count(), "query", "queries"),
                       counted(sides_[1].descriptors.count(), "train row", "train rows"),
                       sides_[1].descriptors.dimension());
  }

 private:
  void load(TaskOptions options, std::function<Opened(const Monitor&)> read) {
    loading_.cancel();
    loading_ = services_.tasks.submit(
        std::move(options),
        [read = std::move(read)](Worker& worker) { return read(worker.monitor()); },
        [this](const Opened& opened) { take(opened); });
  }

  void take(const Opened& opened) {
    if (opened.was_graph) {
      services_.messages.notice("That is a graph, which the Distances view opens");
      if (sides_[0].name.empty() && sides_[1].name.empty()) start();
      return;
    }
    if (!opened.found.empty())
      services_.messages.notice(fmt::format("Also found {}", fmt::join(opened.found, ", ")));
    if (!opened.warnings.empty()) {
      services_.messages.warning("Some files do not fit",
                                 fmt::format("{}", fmt::join(opened.warnings, "\n")));
    }
    const Sides before = std::exchange(sides_, opened.sides);
    pair_panel_.show(sides_);
    const auto rows_of = [](const Side& side) { return side.descriptors.data(); };
    if (std::ranges::equal(before, sides_, {}, rows_of, rows_of)) return;

    for (const Side& side : sides_) {
      if (side.is_from_file())
        services_.settings.add_recent_file(side.origin(Part::descriptors).path);
    }
    found_.reset();
    if (looks_binary(sides_)) {
      request_.metric = Metric::hamming;
    } else if (request_.metric == Metric::hamming) {
      request_.metric = Metric::l2;
    }
    search();
  }

  void search() {
    searching_.cancel();
    if (!is_complete(sides_)) return;
    searching_ = services_.tasks.submit(
        {.title = "Matching " + sides_[0].name, .failure = "Could not match", .view = "matching"},
        [sides = sides_, request = request_, search_back = cross_check_](Worker& worker) {
          Context& context = worker.context(request.choice);
          worker.expect(seconds_to_search(context, sides, request, search_back));
          return find_candidates(matcher_for(context), sides, request, search_back,
                                 worker.monitor());
        },
        [this](Candidates found) {
          found_ = std::move(found);
          all_counts_ = count_ratios(found_->all);
          apply_filter();
        });
    request_frame();
  }

  /// At the user's word.
  void search_again() {
    services_.messages.dismiss_errors();
    search();
  }

  /// As much of what is asked for as the last search allows.
  [[nodiscard]] Filter filter() const {
    return {tests_ratio_ && found_->has_ratios() ? std::optional(ratio_) : std::nullopt,
            cross_check_ && found_->run_back};
  }

  void apply_filter() {
    applied_ = filter();
    kept_ = kept_by(applied_, found_->all);
    kept_counts_ = count_ratios(kept_);
    listed_.reset();
  }

  void set_ratio(double ratio) {
    if (tests_ratio_ && stepped_ratio(ratio) == ratio_) return;
    ratio_ = stepped_ratio(ratio);
    tests_ratio_ = true;
    services_.settings.set_number("matching.ratio", ratio_);
    request_frame();
  }

  void choose_file(int side, Part part) {
    const auto on_chosen = [this, side, part](const std::vector<fs::path>& files) {
      const std::string name = files[0].filename().string();
      services_.messages.dismiss_errors();
      load({"Reading " + name, "Could not open " + name},
           [before = sides_, side, part, file = files[0]](const Monitor& monitor) {
             return open_part(before, side, part, file, monitor);
           });
    };
    services_.file_dialog.open(
        {.title = fmt::format("{}: {}", side_titles[side], part_titles[static_cast<int>(part)]),
         .types = {file_type_of(part)},
         .on_chosen = on_chosen});
  }

  void ask_to_export() {
    const auto write = [this, sides = sides_, kept = kept_](const fs::path& path) {
      const std::string name = path.filename().string();
      services_.tasks.submit(
          {"Writing " + name, "Could not export " + name},
          [=](Worker& worker) { export_matches(path, sides, kept, worker.monitor()); },
          [this, name, count = std::ssize(kept)] {
            services_.messages.notice(
                fmt::format("Saved {} in {}", counted(count, "match", "matches"), name));
          });
    };
    services_.file_dialog.save({.title = "Export the kept matches",
                                .types = {{"CSV", {".csv"}},
                                          {"NumPy indices", {".npy"}},
                                          {"Index vectors", {".ivecs"}},
                                          {"COLMAP match list", {".txt"}}},
                                .suggested_name = "matches",
                                .on_chosen = write});
  }

  void draw_side_rows(int index) {
    const Side& side = sides_[index];
    ImGui::PushID(index);
    section(side_titles[index]);
    for (const Part part : {Part::descriptors, Part::keypoints, Part::image}) {
      const char* const title = part_titles[static_cast<int>(part)];
      row(title);
      const std::string label = elided(part_text(side, part), ImGui::CalcItemWidth() - em());
      const bool can_choose = part == Part::descriptors || side.is_from_file();
      if (button(
              fmt::format("{}###{}", label, title).c_str(),
              {.width = full_width,
               .hint = part_hint(side, part),
               .unavailable_reason = can_choose ? "" : "Choose this side's descriptors first"})) {
        choose_file(index, part);
      }
    }
    ImGui::PopID();
  }

  void draw_search_rows() {
    section("Search");
    bool changed = enum_row("Metric", request_.metric,
                            {{metric_titles[0], "l2: for SIFT and most other descriptors"},
                             {metric_titles[1], "dot: the largest wins, with no ratio test"},
                             {metric_titles[2], "cosine: 1 − cos"},
                             {metric_titles[3], "hamming: for packed bits, such as ORB's"}});
    if (looks_binary(sides_)) {
      const bool suits = request_.metric == Metric::hamming;
      paragraph(fmt::format("Rows of {} bytes look binary{}", sides_[0].descriptors.dimension(),
                            suits ? "." : ": try Hamming."),
                suits ? colour::muted : colour::warning, Font::small);
    }
    changed |= backend_row(services_.backends, "match", request_.choice);
    changed |= variant_row(services_.backends, "match", request_.choice);
    if (changed) search_again();
  }

  void draw_filter_rows() {
    section("Filter");
    ImGui::BeginDisabled(request_.metric == Metric::dot);
    row("Ratio test");
    ImGui::Checkbox("##tests_ratio", &tests_ratio_);
    tooltip("Keep a match only if it is under this many times as far as the second best");
    ImGui::SameLine();
    ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x);
    auto ratio = static_cast<float>(ratio_);
    if (ImGui::SliderFloat("##ratio", &ratio, 0.01F, 1, "%.2f")) set_ratio(ratio);
    ImGui::EndDisabled();
    if (ImGui::Checkbox("Cross-check", &cross_check_)) {
      services_.settings.set_flag("matching.cross_check", cross_check_);
      if (cross_check_ && (!found_ || !found_->run_back || searching_.running())) search_again();
    }
    tooltip("Keep a match only if the query is that train row's best in turn");
  }

  void draw_nothing_yet() {
    const int missing = sides_[0].name.empty() ? 0 : 1;
    if (loading_.running() || searching_.running()) {
      empty_state(loading_.running() ? "Reading" : "Matching", "The matches will appear here.");
    } else if (searching_.asking()) {
      empty_state("Nothing matched yet", "Start it above, or pick another back end on the left.");
    } else if (is_complete(sides_)) {
      if (empty_state("Nothing matched yet", "Pick a metric and a back end on the left.",
                      "Match")) {
        search_again();
      }
    } else if (sides_[1 - missing].name.empty()) {
      if (empty_state("No descriptors are open",
                      "Open two files of them, with keypoints and images if you have those.",
                      "Open files")) {
        services_.browse();
      }
    } else if (empty_state(sides_[1 - missing].name + " is open",
                           "Now open or drop the descriptors to match it with.",
                           "Open the other side")) {
      choose_file(missing, Part::descriptors);
    }
  }

  void draw_headline() {
    const bool is_stale = found_->request != request_ || cross_check_ != applied_.cross_check;
    std::string words = fmt::format("{} of {} matched", grouped(std::ssize(kept_)),
                                    counted(sides_[0].descriptors.count(), "query", "queries"));
    if (applied_.ratio) words += fmt::format(", ratio under {:.2f}", *applied_.ratio);
    if (applied_.cross_check) words += ", cross-checked";
    {
      const FontScope heading(Font::heading);
      elided_text(words, ImGui::GetContentRegionAvail().x - (is_stale ? em(8) : 0));
    }
    if (is_stale) {
      ImGui::SameLine();
      badge(searching_.running() ? "matching again" : "out of date", colour::warning);
      tooltip("This is the last search that finished. F5 searches again");
    }
    if (pressed("F5")) search_again();
    elided_text(run_text(*found_), 0, colour::muted);
  }

  void draw_histogram_card(float width) {
    const Card card("ratios", {width, 0}, unscrolled);
    if (!found_->has_ratios()) {
      paragraph("A dot product is no distance, so it has no ratio test.", colour::muted);
      return;
    }
    elided_text("Queries by best ÷ second-best distance", 0, colour::muted);
    if (const auto limit = draw_ratio_histogram(all_counts_, kept_counts_, applied_.ratio)) {
      set_ratio(*limit);
    }
  }

  void draw_list_card() {
    ImGui::SameLine();
    const Card card("list", {}, unscrolled);
    const ListEvents events = draw_match_list(kept_, found_->request.metric);
    if (std::exchange(listed_, events.hovered) != events.hovered) request_frame();
    if (events.clicked) pair_panel_.visit(kept_[*events.clicked]);
  }

  Services& services_;
  Sides sides_;
  SearchRequest request_;
  bool tests_ratio_ = true;
  double ratio_;
  bool cross_check_;
  Task loading_;
  Task searching_;

  std::optional<Candidates> found_;  ///< Always of the descriptors in `sides_`.
  Filter applied_;
  std::vector<Candidate> kept_;
  RatioHistogram all_counts_{};
  RatioHistogram kept_counts_{};
  std::optional<std::int64_t> listed_;  ///< The kept match that the mouse is on in the list.
  Maximiser maximiser_;
  PairPanel pair_panel_;
};

}  // namespace
}  // namespace matching

ViewEntry matching_view() {
  using matching::Part;
  FileType types{"Descriptors, keypoints and images"};
  for (const Part part : {Part::descriptors, Part::image}) {
    const std::vector<std::string> more = file_type_of(part).extensions;
    types.extensions.insert(types.extensions.end(), more.begin(), more.end());
  }
  return {.name = "matching",
          .title = "Matching",
          .summary = "Matches between two sets of descriptors, drawn on their images",
          .file_types = {types},
          .most_files = 6,
          .shortcuts = {{"[ and ]", "Lower and raise the ratio"},
                        {"Wheel", "Zoom one side"},
                        {"+ and -", "Zoom both sides"},
                        {"Drag", "Pan one side"},
                        {"Double click", "Go to a match"},
                        {"F", "Show the whole of both sides"},
                        {"M", "Maximise the images"},
                        {"F5", "Search again"},
                        {"Ctrl+S", "Export the kept matches"}},
          .make = [](Services& services) {
            return std::make_unique<matching::MatchingView>(services);
          }};
}

}  // namespace runnel::gui
