// The text is in the subset that GLSL and the CUDA prelude share. Shortened, saxpy comes to:
//
//   float rn_fetch_1(int address) { return uintBitsToFloat(rn_load_0(address, 0).x); }
//   float rn_fetch_2(int address) { return uintBitsToFloat(rn_load_1(address, 0).x); }
//   void rn_kernel(float a, float x, float y, inout float result) { result = a * x + y; }
//   void rn_element(ivec4 offset) {
//     rn_position = corner + offset;
//     float result = 0.0;
//     rn_kernel(a, rn_fetch_1(x_base + rn_position.x), rn_fetch_2(y_base + rn_position.x), result);
//     rn_store_2(result_base + rn_position.x, 0, uvec4(floatBitsToUint(result), 0u, 0u, 0u));
//   }
#include "stream/pass.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <ranges>
#include <string>

#include "stream/storage.hpp"

namespace runnel::detail::stream {
namespace {

/// After the back end's quads of rn_data come these, and then each parameter's.
constexpr int box_corner_slot = slot::count;
constexpr int domain_slot = slot::count + 1;
constexpr int first_parameter_slot = slot::count + 2;

/// A stream's quads. The first five have a member of AxisMap for each axis.
namespace stream_slot {
constexpr int multiplier = 0;
constexpr int divisor = 1;
constexpr int offset = 2;
constexpr int last = 3;
constexpr int stride = 4;
/// x: the address of the stream's corner, from the start of the first bound panel; y: the elements
/// in a panel.
constexpr int base = 5;
constexpr int count = 6;
}  // namespace stream_slot

char component(int index) {
  return "xyzw"[index];
}

std::string data(int quad, int index) {
  return fmt::format("rn_data[{}].{}", quad, component(index));
}

std::string position(int axis) {
  return fmt::format("rn_position.{}", component(axis));
}

std::string from_bits(char kind, const std::string& bits) {
  return kind == 'u' ? bits : fmt::format("{}({})", kind == 'f' ? "uintBitsToFloat" : "int", bits);
}

/// Statements that set each field of a variable from an expression for each of its words.
std::string assign(std::string_view variable, const StreamType& type,
                   const std::function<std::string(int word)>& value_of) {
  std::string text;
  for (const StreamField& field : type.fields) {
    std::vector<std::string> values(field.words);
    for (int i = 0; i < field.words; ++i) values[i] = value_of(field.first_word + i);
    text += fmt::format("  {}{} = {}({});\n", variable, field.access, field.type,
                        fmt::join(values, ", "));
  }
  return text;
}

/// An expression for the bits of one word of a variable.
std::string bits_of(std::string_view variable, const StreamType& type, int word) {
  const StreamField& field = *std::ranges::find_if(
      type.fields, [&](const StreamField& some) { return word < some.first_word + some.words; });
  const int index = word - field.first_word;
  std::string value = fmt::format("{}{}", variable, field.access);
  if (field.words == 16) value += fmt::format("[{}]", index / 4);
  if (field.words > 1) value += fmt::format(".{}", component(index % 4));
  return fmt::format("{}({})", type.layout[word] == 'f' ? "floatBitsToUint" : "uint", value);
}

class PassWriter {
 public:
  PassWriter(const PassPlan& plan, const StreamLimits& limits) : plan_(plan), limits_(limits) {}

  void add(int index, const KernelParameter& parameter) {
    const ParameterPlan& plan = plan_.parameters[index];
    const StreamType& type = parameter.type;
    const std::string value = fmt::format("rn_value{}", index);
    if (parameter.role != Role::gather) {
      before_ += fmt::format("  {} {};\n", type.code, value);
      arguments_.push_back(value);
    }
    if (plan.feed != Feed::stream) {
      add_constant(value, type, plan.feed);
      return;
    }
    if (parameter.role == Role::output) {
      before_ += assign(value, type, [&](int word) { return from_bits(type.layout[word], "0u"); });
      add_stores(value, type, plan);
    } else {
      add_fetch(index, type, plan);
      if (parameter.role == Role::gather) {
        add_gather(index, parameter);
      } else {
        before_ += fmt::format("  {} = rn_fetch_{}({});\n", value, index, address(plan));
      }
    }
    next_slot_ += stream_slot::count;
  }

  PassSource finish(const Translation& translation) && {
    std::string text = translation.declarations;
    text += fmt::format(
        "ivec4 rn_position;\n"
        // A subscript that is not constant would put the position in memory.
        "int rn_index(int axis) {{\n  ivec4 at = rn_position;\n"
        "  return axis <= 0 ? at.x : axis == 1 ? at.y : axis == 2 ? at.z : at.w;\n}}\n"
        "int rn_extent(int axis) {{ return rn_data[{}][clamp(axis, 0, 3)]; }}\n",
        domain_slot);
    text += functions_ + translation.kernel;
    text += fmt::format(
        "void rn_element(ivec4 rn_offset) {{\n  rn_position = rn_data[{}] + rn_offset;\n"
        "{}  rn_kernel({});\n{}}}\n",
        box_corner_slot, before_, fmt::join(arguments_, ", "), after_);
    return {std::move(text), std::move(bindings_),  plan_.rank,
            next_slot_,      translation.has_loops, translation.operations};
  }

 private:
  [[nodiscard]] std::string own(int quad, int index) const {
    return data(next_slot_ + quad, index);
  }

  /// Operand::address, from the start of the bound panel.
  [[nodiscard]] std::string address(const ParameterPlan& plan) const {
    std::string text = own(stream_slot::base, 0);
    for (int axis = 0; axis < plan_.rank; ++axis) {
      const std::string division = plan.divides ? " / " + own(stream_slot::divisor, axis) : "";
      text +=
          fmt::format(" + min({} * {}{} + {}, {}) * {}", position(axis),
                      own(stream_slot::multiplier, axis), division, own(stream_slot::offset, axis),
                      own(stream_slot::last, axis), own(stream_slot::stride, axis));
    }
    return text;
  }

  void add_constant(const std::string& value, const StreamType& type, Feed feed) {
    const auto words = static_cast<int>(type.layout.size());
    const auto constant = [&](int word) {
      return from_bits(type.layout[word % words], fmt::format("uint({})", own(word / 4, word % 4)));
    };
    std::string place = position(0);
    for (int axis = 1; axis < plan_.rank; ++axis) {
      place = fmt::format("({}) * {} + {}", place, data(domain_slot, axis), position(axis));
    }
    before_ += assign(value, type, [&](int word) {
      if (feed == Feed::value) return constant(word);
      const char kind = type.layout[word];
      return fmt::format("{} + {} * {}({})", constant(word), constant(words + word),
                         kind == 'f'   ? "float"
                         : kind == 'i' ? "int"
                                       : "uint",
                         words == 1 ? place : position(plan_.rank - 1 - word));
    });
    next_slot_ += static_cast<int>(ceil_div(feed == Feed::value ? words : 2 * words, 4));
  }

  /// rn_fetch_P(address), which chooses among the bound panels.
  void add_fetch(int index, const StreamType& type, const ParameterPlan& plan) {
    functions_ +=
        fmt::format("{0} rn_fetch_{1}(int rn_address) {{\n  {0} rn_fetched;\n", type.code, index);
    for (int panel = 0; panel < plan.panels; ++panel) {
      const bool is_last = panel + 1 == plan.panels;
      if (!is_last)
        functions_ += fmt::format("  if (rn_address < {}) {{\n", own(stream_slot::base, 1));
      std::vector<std::string> words;
      for (const Plane& plane : planes_of(type.layout, limits_)) {
        for (int piece = 0; piece < plane.binding.pieces; ++piece) {
          const std::string name = fmt::format("rn_piece{}", words.size());
          functions_ += fmt::format("  uvec4 {} = rn_load_{}(rn_address, {});\n", name,
                                    bindings_.size(), piece);
          for (int i = 0; i < plane.binding.piece_words; ++i) {
            words.push_back(fmt::format("{}.{}", name, component(i)));
          }
        }
        bindings_.push_back(plane.binding);
      }
      functions_ += assign("rn_fetched", type,
                           [&](int word) { return from_bits(type.layout[word], words[word]); });
      functions_ += "  return rn_fetched;\n}\n";
      if (!is_last) functions_ += fmt::format("  rn_address -= {};\n", own(stream_slot::base, 1));
    }
  }

  void add_gather(int index, const KernelParameter& parameter) {
    std::vector<std::string> indices;
    std::string address = own(stream_slot::base, 0);
    for (int axis = 0; axis < parameter.rank; ++axis) {
      indices.push_back(fmt::format("int rn_at{}", axis));
      address += fmt::format(" + clamp(rn_at{}, 0, {}) * {}", axis, own(stream_slot::last, axis),
                             own(stream_slot::stride, axis));
    }
    functions_ += fmt::format(
        "{0} rn_gather_{1}({2}) {{ return rn_fetch_{1}({3}); }}\n"
        "int rn_extent_{1}(int axis) {{ return rn_data[{4}][clamp(axis, 0, 3)] + 1; }}\n",
        parameter.type.code, index, fmt::join(indices, ", "), address,
        next_slot_ + stream_slot::last);
  }

  /// What another pass stores is not stored here, and the compiler drops the work behind it.
  void add_stores(const std::string& value, const StreamType& type, const ParameterPlan& plan) {
    const std::vector<Plane> planes = planes_of(type.layout, limits_);
    for (Plane plane : std::span(planes).subspan(plan.first_plane, plan.planes)) {
      for (int piece = 0; piece < plane.binding.pieces; ++piece) {
        std::vector<std::string> words(4, "0u");
        for (int i = 0; i < std::min(plane.binding.piece_words, plane.words); ++i) {
          words[i] = bits_of(value, type, plane.first_word + piece * plane.binding.piece_words + i);
        }
        after_ += fmt::format("  rn_store_{}({}, {}, uvec4({}));\n", bindings_.size(),
                              address(plan), piece, fmt::join(words, ", "));
      }
      plane.binding.written = true;
      bindings_.push_back(plane.binding);
    }
  }

  const PassPlan& plan_;
  const StreamLimits& limits_;
  int next_slot_ = first_parameter_slot;
  std::vector<Binding> bindings_;
  std::string functions_;
  std::string before_;
  std::vector<std::string> arguments_;
  std::string after_;
};

// Addresses never fall as a position grows, so a box lies in one panel of a stream exactly when its
// two opposite corners do. A box that does not is cut where it first leaves the panel, along the
// outermost axis that matters. That gives a few launches for each panel, however the stream is
// viewed, repeated or strided.

struct Box {
  Position first{};
  Position last{};

  [[nodiscard]] std::int64_t extent(std::size_t axis) const {
    return last.at(axis) - first.at(axis) + 1;
  }
  [[nodiscard]] std::int64_t elements() const {
    return extent(0) * extent(1) * extent(2) * extent(3);
  }
};

/// Parts a box before this position along this axis.
struct Cut {
  std::size_t axis;
  std::int64_t position;
};

std::int64_t panel_at(const Operand& operand, const Position& position) {
  return operand.address(position) / operand.stream->storage().panel_elements();
}

std::optional<Cut> cut_at_panel(const Operand& operand, const Box& box) {
  const std::int64_t panel = panel_at(operand, box.first);
  if (panel == panel_at(operand, box.last)) return std::nullopt;
  std::size_t axis = 0;
  const auto has_not_moved = [&](std::int64_t position) {
    const AxisMap& map = operand.axes.at(axis);
    return map.coordinate(position) == map.coordinate(box.first.at(axis));
  };
  while (has_not_moved(box.last.at(axis))) ++axis;

  // If even the first slice leaves the panel, it is taken alone, to be cut along a later axis.
  const auto positions = std::views::iota(static_cast<int>(box.first.at(axis)),
                                          static_cast<int>(box.last.at(axis)) + 1);
  return Cut{axis, *std::ranges::partition_point(positions, [&](std::int64_t position) {
               Position corner = box.last;
               corner.at(axis) = position;
               return has_not_moved(position) || panel_at(operand, corner) == panel;
             })};
}

std::optional<Cut> cut_to_size(const Box& box, std::int64_t most_elements) {
  if (box.elements() <= most_elements) return std::nullopt;
  std::size_t axis = 0;
  while (box.extent(axis) == 1) ++axis;
  const std::int64_t slice = box.elements() / box.extent(axis);
  return Cut{axis, box.first.at(axis) + std::max<std::int64_t>(most_elements / slice, 1)};
}

template <typename ValueOf>
Quad quad_of(ValueOf value_of) {
  Quad quad{};
  for (std::size_t i = 0; i < quad.size(); ++i) quad.at(i) = static_cast<std::int32_t>(value_of(i));
  return quad;
}

void add_words(Launch& launch, std::span<const std::uint32_t> words) {
  for (std::size_t first = 0; first < words.size(); first += 4) {
    launch.data.push_back(
        quad_of([&](std::size_t i) { return first + i < words.size() ? words[first + i] : 0; }));
  }
}

void add_stream(Launch& launch, const Operand& operand, const ParameterPlan& plan,
                std::int64_t first_panel) {
  const Storage& storage = operand.stream->storage();
  for (const auto member : {&AxisMap::multiplier, &AxisMap::divisor, &AxisMap::offset,
                            &AxisMap::last, &AxisMap::stride}) {
    launch.data.push_back(quad_of([&](std::size_t axis) { return operand.axes.at(axis).*member; }));
  }
  const std::int64_t base =
      storage.address_of(operand.stream->first()) - first_panel * storage.panel_elements();
  launch.data.push_back(
      {static_cast<std::int32_t>(base), static_cast<std::int32_t>(storage.panel_elements())});
  for (int panel = 0; panel < plan.panels; ++panel) {
    for (int plane = plan.first_plane; plane < plan.first_plane + plan.planes; ++plane) {
      launch.panels.push_back(storage.panel(plane, first_panel + panel));
    }
  }
}

/// The outputs of a fragment pass are laid out alike, so any of them will do for the targets.
void describe_target(Launch& launch, const Operand& output, const Box& box) {
  const std::int64_t panel_elements = output.stream->storage().panel_elements();
  launch.first_address = output.address(box.first) % panel_elements;
  launch.last_address = output.address(box.last) % panel_elements;
  launch.data[slot::box] = {static_cast<std::int32_t>(launch.elements),
                            static_cast<std::int32_t>(launch.first_address)};
  launch.data[slot::target_strides] =
      quad_of([&](std::size_t axis) { return output.axes.at(axis).stride; });
}

Launch make_launch(const EntryPoint& kernel, const PassPlan& plan,
                   std::span<const Operand> operands, const Box& domain, const Box& box) {
  Launch launch{.data = std::vector<Quad>(first_parameter_slot), .elements = box.elements()};
  launch.data[slot::box_extents] = quad_of([&](std::size_t axis) { return box.extent(axis); });
  launch.data[box_corner_slot] = quad_of([&](std::size_t axis) { return box.first.at(axis); });
  launch.data[domain_slot] = quad_of([&](std::size_t axis) { return domain.extent(axis); });
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Operand& operand = operands[i];
    const Role role = kernel.parameters[i].role;
    if (!operand.stream) {
      add_words(launch, operand.words);
      continue;
    }
    add_stream(launch, operand, plan.parameters[i],
               panel_at(operand, role == Role::gather ? Position{} : box.first));
    if (role == Role::output && plan.parameters[i].planes > 0)
      describe_target(launch, operand, box);
  }
  return launch;
}

}  // namespace

PassSource write_pass(const KernelFile& file, const EntryPoint& kernel, const PassPlan& plan,
                      const StreamLimits& limits) {
  PassWriter writer(plan, limits);
  for (int index = 0; index < std::ssize(kernel.parameters); ++index) {
    writer.add(index, kernel.parameters[index]);
  }
  // Our own code takes a few levels: `main`, built-in functions, and a gather's choice of panel.
  constexpr int own_levels = 6;
  std::optional<FlowLimits> flow = limits.flow;
  if (flow) {
    flow->most_nested -=
        own_levels + std::ranges::max(plan.parameters, {}, &ParameterPlan::panels).panels;
  }
  return std::move(writer).finish(file.translate(kernel, limits.dialect, flow));
}

int panels_spanned(const Operand& gather) {
  Position last{};
  std::ranges::transform(gather.axes, last.begin(), &AxisMap::last);
  return static_cast<int>(panel_at(gather, last) - panel_at(gather, {}) + 1);
}

void for_each_launch(const EntryPoint& kernel, const PassPlan& plan,
                     std::span<const Operand> operands, const Extents& domain,
                     std::int64_t most_elements, const std::function<void(const Launch&)>& run) {
  Box whole;
  std::ranges::transform(domain, whole.last.begin(),
                         [](std::int64_t extent) { return extent - 1; });

  for (std::vector<Box> waiting{whole}; !waiting.empty();) {
    Box box = waiting.back();
    waiting.pop_back();
    std::optional<Cut> cut;
    for (std::size_t i = 0; i < operands.size() && !cut; ++i) {
      if (plan.parameters[i].planes > 0 && kernel.parameters[i].role != Role::gather) {
        cut = cut_at_panel(operands[i], box);
      }
    }
    if (!cut) cut = cut_to_size(box, most_elements);
    if (!cut) {
      run(make_launch(kernel, plan, operands, whole, box));
      continue;
    }
    waiting.push_back(box);
    waiting.back().first.at(cut->axis) = cut->position;
    box.last.at(cut->axis) = cut->position - 1;
    waiting.push_back(box);
  }
}

}  // namespace runnel::detail::stream
