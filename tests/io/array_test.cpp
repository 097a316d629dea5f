#include "runnel/array_io.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "io/bytes/binary.hpp"
#include "io/bytes/npy.hpp"
#include "scratch_folder.hpp"

namespace runnel::file_tests {
namespace {

namespace io = detail::io;
using enum ElementType;

class NpyArray : public ScratchFolder {
 protected:
  template <typename T>
  static std::string file_of(std::string_view type, const std::vector<std::int64_t>& shape,
                             const std::vector<T>& entries) {
    std::string bytes = io::npy_header(type, shape);
    for (const T entry : entries) io::append_bytes(bytes, entry);
    return bytes;
  }

  /// Such as "(2, 1): 5 7", or else the error.
  std::string array_in(std::string_view content, ElementType type) {
    std::string text;
    const std::string error = error_of([&] {
      const Array array = read_array(put("a", content), type);
      text = fmt::format("({}):", fmt::join(array.extents(), ", "));
      for (int i = 0; i < array.size(); ++i) text += fmt::format(" {}", value_at(array, i));
    });
    return error == "no error" ? text : error;
  }
};

TEST_F(NpyArray, HasAnyNumberOfDimensions) {
  EXPECT_EQ(array_in(file_of<float>("<f4", {}, {2.5}), f32), "(): 2.5");
  EXPECT_EQ(array_in(file_of<float>("<f4", {2}, {1, -2}), f32), "(2): 1 -2");
  EXPECT_EQ(array_in(file_of<double>("<f8", {3, 0, 2}, {}), f32), "(3, 0, 2):");
  EXPECT_EQ(array_in(file_of<int>("<i4", {1, 2, 1, 1, 1}, {5, 7}), i32), "(1, 2, 1, 1, 1): 5 7");
}

TEST_F(NpyArray, ConvertsTypeAndByteOrder) {
  EXPECT_EQ(array_in(file_of<int>("<i4", {1}, {-3}), f32), "(1): -3");
  EXPECT_EQ(array_in(file_of<float>("<f4", {1}, {-3}), i32), "(1): -3");
  EXPECT_EQ(array_in(file_of<int>(">i4", {1}, {0x07000000}), i32), "(1): 7");
  EXPECT_EQ(array_in(file_of<std::int64_t>("<i8", {1}, {4294967295}), u32), "(1): 4294967295");
  EXPECT_EQ(array_in(file_of<double>("<f8", {2}, {INFINITY, NAN}), f32), "(2): inf nan");
}

TEST_F(NpyArray, TurnsFortranOrderIntoRowMajor) {
  std::string file = file_of<float>("<f4", {2, 3, 2}, {0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11});
  file.replace(file.find("False"), 5, "True ");
  EXPECT_EQ(array_in(file, f32), "(2, 3, 2): 0 1 2 3 4 5 6 7 8 9 10 11");
}

TEST_F(NpyArray, RefusesValuesThatDoNotFit) {
  const auto holding = [](double value) { return file_of<double>("<f8", {1}, {value}); };
  EXPECT_EQ(array_in(holding(0.5), i32), "InputError a: the entry 0.5 does not fit int32");
  EXPECT_TRUE(holds(array_in(holding(2147483648.0), i32), "does not fit int32"));
  EXPECT_TRUE(holds(array_in(holding(NAN), i32), "does not fit int32"));
  EXPECT_TRUE(holds(array_in(holding(-1), u32), "does not fit uint32"));
  EXPECT_TRUE(holds(array_in(holding(1e39), f32), "does not fit float32"));
}

TEST_F(NpyArray, DoesNotTrustTheHeader) {
  EXPECT_EQ(array_in("1,2,3\n", f32), "InputError a: not a .npy file");
  EXPECT_TRUE(holds(array_in(file_of<float>("<f4", {3}, {1, 2}), f32), "promises 3 entries"));
  // The product of these sides is 0 in 64 bits.
  const std::string wrapping = file_of<float>("<f4", {1 << 16, 1 << 16, 1 << 16, 1 << 16}, {});
  EXPECT_TRUE(holds(array_in(wrapping, f32), "but 0 bytes follow"));
}

TEST_F(NpyArray, ReadsBackWhatItWrites) {
  std::vector<std::uint32_t> words(std::size_t{7} * 100'003);
  std::iota(words.begin(), words.end(), 0);
  write_array(find_destination(path("a")), Array({7, 100'003}, words));
  for (const ElementType type : {u32, i32}) {
    const Array array = read_array(path("a"), type);
    ASSERT_EQ(array.extents(), (Extents{7, 100'003}));
    const auto* const first = static_cast<const std::uint32_t*>(array.data());
    EXPECT_EQ(std::vector(first, first + array.size()), words);
  }
}

TEST_F(NpyArray, LeavesNoFileWhenStopped) {
  const std::stop_source source;
  source.request_stop();
  EXPECT_THROW(write_array(find_destination(path("a")), Array({1}, std::vector{1U}), 1,
                           {.stop = source.get_token()}),
               Cancelled);
  EXPECT_EQ(listing(), "");
}

}  // namespace
}  // namespace runnel::file_tests
