#include "gui/shell/settings.hpp"

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>

#include "runnel/error.hpp"
#include "runnel/output.hpp"

namespace runnel::gui {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

/// Adding a key does not change this. Only a file that older versions would misread does.
constexpr int settings_version = 1;
constexpr std::size_t most_recent_files = 10;
constexpr const char* recent_files_key = "recent_files";

struct SettingsFile {
  Json values = Json::object();
  std::string problem;
};

SettingsFile read_settings(const fs::path& file) {
  std::error_code error;
  const fs::file_type type = fs::status(file, error).type();
  if (file.empty() || type == fs::file_type::not_found) return {};
  std::ifstream stream;
  if (type == fs::file_type::regular) stream.open(file);
  if (!stream.is_open()) return {.problem = file.string() + " cannot be read."};

  Json values = Json::parse(stream, nullptr, /*allow_exceptions=*/false);
  if (!values.is_object() || !values["version"].is_number_unsigned()) {
    return {.problem = file.string() + " is damaged."};
  }
  if (values["version"] > settings_version) {
    return {.problem = file.string() + " is from a newer version of Runnel."};
  }
  return {.values = std::move(values)};
}

}  // namespace

struct Settings::Store {
  fs::path file;
  SettingsFile known;
  Json changes = Json::object();

  /// Null if there is none.
  [[nodiscard]] Json get(std::string_view key) const {
    return known.values.value(std::string(key), Json());
  }

  void set(std::string_view key, const Json& value) {
    if (get(key) != value) known.values[std::string(key)] = changes[std::string(key)] = value;
  }
};

Settings::Settings(fs::path file) : store_(std::make_unique<Store>()) {
  store_->known = read_settings(file);
  store_->file = std::move(file);
}

Settings::~Settings() = default;

fs::path Settings::usual_file() {
  const auto folder_in = [](const char* variable) {
    const char* const value = std::getenv(variable);
    return value != nullptr && *value == '/' ? fs::path(value) : fs::path();
  };
  fs::path folder = folder_in("XDG_CONFIG_HOME");
  if (folder.empty() && !folder_in("HOME").empty()) folder = folder_in("HOME") / ".config";
  return folder.empty() ? folder : folder / "runnel" / "settings.json";
}

std::string Settings::text(std::string_view key, std::string_view fallback) const {
  const Json value = store_->get(key);
  return value.is_string() ? value.get<std::string>() : std::string(fallback);
}

double Settings::number(std::string_view key, double fallback) const {
  const Json value = store_->get(key);
  return value.is_number() ? value.get<double>() : fallback;
}

bool Settings::flag(std::string_view key, bool fallback) const {
  const Json value = store_->get(key);
  return value.is_boolean() ? value.get<bool>() : fallback;
}

void Settings::set_text(std::string_view key, std::string_view value) {
  store_->set(key, value);
}

void Settings::set_number(std::string_view key, double value) {
  if (std::isfinite(value)) store_->set(key, value);
}

void Settings::set_flag(std::string_view key, bool value) {
  store_->set(key, value);
}

std::vector<fs::path> Settings::recent_files() const {
  std::vector<fs::path> files;
  for (const Json& entry : store_->get(recent_files_key)) {
    if (entry.is_string()) files.emplace_back(entry.get<std::string>());
  }
  return files;
}

void Settings::add_recent_file(const fs::path& file) {
  std::error_code error;
  const fs::path whole = fs::absolute(file, error).lexically_normal();
  if (!fs::is_regular_file(whole, error)) return;  // A pipe cannot be read again.
  Json files = Json::array({whole.string()});
  for (const fs::path& older : recent_files()) {
    if (older != whole && files.size() < most_recent_files) files.push_back(older.string());
  }
  store_->set(recent_files_key, files);
}

void Settings::clear_recent_files() {
  store_->set(recent_files_key, Json::array());
}

const std::string& Settings::problem() const {
  return store_->known.problem;
}

fs::path Settings::set_aside() {
  fs::path backup = store_->file.string() + ".old";
  for (int number = 2; fs::exists(backup); ++number) {
    backup = store_->file.string() + ".old" + std::to_string(number);
  }
  fs::rename(store_->file, backup);
  store_->known.problem.clear();
  return backup;
}

bool Settings::changed() const {
  return !store_->changes.empty() && !store_->file.empty() && problem().empty();
}

void Settings::save() {
  if (!changed()) return;
  // Another window may have saved since this one read.
  SettingsFile latest = read_settings(store_->file);
  store_->known.problem = latest.problem;
  if (!latest.problem.empty()) return;
  latest.values.update(store_->changes);
  latest.values["version"] = settings_version;

  std::error_code error;  // The write will say what is wrong.
  fs::create_directories(store_->file.parent_path(), error);
  write_text(store_->file,
             latest.values.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
  store_->changes.clear();
}

}  // namespace runnel::gui
