#include "stream/compiled_kernel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "stream/language/large_stack.hpp"
#include "stream/storage.hpp"

namespace runnel::detail::stream {
namespace {

// What a kernel costs is unknown, so launches are bounded by their elements. Either bound fills the
// largest GPU, and leaves each element thousands of steps inside a desktop's watchdog.
constexpr std::int64_t most_elements_without_loops = 1 << 26;
constexpr std::int64_t most_elements_with_loops = 1 << 20;

/// Whether each element lies at the same address in both, and so at the same place in a target.
bool laid_out_alike(const AnyStream& a, const AnyStream& b) {
  return a.storage().extents() == b.storage().extents() && a.first() == b.first();
}

/// What every pass of a call has in common: it reads everything, and so far writes nothing.
PassPlan plan_reads(const EntryPoint& kernel, std::span<const Operand> operands, std::size_t rank,
                    const StreamLimits& limits) {
  PassPlan plan{.rank = static_cast<int>(rank)};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Operand& operand = operands[i];
    const Role role = kernel.parameters[i].role;
    ParameterPlan& parameter = plan.parameters.emplace_back();
    parameter.feed = operand.stream        ? Feed::stream
                     : operand.is_iterator ? Feed::iterator
                                           : Feed::value;
    if (!operand.stream || role == Role::output) continue;
    parameter.divides =
        std::ranges::any_of(operand.axes, [](auto& map) { return map.divisor > 1; });
    parameter.planes = static_cast<int>(planes_of(operand.stream->layout(), limits).size());
    if (role == Role::gather) parameter.panels = panels_spanned(operand);
  }
  return plan;
}

/// Shares the outputs' planes among as few passes as the device allows.
std::vector<PassPlan> plan_passes(const EntryPoint& kernel, std::span<const Operand> operands,
                                  std::size_t rank, const StreamLimits& limits) {
  const PassPlan reads = plan_reads(kernel, operands, rank, limits);
  int bindings = 0;
  for (const ParameterPlan& plan : reads.parameters) bindings += plan.planes * plan.panels;
  // A buffer that is written takes a binding too, but a render target does not.
  const int most_read = limits.most_bindings - (limits.draws ? 0 : 1);
  if (bindings > most_read) {
    throw UnsupportedError(fmt::format(
        "{} needs {} {} at once for its inputs and gather arrays, and this device allows {}",
        kernel.name, bindings, limits.draws ? "textures" : "buffers", most_read));
  }
  const int targets = limits.draws ? limits.most_targets
                                   : std::min(limits.most_targets, limits.most_bindings - bindings);

  std::vector<PassPlan> passes;
  int free_targets = 0;
  const AnyStream* previous = nullptr;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (kernel.parameters[i].role != Role::output) continue;
    const AnyStream& output = *operands[i].stream;
    if (limits.draws && previous != nullptr && !laid_out_alike(*previous, output)) free_targets = 0;
    previous = &output;
    const auto planes = static_cast<int>(planes_of(output.layout(), limits).size());
    for (int plane = 0; plane < planes; ++plane, --free_targets) {
      if (free_targets == 0) {
        passes.push_back(reads);
        free_targets = targets;
      }
      ParameterPlan& plan = passes.back().parameters[i];
      if (plan.planes++ == 0) plan.first_plane = plane;
    }
  }
  return passes;
}

}  // namespace

CompiledKernel::CompiledKernel(Runtime& runtime, KernelFile file, std::string_view name,
                               int most_targets)
    : runtime_(runtime),
      file_(std::move(file)),
      entry_(file_.find(name, false)),
      limits_(runtime.kernels().limits()) {
  limits_.most_targets = std::min(limits_.most_targets, most_targets);
}

CompiledKernel::~CompiledKernel() {
  for (auto& [plan, program] : programs_) destroy_on(runtime_.device(), program);
}

void CompiledKernel::run(std::span<const Argument> arguments, const PassObserver& observer) {
  BoundArguments bound = stream::bind(runtime_, entry_, arguments);
  run(std::move(bound.operands), bound.domain, observer);
}

void CompiledKernel::run(std::vector<Operand> operands, const Extents& domain,
                         const PassObserver& observer) {
  if (count_of(domain) == 0) return;
  const DeviceScope scope(runtime_.device());
  separate_inputs_from_outputs(operands);

  // Everything compiles before anything is written.
  const std::vector<PassPlan> passes = plan_passes(entry_, operands, domain.size(), limits_);
  for (const PassPlan& pass : passes) program_for(pass);
  for (const bool outputs : {false, true}) {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (operands[i].stream && (entry_.parameters[i].role == Role::output) == outputs) {
        operands[i].stream->storage().prepare(outputs ? count_of(domain) : 0);
      }
    }
  }
  std::set<std::optional<void*>> owners;
  for (const Operand& operand : operands) {
    if (!operand.stream) continue;
    if (const auto& place = operand.stream->storage().shared()) owners.insert(place->stream);
  }
  for (const std::optional<void*>& owner : owners) runtime_.device().follow(owner);
  for (const PassPlan& pass : passes) {
    StreamProgram& program = program_for(pass);
    for_each_launch(
        entry_, pass, operands, domain,
        file_.has_loops(entry_) ? most_elements_with_loops : most_elements_without_loops,
        [&](const Launch& launch) {
          // A software renderer compiles as it runs.
          if (runtime_.device().info().software) {
            on_large_stack([&] { program.run(launch); });
          } else {
            program.run(launch);
          }
        });
    if (observer) observer(pass);
  }
  if (!owners.empty()) runtime_.device().queue().hand_over();
}

/// Replaces by a copy each stream that is read and may be written too. The usual update in place
/// needs none where a thread can read its own element and then write it.
void CompiledKernel::separate_inputs_from_outputs(std::vector<Operand>& operands) {
  std::vector<const AnyStream*> outputs;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (entry_.parameters[i].role == Role::output) outputs.push_back(&*operands[i].stream);
  }
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Role role = entry_.parameters[i].role;
    if (!operands[i].stream || role == Role::output) continue;
    const AnyStream& read = *operands[i].stream;
    const auto shares_storage = [&](const AnyStream* output) {
      return output->storage().overlaps(read.storage());
    };
    if (std::ranges::none_of(outputs, shares_storage)) continue;
    if (!limits_.draws && role == Role::input && outputs.size() == 1 &&
        &read.storage() == &outputs.front()->storage() &&
        read.first() == outputs.front()->first() && read.extents() == outputs.front()->extents()) {
      continue;
    }

    const AnyStream copy(read.storage().runtime(), read.layout(), read.extents());
    runtime_.copy(copy, read);
    const Operand packed = Operand::of(
        copy, role == Role::gather ? copy.extents().size() : outputs.front()->extents().size());
    for (std::size_t axis = 0; axis < packed.axes.size(); ++axis) {
      operands[i].axes.at(axis).stride = packed.axes.at(axis).stride;
    }
    operands[i].stream = copy;
  }
}

StreamProgram& CompiledKernel::program_for(const PassPlan& plan) {
  std::unique_ptr<StreamProgram>& program = programs_[plan];
  if (!program) {
    try {
      on_large_stack(
          [&] { program = runtime_.kernels().compile(write_pass(file_, entry_, plan, limits_)); });
    } catch (const CompileFailure& failure) {
      throw file_.compile_error(failure.what());
    }
  }
  return *program;
}

}  // namespace runnel::detail::stream
