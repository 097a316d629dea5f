// In GLSL everything is a value: an array is copied when it is assigned or passed.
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
  __device__ explicit Array(Elements... given) : elements{static_cast<T>(given)...} {}

  __device__ static constexpr int length() { return Size; }

  __device__ T& operator[](int place) { return elements[within(Size, place)]; }
  __device__ const T& operator[](int place) const { return elements[within(Size, place)]; }

  __device__ bool operator==(const Array& other) const {
    for (int place = 0; place < Size; ++place) {
      if (elements[place] != other[place]) return false;
    }
    return true;
  }
};

}  // namespace glsl
