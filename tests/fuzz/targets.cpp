#include "fuzz/targets.hpp"

#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <stdexcept>

#include "io/bytes/file_descriptor.hpp"
#include "runnel/error.hpp"
#include "runnel/io.hpp"
#include "runnel/match_io.hpp"

namespace runnel::fuzz {
namespace {

using detail::io::Descriptor;

/// A few bytes can declare billions of vertices or empty rows, so only the first are checked.
constexpr std::int64_t most_checked = 32;

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(std::string("expected that ") + promise);
}

ReadOptions options_of(const Input& input) {
  const auto has = [&](int bit) { return (input.choices >> bit & 1) != 0; };
  ReadOptions options{.threads = 1};
  if (has(0)) options.direction = Direction::undirected;
  if (has(1)) options.duplicates = Duplicates::sum;
  if (has(2)) options.weight_column = "3";
  options.unweighted = has(3);
  if (has(2) && has(1)) options.kept_columns = {"3"};
  if (has(3) && has(1)) options.direction_column = "3";
  if (has(2) && has(0)) options.decimal = DecimalMark::comma;
  options.zero = static_cast<Zero>((input.choices >> 4 & 3) % 3);
  options.first_line = static_cast<FirstLine>(input.choices >> 6);
  // Each zone that paths must avoid takes memory, so millions would pass the fuzzer's limit.
  const auto is_digit = [](char letter, char) { return letter >= '0' && letter <= '9'; };
  options.through_zones = !std::ranges::search_n(input.content, 7, '0', is_digit).empty();
  return options;
}

void check_graph(const Input& input) {
  const ReadOptions options = options_of(input);
  const GraphFile file = read_graph(input.path, options);
  const Graph& graph = file.graph;
  const std::int64_t n = graph.vertex_count();
  require(file.positions.empty() || std::ssize(file.positions) == n, "all or none are placed");
  require(file.zones >= 0 && file.zones <= n, "zones are vertices");
  require(file.record.skipped_lines >= 0, "skipped lines are a count");
  for (const LinkColumn& column : file.links.columns) {
    require(column.values.size() == file.links.links.size(), "each link has a kept value");
  }
  for (std::int64_t vertex = 0; vertex < std::min(n, most_checked); ++vertex) {
    require(graph.find(graph.label(vertex)) == vertex, "a label finds its vertex");
    std::int64_t previous = -1;
    for (const Edge& arc : graph.edges_from(vertex)) {
      require(arc.source == vertex && arc.target > previous && arc.target < n, "arcs are in order");
      require(std::isfinite(arc.weight), "weights are finite");
      previous = arc.target;
    }
  }
}

/// A pipe can be read only once, so it gets no preview.
void check_previewed_graph(const Input& input) {
  if (input.is_pipe) return check_graph(input);
  const GraphPreview preview = preview_graph_file(input.path, options_of(input));
  for (const std::vector<std::string>& row : preview.rows) {
    require(row.size() == preview.rows.front().size(), "a preview's rows have one width");
  }
  check_graph(input);
}

void check_operand(const Input& input) {
  const Matrix matrix = read_matrix(input.path).matrix;
  for (std::int64_t row = 0; row < std::min(matrix.rows(), most_checked); ++row) {
    for (std::int64_t column = 0; column < std::min(matrix.columns(), most_checked); ++column) {
      require(matrix.at(row, column) > -std::numeric_limits<double>::infinity(),
              "no entry is NaN or -inf");
    }
  }
}

/// The choice of a first line, which a matrix has no use for, makes it an operand instead.
void check_matrix(const Input& input) {
  if (options_of(input).first_line != FirstLine::automatic) return check_operand(input);
  check_graph(input);
}

const Graph& four_places() {
  static const Graph graph(4, {}, {.labels = {"1", "2", "3", "Bonn"}});
  return graph;
}

/// A .csv holds pairs, and any other file single labels.
void check_list(const Input& input) {
  const std::size_t width = std::filesystem::path(input.path).extension() == ".csv" ? 2 : 1;
  const auto list = read_vertex_list(input.path, four_places(), {width});
  require(!list.vertices.empty() && list.vertices.size() % width == 0, "every line is whole");
  for (const std::int64_t vertex : list.vertices) {
    require(vertex >= 0 && vertex < four_places().vertex_count(), "each is a vertex");
  }
}

void check_positions(const Input& input) {
  const Graph& graph = four_places();
  const PositionsFile file = read_positions(input.path, graph);
  const auto is_placed = [](Position at) { return std::isfinite(at.x) && std::isfinite(at.y); };
  require(std::ssize(file.positions) == graph.vertex_count(), "each vertex has a position");
  require(file.placed > 0 && std::ranges::count_if(file.positions, is_placed) == file.placed,
          "the placed vertices are counted");
}

void check_descriptors(const Input& input) {
  const DescriptorFile file = read_descriptors(input.path);
  const std::int64_t count = file.descriptors.count();
  require(file.keypoints.empty() || std::ssize(file.keypoints) == count, "all or none are placed");
  std::vector<double> values(count > 0 ? file.descriptors.dimension() : 0);
  for (std::int64_t row = 0; row < std::min(count, most_checked); ++row) {
    file.descriptors.read_row(row, values);
    for (const double value : values) require(std::isfinite(value), "values are finite");
  }
}

template <typename T>
std::string packed(std::initializer_list<T> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

std::string npy_seed(const std::string& type, const std::string& order, const std::string& data,
                     const std::string& shape = "2, 2") {
  const std::string header =
      "{'descr': '" + type + "', 'fortran_order': " + order + ", 'shape': (" + shape + "), }\n";
  return "\x93NUMPY" + packed<std::uint16_t>({1, static_cast<std::uint16_t>(header.size())}) +
         header + data;
}

std::string gzip_seed(std::string text, int level) {
  std::string bytes(text.size() + 64, '\0');
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(text.data()),
                  .avail_in = static_cast<uInt>(text.size()),
                  .next_out = reinterpret_cast<Bytef*>(bytes.data()),
                  .avail_out = static_cast<uInt>(bytes.size())};
  constexpr int gzip_window = 16 + MAX_WBITS;
  deflateInit2(&stream, level, Z_DEFLATED, gzip_window, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY);
  deflate(&stream, Z_FINISH);
  bytes.resize(stream.total_out);
  deflateEnd(&stream);
  return bytes;
}

std::vector<Seed> binary_seeds() {
  return {{".bin", packed({3, 2, 0, 1, 5, 1, 2, -7})},
          {".u8", packed({2}) + "\1\2\3\4"},
          {".npy", npy_seed("<f4", "False", packed({0.F, 1.5F, 2.F, 0.F}))},
          {".npy", npy_seed("<i8", "False", packed<std::int64_t>({0, 1, 2, 0}))},
          {".npy", npy_seed(">f2", "True", packed<std::int16_t>({0, 60, 64, 0}))}};
}

std::vector<Seed> counted_seeds() {
  return {{".mtx", "%%MatrixMarket matrix coordinate real general\n% x\n3 3 2\n1 2 .5\n3 1 2e1\n"},
          {".mtx", "%%MatrixMarket matrix array integer symmetric\n2 2\n0\n4\n0\n"},
          {".gr", "c roads\np sp 3 2\na 1 2 7\na 2 3 -1\n"},
          {".gr", "p edge 3 2\ne 1 2\ne 2 3\n"},
          {".graph", "% x\n3 2 11 1\n9 2 5\n9 1 5 3 6\n9 2 6\n"},
          {".txt", "4 2\n2\n1 3\n2\n\n"},
          {".tntp",
           "<NUMBER OF ZONES> 1\n<NUMBER OF NODES> 3\n<FIRST THRU NODE> 2\n<NUMBER OF LINKS> 2\n"
           "<END OF METADATA>\n~\tinit_node\tterm_node\tfftt\t;\n\t1\t2\t0.5\t;\n\t2\t3\t4\t;\n"},
          {".tntp",
           "<NUMBER OF NODES> 2\n<NUMBER OF LINKS> 2\n~\tfrom\tto\tcapacity\tlength\tfftt\n"
           "\t1\t2\t\t3\t4\t5;\n\t2\t1\t2\t3\t4\t5;\n"}};
}

std::vector<Seed> graphml_seeds() {
  return {{".graphml",
           "<graphml><key id='w' for='edge' attr.name='weight'><default>1</default></key>"
           "<key id='x' for='node' attr.name='x'/><key id='y' for='node' attr.name='y'/>"
           "<graph edgedefault='directed'><node id='a'><data key='x'>1</data><data key='y'>2</data>"
           "</node><edge source='a' target='a' directed='false'><data key='w'>2.5</data></edge>"
           "</graph></graphml>"},
          {".graphml",
           "<?xml version='1.0'?><graphml><key id='n' for='node' attr.name='name'/>"
           "<graph edgedefault='undirected'><node id='1'><data key='n'>a</data><graph>"
           "<node id='2'><data key='n'>b</data></node></graph></node>"
           "<edge source='1' target='2'/></graph></graphml>"}};
}

std::vector<Seed> gml_seeds() {
  return {
      {".gml",
       "Creator \"Gephi\"\n# x\ngraph [ directed 1\nnode [ id 0 label \"K&#246;ln\" graphics [ x 1 "
       "y 2.5 ] ]\nnode [ id 1 label \"b\" graphics [ x 3 y 4 ] ]\n"
       "edge [ source 0 target 1 directed 0 value 2.5 ] ]\n"},
      {".txt",
       "graph\n[\nnode [ id 1 name \"a\" x 1 y 2 ] edge [ source 1 target 1 weight NP.INT64(2) "
       "a [ b 1 ] c 1 c 2 ] ]"}};
}

std::vector<Seed> networkx_seeds() {
  return {
      {".edgelist", "# x\n0 1 {'weight': 4, 'a': [1, {2: '}'}]}\n1 2 {'weight': np.float64(.5)}\n"},
      {".csv", "Le Mans,Köln,{'length': '2', 'g': <LINE (0 1,...>, \"it's\": None}\n"},
      {".txt", "(0, 1) (0, 2) {}\n(0, 2) frozenset({1}) {}\n"}};
}

std::vector<Seed> pajek_seeds() {
  return {
      {".net",
       "% x\n*Vertices 2\n1 \"a b\" .1 .2 .5\n2 c&#34; .3 .4 ellipse\n*Arcs :1 \"r\"\n1 2 2.5 c "
       "Red\n"
       "*Edges 1\n1: 2 1\n"},
      {".net", "*vertices 3\n*Arcslist\n1 2 -3\n*Edgeslist\n2 3\n*Matrix\n0 1 0\n0 0\n2\n3 0 0\n"},
      {".paj", "*Network n\n*Vertices 3 1\n*Matrix\n1 2\n*Partition p\n*Vertices 3\n1\n2\n2\n"}};
}

/// A checksum would stop nearly every change that the fuzzer makes to an archive, so it changes the
/// members instead. They lie in a fixed order, with this between them.
constexpr std::string_view between_members = "\xFE\xFE";

std::string zip_of(std::string_view members) {
  std::string entries;
  std::string directory;
  std::uint16_t count = 0;
  for (std::string name :
       {"format", "shape", "data", "indices", "indptr", "offsets", "row", "col"}) {
    const std::string_view member = members.substr(0, members.find(between_members));
    members.remove_prefix(std::min(members.size(), member.size() + between_members.size()));
    if (member.empty()) continue;
    name += ".npy";
    const auto size = static_cast<std::uint32_t>(member.size());
    const auto sum =
        static_cast<std::uint32_t>(crc32(0, reinterpret_cast<const Bytef*>(member.data()), size));
    const std::string fields = packed<std::uint16_t>({20, 0, 0, 0, 0}) + packed({sum, size, size}) +
                               packed({static_cast<std::uint32_t>(name.size())});
    directory.append("PK\1\2\24\3").append(fields).append(10, '\0');
    directory.append(packed({static_cast<std::uint32_t>(entries.size())})).append(name);
    entries.append("PK\3\4").append(fields).append(name).append(member);
    ++count;
  }
  return entries + directory + "PK\5\6" + packed<std::uint16_t>({0, 0, count, count}) +
         packed({static_cast<int>(directory.size()), static_cast<int>(entries.size())}) +
         std::string(2, '\0');
}

std::vector<Seed> npz_seeds() {
  const auto list = [](const std::string& bytes) {
    return npy_seed("|i1", "False", bytes, std::to_string(bytes.size()) + ",");
  };
  const auto seed = [&](const std::string& format, std::initializer_list<std::string> members) {
    std::string content = npy_seed("|S3", "False", format, "");
    content.append(between_members).append(list("\2\2"));
    for (const std::string& member : members) content.append(between_members).append(member);
    return Seed{".npz", content};
  };
  const std::string ends = list({0, 1});
  const Seed csr = seed(
      "csr", {npy_seed("<f4", "False", packed({1.5F, 2.F}), "2,"), list({1, 0}), list({0, 1, 2})});
  return {csr,
          seed("bsr", {npy_seed("|u1", "True", "abcd", "1, 2, 2"), list({'\0'}), ends}),
          seed("dia", {npy_seed("|u1", "False", "abcd"), "", "", ends}),
          seed("coo", {list("ab"), "", "", "", ends, list({1, 1})}),
          {".npz", zip_of(csr.content)}};
}

std::vector<Seed> edge_list_seeds() {
  return {{".csv", "Depot links\nFrom;To;Distance\nKöln;\"Bonn; Mitte\";27,5\nMainz;Köln;14,25\n"},
          {".csv", "Source,Target,Type,Weight\r\na,b,Directed,1\r\nb,c,Undirected,inf\r\n"},
          {".txt", "# Undirected graph\n# FromNodeId\tToNodeId\n10\t2\n2\t7\n"},
          {".csv", "a_node,b_node,direction,time_ab,time_ba\n1,2,0,3,4\n2,3.0,-1,,5\n"},
          {".csv", "u,v,oneway,cost,reverse_cost\n1,2,False,3,-1\n2,1,-1,2,6\n"},
          {".txt", "\"V1\" \"V2\" \"V3\"\n\"1\" \"a\" \"b\" 1.250\n\"2\" \"b\" \"NA\" 3.5\n"},
          {".txt", "% sym\n4 2\n1 2 0.5\n2 3 1e3\n"}};
}

std::vector<Seed> matrix_seeds() {
  return {{".csv", ",a,'=b\na,0,1.5\n'=b,inf,0\n"},
          {".csv", "Times\n0;1,5;\n2;0;3\n4;5;0\n"},
          {".txt", "0 1 2 3\n4 0 5 6\n7 8 0 9\n1 2 inf 0\n"}};
}

std::vector<Seed> encoding_seeds() {
  return {{".csv.gz", gzip_seed("a,b,1\nb,c,2\n", 0) + gzip_seed("c,a,3\nc,a,3\nc,a,3\n", 9)},
          {".csv", packed<char16_t>({0xFEFF, u'東', ',', 0xD834, 0xDD1E, ',', '2', '\r', '\n'})},
          {".csv", packed<char32_t>({0xFEFF, 'a', ' ', U'ö', ' ', '2', '\n'})},
          {".csv", "Ko\u0308ln,\u1112\u1161\u11AB,2\r"},
          {".graphml",
           "<?xml version='1.0' encoding='cp1252'?><graphml><graph><node "
           "id='K\xF6ln'/></graph></graphml>"},
          {".csv", "\xEF\xBB\xBFKöln,東,2\n"}};
}

std::vector<Seed> position_seeds() {
  return {{".co", "c x\np aux sp co 2\nv 1 -73 40\nv 2 -74 41\n"},
          {".tntp", "Node\tX\tY\t;\n1\t5\t6\t;\n2\t7\t8\t;\n"},
          {".csv", "name;lat;lon\nBonn;50,7;7,1\nUlm;48,4;9,9\n"},
          {".txt", "1 0.5 2\n3 4 5\n"}};
}

std::vector<Seed> list_seeds() {
  return {{".txt", "# stops\n1\n\n\"Bonn\"\n"}, {".csv", "from;to\r\n1;Bonn\r\n3;2\r\n"}};
}

std::vector<Seed> descriptor_seeds() {
  return {{".fvecs", packed({2}) + packed({1.F, 2.F}) + packed({2}) + packed({3.F, 4.F})},
          {".bvecs", packed({2}) + "ab" + packed({2}) + "cd"},
          {".fbin", packed({1, 2}) + packed({1.F, 2.F})},
          {".u8bin", packed({2, 2}) + "abcd"},
          {".npy", npy_seed("<i2", "True", "abcdefgh")},
          {".key", "2 3\n1.5 2 3 0.1\n7 8\n9\n4 5 6 0.2\n1 2 3\n"},
          {".txt", "2 2\n1.5 2 3 0.1 7 8\n4 5 6 0.2 1 2\n"},
          {".csv", "id,x,y,size,d0,d1\na,1,2,3,4.5,6\nb,7,8,9,10,11\n"},
          {".csv", "5;2,5\n3;4\n"}};
}

/// Gives names, with extensions, to files that lie only in memory.
class LinkFolder {
 public:
  LinkFolder() { require(::mkdtemp(folder_.data()) != nullptr, "a folder can be made"); }
  LinkFolder(const LinkFolder&) = delete;
  LinkFolder& operator=(const LinkFolder&) = delete;
  ~LinkFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  [[nodiscard]] std::string link_to(const Descriptor& file, const std::string& extension) const {
    const std::string number = std::to_string(file.get());
    std::string link = folder_ + "/" + number + extension;
    require(::symlink(("/proc/self/fd/" + number).c_str(), link.c_str()) == 0 || errno == EEXIST,
            "a link can be made");
    return link;
  }

 private:
  std::string folder_ = std::filesystem::temp_directory_path() / "runnel-fuzz-XXXXXX";
};

/// A file is mapped, where the address sanitizer cannot see its end. A pipe is read onto the heap,
/// where it can.
Descriptor holding(std::string_view content, bool as_pipe) {
  std::array ends{-1, -1};
  if (as_pipe) {
    require(::pipe(ends.data()) == 0, "a pipe can be made");
  } else {
    ends[0] = ::memfd_create("input", 0);
    ends[1] = ::dup(ends[0]);
  }
  const Descriptor writer(ends[1]);
  require(::write(writer.get(), content.data(), content.size()) == std::ssize(content),
          "the input can be written");
  return Descriptor(ends[0]);
}

void check_npz(const Input& input) {
  if (input.content.starts_with("PK")) return check_graph(input);
  const Descriptor file = holding(zip_of(input.content), false);
  check_graph({"/proc/self/fd/" + std::to_string(file.get()), {}, false, input.choices});
}

}  // namespace

const std::vector<Target>& targets() {
  static const std::vector<Target> all{{"binary", check_matrix, binary_seeds()},
                                       {"counted", check_previewed_graph, counted_seeds()},
                                       {"graphml", check_previewed_graph, graphml_seeds()},
                                       {"gml", check_previewed_graph, gml_seeds()},
                                       {"networkx", check_previewed_graph, networkx_seeds()},
                                       {"pajek", check_previewed_graph, pajek_seeds()},
                                       {"npz", check_npz, npz_seeds()},
                                       {"edges", check_previewed_graph, edge_list_seeds()},
                                       {"matrix", check_matrix, matrix_seeds()},
                                       {"encodings", check_graph, encoding_seeds()},
                                       {"positions", check_positions, position_seeds()},
                                       {"lists", check_list, list_seeds()},
                                       {"descriptors", check_descriptors, descriptor_seeds()}};
  return all;
}

std::string seed_bytes(const Target& target, std::size_t seed, bool as_pipe) {
  return std::string{static_cast<char>(as_pipe ? 0x80 | seed : seed), '\0'} +
         target.seeds.at(seed).content;
}

std::string feed(const Target& target, std::string_view bytes) {
  if (bytes.size() < 2) return "there is no file";
  static const LinkFolder links;
  const std::string& extension = target.seeds[(bytes[0] & 0x7F) % target.seeds.size()].extension;
  const std::string_view content = bytes.substr(2);
  const bool is_pipe = (bytes[0] & 0x80) != 0 && content.size() <= PIPE_BUF;
  const Descriptor file = holding(content, is_pipe);
  try {
    target.read(
        {links.link_to(file, extension), content, is_pipe, static_cast<std::uint8_t>(bytes[1])});
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

}  // namespace runnel::fuzz

// libFuzzer's entry points. RUNNEL_FUZZ_TARGET names the target, and its seeds are written into the
// folder RUNNEL_FUZZ_SEEDS. With no target, the program lists them.
namespace {
const runnel::fuzz::Target* fuzzed_target = nullptr;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  const auto& all = runnel::fuzz::targets();
  const char* const name = std::getenv("RUNNEL_FUZZ_TARGET");
  const auto found =
      std::ranges::find(all, name == nullptr ? "" : name, &runnel::fuzz::Target::name);
  if (found == all.end()) {
    if (name != nullptr) std::printf("There is no target %s. These are the targets:\n", name);
    for (const auto& target : all) std::puts(std::string(target.name).c_str());
    std::exit(name == nullptr ? 0 : 2);
  }
  fuzzed_target = &*found;
  // At its limit on processor time, ask the fuzzer to stop and report.
  std::signal(SIGXCPU, [](int) { std::raise(SIGUSR1); });
  const char* const folder = std::getenv("RUNNEL_FUZZ_SEEDS");
  for (std::size_t file = 0; folder != nullptr && file < 2 * found->seeds.size(); ++file) {
    std::ofstream(std::string(folder) + "/seed-" + std::to_string(file), std::ios::binary)
        << seed_bytes(*found, file / 2, file % 2 == 1);
  }
  return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  feed(*fuzzed_target, {reinterpret_cast<const char*>(data), size});
  return 0;
}
