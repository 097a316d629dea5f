// How large a kernel's text can be. The devices' compilers recurse over what nests, and slow down
// on long functions, so these keep them within their stack and within seconds.
#pragma once

#include <cstddef>
#include <cstdint>

namespace runnel::detail::stream {

inline constexpr std::size_t most_text_bytes = 1 << 20;
/// Of brackets, of statements, of structs, and of calls.
inline constexpr int deepest_nesting = 200;
/// Of operators that each take the result of the last, of `else if`, and of cases.
inline constexpr int longest_chain = 1024;
/// In one function, with a copy of a helper for each call.
inline constexpr std::int64_t most_operations = 1 << 17;
/// In all the functions of a file, each counted once, and its constants.
inline constexpr std::int64_t most_file_operations = 1 << 20;
inline constexpr std::int64_t most_variable_words = 1 << 16;
/// Far past what any device allows, of a group's threads or of the numbers in a shared array.
inline constexpr std::int64_t most_in_a_group = 1 << 30;
/// In one kernel on a software renderer, not counting those short enough to be unrolled.
inline constexpr int most_software_loops = 64;
/// LLVM takes quadratic time over a long kernel: five seconds for 25,000 operations.
inline constexpr std::int64_t most_software_operations = 1 << 16;

}  // namespace runnel::detail::stream
