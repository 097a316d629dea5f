// The way back from a compiler's complaint to the user's own line and names.
#pragma once

#include <string>
#include <string_view>

#include "runnel/context.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::stream {

/// The number to give `#line` before a line of the user's. Drivers disagree by one on what `#line`
/// means, so each line gets a range of numbers, all far above those of the code around it.
[[nodiscard]] int line_label(int user_line);

/// Text that the user wrote for the compiler itself has no labels, and no names to restore.
enum class Compiled : bool { as_it_stands, translated };

/// The first error in the user's code, such as "blur.kernel:12: cuda refused this: ...". If the log
/// names no line of the user's, the cause is all of it.
[[nodiscard]] InputError compile_error(const std::string& file, Backend backend,
                                       std::string_view log, Compiled how);

}  // namespace runnel::detail::stream
