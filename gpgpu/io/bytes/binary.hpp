// Numbers as bytes.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>

#include "io/bytes/input_file.hpp"
#include "runnel/matrix.hpp"

namespace runnel::detail::io {

static_assert(std::endian::native == std::endian::little, "files are copied to and from memory");

/// Reads a value that need not be aligned.
template <typename T>
[[nodiscard]] T load(const char* bytes) {
  T value{};
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <typename T>
void store(char* bytes, T value) {
  std::memcpy(bytes, &value, sizeof value);
}

template <typename T>
void append_bytes(std::string& bytes, T value) {
  bytes.resize(bytes.size() + sizeof value);
  store(&bytes[bytes.size() - sizeof value], value);
}

/// Where and how a matrix lies in a file.
struct ArrayLayout {
  std::int64_t offset = 0;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  char kind = 'u';  ///< As NumPy has it: 'b'oolean, 'u'nsigned, 'i'nteger or 'f'loat.
  int element_bytes = 1;
  bool big_endian = false;
  bool column_major = false;
};

/// A matrix over the file's own bytes, or else over some that were unpacked from it and outlive the
/// matrix. The caller has checked them to be enough.
[[nodiscard]] Matrix map_matrix(const InputFile& file, const ArrayLayout& layout,
                                const char* unpacked = nullptr);

}  // namespace runnel::detail::io
