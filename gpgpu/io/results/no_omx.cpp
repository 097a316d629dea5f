// In place of omx.cpp, for a build without HDF5.
#include "io/results/matrix_writers.hpp"

namespace runnel::detail::io {

constexpr const char* without_hdf5 = "OMX needs HDF5, which this build has left out";

TablesWriter omx_writer(OutputFile& /*file*/, MatrixShape /*shape*/,
                        const std::vector<std::string>& /*names*/,
                        const WriteOptions& /*options*/) {
  throw UnsupportedError(without_hdf5, {{"output-format", "npz"}});
}

MatrixFile read_omx(const InputFile& file, std::string_view /*name*/) {
  file.refuse(without_hdf5);
}

}  // namespace runnel::detail::io
