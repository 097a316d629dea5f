// The nearest few targets of each source, by searches that go no further than those.
#pragma once

#include <memory>
#include <string>

#include "paths/numbers/solver.hpp"

namespace runnel::detail::search {

[[nodiscard]] double nearest_seconds(apsp::Numbers& numbers, const PathOptions& paths,
                                     std::int64_t k);

/// It only lists. The arguments must outlive it.
[[nodiscard]] std::unique_ptr<apsp::Solver> start_nearest(apsp::Numbers& numbers,
                                                          const PathOptions& paths, std::int64_t k,
                                                          std::string reason);

}  // namespace runnel::detail::search
