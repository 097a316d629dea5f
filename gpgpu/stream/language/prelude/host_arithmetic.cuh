// Division and atomics as a GPU does them, for the host. It comes after the rest of the prelude.
// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's.
namespace glsl {

/// A processor traps on a zero divisor, and on the least int over -1.
template <typename T>
T quotient(T dividend, T divisor) {
  const auto divide = []<typename Word>(Word a, Word b) -> Word {
    if (b == 0) return ~Word{0};
    return is_same<Word, int> && b == ~Word{0} ? 0U - a : a / b;
  };
  return each(divide, dividend, divisor);
}

template <typename T>
T remainder(T dividend, T divisor) {
  return each([](auto a, auto b) { return b == 0 ? ~b : a - quotient(a, b) * b; }, dividend,
              divisor);
}

template <typename T, typename Change>
T change_atomically(T* place, Change change) {
  T old;
  __atomic_load(place, &old, __ATOMIC_RELAXED);
  T fresh = change(old);
  while (
      !__atomic_compare_exchange(place, &old, &fresh, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    fresh = change(old);
  }
  return old;
}

}  // namespace glsl

#define GLSL_ATOMIC(name, fresh)                                           \
  template <typename T>                                                    \
  T name(T* place, T value, T other = 0) {                                 \
    return glsl::change_atomically(place, [=](T old) { return (fresh); }); \
  }
GLSL_ATOMIC(atomicAdd, old + value)
GLSL_ATOMIC(atomicMin, glsl::min(old, value))
GLSL_ATOMIC(atomicMax, glsl::max(old, value))
GLSL_ATOMIC(atomicAnd, old& value)
GLSL_ATOMIC(atomicOr, old | value)
GLSL_ATOMIC(atomicXor, old ^ value)
GLSL_ATOMIC(atomicExch, value)
GLSL_ATOMIC(atomicCAS, old == value ? other : old)
#undef GLSL_ATOMIC
// NOLINTEND(readability-identifier-naming)
