// A file as a tree, in which every expression has a type and every conversion is written out.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "stream/language/needs.hpp"
#include "stream/language/outline.hpp"

namespace runnel::detail::stream {

/// A number converts by itself to the kinds of number after it.
enum class Scalar { none, boolean, signed_integer, unsigned_integer, floating };

struct StructType;

/// With nothing set, it is `void`.
struct Type {
  Scalar scalar = Scalar::none;
  int size = 1;  ///< Of a vector, or of a matrix's side.
  bool is_matrix = false;
  const StructType* structure = nullptr;
  int length = 0;  ///< Of an array, whose elements the other members describe.

  [[nodiscard]] static Type builtin(std::string_view name);
  bool operator==(const Type&) const = default;

  [[nodiscard]] bool is_number() const { return scalar > Scalar::boolean && length == 0; }
  [[nodiscard]] bool is_integer_scalar() const {
    return is_number() && scalar != Scalar::floating && size == 1;
  }
  [[nodiscard]] Type with(Scalar other) const { return {other, size, is_matrix}; }
  /// What an index picks.
  [[nodiscard]] Type element() const;
  [[nodiscard]] std::int64_t words() const;
  /// As the user would write it.
  [[nodiscard]] std::string name() const;
};

struct TypedName {
  Token name;
  Type type;
};

struct StructType {
  Token name;
  std::vector<TypedName> members;
  std::int64_t words = 0;
  int depth = 1;
  int last_line = 0;
};

enum class Form {
  literal,
  variable,
  temporary,
  prefix,
  postfix,
  binary,
  assignment,
  conditional,  ///< `a ? b : c ? d : e` has five operands.
  sequence,
  member,
  index,
  construction,
  builtin,
  call,
  // None from here on is ever constant.
  gather,    ///< An element of such an array. Its operands are the indices.
  scatter,   ///< Likewise.
  shared,    ///< Likewise, or a shared variable that is no array.
  array,     ///< A whole gather or scatter array, as a helper's argument.
  atomic,    ///< Its first operand is what it changes.
  position,  ///< index() and its like, whose operand is the axis.
};

/// Among the bits of Expression::reads and writes: all shared and scatter arrays.
inline constexpr std::uint64_t memory_bit = std::uint64_t{1} << 63;

struct Routine;
struct RoutineParameter;
struct Expression;
using Operands = std::vector<const Expression*>;

struct Expression {
  Form form = Form::literal;
  Token token;  ///< Its operator, name or digits.
  Type type;
  Operands operands;
  const Routine* callee = nullptr;
  /// Of a temporary or a variable within its routine, where the parameters come first, or of a
  /// shared variable within the module.
  int number = -1;
  const RoutineParameter* array = nullptr;  ///< The gather or scatter array that it names.

  bool is_constant = false;           ///< In GLSL's sense.
  std::optional<std::uint32_t> bits;  ///< Of a constant integer or bool, where it is plain.
  /// A bit for each variable. Several may share one, which only costs a needless temporary.
  std::uint64_t reads = 0;
  std::uint64_t writes = 0;
  int depth = 0;
  std::int64_t operations = 1;

  /// A literal too large for an int, if only the low 32 bits of this value are right.
  const Token* wrapped = nullptr;

  [[nodiscard]] bool writes_operand(std::size_t which) const;
  /// The variable, or other value, of which this is a member or an element.
  [[nodiscard]] const Expression& root() const;
  /// The bits that assigning to it writes.
  [[nodiscard]] std::uint64_t target_bits() const;
  /// Whether it picks several components of a vector.
  [[nodiscard]] bool is_swizzle() const;
  /// `/`, `%`, `/=` or `%=` on integers of this kind, which devices do not all compute alike.
  [[nodiscard]] bool divides(Scalar kind) const;
};

/// How tightly a binary operator binds, from 1 up; 0 for any other token.
[[nodiscard]] int precedence(const Token& symbol);

enum class Action { block, declare, evaluate, branch, select, loop, jump };

struct Statement;
using Statements = std::vector<Statement>;

/// One `if`, `else if` or `case`. An `else` or a `default` has no test.
struct Arm {
  const Expression* test = nullptr;
  Statements body;
};

/// The jumps that leave a statement.
struct Jumps {
  int breaks = 0;
  int continues = 0;
  int returns = 0;

  void add(const Jumps& more) {
    breaks += more.breaks;
    continues += more.continues;
    returns += more.returns;
  }
  [[nodiscard]] int all() const { return breaks + continues + returns; }
};

struct Statement {
  Action action = Action::block;
  Token token;  ///< Its keyword, or the name that it declares.
  /// What is computed, returned or switched on, a loop's condition, or an initialiser. It is null
  /// where the text has none.
  const Expression* value = nullptr;
  Statements body;  ///< Of a block or a loop. A `for` is a block of its initialiser and a loop.
  std::vector<Arm> arms;
  const Expression* step = nullptr;
  /// The most iterations of a loop that counts from one constant to another.
  std::optional<std::int64_t> trips;
  Type type;
  int number = -1;  ///< Of the variable that it declares.
  bool is_constant = false;
  bool is_precise = false;
  Jumps jumps;
};

[[nodiscard]] Jumps jumps_of(const Statements& statements);

struct RoutineParameter {
  Token qualifier;
  Token name;
  Type type;
  int rank = 0;
  bool is_precise = false;

  [[nodiscard]] bool is_written() const { return qualifier.is_any({"out", "inout"}); }
};

/// One for each group of threads.
struct SharedVariable {
  Token name;
  Type type;  ///< Of its elements.
  std::vector<int> sizes;
  bool is_global = false;

  [[nodiscard]] std::int64_t count() const;
};

/// A helper, a reduce function or a kernel.
struct Routine {
  FunctionKind kind = FunctionKind::helper;
  Token name;
  Type result;
  std::vector<RoutineParameter> parameters;
  std::vector<Type> temporaries;
  Statements body;
  Operands calls;
  std::int64_t operations = 0;  ///< Without those of the helpers that it calls.
  Needs needs;                  ///< Likewise.
  int variables = 0;
  std::vector<int> group;
  int first_line = 0;
  int last_line = 0;
};

/// A larger variable is set to zero by a loop.
inline constexpr std::int64_t most_words_spelt_out = 256;

/// The parts point to each other, so it cannot be copied.
struct Module {
  Module() = default;
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module() = default;

  std::deque<StructType> structures;
  Statements constants;
  std::deque<SharedVariable> shared;
  std::deque<Routine> routines;
  std::deque<Expression> expressions;
  Needs needs;  ///< Of the constants.
  Comments comments;
  std::set<std::string> names;     ///< All that the user chose.
  std::set<std::string> builtins;  ///< Those that are called.
};

}  // namespace runnel::detail::stream
