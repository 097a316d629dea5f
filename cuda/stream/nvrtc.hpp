// CUDA's run-time compiler. It needs no GPU, so tests can use it on a machine without one.
#pragma once

#include <string>
#include <vector>

namespace runnel::detail::cuda {

/// Throws DeviceError if it is not installed.
void require_nvrtc();

/// The folder of headers such as cuda_fp16.h.
[[nodiscard]] std::string toolkit_headers();

struct CompiledSource {
  std::string image;
  /// What each expression, such as `&kernel<4>`, is called there.
  std::vector<std::string> symbols;
};

/// For a GPU of this compute capability, such as 90. Throws stream::CompileFailure.
[[nodiscard]] CompiledSource compile_source(const std::string& text, int capability,
                                            std::vector<std::string> options = {},
                                            const std::vector<std::string>& expressions = {});

}  // namespace runnel::detail::cuda
