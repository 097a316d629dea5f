#include "stream/language/outline.hpp"

#include <set>

#include "stream/language/vocabulary.hpp"

namespace runnel::detail::stream {
namespace {

void require_size(TokenSpan type) {
  if (peek(type, 2).is("]")) refuse(type.front(), "this array needs a size");
}

void declare_once(std::set<std::string>& names, const Token& name) {
  if (!names.insert(name.text).second) refuse(name, "'{}' is declared twice", name.text);
}

void check_member(const Variable& member, const Token& structure) {
  const Token& name = member.name;
  if (!member.value.empty()) refuse(name, "the member '{}' cannot have an initialiser", name.text);
  if (member.type.front().is(structure.text)) {
    refuse(name, "'{}' cannot contain itself", structure.text);
  }
}

Structure read_structure(Reader& reader) {
  const Token& keyword = reader.take(1).front();
  if (reader.next().kind != TokenKind::type || is_builtin_type(reader.next().text) ||
      is_builtin_function(reader.next().text)) {
    refuse(keyword, "a struct needs a name of its own");
  }
  Structure structure{.name = reader.take(1).front()};
  const TokenSpan body = without_brackets(reader.group("{"));
  reader.expect(";");
  structure.last_line = reader.last().line;
  if (body.empty()) refuse(keyword, "a struct needs at least one member");

  std::set<std::string> names;
  for (Reader members(body); !members.done(); members.expect(";")) {
    if (members.next().is_any({";", "const"})) refuse_as_type(members.next());
    for (Variable& member : read_variables(members.until(";"))) {
      check_member(member, structure.name);
      declare_once(names, member.name);
      structure.members.push_back(std::move(member));
    }
  }
  return structure;
}

void read_constants(Reader& reader, std::vector<Variable>& constants) {
  for (Variable& constant : read_variables(reader.until(";"))) {
    if (constant.value.empty()) refuse(constant.name, "'{}' needs a value", constant.name.text);
    constants.push_back(std::move(constant));
  }
  reader.expect(";");
}

FunctionParameter read_parameter(TokenSpan tokens, FunctionKind kind) {
  Reader reader(tokens);
  FunctionParameter parameter{.is_precise = reader.accept_precise()};
  reader.accept("const");
  if (reader.next().is_any({"uniform", "in", "out", "inout"})) {
    parameter.qualifier = reader.take(1).front();
  }
  parameter.is_precise |= reader.accept_precise();
  parameter.type = reader.type();
  parameter.name = reader.name();
  for (; reader.next().is("[") && reader.next(1).is("]"); reader.take(2)) ++parameter.rank;
  reader.add_size(parameter.type);
  if (!reader.done()) reader.expect(",");

  if (kind != FunctionKind::kernel) {
    require_size(parameter.type);
    if (parameter.qualifier.is("uniform")) {
      refuse(parameter.name, "'{}': only a kernel can take a uniform", parameter.name.text);
    }
  }
  if (parameter.rank > 4) {
    refuse(parameter.name, "'{}' has more than four dimensions", parameter.name.text);
  }
  return parameter;
}

void read_function(Reader& reader, std::vector<Function>& functions) {
  Function function{.first_line = reader.next().line};
  if (reader.next(1).is("(") && reader.accept("group")) {
    const TokenSpan sizes = reader.group("(");
    function.group.assign(sizes.begin(), sizes.end());
    if (!reader.next().is("kernel")) refuse(reader.last(), "only a kernel has a group");
  }
  if (reader.accept("kernel")) {
    function.kind = FunctionKind::kernel;
  } else if (reader.accept("reduce")) {
    function.kind = FunctionKind::reduction;
  }
  function.result = reader.type();
  require_size(function.result);
  function.name = reader.name();
  if (reader.next().is_any({";", "=", ",", "["})) {
    refuse(function.name, "the global '{}' must be const", function.name.text);
  }
  const TokenSpan list = without_brackets(reader.group("("));
  if (function.kind == FunctionKind::helper && reader.accept(";")) return;

  if (list.size() != 1 || !list.front().is("void")) {
    std::set<std::string> names;
    for (const TokenSpan tokens : split(list, ",")) {
      if (tokens.empty())
        refuse(function.name, "a parameter of '{}' is missing", function.name.text);
      function.parameters.push_back(read_parameter(tokens, function.kind));
      declare_once(names, function.parameters.back().name);
    }
  }
  const TokenSpan body = reader.group("{");
  function.body.assign(body.begin(), body.end());
  functions.push_back(std::move(function));
}

/// Only helpers can be overloaded. A kernel is never called, so it may share a helper's name.
void check_global_names(const Outline& outline) {
  std::set<std::string> globals;
  std::set<std::string> entry_points;
  for (const Structure& structure : outline.structures) declare_once(globals, structure.name);
  for (const Variable& constant : outline.constants) declare_once(globals, constant.name);
  for (const SharedDeclaration& shared : outline.shared) declare_once(globals, shared.name);
  for (const Function& function : outline.functions) {
    if (globals.contains(function.name.text)) declare_once(globals, function.name);
    if (function.kind != FunctionKind::helper) declare_once(entry_points, function.name);
  }
}

}  // namespace

Outline read_outline(TokenSpan tokens) {
  Outline outline;
  if (tokens.empty()) return outline;
  for (Reader reader(tokens); !reader.done();) {
    if (reader.next().is("struct")) {
      outline.structures.push_back(read_structure(reader));
      outline.structures.back().constants_before = outline.constants.size();
    } else if (reader.next().is("const")) {
      read_constants(reader, outline.constants);
    } else if (qualifies(reader.next(), "shared", reader.next(1))) {
      for (const auto& shared : read_shared(reader.until(";"))) outline.shared.push_back(shared);
      reader.expect(";");
    } else if (reader.next().is_any({"uniform", "in", "out"})) {
      refuse(reader.next(), "'{}' belongs on a parameter of a kernel", reader.next().text);
    } else if (!reader.accept(";")) {
      read_function(reader, outline.functions);
    }
  }
  check_global_names(outline);
  return outline;
}

bool begins_declaration(TokenSpan tokens, std::size_t place) {
  if (peek(tokens, place).kind != TokenKind::type) return false;
  if (peek(tokens, place + 1).is("[")) place = partner(tokens, place + 1);
  return !peek(tokens, place + 1).is_any({"(", ")"});
}

bool qualifies(const Token& word, std::string_view qualifier, const Token& next) {
  return word.is(qualifier) &&
         (next.kind == TokenKind::type || next.is_any({"const", "uniform", "in", "out", "inout"}));
}

std::vector<SharedDeclaration> read_shared(TokenSpan declaration) {
  Reader reader(declaration);
  reader.expect("shared");
  const Tokens type = reader.type();
  std::vector<SharedDeclaration> variables;
  do {
    SharedDeclaration& variable = variables.emplace_back(type.front(), reader.name());
    while (reader.next().is("[")) {
      const TokenSpan size = reader.group("[");
      variable.sizes.emplace_back(size.begin(), size.end());
    }
    if (type.size() > 1) variable.sizes.emplace_back(type.begin() + 1, type.end());
    if (reader.next().is("=")) {
      refuse(variable.name, "the shared '{}' starts at zero, and takes no initialiser",
             variable.name.text);
    }
  } while (reader.accept(","));
  if (!reader.done()) reader.expect(";");
  return variables;
}

std::vector<Variable> read_variables(TokenSpan declaration) {
  Reader reader(declaration);
  bool is_precise = reader.accept_precise();
  reader.accept("const");
  is_precise |= reader.accept_precise();
  const Tokens type = reader.type();
  std::vector<Variable> variables;
  while (true) {
    Variable variable{.type = type, .name = reader.name(), .is_precise = is_precise};
    reader.add_size(variable.type);
    if (reader.accept("=")) {
      const TokenSpan value = reader.until(",");
      if (value.empty()) refuse(variable.name, "expected a value after '='");
      variable.value.assign(value.begin(), value.end());
    }
    if (variable.value.empty()) require_size(variable.type);
    variables.push_back(std::move(variable));
    if (reader.done()) return variables;
    if (!reader.accept(",")) reader.expect(";");
  }
}

void refuse_as_type(const Token& token) {
  if (token.is_any({"double", "dvec2", "dvec3", "dvec4", "dmat2", "dmat3", "dmat4"})) {
    refuse(token, "'{}' is not a type in kernels, which have only single precision", token.text);
  }
  if (token.text.find("sampler") <= 1) {
    refuse(token, "'{}' is not a type in kernels: use a gather array", token.text);
  }
  if (token.kind == TokenKind::name) refuse(token, "'{}' is not a type in kernels", token.text);
  refuse(token, "expected a type, not '{}'", token.text);
}

}  // namespace runnel::detail::stream
