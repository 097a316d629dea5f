#include "runnel/kernel.hpp"

#include "io/bytes/input_file.hpp"
#include "stream/compiled_kernel.hpp"
#include "stream/reduction.hpp"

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

KernelSource read_kernel(const std::filesystem::path& path) {
  const detail::io::InputFile file(path, {});
  return file.if_unchanged(KernelSource{std::string(file.bytes()), file.name()});
}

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
