// Plans passes, and cuts them into launches. pass_writer.cpp writes their text.
#include "stream/pass.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>
#include <ranges>

#include "stream/storage.hpp"

namespace runnel::detail::stream {
namespace {

/// With one float a thread in flight, a GPU cannot keep its memory busy. So a thread takes enough
/// for 16 bytes of the widest stream: on an H200, saxpy over 2²⁶ floats takes 276, 197, 184 and
/// 185 µs with 1, 2, 4 and 8. A long kernel is not waiting for memory, and would only take longer
/// to compile. A thread past the edge runs too, which one that scatters must not.
int elements_per_thread(const EntryPoint& kernel, const StreamLimits& limits) {
  constexpr int most_operations = 400;
  if (!limits.waits_for_memory || kernel.needs.loops || kernel.operations > most_operations ||
      kernel.scatters()) {
    return 1;
  }
  std::size_t words = 1;
  for (const KernelParameter& parameter : kernel.parameters) {
    if (parameter.role != Role::constant) words = std::max(words, parameter.type.layout.size());
  }
  return std::max(4 / static_cast<int>(words), 1);
}

/// Whether each element lies at the same address in both, and so at the same place in a target.
bool laid_out_alike(const AnyStream& a, const AnyStream& b) {
  return a.storage().extents() == b.storage().extents() && a.first() == b.first();
}

std::int64_t panels_spanned(const Operand& operand) {
  Position far{};
  far.fill(std::numeric_limits<int>::max());
  return operand.panel_at(far) - operand.panel_at({}) + 1;
}

/// What every pass of a call has in common: it reads everything, and so far writes nothing.
PassPlan plan_reads(const EntryPoint& kernel, std::span<const Operand> operands,
                    const Extents& domain, const StreamLimits& limits) {
  const auto rank = static_cast<int>(domain.size());
  PassPlan plan{.rank = rank, .threads = plan_threads(kernel, rank, domain, limits)};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Operand& operand = operands[i];
    const KernelParameter& parameter = kernel.parameters[i];
    ParameterPlan& own = plan.parameters.emplace_back(ParameterPlan{.planes = 0});
    if (!operand.stream) {
      own.feed = operand.is_iterator ? Feed::iterator : Feed::value;
      continue;
    }
    const auto panels = static_cast<int>(panels_spanned(operand));
    if (binds_whole(kernel, parameter)) own.panels = panels;
    if (std::ranges::any_of(operand.axes, [](auto& map) { return map.divisor > 1; })) {
      own.addressing = Addressing::repeated;
    } else if (panels > 1 || operand.address({}) != 0 ||
               !operand.is_packed(parameter.rank > 0 ? operand.extents(parameter.rank) : domain)) {
      own.addressing = Addressing::mapped;
    }
    if (parameter.role == Role::output) continue;
    own.planes = static_cast<int>(planes_of(operand.stream->layout(), limits).size());
  }
  return plan;
}

// Addresses never fall as a position grows, so a box lies in one panel of a stream exactly when its
// two opposite corners do. A box that does not is cut where it first leaves the panel, along the
// outermost axis that matters. That gives a few launches for each panel, however the stream is
// viewed, repeated or strided.

/// Parts a box before this position along this axis.
struct Cut {
  std::size_t axis;
  std::int64_t position;
};

std::optional<Cut> cut_at_panel(const Operand& operand, const Box& box) {
  const std::int64_t panel = operand.panel_at(box.first);
  if (panel == operand.panel_at(box.last)) return std::nullopt;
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
               return has_not_moved(position) || operand.panel_at(corner) == panel;
             })};
}

/// The last axis runs along x, the one before it along y, and all others along z.
Triple groups_of(const PassPlan& plan, const Box& box) {
  const ThreadPlan& threads = plan.threads;
  if (threads.tile.empty())
    return {ceil_div(box.elements(), threads.threads() * threads.elements), 1, 1};
  Triple groups{1, 1, 1};
  for (int axis = 0; axis < plan.rank; ++axis) {
    groups.at(std::min(plan.rank - 1 - axis, 2)) *= ceil_div(box.extent(axis), threads.span(axis));
  }
  return groups;
}

/// Cuts between blocks, along the outermost axis that helps.
std::optional<Cut> cut_to_size(const PassPlan& plan, const Box& box, const StreamLimits& limits,
                               std::int64_t most_elements) {
  const auto cut_by = [&](std::size_t axis, std::int64_t has, std::int64_t most) {
    const bool is_tiled = !plan.threads.tile.empty();
    while (std::cmp_less(axis, plan.rank) &&
           box.extent(axis) <= (is_tiled ? plan.threads.span(axis) : 1)) {
      ++axis;
    }
    if (std::cmp_equal(axis, plan.rank)) return std::optional<Cut>();
    const std::int64_t span = is_tiled ? plan.threads.span(axis) : 1;
    const std::int64_t blocks =
        std::max<std::int64_t>(ceil_div(box.extent(axis), span) * most / has, 1);
    return std::optional(Cut{axis, box.first.at(axis) + blocks * span});
  };
  if (box.elements() > most_elements) return cut_by(0, box.elements(), most_elements);
  const Triple groups = groups_of(plan, box);
  for (int side = 0; side < 3 && !limits.draws(); ++side) {
    if (groups.at(side) <= limits.most_groups.at(side)) continue;
    const int axis = side == 2 || plan.threads.tile.empty() ? 0 : plan.rank - 1 - side;
    return cut_by(axis, groups.at(side), limits.most_groups.at(side));
  }
  return std::nullopt;
}

}  // namespace

int ThreadPlan::threads() const {
  return tile.empty() ? block_threads : std::reduce(tile.begin(), tile.end(), 1, std::multiplies());
}

std::int64_t ThreadPlan::span(std::size_t axis) const {
  return std::int64_t{tile[axis]} * (tile.size() == 1 || axis + 2 == tile.size() ? elements : 1);
}

ThreadPlan plan_threads(const EntryPoint& kernel, int rank, const Extents& domain,
                        const StreamLimits& limits) {
  if (limits.draws()) return {};
  if (!kernel.group.empty()) return {kernel.group};
  ThreadPlan plan{std::vector(rank, 1), elements_per_thread(kernel, limits)};
  plan.tile.back() = rank == 1 ? block_threads : block_threads / 2;
  if (rank == 1) return plan;
  // The elements of a thread are then neighbours, so a stencil loads what they share only once.
  plan.tile[rank - 2] = 2;
  double used = 1;
  for (std::size_t axis = 0; axis < domain.size(); ++axis) {
    used *= static_cast<double>(domain[axis]) /
            static_cast<double>(round_up(domain[axis], plan.span(axis)));
  }
  if (used < 0.75) plan.tile.clear();
  return plan;
}

bool binds_whole(const EntryPoint& kernel, const KernelParameter& parameter) {
  return parameter.rank > 0 || !kernel.group.empty();
}

std::vector<PassPlan> plan_passes(const EntryPoint& kernel, std::span<const Operand> operands,
                                  const Extents& domain, const StreamLimits& limits) {
  const PassPlan reads = plan_reads(kernel, operands, domain, limits);
  int bindings = 0;
  int outputs = 0;  // The most that one pass must write.
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const ParameterPlan& plan = reads.parameters[i];
    bindings += plan.planes * plan.panels;
    if (kernel.parameters[i].role != Role::output) continue;
    // Another pass would scatter everything again.
    outputs = kernel.scatters() ? outputs + plan.panels : std::max(outputs, plan.panels);
  }
  // A buffer that is written takes a binding too, but a render target does not.
  const int most_read = limits.most_bindings - (limits.draws() ? 0 : outputs);
  if (bindings > most_read) {
    throw UnsupportedError(fmt::format(
        "{} needs {} {} at once for its inputs and gather arrays, and this device allows {}",
        kernel.name, bindings, limits.draws() ? "textures" : "buffers", most_read));
  }
  const int targets = limits.draws() ? limits.most_targets : limits.most_bindings - bindings;

  std::vector<PassPlan> passes{reads};
  int free_targets = targets;
  const AnyStream* previous = nullptr;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (kernel.parameters[i].role != Role::output) continue;
    const AnyStream& output = *operands[i].stream;
    if (limits.draws() && previous != nullptr && !laid_out_alike(*previous, output))
      free_targets = 0;
    previous = &output;
    const int panels = reads.parameters[i].panels;
    const auto planes = static_cast<int>(planes_of(output.layout(), limits).size());
    for (int plane = 0; plane < planes; ++plane, free_targets -= panels) {
      if (free_targets < panels) {
        passes.push_back(reads);
        free_targets = targets;
      }
      ParameterPlan& plan = passes.back().parameters[i];
      if (plan.planes++ == 0) plan.first_plane = plane;
    }
  }
  return passes;
}

std::vector<Box> cut_into_boxes(const EntryPoint& kernel, const PassPlan& plan,
                                std::span<const Operand> operands, const Extents& domain,
                                const StreamLimits& limits, std::int64_t most_elements) {
  Box whole;
  std::ranges::transform(domain, whole.last.begin(),
                         [](std::int64_t extent) { return extent - 1; });
  std::vector<Box> boxes;
  for (std::vector<Box> waiting{whole}; !waiting.empty();) {
    Box box = waiting.back();
    waiting.pop_back();
    std::optional<Cut> cut;
    for (std::size_t i = 0; i < operands.size() && !cut; ++i) {
      if (plan.parameters[i].planes > 0 && !binds_whole(kernel, kernel.parameters[i])) {
        cut = cut_at_panel(operands[i], box);
      }
    }
    if (!cut) cut = cut_to_size(plan, box, limits, most_elements);
    if (!cut) {
      boxes.push_back(box);
      continue;
    }
    waiting.push_back(box);
    waiting.back().first.at(cut->axis) = cut->position;
    box.last.at(cut->axis) = cut->position - 1;
    waiting.push_back(box);
  }
  return boxes;
}

Launch make_launch(const EntryPoint& kernel, const PassPlan& plan, const WrittenPass& pass,
                   const Site& site) {
  Launch launch{.groups = groups_of(plan, site.box),
                .block = {plan.threads.threads(), 1, 1},
                .elements = site.box.elements()};
  launch.arguments.reserve(pass.arguments.size());
  for (const auto& argument : pass.arguments) launch.arguments.push_back(argument(site));
  // The outputs of a fragment pass are laid out alike, so any of them will do.
  for (std::size_t i = 0; i < site.operands.size(); ++i) {
    if (kernel.parameters[i].role != Role::output || plan.parameters[i].planes == 0) continue;
    const std::int64_t panel_elements = site.operands[i].stream->storage().panel_elements();
    launch.first_address = site.operands[i].address(site.box.first) % panel_elements;
    launch.last_address = site.operands[i].address(site.box.last) % panel_elements;
  }
  return launch;
}

std::string_view size_name(std::size_t rank, std::size_t axis) {
  constexpr std::array<std::string_view, 4> from_the_last{"columns", "rows", "layers", "volumes"};
  return rank == 1 ? "count" : from_the_last.at(rank - 1 - axis);
}

}  // namespace runnel::detail::stream
