// Stream kernels as compute shaders: a thread an element, a storage buffer a binding.
#include <fmt/core.h>

#include <array>

#include "gl/core/compute_device.hpp"
#include "gl/paths/kernels.hpp"
#include "gl/stream/kernels.hpp"

namespace runnel::detail::gl::compute {
namespace {

constexpr int block_threads = 256;

std::string accessors_of(const stream::Pass& pass) {
  // By the words in a piece: its type, and what fills it out to four words or cuts it from them.
  struct Width {
    const char* type;
    const char* padding;
    const char* swizzle;
  };
  constexpr std::array<Width, 3> widths{
      {{"uint", ", 0u, 0u, 0u", "x"}, {"uvec2", ", 0u, 0u", "xy"}, {"uvec4", "", "xyzw"}}};

  std::string text;
  for (std::size_t i = 0; i < pass.bindings.size(); ++i) {
    const stream::Binding& binding = pass.bindings[i];
    const Width& width = widths.at(binding.piece_words / 2);
    const std::string piece = fmt::format("rn_pieces_{}[address * {} + piece]", i, binding.pieces);
    text += fmt::format(
        "layout(std430, binding = {0}) {1} buffer rn_block_{0} {{ {2} rn_pieces_{0}[]; }};\n", i,
        binding.written ? "writeonly" : "readonly", width.type);
    text +=
        binding.written
            ? fmt::format(
                  "void rn_store_{}(int address, int piece, uvec4 words) {{ {} = words.{}; }}\n", i,
                  piece, width.swizzle)
            : fmt::format("uvec4 rn_load_{}(int address, int piece) {{ return uvec4({}{}); }}\n", i,
                          piece, width.padding);
  }
  return text;
}

class ComputeProgram final : public stream::StreamProgram {
 public:
  ComputeProgram(ComputeDevice& device, const stream::Pass& pass)
      : device_(device),
        has_loops_(pass.has_loops),
        program_(build_pass(device, Stage::compute, pass, accessors_of(pass),
                            "stream/compute/main.glsl")),
        finished_(watches_loops(device, pass) ? device.allocate({1, 1}) : nullptr) {}

  void run(const stream::Launch& launch) override {
    std::int32_t finished = 0;
    if (finished_) {
      device_.upload(finished_->view(), &finished, sizeof finished);
      device_.bind(launch.panels.size(), finished_->view());
    }
    begin_launch(*program_, launch);
    for (std::size_t i = 0; i < launch.panels.size(); ++i) device_.bind(i, launch.panels[i]);
    device_.dispatch(*program_, ceil_div(launch.elements, block_threads));
    if (has_loops_) device_.api().Flush();  // Long launches are submitted one at a time.

    if (finished_) device_.download(&finished, sizeof finished, finished_->view());
    if (finished_ && finished != launch.elements) throw_loops_cut_short(device_);
  }

 private:
  ComputeDevice& device_;
  bool has_loops_;
  std::unique_ptr<Program> program_;
  std::unique_ptr<Buffer> finished_;  ///< Counts the threads whose loops ran to their ends.
};

class ComputeStreams final : public stream::StreamKernels {
 public:
  explicit ComputeStreams(Device& device) : device_(static_cast<ComputeDevice&>(device)) {}

  [[nodiscard]] stream::StreamLimits limits() const override {
    // A software renderer keeps one back, to report on loops.
    const int bindings = device_.storage_bindings() - (device_.info().software ? 1 : 0);
    return {.most_bindings = bindings, .most_targets = bindings, .flow = flow_limits(device_)};
  }

  std::unique_ptr<stream::StreamProgram> compile(const stream::Pass& pass) override {
    return std::make_unique<ComputeProgram>(device_, pass);
  }

 private:
  ComputeDevice& device_;
};

}  // namespace

std::unique_ptr<Kernels> build_stream_kernels(Device& device) {
  return std::make_unique<ComputeStreams>(device);
}

}  // namespace runnel::detail::gl::compute
