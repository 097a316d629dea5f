#include "stream/language/check.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "stream/language/vocabulary.hpp"

namespace runnel::detail::stream {
namespace {

/// The functions that can be called, by name.
using Overloads = std::map<std::string, std::vector<const Function*>>;

bool is_call(TokenSpan tokens, std::size_t place) {
  return tokens[place].kind == TokenKind::name && peek(tokens, place + 1).is("(");
}

bool is_long_swizzle(const Token& token) {
  return token.kind == TokenKind::member && swizzle_components(token.text).size() > 1;
}

bool ends_operand(const Token& token) {
  return token.is_any({")", "]", "++", "--", "true", "false"}) ||
         (token.kind != TokenKind::symbol && token.kind != TokenKind::keyword &&
          token.kind != TokenKind::end);
}

/// Checks the body of a function, or an expression outside any function.
class CodeChecker {
 public:
  CodeChecker(TokenSpan code, const Function* function, const Overloads& overloads)
      : code_(code), function_(function), overloads_(overloads) {}

  void check() const {
    for (std::size_t place = 0; place < code_.size(); ++place) {
      const Token& token = code_[place];
      check_foreign_syntax(place);
      if (is_call(code_, place)) check_call(place);
      if (gather_array(token) != nullptr) check_gather(place);
      if (token.is("switch") && at(place + 1).is("(")) check_switch(partner(code_, place + 1) + 1);
      if (token.assigns()) check_target_before(place);
      if (token.is_any({"++", "--"})) check_increment(place);
    }
  }

 private:
  [[nodiscard]] const Token& at(std::size_t place) const { return peek(code_, place); }

  [[nodiscard]] const FunctionParameter* gather_array(const Token& token) const {
    return function_ == nullptr ? nullptr : function_->gather_array(token);
  }

  void check_foreign_syntax(std::size_t place) const {
    const Token& before = at(place - 1);
    const Token& token = at(place);
    const Token& after = at(place + 1);
    if (token.is_any({"*", "&"}) && !ends_operand(before)) {
      refuse(token, "kernels have no pointers or references: use an out or inout parameter");
    }
    if (token.kind == TokenKind::type && after.is(")")) {
      refuse(token, "kernels have no casts: write {0}(x), not ({0})x", token.text);
    }
    if (token.is("{") && (function_ == nullptr || before.is_any({"=", "return", "(", ","}))) {
      refuse(token, "braces do not make a value: use a constructor, such as float[](1.0, 2.0)");
    }
    if (token.kind == TokenKind::member && after.is("(") && !token.is("length")) {
      refuse(token, "'{}' is not a method: the only one is an array's length()", token.text);
    }
    if (token.kind == TokenKind::keyword && token.is_any({"uniform", "in", "out", "inout"})) {
      refuse(token, "'{}' belongs on a parameter", token.text);
    }
    const bool begins_statement =
        before.is_any({";", "{", "}", "const"}) || at(place - 2).is("for");
    const bool word_follows =
        after.kind == TokenKind::name || after.kind == TokenKind::type || after.is("const");
    if (token.kind == TokenKind::name && begins_statement && word_follows) refuse_as_type(token);
  }

  void check_call(std::size_t place) const {
    const Token& name = at(place);
    const std::vector<TokenSpan> arguments = split(inside(code_, place + 1), ",");
    if (is_position_query(code_, place)) {
      check_position_query(name, arguments);
      return;
    }
    const auto found = overloads_.find(name.text);
    if (found == overloads_.end()) {
      refuse(name, "'{}' is neither a built-in function nor a helper defined in this file",
             name.text);
    }
    if (function_ == nullptr) refuse(name, "a constant expression cannot call '{}'", name.text);
    for (std::size_t which = 0; which < arguments.size(); ++which) {
      const auto writes = [&](const Function* callee) {
        return which < callee->parameters.size() && callee->parameters[which].is_written();
      };
      if (std::ranges::all_of(found->second, writes)) check_target(arguments[which]);
    }
  }

  void check_position_query(const Token& name, const std::vector<TokenSpan>& arguments) const {
    if (function_ == nullptr || function_->kind != FunctionKind::kernel) {
      refuse(name, "{}() exists only in the body of a kernel: pass its value as an argument",
             name.text);
    }
    const FunctionParameter* array = nullptr;
    if (name.is("extent") && arguments.size() == 2 && arguments.front().size() == 1) {
      array = gather_array(arguments.front().front());
    }
    if (arguments.size() != (array == nullptr ? 1U : 2U) || arguments.back().empty()) {
      refuse(name, "expected {}",
             name.is("index") ? "index(axis)" : "extent(axis) or extent(gather_array, axis)");
    }
    const Token& axis = arguments.back().front();
    if (axis.is("-")) refuse(axis, "axes are counted from 0, the outermost first");
    const unsigned axes = array == nullptr ? 4 : array->rank;
    if (arguments.back().size() == 1 && axis.kind == TokenKind::integer &&
        integer_value(axis.text) >= axes) {
      refuse(axis, "there is no axis {}: the last is {}", axis.text, axes - 1);
    }
  }

  void check_gather(std::size_t place) const {
    const Token& name = at(place);
    if (at(place - 2).is("extent") && at(place - 1).is("(") && at(place + 1).is(",")) return;
    const int rank = gather_array(name)->rank;
    for (int axis = 0; axis < rank; ++axis) {
      if (!at(place + 1).is("[") || split(inside(code_, place + 1), ",").size() != 1) {
        refuse(name, "the gather array '{0}' needs all its indices, as in {0}{1}", name.text,
               std::string_view("[i][j][k][l]").substr(0, std::size_t{3} * rank));
      }
      place = partner(code_, place + 1);
    }
  }

  /// C++ cannot jump past an initialiser to a later case.
  void check_switch(std::size_t brace) const {
    if (!at(brace).is("{")) return;
    const TokenSpan cases = inside(code_, brace);
    for (std::size_t place = 0; place < cases.size(); ++place) {
      if (cases[place].opens()) place = partner(cases, place);
      if (begins_declaration(cases, place)) {
        refuse(cases[place], "a case that declares a variable needs braces of its own");
      }
    }
  }

  void check_increment(std::size_t place) const {
    if (at(place + 1).kind != TokenKind::name && !at(place + 1).is("(")) {
      check_target_before(place);
      return;
    }
    std::size_t end = place + 1;
    for (; continues_target(at(end)) || at(end).is_any({"(", "["}); ++end) {
      if (at(end).opens()) end = partner(code_, end);
    }
    check_target(code_.subspan(place + 1, end - place - 1));
  }

  static bool continues_target(const Token& token) {
    return token.kind == TokenKind::name || token.kind == TokenKind::member || token.is(".");
  }

  void check_target_before(std::size_t place) const {
    std::size_t first = place;
    while (continues_target(at(first - 1)) || at(first - 1).is_any({")", "]"})) {
      first = at(first - 1).closes() ? partner(code_, first - 1) : first - 1;
      if (at(first).kind == TokenKind::name || at(first).is("(")) break;
    }
    check_target(code_.subspan(first, place - first));
  }

  /// `target` is written to. What stands in its square brackets is only read.
  void check_target(TokenSpan target) const {
    for (std::size_t place = 0; place < target.size(); ++place) {
      const Token& token = target[place];
      if (token.is("[")) place = partner(target, place);
      if (is_long_swizzle(token)) {
        refuse(token, "the swizzle '.{}' is read-only: assign one component, or the whole vector",
               token.text);
      }
      if (gather_array(token) != nullptr) {
        refuse(token, "the gather array '{}' is read-only", token.text);
      }
    }
  }

  TokenSpan code_;
  const Function* function_;
  const Overloads& overloads_;
};

/// Follows the calls that have only one possible target: choosing among overloads takes types.
void check_recursion(const Function& start, const Overloads& overloads) {
  std::set<const Function*> reached;
  for (std::vector<const Function*> pending{&start}; !pending.empty();) {
    const TokenSpan body = pending.back()->body;
    pending.pop_back();
    for (std::size_t place = 0; place < body.size(); ++place) {
      if (!is_call(body, place)) continue;
      const auto found = overloads.find(body[place].text);
      if (found == overloads.end() || found->second.size() > 1) continue;
      const Function* callee = found->second.front();
      if (callee == &start) {
        refuse(body[place], "'{}' calls itself, and kernels have no recursion", start.name.text);
      }
      if (reached.insert(callee).second) pending.push_back(callee);
    }
  }
}

}  // namespace

void check_code(const Outline& outline) {
  Overloads overloads;
  for (const Function& function : outline.functions) {
    if (function.kind != FunctionKind::kernel) overloads[function.name.text].push_back(&function);
  }
  const auto check_global = [&](TokenSpan code) { CodeChecker(code, nullptr, overloads).check(); };
  for (const Structure& structure : outline.structures) {
    for (const Variable& member : structure.members) check_global(member.type);
  }
  for (const Variable& constant : outline.constants) {
    check_global(constant.type);
    check_global(constant.value);
  }
  for (const Function& function : outline.functions) {
    check_global(function.result);
    for (const FunctionParameter& parameter : function.parameters) check_global(parameter.type);
    CodeChecker(function.body, &function, overloads).check();
    check_recursion(function, overloads);
  }
}

}  // namespace runnel::detail::stream
