// The declarations of a file. Expressions and statements stay as tokens.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "stream/language/token.hpp"

namespace runnel::detail::stream {

struct Variable {
  Tokens type;  ///< With an array's size, wherever the user put it: `float[3]`.
  Token name;
  Tokens value;  ///< Empty if it has no initialiser.
};

struct Structure {
  Token name;
  std::vector<Variable> members;
  std::size_t constants_before = 0;  ///< Either of the two may need the other, so order matters.
};

struct FunctionParameter {
  Token qualifier;  ///< `uniform`, `in`, `out`, `inout` or nothing.
  Tokens type;
  Token name;
  int rank = 0;  ///< Its pairs of empty brackets, which make it a gather array.
};

enum class FunctionKind { helper, reduction, kernel };

struct Function {
  FunctionKind kind = FunctionKind::helper;
  Tokens result;
  Token name;
  std::vector<FunctionParameter> parameters;
  Tokens body;  ///< With its braces.
};

/// Prototypes are left out: every function can call every other, wherever it stands.
struct Outline {
  std::vector<Structure> structures;
  std::vector<Variable> constants;
  std::vector<Function> functions;
};

[[nodiscard]] Outline read_outline(TokenSpan tokens);

/// Whether a type and then a name stand at `place`.
[[nodiscard]] bool begins_declaration(TokenSpan tokens, std::size_t place);

/// The variables of a declaration such as `const int a = 1, b = 2`, which must not be empty.
[[nodiscard]] std::vector<Variable> read_variables(TokenSpan declaration);

[[noreturn]] void refuse_as_type(const Token& token);

}  // namespace runnel::detail::stream
