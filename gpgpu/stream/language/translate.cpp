#include "stream/language/translate.hpp"

#include <fmt/format.h>

#include "stream/language/code_writer.hpp"
#include "stream/language/vocabulary.hpp"

namespace runnel::detail::stream {
namespace {

class Translator {
 public:
  Translator(Dialect dialect, const FlowPlan& flow) : out_(dialect, flow.is_flat), flow_(flow) {}

  Translation translate(const Module& module, const Routine& kernel) && {
    for (const StructType& structure : module.structures) write_structure(structure);
    for (const Statement& constant : module.constants) write_global(constant);
    // The members of a C++ struct see each other in any order. Prototypes do that for GLSL.
    for (const Routine& routine : module.routines) {
      if (out_.cuda() || routine.kind == FunctionKind::kernel) continue;
      write_signature(routine);
      out_.write(";");
    }
    for (const Routine& routine : module.routines) {
      if (routine.kind != FunctionKind::kernel) write_function(routine);
    }
    const std::string declarations = out_.take();
    write_function(kernel);
    return {out_.support() + declarations, out_.take()};
  }

 private:
  void write_structure(const StructType& structure) {
    const std::string type = translated_name(structure.name.text);
    out_.write(structure.name, fmt::format("struct {} {{", type));
    std::vector<std::string> parameters;
    std::vector<std::string> initialisers;
    for (const TypedName& member : structure.members) {
      const std::string name = translated_member(member.name.text);
      out_.write(member.name, fmt::format("{} {};", out_.spelling(member.type), name));
      parameters.push_back(fmt::format("decltype({0}) rn_{0}", name));
      initialisers.push_back(fmt::format("{0}(rn_{0})", name));
    }
    // What GLSL gives every struct: a constructor from all its members, and equality.
    if (out_.cuda()) {
      out_.write(
          fmt::format("{0}() = default; explicit {0}({1}) : {2} {{}} "
                      "bool operator==(const {0}&) const = default;",
                      type, fmt::join(parameters, ", "), fmt::join(initialisers, ", ")));
    }
    out_.write("};");
  }

  /// In CUDA a constant is a member, set as the thread starts, since C++ cannot call sqrt() while
  /// compiling. Known integers are static.
  void write_global(const Statement& constant) {
    const bool is_static = out_.cuda() && constant.value->bits && constant.type.is_integer_scalar();
    out_.write(constant.token,
               fmt::format("{} {} {} =", is_static ? "static constexpr" : "const",
                           out_.spelling(constant.type), translated_name(constant.token.text)));
    out_.write_constant(*constant.value);
    out_.write(";");
  }

  /// `out` is written as `inout`, so a parameter that is never assigned keeps its value everywhere.
  void write_signature(const Routine& routine) {
    std::vector<std::string> parameters;
    for (const RoutineParameter& parameter : routine.parameters) {
      if (parameter.rank > 0) continue;
      const bool is_written = parameter.is_written();
      parameters.push_back(fmt::format(
          "{}{} {}{}", is_written && !out_.cuda() ? "inout " : "", out_.spelling(parameter.type),
          is_written && out_.cuda() ? "& rn_" : "", translated_name(parameter.name.text)));
    }
    const bool is_kernel = routine.kind == FunctionKind::kernel;
    out_.write(routine.name,
               fmt::format("{} {}({})", out_.spelling(routine.result),
                           is_kernel ? "rn_kernel" : translated_name(routine.name.text),
                           fmt::join(parameters, ", ")));
  }

  void write_function(const Routine& routine) {
    write_signature(routine);
    out_.write("{");
    for (const RoutineParameter& parameter : routine.parameters) {
      if (!out_.cuda() || !parameter.is_written()) continue;
      out_.write(
          fmt::format("glsl::WorkingCopy rn_copy_{0}(rn_{0}); auto& {0} = rn_copy_{0}.value;",
                      translated_name(parameter.name.text)));
    }
    out_.begin_body(routine);
    if (flow_.is_flat) {
      write_flat_body(routine, flow_, out_);
    } else {
      write_block(routine.body);
      if (routine.result != Type{} &&
          (routine.body.empty() || !routine.body.back().token.is("return"))) {
        out_.write_zeroed(routine.name, "rn_result", routine.result);
        out_.write("return rn_result;");
      }
    }
    out_.end_body();
    out_.write("}");
  }

  void write_block(const Statements& list) {
    out_.write("{");
    for (const Statement& statement : list) write_statement(statement);
    out_.write("}");
  }

  void write_statement(const Statement& statement) {
    const Token& token = statement.token;
    out_.write(token, "");
    switch (statement.action) {
      case Action::block: write_block(statement.body); break;
      case Action::declare: write_local(statement); break;
      case Action::evaluate: out_.write("$;", {statement.value}); break;
      case Action::jump: out_.write(token.text + " $;", {statement.value}); break;
      case Action::branch:
        for (const Arm& arm : statement.arms) {
          if (&arm != &statement.arms.front()) out_.write("else");
          if (arm.test != nullptr) out_.write("if ($)", {arm.test});
          write_block(arm.body);
        }
        break;
      case Action::select:
        out_.write("switch ($) {", {statement.value});
        for (const Arm& arm : statement.arms) {
          out_.write(arm.test == nullptr ? "default" : "case");
          if (arm.test != nullptr) out_.write_constant(*arm.test);
          out_.write(":");
          if (!arm.body.empty() || &arm == &statement.arms.back()) write_block(arm.body);
        }
        out_.write("}");
        break;
      case Action::loop:
        if (token.is("do")) {
          out_.write("do");
          write_block(statement.body);
          out_.write("while ($);", {statement.value});
        } else {
          out_.write("for (; $; $)", {statement.value, statement.step});
          write_block(statement.body);
        }
        break;
    }
  }

  void write_local(const Statement& variable) {
    const std::string name = translated_name(variable.token.text);
    if (variable.value == nullptr) {
      out_.write_zeroed(variable.token, name, variable.type);
    } else {
      out_.write(fmt::format("{}{} {} = $;", variable.is_constant ? "const " : "",
                             out_.spelling(variable.type), name),
                 {variable.value});
    }
  }

  CodeWriter out_;
  const FlowPlan& flow_;
};

}  // namespace

Translation translate_kernel(const Module& module, const Routine& kernel, Dialect dialect,
                             const FlowPlan& flow) {
  return Translator(dialect, flow).translate(module, kernel);
}

}  // namespace runnel::detail::stream
