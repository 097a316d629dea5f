#include "core/engine.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/parallel.hpp"
#include "runnel/error.hpp"

namespace runnel::detail {
namespace {

struct SharedBufferDeleter {
  std::shared_ptr<Engine> engine;
  Device* device;

  void operator()(Buffer* buffer) const {
    std::unique_ptr<Buffer> owned(buffer);
    destroy_on(*device, owned);
  }
};

}  // namespace

Engine::Engine(const ContextOptions& options, Registry registry, const LimitCaps& caps)
    : options_(options), registry_(std::move(registry)), caps_(caps) {
  if (options.device < 0) throw InputError("devices are numbered from 0");
  if (options.memory_bytes < 0) throw InputError("a limit on memory cannot be negative");
  if (options.threads < 0 || options.threads > most_threads) {
    throw InputError(
        fmt::format("the number of threads must be 1 to {}, or 0 for one a core", most_threads));
  }
}

Engine::~Engine() {
  const auto close = [](OpenDevice& open) {
    for (auto& [key, kernels] : open.kernels) destroy_on(*open.device, kernels);
  };
  for (auto& [backend, open] : open_) close(open);
  std::ranges::for_each(lost_, close);
}

int Engine::threads() const {
  return thread_count(options_.threads);
}

const BackendEntry& Engine::entry(Backend backend) const {
  const auto found = std::ranges::find(registry_.backends, backend, &BackendEntry::backend);
  if (found == registry_.backends.end()) {
    throw DeviceError(fmt::format("there is no {} back end", to_string(backend)));
  }
  return *found;
}

Device& Engine::device(Backend backend) {
  if (open_.contains(backend) && open_[backend].device->is_lost()) {
    lost_.push_back(std::move(open_.extract(backend).mapped()));
  }
  if (!open_.contains(backend) && !failures_.contains(backend)) {
    try {
      std::unique_ptr<Device> device;
      if (auto started = starting_.extract(backend)) device = started.mapped().get();
      if (starting_.empty()) starter_.reset();
      if (!device) device = entry(backend).open({options_.device, threads(), caps_});
      open_[backend].device = std::move(device);
    } catch (const DeviceError& error) {
      failures_[backend] = fmt::format("{} is unavailable: {}", to_string(backend), error.what());
    }
  }
  if (failures_.contains(backend)) throw DeviceError(failures_[backend]);
  return *open_[backend].device;
}

void Engine::start_gpu() {
  const auto has_one = std::make_shared<bool>(false);
  for (const BackendEntry& gpu : registry_.backends) {
    const bool is_wanted = options_.backend == Backend::automatic
                               ? gpu.role == BackendRole::gpu
                               : gpu.role != BackendRole::host && may_use(gpu.backend);
    if (!is_wanted || failures_.contains(gpu.backend)) continue;
    if (is_open(gpu.backend)) return;
    if (!starter_) starter_.emplace();
    starting_[gpu.backend] =
        starter_->run([&gpu, has_one, request = DeviceRequest{options_.device, threads(), caps_}] {
          std::unique_ptr<Device> device = *has_one ? nullptr : gpu.open(request);
          *has_one = true;
          return device;
        });
  }
}

Device& Engine::host() {
  if (!host_) host_ = entry(Place().backend).open({0, threads(), caps_});
  return *host_;
}

Device& Engine::device_of(const Array& array) {
  const Place& place = array.place();
  if (place.is_host()) return host();
  if (place.device != options_.device || !may_use(place.backend)) {
    throw InputError(fmt::format("the array lies on {} device {}, which is not this context's",
                                 to_string(place.backend), place.device));
  }
  Device& owner = device(place.backend);
  // Without pointers, a buffer means nothing outside the context that made it.
  const auto* maker = std::get_deleter<SharedBufferDeleter>(array.buffer());
  if (maker != nullptr && maker->device != &owner && !owner.capabilities().has_pointers) {
    throw InputError("the array was made by another context, or before its device was reset");
  }
  return owner;
}

std::shared_ptr<Buffer> Engine::allocate_shared(Device& device, Shape shape) {
  const DeviceScope scope(device);
  return {device.allocate(shape).release(), SharedBufferDeleter{shared_from_this(), &device}};
}

std::optional<std::int64_t> Engine::room_on(Device& device) const {
  const std::optional<std::int64_t> free = device.free_bytes();
  if (options_.memory_bytes == 0) return free;
  return std::min(free.value_or(options_.memory_bytes), options_.memory_bytes);
}

bool Engine::gains_by_u16(const Device& device) const {
  return caps_.always_u16 ||
         device.relaxation_rate(ElementType::u16) >= device.relaxation_rate(ElementType::i32);
}

double Engine::relaxation_rate(const Variant& variant, ElementType type) {
  Device& owner = device(variant.backend);
  if (const std::optional<double> stated = owner.relaxation_rate(type)) return *stated;
  double& rate = open_[variant.backend].timed_rates[{&variant, type}];
  if (rate == 0) {
    const DeviceScope scope(owner);
    rate = variant.time_relaxations(owner, build(variant, type), type);
  }
  return rate;
}

Kernels& Engine::build(const Variant& variant, ElementType type) {
  Device& owner = device(variant.backend);
  std::unique_ptr<Kernels>& kernels = open_[variant.backend].kernels[{&variant, type}];
  if (!kernels) {
    const DeviceScope scope(owner);
    kernels = variant.build(owner, type);
    kernels->steps_a_second = owner.relaxation_rate(type).value_or(kernels->steps_a_second);
  }
  return *kernels;
}

}  // namespace runnel::detail
