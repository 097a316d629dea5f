#include "stream/operand.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/strides.hpp"
#include "runnel/array_io.hpp"
#include "stream/storage.hpp"

namespace runnel::detail::stream {
namespace {

/// A layout in words that a user knows, such as "vec2" or "a struct of 4 float, 1 int".
std::string describe(const std::string& layout) {
  const auto scalar = [](char kind) {
    return kind == 'f' ? "float" : kind == 'i' ? "int" : "uint";
  };
  if (layout.find_first_not_of(layout.front()) == std::string::npos) {
    if (layout.size() == 1) return scalar(layout.front());
    if (layout == std::string(16, 'f')) return "mat4";
    if (layout.size() <= 4) {
      return fmt::format("{}vec{}", layout.front() == 'f' ? "" : layout.substr(0, 1),
                         layout.size());
    }
  }
  std::vector<std::string> runs;
  for (std::size_t first = 0; first < layout.size();) {
    const std::size_t last =
        std::min(layout.find_first_not_of(layout[first], first), layout.size());
    runs.push_back(fmt::format("{} {}", last - first, scalar(layout[first])));
    first = last;
  }
  return fmt::format("a struct of {}", fmt::join(runs, ", "));
}

/// Checks the argument for one parameter.
class Binder {
 public:
  Binder(const Runtime& runtime, const EntryPoint& entry, const KernelParameter& parameter)
      : runtime_(runtime), entry_(entry), parameter_(parameter) {}

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("{}: '{}' {}", entry_.name, parameter_.name, cause));
  }

  void check_layout(const std::string& layout) const {
    const StreamType& type = parameter_.type;
    if (layout == type.layout) return;
    const std::string made_of = describe(type.layout);
    fail(fmt::format("is {}, but was given {}",
                     made_of == type.name ? made_of : fmt::format("{} ({})", type.name, made_of),
                     layout.empty() ? "a type that kernels lack" : describe(layout)));
  }

  const AnyStream& checked_stream(const Argument& argument) const {
    const auto* stream = std::get_if<AnyStream>(&argument);
    if (stream == nullptr) fail("needs a stream");
    if (stream->storage().runtime().get() != &runtime_)
      fail("was given a stream of another context");
    check_layout(stream->layout());
    return *stream;
  }

  [[nodiscard]] Operand operand(const Argument& argument, const Extents& domain) const {
    const bool is_stream = std::holds_alternative<AnyStream>(argument);
    const auto* iterator = std::get_if<AnyIterator>(&argument);
    switch (parameter_.role) {
      case Role::output: return Operand::of(checked_stream(argument), domain.size());
      case Role::gather:
      case Role::scatter:
      case Role::buffer: return array(checked_stream(argument), domain);
      case Role::input:
        if (is_stream) return input(checked_stream(argument), domain);
        if (iterator != nullptr) return iterate(*iterator, domain);
        break;
      case Role::constant:
        if (is_stream || iterator != nullptr)
          fail("is uniform, so it takes a value and not a stream");
    }
    if (const auto* number = std::get_if<double>(&argument)) return {.words = {word_of(*number)}};
    const auto& value = std::get<AnyValue>(argument);
    check_layout(value.layout);
    return {.words = value.words};
  }

 private:
  [[nodiscard]] std::uint32_t word_of(double number) const {
    const std::string& layout = parameter_.type.layout;
    if (layout.size() != 1)
      fail(fmt::format("is {}, but was given one number", parameter_.type.name));
    if (const auto word = to_word(number, word_type(layout.front()))) return *word;
    fail(fmt::format("is {}, which cannot hold {}", parameter_.type.name, number));
  }

  [[nodiscard]] Operand array(const AnyStream& stream, const Extents& domain) const {
    const bool is_gather = parameter_.role == Role::gather;
    if (std::ssize(stream.extents()) != parameter_.rank) {
      fail(fmt::format("is a {}-dimensional {} array, but was given shape {}", parameter_.rank,
                       is_gather ? "gather" : "scatter", shape_text(stream.extents())));
    }
    if (stream.size() > 0) return Operand::of(stream, parameter_.rank);
    if (is_gather && count_of(domain) > 0) fail("is empty, so there is nothing to gather");
    // One that is borrowed has no buffer to bind.
    return Operand::of({stream.storage().runtime(), stream.layout(), stream.extents()},
                       parameter_.rank);
  }

  [[nodiscard]] Operand input(const AnyStream& stream, const Extents& domain) const {
    const auto mismatch = [&](std::string_view rule) {
      fail(fmt::format("has shape {} and the output {}: {}", shape_text(stream.extents()),
                       shape_text(domain), rule));
    };
    if (stream.extents().size() > domain.size()) mismatch("an input cannot have more dimensions");
    Operand operand = Operand::of(stream, domain.size());
    for (std::size_t axis = 0; axis < domain.size(); ++axis) {
      AxisMap& map = operand.axes.at(axis);
      const std::int64_t has = map.last + 1;
      const std::int64_t needs = domain[axis];
      if (has == needs || has == 1) continue;  // A single element is repeated by clamping to it.
      if (has == 0 || needs == 0 || std::max(has, needs) % std::min(has, needs) != 0) {
        mismatch("along each axis, one size must be a multiple of the other");
      }
      (has > needs ? map.multiplier : map.divisor) = std::max(has, needs) / std::min(has, needs);
    }
    return operand;
  }

  [[nodiscard]] Operand iterate(const AnyIterator& iterator, const Extents& domain) const {
    check_layout(iterator.first.layout);
    check_layout(iterator.step.layout);
    const StreamType& type = parameter_.type;
    if (type.fields.size() != 1 || !type.fields.front().name.empty() || type.layout.size() > 4) {
      fail(fmt::format("is {}, but an iterator gives scalars or vectors", type.name));
    }
    if (type.layout.size() > 1 && type.layout.size() != domain.size()) {
      fail(fmt::format("is an iterator of {}, which needs an output of {} dimensions, not {}",
                       type.name, type.layout.size(), shape_text(domain)));
    }
    Operand operand{.words = iterator.first.words, .is_iterator = true};
    operand.words.insert(operand.words.end(), iterator.step.words.begin(),
                         iterator.step.words.end());
    return operand;
  }

  const Runtime& runtime_;
  const EntryPoint& entry_;
  const KernelParameter& parameter_;
};

bool overlap(const AnyStream& a, const AnyStream& b) {
  if (&a.storage() != &b.storage()) return a.storage().overlaps(b.storage());
  for (std::size_t axis = 0; axis < a.extents().size(); ++axis) {
    if (a.first()[axis] >= b.first()[axis] + b.extents()[axis] ||
        b.first()[axis] >= a.first()[axis] + a.extents()[axis]) {
      return false;
    }
  }
  return true;
}

/// The shape that all of the outputs share, if there are any but scatter arrays.
std::optional<Extents> shape_of_outputs(const Runtime& runtime, const EntryPoint& kernel,
                                        std::span<const Argument> arguments) {
  std::vector<std::pair<const KernelParameter*, const AnyStream*>> outputs;
  std::optional<Extents> shape;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const KernelParameter& parameter = kernel.parameters[i];
    if (!parameter.is_output()) continue;
    const Binder binder(runtime, kernel, parameter);
    const AnyStream& stream = binder.checked_stream(arguments[i]);
    for (const auto& [earlier, other] : outputs) {
      if (parameter.rank + earlier->rank == 0 && stream.extents() != other->extents()) {
        binder.fail(fmt::format("has shape {} and '{}' {}: outputs must agree",
                                shape_text(stream.extents()), earlier->name,
                                shape_text(other->extents())));
      }
      if (overlap(stream, *other))
        binder.fail(fmt::format("overlaps the output '{}'", earlier->name));
    }
    outputs.emplace_back(&parameter, &stream);
    if (parameter.rank == 0) shape = stream.extents();
  }
  return shape;
}

Extents find_domain(const Runtime& runtime, const EntryPoint& kernel,
                    std::span<const Argument> arguments, const std::optional<Extents>& given) {
  const std::optional<Extents> outputs = shape_of_outputs(runtime, kernel, arguments);
  if (outputs && given && *outputs != *given) {
    throw InputError(fmt::format("{} runs over its output, of shape {}, and not over {}",
                                 kernel.name, shape_text(*outputs), shape_text(*given)));
  }
  if (outputs || given) return outputs ? *outputs : *given;
  std::vector<std::optional<Extents>> shapes;
  for (const Argument& argument : arguments) {
    const auto* const stream = std::get_if<AnyStream>(&argument);
    shapes.emplace_back(stream != nullptr ? stream->extents() : Extents());
    if (std::holds_alternative<AnyIterator>(argument)) shapes.back().reset();
  }
  const Extents domain = default_domain(kernel.name, kernel.parameters, shapes);
  return domain.empty() ? Extents{1} : domain;
}

/// Shapes are aligned at their last axes, as in NumPy.
void cover(Extents& covered, const Extents& extents) {
  if (covered.size() < extents.size()) {
    covered.insert(covered.begin(), extents.size() - covered.size(), 1);
  }
  std::transform(
      extents.rbegin(), extents.rend(), covered.rbegin(), covered.rbegin(),
      [](std::int64_t a, std::int64_t b) { return a == 0 || b == 0 ? 0 : std::max(a, b); });
}

}  // namespace

std::int64_t AxisMap::coordinate(std::int64_t position) const {
  return std::min(position * multiplier / divisor + offset, last);
}

Operand Operand::of(const AnyStream& stream, std::size_t rank) {
  Operand operand{.stream = stream};
  const std::size_t padding = rank - stream.extents().size();
  for (std::size_t axis = 0; axis < stream.extents().size(); ++axis) {
    operand.axes.at(padding + axis) = {.last = stream.extents()[axis] - 1,
                                       .stride = stream.storage().strides()[axis]};
  }
  return operand;
}

Operand Operand::reshaped(const AnyStream& stream, const Extents& extents) {
  Operand operand{.stream = stream};
  const Extents strides = strides_of_rows(extents, extents.back());
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    operand.axes.at(axis) = {.last = extents[axis] - 1, .stride = strides[axis]};
  }
  return operand;
}

Extents Operand::extents(std::size_t rank) const {
  Extents sizes(rank);
  for (std::size_t axis = 0; axis < rank; ++axis) sizes[axis] = axes.at(axis).last + 1;
  return sizes;
}

bool Operand::is_packed(const Extents& domain) const {
  std::int64_t stride = 1;
  for (std::size_t axis = domain.size(); axis-- > 0; stride *= domain[axis]) {
    const AxisMap& map = axes.at(axis);
    if (map.last != domain[axis] - 1) return false;
    if (map.last > 0 &&
        (map.multiplier != 1 || map.divisor != 1 || map.offset != 0 || map.stride != stride)) {
      return false;
    }
  }
  return true;
}

std::int64_t Operand::panel_at(const Position& position) const {
  return stream->size() == 0 ? 0 : address(position) / stream->storage().panel_elements();
}

std::int64_t Operand::address(const Position& position) const {
  std::int64_t address = stream->storage().address_of(stream->first());
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    address += axes.at(axis).coordinate(position.at(axis)) * axes.at(axis).stride;
  }
  return address;
}

Extents default_domain(const std::string& kernel, std::span<const KernelParameter> parameters,
                       std::span<const std::optional<Extents>> shapes) {
  Extents largest;
  Extents first_gather;
  bool has_value = false;
  bool has_iterator = false;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Role role = parameters[i].role;
    has_value |= role == Role::input;
    has_iterator |= role == Role::input && !shapes[i];
    if (role == Role::input && shapes[i]) cover(largest, *shapes[i]);
    if (role == Role::gather && shapes[i] && first_gather.empty()) first_gather = *shapes[i];
  }
  if (!largest.empty()) return largest;
  if (!first_gather.empty() || (has_value && !has_iterator)) return first_gather;
  throw InputError(fmt::format("no input of {} is an array, so its output has no shape", kernel),
                   {{"shape", "N"}});
}

BoundArguments bind(const Runtime& runtime, const EntryPoint& kernel,
                    std::span<const Argument> arguments, const std::optional<Extents>& domain) {
  if (arguments.size() != kernel.parameters.size()) {
    std::vector<std::string_view> names(kernel.parameters.size());
    std::ranges::transform(kernel.parameters, names.begin(), &KernelParameter::name);
    throw InputError(fmt::format("{} takes {} arguments ({}), but was given {}", kernel.name,
                                 names.size(), fmt::join(names, ", "), arguments.size()));
  }
  BoundArguments bound{.domain = find_domain(runtime, kernel, arguments, domain)};
  if (!kernel.group.empty() && kernel.group.size() != bound.domain.size()) {
    throw InputError(
        fmt::format("{} has a group({}), with a size for each axis, so it cannot run over {}",
                    kernel.name, fmt::join(kernel.group, ", "), shape_text(bound.domain)));
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    bound.operands.push_back(
        Binder(runtime, kernel, kernel.parameters[i]).operand(arguments[i], bound.domain));
  }
  return bound;
}

void check_stream(const Runtime& runtime, const EntryPoint& entry, const KernelParameter& parameter,
                  const AnyStream& stream) {
  Binder(runtime, entry, parameter).checked_stream(stream);
}

}  // namespace runnel::detail::stream
