#include "io/results/array.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "io/bytes/binary.hpp"
#include "io/bytes/npy.hpp"
#include "scratch_folder.hpp"

namespace runnel::file_tests {
namespace {

namespace io = detail::io;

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
  std::string array_in(std::string_view content, char kind) {
    std::string text;
    const std::string error = error_of([&] {
      const io::WordArray array = io::read_array(put("a", content), kind);
      text = fmt::format("({}):", fmt::join(array.shape, ", "));
      for (const auto word : array.words) text += fmt::format(" {}", io::from_word(word, kind));
    });
    return error == "no error" ? text : error;
  }
};

TEST_F(NpyArray, HasAnyNumberOfDimensions) {
  EXPECT_EQ(array_in(file_of<float>("<f4", {}, {2.5}), 'f'), "(): 2.5");
  EXPECT_EQ(array_in(file_of<float>("<f4", {2}, {1, -2}), 'f'), "(2): 1 -2");
  EXPECT_EQ(array_in(file_of<double>("<f8", {3, 0, 2}, {}), 'f'), "(3, 0, 2):");
  EXPECT_EQ(array_in(file_of<int>("<i4", {1, 2, 1, 1, 1}, {5, 7}), 'i'), "(1, 2, 1, 1, 1): 5 7");
}

TEST_F(NpyArray, ConvertsTypeAndByteOrder) {
  EXPECT_EQ(array_in(file_of<int>("<i4", {1}, {-3}), 'f'), "(1): -3");
  EXPECT_EQ(array_in(file_of<float>("<f4", {1}, {-3}), 'i'), "(1): -3");
  EXPECT_EQ(array_in(file_of<int>(">i4", {1}, {0x07000000}), 'i'), "(1): 7");
  EXPECT_EQ(array_in(file_of<std::int64_t>("<i8", {1}, {4294967295}), 'u'), "(1): 4294967295");
  EXPECT_EQ(array_in(file_of<double>("<f8", {2}, {INFINITY, NAN}), 'f'), "(2): inf nan");
}

TEST_F(NpyArray, TurnsFortranOrderIntoRowMajor) {
  std::string file = file_of<float>("<f4", {2, 3, 2}, {0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11});
  file.replace(file.find("False"), 5, "True ");
  EXPECT_EQ(array_in(file, 'f'), "(2, 3, 2): 0 1 2 3 4 5 6 7 8 9 10 11");
}

TEST_F(NpyArray, RefusesValuesThatDoNotFit) {
  const auto holding = [](double value) { return file_of<double>("<f8", {1}, {value}); };
  EXPECT_EQ(array_in(holding(0.5), 'i'), "InputError a: the entry 0.5 does not fit int32");
  EXPECT_TRUE(holds(array_in(holding(2147483648.0), 'i'), "does not fit int32"));
  EXPECT_TRUE(holds(array_in(holding(NAN), 'i'), "does not fit int32"));
  EXPECT_TRUE(holds(array_in(holding(-1), 'u'), "does not fit uint32"));
  EXPECT_TRUE(holds(array_in(holding(1e39), 'f'), "does not fit float32"));
}

TEST_F(NpyArray, DoesNotTrustTheHeader) {
  EXPECT_EQ(array_in("1,2,3\n", 'f'), "InputError a: not a .npy file");
  EXPECT_TRUE(holds(array_in(file_of<float>("<f4", {3}, {1, 2}), 'f'), "promises 3 entries"));
  // The product of these sides is 0 in 64 bits.
  const std::string wrapping = file_of<float>("<f4", {1 << 16, 1 << 16, 1 << 16, 1 << 16}, {});
  EXPECT_TRUE(holds(array_in(wrapping, 'f'), "but 0 bytes follow"));
}

TEST_F(NpyArray, ReadsBackWhatItWrites) {
  std::vector<std::uint32_t> words(std::size_t{7} * 100'003);
  std::iota(words.begin(), words.end(), 0);
  io::write_array(find_destination(path("a")), io::make_array({7, 100'003}, 'u', words));
  for (const char kind : {'u', 'i'}) {
    const io::WordArray array = io::read_array(path("a"), kind);
    EXPECT_EQ(array.shape, (std::vector<std::int64_t>{7, 100'003}));
    EXPECT_EQ(std::vector(array.words.begin(), array.words.end()), words);
  }
}

TEST_F(NpyArray, LeavesNoFileWhenStopped) {
  const std::stop_source source;
  source.request_stop();
  EXPECT_THROW(io::write_array(find_destination(path("a")), io::make_array({1}, 'u', {1}), 1,
                               {.stop = source.get_token()}),
               Cancelled);
  EXPECT_EQ(listing(), "");
}

}  // namespace
}  // namespace runnel::file_tests
