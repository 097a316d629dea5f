// Results that the library allocated, handed to NumPy without a copy.
#pragma once

#include <nanobind/ndarray.h>

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "module.hpp"

namespace runnel::python {

/// A writable array in row-major order. Nothing else may go on using `data`, which `owner` keeps
/// alive.
[[nodiscard]] inline nb::object adopted_array(const void* data, nb::dlpack::dtype type,
                                              const std::vector<std::int64_t>& shape,
                                              std::shared_ptr<const void> owner) {
  using Owner = std::shared_ptr<const void>;
  const nb::capsule capsule(new Owner(std::move(owner)),
                            [](void* held) noexcept { delete static_cast<Owner*>(held); });
  const std::vector<std::size_t> sizes(shape.begin(), shape.end());
  return nb::cast(nb::ndarray<nb::numpy>(const_cast<void*>(data), sizes.size(), sizes.data(),
                                         capsule, nullptr, type));
}

template <typename T>
[[nodiscard]] nb::object adopted_array(std::vector<T> values,
                                       const std::vector<std::int64_t>& shape) {
  const auto owner = std::make_shared<std::vector<T>>(std::move(values));
  return adopted_array(owner->data(), nb::dtype<T>(), shape, owner);
}

}  // namespace runnel::python
