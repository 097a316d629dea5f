#include <algorithm>
#include <limits>
#include <utility>

#include "core/engine.hpp"
#include "core/parallel.hpp"
#include "core/stopwatch.hpp"
#include "generate/random.hpp"
#include "mat4/products.hpp"
#include "mat4/reference.hpp"
#include "measure/problems/problems.hpp"
#include "measure/problems/testbed.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::measure {
namespace {

using mat4::Multiplier;
using mat4::Products;

std::int64_t bytes_of(const Products& products) {
  return static_cast<std::int64_t>(products.a.size_bytes() + products.b.size_bytes() +
                                   products.c.size_bytes());
}

/// Products that stay on a device between runs.
class ResidentProducts {
 public:
  ResidentProducts(Engine& engine, const JobOptions& options, const Products& products, Cache cache)
      : multiplier_(engine, options, products.count()),
        evictor_(multiplier_.device(), bytes_of(products), cache) {
    const DeviceScope scope(multiplier_.device());
    batch_ = multiplier_.kernels().upload(products);
  }
  ResidentProducts(const ResidentProducts&) = delete;
  ResidentProducts& operator=(const ResidentProducts&) = delete;
  ~ResidentProducts() { destroy_on(multiplier_.device(), batch_); }

  [[nodiscard]] bool cold_cache() const { return evictor_.active(); }

  /// Times the second of two passes. It is queued while the first, or the eviction between them,
  /// still runs, so its time holds neither the wait for a launch nor the first touch of memory
  /// after a transfer.
  RunRecord run() {
    const DeviceScope scope(multiplier_.device());
    Queue& queue = multiplier_.device().queue();
    RunRecord record = multiplier_.record();
    batch_->overwrite();
    batch_->multiply();
    evictor_.evict();
    const std::unique_ptr<Event> start = queue.record();
    batch_->multiply();
    record.seconds.compute = queue.record()->seconds_since(*start);
    batch_->download();
    return record;
  }

 private:
  Multiplier multiplier_;
  CacheEvictor evictor_;
  std::unique_ptr<mat4::Batch> batch_;
};

class Mat4Problem final : public Problem {
 public:
  Mat4Problem(const Mat4Shape& shape, const Sampling& sampling)
      : a_(random_mat4s(shape.a_count, sampling.seed, sampling.threads)),
        b_(random_mat4s(shape.b_count, ~sampling.seed, sampling.threads)),
        c_(shape.count() * mat4::matrix_floats),
        products_{a_, b_, c_, shape.form},
        as_arrays_(shape.as_arrays),
        threads_(sampling.threads) {}

  [[nodiscard]] Trial from_host(Context& context, const JobOptions& options) const override {
    return checked(options, [this, &context, options] {
      if (!as_arrays_) return mat4_products(context, a_, b_, products_.c, products_.form, options);
      const auto placed = [&](const std::vector<float>& floats) {
        return where_passes_run(context, Array({std::ssize(floats) / 16, 4, 4}, floats));
      };
      Array c = placed(c_);
      RunRecord run = mat4_products(context, placed(a_), placed(b_), c, products_.form, options);
      std::copy_n(static_cast<float*>(c.to_host(context).data()), c_.size(), products_.c.begin());
      return run;
    });
  }

  [[nodiscard]] Trial in_place(Context& context, const JobOptions& options,
                               Cache cache) const override {
    if (c_.empty() || as_arrays_) return {};
    const auto resident =
        std::make_shared<ResidentProducts>(context.engine(), options, products_, cache);
    return checked(options, [resident] { return resident->run(); }, resident->cold_cache());
  }

  [[nodiscard]] Trial iterated(Context& context, const JobOptions& options,
                               std::int64_t iterations) const override {
    return checked(options, [this, &context, options, iterations] {
      return Multiplier(context.engine(), options, products_.count()).run(products_, iterations);
    });
  }

  [[nodiscard]] std::int64_t checked_rows() const override { return 4 * products_.count(); }

 private:
  /// Poisons the products before each run, and checks them after it.
  [[nodiscard]] Trial checked(const JobOptions& options, std::function<RunRecord()> job,
                              bool cold_cache = false) const {
    return [this, monitor = options.monitor, job = std::move(job), cold_cache] {
      throw_if_stopped(monitor);
      std::ranges::fill(products_.c, std::numeric_limits<float>::quiet_NaN());
      const Stopwatch watch;
      const RunRecord run = job();
      const double seconds = watch.seconds();
      return Outcome{run, seconds, mat4::reference::first_difference(products_, threads_),
                     cold_cache};
    };
  }

  std::vector<float> a_;
  std::vector<float> b_;
  std::vector<float> c_;  ///< Shared by all trials, which run one at a time.
  Products products_;
  bool as_arrays_;
  int threads_;
};

}  // namespace

std::vector<float> random_mat4s(std::int64_t count, std::uint64_t seed, int threads) {
  const RandomSequence random(seed);
  std::vector<float> floats(count * mat4::matrix_floats);
  parallel_for(threads, std::ssize(floats), rows_per_task(1),
               [&](std::int64_t first, std::int64_t last) {
                 for (std::int64_t i = first; i < last; ++i) {
                   floats[i] = static_cast<float>(2 * unit_from_bits(random.at(i)) - 1);
                 }
               });
  return floats;
}

std::unique_ptr<Problem> mat4_problem(const Mat4Shape& shape, const Sampling& sampling) {
  return std::make_unique<Mat4Problem>(shape, sampling);
}

}  // namespace runnel::detail::measure
