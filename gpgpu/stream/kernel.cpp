// The public Kernel and Reduction.
//
// A reduction is an ordinary kernel, run until an axis has one element left. Each output combines a
// few neighbours along the axis, which reach it as that many strided inputs. Neighbours are
// combined in order, so the operator need not be commutative, and it needs no identity: the last
// output just combines fewer.
#include "runnel/kernel.hpp"

#include <fmt/format.h>

#include <utility>

#include "stream/compiled_kernel.hpp"
#include "stream/storage.hpp"

namespace runnel::detail::stream {
namespace {

constexpr std::string_view pass_name = "reduction_pass_of_runnel";

/// Four at a time moves a third more than the stream itself, and every device can bind that many.
/// A wide element takes several textures, and may leave room for only two.
int choose_fan_in(const Runtime& runtime, const EntryPoint& function) {
  const StreamLimits limits = runtime.kernels().limits();
  const auto planes = std::ssize(planes_of(function.parameters.front().type.layout, limits));
  if (2 * planes > limits.most_bindings) {
    throw UnsupportedError(fmt::format("{}: two of {} take {} textures, and this device allows {}",
                                       function.name, function.parameters.front().type.name,
                                       2 * planes, limits.most_bindings));
  }
  return 4 * planes <= limits.most_bindings ? 4 : 2;
}

KernelFile with_pass(const KernelFile& file, const EntryPoint& function, int fan_in) {
  std::string inputs;
  std::string steps;
  for (int i = 0; i < fan_in; ++i) {
    inputs += fmt::format("in {} $part{}, ", function.parameters.front().type.name, i);
    if (i > 0) {
      steps += fmt::format(" if ($left > {0}) $result = {1}($result, $part{0});", i, function.name);
    }
  }
  const std::string pass = fmt::format(
      "\nkernel void {}(uniform int $axis, uniform int $length, {}out {} $result) {{"
      " int $left = $length - index($axis) * {}; $result = $part0;{} }}\n",
      pass_name, inputs, function.parameters.front().type.name, fan_in, steps);

  // The pass's own names must not hide the user's function or type.
  std::string text = file.text();
  for (const char letter : pass) {
    if (letter == '$') {
      text += "reduction_pass_";
    } else {
      text += letter;
    }
  }
  return {std::move(text), file.file()};
}

}  // namespace

/// A reduce function on one runtime, which must outlive it.
class CompiledReduction {
 public:
  CompiledReduction(Runtime& runtime, const KernelFile& file, std::string_view name);

  /// To a stream of one element.
  [[nodiscard]] AnyStream whole(const AnyStream& stream);
  [[nodiscard]] AnyStream along(const AnyStream& stream, int axis);

 private:
  [[nodiscard]] AnyStream shorten(const AnyStream& stream, std::size_t axis);

  Runtime& runtime_;
  EntryPoint function_;
  int fan_in_;
  CompiledKernel pass_;
};

CompiledReduction::CompiledReduction(Runtime& runtime, const KernelFile& file,
                                     std::string_view name)
    : runtime_(runtime),
      function_(file.find(name, true)),
      fan_in_(choose_fan_in(runtime, function_)),
      pass_(runtime, with_pass(file, function_, fan_in_), pass_name) {}

AnyStream CompiledReduction::whole(const AnyStream& stream) {
  // From the last axis to the first, which keeps row-major order.
  AnyStream rest = stream;
  for (auto axis = std::ssize(stream.extents()); axis-- > 0;)
    rest = along(rest, static_cast<int>(axis));
  return rest;
}

AnyStream CompiledReduction::along(const AnyStream& stream, int axis) {
  check_stream(runtime_, function_, function_.parameters.front(), stream);
  const Extents& extents = stream.extents();
  if (axis < 0 || axis >= std::ssize(extents)) {
    throw InputError(fmt::format("{}: a stream of shape {} has no axis {}", function_.name,
                                 shape_text(extents), axis));
  }
  if (extents[axis] == 0) {
    throw InputError(fmt::format("{}: a stream of shape {} has nothing to reduce along axis {}",
                                 function_.name, shape_text(extents), axis));
  }
  AnyStream rest = stream;
  do {
    rest = shorten(rest, axis);
  } while (rest.extents()[axis] > 1);
  return extents.size() > 1 ? std::move(rest).without_axis(axis) : rest;
}

AnyStream CompiledReduction::shorten(const AnyStream& stream, std::size_t axis) {
  Extents domain = stream.extents();
  const std::int64_t length = std::exchange(domain[axis], ceil_div(domain[axis], fan_in_));
  AnyStream shorter(stream.storage().runtime(), stream.layout(), domain);

  std::vector<Operand> operands{{.words = {static_cast<std::uint32_t>(axis)}},
                                {.words = {static_cast<std::uint32_t>(length)}}};
  for (int i = 0; i < fan_in_; ++i) {
    AxisMap& map = operands.emplace_back(Operand::of(stream, domain.size())).axes.at(axis);
    map.multiplier = fan_in_;
    map.offset = i;
  }
  operands.push_back(Operand::of(shorter, domain.size()));
  pass_.run(std::move(operands), domain);
  return shorter;
}

}  // namespace runnel::detail::stream

namespace runnel {
namespace {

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

void Kernel::run(std::span<const detail::Argument> arguments) const {
  compiled_->run(arguments);
}

Reduction::Reduction(Context& context, const KernelSource& source, std::string_view name)
    : runtime_(Runtime::of(context)),
      compiled_(compile<detail::stream::CompiledReduction>(runtime_, source, name)) {}

Reduction::Reduction(Context& context, std::string_view text, std::string_view name)
    : Reduction(context, KernelSource{std::string(text)}, name) {}

const DeviceInfo& Reduction::device() const noexcept {
  return runtime_->device().info();
}

detail::AnyStream Reduction::run(const detail::AnyStream& stream) const {
  return compiled_->whole(stream);
}

detail::AnyStream Reduction::run(const detail::AnyStream& stream, int axis) const {
  return compiled_->along(stream, axis);
}

}  // namespace runnel
