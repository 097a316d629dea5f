// edges-bin, dense-u8 and .npy.
#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <limits>

#include "io/scratch_folder.hpp"

namespace runnel::file_tests {
namespace {

template <typename T>
std::string bytes_of(std::initializer_list<T> values, bool big_endian = false) {
  std::string bytes;
  for (const T& value : values) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    if (big_endian) std::reverse(bytes.end() - sizeof value, bytes.end());
  }
  return bytes;
}

class BinaryGraph : public ScratchFolder {};

TEST_F(BinaryGraph, KnowsEachFormatByItsSize) {
  EXPECT_EQ(read(bytes_of({3, 2, 0, 1, -7, 2, 0, 0})), "0 1 2: 0>1=-7 2>0=0");
  EXPECT_EQ(read(bytes_of({2}) + bytes_of<std::uint8_t>({9, 0, 255, 9})), "0 1: 0>1=0 1>0=255");
  EXPECT_EQ(read(bytes_of({0, 0})), ":");
}

TEST_F(BinaryGraph, PrefersEdgesWhereBothSizesFit) {
  EXPECT_EQ(read_graph(put("g", bytes_of({4, 1, 0, 3, 5}))).record.format, GraphFormat::edges_bin);
  EXPECT_EQ(read_graph(put("g", bytes_of({4, 1, 0, 4, 5}))).record.format, GraphFormat::dense_u8);
}

TEST_F(BinaryGraph, RefusesDamage) {
  const ReadOptions edges{.format = GraphFormat::edges_bin};
  const ReadOptions dense{.format = GraphFormat::dense_u8};
  EXPECT_EQ(read(bytes_of({3, 1, 0, 3, 5})),
            "InputError g: edge 1 joins 0 and 3, but the vertices are 0 to 2");
  EXPECT_TRUE(holds(read(bytes_of({3, 2, 0, 1, 5})), "it may be cut short"));
  EXPECT_TRUE(holds(read(bytes_of({3, 2000000000}), edges), "takes 24000000008 bytes"));
  EXPECT_TRUE(holds(read(bytes_of({3, -1}), edges), "negative"));
  EXPECT_TRUE(holds(read("abc", edges), "too short"));
  EXPECT_TRUE(holds(read(bytes_of({-1, 0}), dense), "but the file has 8"));
  EXPECT_TRUE(holds(read("abc", dense), "too short"));
}

class Npy : public ScratchFolder {
 protected:
  static std::string file_of(std::string_view type, std::string_view shape, std::string_view data,
                             bool fortran = false) {
    const std::string header = fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': ({})}}\n",
                                           type, fortran ? "True" : "False", shape);
    return std::string("\x93NUMPY\2\0", 8) + bytes_of({static_cast<int>(header.size())}) + header +
           std::string(data);
  }

  std::string matrix_in(const std::string& content) {
    std::string matrix;
    const std::string error =
        error_of([&] { matrix = describe(read_matrix(put("m", content)).matrix); });
    return matrix.empty() ? error : matrix;
  }

  template <typename T>
  void expect_every_layout(std::string_view code, T last) {
    for (const bool big : {false, true}) {
      const std::string type = fmt::format("'{}{}'", big ? '>' : '<', code);
      const std::string data = bytes_of<T>({1, 2, 3, 4, 5, last}, big);
      const auto value = static_cast<double>(last);
      EXPECT_EQ(matrix_in(file_of(type, "2, 3", data)), fmt::format("1 2 3 / 4 5 {}", value))
          << type;
      EXPECT_EQ(matrix_in(file_of(type, "2, 3", data, true)), fmt::format("1 3 5 / 2 4 {}", value))
          << type;
    }
  }
};

TEST_F(Npy, ReadsEveryTypeAndOrder) {
  expect_every_layout<std::int8_t>("i1", -100);
  expect_every_layout<std::uint8_t>("u1", 200);
  expect_every_layout<std::int16_t>("i2", -30000);
  expect_every_layout<std::uint16_t>("u2", 60000);
  expect_every_layout<std::int32_t>("i4", -2000000001);
  expect_every_layout<std::uint32_t>("u4", 4000000001);
  expect_every_layout<std::int64_t>("i8", -9007199254740992);
  expect_every_layout<std::uint64_t>("u8", 1ULL << 63U);
  expect_every_layout<float>("f4", 0.1F);
  expect_every_layout<double>("f8", 0.1);
  EXPECT_EQ(matrix_in(file_of("'|b1'", "1, 2", bytes_of<char>({0, 1}))), "0 1");
  EXPECT_EQ(
      matrix_in(file_of("'<f2'", "1, 4", bytes_of<std::uint16_t>({0x3E00, 0xC000, 1, 0x7C00}))),
      "1.5 -2 5.960464477539063e-08 inf");
}

TEST_F(Npy, IsAGraphWhenSquare) {
  const std::string file = file_of("'<i4'", "2, 2", bytes_of({0, 3, 0, 0}));
  EXPECT_TRUE(holds(read(file), "[zero edge] [zero none]"));
  EXPECT_EQ(read(file, {.direction = Direction::undirected, .zero = Zero::none}),
            "0 1: 0>1=3 1>0=3");
  EXPECT_TRUE(holds(read(file_of("'<i4'", "1, 2", bytes_of({0, 3}))), "this is 1 x 2"));
}

TEST_F(Npy, RefusesWhatItCannotReadExactly) {
  const std::string one = bytes_of({1.0});
  EXPECT_EQ(matrix_in(file_of("'<f8'", "1, 2",
                              bytes_of({1.0, std::numeric_limits<double>::quiet_NaN()}))),
            "InputError m: the entry at [0, 1] is nan");
  EXPECT_TRUE(holds(matrix_in(file_of("'<i8'", "1, 1", bytes_of({(1LL << 53) + 1}))), "too large"));
  EXPECT_TRUE(holds(matrix_in(file_of("'<u8'", "1, 1", bytes_of({~0ULL}))), "too large"));
  EXPECT_TRUE(holds(matrix_in(file_of("'<c8'", "1, 1", one)), "UnsupportedError"));
  EXPECT_TRUE(holds(matrix_in(file_of("[('a', '<f8')]", "1, 1", one)), "UnsupportedError"));
  EXPECT_TRUE(holds(matrix_in(file_of("'<f8'", "1,", one)), "this array has 1"));
  EXPECT_TRUE(holds(matrix_in(file_of("'<f8'", "-1, 1", one)), "no valid shape"));
  EXPECT_TRUE(holds(matrix_in(file_of("'<f8'", "2000000000, 2000000000", one)), "8 bytes follow"));
}

TEST_F(Npy, RefusesEveryTruncation) {
  const std::string file = file_of("'<f8'", "1, 1", bytes_of({1.0}));
  for (std::size_t size = 6; size < file.size(); ++size) {
    EXPECT_TRUE(holds(matrix_in(file.substr(0, size)), "InputError")) << size;
  }
}

}  // namespace
}  // namespace runnel::file_tests
