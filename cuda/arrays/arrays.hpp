// The jobs again, for arrays that lie in a GPU's memory and must stay there.
//
// The tile, search and product kernels are the usual ones. What differs is the work around them,
// which the host does for its own arrays: surveying, reweighting, encoding, judging. Here small
// kernels do it, and the host reads only their summaries.
//
// The engine names Backend::cuda. Each job waits for the caller's earlier work on the device, and
// its results are complete when it returns.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/engine.hpp"
#include "runnel/job.hpp"

namespace runnel::detail::cuda {

/// A row-major matrix of the caller's, with no gap between rows.
struct Array {
  void* data = nullptr;
  ElementType type = ElementType::f32;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
};

/// Waits for the caller's work. Throws InputError if the array does not lie on this device.
[[nodiscard]] inline std::unique_ptr<Buffer> borrow_array(Device& device, const Array& array) {
  const int bytes = element_size(array.type);
  device.follow({});
  return device.borrow(array.data, {array.columns > 0 ? array.rows : 0, array.columns, bytes},
                       array.columns * bytes);
}

struct PathRequest {
  /// Square. As in SciPy, 0, NaN and either infinity are no edge.
  Array weights;
  bool directed = true;  ///< If not, the lighter direction counts for both.
  bool unweighted = false;
  std::optional<std::vector<std::int64_t>> sources;  ///< The vertex of each row; by default, all.
  Array distances;                       ///< Of f32 or f64; see apsp::precision_for_result.
  std::int32_t* predecessors = nullptr;  ///< Shaped like the distances, or null.
  std::int32_t no_predecessor = -1;
};

RunRecord find_array_paths(Engine& engine, const PathRequest& request, const Monitor& monitor);

/// The shapes agree, and `product` is of f32 or f64.
RunRecord multiply_min_plus(Engine& engine, Array a, Array b, Array product,
                            const Monitor& monitor);

}  // namespace runnel::detail::cuda
