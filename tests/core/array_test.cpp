#include "runnel/array.hpp"

#include <numeric>

#include "on_backend.hpp"
#include "runnel/matrix.hpp"

namespace runnel {
namespace {

static_assert(element_type_of<std::uint8_t> == ElementType::u8 &&
              element_type_of<std::int16_t> == ElementType::i16 &&
              element_type_of<std::uint32_t> == ElementType::u32 &&
              element_type_of<std::int64_t> == ElementType::i64);
static_assert(element_size(ElementType::i8) == 1 && element_size(ElementType::u64) == 8);

TEST(Array, ReadsAsAMatrixWithAnyStrides) {
  std::vector<std::int16_t> values{1, 2, 3, 4, 5, 6};
  const Matrix turned(Array(&values[2], ElementType::i16, {3, 2}, {-1, 3}), 6);
  EXPECT_EQ(turned.at(2, 1), 4);
  EXPECT_EQ(turned.at(0, 1), std::numeric_limits<double>::infinity());
  EXPECT_EQ(turned.select_rows({1}).at(0, 0), 2);
  EXPECT_THROW(std::ignore = turned.select_rows({3}), InputError);
}

TEST(Array, RefusesWhatItCannotDescribe) {
  EXPECT_THROW(Array({2, 3}, std::vector<float>(5)), InputError);
  EXPECT_THROW(Array({-2, -3}, std::vector<float>(6)), InputError);
  EXPECT_THROW(Array(nullptr, ElementType::f32, {1}), InputError);
  EXPECT_THROW(Matrix(Array({6}, std::vector<float>(6))), InputError);
}

class ArrayOnDevice : public OnBackend {};

TEST_P(ArrayOnDevice, GoesThereAndBackAndOutlivesItsContext) {
  std::vector<std::int32_t> values(2 * 3 * 37);
  std::iota(values.begin(), values.end(), -5);
  std::optional<Array> there;
  {
    Context own({.backend = GetParam()});
    there = Array({2, 3, 37}, values).to_device(own);
    EXPECT_EQ(there->place().backend, GetParam());
    const Array back = there->to_host(own);
    EXPECT_EQ(back.extents(), (Extents{2, 3, 37}));
    EXPECT_TRUE(std::equal(values.begin(), values.end(), static_cast<std::int32_t*>(back.data())));
  }
  if (device().capabilities().has_pointers) {
    EXPECT_EQ(*static_cast<std::int32_t*>(there->to_host(context()).data()), -5);
  } else {
    EXPECT_THROW(std::ignore = there->to_host(context()), InputError);
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, ArrayOnDevice, every_backend(), OnBackend::name);

}  // namespace
}  // namespace runnel
