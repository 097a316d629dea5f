// shortest_paths_in_place on a pointer that the test owns, inside a larger allocation whose other
// entries must not change.
#include <cmath>
#include <limits>
#include <random>

#include "core/pitched_buffer.hpp"
#include "on_backend.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::detail {
namespace {

template <typename T>
constexpr T none = std::is_integral_v<T> ? no_path_i32 : std::numeric_limits<T>::infinity();

/// A matrix in one long row of device memory, off alignment and with an odd pitch.
template <typename T>
class Guarded {
 public:
  static constexpr T guard = 12345;
  static constexpr std::int64_t offset = 33;

  Guarded(Device& device, std::int64_t n, T fill)
      : device_(device), n_(n), pitch_(n + 2 + (n + 1) % 2), host_(2 * offset + n * pitch_, guard) {
    for (std::int64_t i = 0; i < n; ++i) std::fill_n(&(*this)(i, 0), n, fill);
  }

  T& operator()(std::int64_t i, std::int64_t j) { return host_[offset + i * pitch_ + j]; }
  [[nodiscard]] const std::vector<T>& entries() const { return host_; }

  /// The entries come back whether or not it throws.
  RunRecord solve(Context& context, const JobOptions& options = {}) {
    const DeviceScope scope(device_);
    const std::int64_t bytes = std::ssize(host_) * sizeof(T);
    const auto buffer = device_.allocate({1, std::ssize(host_), sizeof(T)});
    device_.queue().upload(buffer->view(), host_.data(), bytes);
    const auto fetch = [&] { device_.queue().download(host_.data(), bytes, buffer->view()); };
    try {
      const BorrowedMatrix<T> matrix{row_of<T>(buffer->view()) + offset, n_, pitch_};
      RunRecord run = shortest_paths_in_place(context, matrix, options);
      fetch();
      return run;
    } catch (...) {
      fetch();
      throw;
    }
  }

  /// What solve() must leave, guards and all.
  [[nodiscard]] std::vector<T> expected() const {
    Guarded result = *this;
    for (std::int64_t i = 0; i < n_; ++i) {
      for (std::int64_t j = 0; j < n_; ++j)
        result(i, j) = i == j ? 0 : std::min(result(i, j), none<T>);
    }
    for (std::int64_t k = 0; k < n_; ++k) {
      for (std::int64_t i = 0; i < n_; ++i) {
        for (std::int64_t j = 0; j < n_; ++j) {
          result(i, j) = std::min<T>(result(i, j), result(i, k) + result(k, j));
        }
      }
    }
    return result.host_;
  }

  void scatter_edges(int heaviest) {
    std::mt19937 random(n_);
    for (std::int64_t edge = 0; edge < 3 * n_; ++edge) {
      const auto i = random() % n_;
      (*this)(i, random() % n_) = static_cast<T>(random() % heaviest);
    }
  }

 private:
  Device& device_;
  std::int64_t n_;
  std::int64_t pitch_;
  std::vector<T> host_;
};

class InPlace : public OnBackend {
 protected:
  InPlace() : OnBackend({.batch_work = 1 << 22, .resident_blocks = 2}) {}

  template <typename T>
  std::string expect_solved(Guarded<T>& matrix) {
    const std::vector<T> expected = matrix.expected();
    const RunRecord run = matrix.solve(context());
    EXPECT_TRUE(matrix.entries() == expected);
    EXPECT_EQ(run.device.backend, GetParam());
    return run.type;
  }

  template <typename T>
  std::string solve_random(int heaviest, T no_edge = none<T>) {
    Guarded<T> matrix(device(), 397, no_edge);
    matrix.scatter_edges(heaviest);
    return expect_solved(matrix);
  }
};

TEST_P(InPlace, SolvesEachTypeAndLeavesItsSurroundings) {
  EXPECT_EQ(solve_random<int>(100), "u16");
  EXPECT_EQ(solve_random<int>(1'000'000, std::numeric_limits<int>::max()), "i32");
  EXPECT_EQ(solve_random<float>(1000), "f32");
  EXPECT_EQ(solve_random<double>(1'000'000'000), "f64");
}

TEST_P(InPlace, WidensWhenNarrowLanesProveTooNarrow) {
  Guarded<int> chain(device(), 101, no_path_i32);
  for (int i = 0; i < 100; ++i) chain(i, i + 1) = 1000;
  EXPECT_EQ(expect_solved(chain), "i32");
  EXPECT_EQ(chain(0, 100), 100'000);
}

TEST_P(InPlace, NarrowsRowsLongerThanOneRun) {
  constexpr int n = 2100;
  Guarded<int> star(device(), n, no_path_i32);
  for (int i = 1; i < n; ++i) star(0, i) = i;
  EXPECT_EQ(star.solve(context()).type, "u16");
  for (int i = 1; i < n; ++i) ASSERT_TRUE(star(0, i) == i && star(i, 0) == no_path_i32) << i;
}

TEST_P(InPlace, TakesNegativeZeroForZero) {
  Guarded<float> matrix(device(), 200, none<float>);
  for (int i = 0; i < 199; ++i) matrix(i, i + 1) = i % 2 == 0 ? -0.0F : 1.0F;
  expect_solved(matrix);
  EXPECT_FALSE(std::signbit(matrix(0, 1)));
}

TEST_P(InPlace, RefusesNegativeAndNaNWeightsWithoutTouchingThem) {
  for (const float bad : {-1.0F, std::nanf("")}) {
    Guarded<float> matrix(device(), 70, 5);
    matrix(69, 3) = bad;
    EXPECT_THROW(matrix.solve(context()), InputError);
    EXPECT_EQ(matrix(0, 0), 5);
  }
}

TEST_P(InPlace, RefusesDistancesThatOutgrowTheType) {
  Guarded<int> matrix(device(), 3, no_path_i32);
  matrix(0, 1) = matrix(1, 2) = 600'000'000;
  EXPECT_THROW(matrix.solve(context()), UnsupportedError);
}

TEST_P(InPlace, ACancelledSolveCanBeResumed) {
  Guarded<int> matrix(device(), 601, no_path_i32);
  matrix.scatter_edges(100);
  const std::vector<int> expected = matrix.expected();
  std::stop_source stop;
  const auto stop_midway = [&](std::string_view, double fraction) {
    if (fraction > 0.3) stop.request_stop();
  };
  EXPECT_THROW(matrix.solve(context(), {.monitor = {stop_midway, stop.get_token()}}), Cancelled);
  EXPECT_FALSE(matrix.entries() == expected);
  matrix.solve(context());
  EXPECT_TRUE(matrix.entries() == expected);
}

TEST_P(InPlace, ChecksItsArguments) {
  std::vector<int> on_host(4, 1);
  EXPECT_THROW(shortest_paths_in_place(context(), {on_host.data(), 2, 1}), InputError);
  EXPECT_THROW(shortest_paths_in_place(context(), BorrowedMatrix<int>{nullptr, 2}), InputError);
  if (GetParam() == Backend::cuda) {
    EXPECT_THROW(shortest_paths_in_place(context(), {on_host.data(), 2}), InputError);
  }
  Context unnamed;
  EXPECT_THROW(shortest_paths_in_place(unnamed, {on_host.data(), 2}), UnsupportedError);
}

INSTANTIATE_TEST_SUITE_P(Backends, InPlace, testing::Values(Backend::cuda, Backend::cpu),
                         OnBackend::name);

}  // namespace
}  // namespace runnel::detail
