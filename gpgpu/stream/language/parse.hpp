// From the declarations of a file to its tree, whose expressions and types are read among the names
// that are in scope.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "stream/language/outline.hpp"
#include "stream/language/syntax.hpp"
#include "stream/language/typing.hpp"

namespace runnel::detail::stream {

/// What the names mean at one point of a file.
struct Scope {
  struct Meaning {
    const Expression* use = nullptr;  ///< Null within the variable's own initialiser.
    std::size_t block = 0;
  };

  std::map<std::string, const StructType*> structures;
  std::map<std::string, std::vector<const Routine*>> overloads;
  std::map<std::string, std::vector<Meaning>> variables;  ///< The innermost last.
  Routine* routine = nullptr;                             ///< Null outside functions.
  bool has_groups =
      false;  ///< Then any helper may use shared variables, or wait for other threads.
};

/// All the tokens must make one expression. They follow `before`, which is blamed if there are
/// none.
[[nodiscard]] const Expression* parse_expression(TokenSpan tokens, const Token& before,
                                                 const Scope& scope, Typing& typing);

/// Such as `float[3]`. For `float[]`, the size is `length`.
[[nodiscard]] Type parse_type(TokenSpan tokens, const Scope& scope, Typing& typing,
                              std::size_t length = 0);

/// What stands between an array's brackets, or those of `group`: a constant above zero.
[[nodiscard]] std::int64_t parse_size(TokenSpan tokens, const Token& name, const Scope& scope,
                                      Typing& typing);

/// Fills an empty module. Throws Refusal.
void parse_module(const Outline& outline, Module& module);

}  // namespace runnel::detail::stream
