// The NAME=VALUE words that tie a kernel's parameters to numbers and files.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runnel/kernel_program.hpp"

namespace runnel::common {

/// Values as they were typed, by KernelParameter::name_of().
using Bindings = std::map<std::string, std::string>;

// Both throw InputError for a name that is unknown or repeated. Where there is only one name to
// bind, a word may leave it out.

/// Every input must be bound.
[[nodiscard]] Bindings bind_inputs(const KernelProgram& program,
                                   std::span<const std::string> words);
[[nodiscard]] Bindings bind_outputs(const KernelProgram& program,
                                    std::span<const std::string> words);

/// Makes the input from its fields' values, each of which is numbers such as "2.5" or "1,2,3", an
/// iterator such as "iter:0:0.5", or the path of a .npy file. A field that is among
/// the `ready` arrays needs no value.
[[nodiscard]] KernelInput load_input(const KernelParameter& parameter, const Bindings& bindings,
                                     int threads, const Monitor& monitor,
                                     const std::map<std::string, Array>& ready = {});

/// Empty unless all of the text is numbers with commas between them.
[[nodiscard]] std::vector<double> parse_numbers(std::string_view text);

/// From "480,640". Throws InputError.
[[nodiscard]] Extents parse_shape(const std::string& text);

}  // namespace runnel::common
