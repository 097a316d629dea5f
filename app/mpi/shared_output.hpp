#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "mpi/cluster.hpp"
#include "runnel/io.hpp"
#include "runnel/output.hpp"

namespace runnel::mpi {

/// A matrix in a binary file, which all ranks fill and which appears whole or not at all.
///
/// Rank 0 makes the file under a hidden name, and gives it the true one once every rank has written
/// its rows, flushed them and closed it. Each rank opens the file by itself: it writes long runs
/// that need no help from the others, and an open that fails on one node holds up none of them.
class SharedOutput {
 public:
  /// All ranks call it. `format` is npy or int32. The graph must outlive it.
  SharedOutput(Cluster& cluster, std::string path, MatrixFormat format,
               std::vector<std::filesystem::path> inputs, const Graph& graph, bool is_float64);
  SharedOutput(const SharedOutput&) = delete;
  SharedOutput& operator=(const SharedOutput&) = delete;

  [[nodiscard]] std::int64_t row_bytes() const { return row_bytes_; }
  /// Turns a row into the file's bytes. Any thread may call it.
  void encode(std::int64_t row, std::span<const double> distances, char* bytes) const;
  void write(std::int64_t first_row, std::span<const char> bytes);

  /// All ranks call it. It adds the file of labels. Unless commit() follows, both files are removed
  /// with this object.
  void close();
  void commit();

 private:
  void create(const std::string& name, const std::string& header);
  /// Throws OutputError unless `code` is MPI_SUCCESS.
  void check(int code) const;

  Cluster& cluster_;
  const Graph& graph_;
  Destination destination_;  ///< Only its name, for errors.
  MatrixFormat format_;
  bool is_float64_;
  std::int64_t header_bytes_ = 0;
  std::int64_t row_bytes_;
  OutputSet files_;               ///< Empty but on rank 0.
  OutputFile* hidden_ = nullptr;  ///< Null but on rank 0.
  MPI_File file_ = MPI_FILE_NULL;
};

}  // namespace runnel::mpi
