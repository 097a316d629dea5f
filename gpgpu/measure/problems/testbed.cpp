#include "measure/problems/testbed.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "core/engine.hpp"
#include "core/parallel.hpp"
#include "generate/random.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::measure {
namespace {

/// Keeps the variants that match `wanted`, or says what their `field` could have been.
void narrow(std::vector<Variant>& variants, std::string Variant::* field, const std::string& wanted,
            std::string_view noun, const std::function<bool(const Variant&)>& matches) {
  if (wanted.empty()) return;
  std::set<std::string> choices;
  for (const Variant& variant : variants) choices.insert(variant.*field);
  std::erase_if(variants, std::not_fn(matches));
  if (variants.empty()) {
    throw InputError(fmt::format("there is no {} '{}' here; choose from {}", noun, wanted,
                                 fmt::join(choices, ", ")));
  }
}

/// A back end that was left out of the build has no variants. It gets an empty one for each job, so
/// that reports show it as skipped, with its reason, instead of passing over it in silence.
std::vector<Variant> with_stand_ins(const Registry& registry) {
  std::set<std::string> jobs;
  std::set<Backend> built;
  for (const Variant& variant : registry.variants) {
    jobs.insert(variant.job);
    built.insert(variant.backend);
  }
  std::vector<Variant> variants;
  for (const BackendEntry& entry : registry.backends) {
    if (built.contains(entry.backend)) continue;
    for (const std::string& job : jobs) variants.push_back({job, entry.backend, tuned_variant});
  }
  variants.insert(variants.end(), registry.variants.begin(), registry.variants.end());
  return variants;
}

}  // namespace

Testbed::Testbed(Registry registry, const ContextOptions& options, const LimitCaps& caps)
    : registry_(std::move(registry)), options_(options), caps_(caps) {}

std::vector<Variant> Testbed::variants(const Selection& selection) const {
  std::vector<Variant> chosen = with_stand_ins(registry_);
  if (selection.backend != Backend::automatic) {
    std::erase_if(chosen,
                  [&](const Variant& variant) { return variant.backend != selection.backend; });
  }
  if (chosen.empty())
    throw InputError(fmt::format("{} has no variants", to_string(selection.backend)));
  narrow(chosen, &Variant::job, selection.job, "job",
         [&](const Variant& variant) { return variant.job == selection.job; });
  narrow(chosen, &Variant::name, selection.variant, "variant",
         [&](const Variant& variant) { return variant.answers_to(selection.variant); });

  std::multimap<std::string, Variant> by_job;
  for (const Variant& variant : chosen) by_job.emplace(variant.job, variant);
  chosen.clear();
  for (const auto& [job, variant] : by_job) chosen.push_back(variant);
  return chosen;
}

Context& Testbed::context(Backend backend) {
  if (!contexts_.contains(backend)) {
    ContextOptions options = options_;
    options.backend = backend;
    contexts_.emplace(backend, std::make_unique<Engine>(options, registry_, caps_));
  }
  return contexts_.at(backend);
}

const DeviceInfo& Testbed::device(Backend backend) {
  return context(backend).engine().device(backend).info();
}

std::string Testbed::unavailable_reason(Backend backend) {
  try {
    context(backend).engine().device(backend);
    return {};
  } catch (const DeviceError& error) {
    return error.what();
  }
}

int Testbed::threads() const {
  return thread_count(options_.threads);
}

Array where_passes_run(Context& context, const Array& array) {
  Engine& engine = context.engine();
  const bool runs_passes = engine.device(engine.options().backend).capabilities().runs_passes;
  return runs_passes ? array.to_device(context) : array;
}

namespace {

constexpr std::int64_t assumed_cache_bytes = std::int64_t{128} << 20;

/// A scratch buffer is a whole number of bands, each of 1 MiB.
constexpr std::int64_t evictor_band_rows = 64;
constexpr std::int64_t evictor_columns = 4096;
constexpr std::int64_t row_bytes = evictor_columns * sizeof(std::uint32_t);

/// A GPU may compress constant data, and untouched host pages are all one page of zeros. Neither
/// would fill a cache.
void fill_with_noise(Queue& queue, View buffer) {
  const RandomSequence random(1);
  std::vector<std::uint32_t> band(evictor_band_rows * evictor_columns);
  for (std::int64_t i = 0; i < std::ssize(band); ++i) {
    band[i] = static_cast<std::uint32_t>(random.at(i));
  }
  for (std::int64_t top = 0; top < buffer.rows; top += evictor_band_rows) {
    queue.upload(buffer.part(top, 0, evictor_band_rows, evictor_columns), band.data(), row_bytes);
  }
}

}  // namespace

std::int64_t last_level_cache_bytes(const DeviceInfo& device) {
  for (const auto& [name, value] : device.limits) {
    if (name.ends_with("_cache_bytes") && value > 0) return value;
  }
  return assumed_cache_bytes;
}

bool needs_eviction(const DeviceInfo& device, std::int64_t working_bytes) {
  return !device.software && working_bytes < 2 * last_level_cache_bytes(device);
}

CacheEvictor::CacheEvictor(Device& device, std::int64_t working_bytes, Cache cache)
    : device_(device) {
  if (cache == Cache::as_left || !needs_eviction(device.info(), working_bytes)) return;
  const DeviceScope scope(device_);
  const std::int64_t rows = ceil_div(last_level_cache_bytes(device.info()), row_bytes);
  const Shape shape{round_up(rows, evictor_band_rows), evictor_columns};
  try {
    // Locals until nothing can throw, since a buffer must be destroyed inside the scope.
    auto from = device_.allocate(shape);
    auto to = device_.allocate(shape);
    fill_with_noise(device_.queue(), from->view());
    from_ = std::move(from);
    to_ = std::move(to);
  } catch (const MemoryError&) {
    return;  // A time that is marked as warm is worth more than none.
  }
}

CacheEvictor::~CacheEvictor() {
  destroy_on(device_, from_);
  destroy_on(device_, to_);
}

void CacheEvictor::evict() {
  if (!active()) return;
  const DeviceScope scope(device_);
  device_.queue().copy(to_->view(), from_->view(), Transpose::no);
}

}  // namespace runnel::detail::measure
