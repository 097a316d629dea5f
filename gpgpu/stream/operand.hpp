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
  /// For a gather array, these are its own axes and not the domain's.
  std::array<AxisMap, 4> axes;
  /// Without a stream: a value, or an iterator's first value and then its step.
  std::vector<std::uint32_t> words;
  bool is_iterator = false;

  /// Element for element, with the stream's axes as the last of `rank`.
  [[nodiscard]] static Operand of(const AnyStream& stream, std::size_t rank);

  /// It never falls as a position grows along any axis.
  [[nodiscard]] std::int64_t address(const Position& position) const;
};

struct BoundArguments {
  std::vector<Operand> operands;
  Extents domain;
};

class Runtime;

/// Throws an InputError that names the parameter, for an argument that does not suit it.
[[nodiscard]] BoundArguments bind(const Runtime& runtime, const EntryPoint& kernel,
                                  std::span<const Argument> arguments);

/// The part of that check that a reduction needs.
void check_stream(const Runtime& runtime, const EntryPoint& entry, const KernelParameter& parameter,
                  const AnyStream& stream);

}  // namespace runnel::detail::stream
