// The host's side of shaders/paths/passes/relax_arcs.glsl.
#include <bit>

#include "core/pieces.hpp"
#include "paths/bands/device_passes.hpp"
#include "paths/rows/relaxation.hpp"

namespace runnel::detail::apsp {
namespace {

class DeviceRelaxation final : public RowMaker {
 public:
  DeviceRelaxation(Numbers& numbers, Device& device, const search::Network& entering,
                   const RowShape& shape)
      : passes_(numbers.passes()),
        device_(device),
        type_(shape.type),
        vertices_(entering.node_count()),
        columns_(std::ssize(shape.targets)) {
    const double step = search::common_weight(numbers.graph()).value_or(0);
    const bool counts_steps = step > 0 && type_ == ElementType::i32;
    arguments_ = {.none = cap_of(type_),
                  .step = step,
                  .packing = counts_steps                ? packed_bits
                             : fits_u16(shape)           ? packed_halves
                             : type_ == ElementType::i32 ? packed_ints
                             : type_ == ElementType::f32 ? packed_floats
                                                         : packed_doubles};
    group_ = std::int64_t{relaxed_words} * (counts_steps ? 32 : (fits_u16(shape) ? 2 : 1));
    most_rounds_ = counts_steps
                       ? static_cast<std::int64_t>(std::min(shape.reach / step, 1.0 * vertices_))
                       : vertices_;
    const std::int64_t words =
        relaxed_words * (counts_steps ? 2 + std::bit_width<std::uint64_t>(most_rounds_)
                                      : (type_ == ElementType::f64 ? 2 : 1));

    const double entry = element_size(type_);
    const auto arcs = static_cast<double>(entering.heads.size());
    const double state_bytes = 1.0 * vertices_ * words * entry;
    const std::int64_t room =
        device_lanes(numbers.engine(), device, 2 * entry * (columns_ + 1), entry * (columns_ + 1),
                     state_bytes + (4 + entry) * arcs + 8.0 * vertices_ + 4.0 * columns_,
                     std::max({state_bytes, entry * arcs, 4.0 * columns_}));
    block_rows_ = std::min({room, round_up((1 << 28) / (columns_ + 1) + 1, group_),
                            round_up(std::max<std::int64_t>(shape.sources, 1), 32)});
    upload(entering, shape);
    state_ =
        DeviceList(device, type_ == ElementType::f64 ? type_ : ElementType::i32, words, vertices_);
    by_column_ = passes_.allocate(device, type_, columns_, block_rows_, true);
    changed_in_ = DeviceList(device, std::span<const std::int32_t>(Vertices(vertices_ + 1)));
  }

  [[nodiscard]] std::int64_t block_rows() const override { return block_rows_; }
  [[nodiscard]] bool adds_in_u16() const override { return arguments_.packing == packed_halves; }

  void fill(const StoredMatrix& to, std::span<const std::int32_t> sources) override {
    const DeviceList listed(device_, sources);
    for (const Run group : split(std::ssize(sources), {{0, group_}})) {
      arguments_.first_source = static_cast<int>(group.first);
      arguments_.sources = static_cast<int>(group.count);
      // Rounds are numbered on from group to group, so that no old mark of a change looks new.
      arguments_.first_round = arguments_.round += 2;
      run(stage_clear, ceil_div(vertices_, 8), listed);
      run(stage_seed, ceil_div(group.count, Pass::block_threads), listed);
      relax_until_settled();
      run(stage_unpack, columns_, targets_);
    }
    device_.queue().copy(to.view, by_column_.part(0, 0, columns_, to.view.rows).view,
                         Transpose::yes);
  }

 private:
  void upload(const search::Network& entering, const RowShape& shape) {
    const auto degree = [&](std::int64_t vertex) {
      return entering.first_arc[vertex + 1] - entering.first_arc[vertex];
    };
    for (std::int64_t vertex = 0; vertex < vertices_; ++vertex) {
      if (8 * degree(vertex) < device_.capabilities().loop_iterations &&
          entering.first_arc.back() >> 31 == 0)
        continue;
      throw UnsupportedError(
          "this graph has more edges, or more at one vertex, than this device can relax",
          {{"backend", "cpu"}});
    }
    starts_ = DeviceList(device_, std::span<const std::int32_t>(Vertices(
                                      entering.first_arc.begin(), entering.first_arc.end())));
    tails_ = DeviceList(device_, std::span(entering.heads));
    targets_ = DeviceList(device_, std::span(shape.targets));
    const double heaviest = adds_in_u16() ? cap<std::uint16_t> : heaviest_weight(vertices_);
    visit_type(type_, [&]<typename T>(T) {
      std::vector<T> weights(entering.weights.size());
      std::ranges::transform(entering.weights, weights.begin(),
                             [&](double weight) { return capped<T>(std::min(weight, heaviest)); });
      weights_ = DeviceList(device_, std::span<const T>(weights));
    });
  }

  void run(int stage, std::int64_t blocks, const DeviceList& listed) {
    arguments_.stage = stage;
    launch(device_, "paths/passes/relax_arcs.glsl", blocks,
           {state_, starts_, tails_, weights_, changed_in_, listed, {by_column_.view, type_}},
           arguments_);
  }

  /// A round that follows an idle one ends at once. So the host queues as many as the last group
  /// took, and only then asks whether that was enough.
  void relax_until_settled() {
    const int first = arguments_.first_round;
    std::int32_t last_change = first;
    for (std::int64_t more = usual_rounds_;
         last_change == arguments_.round && arguments_.round - first < most_rounds_;
         more = 2 + usual_rounds_ / 8) {
      throw_if_stopped(passes_.monitor());
      const std::int64_t batch = std::max<std::int64_t>(
          device_.batch_work() / 1024 / (vertices_ + tails_.view().columns), 1);
      for (more = std::min({more, batch, most_rounds_ - (arguments_.round - first)}); more > 0;
           --more) {
        ++arguments_.round;
        run(stage_relax, ceil_div(vertices_, 8), {});
      }
      device_.queue().download(&last_change, sizeof last_change,
                               changed_in_.view().part(0, vertices_, 1, 1));
      usual_rounds_ = last_change - first + 2;
    }
    arguments_.last_change = last_change;
  }

  Passes& passes_;
  Device& device_;
  ElementType type_;
  std::int64_t vertices_;
  std::int64_t columns_;
  RelaxArguments arguments_{};
  std::int64_t group_ = 0;  ///< The sources that are relaxed together.
  std::int64_t most_rounds_ = 0;
  std::int64_t usual_rounds_ = 8;
  std::int64_t block_rows_ = 0;
  DeviceList starts_, tails_, weights_, targets_, state_, changed_in_;
  StoredMatrix by_column_;
};

}  // namespace

std::unique_ptr<RowMaker> relax_on_device(Numbers& numbers, Device& device,
                                          const search::Network& entering, const RowShape& shape) {
  return std::make_unique<DeviceRelaxation>(numbers, device, entering, shape);
}

}  // namespace runnel::detail::apsp
