#include "stream/compiled_kernel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "stream/language/compiler_log.hpp"
#include "stream/language/large_stack.hpp"
#include "stream/storage.hpp"

namespace runnel::detail::stream {

std::string refusal_of(const KernelFile& file, const EntryPoint& kernel, Backend backend,
                       const StreamLimits& limits) {
  const Needs& needs = kernel.needs;
  const auto refusal = [&](int line, std::string_view cause) {
    return fmt::format("{}:{}: {} {}", file.file(), line, to_string(backend), cause);
  };
  const auto past_limit = [&](std::string_view what, std::int64_t has, std::int64_t most) {
    return refusal(kernel.line,
                   fmt::format("allows {} {}, and '{}' has {}", most, what, kernel.name, has));
  };
  if (limits.draws() && !kernel.group.empty()) {
    return refusal(kernel.line, "has no groups: each fragment runs on its own");
  }
  if (limits.draws() && kernel.scatters()) {
    return refusal(kernel.line, "cannot scatter: a fragment writes only its own element");
  }
  if (limits.dialect == Dialect::host && needs.barrier_line > 0) {
    return refusal(needs.barrier_line, "has no barrier(): it runs a group's threads one by one");
  }
  if ((needs.precise || needs.later_functions) && !limits.has_later_functions) {
    return refusal(kernel.line, "needs GL_ARB_gpu_shader5 for precise, fma and the bit functions");
  }
  if (needs.float_atomics && !limits.has_float_atomics) {
    return refusal(kernel.line, "needs GL_NV_shader_atomic_float to add floats atomically");
  }
  if (const int threads = ThreadPlan{kernel.group}.threads(); threads > limits.most_threads) {
    return past_limit("threads in a group", threads, limits.most_threads);
  }
  if (kernel.shared_bytes > limits.shared_bytes) {
    return past_limit("bytes of shared memory", kernel.shared_bytes, limits.shared_bytes);
  }
  // A thread of the host has a stack of 8 MiB, where a compiler may keep a few copies of each.
  constexpr std::int64_t most_host_words = 1 << 19;
  if (limits.dialect == Dialect::host && needs.words > most_host_words) {
    return past_limit("numbers in a thread's variables", needs.words, most_host_words);
  }
  return {};
}

CompiledKernel::CompiledKernel(Runtime& runtime, KernelFile file, std::string_view name,
                               int most_targets)
    : runtime_(runtime),
      file_(std::move(file)),
      entry_(file_.find(name, false)),
      limits_(runtime.limits()) {
  limits_.most_targets = std::min(limits_.most_targets, most_targets);
  const std::string refusal = refusal_of(file_, entry_, runtime.device().info().backend, limits_);
  if (!refusal.empty()) throw UnsupportedError(refusal);
}

CompiledKernel::~CompiledKernel() {
  for (auto& [plan, pass] : passes_) destroy_on(runtime_.device(), pass.program);
}

void CompiledKernel::run(std::span<const Argument> arguments, const CallOptions& options) {
  BoundArguments bound = stream::bind(runtime_, entry_, arguments, options.domain);
  run(std::move(bound.operands), std::move(bound.domain), options);
}

void CompiledKernel::run(std::vector<Operand> operands, Extents domain,
                         const CallOptions& options) {
  const DeviceScope scope(runtime_.device());
  std::vector<std::pair<PassPlan, std::vector<Box>>> passes;
  if (count_of(domain) > 0) {
    separate_inputs_from_outputs(operands, domain.size());
    flatten(operands, domain);
    // Everything compiles before anything is written.
    for (PassPlan& plan : plan_passes(entry_, operands, domain, limits_)) {
      std::vector<Box> boxes =
          cut_into_boxes(entry_, plan, operands, domain, limits_, most_elements());
      plan.is_cut = boxes.size() > 1;
      plan.clears_shared = !options.is_trusted;
      compiled(plan);
      passes.emplace_back(std::move(plan), std::move(boxes));
    }
  }
  for (const bool outputs : {false, true}) {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const KernelParameter& parameter = entry_.parameters[i];
      const std::optional<AnyStream>& stream = operands[i].stream;
      if (!stream || parameter.is_output() != outputs) continue;
      if (parameter.role == Role::scatter && !options.is_trusted) runtime_.clear(*stream);
      stream->storage().prepare(outputs ? stream->size() : 0);
    }
  }
  for (const auto& [plan, boxes] : passes) {
    CompiledPass& pass = compiled(plan);
    for (const Box& box : boxes) {
      const Launch launch =
          make_launch(entry_, plan, pass.written, {operands, domain, box, options.step});
      // A software renderer compiles as it runs, and the host keeps a kernel's arrays on its stack.
      if (runtime_.device().info().software || limits_.dialect == Dialect::host) {
        on_large_stack([&] { pass.program->run(launch); });
      } else {
        pass.program->run(launch);
      }
    }
    if (options.observer) options.observer(plan);
  }
}

/// What a kernel costs is unknown, so launches are bounded by their elements. Either bound fills
/// the largest GPU, and leaves each element thousands of steps inside a desktop's watchdog.
std::int64_t CompiledKernel::most_elements() const {
  const std::int64_t with_loops =
      std::max<std::int64_t>(runtime_.device().batch_work() >> 13, 1 << 20);
  return std::min<std::int64_t>(with_loops << (entry_.needs.loops ? 0 : 6), 1 << 30);
}

/// Replaces by a copy each stream that is read and may be written too. The usual update in place
/// needs none where a thread can read its own element and then write it.
void CompiledKernel::separate_inputs_from_outputs(std::vector<Operand>& operands,
                                                  std::size_t rank) {
  std::vector<const AnyStream*> outputs;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (entry_.parameters[i].is_output()) outputs.push_back(&*operands[i].stream);
  }
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Role role = entry_.parameters[i].role;
    if (!operands[i].stream || entry_.parameters[i].is_output()) continue;
    const AnyStream& read = *operands[i].stream;
    const auto shares_storage = [&](const AnyStream* output) {
      return output->storage().overlaps(read.storage());
    };
    if (std::ranges::none_of(outputs, shares_storage)) continue;
    // A group's threads past the edge read the last element, which its own thread writes.
    if (!limits_.draws() && entry_.group.empty() && !entry_.scatters() && role == Role::input &&
        outputs.size() == 1 && &read.storage() == &outputs.front()->storage() &&
        read.first() == outputs.front()->first() && read.extents() == outputs.front()->extents()) {
      continue;
    }

    const AnyStream copy = runtime_.packed_copy(read);
    const Operand packed = Operand::of(copy, role == Role::gather ? copy.extents().size() : rank);
    for (std::size_t axis = 0; axis < packed.axes.size(); ++axis) {
      operands[i].axes.at(axis).stride = packed.axes.at(axis).stride;
    }
    operands[i].stream = copy;
  }
}

/// A kernel that never asks where it is takes packed streams as one long row.
void CompiledKernel::flatten(std::vector<Operand>& operands, Extents& domain) const {
  if (domain.size() == 1 || entry_.needs.axes > 0 || !entry_.group.empty()) return;
  const auto follows_domain = [&](std::size_t i) {
    return operands[i].stream && entry_.parameters[i].rank == 0;
  };
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].is_iterator && operands[i].words.size() > 2) return;
    if (follows_domain(i) && !operands[i].is_packed(domain)) return;
  }
  domain = {count_of(domain)};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (follows_domain(i)) operands[i] = Operand::reshaped(*operands[i].stream, domain);
  }
}

CompiledKernel::CompiledPass& CompiledKernel::compiled(const PassPlan& plan) {
  CompiledPass& pass = passes_[plan];
  if (pass.program) return pass;
  try {
    on_large_stack([&] {
      pass.written = write_pass(file_, entry_, plan, limits_);
      pass.program = runtime_.kernels().compile(pass.written.source);
    });
  } catch (const CompileFailure& failure) {
    throw compile_error(file_.file(), runtime_.device().info().backend, failure.what(),
                        Compiled::translated);
  }
  return pass;
}

}  // namespace runnel::detail::stream
