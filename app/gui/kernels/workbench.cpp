#include "gui/kernels/workbench.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/wording.hpp"
#include "core/stopwatch.hpp"
#include "runnel/array_io.hpp"

namespace runnel::gui::kernels {
namespace {

/// How long typing must have paused before the text is read again.
constexpr double pause_seconds = 0.6;
constexpr const char* as_you_type_key = "kernels.run_as_you_type";
constexpr const char* draft_name_key = "kernels.draft_name";
constexpr const char* draft_text_key = "kernels.draft_text";

/// A few steps play slowly, and many at 30 a second. Of more than a minute's worth, some are
/// skipped.
double seconds_a_picture(int steps) {
  return std::clamp(4.0 / steps, 1.0 / 30, 0.5);
}
constexpr int most_pictures = 1800;

bool is_due(std::optional<double> time) {
  if (time && *time > ImGui::GetTime()) request_frame_in(*time - ImGui::GetTime());
  return time && *time <= ImGui::GetTime();
}

}  // namespace

Workbench::Workbench(Services& services)
    : output(services),
      includes_cpu(services.initial_choice.backend == Backend::cpu),
      services_(services),
      watcher_(request_frame) {}

void Workbench::catch_up() {
  drawn_frame_ = ImGui::GetFrameCount();
  for (const std::filesystem::path& file : watcher_.take_changes()) {
    file == document.path() ? reload() : on_form_changed();
    request_frame();
  }
  if (has_draft_ && services_.tasks.count() == 0 && !running_.asking()) {
    has_draft_ = false;
    services_.settings.set_text(draft_text_key, "");
  }

  if (is_due(read_at_)) {
    runs_as_you_type() ? start_trial(false) : void(read());
    request_frame();
  }
  const bool is_dragging = ImGui::IsMouseDown(ImGuiMouseButton_Left);
  if (!is_dragging && is_due(run_at_)) {
    run();
    request_frame();
  }

  if (is_playing_ && output.chosen() != played_choice_) {
    pause();
    play_or_pause();
  }
  if (!last_run_ || running_.running() || stepping_.running()) return;
  if (is_dragging && std::exchange(needs_preview_, false)) {
    show_steps(form, wanted_step_, wanted_step_);
  } else if (shown_step_ != wanted_step_ && !run_at_) {
    shown_step_ = wanted_step_;
    if (wanted_step_ < steps()) {
      show_steps(last_run_->form, wanted_step_, wanted_step_);
    } else {
      const InputForm& used = last_run_->form;
      output.show(outputs_of(last_run_->comparison, used.relative, used.absolute));
    }
  }
}

// The document.

std::string Workbench::unsaved_work() const {
  if (document.is_modified()) return document.source.file + " has unsaved changes.";
  return document.is_deleted() ? document.source.file + " is no longer on the disk." : "";
}

void Workbench::replace(const Document& other) {
  if (unsaved_work().empty()) return load(other);
  services_.file_dialog.ask(
      {"Discard your changes?", unsaved_work(), "Discard", [this, other] { load(other); }});
}

void Workbench::load(Document other) {
  running_.cancel();
  pause();
  document = std::move(other);
  if (!document.path().empty()) services_.settings.add_recent_file(document.path());
  form = InputForm(document.source.text, document.path().parent_path());
  editor.reset();
  editor.scroll_to(0);
  output.clear();
  has_conflict_ = false;
  run_at_.reset();
  program_.reset();
  known_.reset();
  functions_.clear();
  problems_.clear();
  last_run_.reset();
  // A recovered text may be what brought the last window down.
  document.is_modified() ? void(read()) : run();
}

void Workbench::write(const std::filesystem::path& file) {
  const std::string name = document.source.file;
  try {
    document.save(file);
  } catch (const Error& error) {
    return services_.messages.error("Could not save " + file.filename().string(), error);
  }
  has_conflict_ = false;
  watch_files();
  services_.settings.add_recent_file(document.path());
  services_.messages.notice("Saved " + document.source.file);
  if (document.source.file != name) read();  // The name tells the language.
}

void Workbench::save() {
  const std::filesystem::path file = document.path();
  if (file.empty()) return save_as();
  if (!document.changed_on_disk()) return write(file);
  services_.file_dialog.ask({"Replace the file?",
                             document.source.file + " was changed by another program.", "Replace",
                             [this, file] { write(file); }});
}

void Workbench::save_as() {
  // A name with no extension gets the first, which must keep the language.
  FileType type = kernel_files();
  std::ranges::stable_partition(
      type.extensions, [&](const std::string& end) { return document.source.file.ends_with(end); });
  const std::filesystem::path& file = document.path();
  services_.file_dialog.save({"Save the kernel",
                              {type},
                              file.empty() ? document.source.file : file.string(),
                              [this](const std::filesystem::path& chosen) { write(chosen); }});
}

void Workbench::watch_files() {
  std::vector<std::filesystem::path> files = form.files();
  if (!document.path().empty()) files.push_back(document.path());
  watcher_.watch(files);
}

void Workbench::reload() {
  const bool has_changed = document.changed_on_disk();
  has_conflict_ = has_changed && document.is_modified();
  if (has_changed && !has_conflict_) settle_conflict(true);
}

void Workbench::settle_conflict(bool takes_the_file) {
  if (takes_the_file) {
    try {
      document = Document(document.path());
    } catch (const Error& error) {
      return services_.messages.error("Could not reload " + document.source.file, error);
    }
    editor.reset();
    services_.messages.notice("Reloaded " + document.source.file);
    run();
  }
  has_conflict_ = false;
}

/// A kernel can crash a driver or never end, so unsaved text is in the settings while it runs.
void Workbench::keep_draft() {
  if (!document.is_modified()) return;
  has_draft_ = true;
  services_.settings.set_text(draft_name_key, document.source.file);
  services_.settings.set_text(draft_text_key, document.source.text);
  try {
    services_.settings.save();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // The shell tries again, and tells the user.
  }
}

void Workbench::offer_recovery() {
  Settings& settings = services_.settings;
  const KernelSource draft{settings.text(draft_text_key), settings.text(draft_name_key)};
  if (draft.text.empty()) return;
  const auto forget = [&settings] { settings.set_text(draft_text_key, ""); };
  const auto recover = [this, draft, forget] {
    replace(Document(draft));
    if (document.source.text == draft.text) forget();
  };
  services_.messages.add({.severity = Severity::warning,
                          .title = "There is unsaved text of " + draft.file,
                          .text = "It was running when Runnel last stopped.",
                          .actions = {{"Recover", recover}, {"Discard", forget}}});
}

// Running.

/// Says whether the text holds something to run. If not, the controls stay as they were.
bool Workbench::read() {
  read_at_.reset();
  if (suggested_words(document.source.text) != form.suggestion()) {
    form = InputForm(document.source.text, document.path().parent_path());
  }
  watch_files();
  Reading reading = read_text(document.source, form.function);
  if (reading.problem) {
    problems_ = {*reading.problem};
    return false;
  }
  program_ = std::move(reading.program);
  if (!program_->own_backend || !known_ || !known_->own_backend) known_ = program_;
  functions_ = std::move(reading.functions);
  return true;
}

void Workbench::run() {
  start_trial(includes_cpu);
}

void Workbench::start_trial(bool with_cpu) {
  running_.cancel();
  pause();
  run_at_.reset();
  needs_preview_ = false;
  if (!read()) return;
  keep_draft();
  running_ = services_.tasks.submit(
      {.title = "Running " + document.source.file,
       .on_cancel = [this] { failed_ = true; },
       .view = "kernels"},
      [program = *program_, used = form, with_cpu,
       asked = services_.initial_choice](Worker& worker) {
        const auto context_of = [&](Backend backend) -> Context& {
          return worker.context(place_on(backend, asked));
        };
        worker.expect(seconds_of_trial(program, used, with_cpu, context_of, worker.monitor()));
        return run_trial(program, used, with_cpu, context_of, worker.monitor());
      },
      [this, program = *program_, used = form](Trial trial) {
        take(std::move(trial), program, used);
      });
}

void Workbench::take(Trial trial, const KernelProgram& program, const InputForm& used) {
  if (program.source.text == document.source.text) problems_ = std::move(trial.problems);
  if (program.own_backend && trial.program) {
    known_ = std::move(trial.program);
    for (const InputField& field : input_fields(*known_)) std::ignore = form.setting(field);
  }
  watch_files();
  failed_ = !trial.comparison;
  if (failed_) return;
  pause();
  const bool stays = last_run_ && wanted_step_ < std::min(steps(), used.steps);
  last_run_ = {program, used, std::move(*trial.comparison)};
  if (program.kernels.empty() && !program.own_backend) last_run_->form.steps = 1;
  if (program.kernels.size() > 1) output.suggest(last_run_->comparison.run.results.back().name);
  if (!stays) wanted_step_ = steps();
  shown_step_ = 0;
  services_.workspace.kernel = std::make_shared<KernelWorkload>(used.workload(program, {}));
}

bool Workbench::is_out_of_date() const {
  return failed_ || running_.asking() ||
         (last_run_ && last_run_->program.source.text != document.source.text);
}

void Workbench::on_text_changed() {
  problems_.clear();
  read_at_ = ImGui::GetTime() + pause_seconds;
}

/// While a number is dragged, the picture follows it by untimed runs on one back end.
void Workbench::on_form_changed() {
  if (is_playing_) pause();
  run_at_ = ImGui::GetTime() + (ImGui::GetIO().WantTextInput ? pause_seconds : 0);
  needs_preview_ = last_run_ && last_run_->program.source.text == document.source.text;
}

bool Workbench::runs_as_you_type() const {
  return services_.settings.flag(as_you_type_key, false);
}

void Workbench::set_runs_as_you_type(bool does) {
  services_.settings.set_flag(as_you_type_key, does);
}

void Workbench::choose_file(const InputField& field) {
  services_.file_dialog.open(
      {.title = "Choose a picture or an array for " + field.name,
       .types = {{"Pictures and arrays", {".png", ".npy"}}},
       .on_chosen = [this, field](const std::vector<std::filesystem::path>& files) {
         form.setting(field).path = files.front().string();
         run();
       }});
}

void Workbench::save_output() {
  pause();
  const KernelResult result = output.shown().result;
  std::vector<FileType> types{{"NumPy arrays", {".npy"}}};
  if (result.extents.size() == 2 && result.array.extents().size() <= 3) {
    types.insert(types.begin(), {"PNG pictures", {".png"}});
  }
  std::vector<std::filesystem::path> inputs = form.files();
  inputs.push_back(document.path());
  const auto write_to = [this, result, inputs](const std::filesystem::path& file) {
    const std::string name = file.filename().string();
    services_.tasks.submit(
        {.title = "Saving " + name, .failure = "Could not save " + name},
        [=](Worker& worker) { return save_result(result, file, inputs, worker.monitor()); },
        [this, name](std::int64_t clamped) {
          if (clamped == 0) return services_.messages.notice("Saved " + name);
          services_.messages.warning(
              "Saved " + name,
              fmt::format("{} had to be clamped to between 0 and 1. A .npy file keeps them all.",
                          counted(clamped, "number", "numbers")));
        });
  };
  services_.file_dialog.save(
      {"Save " + result.name, types, result.name + types[0].extensions[0], write_to});
}

void Workbench::benchmark() {
  pause();
  services_.workspace.wants_kernel_timed = true;
  services_.show_view("timing");
}

// Steps.

/// Runs the job on the back end whose output is shown, and shows its steps from `first` to `last`.
void Workbench::show_steps(InputForm used, int first, int last) {
  played_choice_ = output.chosen();
  const auto show = [this](int step, OutputPicture picture) {
    // The worker is not kept busy for a view that no one sees.
    if (is_playing_ && ImGui::GetFrameCount() > drawn_frame_ + 1) return pause();
    if (is_playing_) shown_step_ = wanted_step_ = step;
    output.take(std::move(picture));
  };
  stepping_ = services_.tasks.submit(
      {.title = (is_playing_ ? "Playing " : "Running ") + document.source.file,
       .on_failure =
           [this](const std::exception& error) {
             pause();
             // While a control is dragged, the run that follows tells of it.
             if (!run_at_) services_.messages.error("Could not run the steps", error);
           },
       .on_cancel = [this] { pause(); }},
      [used, first, last, show, program = last_run_->program, choice = played_choice_,
       device = last_run_->comparison.run.device](Worker& worker) mutable {
        const Monitor& monitor = worker.monitor();
        CompiledProgram compiled(worker.context({device.backend, device.index}), program);
        detail::Stopwatch since_shown;
        const auto observe = [&](std::int64_t step, std::span<const KernelResult> results) {
          const OutputPicture picture =
              make_picture(copied_outputs(results), choice, {.stop = monitor.stop});
          if (step > first)
            sleep_unless_stopped(seconds_a_picture(last) - since_shown.seconds(), monitor.stop);
          since_shown = {};
          worker.post([show, step, picture] { show(static_cast<int>(step), picture); });
        };
        KernelJob job = used.job(compiled.program(), monitor);
        job.steps = last;
        compiled.step_through(job, first, (last - 1) / most_pictures + 1, observe, monitor);
      },
      [this] {
        if (std::exchange(is_playing_, false)) shown_step_ = 0;  // The differences come back.
      });
}

void Workbench::pause() {
  if (stepping_.running() && !is_playing_) shown_step_ = 0;
  stepping_.cancel();
  is_playing_ = false;
}

void Workbench::go_to_step(int step) {
  if (is_playing_) pause();
  wanted_step_ = std::clamp(step, 1, steps());
}

void Workbench::play_or_pause() {
  const bool was_playing = is_playing_;
  pause();
  if (was_playing || steps() == 1) return;
  is_playing_ = true;
  show_steps(last_run_->form, wanted_step_ % steps() + 1, steps());
}

void Workbench::show_difference() {
  pause();
  shown_step_ = wanted_step_ = steps();
  const InputForm& used = last_run_->form;
  const std::vector<Output> outputs =
      outputs_of(last_run_->comparison, used.relative, used.absolute);
  output.show(outputs);
  output.choose(most_different(outputs));
}

}  // namespace runnel::gui::kernels
