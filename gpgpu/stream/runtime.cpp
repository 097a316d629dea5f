#include "stream/runtime.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "core/engine.hpp"
#include "runnel/error.hpp"
#include "stream/compiled_kernel.hpp"

namespace runnel::detail::stream {
namespace {

std::shared_ptr<Runtime> open_on(const std::shared_ptr<Engine>& engine, const BackendEntry& entry) {
  Device& device = engine->device(entry.backend);
  if (!entry.build_stream_kernels) {
    throw UnsupportedError(
        fmt::format("{} cannot run kernels; without a GPU, they run on a software renderer",
                    to_string(entry.backend)),
        {{"backend", "auto"}});
  }
  const DeviceScope scope(device);
  return std::make_shared<Runtime>(device, entry.build_stream_kernels(device), engine->threads(),
                                   engine);
}

/// The first GPU that can run kernels, or failing that the first software renderer.
std::shared_ptr<Runtime> open_best(const std::shared_ptr<Engine>& engine) {
  std::shared_ptr<Runtime> software;
  std::string reason;
  for (const BackendEntry& entry : engine->registry().backends) {
    if (!entry.build_stream_kernels) continue;
    try {
      std::shared_ptr<Runtime> runtime = open_on(engine, entry);
      if (!runtime->device().info().software) return runtime;
      if (!software) software = std::move(runtime);
    } catch (const DeviceError& error) {
      reason = error.what();
    }
  }
  if (software) return software;
  throw DeviceError("kernels need a GPU or a software renderer such as Mesa's; " + reason);
}

std::string copy_kernel_text(const std::string& layout) {
  std::string members;
  for (std::size_t word = 0; word < layout.size(); ++word) {
    const char* type = layout[word] == 'f' ? "float" : layout[word] == 'i' ? "int" : "uint";
    members += fmt::format(" {} word{};", type, word);
  }
  return fmt::format(
      "struct Element {{{} }};\nkernel void copy(in Element from, out Element to) {{ to = from; "
      "}}\n",
      members);
}

}  // namespace

std::shared_ptr<Runtime> Runtime::of(Context& context) {
  const std::shared_ptr<Engine> engine = context.engine().shared_from_this();
  auto runtime = std::static_pointer_cast<Runtime>(engine->stream_runtime().lock());
  if (!runtime) {
    const Backend named = engine->options().backend;
    runtime =
        named == Backend::automatic ? open_best(engine) : open_on(engine, engine->entry(named));
    engine->stream_runtime() = runtime;
  }
  return runtime;
}

Runtime::Runtime(Device& device, std::unique_ptr<Kernels> stream_kernels, int threads,
                 std::shared_ptr<void> owner)
    : owner_(std::move(owner)),
      device_(device),
      kernels_(std::move(stream_kernels)),
      threads_(threads) {}

Runtime::~Runtime() {
  copiers_.clear();
  destroy_on(device_, kernels_);
}

void Runtime::copy(const AnyStream& to, const AnyStream& from) {
  std::unique_ptr<CompiledKernel>& copier = copiers_[to.layout()];
  if (!copier) {
    copier = std::make_unique<CompiledKernel>(
        *this, KernelFile(copy_kernel_text(to.layout()), "<copy>"), "copy");
  }
  copier->run(std::array<Argument, 2>{from, to});
}

}  // namespace runnel::detail::stream
