// The timing view: keeps the runs, makes new ones, and loads and saves them.
#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "common/wording.hpp"
#include "gui/shell/view.hpp"
#include "gui/timing/panels.hpp"
#include "gui/widgets/widgets.hpp"

namespace runnel::gui {
namespace {

constexpr int no_run = -1;

FileType run_files() {
  return {"Benchmark runs", {".json"}};
}

bool holds_json_object(const std::filesystem::path& file) {
  std::error_code ignored;
  char first = 0;
  return is_regular_file(file, ignored) && std::ifstream(file) >> first && first == '{';
}

class TimingView final : public View {
 public:
  explicit TimingView(Services& services)
      : services_(services),
        plan_panel_(services.backends, services.settings, services.initial_choice) {}

  void start() override {
    if (runs_.empty()) runs_ = built_in_runs();
  }

  /// The first file is shown, and a second is laid over it.
  void open(std::span<const std::filesystem::path> files) override {
    start();
    for (const std::filesystem::path& file : files) load(file, &file != files.data());
  }

  void draw_sidebar() override {
    section("Show");
    draw_run_choices();
    if (button("Load…", {.width = shared_width(2), .hint = "Open the JSON of a benchmark"})) {
      services_.browse();
    }
    ImGui::SameLine();
    if (button("Save…", {.width = full_width,
                         .hint = "Write the run that is shown as JSON",
                         .unavailable_reason = reason_not_to_save()})) {
      save();
    }
    section("Time this machine");
    plan_panel_.draw(services_.workspace.kernel);
    draw_run_button();
  }

  void draw_content() override {
    if (std::exchange(services_.workspace.wants_kernel_timed, false)) {
      plan_panel_.choose_kernel(services_.workspace.kernel);
      run_panel_.show_times();
      if (!measuring_.running() && outlook().problem.empty()) ask_to_measure();
      request_frame();
    }
    // A question must be about what the sidebar shows.
    if (measuring_.asking() && (asked_device_ != plan_panel_.device() ||
                                !asked_plan_.has_choices_of(plan_panel_.plan()))) {
      measuring_.cancel();
      request_frame();
    }
    if (pressed("Ctrl+S") && reason_not_to_save().empty()) save();
    if (pressed("F5") && !measuring_.running() && outlook().problem.empty()) ask_to_measure();
    run_panel_.draw(runs_[shown_], overlay_ == no_run ? nullptr : &runs_[overlay_],
                    services_.backends.variants);
  }

  void draw_file_menu() override {
    if (ImGui::MenuItem("Save run…", "Ctrl+S", false, reason_not_to_save().empty())) save();
  }

  [[nodiscard]] std::string status() const override {
    if (runs_.empty()) return {};
    const Run& run = runs_[shown_];
    return run.name + (run.is_recorded() ? ": a recording, not measured in this window"
                                         : ": measured on this machine");
  }

  [[nodiscard]] std::string unsaved_work() const override {
    const auto count = std::ranges::count_if(runs_, &Run::unsaved);
    return count == 0
               ? ""
               : counted(count, "benchmark run has", "benchmark runs have") + " not been saved.";
  }

 private:
  struct Outlook {
    std::int64_t measurements = 0;
    std::string problem;
  };

  [[nodiscard]] Outlook outlook() const {
    try {
      static_cast<void>(plan_panel_.plan().options());
      return {plan_panel_.plan().measurements()};
    } catch (const InputError& error) {
      return {0, error.what()};
    }
  }

  [[nodiscard]] std::string reason_not_to_save() const {
    return runs_.empty() || runs_[shown_].report.results.empty() ? "This run has no result." : "";
  }

  void show(int index) {
    if (index == overlay_) overlay_ = shown_;
    shown_ = index;
    run_panel_.forget_case();
  }

  void draw_run_choices() {
    std::vector<Option> options;
    options.reserve(runs_.size() + 1);
    for (const Run& run : runs_) {
      options.push_back(
          {run.name, fmt::format("{} {}, {}", run.is_recorded() ? "Recorded on" : "This machine:",
                                 hardware_title(run.report), date_title(run.report))});
    }
    if (int index = shown_; choice_row("Run", index, options) && index != shown_) show(index);

    options[shown_].unavailable_reason = "This is the run that is shown.";
    options.insert(options.begin(), {"None"});
    if (int index = overlay_ + 1; choice_row("Overlay", index, options)) overlay_ = index - 1;
  }

  void draw_run_button() {
    ImGui::Spacing();
    if (measuring_.running()) {
      if (button("Stop", {.width = full_width, .hint = "Keeps the results that are finished"})) {
        measuring_.cancel();
        end_measuring(Run::State::stopped);
      }
      note("Leave the pointer still: drawing the window takes time from the GPU.");
      return;
    }
    const Outlook ahead = outlook();
    if (button("Run benchmark", {.width = full_width,
                                 .primary = true,
                                 .hint = "F5",
                                 .unavailable_reason = ahead.problem})) {
      ask_to_measure();
    }
    if (ahead.problem.empty()) {
      note(counted(ahead.measurements, "measurement", "measurements") +
           ", each checked against the reference.");
    } else {
      paragraph(ahead.problem, colour::warning, Font::small);
    }
  }

  void ask_to_measure() {
    services_.messages.dismiss_errors();
    measuring_.cancel();
    measured_ = no_run;
    const int device = asked_device_ = plan_panel_.device();
    asked_plan_ = plan_panel_.plan();
    measuring_ = services_.tasks.submit(
        {.title = "Benchmark", .view = "timing"},
        [plan = plan_panel_.plan(), device](Worker& worker) {
          worker.expect(plan.seconds([&](Backend backend) -> Context& {
            return worker.context({backend, backend == Backend::cpu ? 0 : device});
          }));
          return plan;
        },
        [this, device](const BenchPlan& plan) { measure(plan, device); });
  }

  /// Results are posted between measurements, so that drawing them falls in the next warm-up.
  void measure(const BenchPlan& plan, int device) {
    measured_ = static_cast<int>(runs_.size());
    const auto kernel = plan.kernel;
    runs_.push_back({.name = fmt::format(
                         "{}, run {}", kernel ? kernel->rivals.front().source.file : "This machine",
                         ++runs_made_),
                     .report = {.started = measure::utc_now()}});
    if (kernel) runs_.back().kernel = kernel->rivals.front();
    shown_before_ = shown_;
    show(measured_);
    measuring_ = services_.tasks.submit(
        {.title = "Benchmark",
         .on_failure =
             [this](const std::exception& error) {
               end_measuring(Run::State::stopped);
               services_.messages.error("The benchmark failed", error);
             },
         .on_cancel = [this] { end_measuring(Run::State::stopped); },
         .times_the_gpu = true},
        [this, kernel, options = plan.options(), device](Worker& worker) mutable {
          options.monitor = worker.monitor();
          options.on_result = [&](const measure::BenchReport& so_far) {
            worker.post([this, so_far] { update(so_far); });
          };
          const ContextOptions context{.device = device, .threads = worker.threads()};
          return kernel ? bench(context, *kernel, options) : bench(context, options);
        },
        [this](const measure::BenchReport& report) {
          update(report);
          end_measuring(Run::State::finished);
        });
  }

  void update(const measure::BenchReport& report) {
    runs_[measured_].report = report;
    runs_[measured_].unsaved = !report.results.empty();
  }

  /// A run that got nowhere is dropped.
  void end_measuring(Run::State state) {
    if (measured_ == no_run) return;
    Run& run = runs_[measured_];
    run.state = state;
    if (!run.report.results.empty() || !run.report.skipped.empty() || &run != &runs_.back()) return;
    runs_.pop_back();
    --runs_made_;
    if (shown_ == measured_) shown_ = shown_before_;
    if (overlay_ == measured_ || overlay_ == shown_) overlay_ = no_run;
  }

  void load(const std::filesystem::path& file, bool as_overlay) {
    const std::string name = file.filename().string();
    services_.tasks.submit(
        {.title = "Reading " + name, .failure = "Could not open " + name},
        [file](Worker& worker) { return load_run(file, worker.monitor()); },
        [this, file, as_overlay](Run run) {
          services_.settings.add_recent_file(file);
          const int index = keep(std::move(run));
          if (!as_overlay) {
            show(index);
          } else if (index != shown_) {
            overlay_ = index;
          }
        });
  }

  /// A file that is opened again is listed once, unless it has changed.
  int keep(Run run) {
    const auto same = std::ranges::find_if(runs_, [&](const Run& known) {
      return known.recorded_json == run.recorded_json && known.name.starts_with(run.name);
    });
    if (same != runs_.end()) return static_cast<int>(same - runs_.begin());
    const std::string name = run.name;
    for (int copy = 2; std::ranges::count(runs_, run.name, &Run::name) > 0; ++copy) {
      run.name = fmt::format("{} ({})", name, copy);
    }
    runs_.push_back(std::move(run));
    return static_cast<int>(runs_.size()) - 1;
  }

  /// Writes on this thread, since the file is small and the worker may be busy for minutes.
  void save() {
    const Run& run = runs_[shown_];
    services_.file_dialog.save(
        {.title = "Save the run",
         .types = {run_files()},
         .suggested_name = run.is_recorded() ? run.name + ".json" : "run.json",
         .on_chosen = [this, index = shown_](const std::filesystem::path& file) {
           save_run(runs_.at(index), file);
           runs_[index].unsaved = false;
           services_.messages.notice("Saved " + file.filename().string());
         }});
  }

  Services& services_;
  PlanPanel plan_panel_;
  RunPanel run_panel_;

  std::vector<Run> runs_;
  int shown_ = 0;
  int overlay_ = no_run;

  Task measuring_;
  BenchPlan asked_plan_ = plan_panel_.plan();
  int asked_device_ = 0;
  int measured_ = no_run;
  int shown_before_ = 0;
  int runs_made_ = 0;
};

}  // namespace

ViewEntry timing_view() {
  return {.name = "timing",
          .title = "Timing",
          .summary = "Time shaders against CUDA, or explore a recorded run",
          .file_types = {run_files()},
          .recognizes = holds_json_object,
          .most_files = 2,
          .shortcuts = {{"F5", "Run the benchmark"},
                        {"Ctrl+S", "Save the run"},
                        {"[ and ]", "Previous and next chart"}},
          .make = [](Services& services) { return std::make_unique<TimingView>(services); }};
}

}  // namespace runnel::gui
