// The parser of `runnel`, `runnel-gui` and `runnel-mpi`. CLI11 splits the command line into words,
// and the parameters check them with its validators and store them.
#include "cli/parser.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "common/wording.hpp"
#include "runnel/error.hpp"

namespace runnel::cli {
namespace {

void declare(CLI::App& app, std::span<const Parameter> parameters) {
  for (const Parameter& parameter : parameters) {
    const std::string names =
        parameter.short_name.empty() ? parameter.name : parameter.short_name + "," + parameter.name;
    if (parameter.value_names.empty()) {
      app.add_flag(names)->disable_flag_override();
    } else {
      app.add_option(names)
          ->type_size(static_cast<int>(parameter.value_names.size()))
          ->allow_extra_args(parameter.takes_the_rest)
          ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }
  }
}

std::string help_hint(const Program& program, const Command* command) {
  return fmt::format("See '{} {}--help'.", program.name,
                     command != nullptr ? command->name + " " : "");
}

void store(const CLI::App& app, std::span<const Parameter> parameters, const Program& program,
           const Command& command) {
  for (const Parameter& parameter : parameters) {
    const std::span<const std::string> words = app.get_option(parameter.name)->results();
    if (words.empty() && parameter.required) {
      throw InputError(fmt::format("{} needs {}\n{}", command.name, parameter.name,
                                   help_hint(program, &command)));
    }
    const std::size_t step = std::max<std::size_t>(parameter.value_names.size(), 1);
    for (std::size_t first = 0; first + step <= words.size(); first += step) {
      parameter.store(words.subspan(first, step));
    }
  }
}

const Command* named_command(const CLI::App& app, std::span<const Command> commands) {
  for (const Command& command : commands) {
    if (app.got_subcommand(command.name)) return &command;
  }
  return nullptr;
}

/// Says what is wrong with the first word that no parameter took.
std::string describe_stray(const CLI::App& app, std::span<const Command> commands) {
  std::vector<std::string> strays = app.remaining(true);
  std::erase(strays, "--");
  const std::string word = strays.empty() ? "--" : strays.front();
  if (word.size() > 1 && word.starts_with('-')) return "there is no flag " + word;
  if (const Command* command = named_command(app, commands)) {
    return fmt::format("{} has no use for '{}'", command->name, word);
  }
  std::vector<std::string> names;
  for (const Command& command : commands) names.push_back(command.name);
  return fmt::format("the command must be {}, not '{}'", alternatives(names), word);
}

/// CLI11 begins its complaint about missing words with the name of the flag that lacks them.
std::string describe_mismatch(const std::string& complaint, std::span<const Parameter> parameters) {
  for (const Parameter& parameter : parameters) {
    if (complaint.starts_with(parameter.name + ":")) {
      return fmt::format("{} needs {}", parameter.name, fmt::join(parameter.value_names, " "));
    }
  }
  return complaint;
}

constexpr std::size_t term_width = 24;

/// A term and its meaning side by side, or on two lines when the term is too long for its column.
std::string entry(std::string_view term, std::string_view meaning) {
  if (term.size() + 2 <= term_width) return fmt::format("  {:{}}{}\n", term, term_width, meaning);
  if (constexpr std::size_t longest = 96; term.size() > longest) {
    const std::size_t cut = term.rfind('|', longest) + 1;
    if (cut > 0)
      return fmt::format("  {}\n", term.substr(0, cut)) +
             entry(fmt::format("{:{}}{}", "", term_width, term.substr(cut)), meaning);
  }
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

Invocation parse(std::span<const char* const> arguments, const Program& program) {
  const std::span<const Command> commands = program.commands;
  const std::span<const Parameter> common = program.common;
  CLI::App app;
  app.set_help_flag();  // The help is ours, so that it reads the same with any version of CLI11.
  app.require_subcommand(0, 1);
  app.fallthrough();  // Common flags may stand before or after the command.
  const CLI::Option* const help = app.add_flag("-h,--help");
  const CLI::Option* const version = app.add_flag("--version");
  declare(app, common);
  for (const Command& command : commands) {
    declare(*app.add_subcommand(command.name), command.parameters);
  }

  std::string problem;
  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::ExtrasError&) {
    problem = describe_stray(app, commands);
  } catch (const CLI::ParseError& error) {
    problem = describe_mismatch(error.what(), common);
    if (const Command* command = named_command(app, commands)) {
      problem = describe_mismatch(problem, command->parameters);
    }
  }

  const Command* const command = named_command(app, commands);
  if (help->count() > 0) return {Action::show_help, command};
  if (!problem.empty()) throw InputError(problem + "\n" + help_hint(program, command));
  if (version->count() > 0) return {Action::show_version, command};
  if (command == nullptr) return {Action::show_help, nullptr};

  store(app, common, program, *command);
  store(*app.get_subcommand(command->name), command->parameters, program, *command);
  return {Action::run, command};
}

std::string asked_text(const Program& program, const Invocation& invocation) {
  if (invocation.action == Action::show_version) return program.name + " " RUNNEL_VERSION "\n";
  return invocation.command != nullptr ? command_help(program, *invocation.command)
                                       : program_help(program);
}

}  // namespace runnel::cli
