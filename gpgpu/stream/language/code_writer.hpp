// Writes types, expressions and variables as GLSL or as C++.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "stream/language/kernel_file.hpp"
#include "stream/language/names.hpp"
#include "stream/language/syntax.hpp"
#include "stream/language/text_layout.hpp"

namespace runnel::detail::stream {

/// A routine, and the kernel's gather and scatter arrays that stand for its own. No language here
/// can pass one, so a helper is written once for each such list that it is called with.
struct Instance {
  const Routine* routine = nullptr;
  std::vector<std::string> arrays;  ///< One for each parameter; empty for any other kind.

  auto operator<=>(const Instance&) const = default;
};

class CodeWriter : public TextLayout {
 public:
  CodeWriter(const Module& module, const Needs& needs, Names& names, Dialect dialect, bool flat);

  [[nodiscard]] bool cpp() const { return dialect_ != Dialect::glsl; }
  [[nodiscard]] std::string spelling(const Type& type);
  [[nodiscard]] std::string name_of(const Instance& instance);
  /// Such as `precise float x`.
  [[nodiscard]] std::string declarator(const Statement& variable);
  [[nodiscard]] const std::string& shared_name(int number) const { return shared_.at(number); }
  [[nodiscard]] std::string zero(const Type& type);
  /// A condition that is false, though no compiler can tell.
  [[nodiscard]] std::string never_true();

  using TextLayout::write;
  /// Writes a pattern in which each `$` stands for the next of the values.
  void write(std::string_view pattern, const Operands& values);
  /// The number itself, where it is known.
  void write_constant(const Expression& value);
  /// Declares a variable, as `declarator` does, that is zero.
  void write_zeroed(const std::string& declarator, const std::string& name, const Type& type);

  /// Between these, temporaries can be used. The second declares them where the first was called.
  void begin_body(const Instance& instance);
  void end_body();

  /// The functions that the text so far needs before it.
  [[nodiscard]] std::string support() const;

  /// The helper that a call runs, from inside this instance.
  [[nodiscard]] static Instance callee_of(const Expression& call, const Instance& caller);

 private:
  void write_node(const Expression& node, int loosest = 0);
  void write_bare(const Expression& node);
  void write_list(const Operands& values);
  void write_call(const Token& origin, const std::string& name, const Operands& values);
  void write_literal(const Expression& node);
  void write_operation(const Expression& node);
  void write_builtin(const Expression& node);
  void write_atomic(const Expression& node);
  void write_conditional(const Expression& node);
  [[nodiscard]] bool needs_division_formula(const Expression& node) const;
  void write_division(const Expression& node);
  void write_part(const Expression& node);
  void write_shared(const Expression& node);
  void write_access(const Expression& place, const std::string& verb, const Operands& values = {});
  void write_clearing(const std::string& place, const Type& type, int loops);
  [[nodiscard]] std::string add_temporary(const Type& type);
  void add_support(const std::string& function);

  const Module& module_;
  const Needs& needs_;
  Names& names_;
  Dialect dialect_;
  bool flat_;
  const Instance* instance_ = nullptr;
  std::size_t body_start_ = 0;
  std::vector<Type> temporaries_;
  std::map<int, std::string> shared_;
  std::set<std::string> support_;
};

}  // namespace runnel::detail::stream
