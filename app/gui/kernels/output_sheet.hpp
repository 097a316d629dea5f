// A kernel's output, made ready to be looked at.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "runnel/kernel_program.hpp"
#include "runnel/matrix.hpp"

namespace runnel::gui::kernels {

/// An opaque pixel with red in its lowest byte, from shares of full light. NaN is dark.
[[nodiscard]] std::uint32_t pack_colour(double red, double green, double blue);

struct ColourImage {
  int width = 0;
  int height = 0;
  std::vector<std::uint32_t> pixels;
};

/// An output laid out flat: its last axis runs across, and the others down. A long output of one
/// axis is folded into a square.
class OutputSheet {
 public:
  explicit OutputSheet(KernelResult result);

  [[nodiscard]] std::int64_t rows() const { return (count_ + columns_ - 1) / columns_; }
  [[nodiscard]] std::int64_t columns() const { return columns_; }
  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] int components() const { return components_; }
  [[nodiscard]] bool is_whole() const { return result_.array.type() != ElementType::f32; }
  /// "x" to "w", or a matrix's "row 1, column 2".
  [[nodiscard]] std::string component_name(int component) const;

  /// NaN past the last element.
  [[nodiscard]] double at(std::int64_t element, int component) const;
  [[nodiscard]] Matrix component(int component) const;
  /// The first three components as red, green and blue, from black at `low` to full at `high`.
  [[nodiscard]] ColourImage colours(double low, double high) const;
  /// The least and the greatest finite number among those three.
  [[nodiscard]] std::pair<double, double> colour_range() const;

  /// Such as "colour[3][17]".
  [[nodiscard]] std::string name_of(std::int64_t element) const;
  /// Such as "0.5" or "(1, 0.25, 0)". A matrix has a line for each row.
  [[nodiscard]] std::string text_of(std::int64_t element) const;

 private:
  KernelResult result_;
  std::int64_t count_;
  std::int64_t columns_;
  int components_;
};

}  // namespace runnel::gui::kernels
