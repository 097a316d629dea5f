#include "gui/kernels/input_form.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

#include "generate/random.hpp"
#include "gui/kernels/document.hpp"
#include "runnel/array_io.hpp"
#include "runnel/error.hpp"
#include "runnel/host.hpp"

namespace runnel::gui::kernels {
namespace {

using Role = KernelParameter::Role;
using Numbers = std::vector<double>;

/// Keeps a slip in the shape from filling the memory with streams and pictures.
constexpr double most_elements = 4096 * 4096;

InputField describe_field(const KernelParameter& parameter, const StreamField& field) {
  std::vector<Feed> feeds;
  if (parameter.role != Role::constant) {
    feeds = {Feed::pattern, Feed::random, Feed::numbers, Feed::file};
  }
  if (parameter.takes_iterator()) feeds.push_back(Feed::iterator);
  if (parameter.role != Role::gather) feeds.push_back(Feed::constant);
  return {parameter.name_of(field), field.type, parameter.type.layout[field.first_word],
          field.words, feeds};
}

std::string list_text(const Numbers& numbers) {
  return fmt::format("{}", fmt::join(numbers, ","));
}

/// As the command line would have it. Empty for the feeds that the command line lacks.
std::string binding_text(const InputField& field, const InputSetting& setting) {
  switch (setting.feed) {
    case Feed::constant: return list_text(setting.constant);
    case Feed::iterator: return "iter:" + list_text(setting.first) + ':' + list_text(setting.step);
    case Feed::numbers:
      if (!common::parse_numbers(setting.numbers).empty()) return setting.numbers;
      throw InputError(fmt::format("'{}' needs numbers with commas between them", field.name));
    case Feed::file:
      if (!setting.path.empty()) return std::filesystem::absolute(setting.path).string();
      throw InputError(fmt::format("choose a .npy file for '{}'", field.name));
    default: return {};
  }
}

Extents read_shape(const std::string& text) {
  try {
    return common::parse_shape(text);
  } catch (const InputError&) {
    throw InputError(fmt::format("a shape is one to four sizes, such as 480, 640, not '{}'", text));
  }
}

void check_size(const Extents& extents) {
  double count = 1;
  for (const std::int64_t extent : extents) count *= static_cast<double>(extent);
  if (count >= 1 && count <= most_elements) return;
  throw InputError(fmt::format(
      "the editor shows 1 to 16,777,216 elements, not ({}); `runnel kernel` takes any number",
      fmt::join(extents, ", ")));
}

/// Where nothing else gives the output a shape.
Extents usual_extents(const KernelProgram& program) {
  int rank = 0;
  for (const KernelParameter& parameter : program.inputs) rank = std::max(rank, parameter.rank);
  if (!program.kernels.empty() && program.kernels.front().group_axes > 0)
    rank = program.kernels.front().group_axes;
  if (rank == 1) return {1024};
  Extents extents(std::max(rank, 2) - 2, 2);
  extents.insert(extents.end(), {256, 256});
  return extents;
}

/// The output's, cut or padded to a gather array's number of axes.
Extents made_extents(const KernelParameter& parameter, Extents output) {
  if (parameter.rank == 0) return output;
  output.insert(output.begin(), parameter.rank, 1);
  return {output.end() - parameter.rank, output.end()};
}

/// From 0 to 1: a disc of rings on a chequered ramp, with sharp edges and smooth slopes for a
/// filter to work on. Each `phase` shifts the rings and turns the ramp.
double test_pattern(double x, double y, int phase) {
  const double radius = std::hypot(x - 0.5, y - 0.5);
  if (radius < 0.32) return 0.5 + 0.5 * std::cos(300 * radius * radius + 2 * phase);
  const int square = static_cast<int>(8 * x) + static_cast<int>(8 * y);
  const double along = phase % 2 == 0 ? x : y;
  return 0.3 * (square % 2) + 0.7 * (phase % 4 < 2 ? along : 1 - along);
}

/// Floats run from 0 to 1, and whole numbers from 0 to 255. Each `seed` gives another array.
Array make_values(const StreamField& field, Feed feed, Extents extents, int seed) {
  const std::int64_t columns = extents.empty() ? 1 : extents.back();
  const std::int64_t rows = extents.size() < 2 ? 1 : extents[extents.size() - 2];
  const auto share = [](std::int64_t place, std::int64_t size) {
    return (static_cast<double>(place % size) + 0.5) / static_cast<double>(size);
  };
  const std::int64_t count = count_of(extents) * field.words;
  require_host_memory("an input", 4 * static_cast<double>(count));
  std::vector<std::uint32_t> words(count);
  detail::RandomSequence random(seed);
  for (std::int64_t place = 0; place < std::ssize(words); ++place) {
    const std::int64_t element = place / field.words;
    const double value = feed == Feed::random
                             ? random.unit()
                             : test_pattern(share(element, columns), share(element / columns, rows),
                                            seed + static_cast<int>(place % field.words));
    words[place] = *to_word(field.word_type == ElementType::f32 ? value : std::round(255 * value),
                            field.word_type);
  }
  for (const std::int64_t side : field.axes) extents.push_back(side);
  return array_of_words(field.word_type, extents, std::move(words));
}

/// The words after FILE in the last comment that shows how to run the kernel.
std::vector<std::string> suggested_words(std::string_view text) {
  std::vector<std::string> words;
  for (const std::string_view line : lines_of(text)) {
    if (!line.starts_with("// runnel kernel ")) continue;
    words.clear();
    std::istringstream stream{std::string(line)};
    for (std::string word; stream >> word;) words.push_back(word);
  }
  if (words.size() < 4) return {};
  return {words.begin() + 4, words.end()};
}

}  // namespace

std::vector<InputField> input_fields(const KernelProgram& program) {
  std::vector<InputField> fields;
  for (const KernelParameter& parameter : program.inputs) {
    for (const StreamField& field : parameter.type.fields) {
      fields.push_back(describe_field(parameter, field));
    }
  }
  return fields;
}

InputForm::InputForm(std::string_view text, const std::filesystem::path& folder) {
  folder_ = folder;
  std::string flag;
  for (const std::string& word : suggested_words(text)) {
    const bool is_named = !common::name_in(word).empty();
    if (flag == "--shape" && !is_named) shape = word;
    if ((flag == "--shape" && is_named) || flag == "--feed" || flag == "--steps")
      suggested_flags_.emplace_back(flag, word);
    if (flag == "--atol" && common::parse_numbers(word).size() == 1)
      absolute_tolerance = common::parse_numbers(word)[0];
    if (flag == "--kernel") function = word;
    if (flag == "--axis" && word.size() == 1 && word >= "0" && word <= "3") axis = word[0] - '0';
    if (const std::size_t sign = word.find('=');
        sign != std::string::npos && !flag.starts_with('-')) {
      suggested_.emplace(word.substr(0, sign), word.substr(sign + 1));
    }
    flag = word;
  }
}

InputSetting InputForm::first_setting(const InputField& field) const {
  InputSetting setting{.feed = field.feeds.front(),
                       .constant = Numbers(field.words, 1),
                       .first = Numbers(field.words, 0),
                       .step = Numbers(field.words, 1)};
  if (field.type == "mat4") {
    for (int entry = 0; entry < field.words; ++entry) setting.constant[entry] = entry % 5 == 0;
  }
  setting.numbers = list_text(setting.constant);
  if (!suggested_.contains(field.name)) return setting;

  const auto choose = [&](Feed feed) {
    const bool suits = std::ranges::count(field.feeds, feed) > 0;
    if (suits) setting.feed = feed;
    return suits;
  };
  const std::string& text = suggested_.at(field.name);
  std::error_code ignored;
  if (text.starts_with("iter:")) {
    const std::size_t colon = text.rfind(':');
    const Numbers first = common::parse_numbers(text.substr(5, colon - 5));
    const Numbers step = common::parse_numbers(text.substr(colon + 1));
    if (std::ssize(first) == field.words && step.size() == first.size() && choose(Feed::iterator)) {
      setting.first = first;
      setting.step = step;
    }
  } else if (const Numbers numbers = common::parse_numbers(text); !numbers.empty()) {
    if (std::ssize(numbers) == field.words && choose(Feed::constant)) {
      setting.constant = numbers;
    } else if (choose(Feed::numbers)) {
      setting.numbers = text;
    }
  } else if (!folder_.empty() && is_regular_file(folder_ / text, ignored) && choose(Feed::file)) {
    setting.path = (folder_ / text).string();
  }
  return setting;
}

InputSetting& InputForm::setting(const InputField& field) {
  // A parameter that changes its type or its role starts afresh.
  const std::string key = fmt::format("{} {} {}", field.type, field.name, field.feeds.size());
  if (!settings_.contains(key)) settings_.emplace(key, first_setting(field));
  return settings_.at(key);
}

KernelJob InputForm::job(const KernelProgram& program, const Monitor& monitor) {
  common::Bindings bindings;
  for (const InputField& field : input_fields(program)) {
    bindings[field.name] = binding_text(field, setting(field));
  }

  // Patterns take the shape that the other inputs give. Until that is known each is a single value,
  // and a parameter that has no other is, like an iterator, without a shape of its own.
  int seed = 0;
  const auto load = [&](const KernelParameter& parameter, const Extents& extents) {
    std::map<std::string, Array> made;
    for (const StreamField& field : parameter.type.fields) {
      const InputField input = describe_field(parameter, field);
      if (!bindings.at(input.name).empty()) continue;
      made[input.name] = make_values(field, setting(input).feed, extents, seed++);
    }
    return std::pair(common::load_input(parameter, {bindings, made, 0, monitor}), !made.empty());
  };
  const std::vector<KernelParameter>& parameters = program.inputs;
  KernelJob job;
  for (const auto& [flag, word] : suggested_flags_) {
    if (flag == "--shape") common::add_shape(job, word);
    if (flag == "--feed") common::add_feed(job, word);
    if (flag == "--steps") job.steps = common::parse_shape(word, flag).front();
  }
  std::map<std::size_t, Extents> patterned;
  for (const KernelParameter& parameter : parameters) {
    auto [input, has_pattern] = load(parameter, {});
    const Extents own = input_extents(parameter, input);
    if (has_pattern) {
      patterned[job.inputs.size()] = count_of(own) == 1 ? Extents() : own;
      if (count_of(own) == 1) input = {.is_iterator = true};
    }
    job.inputs.push_back(std::move(input));
  }

  Extents extents;
  const bool shape_applies = !program.kernels.empty() || !patterned.empty();
  if (shape_applies && shape.find_first_not_of(' ') != std::string::npos) {
    extents = read_shape(shape);
  } else {
    try {
      extents = shapes_of(program, job).domains.front();
    } catch (const InputError&) {
      extents = usual_extents(program);
    }
  }
  check_size(extents);
  if (!program.kernels.empty()) job.shape = extents;
  if (!program.reduction.empty() && axis && *axis < std::ssize(extents)) job.axis = axis;

  seed = 0;
  for (const auto& [index, own] : patterned) {
    const KernelParameter& parameter = parameters[index];
    job.inputs[index] = load(parameter, own.empty() ? made_extents(parameter, extents) : own).first;
  }
  return job;
}

}  // namespace runnel::gui::kernels
