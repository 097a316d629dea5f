// A driver that resets the GPU: it drops some work, and tells of that once if it is asked.
#include <utility>

#include "gl/core/device.hpp"
#include "on_backend.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::detail::gl {
namespace {

Api real_api;
int launches_until_reset = 0;
GLenum reset_status = GL_NO_ERROR;

template <auto Launch, typename... Arguments>
void launch_or_drop(Arguments... arguments) {
  if (--launches_until_reset == 0) {
    reset_status = GL_INNOCENT_CONTEXT_RESET_ARB;
  } else {
    (real_api.*Launch)(arguments...);
  }
}

class Reset : public OnBackend {
 protected:
  const Api& api() { return dynamic_cast<GlDevice&>(device()).api(); }

  /// Drops that launch from now on, counting from 1.
  void reset_at(int launch) {
    auto& mocked = const_cast<Api&>(api());
    if (mocked.DrawArrays != launch_or_drop<&Api::DrawArrays, GLenum, GLint, GLsizei>) {
      real_api = mocked;
    }
    launches_until_reset = launch;
    mocked.DispatchCompute = launch_or_drop<&Api::DispatchCompute>;
    mocked.DrawArrays = launch_or_drop<&Api::DrawArrays>;
    mocked.ARB_robustness = 1;
    mocked.GetGraphicsResetStatusARB = [] { return std::exchange(reset_status, GL_NO_ERROR); };
  }

  double length_of_a_chain() {
    constexpr int n = 70;
    std::vector<Edge> edges;
    edges.reserve(n);
    for (int vertex = 1; vertex < n; ++vertex) edges.push_back({vertex - 1, vertex, 2});
    return shortest_paths(context(), Graph(n, edges), {}, {Method::dense}).distances.at(0, n - 1);
  }
};

TEST_P(Reset, IsAskedToBeReported) {
  if (api().ARB_robustness == 0 || device().info().name.starts_with("softpipe")) {
    GTEST_SKIP() << "this driver cannot report a reset";
  }
  const DeviceScope scope(device());
  GLint strategy = 0;
  api().GetIntegerv(GL_RESET_NOTIFICATION_STRATEGY_ARB, &strategy);
  EXPECT_EQ(strategy, GL_LOSE_CONTEXT_ON_RESET_ARB);
}

TEST_P(Reset, FailsTheJobAndTheNextOneOpensTheDeviceAnew) {
  reset_at(0);
  ASSERT_EQ(length_of_a_chain(), 138);
  const int launches = -launches_until_reset;
  for (const int launch : {1, launches / 2, launches}) {
    reset_at(launch);
    try {
      ADD_FAILURE() << "a length of " << length_of_a_chain() << " without launch " << launch;
    } catch (const DeviceError& error) {
      EXPECT_NE(std::string_view(error.what()).find("reset the GPU"), std::string_view::npos);
    }
  }
  EXPECT_EQ(length_of_a_chain(), 138);
}

TEST_P(Reset, FailsEveryKindOfWaitFromThenOn) {
  const std::vector<std::function<void(Queue&, View)>> waits{
      [](Queue& queue, View) { queue.record()->wait(); },
      [](Queue& queue, View) { queue.hand_over(); },
      [](Queue& queue, View view) {
        int entry = 0;
        queue.download(&entry, sizeof entry, view);
      }};
  for (const auto& wait : waits) {
    reset_at(1);
    Device& doomed = device();
    const DeviceScope scope(doomed);
    const auto buffer = doomed.allocate({2, 1, 4});
    const View first = buffer->view().part(0, 0, 1, 1);
    doomed.queue().copy(first, buffer->view().part(1, 0, 1, 1), Transpose::no);
    EXPECT_THROW(wait(doomed.queue(), first), DeviceError);
    EXPECT_THROW(wait(doomed.queue(), first), DeviceError);
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, Reset,
                         testing::Values(Backend::gl_compute, Backend::gl_fragment),
                         OnBackend::name);

}  // namespace
}  // namespace runnel::detail::gl
