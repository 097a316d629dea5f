#include "gui/shell/file_dialog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "common/wording.hpp"
#include "gui/shell/overlays.hpp"
#include "gui/widgets/widgets.hpp"

namespace runnel::gui {
namespace {

namespace fs = std::filesystem;

Dialog::Answer draw_question(const Question& question) {
  const Dialog dialog(question.title, {em(26), 0});
  paragraph(question.text, colour::muted);
  ImGui::Dummy({0, em(0.4F)});
  return dialog.buttons(question.confirm.c_str(), "Cancel");
}

std::string date_of(std::time_t moment) {
  std::tm local{};
  std::array<char, 32> date{};
  if (localtime_r(&moment, &local) == nullptr) return {};
  return {date.data(), std::strftime(date.data(), date.size(), "%Y-%m-%d %H:%M", &local)};
}

void draw_file_icon(bool is_folder) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const auto at = [&](float x, float y) { return corner + ImVec2(em(x), em(y)); };
  ImDrawList& canvas = *ImGui::GetWindowDrawList();
  if (is_folder) {
    canvas.AddRectFilled(at(0, 0.15F), at(0.45F, 0.4F), colour::accent, em(0.1F));
    canvas.AddRectFilled(at(0, 0.25F), at(1, 0.9F), colour::accent, em(0.1F));
  } else {
    canvas.AddRect(at(0.15F, 0.1F), at(0.85F, 0.95F), colour::muted, em(0.1F));
  }
  ImGui::Dummy({em(1), em(1)});
  ImGui::SameLine();
}

}  // namespace

/// Opens or saves what is selected in the list, or else what the name field says.
class FileDialog::Browser {
 public:
  Browser(OpenRequest request, const fs::path& folder,
          const std::optional<std::string>& name_to_save)
      : request_(std::move(request)),
        saving_(name_to_save.has_value()),
        suggested_name_(name_to_save.value_or("")),
        name_(suggested_name_) {
    for (const FileType& type : request_.types) {
      const bool one = type.extensions.size() == 1 && type.title.find('.') == std::string::npos;
      type_options_.push_back({one ? type.title + " (" + type.extensions[0] + ")" : type.title});
    }
    if (!saving_ || type_options_.empty()) type_options_.push_back({"All files"});
    for (int type = static_cast<int>(request_.types.size()) - 1; type >= 0; --type) {
      if (is_of_type(name_, request_.types[type])) type_ = type;
    }
    enter(folder);
  }

  /// False once it is finished.
  bool draw() {
    const Dialog dialog(request_.title, {em(52), em(34)});
    draw_location();
    const float foot = 2 * ImGui::GetFrameHeightWithSpacing() + em(0.6F);
    draw_places(-foot);
    ImGui::SameLine();
    draw_entries(-foot);
    draw_name_and_type();
    const Dialog::Answer answer = dialog.buttons(saving_ ? "Save" : "Open", "Cancel");
    if (answer == Dialog::Answer::confirmed) accept();
    if (replacing_) ask_to_replace();
    return answer != Dialog::Answer::cancelled && chosen_.empty();
  }

  [[nodiscard]] const fs::path& folder() const { return folder_.path; }
  [[nodiscard]] std::function<void()> callback() const {
    if (chosen_.empty()) return nullptr;
    return [on_chosen = request_.on_chosen, files = chosen_] { on_chosen(files); };
  }

 private:
  void enter(const fs::path& path) {
    folder_ = read_folder(path);
    location_ = folder_.path.string();
    selected_.clear();
    problem_.clear();
    filter_.clear();
    if (!saving_) name_.clear();
    ++visit_;
    focus_name_ = true;
  }

  [[nodiscard]] const FileType* type() const {
    return type_ < std::ssize(request_.types) ? &request_.types[type_] : nullptr;
  }

  [[nodiscard]] std::vector<const FolderEntry*> visible_entries() const {
    std::vector<const FolderEntry*> visible;
    for (const FolderEntry& entry : folder_.entries) {
      if (entry.name.starts_with('.') && !filter_.starts_with('.')) continue;
      if (strcasestr(entry.name.c_str(), filter_.c_str()) == nullptr) continue;
      if (entry.is_folder || type() == nullptr || is_of_type(entry.name, *type())) {
        visible.push_back(&entry);
      }
    }
    return visible;
  }

  void select(const FolderEntry& entry, bool adding) {
    problem_.clear();
    if (!adding) selected_.clear();
    if (std::erase(selected_, entry.name) == 0) selected_.push_back(entry.name);
    if (std::ssize(selected_) > request_.most_files) {
      selected_.pop_back();
      problem_ = fmt::format("At most {} files open together.", request_.most_files);
    }
    if (!saving_ || !entry.is_folder) name_ = selected_.size() == 1 ? selected_.front() : "";
  }

  /// Up and Down move the selection. Returns the row that it has moved to.
  std::optional<int> select_by_keys(const std::vector<const FolderEntry*>& visible) {
    const int step = pressed_anywhere("Down") ? 1 : pressed_anywhere("Up") ? -1 : 0;
    if (step == 0 || visible.empty() || replacing_) return std::nullopt;
    int index = -1;
    if (!selected_.empty()) {
      index = static_cast<int>(std::ranges::find(visible, selected_.back(), &FolderEntry::name) -
                               visible.begin());
    }
    index = std::clamp(index + step, 0, static_cast<int>(visible.size()) - 1);
    ImGui::ClearActiveID();  // A field that has the keyboard keeps its own text.
    select(*visible[index], false);
    return index;
  }

  /// Goes into a folder, chooses a file, or says why not.
  void accept() {
    if (selected_.size() > 1) {
      for (const std::string& name : selected_) chosen_.push_back(folder_.path / name);
      return;
    }
    if (!selected_.empty()) return accept(folder_.path / selected_.front());
    focus_name_ = true;
    if (name_.empty()) {
      problem_ = saving_ ? "Type a name for the file." : "Choose a file, or type its name.";
      return;
    }
    accept(resolve_typed_path(folder_.path, name_));
  }

  void accept(fs::path path) {
    std::error_code error;
    if (fs::is_directory(path, error)) {
      if (path == resolve_typed_path(folder_.path, name_)) name_ = suggested_name_;
      return enter(path);
    }
    if (saving_ && !path.has_extension() && type() != nullptr && !type()->extensions.empty()) {
      path += type()->extensions.front();
    }
    const bool exists = fs::exists(path, error);
    if (error) {
      problem_ = fmt::format("{}: {}.", path.string(), error.message());
    } else if (!saving_ && !exists) {
      problem_ = fmt::format("There is no file {}.", path.string());
    } else if (!fs::is_directory(path.parent_path(), error)) {
      problem_ = fmt::format("There is no folder {}.", path.parent_path().string());
    } else if (saving_ && exists) {
      replacing_ = path;
    } else {
      chosen_ = {path};
    }
  }

  void ask_to_replace() {
    const Dialog::Answer answer = draw_question(
        {"Replace the file?", replacing_->filename().string() + " already exists.", "Replace"});
    if (answer == Dialog::Answer::confirmed) chosen_ = {*replacing_};
    if (answer != Dialog::Answer::none) replacing_.reset();
  }

  void draw_location() {
    const bool at_root = !folder_.path.has_relative_path();
    if (button("↑", {.width = em(2),
                     .hint = "The folder above (Alt+Up)",
                     .unavailable_reason = at_root ? "This is the top folder" : ""}) ||
        pressed_anywhere("Alt+Up")) {
      enter(folder_.path.parent_path());
    }
    ImGui::SameLine();
    ImGui::SetNextItemWidth(-FLT_MIN);
    if (ImGui::InputText("##location", &location_, ImGuiInputTextFlags_EnterReturnsTrue)) {
      const fs::path path = resolve_typed_path(folder_.path, location_);
      std::error_code error;
      fs::is_regular_file(path, error) ? accept(path) : enter(path);
    }
  }

  void draw_places(float height) {
    const Card card("places", {em(10), height});
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(em(0.75F), em(0.55F)));
    for (const Place& place : places_) {
      if (ImGui::Selectable(place.title.c_str(), place.path == folder_.path,
                            ImGuiSelectableFlags_DontClosePopups)) {
        enter(place.path);
      }
      tooltip(place.path.string());
    }
    ImGui::PopStyleVar();
  }

  /// Says whether the entry was chosen for good: a folder by a click, and a file by two.
  bool draw_entry(const FolderEntry& entry) {
    const float left = ImGui::GetCursorPosX();
    const float date_x = left + ImGui::GetContentRegionAvail().x - em(8);
    ImGui::PushID(entry.name.c_str());
    const bool clicked = ImGui::Selectable(
        "##entry", std::ranges::find(selected_, entry.name) != selected_.end(),
        ImGuiSelectableFlags_DontClosePopups | ImGuiSelectableFlags_AllowDoubleClick);
    ImGui::PopID();
    ImGui::SameLine(left);
    draw_file_icon(entry.is_folder);
    text(elided(printable(entry.name), date_x - left - em(7)));
    if (!entry.is_folder) {
      const std::string size = byte_size(entry.bytes);
      ImGui::SameLine(date_x - em(1) - text_size(size).x);
      text(size, colour::muted);
    }
    ImGui::SameLine(date_x);
    text(date_of(entry.modified), colour::muted);

    // The second half of a double click on a folder lands on whatever has come to lie there.
    const bool twice = ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
    if (!clicked || (twice && selected_.empty())) return false;
    if (entry.is_folder) return true;
    const bool adding = ImGui::GetIO().KeyCtrl && request_.most_files > 1;
    select(entry, adding);
    return twice && !adding;
  }

  void draw_entries(float height) {
    ImGui::PushID(visit_);  // Each folder starts scrolled to its top.
    std::optional<fs::path> wanted;
    {
      const Card card("entries", {0, height});
      const std::vector<const FolderEntry*> visible = visible_entries();
      if (!folder_.problem.empty()) {
        empty_state("This folder cannot be read", folder_.problem + ".");
      } else if (visible.empty()) {
        empty_state("Nothing here", folder_.entries.empty() ? "This folder is empty."
                                                            : "No file matches the name and type.");
      }
      ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(em(0.5F), em(0.5F)));
      const float pitch = ImGui::GetTextLineHeightWithSpacing();
      if (const auto index = select_by_keys(visible)) {
        ImGui::SetScrollY(pitch * static_cast<float>(*index + 1) - ImGui::GetWindowHeight() / 2);
      }
      ImGuiListClipper clipper;
      clipper.Begin(static_cast<int>(visible.size()), pitch);
      while (clipper.Step()) {
        for (int index = clipper.DisplayStart; index < clipper.DisplayEnd; ++index) {
          if (draw_entry(*visible[index])) wanted = folder_.path / visible[index]->name;
        }
      }
      ImGui::PopStyleVar();
    }
    ImGui::PopID();
    if (wanted) accept(*wanted);
  }

  void draw_name_and_type() {
    ImGui::Dummy({0, em(0.1F)});
    const char* hint = saving_ ? "File name" : "Type a name or a path";
    const std::string several = counted(std::ssize(selected_), "file", "files");
    if (selected_.size() > 1) hint = several.c_str();
    if (!replacing_ && std::exchange(focus_name_, false)) ImGui::SetKeyboardFocusHere();
    ImGui::SetNextItemWidth(-em(15));
    if (ImGui::InputTextWithHint("##name", hint, &name_, ImGuiInputTextFlags_AutoSelectAll) &&
        ImGui::IsItemActive()) {
      if (!saving_) filter_ = name_.find('/') == std::string::npos ? name_ : "";
      selected_.clear();
      problem_.clear();
    }
    const bool elsewhere = ImGui::IsAnyItemActive() || focus_name_ || replacing_ ||
                           !chosen_.empty() ||
                           !ImGui::IsWindowFocused(ImGuiFocusedFlags_ChildWindows);
    ImGui::SameLine();
    ImGui::SetNextItemWidth(-FLT_MIN);
    if (choice("type", type_, type_options_) && saving_ && !name_.empty() && type() != nullptr) {
      selected_.clear();
      name_ = fs::path(name_).replace_extension(type()->extensions.at(0));
    }
    if (pressed_anywhere("Enter") && !elsewhere) accept();

    ImGui::Dummy({0, em(0.1F)});
    ImGui::AlignTextToFramePadding();
    const float room = ImGui::GetContentRegionAvail().x - em(12.5F);
    if (problem_.empty() && request_.most_files > 1) {
      elided_text("Ctrl+click chooses several files.", room, colour::muted);
    } else {
      elided_text(problem_, room, colour::error);
    }
    ImGui::SameLine();
  }

  OpenRequest request_;
  bool saving_;
  std::string suggested_name_;
  std::string name_;
  std::vector<Place> places_ = usual_places();
  std::vector<Option> type_options_;
  int type_ = 0;
  Folder folder_;
  std::string location_;
  std::string filter_;  ///< What was typed as a name narrows the list.
  std::vector<std::string> selected_;
  std::string problem_;
  std::optional<fs::path> replacing_;
  std::vector<fs::path> chosen_;
  int visit_ = 0;
  bool focus_name_ = false;
};

namespace {

constexpr const char* folder_key = "browser.folder";

fs::path first_folder(const Settings& settings) {
  std::error_code error;
  const fs::path last = settings.text(folder_key);
  return last.is_absolute() && fs::is_directory(last, error) ? last : usual_places().front().path;
}

}  // namespace

FileDialog::FileDialog(Settings& settings) : settings_(settings) {}
FileDialog::~FileDialog() = default;

void FileDialog::open(OpenRequest request) {
  browser_ = std::make_unique<Browser>(std::move(request), first_folder(settings_), std::nullopt);
}

void FileDialog::save(SaveRequest request) {
  const fs::path suggestion = request.suggested_name;
  const fs::path folder =
      suggestion.has_parent_path()
          ? resolve_typed_path(usual_places().front().path, suggestion.parent_path().string())
          : first_folder(settings_);
  const auto on_chosen = [save_as = std::move(request.on_chosen)](
                             const std::vector<fs::path>& files) { save_as(files.front()); };
  browser_ = std::make_unique<Browser>(OpenRequest{request.title, request.types, 1, on_chosen},
                                       folder, suggestion.filename());
}

void FileDialog::ask(Question question) {
  question_ = std::make_unique<Question>(std::move(question));
}

std::function<void()> FileDialog::draw() {
  if (question_) {
    const Dialog::Answer answer = draw_question(*question_);
    if (answer == Dialog::Answer::none) return nullptr;
    const std::unique_ptr<Question> answered = std::move(question_);
    return answer == Dialog::Answer::confirmed ? answered->on_confirmed : nullptr;
  }
  if (!browser_ || browser_->draw()) return nullptr;
  const std::unique_ptr<Browser> finished = std::move(browser_);
  if (finished->callback()) settings_.set_text(folder_key, finished->folder().string());
  return finished->callback();
}

}  // namespace runnel::gui
