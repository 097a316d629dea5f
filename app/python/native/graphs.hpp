#pragma once

#include <optional>

#include "arrays.hpp"
#include "runnel/graph.hpp"

namespace runnel::python {

/// A graph, with the arrays that it reads where they lie.
struct HeldGraph {
  Graph graph;
  InputMatrix weights;
  std::optional<InputMatrix> mask;
};

template <typename T>
using InputVector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <typename T>
[[nodiscard]] std::vector<T> copy_of(const InputVector<T>& array) {
  return {array.data(), array.data() + array.size()};
}

}  // namespace runnel::python
