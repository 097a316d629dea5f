#include "cli/help.hpp"

#include <fmt/format.h>

namespace runnel::cli {
namespace {

constexpr std::size_t term_width = 24;

/// A term and its meaning side by side, or on two lines when the term is too long for its column.
std::string entry(std::string_view term, std::string_view meaning) {
  if (term.size() + 2 <= term_width) return fmt::format("  {:{}}{}\n", term, term_width, meaning);
  return fmt::format("  {}\n  {:{}}{}\n", term, "", term_width, meaning);
}

/// Such as "-o, --output FILE" or "--path A B".
std::string spelling(const Parameter& parameter) {
  if (parameter.is_operand()) {
    const std::string& values = parameter.value_names.front();
    return values == parameter.name ? values : parameter.name + ": " + values;
  }
  std::string text = parameter.short_name.empty() ? "" : parameter.short_name + ", ";
  text += parameter.name;
  for (const std::string& value_name : parameter.value_names) text += " " + value_name;
  return text;
}

std::string entries(std::span<const Parameter> parameters) {
  std::string text;
  for (const Parameter& parameter : parameters) {
    if (!parameter.help.empty()) text += entry(spelling(parameter), parameter.help);
  }
  return text;
}

std::string usage(const Program& program, const Command& command) {
  std::string text = fmt::format("Usage: {}{} {}", program.launcher, program.name, command.name);
  for (const Parameter& parameter : command.parameters) {
    if (parameter.is_operand()) {
      const std::string name = parameter.name + (parameter.takes_the_rest ? "..." : "");
      text += parameter.required ? " " + name : " [" + name + "]";
    } else if (parameter.required) {
      const std::string& name =
          parameter.short_name.empty() ? parameter.name : parameter.short_name;
      text += fmt::format(" {} {}", name, fmt::join(parameter.value_names, " "));
    }
  }
  return text + " [FLAGS]\n";
}

std::string common_section(std::span<const Parameter> common) {
  return "\nFlags of every command:\n" + entries(common) + entry("-h, --help", "Show this help") +
         entry("--version", "Show the version");
}

std::string example_entry(const Program& program, const Example& example) {
  return fmt::format("  {}{} {}\n      {}\n", program.launcher, program.name, example.arguments,
                     example.purpose);
}

std::string program_help(const Program& program) {
  std::string text = fmt::format("{}\n\nUsage: {}{} COMMAND [FLAGS]\n\nCommands:\n",
                                 program.summary, program.launcher, program.name);
  for (const Command& command : program.commands) text += entry(command.name, command.summary);
  text += common_section(program.common) + "\nExamples:\n";
  for (const Command& command : program.commands) {
    if (!command.examples.empty()) text += example_entry(program, command.examples.front());
  }
  return text +
         fmt::format("\n'{} COMMAND --help' gives a command's own flags and more examples.\n",
                     program.name);
}

std::string command_help(const Program& program, const Command& command) {
  std::string text = command.summary + ".\n\n" + usage(program, command);
  if (!command.parameters.empty()) text += "\n" + entries(command.parameters);
  text += common_section(program.common) + "\nExamples:\n";
  for (const Example& example : command.examples) text += example_entry(program, example);
  return text;
}

}  // namespace

std::string asked_text(const Program& program, const Invocation& invocation) {
  if (invocation.action == Action::show_version) return program.name + " " RUNNEL_VERSION "\n";
  return invocation.command != nullptr ? command_help(program, *invocation.command)
                                       : program_help(program);
}

}  // namespace runnel::cli
