// A user's job at other sizes than that of its inputs.
#pragma once

#include <cstdint>

#include "runnel/kernel_program.hpp"

namespace runnel::detail::measure {

/// Each side of an array or a shape that is as long as one of the `domain`'s becomes `size`. Arrays
/// are cut or repeated to fit. Throws InputError if the job fixes its number of groups.
void resize_job(const KernelProgram& program, KernelJob& job, const Extents& domain,
                std::int64_t size);

}  // namespace runnel::detail::measure
