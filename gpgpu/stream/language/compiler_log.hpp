// The way back from a compiler's complaint to the user's own line and names.
#pragma once

#include <string>
#include <string_view>

namespace runnel::detail::stream {

/// The number to give `#line` before a line of the user's. Drivers disagree by one on what `#line`
/// means, so each line gets a range of numbers, all far above those of the code around it.
[[nodiscard]] int line_label(int user_line);

struct Complaint {
  int line = 0;  ///< The user's, or 0 if the log names none.
  std::string cause;
};

/// The first error in the user's code. If there is none, the cause is the whole log.
[[nodiscard]] Complaint read_compiler_log(std::string_view log);

}  // namespace runnel::detail::stream
