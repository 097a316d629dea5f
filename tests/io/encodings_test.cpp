#include <fmt/core.h>
// gzip, text in other encodings than UTF-8, and normal forms.
#include <zlib.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <random>
#include <tuple>

#include "core/unicode.hpp"
#include "io/bytes/binary.hpp"
#include "io/bytes/npy.hpp"
#include "io/scratch_folder.hpp"
#include "runnel/io.hpp"
#include "runnel/match_io.hpp"

namespace runnel::file_tests {
namespace {

/// Code units as bytes, in either order.
template <typename Unit>
std::string units_as_bytes(std::basic_string_view<Unit> text, bool big_endian) {
  std::string bytes;
  for (const Unit unit : text) {
    for (std::size_t byte = 0; byte < sizeof(Unit); ++byte) {
      bytes += static_cast<char>(unit >> (8 * (big_endian ? sizeof(Unit) - 1 - byte : byte)));
    }
  }
  return bytes;
}

std::string utf16(std::u16string_view text, bool big_endian = false) {
  return units_as_bytes(text, big_endian);
}

class Encodings : public ScratchFolder {
 protected:
  std::string gzipped(std::string_view content) {
    gzFile file = gzopen(path("packed").c_str(), "wb");
    gzwrite(file, content.data(), static_cast<unsigned>(content.size()));
    gzclose(file);
    return content_of("packed");
  }
};

TEST_F(Encodings, WideTextNeedsItsMarkOrItsName) {
  constexpr std::u16string_view narrower = u"\uFEFF東京,Köln𝄞,2\r\n";
  constexpr std::u32string_view wider = U"\uFEFF東京,Köln𝄞,2\r\n";
  const char* const expected = "東京 Köln𝄞: 東京>Köln𝄞=2";
  for (const bool big_endian : {false, true}) {
    for (const auto& [name, mark, bytes] :
         {std::tuple(std::string("utf-16"), 2, utf16(narrower, big_endian)),
          {"utf_32_", 4, units_as_bytes(wider, big_endian)}}) {
      EXPECT_EQ(read(bytes), expected);
      EXPECT_EQ(read(bytes, {.encoding = "cp1251"}), expected);
      EXPECT_EQ(read(bytes.substr(mark), {.encoding = name + (big_endian ? "be" : "le")}),
                expected);
      EXPECT_TRUE(holds(read(bytes.substr(mark)), "g:1: with a NUL byte"));
      EXPECT_TRUE(holds(read(bytes.substr(mark)), "[encoding NAME]"));
    }
  }
}

TEST_F(Encodings, Utf32OfTheSizeOfBinaryEdgesIsText) {
  // As edges-bin, the mark would count the vertices and the first letter the edges.
  std::u32string text = U"\uFEFFa,b,2\n#";
  text.resize(2 + 3 * 'a', ' ');
  EXPECT_EQ(read(units_as_bytes<char32_t>(text, false)), "a b: a>b=2");
}

TEST_F(Encodings, ACountSpelledLikeAByteOrderMarkIsACount) {
  std::string bytes;
  for (const std::int32_t word : {0xFEFF, 1, 0, 1, 5}) detail::io::append_bytes(bytes, word);
  EXPECT_EQ(read_graph(put("g", bytes)).graph.vertex_count(), 65'279);
}

TEST_F(Encodings, OtherBytesNeedAName) {
  const std::string text = "a;b;1\r\xCF\xF1\xEA\xEE\xE2;b;2\r";
  EXPECT_TRUE(holds(read(text), R"(InputError g:2: "\xcf\xf1\xea\xee\xe2" is not UTF-8)"));
  EXPECT_TRUE(holds(read(text), "[encoding NAME]"));
  EXPECT_EQ(read(text, {.encoding = "cp1251"}), "a b Псков: a>b=1 Псков>b=2");
  EXPECT_EQ(read("K\xF6ln,b,2", {.encoding = "latin-1"}), "Köln b: Köln>b=2");
  EXPECT_EQ(read("Köln,b,2", {.encoding = "utf-8-sig"}), "Köln b: Köln>b=2");
  // The converter holds this last letter back, in case an accent follows.
  EXPECT_EQ(read("from,to\na,\xE0", {.encoding = "cp1255"}), "a א: a>א=1");
  EXPECT_TRUE(holds(read("a,b,1\n", {.encoding = "cp0"}), "there is no encoding \"cp0\""));
}

TEST_F(Encodings, XmlIsWhatItDeclares) {
  const auto xml = [](const std::string& encoding, const std::string& id) {
    return "<?xml version='1.0' encoding = '" + encoding + "'?><graphml><graph><node id='" + id +
           "'/></graph></graphml>";
  };
  EXPECT_EQ(read(xml("ISO-8859-1", "K\xF6ln")), "Köln:");
  EXPECT_EQ(read(xml("windows-1251", "\xCF\xF1")), "Пс:");
  EXPECT_EQ(read(xml("utf-16", "Köln")), "Köln:");
  EXPECT_TRUE(holds(read(xml("UTF-8", "K\xF6ln")), "is not UTF-8"));
  EXPECT_EQ(read(xml("UTF-8", "K\xF6ln"), {.encoding = "cp1252"}), "Köln:");
}

TEST_F(Encodings, DamagedTextIsAnErrorWhereverItLies) {
  using namespace std::string_literals;
  // A NUL, a stray byte, one cut short, an overlong form, a surrogate, and one past the last.
  for (const std::string& bad :
       {"\0"s, "\x81"s, "\xE6\x9D"s, "\xC0\xAF"s, "\xED\xA0\x80"s, "\xF4\x90\x80\x80"s}) {
    for (std::size_t padding = 5000; padding < 5009; ++padding) {
      const std::string top = "Köln,b,1\n#" + std::string(padding, '-') + "\n# ";
      EXPECT_TRUE(holds(read(top + bad), "InputError g:3: "));
      EXPECT_TRUE(holds(read(top + bad + "\nb,c,22222222\n"), "[encoding NAME]"));
    }
  }
  EXPECT_TRUE(
      holds(read("a,b,1\n\x81,b,2\n", {.encoding = "cp1252"}), "g:2: the text is not cp1252"));
  EXPECT_TRUE(holds(read(utf16(u"\uFEFFa,b,1\nb,c,2") + "5"), "g:2: the file is cut short"));
  // The mark overrules any name, so none is suggested.
  EXPECT_EQ(read(utf16(u"\uFEFFa,b,1\n\xD800,c,2")),
            "InputError g:2: the text is not UTF-16; save the file as UTF-8");
  EXPECT_EQ(error_of([&] { std::ignore = read_descriptors(put("d", "# \xE9\n1,2\n")); }),
            R"(InputError d:1: "\xe9" is not UTF-8; save the file as UTF-8)");
}

TEST_F(Encodings, NormalFormsAreOneLabel) {
  const std::string expected = "a Köln b: a>Köln=1 Köln>b=2";
  EXPECT_EQ(read("a,Köln,1\nKo\u0308ln,b,2\n"), expected);
  EXPECT_EQ(read(utf16(u"\uFEFFa,Ko\u0308ln,1\nKöln,b,2\n")), expected);
  EXPECT_EQ(read("<graphml><graph edgedefault='directed'><node id='a'/><node id='Ko&#776;ln'/>"
                 "<edge source='a' target='Ko&#776;ln'/></graph></graphml>"),
            "a Köln: a>Köln=1");
  EXPECT_EQ(read("from,to,länge,x\na,b,1,2\n", {.weight_column = "la\u0308nge"}), "a b: a>b=1");

  const Graph graph = read_graph(put("g", "a,Ko\u0308ln,1\n")).graph;
  EXPECT_EQ(graph.find("Köln"), 1);
  EXPECT_EQ(graph.find("Ko\u0308ln"), 1);
  EXPECT_EQ(read_vertex_list(put("list", "Ko\u0308ln\nKöln\n"), graph, {}).vertices,
            (std::vector<std::int64_t>{1, 1}));
}

TEST(Composing, JoinsALetterAndItsAccentWhereverTheyLie) {
  for (std::size_t before = 1015; before < 1030; ++before) {
    const std::string start(before, 'x');
    EXPECT_EQ(detail::composed(fmt::format("{0}o\u0308\u1112\u1161\u11AB.{0}", start)),
              fmt::format("{0}\u00F6\uD55C.{0}", start));
    EXPECT_FALSE(detail::compose(start + "\u00F6\uD55C").changed);
    EXPECT_EQ(detail::compose(start + "\u00F6\xF6").valid_bytes, before + 2);
  }
}

TEST_F(Encodings, AreCheckedToTheEndOfALargeFile) {
  std::string rows = "from,to\n";
  for (int row = 0; row < 200'000; ++row) rows += "Köln,\u0416\n";
  EXPECT_EQ(read(rows + "Ko\u0308ln,\uFFFD\n"), "Köln \u0416 \uFFFD: Köln>\u0416=1 Köln>\uFFFD=1");
  for (const char* bad : {"\xF6", "\xED\xA0\x80", "\xC0\x80", "\xF4\x90\x80\x80", "\xD0"}) {
    EXPECT_TRUE(holds(read(fmt::format("{}Köln,{}", rows, bad)), "g:200002:"));
  }
}

TEST(Composing, TakesLinearTimeOnAPileOfMarks) {
  std::string text = "x";
  for (int count = 0; count < 500'000; ++count) text += "\u0301\u0323";
  EXPECT_EQ(detail::composed(text).size(), text.size());
}

TEST_F(Encodings, HoldForEveryKindOfFile) {
  const std::string table = gzipped(utf16(u"\uFEFF5;6,5\r7;8\r"));
  EXPECT_EQ(describe(read_matrix(put("m", table)).matrix), "5 6.5 / 7 8");
  EXPECT_EQ(read_descriptors(path("m")).descriptors.count(), 2);
  EXPECT_EQ(read(utf16(u"\uFEFFp sp 2 1\na 1 2 3\n")), "1 2: 1>2=3");
  const std::string npy = detail::io::npy_header("|u1", {1, 2}) + "\3\4";
  EXPECT_EQ(describe(read_matrix(put("m", gzipped(npy))).matrix), "3 4");
}

TEST_F(Encodings, GzipKeepsTheHintOfTheExtensionWithin) {
  EXPECT_EQ(read(gzipped("2 1\n2\n1\n"), {}, "g.GRAPH.gz"), "1 2: 1>2=1 2>1=1");
  EXPECT_TRUE(holds(read(gzipped("2 2 1\n1 2 1\n"), {}, "g.mtx.gz"), "expected a banner"));
}

TEST_F(Encodings, GzipMayHaveManyMembers) {
  const std::string long_comment = "#" + std::string(1 << 20, '-') + "\n";
  EXPECT_EQ(read(gzipped(long_comment + "a,b,1\nb,") + gzipped("") + gzipped("c,2\n") +
                 std::string(9, '\0')),
            "a b c: a>b=1 b>c=2");
}

TEST_F(Encodings, DamagedGzipIsAnError) {
  const std::string whole = gzipped("a,b,1\nb,c,2\n");
  for (std::size_t size = 9; size < whole.size(); ++size) {
    EXPECT_EQ(read(whole.substr(0, size)), "InputError g: the gzip file is cut short") << size;
  }
  std::string flipped = whole;
  flipped[whole.size() - 8] ^= 1;
  EXPECT_EQ(read(flipped), "InputError g: the gzip file is damaged: incorrect data check");
  EXPECT_TRUE(holds(read(whole + "c,d,3\n"), "the gzip file is damaged"));
}

TEST_F(Encodings, ACountSpelledLikeGzipIsACount) {
  std::string bytes;
  for (const std::int32_t word : {0x088B1F, 1, 0, 1, 5}) detail::io::append_bytes(bytes, word);
  EXPECT_EQ(read_graph(put("g", bytes)).graph.vertex_count(), 559'903);
}

}  // namespace
}  // namespace runnel::file_tests
