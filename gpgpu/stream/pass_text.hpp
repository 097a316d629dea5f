// The parts of a pass's text, and the arguments that they declare. It is all written in what GLSL
// and C++ have in common, but for declarations.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "stream/pass.hpp"
#include "stream/storage.hpp"

namespace runnel::detail::stream {

class PassText {
 public:
  using Number = std::function<std::int64_t(const Site&)>;
  using Words = std::function<std::vector<std::uint32_t>(const Site&)>;

  PassText(Names all_names, const StreamLimits& device)
      : names(std::move(all_names)), limits(device) {}

  [[nodiscard]] bool cpp() const { return limits.dialect != Dialect::glsl; }

  /// Formats, and puts one of our own names for each `$word`.
  template <typename... Values>
  [[nodiscard]] std::string say(fmt::format_string<Values...> pattern, Values&&... values) {
    return with_own_names(fmt::format(pattern, std::forward<Values>(values)...));
  }
  /// Adds a function, whose body is whole lines.
  void define(const std::string& signature, const std::string& body);
  /// Adds one that returns the value for an axis, or `otherwise`, if the kernel calls it.
  void define_by_axis(const std::string& key, const std::vector<std::string>& values,
                      int otherwise);

  // Each of these declares an argument, and returns its name.

  std::string constant(const std::string& name, const StreamField& field, Words words);
  /// An int, or an ivec of several.
  std::string integers(const std::string& key, std::vector<Number> numbers);
  std::string buffer(const std::string& name, const Plane& plane, const KernelParameter& parameter,
                     bool is_coherent, std::function<View(const Site&)> panel);

  Names names;
  const StreamLimits& limits;
  WrittenPass pass;
  std::vector<std::string> declarations;  ///< Of the arguments, with no semicolons.
  std::string functions;

 private:
  [[nodiscard]] std::string with_own_names(std::string_view text);

  int buffers_ = 0;
  int targets_ = 0;
};

/// Such as "uvec2".
[[nodiscard]] std::string vector_type(char scalar, int size);

/// How the text of a pass reaches one of a kernel's parameters.
class ParameterText {
 public:
  /// Declares its arguments. `position` names the thread's place on each axis, which `$place()`
  /// gives in row-major order.
  ParameterText(PassText& text, const EntryPoint& kernel, const PassPlan& plan, std::size_t index,
                const std::string& name, std::vector<std::string> position);

  [[nodiscard]] const std::string& type() const { return type_; }
  /// For a constant or an input.
  [[nodiscard]] const std::string& value() const { return value_; }
  [[nodiscard]] std::string zero();
  /// For an output. It is empty if other passes store all of it.
  [[nodiscard]] std::string store(const std::string& value);

 private:
  [[nodiscard]] std::string own(const std::string& what);
  [[nodiscard]] std::string member(const StreamField& field);
  [[nodiscard]] std::string element_of(const std::function<std::string(int word)>& word_of);
  void add_constant();
  void add_iterator();
  void add_buffers();
  [[nodiscard]] std::string by_axis(const std::string& what, std::int64_t AxisMap::* member);
  [[nodiscard]] std::string address_at_position();
  [[nodiscard]] std::string in_its_panel(const std::function<std::string(int panel)>& statements);
  [[nodiscard]] std::string load(const std::string& address);
  [[nodiscard]] std::string store_at(const std::string& address, const std::string& value);
  void add_array_functions();

  PassText& text_;
  const EntryPoint& kernel_;
  const KernelParameter& parameter_;
  ParameterPlan plan_;
  std::size_t index_;
  std::string name_;
  std::vector<std::string> position_;
  std::string type_;
  std::string value_;
  std::vector<Plane> planes_;
  std::vector<std::string> buffers_;  ///< By panel, and then by plane.
  std::string base_;                  ///< The first element's address, and the elements of a panel.
  bool is_direct_ = false;            ///< Whether an element is simply `buffer[address]`.
};

}  // namespace runnel::detail::stream
