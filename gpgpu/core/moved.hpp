// The former names of what is now public, for the files that still use them.
#pragma once

namespace runnel::detail {
using namespace runnel;
namespace io {
using namespace runnel;
}
}  // namespace runnel::detail

namespace runnel::common {
using namespace runnel;
}
