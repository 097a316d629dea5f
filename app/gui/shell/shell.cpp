#include "gui/shell/shell.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "gui/shell/overlays.hpp"
#include "gui/widgets/widgets.hpp"

namespace runnel::gui {
namespace {

constexpr std::array zoom_steps{0.7F, 0.8F, 0.9F, 1.0F, 1.1F, 1.25F, 1.5F, 1.75F, 2.0F};

constexpr ImGuiWindowFlags never_scrolls =
    ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse;

}  // namespace

Shell::Shell(const detail::gl::Api& gl, std::vector<ViewEntry> entries, const Launch& launch,
             Settings& settings, std::function<void()> wake)
    : entries_(std::move(entries)),
      settings_(settings),
      tasks_(messages_, launch.threads, std::move(wake)),
      file_dialog_(settings),
      services_{gl,           tasks_,     settings,  messages_,
                file_dialog_, workspace_, backends_, launch.choice},
      started_(entries_.size()) {
  services_.show_view = [this](std::string_view name) {
    if (const auto view = find_view(entries_, name)) show(*view);
  };
  services_.browse = [this] { browse(); };
  if (!launch.scale) {
    const auto stored = static_cast<float>(settings.number("window.zoom", 1));
    zoom_ = std::clamp(stored, zoom_steps.front(), zoom_steps.back());
  }
  const std::vector<Delivery> deliveries = route_files(launch.files, entries_, launch.view);
  const std::size_t usual = deliveries.empty()
                                ? find_view(entries_, settings.text("window.view")).value_or(0)
                                : deliveries.front().view;
  front_ = launch.view.value_or(usual);
  report_settings_problem();

  tasks_.submit(
      {.title = "Looking for devices"}, [](Worker&) { return Backends::find(); },
      [this, deliveries](Backends found) {
        backends_ = std::move(found);
        for (const ViewEntry& entry : entries_) views_.push_back(entry.make(services_));
        deliver(deliveries);
        show(front_);
        open(std::exchange(early_files_, {}));
      });
}

Shell::~Shell() {
  tasks_.abandon_all();
}

void Shell::later(std::string failure, std::function<void()> action) {
  deferred_.emplace_back(std::move(failure), std::move(action));
}

bool Shell::update() {
  bool changed = tasks_.deliver();
  while (!deferred_.empty()) {
    changed = true;
    for (const auto& [failure, action] : std::exchange(deferred_, {})) {
      try {
        action();
      } catch (const std::exception& exception) {
        messages_.error(failure, exception);
      }
    }
  }
  return changed;
}

void Shell::show(std::size_t view) {
  if (views_.empty()) return;
  later("Could not start " + entries_[view].title, [this, view] {
    front_ = view;
    settings_.set_text("window.view", entries_[view].name);
    for (const std::size_t needed : {entries_[view].file_types.empty() ? 0 : view, view}) {
      if (started_[needed]) continue;
      started_[needed] = true;
      views_[needed]->start();
    }
  });
}

void Shell::deliver(const std::vector<Delivery>& deliveries) {
  for (const Delivery& delivery : deliveries) {
    later("Could not open " + delivery.files.front().filename().string(), [this, delivery] {
      started_[delivery.view] = true;
      views_[delivery.view]->open(delivery.files);
    });
  }
}

void Shell::open(std::span<const std::filesystem::path> files) {
  if (files.empty()) return;
  if (views_.empty()) return early_files_.assign(files.begin(), files.end());
  later("Could not open the files", [this, paths = std::vector(files.begin(), files.end())] {
    messages_.dismiss_errors();
    const std::vector<Delivery> deliveries = route_files(paths, entries_, std::nullopt, front_);
    deliver(deliveries);
    // A view of the workspace shows a new graph as well as the one that reads it.
    const std::size_t reader = deliveries.front().view;
    if (reader != 0 || !entries_[front_].file_types.empty()) show(reader);
  });
}

void Shell::browse() {
  if (views_.empty()) return;
  const std::size_t reader = entries_[front_].file_types.empty() ? 0 : front_;
  const ViewEntry& entry = entries_[reader];
  const auto on_chosen = [this, reader](const std::vector<std::filesystem::path>& files) {
    if (is_listed(files.front(), entries_)) return open(files);
    // What no view lists is meant for the one that the user was looking at.
    messages_.dismiss_errors();
    deliver({{reader, files}});
  };
  file_dialog_.open({"Open a file", entry.file_types, entry.most_files, on_chosen});
}

void Shell::request_close() {
  std::string losses;
  for (const std::unique_ptr<View>& view : views_) {
    const std::string loss = view->unsaved_work();
    if (!loss.empty()) losses += (losses.empty() ? "" : "\n") + loss;
  }
  closed_ = losses.empty();
  if (closed_) return;
  sheet_ = Sheet::none;
  file_dialog_.ask({"Quit without saving?", losses, "Quit", [this] { closed_ = true; }});
}

void Shell::change_zoom(int steps) {
  const auto now = std::ranges::lower_bound(zoom_steps, zoom_) - zoom_steps.begin();
  const auto next = std::clamp<std::ptrdiff_t>(now + steps, 0, std::ssize(zoom_steps) - 1);
  zoom_ = steps == 0 ? 1 : zoom_steps[next];
  settings_.set_number("window.zoom", std::round(zoom_ * 100.0) / 100);
}

void Shell::report_settings_problem() {
  if (settings_.problem().empty()) return;
  const auto start_afresh = [this] {
    messages_.notice("The old settings are in " + settings_.set_aside().filename().string());
  };
  messages_.add({.severity = Severity::warning,
                 .title = "Settings will not be saved",
                 .text = settings_.problem() + " It has been left as it is.",
                 .actions = {{"Set it aside and start afresh", start_afresh}}});
}

void Shell::save_settings() {
  if (!settings_.changed()) return;
  try {
    settings_.save();
    if (settings_.problem().empty()) return;
    report_settings_problem();
  } catch (const std::exception& exception) {
    if (std::exchange(saving_failed_, true)) return;
    messages_.warning("Settings could not be saved", exception.what());
  }
  request_frame();
}

std::string Shell::title() const {
  return workspace_.name.empty() ? "Runnel" : workspace_.name + " – Runnel";
}

void Shell::handle_keys() {
  if (pressed("Ctrl+O")) browse();
  if (pressed("Ctrl+Q")) request_close();
  if (pressed("Ctrl++")) change_zoom(1);
  if (pressed("Ctrl+-")) change_zoom(-1);
  if (pressed("Ctrl+0")) change_zoom(0);
  if (pressed("F1")) sheet_ = Sheet::shortcuts;
  for (std::size_t view = 0; view < entries_.size(); ++view) {
    if (pressed("Ctrl+" + std::to_string(view + 1))) show(view);
  }
  if (!pressed("Esc")) return;
  if (tasks_.count() > 0 && !views_.empty()) {
    tasks_.cancel_current();
  } else if (!messages_.shown().empty()) {
    messages_.shown().pop_back();
  }
}

void Shell::draw_view() {
  View* const view = !views_.empty() && started_[front_] ? views_[front_].get() : nullptr;
  const float height = std::max(ImGui::GetContentRegionAvail().y - status_bar_height(), 1.0F);
  ImGui::PushID(view_name().c_str());

  ImGui::PushStyleColor(ImGuiCol_ChildBg, colour::panel);
  begin_child("sidebar", {sidebar_width(), height}, Padding::window);
  ImGui::PopStyleColor();
  if (view != nullptr) view->draw_sidebar();
  ImGui::EndChild();

  ImGui::SameLine(0, 0);
  begin_child("content", {0, height}, Padding::window, never_scrolls);
  if (view != nullptr) view->draw_content();
  ImGui::EndChild();
  ImGui::PopID();
}

void Shell::draw() {
  handle_keys();

  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(0, 0));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, top_bar_padding());
  ImGui::Begin("Runnel", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_MenuBar |
                   ImGuiWindowFlags_NoBringToFrontOnFocus | ImGuiWindowFlags_NoBackground |
                   never_scrolls);
  ImGui::PopStyleVar(4);
  draw_top_bar();
  draw_view();
  draw_status_bar();
  ImGui::End();

  const ImVec2 corner = ImGui::GetIO().DisplaySize - ImVec2(0, status_bar_height());
  for (auto& callback : {draw_messages(messages_, corner), file_dialog_.draw()}) {
    if (callback) later("That did not work", callback);
  }
  if (sheet_ == Sheet::shortcuts && !draw_shortcuts(entries_, front_)) sheet_ = Sheet::none;
  if (sheet_ == Sheet::about && !draw_about(backends_)) sheet_ = Sheet::none;
  close_finished_popups();
}

}  // namespace runnel::gui
