#include "mat4/reference.hpp"

#include <fmt/core.h>

#include <cmath>
#include <stdexcept>

#include <glm/gtc/type_ptr.hpp>
#include <glm/matrix.hpp>

#include "core/parallel.hpp"

namespace runnel::detail::mat4::reference {
namespace {

struct Difference : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// GLM stores columns, so what it makes of row-major floats is their transpose.
glm::dmat4 matrix_at(std::span<const float> floats, std::int64_t index) {
  const float* first = floats.size() == 16 ? floats.data() : &floats[16 * index];
  return glm::transpose(glm::dmat4(glm::make_mat4(first)));
}

glm::dmat4 magnitudes(const glm::dmat4& matrix) {
  return {glm::abs(matrix[0]), glm::abs(matrix[1]), glm::abs(matrix[2]), glm::abs(matrix[3])};
}

void check_product(const Products& products, std::int64_t index) {
  const glm::dmat4 a = matrix_at(products.a, index);
  const glm::dmat4 stored_b = matrix_at(products.b, index);
  const glm::dmat4 b = products.form == Mat4Form::plain ? stored_b : glm::transpose(stored_b);
  const glm::dmat4 found = matrix_at(products.c, index);
  const glm::dmat4 expected = a * b;
  const glm::dmat4 allowed = tolerance * (magnitudes(a) * magnitudes(b));
  for (int row = 0; row < 4; ++row) {
    for (int column = 0; column < 4; ++column) {
      if (std::abs(found[column][row] - expected[column][row]) <= allowed[column][row]) continue;
      throw Difference(fmt::format("element ({}, {}) of product {} is {}, not {}", row, column,
                                   index, found[column][row], expected[column][row]));
    }
  }
}

}  // namespace

std::string first_difference(const Products& products, int threads) {
  try {
    parallel_for(threads, products.count(), rows_per_task(16),
                 [&](std::int64_t first, std::int64_t last) {
                   for (std::int64_t i = first; i < last; ++i) check_product(products, i);
                 });
  } catch (const Difference& difference) {
    return difference.what();
  }
  return {};
}

}  // namespace runnel::detail::mat4::reference
