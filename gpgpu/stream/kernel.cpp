// The public Kernel and Reduction.
#include "runnel/kernel.hpp"

#include <fmt/core.h>

#include <utility>

#include "stream/compiled_kernel.hpp"
#include "stream/reduction.hpp"
#include "stream/storage.hpp"

namespace runnel {
namespace {

using detail::AnyStream;
using detail::stream::Runtime;

/// The result keeps the runtime alive for as long as it needs it.
template <typename Compiled>
std::shared_ptr<Compiled> compile(const std::shared_ptr<Runtime>& runtime,
                                  const KernelSource& source, std::string_view name) {
  auto compiled = std::make_unique<Compiled>(
      *runtime, detail::stream::KernelFile(source.text, source.file), name);
  return {compiled.release(), [runtime](const Compiled* finished) { delete finished; }};
}

}  // namespace

Kernel::Kernel(Context& context, const KernelSource& source, std::string_view name)
    : runtime_(Runtime::of(context)),
      compiled_(compile<detail::stream::CompiledKernel>(runtime_, source, name)) {}

Kernel::Kernel(Context& context, std::string_view text, std::string_view name)
    : Kernel(context, KernelSource{std::string(text)}, name) {}

const DeviceInfo& Kernel::device() const noexcept {
  return runtime_->device().info();
}

Kernel Kernel::at_step(int step) const {
  Kernel copy = *this;
  copy.step_ = step;
  return copy;
}

Kernel Kernel::over(const Extents& extents) const {
  detail::stream::check_extents(extents);
  Kernel copy = *this;
  copy.domain_ = extents;
  return copy;
}

void Kernel::run(std::span<const detail::Argument> arguments) const {
  runtime_->run_beside_owners(
      arguments, [&] { compiled_->run(arguments, {.domain = domain_, .step = step_}); });
}

Reduction::Reduction(Context& context, const KernelSource& source, std::string_view name)
    : runtime_(Runtime::of(context)),
      compiled_(compile<detail::stream::CompiledReduction>(runtime_, source, name)) {}

Reduction::Reduction(Context& context, std::string_view text, std::string_view name)
    : Reduction(context, KernelSource{std::string(text)}, name) {}

const DeviceInfo& Reduction::device() const noexcept {
  return runtime_->device().info();
}

AnyStream Reduction::run(const AnyStream& stream, const Extents& blocks,
                         const Extents& shape) const {
  compiled_->check(stream, blocks);
  AnyStream result(runtime_, stream.layout(), shape);
  runtime_->run_beside_owners(std::array<detail::Argument, 1>{stream},
                              [&] { compiled_->run(stream, blocks, result); });
  return result;
}

AnyStream Reduction::run_along(const AnyStream& stream, int axis) const {
  Extents blocks = stream.extents();
  if (axis < 0 || axis >= std::ssize(blocks)) {
    throw InputError(fmt::format("{}: a stream of shape {} has no axis {}", compiled_->name(),
                                 detail::stream::shape_text(blocks), axis));
  }
  blocks[axis] = 1;
  Extents shape = blocks;
  if (shape.size() > 1) shape.erase(shape.begin() + axis);
  return run(stream, blocks, shape);
}

}  // namespace runnel
