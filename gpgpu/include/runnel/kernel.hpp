// Kernels and reductions over streams. docs/kernel-language.md describes their text.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "runnel/context.hpp"
#include "runnel/kernel_program.hpp"
#include "runnel/stream.hpp"

namespace runnel {

/// An input that takes no memory. A scalar is first + step × the element's place in row-major
/// order. A vector has a component for each axis of the output, and x runs along the last axis, y
/// along the one before it, and so on.
template <StreamElement T>
struct Iterator {
  T first;
  T step;
};
template <typename T>
Iterator(T, T) -> Iterator<T>;

namespace detail {
namespace stream {
class CompiledKernel;
class CompiledReduction;
}  // namespace stream

/// One element, as its layout and its bits.
struct AnyValue {
  std::string layout;
  std::vector<std::uint32_t> words;
};

struct AnyIterator {
  AnyValue first;
  AnyValue step;
};

/// A plain number, the `double`, suits any scalar parameter that can hold it.
using Argument = std::variant<AnyStream, AnyValue, AnyIterator, double>;

template <StreamElement T>
[[nodiscard]] AnyValue any_value(const T& value) {
  AnyValue any{layout_of<T>(), std::vector<std::uint32_t>(sizeof(T) / 4)};
  std::memcpy(any.words.data(), &value, sizeof(T));
  return any;
}

template <typename T>
[[nodiscard]] Argument to_argument(const Stream<T>& stream) {
  return stream.any();
}
template <typename T>
[[nodiscard]] Argument to_argument(const Iterator<T>& iterator) {
  return AnyIterator{any_value(iterator.first), any_value(iterator.step)};
}
template <typename T>
[[nodiscard]] Argument to_argument(const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<double>(value);
  } else {
    return any_value(value);
  }
}

}  // namespace detail

/// A function that runs once for each element of its outputs.
///
/// Making one checks the text's declarations; the device's own compiler sees it at the first call.
/// Both throw InputError, as "file:line: cause". Copies share their compiled code.
class Kernel {
 public:
  /// `name` picks one of several kernels in the text.
  Kernel(Context& context, const KernelSource& source, std::string_view name = {});
  Kernel(Context& context, std::string_view text, std::string_view name = {});

  /// Takes an argument for each parameter, in order: a value for a `uniform`; a stream, an Iterator
  /// or a value for an `in`; a stream for an array or an `out`. It may return before the
  /// device is done. A stream may be both read and written: the kernel reads what it held before.
  template <typename... Arguments>
  void operator()(const Arguments&... arguments) const {
    run(std::vector<detail::Argument>{detail::to_argument(arguments)...});
  }

  /// The same kernel, for which step_index() is this and not 0.
  [[nodiscard]] Kernel at_step(int step) const;
  /// The same kernel, run once for each element of a box. It is for one whose outputs are all
  /// scatter arrays, which otherwise runs once for each element of its inputs.
  [[nodiscard]] Kernel over(const Extents& extents) const;

  [[nodiscard]] const DeviceInfo& device() const noexcept;

 private:
  void run(std::span<const detail::Argument> arguments) const;

  std::shared_ptr<detail::stream::Runtime> runtime_;
  std::shared_ptr<detail::stream::CompiledKernel> compiled_;
  std::optional<Extents> domain_;
  int step_ = 0;
};

/// Combines a stream's elements with a `reduce` function. It must be associative, but need not be
/// commutative: elements are combined in order, as a balanced tree that is the same on every run
/// and every back end.
class Reduction {
 public:
  /// `name` picks one of several reduce functions in the text.
  Reduction(Context& context, const KernelSource& source, std::string_view name = {});
  Reduction(Context& context, std::string_view text, std::string_view name = {});

  /// All elements to one value. An empty stream has none, and throws InputError.
  template <typename T>
  [[nodiscard]] T operator()(const Stream<T>& stream) const {
    return Stream<T>(run(stream.any(), Extents(stream.extents().size(), 1), {1})).read().front();
  }

  /// A stream without that axis; from one dimension, a stream of one element.
  template <typename T>
  [[nodiscard]] Stream<T> along(const Stream<T>& stream, int axis) const {
    return Stream<T>(run_along(stream.any(), axis));
  }

  /// A stream of these `extents`, which divide the stream's own. Each element combines one block.
  template <typename T>
  [[nodiscard]] Stream<T> to(const Stream<T>& stream, const Extents& extents) const {
    return Stream<T>(run(stream.any(), extents, extents));
  }

  [[nodiscard]] const DeviceInfo& device() const noexcept;

 private:
  [[nodiscard]] detail::AnyStream run(const detail::AnyStream& stream, const Extents& blocks,
                                      const Extents& shape) const;
  [[nodiscard]] detail::AnyStream run_along(const detail::AnyStream& stream, int axis) const;

  std::shared_ptr<detail::stream::Runtime> runtime_;
  std::shared_ptr<detail::stream::CompiledReduction> compiled_;
};

}  // namespace runnel
