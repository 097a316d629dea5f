// From an ElementType to the C++ type that it names.
#pragma once

#include <cstdint>
#include <stdexcept>

#include "runnel/array.hpp"

namespace runnel::detail {

/// Calls `visitor` with a zero of a type that min-plus kernels compute in: u16, i32, f32 or f64.
template <typename Visitor>
constexpr decltype(auto) visit_type(ElementType type, Visitor&& visitor) {
  switch (type) {
    case ElementType::u16: return visitor(std::uint16_t{});
    case ElementType::i32: return visitor(std::int32_t{});
    case ElementType::f32: return visitor(float{});
    case ElementType::f64: return visitor(double{});
    default: throw std::invalid_argument("no matrix is computed in this type");
  }
}

/// The same for any type.
template <typename Visitor>
constexpr decltype(auto) visit_any_type(ElementType type, Visitor&& visitor) {
  switch (type) {
    case ElementType::u8: return visitor(std::uint8_t{});
    case ElementType::i8: return visitor(std::int8_t{});
    case ElementType::i16: return visitor(std::int16_t{});
    case ElementType::u32: return visitor(std::uint32_t{});
    case ElementType::u64: return visitor(std::uint64_t{});
    case ElementType::i64: return visitor(std::int64_t{});
    default: return visit_type(type, visitor);
  }
}

}  // namespace runnel::detail
