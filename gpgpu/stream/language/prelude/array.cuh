// In GLSL everything is a value: arrays are copied, and so are out and inout parameters.
namespace glsl {

template <typename From, typename To>
concept Converts = requires(From from, To to) { to = from; };

template <typename T, int Size>
  requires(Size > 0)
struct Array {
  T elements[Size];

  Array() = default;

  template <typename... Elements>
    requires(sizeof...(Elements) == Size && (Converts<Elements, T> && ...))
  explicit Array(Elements... given) : elements{static_cast<T>(given)...} {}

  static constexpr int length() { return Size; }

  T& operator[](int place) { return elements[within(Size, place)]; }
  const T& operator[](int place) const { return elements[within(Size, place)]; }

  bool operator==(const Array& other) const {
    for (int place = 0; place < Size; ++place) {
      if (elements[place] != other[place]) return false;
    }
    return true;
  }
};

/// A function works on a copy of an out or inout argument, and writes it back as it returns. A
/// plain reference would differ where one variable is passed twice.
template <typename T>
struct WorkingCopy {
  T& original;
  T value;

  explicit WorkingCopy(T& argument) : original(argument), value(argument) {}
  ~WorkingCopy() { original = value; }
};

}  // namespace glsl
