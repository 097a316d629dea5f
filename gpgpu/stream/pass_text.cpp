#include "stream/pass_text.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

#include "stream/language/vocabulary.hpp"

namespace runnel::detail::stream {
namespace {

char component(std::size_t index) {
  return "xyzw"[index];
}

/// The same bits as another kind of number.
std::string recast(char from, char to, const std::string& value) {
  if (from == to) return value;
  return fmt::format("{}({})",
                     from == 'f' ? "floatBitsToUint"
                     : to == 'f' ? "uintBitsToFloat"
                                 : vector_type(to, 1),
                     value);
}

/// Where a piece of an element lies in a buffer. Only C++ has buffers too large to count in ints.
std::string piece_at(const PassText& text, const std::string& buffer, const Plane& plane, int piece,
                     const std::string& address) {
  if (plane.pieces == 1) return fmt::format("{}[{}]", buffer, address);
  return fmt::format("{}[{} * {}{} + {}]", buffer, address, plane.pieces, text.cpp() ? "LL" : "",
                     piece);
}

}  // namespace

std::string vector_type(char scalar, int size) {
  if (size == 1) return scalar == 'f' ? "float" : scalar == 'i' ? "int" : "uint";
  return fmt::format("{}vec{}", scalar == 'f' ? "" : std::string(1, scalar), size);
}

std::string PassText::with_own_names(std::string_view text) {
  std::string result;
  for (std::size_t mark = 0; (mark = text.find('$')) != std::string_view::npos;) {
    result += text.substr(0, mark);
    text.remove_prefix(mark + 1);
    const std::size_t length = std::ranges::find_if_not(text, is_word_character) - text.begin();
    result += names.own(std::string(text.substr(0, length)));
    text.remove_prefix(length);
  }
  return result.append(text);
}

void PassText::define(const std::string& signature, const std::string& body) {
  const bool is_short = std::ranges::count(body, '\n') == 1 && signature.size() + body.size() < 80;
  functions += fmt::format("{}{} {{{}}}\n", cpp() ? "__device__ " : "", signature,
                           is_short ? body.substr(1, body.size() - 2) + " " : "\n" + body);
}

void PassText::define_by_axis(const std::string& key, const std::vector<std::string>& values,
                              int otherwise) {
  if (!names.uses(key)) return;
  std::string choice;
  for (std::size_t axis = 0; axis < std::min<std::size_t>(values.size(), 3); ++axis) {
    choice += say("$axis {} {} ? {} : ", axis == 0 ? "<=" : "==", axis, values[axis]);
  }
  choice += values.size() == 4 ? values.back() : std::to_string(otherwise);
  define(say("int {}(int $axis)", names.own(key)), fmt::format("  return {};\n", choice));
}

std::string PassText::constant(const std::string& name, const StreamField& field, Words words) {
  declarations.push_back(fmt::format("{}{} {}", cpp() ? "" : "uniform ", field.type, name));
  pass.source.arguments.push_back(
      {name, ProgramArgument::Kind::constant, to_string(field.word_type).front(), field.words});
  pass.arguments.emplace_back([words = std::move(words)](const Site& site) {
    return LaunchArgument{.words = words(site)};
  });
  return name;
}

std::string PassText::integers(const std::string& key, std::vector<Number> numbers) {
  const auto count = static_cast<int>(numbers.size());
  return constant(names.own(key),
                  {.type = vector_type('i', count), .word_type = ElementType::i32, .words = count},
                  [numbers = std::move(numbers)](const Site& site) {
                    std::vector<std::uint32_t> words(numbers.size());
                    std::ranges::transform(numbers, words.begin(),
                                           [&](const Number& number) { return number(site); });
                    return words;
                  });
}

std::string PassText::buffer(const std::string& name, const Plane& plane,
                             const KernelParameter& parameter, bool is_coherent,
                             std::function<View(const Site&)> panel) {
  const bool is_written = parameter.is_output();
  const std::string piece = vector_type(plane.scalar, plane.piece_words);
  if (cpp()) {
    declarations.push_back(fmt::format("{}{}* {}", is_written ? "" : "const ", piece, name));
  } else if (!limits.draws()) {
    declarations.push_back(fmt::format("layout(std430, binding = {}) {}buffer {} {{ {} {}[]; }}",
                                       buffers_++,
                                       !is_written                      ? "readonly "
                                       : parameter.role == Role::output ? "writeonly "
                                       : is_coherent                    ? "coherent "
                                                                        : "",
                                       names.own(name + ".block"), piece, name));
  } else if (is_written) {
    declarations.push_back(fmt::format("layout(location = {}) out {} {}", targets_++, piece, name));
  } else {
    declarations.push_back(
        fmt::format("uniform {}sampler2D {}", plane.scalar == 'f' ? "" : "u", name));
  }
  using enum ProgramArgument::Kind;
  pass.source.arguments.push_back({name, is_written ? written : read});
  pass.arguments.emplace_back(
      [panel = std::move(panel)](const Site& site) { return LaunchArgument{panel(site)}; });
  return name;
}

ParameterText::ParameterText(PassText& text, const EntryPoint& kernel, const PassPlan& plan,
                             std::size_t index, const std::string& name,
                             std::vector<std::string> position)
    : text_(text),
      kernel_(kernel),
      parameter_(kernel.parameters[index]),
      plan_(plan.parameters[index]),
      index_(index),
      name_(name),
      position_(std::move(position)),
      type_(is_builtin_type(parameter_.type.name) ? parameter_.type.name
                                                  : text.names.user(parameter_.type.name)) {
  if (plan_.feed == Feed::value) {
    add_constant();
  } else if (plan_.feed == Feed::iterator) {
    add_iterator();
  } else {
    add_buffers();
    if (parameter_.rank > 0) add_array_functions();
    if (parameter_.role == Role::input) value_ = load(address_at_position());
  }
}

std::string ParameterText::own(const std::string& what) {
  return text_.names.own(parameter_.name + "." + what);
}

/// What follows a variable to reach the field.
std::string ParameterText::member(const StreamField& field) {
  std::string access;
  for (const auto part : std::views::split(field.name, '.')) {
    access += "." + text_.names.user({part.begin(), part.end()});
  }
  return access;
}

/// Statements that return an element, given an expression for each of its words.
std::string ParameterText::element_of(const std::function<std::string(int word)>& word_of) {
  std::string statements = text_.say("  {} $element;\n", type_);
  for (const StreamField& field : parameter_.type.fields) {
    std::vector<std::string> words(field.words);
    for (int i = 0; i < field.words; ++i) words[i] = word_of(field.first_word + i);
    const std::string value =
        field.words == 1 ? words[0] : fmt::format("{}({})", field.type, fmt::join(words, ", "));
    if (field.name.empty()) return fmt::format("  return {};\n", value);
    statements += text_.say("  $element{} = {};\n", member(field), value);
  }
  return statements + text_.say("  return $element;\n");
}

std::string ParameterText::zero() {
  const StreamType& type = parameter_.type;
  if (type.fields.front().name.empty())
    return type.layout == "f" || type.layout == "i" ? "0" : type_ + "(0)";
  if (!text_.names.uses(parameter_.name + ".zero")) {
    text_.define(fmt::format("{} {}()", type_, own("zero")),
                 element_of([&](int word) { return vector_type(type.layout[word], 1) + "(0)"; }));
  }
  return own("zero") + "()";
}

void ParameterText::add_constant() {
  std::string statements = text_.say("  {} $element;\n", type_);
  for (const StreamField& field : parameter_.type.fields) {
    value_ = text_.constant(
        field.name.empty() ? name_ : own(field.name + "#member"), field,
        [index = index_, first = field.first_word, count = field.words](const Site& site) {
          const auto words = site.operands[index].words.begin() + first;
          return std::vector(words, words + count);
        });
    if (field.name.empty()) return;
    statements += text_.say("  $element{} = {};\n", member(field), value_);
  }
  value_ = own("value") + "()";
  text_.define(type_ + " " + value_, statements + text_.say("  return $element;\n"));
}

void ParameterText::add_iterator() {
  const StreamField& field = parameter_.type.fields.front();
  const auto part = [&](const std::string& what, int first) {
    return text_.constant(own(what), field,
                          [index = index_, first, count = field.words](const Site& site) {
                            const auto words = site.operands[index].words.begin() + first;
                            return std::vector(words, words + count);
                          });
  };
  const std::string first = part("first", 0);
  const std::string step = part("step", field.words);
  value_ = field.words == 1 ? text_.say("{} + {} * {}($place())", first, step, type_)
                            : fmt::format("{} + {} * {}({})", first, step, type_,
                                          fmt::join(position_.rbegin(), position_.rend(), ", "));
}

void ParameterText::add_buffers() {
  const std::vector<Plane> planes = planes_of(parameter_.type.layout, text_.limits);
  planes_.assign(planes.begin() + plan_.first_plane,
                 planes.begin() + plan_.first_plane + plan_.planes);
  const auto first_panel = [index = index_,
                            whole = binds_whole(kernel_, parameter_)](const Site& site) {
    return site.operands[index].panel_at(whole ? Position{} : site.box.first);
  };
  for (int panel = 0; panel < plan_.panels; ++panel) {
    for (int plane = plan_.first_plane; plane < plan_.first_plane + plan_.planes; ++plane) {
      buffers_.push_back(text_.buffer(
          plan_.panels * plan_.planes == 1 ? name_ : own(std::to_string(buffers_.size())),
          planes[plane], parameter_, kernel_.needs.scatter_reads > 0,
          [=, index = index_](const Site& site) {
            return site.operands[index].stream->storage().panel(plane, first_panel(site) + panel);
          }));
    }
  }
  is_direct_ = !text_.limits.draws() && buffers_.size() == 1 &&
               type_ == vector_type(planes_[0].scalar, planes_[0].piece_words);
  if (plan_.addressing == Addressing::packed || buffers_.empty()) return;
  const auto panel_elements = [index = index_](const Site& site) {
    return site.operands[index].stream->storage().panel_elements();
  };
  const auto base = [=, index = index_](const Site& site) {
    const AnyStream& stream = *site.operands[index].stream;
    return stream.storage().address_of(stream.first()) - first_panel(site) * panel_elements(site);
  };
  base_ = text_.integers(parameter_.name + ".base", {base, panel_elements});
}

std::string ParameterText::by_axis(const std::string& what, std::int64_t AxisMap::* member) {
  std::vector<PassText::Number> numbers(4);
  for (std::size_t axis = 0; axis < numbers.size(); ++axis) {
    numbers[axis] = [=, index = index_](const Site& site) {
      return site.operands[index].axes.at(axis).*member;
    };
  }
  return text_.integers(parameter_.name + "." + what, numbers);
}

/// Operand::address, from the start of the first panel that is bound.
std::string ParameterText::address_at_position() {
  if (plan_.addressing == Addressing::packed) return text_.say("$place()");
  const std::string multiplier = by_axis("multiplier", &AxisMap::multiplier);
  const std::string divisor =
      plan_.addressing == Addressing::repeated ? by_axis("divisor", &AxisMap::divisor) : "";
  const std::string offset = by_axis("offset", &AxisMap::offset);
  const std::string last = by_axis("last", &AxisMap::last);
  const std::string stride = by_axis("stride", &AxisMap::stride);
  std::string address = base_ + ".x";
  for (std::size_t axis = 0; axis < position_.size(); ++axis) {
    address += fmt::format(" + min({1} * {2}.{0}{3} + {4}.{0}, {5}.{0}) * {6}.{0}", component(axis),
                           position_[axis], multiplier,
                           divisor.empty() ? "" : fmt::format(" / {}.{}", divisor, component(axis)),
                           offset, last, stride);
  }
  return address;
}

/// Runs the statements for the panel that `$address` lies in. They must return.
std::string ParameterText::in_its_panel(const std::function<std::string(int panel)>& statements) {
  std::string body;
  for (int panel = 0; panel + 1 < plan_.panels; ++panel) {
    body += text_.say("  if ($address < {0}.y) {{\n{1}  }}\n  $address -= {0}.y;\n", base_,
                      statements(panel));
  }
  return body + statements(plan_.panels - 1);
}

/// For one use only.
std::string ParameterText::load(const std::string& address) {
  if (is_direct_) return fmt::format("{}[{}]", name_, address);
  const auto load_from = [&](int panel) {
    std::string statements;
    std::vector<std::string> words;
    int pieces = 0;
    for (auto buffer = buffers_.begin() + panel * std::ssize(planes_);
         const Plane& plane : planes_) {
      for (int piece = 0; piece < plane.pieces; ++piece) {
        const std::string name = text_.say("$piece{}", pieces++);
        const int size = text_.limits.draws() ? 4 : plane.piece_words;
        const int width = text_.limits.texture_width;
        statements += fmt::format(
            "  {} {} = {};\n", vector_type(plane.scalar, size), name,
            width == 0
                ? piece_at(text_, *buffer, plane, piece, text_.say("$address"))
                : text_.say("texelFetch({}, ivec2($address & {}, $address >> {}), 0)", *buffer,
                            width - 1, std::countr_zero(static_cast<unsigned>(width))));
        for (int i = 0; i < std::min(plane.piece_words, plane.words); ++i) {
          words.push_back(recast(plane.scalar, parameter_.type.layout[words.size()],
                                 size == 1 ? name : fmt::format("{}.{}", name, component(i))));
        }
      }
      ++buffer;
    }
    return statements + element_of([&](int word) { return words[word]; });
  };
  text_.define(text_.say("{} {}(int $address)", type_, own("load")), in_its_panel(load_from));
  return fmt::format("{}({})", own("load"), address);
}

std::string ParameterText::store(const std::string& value) {
  if (buffers_.empty()) return {};
  return store_at(text_.limits.draws() ? "" : address_at_position(), value);
}

/// What another pass stores is not stored here, and the compiler drops the work behind it.
std::string ParameterText::store_at(const std::string& address, const std::string& value) {
  if (is_direct_) return fmt::format("{}[{}] = {};", name_, address, value);
  const StreamType& type = parameter_.type;
  const auto word_of = [&](int word, char scalar) {
    const StreamField& field = *std::ranges::find_if(
        type.fields, [&](const StreamField& some) { return word < some.first_word + some.words; });
    const int entry = word - field.first_word;
    std::string number = text_.say("$value{}", member(field));
    if (field.words == 16) number += fmt::format("[{}]", entry / 4);
    if (field.words > 1) number += fmt::format(".{}", component(entry % 4));
    return recast(type.layout[word], scalar, number);
  };
  const auto store_to = [&](int panel) {
    std::string statements;
    for (auto buffer = buffers_.begin() + panel * std::ssize(planes_);
         const Plane& plane : planes_) {
      for (int piece = 0; piece < plane.pieces; ++piece) {
        std::vector<std::string> words(plane.piece_words, "0");
        for (int i = 0; i < std::min(plane.piece_words, plane.words); ++i) {
          words[i] = word_of(plane.first_word + piece * plane.piece_words + i, plane.scalar);
        }
        statements += fmt::format(
            "  {} = {};\n",
            address.empty() ? *buffer
                            : piece_at(text_, *buffer, plane, piece, text_.say("$address")),
            words.size() == 1 ? words[0]
                              : fmt::format("{}({})", vector_type(plane.scalar, plane.piece_words),
                                            fmt::join(words, ", ")));
      }
      ++buffer;
    }
    return panel + 1 < plan_.panels ? statements + "  return;\n" : statements;
  };
  text_.define(text_.say("void {}({}{} $value)", own("store"),
                         address.empty() ? "" : "int $address, ", type_),
               in_its_panel(store_to));
  return fmt::format("{}({}{}{});", own("store"), address, address.empty() ? "" : ", ", value);
}

/// Those that the kernel calls, of the ones that Translation lists.
void ParameterText::add_array_functions() {
  const bool is_gather = parameter_.role == Role::gather;
  const bool is_packed = plan_.addressing == Addressing::packed;
  const std::string stride = is_packed ? "" : by_axis("stride", &AxisMap::stride);
  std::vector<std::string> sizes;
  std::vector<std::string> indices;
  std::vector<std::string> tests;
  std::string address = is_packed ? "" : base_ + ".x";
  for (int axis = 0; axis < parameter_.rank; ++axis) {
    const std::string size =
        text_.integers(fmt::format("{}.{}", parameter_.name, size_name(parameter_.rank, axis)),
                       {[=, index = index_](const Site& site) {
                         return site.operands[index].axes.at(axis).last + 1;
                       }});
    std::string at = text_.names.own(std::string(1, "ijkl"[axis]));
    sizes.push_back(size);
    indices.push_back("int " + at);
    tests.push_back(fmt::format("uint({}) >= uint({})", at, size));
    if (is_gather) at = fmt::format("min(max({}, 0), {} - 1)", at, size);
    // NVIDIA's GL refuses an index that it knows to be negative, even one that is never reached.
    if (!is_gather && !text_.cpp() && parameter_.rank == 1) at = fmt::format("max({}, 0)", at);
    if (is_packed && axis > 1) address = fmt::format("({})", address);
    address = !is_packed  ? fmt::format("{} + {} * {}.{}", address, at, stride, component(axis))
              : axis == 0 ? at
                          : fmt::format("{} * {} + {}", address, size, at);
  }
  text_.define_by_axis(parameter_.name + ".extent", sizes, 1);

  const auto define = [&](const std::string& verb, const std::string& values,
                          const std::function<std::string()>& body) {
    if (!text_.names.uses(parameter_.name + "." + verb)) return;
    text_.define(text_.say("{} {}({}{})", type_, own(verb), fmt::join(indices, ", "), values),
                 body());
  };
  const auto if_outside = [&](const std::string& result) {
    return text_.say("  if ({}) return {};\n", fmt::join(tests, " || "), result);
  };
  const std::string value = fmt::format(", {} $value", type_);
  define("at", "", [&] {
    const std::string guard = is_gather ? "" : if_outside(zero());
    return fmt::format("{}  return {};\n", guard, load(address));
  });
  define("set", value, [&] {
    return text_.say("{}  {}\n  return $value;\n", if_outside("$value"),
                     store_at(address, "$value"));
  });
  for (const std::string verb : {"Add", "Min", "Max", "And", "Or", "Xor", "Exchange", "CompSwap"}) {
    const bool compares = verb == "CompSwap";
    const auto change = [&](int panel) {
      return text_.say("  return {}{}[$address], {}$value);\n",
                       atomic_call("atomic" + verb, text_.limits.dialect), buffers_[panel],
                       compares ? "$expected, " : "");
    };
    define("atomic" + verb, compares ? fmt::format(", {} $expected{}", type_, value) : value, [&] {
      return text_.say("{}  int $address = {};\n{}", if_outside(zero()), address,
                       in_its_panel(change));
    });
  }
}

}  // namespace runnel::detail::stream
