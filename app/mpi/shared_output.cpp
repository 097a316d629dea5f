#include "mpi/shared_output.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "io/bytes/npy.hpp"
#include "io/results/matrix_writers.hpp"
#include "runnel/error.hpp"

namespace runnel::mpi {

namespace io = detail::io;

SharedOutput::SharedOutput(Cluster& cluster, std::string path, MatrixFormat format,
                           std::vector<std::filesystem::path> inputs, const Graph& graph,
                           bool is_float64)
    : cluster_(cluster),
      graph_(graph),
      destination_{.name = std::move(path)},
      format_(format),
      is_float64_(is_float64),
      row_bytes_(graph.vertex_count() * (format == MatrixFormat::npy && is_float64 ? 8 : 4)),
      files_(std::move(inputs)) {
  const std::int64_t n = graph.vertex_count();
  const std::string header =
      format == MatrixFormat::npy ? io::npy_header(is_float64 ? "<f8" : "<f4", {n, n}) : "";
  header_bytes_ = std::ssize(header);

  if (cluster.is_first()) hidden_ = &files_.open(destination_.name);
  const std::string name = cluster.broadcast(
      cluster.is_first() ? detail::io::name_for_sharing(hidden_->destination()).string() : "");
  io::adopt_shared_output(name);
  cluster.barrier();  // Whichever rank is killed from here on, the others can remove the file.
  if (cluster.is_first()) create(name, header);
  cluster.barrier();

  const io::Descriptor file(::open(name.c_str(), O_WRONLY | O_CLOEXEC));
  if (!file.is_open()) {
    destination_.fail(io::system_reason() + "; its folder must be one that all nodes share");
  }
  // ROMIO takes whatever stands before a colon for the name of a file system.
  const std::string plain_name =
      name.find(':') == std::string::npos ? name : "/proc/self/fd/" + std::to_string(file.get());
  const auto lock = cluster.turn();
  errno = 0;
  check(MPI_File_open(MPI_COMM_SELF, plain_name.c_str(), MPI_MODE_WRONLY, MPI_INFO_NULL, &file_));
}

void SharedOutput::create(const std::string& name, const std::string& header) {
  const std::int64_t n = graph_.vertex_count();
  OutputFile& file = *hidden_;
  file.share(name);  // First, since it may free the room of an abandoned file.
  files_.expect(file, static_cast<double>(n) * static_cast<double>(row_bytes_));
  file.append(header);
  file.extend(n * row_bytes_);
  if (::fdatasync(file.descriptor()) != 0) destination_.fail(io::system_reason());
}

void SharedOutput::encode(std::int64_t row, std::span<const double> distances, char* bytes) const {
  if (format_ == MatrixFormat::npy) {
    io::store_npy_row(distances, is_float64_, bytes);
  } else {
    io::store_int32_row(destination_.name, row, distances, is_float64_, bytes);
  }
}

void SharedOutput::write(std::int64_t first_row, std::span<const char> bytes) {
  constexpr std::size_t most_bytes = 1 << 30;
  MPI_Offset offset = header_bytes_ + first_row * row_bytes_;
  const auto lock = cluster_.turn();
  while (!bytes.empty()) {
    MPI_Status status;
    int written = 0;
    errno = 0;
    check(MPI_File_write_at(file_, offset, bytes.data(),
                            static_cast<int>(std::min(bytes.size(), most_bytes)), MPI_BYTE,
                            &status));
    // Open MPI may call a failed write a success, of no bytes.
    check(MPI_Get_count(&status, MPI_BYTE, &written));
    if (written <= 0) check(MPI_ERR_IO);
    offset += written;
    bytes = bytes.subspan(written);
  }
}

void SharedOutput::close() {
  {
    const auto lock = cluster_.turn();
    errno = 0;
    check(MPI_File_sync(file_));
    check(MPI_File_close(&file_));
  }
  cluster_.barrier();
  if (hidden_ == nullptr) return;
  files_.add_labels(*hidden_, format_ == MatrixFormat::npy ? labels_of(graph_) : MatrixLabels(),
                    false);
}

void SharedOutput::commit() {
  files_.commit();
}

void SharedOutput::check(int code) const {
  if (code == MPI_SUCCESS) return;
  // MPI's reason is seldom more than "input/output error", so prefer what the system told it.
  constexpr std::array telling{ENOSPC, EDQUOT, EFBIG, EIO, EACCES, EROFS, ESTALE};
  destination_.fail(std::ranges::count(telling, errno) > 0 ? io::system_reason()
                                                           : mpi_reason(code));
}

}  // namespace runnel::mpi
