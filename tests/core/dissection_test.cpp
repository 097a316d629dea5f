// METIS draws from rand(), which belongs to the host program.
#include "graph/dissection.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

namespace runnel::detail::apsp {
namespace {

std::vector<std::int32_t> order_of_a_grid() {
  constexpr int width = 60;
  std::vector<Edge> arcs;
  for (int vertex = width; vertex < width * width; ++vertex) {
    arcs.push_back({vertex, vertex - width, 1});
    if (vertex % width > 0) arcs.push_back({vertex, vertex - 1, 1});
  }
  return dissection_order(links_of(width * width, arcs), 32, {});
}

TEST(Dissection, LeavesTheHostsRandomNumbersAlone) {
  std::srand(77);
  const int first = std::rand();
  const int second = std::rand();
  std::srand(77);
  ASSERT_EQ(std::rand(), first);
  std::ignore = order_of_a_grid();
  EXPECT_EQ(std::rand(), second);
}

TEST(Dissection, AndAnotherThreadsRandomNumbersDoNotMeet) {
  const std::vector<std::int32_t> alone = order_of_a_grid();
  std::vector<int> drawn;
  std::srand(77);
  {
    const std::jthread host([&](const std::stop_token& stop) {
      while (drawn.empty() || !stop.stop_requested()) {
        drawn.push_back(std::rand());
        std::this_thread::sleep_for(std::chrono::microseconds(20));
      }
    });
    EXPECT_EQ(order_of_a_grid(), alone);
  }
  std::srand(77);
  EXPECT_TRUE(std::ranges::all_of(drawn, [](int number) { return number == std::rand(); }));
}

}  // namespace
}  // namespace runnel::detail::apsp
