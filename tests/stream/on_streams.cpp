#include "on_streams.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <memory>
#include <numeric>

#include "core/engine.hpp"

namespace runnel::stream_tests {
namespace {

constexpr std::size_t word_bytes = 4;

std::uint32_t word_at(std::span<const std::byte> bytes, std::size_t index) {
  std::uint32_t word = 0;
  std::memcpy(&word, &bytes[index * word_bytes], word_bytes);
  return word;
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Setting& setting) {
  std::string name(to_string(setting.backend));
  std::ranges::replace(name, '-', '_');
  return stream << name << (setting.small_panels ? "_small_panels" : "");
}

Extents position_of(std::int64_t place, const Extents& extents) {
  Extents position(extents.size());
  for (std::size_t axis = extents.size(); axis-- > 0; place /= extents[axis]) {
    position[axis] = place % extents[axis];
  }
  return position;
}

std::vector<std::int64_t> places_of(const Extents& first, const Extents& box,
                                    const Extents& whole) {
  std::vector<std::int64_t> places(count_of(box));
  for (std::int64_t i = 0; i < std::ssize(places); ++i) {
    const Extents position = position_of(i, box);
    for (std::size_t axis = 0; axis < box.size(); ++axis) {
      places[i] = places[i] * whole[axis] + first[axis] + position[axis];
    }
  }
  return places;
}

testing::AssertionResult words_match(std::span<const std::byte> actual,
                                     std::span<const std::byte> expected, const std::string& layout,
                                     double tolerance) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " bytes, not " << expected.size();
  }
  for (std::size_t i = 0; i < actual.size() / word_bytes; ++i) {
    const std::uint32_t got = word_at(actual, i);
    const std::uint32_t wanted = word_at(expected, i);
    if (got == wanted) continue;
    const bool is_float = layout[i % layout.size()] == 'f';
    const auto value = [&](std::uint32_t word) {
      return is_float ? double{std::bit_cast<float>(word)} : static_cast<double>(word);
    };
    if (is_float && std::abs(value(got) - value(wanted)) < tolerance) continue;
    return testing::AssertionFailure()
           << "word " << i % layout.size() << " of element " << i / layout.size() << " is "
           << value(got) << ", not " << value(wanted);
  }
  return testing::AssertionSuccess();
}

Context make_context(const Setting& setting) {
  const detail::LimitCaps small{.buffer_bytes = 160 << 10, .texture_size = 64};
  return Context(std::make_unique<detail::Engine>(
      ContextOptions{.backend = setting.backend}, detail::builtin_registry(),
      setting.small_panels ? small : detail::LimitCaps{}));
}

void OnStreams::SetUp() {
  try {
    context_.engine().device(GetParam().backend);
  } catch (const DeviceError& error) {
    GTEST_SKIP() << error.what();
  }
}

void OnStreams::randomise(std::span<std::byte> elements, const std::string& layout) {
  std::uniform_real_distribution<float> fraction(-1, 1);
  for (std::size_t i = 0; i < elements.size() / word_bytes; ++i) {
    const std::uint32_t word = layout[i % layout.size()] == 'f'
                                   ? std::bit_cast<std::uint32_t>(fraction(engine_))
                                   : static_cast<std::uint32_t>(engine_());
    std::memcpy(&elements[i * word_bytes], &word, word_bytes);
  }
}

}  // namespace runnel::stream_tests
