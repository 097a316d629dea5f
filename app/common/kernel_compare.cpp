#include "common/kernel_compare.hpp"

#include <algorithm>
#include <cmath>
#include <exception>
#include <limits>
#include <utility>

#include "runnel/error.hpp"

namespace runnel::common {
namespace {

using detail::io::from_word;

double distance(double left, double right) {
  if (left == right || (std::isnan(left) && std::isnan(right))) return 0;
  const double gap = std::abs(left - right);
  return std::isnan(gap) ? std::numeric_limits<double>::infinity() : gap;
}

Difference difference_between(const KernelRun& reference, const KernelRun& run) {
  Difference difference;
  for (std::size_t index = 0; index < run.results.size(); ++index) {
    const WordArray& left = reference.results[index].array;
    const WordArray& right = run.results[index].array;
    for (std::size_t place = 0; place < left.words.size(); ++place) {
      if (left.words[place] == right.words[place]) continue;
      const double gap = distance(from_word(left.words[place], left.kind),
                                  from_word(right.words[place], right.kind));
      if (gap > 0) ++difference.count;
      difference.largest = std::max(difference.largest, gap);
    }
  }
  return difference;
}

double largest_value(const KernelRun& run) {
  double largest = 0;
  for (const KernelResult& result : run.results) {
    for (const std::uint32_t word : result.array.words) {
      const double value = from_word(word, result.array.kind);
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
