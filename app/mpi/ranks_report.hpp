#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/json.hpp"
#include "mpi/share.hpp"

namespace runnel::mpi {

/// What the ranks did, to follow the summary that `runnel apsp` would give.
class RanksReport {
 public:
  /// All ranks call it.
  RanksReport(Cluster& cluster, const Layout& layout, const RunRecord& run,
              const SharedMatrix& shared, int threads);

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

  Layout layout_;
  std::vector<Rank> ranks_;
};

}  // namespace runnel::mpi
