#include "mpi/ranks_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "cli/report.hpp"
#include "common/wording.hpp"

namespace runnel::mpi {

RanksReport::RanksReport(Cluster& cluster, const std::optional<Layout>& layout,
                         const RunRecord& run, detail::Shape share, const Effort& effort,
                         int threads)
    : layout_(layout),
      ranks_(cluster.gather(cluster.world(), Rank{.host = ShortText(host_name()),
                                                  .device = ShortText(run.device.name),
                                                  .uuid = ShortText(run.device.uuid),
                                                  .backend = run.device.backend,
                                                  .device_index = run.device.index,
                                                  .threads = threads,
                                                  .is_first_in_node = cluster.node().rank == 0,
                                                  .share = share,
                                                  .effort = effort})) {}

std::string RanksReport::text() const {
  std::map<std::string, int> kinds;
  double longest_wait = 0;
  for (const Rank& rank : ranks_) {
    ++kinds[fmt::format("{} with {}", to_string(rank.backend),
                        counted(rank.threads, "thread", "threads"))];
    longest_wait = std::max(longest_wait, rank.effort.waiting);
  }
  const auto nodes = std::ranges::count(ranks_, true, &Rank::is_first_in_node);
  std::string places = counted(nodes, "node", "nodes");
  for (const auto& [kind, count] : kinds) places += fmt::format(", {} on {}", count, kind);
  if (!layout_) return cli::summary_line("Ranks", places + "; they shared out the sources");
  return cli::summary_line("Ranks", places) +
         cli::summary_line(
             "Grid", fmt::format("{} x {}, blocks of {}; no rank waited over {} for panels",
                                 layout_->rows.owners, layout_->columns.owners, layout_->rows.block,
                                 duration(longest_wait)));
}

void RanksReport::add_members(cli::Json::Members& members) const {
  using cli::Json;
  const auto rounded = [](double seconds) { return std::round(seconds * 1e6) / 1e6; };
  members.emplace_back(
      "grid", layout_ ? Json::array({layout_->rows.owners, layout_->columns.owners}) : Json());
  members.emplace_back("block", layout_ ? Json(layout_->rows.block) : Json());
  members.emplace_back(
      "ranks", Json::array(ranks_, [&](const Rank& rank) {
        const Effort& effort = rank.effort;
        return Json::object(
            {{"host", rank.host.text()},
             {"backend", to_string(rank.backend)},
             {"device", rank.device.text()},
             {"device_index", rank.device_index},
             {"device_uuid", rank.uuid.text().empty() ? Json() : Json(rank.uuid.text())},
             {"threads", rank.threads},
             {"rows", rank.share.rows},
             {"columns", rank.share.columns},
             {"bytes_sent", effort.bytes_sent},
             {"bytes_received", effort.bytes_received},
             {"seconds", Json::object({{"relax", rounded(effort.relaxing)},
                                       {"pivot", rounded(effort.closing)},
                                       {"copy", rounded(effort.copying)},
                                       {"wait", rounded(effort.waiting)}})}});
      }));
}

}  // namespace runnel::mpi
