#include <fmt/format.h>

#include <cmath>
#include <fstream>

#include "io/bytes/binary.hpp"
#include "io/bytes/npy.hpp"
#include "runnel/match_io.hpp"
#include "scratch_folder.hpp"

namespace runnel::file_tests {
namespace {

namespace io = detail::io;

template <typename T>
std::string packed(std::initializer_list<T> values) {
  std::string bytes;
  for (const T value : values) io::append_bytes(bytes, value);
  return bytes;
}

class DescriptorFiles : public ScratchFolder {
 protected:
  /// Such as "lowe 2: 1 2 @7,8 / 3 4 @5,6", with the dimension and any keypoints; or the error.
  std::string rows_in(std::string_view name, std::string_view content) {
    std::string text;
    const std::string error = error_of([&] {
      const auto [set, keypoints, format] = read_descriptors(put(name, content));
      text = fmt::format("{} {}:", format, set.dimension());
      std::vector<double> values(set.dimension());
      for (std::int64_t row = 0; row < set.count(); ++row) {
        set.read_row(row, values);
        text += fmt::format("{} {}", row == 0 ? "" : " /", fmt::join(values, " "));
        if (!keypoints.empty()) text += fmt::format(" @{},{}", keypoints[row].x, keypoints[row].y);
      }
    });
    return error == "no error" ? text : error;
  }
  std::string table(std::string_view content) { return rows_in("t.csv", content); }
};

TEST_F(DescriptorFiles, NpyMayHaveAnyTypeAndOrder) {
  const auto npy = [&](std::string_view type, const std::string& entries) {
    return rows_in("a", io::npy_header(type, {2, 1}) + entries);
  };
  EXPECT_EQ(npy("|u1", "\x01\xff"), "npy 1: 1 / 255");
  EXPECT_EQ(npy("|i1", "\x01\xff"), "npy 1: 1 / -1");
  EXPECT_EQ(npy("<f2", packed<std::uint16_t>({0x3800, 0xc000})), "npy 1: 0.5 / -2");
  EXPECT_EQ(npy("<f4", packed<float>({0.5, -2})), "npy 1: 0.5 / -2");
  EXPECT_EQ(npy(">f4", packed<int>({0x3f, 0xc0})), "npy 1: 0.5 / -2");
  EXPECT_EQ(npy("<f8", packed<double>({0.1, 1e300})), "npy 1: 0.1 / 1e+300");
  EXPECT_EQ(npy("<i4", packed<int>({16777217, -3})), "npy 1: 16777217 / -3");
  EXPECT_EQ(npy("<i8", packed<std::int64_t>({1, -3})), "npy 1: 1 / -3");

  std::string by_columns = io::npy_header("|u1", {2, 3}) + "\1\2\3\4\5\6";
  by_columns.replace(by_columns.find("False"), 5, "True ");
  EXPECT_EQ(rows_in("a", by_columns), "npy 3: 1 3 5 / 2 4 6");
  EXPECT_TRUE(holds(rows_in("a", io::npy_header("|u1", {2}) + "ab"), "2 dimensions"));
}

TEST_F(DescriptorFiles, RowsOfBytesOrFloatsAreMappedNotCopied) {
  const auto file = put("a.u8bin", packed<int>({1, 1}) + "\5");
  const Descriptors set = read_descriptors(file).descriptors;
  std::fstream(file, std::ios::in | std::ios::out).seekp(8) << '\6';
  EXPECT_EQ(*static_cast<const std::uint8_t*>(set.array().data()), 6);
}

TEST_F(DescriptorFiles, VectorFormatsGoByExtension) {
  const std::string two = packed<int>({2});
  EXPECT_EQ(rows_in("a.bvecs", two + "\1\2" + two + "\3\4"), "bvecs 2: 1 2 / 3 4");
  EXPECT_EQ(rows_in("a.FVECS", two + packed<float>({1.5, -2})), "fvecs 2: 1.5 -2");
  EXPECT_EQ(rows_in("a.u8bin", packed<int>({2, 1}) + "\7\x08"), "u8bin 1: 7 / 8");
  EXPECT_EQ(rows_in("a.fbin", packed<int>({1, 2}) + packed<float>({1.5, -2})), "fbin 2: 1.5 -2");
  EXPECT_TRUE(holds(rows_in("a.dat", two + "\1\2"), "does not end in .fvecs"));
}

TEST_F(DescriptorFiles, BinaryCountsAreNotTrusted) {
  const std::string row = packed<int>({2}) + "\1\2";
  EXPECT_TRUE(holds(rows_in("a.bvecs", row + row.substr(0, 5)), "cut short: row 1"));
  EXPECT_TRUE(holds(rows_in("a.bvecs", row + packed<int>({1}) + "\1" + row), "row 1 (counting"));
  EXPECT_TRUE(holds(rows_in("a.bvecs", row + packed<int>({1}) + "\1"), "its dimension as 1"));
  EXPECT_TRUE(holds(rows_in("a.fvecs", packed<int>({0x7fffffff, 0})), "cut short: row 0"));
  EXPECT_TRUE(holds(rows_in("a.fvecs", packed<int>({-4, 0})), "its dimension as -4"));
  EXPECT_TRUE(holds(rows_in("a.fbin", packed<int>({-1, -1, 0})), "cut short at row 0"));
  EXPECT_TRUE(holds(rows_in("a.u8bin", packed<int>({1, 1}) + "ab"), "but 2 bytes follow"));
  EXPECT_TRUE(holds(rows_in("a.u8bin", packed<int>({5, 0})), "at least one value"));
  EXPECT_TRUE(holds(rows_in("a.u8bin", "abc"), "cut short"));
  EXPECT_TRUE(holds(rows_in("a.npy", "\x93NUMP"), "cut short"));
}

TEST_F(DescriptorFiles, NanAndInfinityAreRefusedWithTheirRow) {
  EXPECT_EQ(rows_in("a.fbin", packed<int>({2, 1}) + packed<float>({1, std::nanf("")})),
            "InputError a.fbin: row 1 (counting from 0) holds a NaN");
  EXPECT_EQ(table("a,b\n5,2\n3,-inf\n"),
            "InputError t.csv:3: row 1 (counting from 0) holds \"-inf\"");
  EXPECT_TRUE(holds(table("nan,nan\n5,2\n"), "t.csv:1: row 0"));
  EXPECT_TRUE(holds(table("1e999,2\n"), "beyond the range"));
  EXPECT_TRUE(holds(rows_in("a.txt", "1 2\n0 0 0 0 NaN 1\n"), "a.txt:2: row 0"));
}

TEST_F(DescriptorFiles, SetsMayBeEmpty) {
  EXPECT_EQ(rows_in("a.npy", io::npy_header("<f8", {0, 128})), "npy 128:");
  EXPECT_EQ(rows_in("a.npy", io::npy_header("<f8", {0})), "npy 0:");
  EXPECT_EQ(rows_in("a.fvecs", ""), "fvecs 0:");
  EXPECT_EQ(rows_in("a.fbin", packed<int>({0, 96})), "fbin 96:");
  EXPECT_EQ(rows_in("a.key", "0 128\n"), "lowe 128:");
  EXPECT_EQ(rows_in("a.txt", "0 128\n"), "colmap 128:");
  EXPECT_EQ(table("a,b,c\n"), "csv 3:");
  EXPECT_EQ(table(""), "csv 0:");
  EXPECT_EQ(rows_in("a.npy", ""), "InputError a.npy: the file is empty");
}

TEST_F(DescriptorFiles, LoweGivesYFirstAndColmapX) {
  EXPECT_EQ(rows_in("a", "2 3\n10 20 1 0\n 1 2\n 3\n30.5 40 1 -1\n 4 5 6\n"),
            "lowe 3: 1 2 3 @20,10 / 4 5 6 @40,30.5");
  EXPECT_EQ(rows_in("a.key", "1 2\n10 20 1 0 1 2"), "lowe 2: 1 2 @20,10");
  EXPECT_EQ(rows_in("a.txt", "1 2\r\n10 20 1 0 1 2\r\n"), "colmap 2: 1 2 @10,20");
  EXPECT_EQ(rows_in("a.txt", "1 2\n7 5\n"), "csv 2: 1 2 / 7 5");
}

TEST_F(DescriptorFiles, FeaturesMustAgreeWithTheirCounts) {
  const std::string feature = "10 20 1 0 1 2\n";
  EXPECT_TRUE(holds(rows_in("a.txt", "999999999999 2\n" + feature), "a.txt:2: the file is cut"));
  EXPECT_TRUE(holds(rows_in("a.txt", "1 2\n" + feature + feature), "a.txt:3: there are more"));
  EXPECT_TRUE(holds(rows_in("a.txt", "2 2\n" + feature + "1 2 3 4 5\n"), "a.txt:3: expected 6"));
  EXPECT_TRUE(holds(rows_in("a.txt", "5 128\n"), "cut short"));
  EXPECT_TRUE(holds(rows_in("a.key", "1 3\n1 2 3 4\n1 2\n"), "a.key:3: the file is cut short"));
  EXPECT_TRUE(holds(rows_in("a.key", "2 2\n1 2 3 4\n1\n1 2 3 4\n1 2\n"), "a.key:4: expected 1"));
  EXPECT_TRUE(holds(rows_in("a.key", feature), "a.key:1: expected the count"));
}

TEST_F(DescriptorFiles, TablesComeAsPeopleSaveThem) {
  for (const char* content : {
           "7,0.1,-3\n4,5,6",
           "# by NumPy\n7.0e0 1e-1 -3\n\n4 5 6\n",
           "Features\nd0;d1;d2\n7;0,1;-3\n4;5;6\n;;\n",
           "7,0.1,-3,\n4,5,6,\n",
           ",0,1,2\n0,7,0.1,-3\n1,4,5,6\n",
           "\"V1\"\t\"V2\"\t\"V3\"\n\"1\"\t7\t0.1\t-3\n\"2\"\t4\t5\t6\n",
           "a,b,c,ID\n7,0.1,-3,1\n4,5,6,2\n",
           "d0,d1,d2,Remarks\n7,0.1,-3,blurred\n4,5,6,\n",
       }) {
    EXPECT_EQ(table(content), "csv 3: 7 0.1 -3 / 4 5 6") << content;
  }
  EXPECT_EQ(table("x,y,size,d0,d1,d2,d3\n8,9,2,1,2,3,4\n"), "csv 4: 1 2 3 4 @8,9");
  EXPECT_EQ(table("x,y\n0,9\n1,9\n2,9\n"), "csv 2: 0 9 / 1 9 / 2 9");
  EXPECT_EQ(table("5\n6\n"), "csv 1: 5 / 6");
}

TEST_F(DescriptorFiles, NumberingIsNeverTakenForValues) {
  EXPECT_TRUE(holds(table("0,5,5\n1,6,7\n2,9,9\n"), "could number the rows"));
  EXPECT_TRUE(holds(table("1,5,5\n2,6,7\n3,9,9\n"), "could number the rows"));
  EXPECT_TRUE(holds(table("0,1,2\n5,6,7\n"), "t.csv:1: this line could number the columns"));
  EXPECT_EQ(table("0.0,1,2\n5,6,7\n"), "csv 3: 0 1 2 / 5 6 7");
  const std::string rest = ",1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n";
  EXPECT_EQ(table("0" + rest + "9" + rest), "csv 16: 9 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15");
  EXPECT_TRUE(holds(table("frame,d0,d1\n4,5,6\n"), "\"frame\" may not belong"));
}

TEST_F(DescriptorFiles, NoRowOfATableIsDropped) {
  EXPECT_TRUE(holds(table("5,6,7\n8,9\n5,5,5\n"), "t.csv:2: expected 3 fields, but found 2"));
  EXPECT_TRUE(holds(table("8,9\n5,6,7\n5,5,5\n"), "t.csv:1: expected 3"));
  EXPECT_TRUE(holds(table("5,6,7\n5,5,5\n8,9,1,2\n"), "t.csv:3: expected 3"));
  EXPECT_TRUE(holds(table("5,6,7\n,,\n5,5,5\n"), "t.csv:2: this row has no values"));
  EXPECT_TRUE(holds(table("5,,7\n5,5,5\n"), "t.csv:1: row 0 (counting from 0) lacks"));
  EXPECT_TRUE(holds(table("#N/A,6,7\n5,5,5\n"), "t.csv:1: this comment"));
  EXPECT_TRUE(holds(table("NA,NA,NA\n5,5,5\n"), "t.csv:1: the value"));
  EXPECT_TRUE(holds(table("x5,6,7\n5,5,5\n"), "t.csv:1: the value \"x5\" is not a number"));
}

TEST_F(DescriptorFiles, NumberedColumnsGoByTheirNumbers) {
  EXPECT_EQ(table("d1,d10,d2\n5,7,6\n"), "csv 3: 5 6 7");
  EXPECT_EQ(table("b2,a1,b1\n5,7,6\n"), "csv 3: 5 7 6");
}

}  // namespace
}  // namespace runnel::file_tests
