// The values of constant integers, which size arrays and label cases.
#pragma once

#include "stream/language/syntax.hpp"

namespace runnel::detail::stream {

/// The bits of an operation on integers and bools whose own bits are known, if it is defined.
[[nodiscard]] std::optional<std::uint32_t> fold(const Expression& operation);

/// The number that known bits stand for in their expression's type.
[[nodiscard]] std::int64_t folded_value(const Expression& constant);

}  // namespace runnel::detail::stream
