// Complete graphs, matrices, descriptors and streams of 4x4 matrices. Each entry is a hash of the
// seed and its position, so nothing is stored and any thread can make any part.
#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <span>

#include "core/matrix_source.hpp"
#include "generate/generate.hpp"
#include "generate/random.hpp"
#include "io/bytes/binary.hpp"
#include "io/bytes/npy.hpp"
#include "io/graphs/graph_writer.hpp"
#include "io/results/row_writer.hpp"

namespace runnel::detail {
namespace {

enum class Pattern { plain, zero_diagonal, symmetric_zero_diagonal };

class HashedSource final : public MatrixSource {
 public:
  HashedSource(std::int64_t rows, std::int64_t columns, const WeightScale& scale,
               std::uint64_t seed, Pattern pattern)
      : MatrixSource(rows, columns, scale.needs_float64()),
        scale_(scale),
        random_(seed),
        pattern_(pattern) {}

  void read(std::int64_t row, std::int64_t first_column, std::span<double> values) const override {
    const WeightScale scale = scale_;  // A copy cannot alias `values`, so it stays in registers.
    const bool symmetric = pattern_ == Pattern::symmetric_zero_diagonal;
    std::int64_t column = first_column;
    for (double& value : values) {
      const bool mirrored = symmetric && column < row;
      value = scale.from_bits(
          random_.at(mirrored ? column * columns() + row : row * columns() + column));
      ++column;
    }
    if (pattern_ != Pattern::plain && row >= first_column && row < column)
      values[row - first_column] = 0;
  }

 private:
  WeightScale scale_;
  RandomSequence random_;
  Pattern pattern_;
};

/// Writes a .npy, calling fill(row, bytes) for each index of its first axis.
void write_array(const std::filesystem::path& path, std::string_view header, const io::RowJob& job,
                 const std::function<void(std::int64_t, char*)>& fill) {
  OutputFile file(find_destination(path));
  file.append(header);
  io::write_fixed_rows(file, job, [&](std::int64_t first, std::int64_t last, char* bytes) {
    for (std::int64_t row = first; row < last; ++row)
      fill(row, bytes + (row - first) * job.row_bytes);
  });
  file.commit();
}

constexpr std::int64_t float_bytes = sizeof(float);

}  // namespace

Graph complete_graph(const GraphRecipe& recipe) {
  check_graph_size(recipe.vertices, 0);  // It is read a row at a time.
  const Pattern pattern =
      recipe.directed ? Pattern::zero_diagonal : Pattern::symmetric_zero_diagonal;
  const Matrix weights(std::make_shared<HashedSource>(
      recipe.vertices, recipe.vertices, WeightScale(recipe.weights), recipe.seed, pattern));
  return Graph(weights, {.directed = recipe.directed});
}

Matrix random_matrix(std::int64_t rows, std::int64_t columns, const WeightRange& values,
                     std::uint64_t seed) {
  check_count("rows", rows);
  check_count("columns", columns);
  return Matrix(
      std::make_shared<HashedSource>(rows, columns, WeightScale(values), seed, Pattern::plain));
}

std::vector<double> sample_weights(const WeightRange& values, std::uint64_t seed) {
  std::vector<double> sample(1000);
  random_matrix(1, std::ssize(sample), values, seed).read_row(0, sample);
  return sample;
}

void write_random_matrix(const std::filesystem::path& path, std::int64_t rows, std::int64_t columns,
                         const WeightRange& values, std::uint64_t seed,
                         const WriteOptions& options) {
  const Matrix matrix = random_matrix(rows, columns, values, seed);
  if (matrix_format_of(path) == MatrixFormat::csv) {
    find_destination(path).check_room(
        static_cast<double>(rows * columns) *
        least_text_bytes(sample_weights(values, seed), matrix.is_float64()));
  }
  write_matrix(path, matrix, options);
}

void write_descriptors(const std::filesystem::path& path, const DescriptorRecipe& recipe,
                       const Monitor& monitor) {
  check_count("descriptors", recipe.count);
  check_count("dimensions", recipe.dimension, 1);
  const std::int64_t dimension = recipe.dimension;
  const RandomSequence random(recipe.seed);
  const auto fill_bytes = [&](std::int64_t row, char* bytes) {
    for (std::int64_t i = 0; i < dimension; ++i) {
      io::store(bytes + i, static_cast<std::uint8_t>(random.at(row * dimension + i)));
    }
  };
  const auto fill_floats = [&](std::int64_t row, char* bytes) {
    // Never zero, so that neither is the sum.
    const auto value = [&](std::int64_t i) {
      return 1 - unit_from_bits(random.at(row * dimension + i));
    };
    double sum = 0;
    for (std::int64_t i = 0; i < dimension; ++i) sum += value(i);
    const double factor = std::sqrt(static_cast<double>(dimension)) / sum;
    for (std::int64_t i = 0; i < dimension; ++i) {
      io::store(bytes + i * float_bytes, static_cast<float>(value(i) * factor));
    }
  };
  const std::string header =
      io::npy_header(recipe.bytes ? "|u1" : "<f4", {recipe.count, dimension});
  if (recipe.bytes) {
    write_array(path, header, {recipe.count, dimension, 0, monitor}, fill_bytes);
  } else {
    write_array(path, header, {recipe.count, dimension * float_bytes, 0, monitor}, fill_floats);
  }
}

void write_mat4_stream(const std::filesystem::path& path, std::int64_t count, std::uint64_t seed,
                       const Monitor& monitor) {
  check_count("matrices", count);
  constexpr std::int64_t entries = 16;
  const RandomSequence random(seed);
  write_array(path, io::npy_header("<f4", {count, 4, 4}),
              {count, entries * float_bytes, 0, monitor}, [&](std::int64_t matrix, char* bytes) {
                for (std::int64_t i = 0; i < entries; ++i) {
                  const double unit = unit_from_bits(random.at(matrix * entries + i));
                  io::store(bytes + i * float_bytes, static_cast<float>(2 * unit - 1));
                }
              });
}

}  // namespace runnel::detail
