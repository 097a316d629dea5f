// Inputs that change while they are mapped, and the host program's own handling of SIGBUS.
#include <csignal>
#include <fstream>
#include <tuple>

#include "generate/generate.hpp"
#include "io/scratch_folder.hpp"
#include "runnel/match_io.hpp"

namespace runnel::file_tests {
namespace {

class MappedInput : public ScratchFolder {
 protected:
  Matrix mapped_matrix() {
    write_matrix(path("m.npy"), detail::random_matrix(100, 100, {}, 1));
    return read_matrix(path("m.npy")).matrix;
  }

  void cut(std::string_view name, std::uintmax_t bytes) {
    std::filesystem::resize_file(path(name), file_size(path(name)) - bytes);
  }

  static std::string changed(const std::string& name) {
    return "InputError " + name + ": the file was cut short or changed while it was in use";
  }
};

TEST_F(MappedInput, AMatrixThatIsCutAnywhereIsAnError) {
  for (const std::uintmax_t bytes : {1, 300, 5000, 40128}) {
    const Matrix matrix = mapped_matrix();
    cut("m.npy", bytes);
    EXPECT_EQ(error_of([&] { std::ignore = matrix.at(99, 99); }), changed("m.npy")) << bytes;
  }
}

TEST_F(MappedInput, AMatrixThatIsWrittenOverIsAnError) {
  const Matrix matrix = mapped_matrix();
  const std::string content = content_of("m.npy");
  const auto written = last_write_time(path("m.npy"));
  std::ofstream(path("m.npy"), std::ios::binary) << content;
  last_write_time(path("m.npy"), written + std::chrono::milliseconds(1));  // Clocks are coarse.
  EXPECT_EQ(error_of([&] { std::ignore = describe(matrix); }), changed("m.npy"));
}

TEST_F(MappedInput, AMatrixOutlivesItsName) {
  const Matrix matrix = mapped_matrix();
  const std::string before = describe(matrix);
  write_matrix(path("m.npy"), Matrix());
  EXPECT_EQ(describe(matrix), before);
}

TEST_F(MappedInput, TextThatIsCutWhileItIsReadIsAnError) {
  std::string text;
  for (int line = 0; line < 1'000'000; ++line) text += "1,2,3\n";
  put("g.csv", text);
  const auto cut_halfway = [&](std::string_view, double done) {
    if (done > 0 && done < 1) std::filesystem::resize_file(path("g.csv"), 60'000);
  };
  EXPECT_EQ(error_of([&] { std::ignore = read_graph(path("g.csv"), {.monitor = {cut_halfway}}); }),
            changed("g.csv"));
}

TEST_F(MappedInput, DescriptorsThatAreCutAreAnError) {
  detail::write_descriptors(path("d.npy"), {.count = 100, .bytes = true});
  const Descriptors set = read_descriptors(path("d.npy")).descriptors;
  cut("d.npy", 9000);
  Context context({Backend::cpu});
  EXPECT_EQ(error_of([&] { std::ignore = match(context, set, set); }), changed("d.npy"));
  std::vector<double> row(set.dimension());
  EXPECT_EQ(error_of([&] { set.read_row(99, row); }), changed("d.npy"));
}

volatile std::sig_atomic_t host_signals = 0;

void count_host_signal(int /*signal*/) {
  host_signals = host_signals + 1;
}

TEST_F(MappedInput, TheHostKeepsItsSignalsAndGetsItsHandlerBack) {
  host_signals = 0;
  struct sigaction usual{};
  ::sigaction(SIGBUS, nullptr, &usual);
  std::signal(SIGBUS, count_host_signal);
  {
    const Matrix matrix = mapped_matrix();
    std::raise(SIGBUS);
    EXPECT_EQ(host_signals, 1);
    cut("m.npy", 30'000);
    EXPECT_THROW(std::ignore = matrix.at(99, 99), InputError);
    EXPECT_EQ(host_signals, 1);
  }
  struct sigaction after{};
  ::sigaction(SIGBUS, &usual, &after);
  EXPECT_EQ(after.sa_handler, &count_host_signal);
}

}  // namespace
}  // namespace runnel::file_tests
