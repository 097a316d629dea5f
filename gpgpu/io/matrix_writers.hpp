// A writer for each format of matrix. The options' labels have been checked against the shape.
#pragma once

#include "io/output_file.hpp"
#include "runnel/io.hpp"

namespace runnel::detail::io {

void write_npy(OutputFile& file, const Matrix& matrix, const WriteOptions& options);
void write_int32(OutputFile& file, const Matrix& matrix, const WriteOptions& options);
void write_csv(OutputFile& file, const Matrix& matrix, const WriteOptions& options);
void write_long_csv(OutputFile& file, const Matrix& matrix, const WriteOptions& options);

}  // namespace runnel::detail::io
