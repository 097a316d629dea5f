#include "stream/language/translate.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace runnel::detail::stream {
namespace {

/// Whether a block is just a loop and what the user wrote to start it, so that it needs no braces.
bool is_bare_loop(const Statement& block) {
  if (block.token.is("{") || block.body.size() > 2) return false;
  const Statement& start = block.body.front();
  if (block.body.size() == 1 || start.action == Action::evaluate) return true;
  // Neither language lets a loop's body declare its variable again.
  return start.value != nullptr &&
         std::ranges::none_of(block.body.back().body, [&](const Statement& statement) {
           return statement.action == Action::declare && statement.token.is(start.token.text);
         });
}

class Translator {
 public:
  Translator(const Module& module, const Needs& needs, Names& names, Dialect dialect,
             const FlowPlan& flow)
      : module_(module),
        needs_(needs),
        names_(names),
        flow_(flow),
        out_(module, needs, names, dialect, flow.is_flat) {}

  Translation translate(const Routine& kernel) && {
    Translation translation{.kernel = names_.claim(kernel.name.text)};
    for (const StructType& structure : module_.structures) write_structure(structure);
    for (const Statement& constant : module_.constants) write_global(constant);
    translation.declarations = out_.take();
    declare_shared(translation);

    Instance whole{&kernel};
    for (const RoutineParameter& parameter : kernel.parameters) {
      whole.arrays.push_back(parameter.rank > 0 ? parameter.name.text : "");
    }
    write_with_helpers(whole, translation.kernel);
    translation.functions = out_.take();
    translation.declarations.insert(0, out_.support());
    return translation;
  }

 private:
  void write_structure(const StructType& structure) {
    const std::string type = names_.user(structure.name.text);
    out_.begin_declaration(structure.name.line);
    out_.write("struct " + type);
    out_.open();
    std::vector<std::string> parameters;
    std::vector<std::string> initialisers;
    for (const TypedName& member : structure.members) {
      const std::string name = names_.user(member.name.text);
      out_.begin_line(member.name.line);
      out_.write(fmt::format("{} {};", out_.spelling(member.type), name));
      parameters.push_back(fmt::format("decltype({0}) rn_{0}", name));
      initialisers.push_back(fmt::format("{0}(rn_{0})", name));
    }
    // What GLSL gives every struct: a constructor from all its members, and equality.
    for (const std::string& line :
         {type + "() = default;",
          fmt::format("__device__ explicit {}({}) : {} {{}}", type, fmt::join(parameters, ", "),
                      fmt::join(initialisers, ", ")),
          fmt::format("__device__ bool operator==(const {}&) const = default;", type)}) {
      if (!out_.cpp()) break;
      out_.begin_line(structure.last_line);
      out_.write(line);
    }
    out_.close(structure.last_line);
    out_.write(";");
  }

  /// In C++ a constant is a member, set as the thread starts, since C++ cannot call sqrt() while
  /// compiling. Known integers are static.
  void write_global(const Statement& constant) {
    const bool is_static = out_.cpp() && constant.value->bits && constant.type.is_integer_scalar();
    out_.begin_declaration(constant.token.line);
    out_.write(fmt::format("{} {} {} = ", is_static ? "static constexpr" : "const",
                           out_.spelling(constant.type), names_.user(constant.token.text)));
    // NVRTC ends a member's initialiser at a comma between a template's arguments.
    const bool is_enclosed = out_.cpp() && !is_static && !constant.value->operands.empty();
    if (is_enclosed) out_.write("(");
    out_.write_constant(*constant.value);
    out_.write(is_enclosed ? ");" : ";");
  }

  /// A struct can have no member that is __shared__, but a function of it can.
  void declare_shared(Translation& translation) {
    std::string& text = translation.declarations;
    if (needs_.shared.empty()) return;
    text += out_.cpp() ? fmt::format("\nstruct {} {{\n", names_.own("Shared")) : "\n";
    for (const int number : needs_.shared) {
      const SharedVariable& shared = module_.shared[number];
      text += fmt::format("{}{} {}", out_.cpp() ? "  " : "shared ", out_.spelling(shared.type),
                          out_.shared_name(number));
      for (const int size : shared.sizes) text += fmt::format("[{}]", size);
      const auto comments = module_.comments.find(shared.name.line);
      const bool has_comment =
          names_.is_for_reader() && shared.is_global && comments != module_.comments.end();
      text += fmt::format(";{}\n", has_comment ? comments->second.beside : "");
      translation.shared.push_back(
          {out_.shared_name(number), shared.sizes, out_.zero(shared.type)});
    }
    if (!out_.cpp()) return;
    text += fmt::format(
        "}};\n__device__ static {0}& {1}() {{\n  __shared__ __align__(16) {0} rn_memory;\n"
        "  return rn_memory;\n}}\n",
        names_.own("Shared"), names_.own("group.memory"));
    for (const Translation::SharedArray& shared : translation.shared) {
      text += fmt::format("decltype({0}::{1})& {1} = {2}().{1};\n", names_.own("Shared"),
                          shared.name, names_.own("group.memory"));
    }
  }

  /// Each helper comes before its first caller, and those that are never called are left out.
  void write_with_helpers(const Instance& instance, const std::string& name) {
    for (const Expression* call : instance.routine->calls) {
      const Instance callee = CodeWriter::callee_of(*call, instance);
      if (written_.insert(callee).second) write_with_helpers(callee, out_.name_of(callee));
    }
    write_function(instance, name);
  }

  /// `out` is written as `inout`, so a parameter that is never assigned keeps its value everywhere.
  /// A reference does as well as GLSL's copy, since in_order() has copied whatever might overlap.
  void write_signature(const Routine& routine, const std::string& name) {
    out_.write(fmt::format("{}{} {}(", out_.cpp() ? "__device__ " : "",
                           out_.spelling(routine.result), name));
    out_.catch_up(routine.name.line);
    bool is_first = true;
    for (const RoutineParameter& parameter : routine.parameters) {
      if (parameter.rank > 0) continue;
      if (!std::exchange(is_first, false)) out_.write(", ");
      const bool is_written = parameter.is_written();
      out_.write(
          parameter.name,
          fmt::format("{}{}{}{} {}", parameter.is_precise && !out_.cpp() ? "precise " : "",
                      is_written && !out_.cpp() ? "inout " : "", out_.spelling(parameter.type),
                      is_written && out_.cpp() ? "&" : "", names_.user(parameter.name.text)));
    }
    out_.write(")");
  }

  void write_function(const Instance& instance, const std::string& name) {
    const Routine& routine = *instance.routine;
    out_.begin_declaration(routine.first_line);
    write_signature(routine, name);
    out_.open();
    out_.begin_body(instance);
    if (flow_.is_flat) {
      write_flat_body(routine, flow_, names_, out_);
    } else {
      for (const Statement& statement : routine.body) write_statement(statement);
      if (routine.result != Type{} &&
          (routine.body.empty() || !routine.body.back().token.is("return"))) {
        out_.begin_line();
        out_.write_zeroed(out_.spelling(routine.result) + " rn_result", "rn_result",
                          routine.result);
        out_.write(" return rn_result;");
      }
    }
    out_.end_body();
    out_.close(routine.last_line);
  }

  void write_block(const Statements& list) {
    out_.open();
    for (const Statement& statement : list) write_statement(statement);
    out_.close();
  }

  void write_statement(const Statement& statement) {
    out_.begin_line(statement.token.line);
    switch (statement.action) {
      case Action::block:
        if (is_bare_loop(statement)) {
          write_loop(statement.body.back(),
                     statement.body.size() == 2 ? statement.body.data() : nullptr);
        } else {
          write_block(statement.body);
        }
        break;
      case Action::declare:
      case Action::evaluate: write_simple(statement); break;
      case Action::jump:
        out_.write(statement.token.text + (statement.value == nullptr ? "$;" : " $;"),
                   {statement.value});
        break;
      case Action::branch: write_branches(statement); break;
      case Action::select: write_cases(statement); break;
      case Action::loop: write_loop(statement, nullptr); break;
    }
  }

  void write_simple(const Statement& statement) {
    if (statement.action == Action::evaluate) {
      out_.write("$;", {statement.value});
    } else if (statement.value == nullptr) {
      out_.write_zeroed(out_.declarator(statement), names_.user(statement.token.text),
                        statement.type);
    } else {
      out_.write(out_.declarator(statement) + " = $;", {statement.value});
    }
  }

  void write_branches(const Statement& chain) {
    for (const Arm& arm : chain.arms) {
      if (&arm != &chain.arms.front()) {
        if (arm.test != nullptr) out_.catch_up(arm.test->token.line);
        out_.write(" else ");
      }
      if (arm.test != nullptr) out_.write("if ($)", {arm.test});
      write_block(arm.body);
    }
  }

  void write_cases(const Statement& choice) {
    out_.write("switch ($)", {choice.value});
    out_.open();
    for (const Arm& arm : choice.arms) {
      out_.begin_line(arm.test == nullptr ? 0 : arm.test->token.line);
      out_.write(arm.test == nullptr ? "default" : "case ");
      if (arm.test != nullptr) out_.write_constant(*arm.test);
      out_.write(":");
      if (!arm.body.empty() || &arm == &choice.arms.back()) write_block(arm.body);
    }
    out_.close();
  }

  void write_loop(const Statement& loop, const Statement* start) {
    if (loop.token.is("do")) {
      out_.write("do");
      write_block(loop.body);
      out_.catch_up(loop.value->token.line);
      out_.write(" while ($);", {loop.value});
      return;
    }
    if (loop.token.is("while")) {
      out_.write("while ($)", {loop.value});
    } else {
      out_.write(start == nullptr ? "for (;" : "for (");
      if (start != nullptr) write_simple(*start);
      out_.write(" $; $)", {loop.value, loop.step});
    }
    write_block(loop.body);
  }

  const Module& module_;
  const Needs& needs_;
  Names& names_;
  const FlowPlan& flow_;
  CodeWriter out_;
  std::set<Instance> written_;
};

}  // namespace

Translation translate_kernel(const Module& module, const Routine& kernel, const Needs& needs,
                             Names& names, Dialect dialect, const FlowPlan& flow) {
  return Translator(module, needs, names, dialect, flow).translate(kernel);
}

}  // namespace runnel::detail::stream
