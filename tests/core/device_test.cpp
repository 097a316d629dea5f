// The memory model on every back end, with GL's panels small enough to be crossed.
#include "core/device.hpp"

#include <numeric>
#include <vector>

#include "on_backend.hpp"

namespace runnel::detail {
namespace {

constexpr std::int64_t rows = 301;
constexpr std::int64_t columns = 277;
constexpr std::int64_t pitch = columns * 4;

class MemoryModel : public OnBackend {
 protected:
  MemoryModel() : OnBackend({.buffer_bytes = 128 << 10, .texture_size = 64}) {}

  /// Distinct entries, from `first` on.
  static std::vector<std::uint32_t> numbers(std::uint32_t first) {
    std::vector<std::uint32_t> entries(rows * columns);
    std::iota(entries.begin(), entries.end(), first);
    return entries;
  }

  std::unique_ptr<Buffer> send(const std::vector<std::uint32_t>& entries) {
    auto buffer = device().allocate({rows, columns, 4});
    device().queue().upload(buffer->view(), entries.data(), pitch);
    return buffer;
  }

  std::vector<std::uint32_t> fetch(Buffer& buffer) {
    std::vector<std::uint32_t> entries(rows * columns, 0xdeadbeef);
    device().queue().download(entries.data(), pitch, buffer.view());
    return entries;
  }
};

TEST_P(MemoryModel, KeepsEveryBit) {
  const DeviceScope scope(device());
  // As floats, these run from the largest finite ones through infinity into signalling NaNs.
  const auto entries = numbers(0x7f7ffff0);
  EXPECT_EQ(fetch(*send(entries)), entries);
}

TEST_P(MemoryModel, TransfersOnlyTheView) {
  const DeviceScope scope(device());
  auto expected = numbers(0);
  const auto buffer = send(expected);
  const auto news = numbers(1'000'000);
  const View view = buffer->view().part(61, 3, 139, 200);
  device().queue().upload(view, news.data(), pitch);

  std::vector<std::uint32_t> part(rows * columns, 7);
  auto expected_part = part;
  device().queue().download(part.data(), pitch, view);
  for (std::int64_t i = 0; i < view.rows; ++i) {
    for (std::int64_t j = 0; j < view.columns; ++j) {
      expected[(view.row + i) * columns + view.column + j] = news[i * columns + j];
      expected_part[i * columns + j] = news[i * columns + j];
    }
  }
  EXPECT_EQ(fetch(*buffer), expected);
  EXPECT_EQ(part, expected_part);
}

TEST_P(MemoryModel, CopiesBetweenBuffersAndWithinOne) {
  const DeviceScope scope(device());
  for (const Transpose transpose : {Transpose::no, Transpose::yes}) {
    for (const bool within_one : {false, true}) {
      const auto source = numbers(0);
      auto expected = within_one ? source : numbers(1'000'000);
      const auto to_buffer = send(expected);
      const auto from_buffer = send(source);
      const bool flip = transpose == Transpose::yes;
      const View to = to_buffer->view().part(150, 7, 131, 141);
      const View from = (within_one ? to_buffer : from_buffer)
                            ->view()
                            .part(5, 101, flip ? 141 : 131, flip ? 131 : 141);
      device().queue().copy(to, from, transpose);

      for (std::int64_t i = 0; i < to.rows; ++i) {
        for (std::int64_t j = 0; j < to.columns; ++j) {
          expected[(to.row + i) * columns + to.column + j] =
              source[(from.row + (flip ? j : i)) * columns + from.column + (flip ? i : j)];
        }
      }
      EXPECT_EQ(fetch(*to_buffer), expected) << "transposed " << flip << ", within " << within_one;
    }
  }
}

class LargeTransfers : public OnBackend {};

TEST_P(LargeTransfers, CrossSeveralStagingBuffers) {
  constexpr std::int64_t side = 3301;
  const DeviceScope scope(device());
  std::vector<std::uint32_t> sent(side * side);
  std::iota(sent.begin(), sent.end(), 1);
  std::vector<std::uint32_t> fetched(side * side);
  const auto buffer = device().allocate({side + 3, side, 4});
  device().queue().upload(buffer->view().part(3, 0, side, side), sent.data(), side * 4);
  device().queue().download(fetched.data(), side * 4, buffer->view().part(3, 0, side, side));
  EXPECT_TRUE(fetched == sent);
}

// Their size is an odd multiple of 64 KiB once rounded, so they start at every place in a large
// page.
TEST_P(LargeTransfers, EachOfManyLargeBuffersKeepsItsRows) {
  if (device().info().software || device().info().memory_bytes < 4'000'000'000)
    GTEST_SKIP() << "it takes 2 GB of a GPU's own memory";
  const DeviceScope scope(device());
  constexpr std::int64_t width = 4000;
  std::vector<std::unique_ptr<Buffer>> buffers(40);
  for (auto& buffer : buffers) buffer = device().allocate({3125, width, 4});
  for (int i = 0; i < std::ssize(buffers); ++i) {
    const View last_row = buffers[i]->view().part(3124, 0, 1, width);
    const std::vector sent(width, i + 1);
    std::vector fetched(width, -1);
    device().queue().upload(last_row, sent.data(), width * 4);
    device().queue().download(fetched.data(), width * 4, last_row);
    EXPECT_TRUE(fetched == sent) << "buffer " << i;
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, LargeTransfers, every_backend(), OnBackend::name);
INSTANTIATE_TEST_SUITE_P(Backends, MemoryModel, every_backend(), OnBackend::name);

}  // namespace
}  // namespace runnel::detail
