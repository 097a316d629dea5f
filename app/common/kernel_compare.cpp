#include "common/kernel_compare.hpp"

#include <algorithm>
#include <cmath>
#include <exception>
#include <limits>
#include <utility>

#include "runnel/array_io.hpp"
#include "runnel/error.hpp"

namespace runnel::common {
namespace {

double distance(double left, double right) {
  if (left == right || (std::isnan(left) && std::isnan(right))) return 0;
  const double gap = std::abs(left - right);
  return std::isnan(gap) ? std::numeric_limits<double>::infinity() : gap;
}

Difference difference_between(const KernelRun& reference, const KernelRun& run) {
  Difference difference;
  for (std::size_t index = 0; index < run.results.size(); ++index) {
    const Array& left = reference.results[index].array;
    const Array& right = run.results[index].array;
    for (std::int64_t place = 0, count = left.size(); place < count; ++place) {
      const double gap = distance(value_at(left, place), value_at(right, place));
      if (gap > 0) ++difference.count;
      difference.largest = std::max(difference.largest, gap);
    }
  }
  return difference;
}

double largest_value(const KernelRun& run) {
  double largest = 0;
  for (const KernelResult& result : run.results) {
    for (std::int64_t place = 0, count = result.array.size(); place < count; ++place) {
      const double value = value_at(result.array, place);
      if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
    }
  }
  return largest;
}

}  // namespace

Comparison compare_backends(const std::function<KernelRun(Backend)>& run_on) {
  std::optional<KernelRun> reference;
  std::vector<Contender> contenders;
  std::exception_ptr last_refusal;
  for (const Backend backend : {Backend::cuda, Backend::gl_compute, Backend::gl_fragment}) {
    Contender& contender = contenders.emplace_back(Contender{.backend = backend});
    try {
      KernelRun run = run_on(backend);
      contender.device = run.device;
      contender.seconds = run.seconds;
      if (reference) {
        contender.difference = difference_between(*reference, run);
      } else {
        reference = std::move(run);
      }
    } catch (const InputError&) {
      throw;
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      contender.refusal = error.what();
      last_refusal = std::current_exception();
    }
  }
  if (!reference) std::rethrow_exception(last_refusal);
  return {*reference, contenders, largest_value(*reference)};
}

}  // namespace runnel::common
