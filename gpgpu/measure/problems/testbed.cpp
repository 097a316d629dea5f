#include "measure/problems/testbed.hpp"

#include <fmt/format.h>

#include <functional>
#include <memory>
#include <set>
#include <utility>

#include "core/engine.hpp"
#include "core/parallel.hpp"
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

}  // namespace runnel::detail::measure
