#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <thread>

#include "generate/generate.hpp"
#include "io/results/output_file.hpp"
#include "io/scratch_folder.hpp"
#include "runnel/output.hpp"

namespace runnel::file_tests {
namespace {

class Output : public ScratchFolder {
 protected:
  std::string write_to(const std::filesystem::path& file, const WriteOptions& options = {}) {
    return error_of([&] { write_matrix(file, Matrix(1, 1, std::vector<float>{7}), options); });
  }

  const std::string csv_ = ",0\n0,7\n";
};

TEST_F(Output, AppearsOnlyOnCommit) {
  for (const auto temporary : {OutputFile::Temporary::nameless, OutputFile::Temporary::named}) {
    put("out", "old");
    OutputFile(find_destination(path("out")), temporary).append("abandoned");
    EXPECT_EQ(listing(), "out");

    OutputFile file(find_destination(path("out")), temporary);
    file.append("new");
    EXPECT_EQ(content_of("out"), "old");
    file.commit();
    EXPECT_EQ(content_of("out"), "new");
    EXPECT_EQ(listing(), "out");
  }
}

TEST_F(Output, CanBeDiscardedFromOutside) {
  OutputFile file(find_destination(path("out")), OutputFile::Temporary::named);
  EXPECT_NE(listing(), "");
  discard_unfinished_outputs();
  EXPECT_THROW(file.commit(), OutputError);
  EXPECT_EQ(listing(), "");
}

TEST_F(Output, NeverReplacesAnInput) {
  const WriteOptions options{.labels = {{"a"}, {"a"}}, .inputs = {put("d.labels.txt", "input")}};
  std::filesystem::create_symlink("d.labels.txt", path("soft.csv"));
  std::filesystem::create_hard_link(path("d.labels.txt"), path("hard.csv"));
  for (const char* name : {"soft.csv", "hard.csv", "d.npy"}) {
    EXPECT_TRUE(holds(write_to(path(name), options), "would replace the input d.labels.txt"));
    EXPECT_THROW(check_matrix_output(path(name), options), InputError);
  }
  EXPECT_EQ(content_of("d.labels.txt"), "input");
  EXPECT_EQ(listing(), "d.labels.txt hard.csv soft.csv");
}

TEST_F(Output, ThreadsThatRaceLeaveAMatrixWithItsOwnLabels) {
  for (int round = 0; round < 10; ++round) {
    std::vector<std::jthread> writers;
    for (const float value : {1.0F, 2.0F, 3.0F}) {
      writers.emplace_back([this, value] {
        const std::vector<std::string> label{fmt::format("{}", value)};
        EXPECT_NO_THROW(write_matrix(path("d.npy"), Matrix(1, 1, std::vector{value}),
                                     {.labels = {label, label}}));
      });
    }
    writers.clear();
    EXPECT_EQ(describe(read_matrix(path("d.npy")).matrix) + "\n", content_of("d.labels.txt"));
    EXPECT_EQ(listing(), "d.labels.txt d.npy");
  }
}

TEST_F(Output, FollowsLinksAndKeepsPermissions) {
  using std::filesystem::perms;
  std::filesystem::create_symlink("real", path("link.csv"));
  EXPECT_EQ(write_to(path("link.csv")), "no error");
  std::filesystem::permissions(path("real"), perms::owner_all);
  EXPECT_EQ(write_to(path("link.csv")), "no error");
  EXPECT_TRUE(std::filesystem::is_symlink(path("link.csv")));
  EXPECT_EQ(std::filesystem::status(path("real")).permissions(), perms::owner_all);
  EXPECT_EQ(content_of("real"), csv_);
}

TEST_F(Output, GoesStraightThroughAPipe) {
  const Matrix matrix = detail::random_matrix(700, 1009, {}, 1);
  ASSERT_EQ(::mkfifo(path("pipe.bin").c_str(), S_IRWXU), 0);
  std::string received;
  std::jthread reader([&] { received = content_of("pipe.bin"); });
  write_matrix(path("pipe.bin"), matrix);
  reader.join();
  write_matrix(path("file.bin"), matrix);
  EXPECT_TRUE(received == content_of("file.bin"));
  EXPECT_TRUE(std::filesystem::is_fifo(path("pipe.bin")));
}

TEST_F(Output, AddsToAnOpenDescriptor) {
  const detail::io::Descriptor log(::open(put("log", "before\n").c_str(), O_WRONLY | O_APPEND));
  EXPECT_EQ(write_to(fmt::format("/dev/fd/{}", log.get()), {.format = MatrixFormat::csv}),
            "no error");
  EXPECT_EQ(content_of("log"), "before\n" + csv_);
}

TEST_F(Output, ReportsWhatCannotBeWritten) {
  EXPECT_EQ(write_to(path("none/d.csv")),
            "OutputError cannot write none/d.csv: No such file or directory");
  std::filesystem::create_directory(path("folder.csv"));
  EXPECT_TRUE(holds(write_to(path("folder.csv")), "Is a directory"));
  std::filesystem::create_symlink("loop.csv", path("loop.csv"));
  EXPECT_TRUE(holds(write_to(path("loop.csv")), "OutputError"));
  EXPECT_TRUE(holds(write_to("/dev/full", {.format = MatrixFormat::npy}), "No space left"));
  EXPECT_THROW(check_matrix_output(path("none/d.csv"), {}), OutputError);
}

TEST_F(Output, KeepsTheOlderFileWhenThereIsNoRoom) {
  put("d.npy", "old");
  const Matrix vast = detail::random_matrix(100'000'000, 100'000'000, {}, 1);
  EXPECT_THROW(write_matrix(path("d.npy"), vast), OutputError);
  EXPECT_EQ(content_of("d.npy"), "old");
}

TEST_F(Output, KeepsTheOlderFileAtTheLimitOnFileSize) {
  rlimit usual{};
  ASSERT_EQ(::getrlimit(RLIMIT_FSIZE, &usual), 0);
  for (const char* name : {"d.csv", "d.npy"}) {
    put(name, "old");
    const rlimit small{.rlim_cur = 1000, .rlim_max = usual.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &small);
    const std::string error =
        error_of([&] { write_matrix(path(name), detail::random_matrix(99, 99, {}, 1)); });
    ::setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_EQ(error, fmt::format("OutputError cannot write {}: File too large", name));
    EXPECT_EQ(content_of(name), "old");
  }
  EXPECT_EQ(listing(), "d.csv d.npy");
}

TEST_F(Output, LeavesNothingWhenStopped) {
  std::stop_source stop;
  const Monitor monitor{[&](std::string_view, double) { stop.request_stop(); }, stop.get_token()};
  EXPECT_EQ(write_to(path("d.npy"), {.labels = {{"a"}, {"a"}}, .monitor = monitor}),
            "Cancelled interrupted");
  EXPECT_EQ(listing(), "");
}

}  // namespace
}  // namespace runnel::file_tests
