// Writes types, expressions and variables as GLSL or as CUDA C++.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "stream/language/kernel_file.hpp"
#include "stream/language/syntax.hpp"

namespace runnel::detail::stream {

/// A condition that is false, though no compiler can tell: a launch has a negative number of
/// elements.
inline constexpr std::string_view never_true = "(rn_data[1].x < 0)";

class CodeWriter {
 public:
  CodeWriter(Dialect dialect, bool flat) : cuda_(dialect == Dialect::cuda), flat_(flat) {}

  [[nodiscard]] bool cuda() const { return cuda_; }
  [[nodiscard]] std::string spelling(const Type& type) const;

  void write(std::string_view code) { text_.append(code).push_back(' '); }
  /// Compilers will blame the line of `origin` for this, and for what follows.
  void write(const Token& origin, std::string_view code);
  /// Writes a pattern in which each `$` stands for the next of the values.
  void write(std::string_view pattern, const Operands& values);
  /// The number itself, where it is known.
  void write_constant(const Expression& value);
  /// Declares a variable that is zero.
  void write_zeroed(const Token& origin, const std::string& name, const Type& type);

  /// Between these, temporaries can be used. The second declares them where the first was called.
  void begin_body(const Routine& routine);
  void end_body();

  /// All that was written since the last call.
  [[nodiscard]] std::string take();
  /// The functions that the text so far needs before it.
  [[nodiscard]] std::string support() const;

 private:
  void write_node(const Expression& node, int loosest = 0);
  void write_bare(const Expression& node);
  void write_list(const Operands& values);
  void write_literal(const Expression& node);
  void write_conditional(const Expression& node);
  void write_division(const Expression& node);
  void write_access(const Expression& node);
  void write_clearing(const std::string& place, const Type& type, int loops);
  [[nodiscard]] std::string zero(const Type& type) const;
  [[nodiscard]] std::string add_temporary(const Type& type);

  bool cuda_;
  bool flat_;
  std::string text_;
  int line_ = 0;
  std::size_t body_start_ = 0;
  std::vector<Type> temporaries_;
  std::set<std::string> support_;
};

}  // namespace runnel::detail::stream
