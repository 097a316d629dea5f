// A caller's array holds one field of every element, and a stream keeps each element together.
#include "cuda/arrays/entries.cuh"
#include "stream/storage.hpp"

namespace runnel::detail::cuda {
namespace {

struct MoveWords {
  std::uint32_t* elements;
  std::int64_t element_words;
  std::uint32_t* entries;
  std::int64_t entry_step;
  std::array<int, 16> places;  ///< No field is larger than a mat4.
  bool into_stream;

  __device__ void operator()(std::int64_t element, std::int64_t entry) const {
    std::uint32_t& in_stream = elements[element * element_words + places[entry]];
    std::uint32_t& in_array = entries[element * entry_step + entry];
    if (into_stream) {
      in_stream = in_array;
    } else {
      in_array = in_stream;
    }
  }
};

void move_field(Engine& engine, const AnyStream& stream, std::span<const int> places,
                const Array& field, bool into_stream) {
  const Workbench bench(engine);
  std::ignore = borrow_array(bench.device(), field);
  stream.storage().prepare(into_stream ? stream.size() : 0);
  MoveWords move{row_of<std::uint32_t>(stream.storage().panel(0, 0)),
                 std::ssize(stream.layout()),
                 static_cast<std::uint32_t*>(field.data),
                 field.rows == 1 ? 0 : field.columns,
                 {},
                 into_stream};
  std::ranges::copy(places, move.places.begin());
  bench.for_each(stream.size(), field.columns, move);
  bench.finish();
}

}  // namespace

void write_field(Engine& engine, const AnyStream& stream, std::span<const int> places, Array from) {
  move_field(engine, stream, places, from, true);
}

void read_field(Engine& engine, const AnyStream& stream, std::span<const int> places, Array to) {
  move_field(engine, stream, places, to, false);
}

}  // namespace runnel::detail::cuda
