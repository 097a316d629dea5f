// The host side of shaders/mat4/fragment/products.glsl, which runs on streams as a user's kernel
// does.
#include <string>
#include <utility>

#include "gl/backend.hpp"
#include "gl/core/device.hpp"
#include "mat4/products.hpp"
#include "stream/compiled_kernel.hpp"

namespace runnel::detail::gl::fragment {
namespace {

using stream::CompiledKernel;
using stream::Runtime;

stream::KernelFile kernel_file() {
  constexpr const char* file = "mat4/fragment/products.glsl";
  return {std::string(embedded_shaders().at(file)), file};
}

AnyStream stream_for(const std::shared_ptr<Runtime>& runtime, std::span<const float> floats) {
  return {
      runtime, std::string(mat4::matrix_floats, 'f'), {std::ssize(floats) / mat4::matrix_floats}};
}

std::vector<float> read_back(const AnyStream& stream) {
  std::vector<float> floats(stream.size() * mat4::matrix_floats);
  stream.read(std::as_writable_bytes(std::span(floats)));
  return floats;
}

class StreamBatch final : public mat4::DrawnBatch {
 public:
  StreamBatch(const std::shared_ptr<Runtime>& runtime, CompiledKernel& kernel,
              const mat4::Products& host)
      : kernel_(kernel),
        host_c_(host.c),
        a_(stream_for(runtime, host.a)),
        b_(stream_for(runtime, host.b)),
        c_(stream_for(runtime, host.c)) {
    a_.write(std::as_bytes(host.a));
    b_.write(std::as_bytes(host.b));
  }

  void multiply() override { kernel_.run(std::vector<Argument>{a_, b_, c_}); }
  void download() override { c_.read(std::as_writable_bytes(host_c_)); }
  void overwrite() override { c_.write(std::as_bytes(host_c_)); }

  void multiply_observed(const mat4::PassObserver& observer) override {
    const auto observe = [&](const stream::PassPlan& pass) {
      const stream::ParameterPlan& targets = pass.parameters.back();
      observer({targets.first_plane, targets.planes, read_back(a_), read_back(b_), read_back(c_)});
    };
    kernel_.run(std::vector<Argument>{a_, b_, c_}, {.observer = observe});
  }

 private:
  CompiledKernel& kernel_;
  std::span<float> host_c_;
  AnyStream a_;
  AnyStream b_;
  AnyStream c_;
};

class Mat4Kernels final : public mat4::ProductKernels {
 public:
  Mat4Kernels(Device& device, int rows_a_pass)
      : runtime_(std::make_shared<Runtime>(device, build_stream_kernels(device),
                                           static_cast<GlDevice&>(device).request().threads)),
        plain_(*runtime_, kernel_file(), "plain", rows_a_pass),
        pretransposed_(*runtime_, kernel_file(), "pretransposed", rows_a_pass) {}

  std::unique_ptr<mat4::Batch> upload(const mat4::Products& products) override {
    CompiledKernel& kernel = products.form == Mat4Form::plain ? plain_ : pretransposed_;
    return std::make_unique<StreamBatch>(runtime_, kernel, products);
  }

 private:
  std::shared_ptr<Runtime> runtime_;
  CompiledKernel plain_;
  CompiledKernel pretransposed_;
};

}  // namespace

std::unique_ptr<Kernels> build_mat4_fourway(Device& device) {
  return std::make_unique<Mat4Kernels>(device, 1);
}

std::unique_ptr<Kernels> build_mat4_single_pass(Device& device) {
  return std::make_unique<Mat4Kernels>(device, 4);
}

}  // namespace runnel::detail::gl::fragment
