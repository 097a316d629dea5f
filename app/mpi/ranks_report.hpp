#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/json.hpp"
#include "mpi/share.hpp"

namespace runnel::mpi {

/// What the ranks did, to follow the summary that `runnel apsp` would give.
class RanksReport {
 public:
  /// All ranks call it. There is no layout where they shared out the sources.
  RanksReport(Cluster& cluster, const std::optional<Layout>& layout, const RunRecord& run,
              detail::Shape share, const Effort& effort, int threads);

  [[nodiscard]] std::string text() const;
  void add_members(cli::Json::Members& members) const;

 private:
  struct Rank {
    ShortText host;
    ShortText device;
    ShortText uuid;
    Backend backend = Backend::cpu;
    int device_index = 0;
    int threads = 0;
    bool is_first_in_node = false;
    detail::Shape share;
    Effort effort;
  };

  std::optional<Layout> layout_;
  std::vector<Rank> ranks_;
};

}  // namespace runnel::mpi
