#include "io/descriptors/descriptor_folder.hpp"
#include "core/unicode.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "io/bytes/npy.hpp"
#include "io/bytes/numbers.hpp"
#include "io/descriptors/match_writers.hpp"
#include "io/tables/table.hpp"

namespace runnel::detail::io {
namespace {

namespace fs = std::filesystem;

bool holds_matches(Lines lines) {
  if (!lines.next()) return false;
  if (is_one_of(lines.text(), {match_csv_header, folder_csv_header})) return true;
  // COLMAP's list starts with two names, and ends with an empty line. Names that are numbers could
  // also be counts of features, but no feature has just two numbers.
  Fields words;
  if (!words.split(lines.text()) || words.size() != 2) return false;
  const bool has_name = std::any_of(words.begin(), words.end(), is_text);
  const bool is_empty_set = words[0] == "0" && words[1] == "128";
  const bool names_images = has_name && words[0].find('.') != std::string_view::npos;
  if (is_empty_set || !(names_images || lines.file().text().ends_with("\n\n"))) return false;
  return !lines.next() || (words.split(lines.text()) && words.size() <= 2);
}

/// Whether one of the first lines is mostly numbers.
bool holds_numbers(Lines lines) {
  constexpr std::int64_t lines_to_try = 50;
  constexpr std::size_t bytes_to_try = 1 << 12;
  Fields words;
  while (lines.number() < lines_to_try && lines.next()) {
    std::string text(lines.text().substr(0, bytes_to_try));
    std::ranges::replace_if(
        text,
        [](char letter) {
          return letter == ',' || letter == ';' || letter == '|' || letter == '"';
        },
        ' ');
    words.split(text);
    const std::size_t numbers = std::count_if(words.begin(), words.end(), is_number);
    if (numbers >= 2 && 4 * numbers >= 3 * words.size()) return true;
  }
  return false;
}

bool looks_like_descriptors(const fs::directory_entry& entry, const Monitor& monitor) {
  const fs::path& path = entry.path();
  std::error_code ignored;
  if (path.filename().string().starts_with('.') || entry.is_directory(ignored)) return false;
  // What cannot be read is better refused than left out.
  const bool is_zipped = lower_case(path.extension().string()) == ".gz";
  const std::string extension = lower_case((is_zipped ? path.stem() : path).extension().string());
  if (is_one_of(extension, {".npy", ".fvecs", ".bvecs", ".fbin", ".u8bin", ".key", ".sift"})) {
    return true;
  }
  const bool is_table = is_one_of(extension, {".csv", ".tsv"});
  const bool should_be_text = is_table || extension == ".txt";
  if (!entry.is_regular_file(ignored) || (is_zipped && !should_be_text)) return should_be_text;
  if (is_one_of(extension, {".pbm", ".pgm", ".ppm", ".pnm", ".svg", ".ivecs"})) return false;

  InputFile file(path, monitor);
  if (looks_like_npy(file)) return true;
  if (file.size() == 0 || !file.is_text()) return file.if_unchanged(should_be_text);
  // Notes in any encoding may lie beside descriptors. Only their digits matter here.
  if (!file.can_decode()) file = InputFile(path, monitor, "latin1");
  if (!file.can_decode()) return should_be_text;
  const Lines lines(file, monitor);
  return file.if_unchanged(!holds_matches(lines) && (is_table || holds_numbers(lines)));
}

}  // namespace

DescriptorFolder list_descriptor_folder(const fs::path& path, const fs::path& pair_list,
                                        const Monitor& monitor) {
  DescriptorFolder folder{path};
  std::error_code error;
  for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    throw_if_stopped(monitor);
    std::error_code ignored;
    if (!fs::equivalent(*entry, pair_list, ignored) && looks_like_descriptors(*entry, monitor)) {
      folder.files.push_back(entry->path());
    } else {
      folder.passed_over.push_back(entry->path().filename().string());
    }
  }
  if (error) throw InputError(fmt::format("{}: {}", path.string(), error.message()));
  std::ranges::sort(folder.files);
  std::ranges::sort(folder.passed_over);
  return folder;
}

std::vector<FilePair> read_file_pairs(const fs::path& pair_list, const DescriptorFolder& folder,
                                      const Monitor& monitor) {
  std::multimap<std::string, std::size_t, std::less<>> places;
  for (std::size_t place = 0; place < folder.files.size(); ++place) {
    const fs::path& path = folder.files[place];
    places.emplace(composed(path.filename().string()), place);
    if (path.has_extension()) places.emplace(composed(image_name_of(path)), place);
  }

  const InputFile file(pair_list, monitor);
  Lines lines(file, monitor);
  const auto find = [&](std::string_view name) {
    const auto [first, last] = places.equal_range(name);
    if (first == last && name.find('/') != std::string_view::npos) {
      lines.fail(fmt::format("{} lies in a subfolder, and those are not searched", excerpt(name)));
    }
    if (first == last) {
      lines.fail(fmt::format("{} has no descriptors for {}", folder.path.string(), excerpt(name)));
    }
    if (const auto second = std::next(first); second != last) {
      lines.fail(fmt::format("{} could mean {} or {}", excerpt(name),
                             folder.files[first->second].string(),
                             folder.files[second->second].string()));
    }
    return first->second;
  };

  std::vector<FilePair> pairs;
  while (lines.next()) {
    const std::string_view text = trim(lines.text());
    if (text.empty() || text.starts_with('#')) continue;
    Fields names;
    for (const char separator : {'\t', ',', whitespace}) {
      names = Fields(separator);
      if (names.split(text) && names.size() == 2) break;
    }
    if (!names.split(text) || names.size() != 2) lines.fail("expected two names");
    const std::size_t queries = find(names[0]);
    pairs.emplace_back(queries, find(names[1]));
  }
  if (pairs.empty()) file.fail("the file lists no pairs");
  return file.if_unchanged(std::move(pairs));
}

}  // namespace runnel::detail::io
