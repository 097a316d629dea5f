#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "gui/kernels/panels.hpp"
#include "gui/widgets/widgets.hpp"

namespace runnel::gui::kernels {
namespace {

Option option_of(Feed feed) {
  switch (feed) {
    case Feed::constant: return {"Constant", "One value for every element"};
    case Feed::numbers: return {"Numbers", "A list that you type, with commas"};
    case Feed::iterator: return {"Iterator", "Counts from a first value, in steps"};
    case Feed::pattern: return {"Test pattern", "From 0 to 1, or to 255 in whole numbers"};
    case Feed::random: return {"Random", "From 0 to 1, or to 255 in whole numbers"};
    case Feed::file: break;
  }
  return {".npy file", "A NumPy array"};
}

/// A fraction moves in proportion to its size, since a kernel declares no ranges.
bool drag_number(double& number, char kind) {
  if (kind == 'f') {
    const auto speed = static_cast<float>(std::max(std::abs(number), 0.05) / 200);
    return ImGui::DragScalar("##number", ImGuiDataType_Double, &number, speed, nullptr, nullptr,
                             "%.7g");
  }
  const double least = kind == 'u' ? 0 : std::numeric_limits<std::int32_t>::min();
  const double most = least + std::numeric_limits<std::uint32_t>::max();
  const bool changed = ImGui::DragScalar("##number", ImGuiDataType_Double, &number, 0.1F, &least,
                                         &most, "%.0f", ImGuiSliderFlags_AlwaysClamp);
  if (changed) number = std::round(number);
  return changed;
}

/// Two to a line, or a matrix's four to a line under its label.
bool numbers_row(const std::string& label, std::vector<double>& numbers, char kind) {
  const auto count = static_cast<int>(numbers.size());
  const bool is_matrix = count > 4;
  const int across = is_matrix ? 4 : std::min(count, 2);
  if (!is_matrix) {
    row(label);
  } else {
    text(label, colour::muted);
  }
  ImGui::PushID(label.c_str());
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(em(0.25F), em(0.25F)));
  const float width = shared_width(across);
  bool changed = false;
  ImGui::BeginGroup();
  for (int index = 0; index < count; ++index) {
    if (index % across != 0) ImGui::SameLine();
    ImGui::PushID(index);
    ImGui::SetNextItemWidth(width);
    changed |= drag_number(numbers[index], kind);
    tooltip("Drag, or double-click to type");
    ImGui::PopID();
  }
  ImGui::PopStyleVar();
  ImGui::EndGroup();
  ImGui::PopID();
  return changed;
}

bool field_rows(const InputField& field, InputSetting& setting,
                const std::function<void(const InputField&)>& browse) {
  if (field.feeds.size() == 1) return numbers_row(field.name, setting.constant, field.kind);

  std::vector<Option> options(field.feeds.size());
  std::ranges::transform(field.feeds, options.begin(), option_of);
  auto index = static_cast<int>(std::ranges::find(field.feeds, setting.feed) - field.feeds.begin());
  bool changed = choice_row(field.name.c_str(), index, options);
  setting.feed = field.feeds[index];

  if (setting.feed == Feed::constant) {
    changed |= numbers_row("   Value", setting.constant, field.kind);
  } else if (setting.feed == Feed::iterator) {
    changed |= numbers_row("   First", setting.first, field.kind);
    changed |= numbers_row("   Step", setting.step, field.kind);
  } else if (setting.feed == Feed::numbers) {
    row("   Values");
    changed |= ImGui::InputText("##values", &setting.numbers);
  } else if (setting.feed == Feed::file) {
    row("   File");
    const std::string name = std::filesystem::path(setting.path).filename().string();
    const std::string label =
        name.empty() ? "Choose…" : elided(name, ImGui::GetContentRegionAvail().x - em());
    const bool clicked = button(label.c_str(), {.width = full_width, .hint = setting.path});
    if (clicked || (changed && name.empty())) browse(field);
  }
  return changed;
}

}  // namespace

bool draw_input_rows(const KernelProgram& program, InputForm& form,
                     const std::function<void(const InputField&)>& browse) {
  const std::vector<InputField> fields = input_fields(program);
  if (fields.empty()) note("This kernel takes none.");
  bool changed = false;
  for (const InputField& field : fields) {
    ImGui::PushID(field.name.c_str());
    changed |= field_rows(field, form.setting(field), browse);
    ImGui::PopID();
  }
  return changed;
}

bool draw_shape_rows(const KernelProgram& program, InputForm& form, const Extents& extents) {
  row("Shape");
  bool changed = ImGui::InputTextWithHint("##shape", "Automatic", &form.shape);
  tooltip("One to four sizes, the outermost first. Leave it empty to follow the inputs.");
  if (program.reduction.empty()) return changed;

  std::vector<Option> options = {{"To one value"}};
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    options.push_back({"Along axis " + std::to_string(axis)});
  }
  int index = form.axis && *form.axis < std::ssize(extents) ? *form.axis + 1 : 0;
  if (choice_row("Reduce", index, options)) {
    form.axis = index == 0 ? std::nullopt : std::optional(index - 1);
    changed = true;
  }
  return changed;
}

}  // namespace runnel::gui::kernels
