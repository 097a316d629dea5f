// One min-plus product of two arrays.
#include "apsp/lane_choice.hpp"
#include "arrays.hpp"
#include "core/progress.hpp"
#include "runnel/shortest_paths.hpp"
#include "worker.hpp"

namespace runnel::python {
namespace {

/// The largest magnitude among the finite entries, or nothing if one is a fraction.
std::optional<double> whole_magnitude(const Matrix& factor, const Monitor& monitor) {
  detail::apsp::ValueRange range;
  std::vector<double> row(factor.columns());
  for (std::int64_t i = 0; i < factor.rows() && range.whole; ++i) {
    detail::throw_if_stopped(monitor);
    factor.read_row(i, row);
    range.add(row);
  }
  return range.whole && range.valid ? std::optional(range.magnitude()) : std::nullopt;
}

/// The most that a sum can reach, or nothing if an entry is a fraction.
std::optional<double> whole_reach(const Matrix& a, const Matrix& b, const Monitor& monitor) {
  const std::optional<double> left = whole_magnitude(a, monitor);
  const std::optional<double> right = left ? whole_magnitude(b, monitor) : std::nullopt;
  return left && right ? std::optional(*left + *right) : std::nullopt;
}

void minplus_into(const InputMatrix& a, const InputMatrix& b, const OutputMatrix& out,
                  const ContextOptions& options) {
  run_task(options, [&](Context& context, const Monitor& monitor) {
    const Matrix left = borrow_matrix(a);
    const Matrix right = borrow_matrix(b);
    const std::optional<double> reach = whole_reach(left, right, monitor);
    const bool is_float64 = out.dtype() == nb::dtype<double>();
    const JobOptions job{.precision = detail::apsp::precision_for_result(
                             reach.has_value(), reach.value_or(0), is_float64),
                         .monitor = monitor};
    offering_float32(is_float64 && !reach, [&] {
      write_rows(context, min_plus(context, left, right, job).product, out, 0, monitor);
    });
  });
}

}  // namespace

void bind_minplus(nb::module_& module) {
  module.def("minplus", minplus_into, "a"_a, "b"_a, "out"_a.noconvert(), "options"_a);
}

}  // namespace runnel::python
