#pragma once

#include "stream/language/syntax.hpp"

namespace runnel::detail::stream {

/// Throws Refusal if reaching one of a kernel's barriers depends on something that differs among
/// the threads of a group. Those that did reach it would wait for ever, or not wait at all.
void check_barriers(const Routine& kernel);

}  // namespace runnel::detail::stream
