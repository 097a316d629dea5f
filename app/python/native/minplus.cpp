// One min-plus product of two arrays.
#include "arrays.hpp"
#include "core/progress.hpp"
#include "paths/numbers/lane_choice.hpp"
#include "runnel/shortest_paths.hpp"
#include "worker.hpp"

namespace runnel::python {
namespace {

/// What choosing a precision needs to know of a factor. It reads no further than a fraction.
detail::apsp::Weights survey_while_whole(const Matrix& factor, const Monitor& monitor) {
  detail::apsp::Weights range{.float32 = !factor.is_float64()};
  std::vector<double> row(factor.columns());
  for (std::int64_t i = 0; i < factor.rows() && range.whole; ++i) {
    detail::throw_if_stopped(monitor);
    factor.read_row(i, row);
    range.add(row);
  }
  range.whole = range.whole && range.valid;
  return range;
}

void minplus_into(const InputMatrix& a, const InputMatrix& b, const OutputMatrix& out,
                  const ContextOptions& options) {
  run_task(options, [&](Context& context, const Monitor& monitor) {
    const Matrix left = borrow_matrix(a);
    const Matrix right = borrow_matrix(b);
    const detail::apsp::Weights a_range = survey_while_whole(left, monitor);
    const detail::apsp::Weights b_range = survey_while_whole(right, monitor);
    const JobOptions job{
        .precision = precision_for_result(both_factors(a_range, b_range),
                                          a_range.magnitude() + b_range.magnitude(),
                                          out.dtype() == nb::dtype<double>()),
        .monitor = monitor};
    write_rows(context, min_plus(context, left, right, job).product, out, 0, monitor);
  });
}

}  // namespace

void bind_minplus(nb::module_& module) {
  module.def("minplus", minplus_into, "a"_a, "b"_a, "out"_a.noconvert(), "options"_a);
}

}  // namespace runnel::python
