#include "gui/shell/messages.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "common/wording.hpp"
#include "gui/widgets/backends.hpp"

namespace runnel::gui {
namespace {

constexpr std::size_t most_messages = 3;

struct RemedyWording {
  std::string_view option;
  std::string_view value;
  std::string_view words;
};

constexpr std::array<RemedyWording, 35> remedy_wordings{{
    {"backend", "auto", "Let Runnel choose the back end"},
    {"variant", "tuned", "Use the tuned variant"},
    {"method", "auto", "Let Runnel choose the method"},
    {"method", "dense", "Use the dense method"},
    {"method", "dijkstra", "Search from each source"},
    {"precision", "auto", "Let Runnel choose the precision"},
    {"precision", "f32", "Compute in 32-bit floats"},
    {"precision", "f64", "Compute in 64-bit floats"},
    {"duplicates", "min", "Keep the lightest of parallel edges"},
    {"duplicates", "last", "Keep the last of parallel edges"},
    {"duplicates", "sum", "Add up parallel edges"},
    {"first-line", "counts", "Take the first line as counts"},
    {"first-line", "header", "Take the first line as a header"},
    {"first-line", "edge", "Take the first line as an edge"},
    {"zero", "edge", "Take zeros as edges"},
    {"zero", "none", "Take zeros as no edge"},
    {"format", "FORMAT", "Choose the file's format"},
    {"format", "matrix", "Read it as a matrix"},
    {"source-column", "COLUMN", "Choose the source column"},
    {"target-column", "COLUMN", "Choose the target column"},
    {"weight", "COLUMN", "Choose the weight column"},
    {"unweighted", "", "Count every edge as 1"},
    {"directed", "", "Take edges one way"},
    {"encoding", "NAME", "Choose the encoding"},
    {"separator", "comma", "Split the cells at commas"},
    {"separator", "semicolon", "Split the cells at semicolons"},
    {"separator", "tab", "Split the cells at tabs"},
    {"separator", "bar", "Split the cells at bars"},
    {"separator", "space", "Split the cells at spaces"},
    {"decimal", "point", "Take the point as the decimal mark"},
    {"decimal", "comma", "Take the comma as the decimal mark"},
    {"direction-column", "COLUMN", "Choose the direction column"},
    {"direction-column", "none", "Use no direction column"},
    {"labels", "text", "Take the labels as text"},
    {"labels", "numbers", "Take the labels as numbers"},
}};

/// "Do this, do that or do the other."
std::string as_sentence(std::vector<std::string> instructions) {
  for (std::string& instruction : instructions) {
    instruction.front() = static_cast<char>(std::tolower(instruction.front()));
  }
  return capitalized(alternatives(instructions)) + ".";
}

}  // namespace

std::string remedy_wording(const Remedy& remedy) {
  for (const auto& [option, value, words] : remedy_wordings) {
    if (option == remedy.option && value == remedy.value) return std::string(words);
  }
  for (const Backend backend :
       {Backend::cuda, Backend::gl_compute, Backend::gl_fragment, Backend::cpu}) {
    if (remedy.option == "backend" && remedy.value == to_string(backend)) {
      return "Use the " + backend_title(backend) + " back end";
    }
  }
  if (remedy.option == "direction-column")
    return "Take directions from '" + printable(remedy.value) + "'";
  if (remedy.option == "skip-lines") {
    return remedy.value == "1" ? "Skip the first line"
                               : "Skip the first " + remedy.value + " lines";
  }
  if (remedy.option == "output-format") return "Save as ." + remedy.value;
  std::string option = remedy.option;
  std::ranges::replace(option, '-', ' ');
  return remedy.value.empty() ? "Turn on " + option : "Set the " + option + " to " + remedy.value;
}

std::string advice_for(const Error& error) {
  std::vector<std::string> instructions;
  for (const Remedy& remedy : error.remedies()) instructions.push_back(remedy_wording(remedy));
  return instructions.empty() ? "" : as_sentence(instructions);
}

void Messages::record(const std::exception& exception) {
  if (!first_failure_) first_failure_ = common::explain(exception);
}

void Messages::notice(std::string title) {
  add({.severity = Severity::notice, .title = std::move(title)});
}

void Messages::warning(std::string title, std::string text) {
  add({.severity = Severity::warning, .title = std::move(title), .text = std::move(text)});
}

void Messages::error(std::string title, const std::exception& exception,
                     const RemedyAction& action_for) {
  record(exception);
  Message message{.severity = Severity::error,
                  .title = std::move(title),
                  .text = common::explain(exception).message};
  if (const auto* const error = dynamic_cast<const Error*>(&exception)) {
    message.text = error->what();  // Without the command line's flags.
    std::vector<std::string> instructions;
    for (const Remedy& remedy : error->remedies()) {
      if (auto action = action_for ? action_for(remedy) : nullptr) {
        message.actions.push_back({remedy_wording(remedy), std::move(action)});
      } else {
        instructions.push_back(remedy_wording(remedy));
      }
    }
    if (!instructions.empty()) message.text.append("\n").append(as_sentence(instructions));
  }
  add(std::move(message));
}

void Messages::add(Message message) {
  std::erase_if(shown_, [&](const Message& old) {
    return old.title == message.title && old.text == message.text;
  });
  if (shown_.size() == most_messages) {
    shown_.erase(std::ranges::min_element(shown_, {}, &Message::severity));
  }
  shown_.push_back(std::move(message));
}

void Messages::dismiss_errors() {
  std::erase_if(shown_, [](const Message& old) { return old.severity == Severity::error; });
}

}  // namespace runnel::gui
