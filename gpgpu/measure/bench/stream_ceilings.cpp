// The host side of shaders/measure/ceilings.glsl.
#include <string>
#include <vector>

#include "gl/core/shader_source.hpp"
#include "measure/ceiling_kernels.hpp"
#include "runnel/kernel.hpp"

namespace runnel::detail::measure {
namespace {

using Quads = Stream<glm::vec4>;

class StreamCeilings final : public CeilingKernels {
 public:
  explicit StreamCeilings(Context& context) : context_(context) {}

  double add_arrays() override {
    // A software renderer is far from the speed of memory, in the cache or out of it.
    const Extents extents{(is_software() ? array_bytes / 32 : array_bytes) / 16};
    while (arrays_.size() < 3) scramble_(arrays_.emplace_back(context_, extents));
    add_arrays_(arrays_[0], arrays_[1], arrays_[2]);
    return 3.0 * 16 * static_cast<double>(extents.front());
  }

  double multiply_add(int steps) override {
    multiply_add_(steps, 0.5, results_);
    return work_in(steps);
  }

  double add_min(ElementType type, int steps) override {
    if (type != ElementType::i32 && type != ElementType::f32) return 0;
    (type == ElementType::i32 ? add_min_i32_ : add_min_f32_)(steps, 3, results_);
    return work_in(steps);
  }

 private:
  [[nodiscard]] Kernel kernel(std::string_view name) const {
    constexpr const char* file = "measure/ceilings.glsl";
    return {context_, KernelSource{std::string(gl::embedded_shaders().at(file)), file}, name};
  }
  [[nodiscard]] bool is_software() const { return scramble_.device().software; }
  [[nodiscard]] double work_in(int steps) const {
    return 64.0 * steps * static_cast<double>(results_.size());
  }

  Context& context_;
  Kernel scramble_ = kernel("scramble");
  Kernel add_arrays_ = kernel("add_arrays");
  Kernel multiply_add_ = kernel("multiply_add");
  Kernel add_min_i32_ = kernel("add_min_i32");
  Kernel add_min_f32_ = kernel("add_min_f32");
  Quads results_{context_, Extents{is_software() ? 1 << 15 : 1 << 20}};
  std::vector<Quads> arrays_;
};

}  // namespace

std::unique_ptr<CeilingKernels> build_stream_ceilings(Context& context) {
  return std::make_unique<StreamCeilings>(context);
}

}  // namespace runnel::detail::measure
