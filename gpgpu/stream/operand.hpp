// An argument once it has been checked against its parameter.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "runnel/kernel.hpp"
#include "stream/language/kernel_file.hpp"

namespace runnel::detail::stream {

/// A place in the domain, which is the shape of a kernel's outputs. Unused axes come last.
using Position = std::array<std::int64_t, 4>;

/// How a position along one axis of the domain picks a coordinate in a stream.
struct AxisMap {
  std::int64_t multiplier = 1;  ///< Above 1, the stream is strided.
  std::int64_t divisor = 1;     ///< Above 1, its elements are repeated.
  std::int64_t offset = 0;
  std::int64_t last = 0;    ///< Coordinates stop here.
  std::int64_t stride = 0;  ///< In the stream's storage.

  [[nodiscard]] std::int64_t coordinate(std::int64_t position) const;
};

struct Operand {
  std::optional<AnyStream> stream;
  /// For a gather or scatter array, these are its own axes and not the domain's.
  std::array<AxisMap, 4> axes;
  /// Without a stream: a value, or an iterator's first value and then its step.
  std::vector<std::uint32_t> words;
  bool is_iterator = false;

  /// Element for element, with the stream's axes as the last of `rank`.
  [[nodiscard]] static Operand of(const AnyStream& stream, std::size_t rank);

  /// A packed stream as one of another shape.
  [[nodiscard]] static Operand reshaped(const AnyStream& stream, const Extents& extents);

  /// Of a gather or scatter array.
  [[nodiscard]] Extents extents(std::size_t rank) const;
  /// Whether it has an element for each of the domain's, and each follows the one before.
  [[nodiscard]] bool is_packed(const Extents& domain) const;
  /// It never falls as a position grows along any axis.
  [[nodiscard]] std::int64_t address(const Position& position) const;
  [[nodiscard]] std::int64_t panel_at(const Position& position) const;
};

struct BoundArguments {
  std::vector<Operand> operands;
  Extents domain;
};

class Runtime;

/// What a kernel runs over where its outputs do not say: on each axis the largest among its `in`
/// streams, or else its first gather array. `shapes` has one for each parameter, which is empty for
/// a single value, and none for an iterator. Throws InputError if they give no hint.
[[nodiscard]] Extents default_domain(const std::string& kernel,
                                     std::span<const KernelParameter> parameters,
                                     std::span<const std::optional<Extents>> shapes);

/// Throws an InputError that names the parameter, for an argument that does not suit it.
[[nodiscard]] BoundArguments bind(const Runtime& runtime, const EntryPoint& kernel,
                                  std::span<const Argument> arguments,
                                  const std::optional<Extents>& domain);

/// The part of that check that a reduction needs.
void check_stream(const Runtime& runtime, const EntryPoint& entry, const KernelParameter& parameter,
                  const AnyStream& stream);

}  // namespace runnel::detail::stream
