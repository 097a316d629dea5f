// Addresses never fall as a position grows, so a box lies in one panel of a stream exactly when its
// two opposite corners do. A box that does not is cut where it first leaves the panel, along the
// outermost axis that matters. That gives a few launches for each panel, however the stream is
// viewed, repeated or strided.
#include <algorithm>
#include <optional>
#include <ranges>

#include "stream/pass.hpp"
#include "stream/storage.hpp"

namespace runnel::detail::stream {
namespace {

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
  Launch launch{.data = std::vector<Quad>(slot::first_parameter), .elements = box.elements()};
  launch.data[slot::box_extents] = quad_of([&](std::size_t axis) { return box.extent(axis); });
  launch.data[slot::box_corner] = quad_of([&](std::size_t axis) { return box.first.at(axis); });
  launch.data[slot::domain] = quad_of([&](std::size_t axis) { return domain.extent(axis); });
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
