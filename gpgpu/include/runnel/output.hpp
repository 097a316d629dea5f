// Files that appear whole or not at all, and never in the place of an input. docs/formats.md gives
// the rules.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <list>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runnel/io.hpp"

namespace runnel {

namespace detail::io {
struct NamedOutput;
}

/// Where a path leads once its symbolic links are followed.
struct Destination {
  std::string name;  ///< As the user gave it.
  std::filesystem::path path;
  bool is_stream = false;  ///< A pipe, a device or an open descriptor, which cannot be replaced.
  std::vector<std::filesystem::path> inputs;  ///< Which its files of labels must spare too.

  /// Throws OutputError.
  [[noreturn]] void fail(std::string_view cause) const;
  /// Throws OutputError unless a file of this size fits, beside other files that are still to come.
  void check_room(double bytes, double other_bytes = 0) const;
};

/// Throws OutputError if the path cannot be written, and InputError if it is one of `inputs`.
[[nodiscard]] Destination locate_destination(const std::filesystem::path& output,
                                             std::span<const std::filesystem::path> inputs = {});

/// For an output that has no labels. Also throws InputError if the file that it replaces has some
/// that Runnel may not remove.
[[nodiscard]] Destination find_destination(const std::filesystem::path& output,
                                           std::span<const std::filesystem::path> inputs = {});

/// What the writers write to. It belongs to an OutputSet.
class OutputFile;

/// The files of one run. None takes its name until commit(), when all are complete. Pipes, devices
/// and "-", which is standard output, are written straight through.
class OutputSet {
 public:
  /// No output may replace one of `inputs`.
  explicit OutputSet(std::vector<std::filesystem::path> inputs = {});
  OutputSet(const OutputSet&) = delete;
  OutputSet& operator=(const OutputSet&) = delete;
  ~OutputSet();

  /// Throws as locate_destination does, and InputError if the path leads to another output.
  [[nodiscard]] OutputFile& open(const std::filesystem::path& path);
  /// Notes that a file is going to take this many more bytes, and throws OutputError if its file
  /// system has no room for those together with the others'.
  void expect(const OutputFile& file, double bytes);
  /// Adds the files of labels that go beside a .npy. Throws InputError if they, or the old result's
  /// removal, would cost the user a file.
  void add_labels(const OutputFile& npy, const MatrixLabels& labels, bool is_subset);
  void commit();

 private:
  OutputFile& add_file(const std::filesystem::path& path);

  std::vector<std::filesystem::path> inputs_;
  std::list<OutputFile> files_;
  std::vector<detail::io::NamedOutput> named_;
  std::map<std::uint64_t, double> expected_bytes_;  ///< By device.
};

/// Removes the temporary files of all unfinished outputs, which can then no longer be finished.
/// For a thread that is about to end the process; it takes a lock, so not for a signal handler.
void discard_unfinished_outputs() noexcept;

/// Writes the file whole or not at all. Throws as find_destination does.
void write_text(const std::filesystem::path& path, std::string_view text);

/// Writes a network whose graph has been prepared, for read_graph.
void write_prepared(OutputFile& file, const GraphFile& network, const Monitor& monitor = {});

// Matrices, a few rows at a time.

/// The format that the extension names, in any letter case, or else `automatic`.
[[nodiscard]] MatrixFormat matrix_format_of(const std::filesystem::path& path);

/// Writes the next rows of a matrix, the first of which is row `first` of the whole. It must be
/// given every row in order, and be called at least once. Before that it has written nothing.
using PartWriter = std::function<void(std::int64_t first, const Matrix& rows)>;

struct MatrixShape {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  bool is_subset = false;  ///< Each side has a file of labels, even if the two are the same.
};

/// `format`, or else the one that the extension names. Throws InputError if there is neither.
[[nodiscard]] MatrixFormat settle_format(const std::filesystem::path& path, MatrixFormat format);

/// Starts to write a matrix to a file of `outputs`, in a format that has been settled.
[[nodiscard]] PartWriter start_matrix(OutputSet& outputs, OutputFile& file, MatrixShape shape,
                                      const WriteOptions& options);

/// The same for several matrices of one shape: the distances, and then one for each further name.
using TablesWriter = std::function<void(std::int64_t first, std::span<const Matrix> tables)>;

/// Throws UnsupportedError if there are further names, unless the format is long, npz or omx. A
/// name that the format uses for something else, such as "distance", gets "_along" added.
[[nodiscard]] TablesWriter start_tables(OutputSet& outputs, OutputFile& file, MatrixShape shape,
                                        std::span<const std::string> further_names,
                                        const WriteOptions& options);

/// Throws what write_matrix would throw about this path, format and labels, and writes nothing.
void check_matrix_output(const std::filesystem::path& path, const WriteOptions& options);

// Pictures.

struct Image {
  std::int64_t width = 0;
  std::int64_t height = 0;
  int channels = 3;                  ///< 3 for RGB, 4 for RGBA.
  std::vector<std::uint8_t> pixels;  ///< Rows from the top down, with nothing between them.
};

/// Writes the file whole or not at all. Throws InputError for an image that is empty or whose
/// pixels do not fit its size, and OutputError.
void write_png(const std::filesystem::path& path, const Image& image, const Monitor& monitor = {});
/// Leaves the file for the caller to commit, so that several can appear together.
void write_png(OutputFile& file, const Image& image, const Monitor& monitor = {});

}  // namespace runnel
