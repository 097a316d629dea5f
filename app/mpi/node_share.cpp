#include "mpi/node_share.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/parallel.hpp"
#include "core/process_limits.hpp"
#include "mpi/rounds.hpp"
#include "runnel/error.hpp"

namespace runnel::mpi {
namespace {

/// What one rank is about to take.
struct Claim {
  double host_bytes = 0;
  double device_bytes = 0;
  ShortText
      device;  ///< A launcher may show each rank its own GPU as number 0, so this is its UUID.
};

/// The numbers of a back end's devices that are no software renderers.
std::vector<int> gpus_of(const detail::Engine& engine, Backend backend) {
  std::vector<int> numbers;
  try {
    for (const DeviceInfo& device : engine.entry(backend).list_devices()) {
      if (!device.software) numbers.push_back(device.index);
    }
  } catch (const DeviceError&) {
    return {};
  }
  return numbers;
}

Claim claim_of(const Layout& layout, const detail::Placement& placement, double band_bytes) {
  const double bytes = element_size(placement.type);
  const double share =
      bytes * static_cast<double>(layout.rows.size()) * static_cast<double>(layout.columns.size());
  const double spare = bytes * spare_entries(layout.rows, layout.columns);
  const DeviceInfo& device = placement.device.info();
  Claim claim{
      .host_bytes = share + spare + band_bytes,
      .device_bytes = placement.device.capabilities().is_host ? 0 : share + spare,
      .device = ShortText(device.uuid.empty()
                              ? fmt::format("{} {}", to_string(device.backend), device.index)
                              : device.uuid)};
  if (device.software) claim.host_bytes += claim.device_bytes;
  return claim;
}

/// Throws MemoryError, with a guess at the size of a job that would fit.
void require_room(const std::string& what, const std::string& where, double needed,
                  std::int64_t room, const Layout& layout, std::string_view spread) {
  try {
    detail::require_memory(what, where, needed, room);
  } catch (const MemoryError& error) {
    const auto share =
        static_cast<double>(layout.rows.size()) * static_cast<double>(layout.columns.size());
    if (spare_entries(layout.rows, layout.columns) > share && layout.rows.block > smallest_block) {
      throw MemoryError(fmt::format("{}, mostly for pivot panels", error.what()),
                        {{"block", std::to_string(smallest_block)}});
    }
    const int ranks = layout.rows.owners * layout.columns.owners;
    const double enough = std::ceil(ranks * needed / std::max(1.0, static_cast<double>(room)));
    throw MemoryError(
        fmt::format("{}\nTry more ranks{}: at least {:.0f}", error.what(), spread, enough));
  }
}

void check_room(Cluster& cluster, const Layout& layout, detail::Engine& engine,
                const detail::Placement& placement, double band_bytes) {
  const Claim own = claim_of(layout, placement, band_bytes);
  double on_host = 0;
  double on_device = 0;
  for (const Claim& claim : cluster.gather(cluster.node(), own)) {
    on_host += claim.host_bytes;
    if (claim.device.text() == own.device.text()) on_device += claim.device_bytes;
  }
  const std::string matrix = fmt::format("part of a matrix of {} vertices in {}",
                                         layout.rows.vertices, to_string(placement.type));
  require_room("this node's " + matrix, "on the host", on_host, available_host_bytes(), layout,
               ", on more nodes");
  if (own.device_bytes > 0) {
    const detail::DeviceScope scope(placement.device);
    const std::string where = "on " + placement.device.info().name;
    if (const std::int64_t limit = engine.options().memory_bytes; limit > 0) {
      require_room("this rank's " + matrix, where, own.device_bytes, limit, layout, "");
    }
    if (const auto free = placement.device.free_bytes()) {
      require_room("this GPU's " + matrix, where, on_device, *free, layout, ", on more GPUs");
    }
  }
  cluster.barrier();  // What one rank allocates must not count against another's check.
}

}  // namespace

void leave_default_core() {
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  constexpr std::array bindings{"OMPI_MCA_hwloc_base_binding_policy",
                                "OMPI_MCA_hwloc_base_cpu_list",
                                "OMPI_MCA_hwloc_base_cpu_set",
                                "OMPI_MCA_rmaps_base_mapping_policy",
                                "OMPI_MCA_orte_rankfile",
                                "OMPI_MCA_rmaps_rank_file_path"};
  const char* const ranks = std::getenv("OMPI_COMM_WORLD_SIZE");
  if (ranks == nullptr || std::atoi(ranks) > 2 || !is_set("OMPI_MCA_orte_bound_at_launch") ||
      std::ranges::any_of(bindings, is_set)) {
    return;
  }
  cpu_set_t cores;
  if (::sched_getaffinity(::getppid(), sizeof cores, &cores) == 0) {
    ::sched_setaffinity(0, sizeof cores, &cores);
  }
}

int fair_threads(Cluster& cluster) {
  cpu_set_t own{};
  ::sched_getaffinity(0, sizeof own, &own);
  const std::vector<cpu_set_t> all = cluster.gather(cluster.node(), own);
  if (detail::threads_in_environment() > 0) return thread_count(0);
  double cores = 0;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    const auto has_core = [&](const cpu_set_t& set) { return CPU_ISSET(core, &set); };
    if (has_core(own)) cores += 1.0 / static_cast<double>(std::ranges::count_if(all, has_core));
  }
  // The ranks of a node are taken to share one quota, as they do in a container.
  const auto quota = static_cast<double>(detail::ControlGroups::of_this_process().cores());
  cores = std::min(cores, quota / static_cast<double>(all.size()));
  constexpr double rounding = 1e-6;
  return std::max(1, static_cast<int>(cores + rounding));
}

ContextOptions choose_device(ContextOptions options, int rank_in_node, double cpu_seconds) {
  Context survey;
  detail::Engine& engine = survey.engine();
  std::vector<int> gpus;
  if (options.backend == Backend::automatic) {
    options.backend = engine.host().info().backend;
    for (const detail::BackendEntry& entry : engine.registry().backends) {
      const bool pays = cpu_seconds / options.threads > detail::gpu_start_seconds;
      if (entry.role == detail::BackendRole::gpu && (pays || options.device > 0))
        gpus = gpus_of(engine, entry.backend);
      if (gpus.empty()) continue;
      options.backend = entry.backend;
      break;
    }
  } else if (options.device < 0) {
    gpus = gpus_of(engine, options.backend);
  }
  if (options.device < 0) options.device = gpus.empty() ? 0 : gpus[rank_in_node % gpus.size()];
  return options;
}

detail::Placement place_share(Cluster& cluster, const Layout& layout, detail::Engine& engine,
                              detail::Demand demand, double band_bytes) {
  while (true) {
    const detail::Placement placement = place(engine, demand);
    const auto [narrowest, widest] =
        std::ranges::minmax(cluster.gather(cluster.world(), placement.type));
    if (narrowest == widest) {
      check_room(cluster, layout, engine, placement, band_bytes);
      return placement;
    }
    demand.types.erase(demand.types.begin(), std::ranges::find(demand.types, widest));
  }
}

}  // namespace runnel::mpi
