// The host side of shaders/match/compute/ladder_*.glsl.
#include <fmt/core.h>

#include "gl/backend.hpp"
#include "gl/core/compute_device.hpp"
#include "match/ladder.hpp"

namespace runnel::detail::gl::compute {
namespace {

using match::Form;
using match::Rung;

/// With less shared memory than the rung asks for, its stages hold less of each row.
Rung fitted(Rung rung, std::int64_t shared_bytes) {
  while (rung.shared_bytes() > shared_bytes) rung.stage_words /= 2;
  return rung;
}

ShaderSource rung_shader(const Rung& rung) {
  constexpr std::array files{"match/compute/ladder_per_query.glsl",
                             "match/compute/ladder_tiles.glsl", "match/compute/ladder_chunks.glsl"};
  return {Stage::compute,
          files.at(static_cast<std::size_t>(rung.kernel)),
          {{"THREADS", rung.threads},
           {"TILE_QUERIES", rung.tile_queries},
           {"TILE_ROWS", rung.tile_rows},
           {"THREAD_QUERIES", rung.thread_queries},
           {"THREAD_ROWS", rung.thread_rows},
           {"PIECE_WORDS", rung.piece_words},
           {"QUERY_PIECES", rung.stage_words / rung.piece_words},
           {"TRAIN_PIECES", rung.train_words() / rung.piece_words},
           {"CANDIDATE_COUNT", rung.candidates()},
           {"PADDING", rung.padding()},
           {"ROTATED", rung.layout == match::StageLayout::rotated ? 1 : 0},
           {"BEST_IN_REGISTERS", rung.best_in_registers ? 1 : 0},
           {"PREFETCH", rung.prefetch ? 1 : 0}}};
}

/// llvmpipe ends a shader's loops after 65,535 iterations in all. A tile costs a thread at most one
/// for each word that it sums, a quarter as many to fill the stages, and a few for an election.
std::int64_t most_rows_in_software(const Rung& rung, const Form& form) {
  constexpr std::int64_t most_iterations = 65'000;
  const std::int64_t tile_iterations = round_up(form.words(), rung.stage_words) * 5 / 4 + 32;
  return most_iterations / tile_iterations * rung.tile_rows;
}

class RungSearch final : public match::RungKernels {
 public:
  RungSearch(Device& device, const Rung& rung)
      : RungKernels(device),
        device_(static_cast<ComputeDevice&>(device)),
        rung_(fitted(rung, device_.shared_bytes())),
        program_(device_.api(), rung_shader(rung_)) {}

  /// A block's rows must lie in one storage buffer. Its lists are smaller.
  [[nodiscard]] match::Capacity capacity(const Form& form) const override {
    match::Capacity capacity = RungKernels::capacity(form);
    std::int64_t& rows = capacity.most_rows;
    rows = std::min(rows, FoldedWords::most_in_a_panel(device_) / form.words());
    if (device_.info().software) rows = std::min(rows, most_rows_in_software(rung_, form));
    if (rows == 0) {
      throw UnsupportedError(fmt::format("descriptors of dimension {} are too long for {} on {}",
                                         form.dimension, rung_.name, device_.info().name),
                             {{"backend", "cpu"}});
    }
    return capacity;
  }

 private:
  void launch(const match::BufferBlock& queries, const match::BufferBlock& train,
              std::int64_t words, View lists) override {
    program_.use();
    program_.set("query_count", {queries.count()});
    program_.set("train_count", {train.count()});
    program_.set("pieces", {words / rung_.piece_words});
    program_.set("given_padding", {rung_.padding()});
    device_.bind(0, queries.rows());
    device_.bind(1, train.rows());
    device_.bind(2, lists);
    // A batch has so few blocks that they lie along one axis.
    device_.dispatch(program_, ceil_div(queries.count(), rung_.tile_queries));
  }

  ComputeDevice& device_;
  Rung rung_;
  Program program_;
};

}  // namespace

void add_search_ladder(Registry& registry) {
  for (const Rung& rung : match::rungs) {
    registry.variants.push_back(match::rung_variant(
        Backend::gl_compute, rung.name, rung.summary,
        [rung](Device& device) { return std::make_unique<RungSearch>(device, rung); }));
  }
}

std::vector<ShaderSource> search_ladder_shaders() {
  constexpr std::int64_t least_shared_bytes = 32 << 10;
  std::vector<ShaderSource> shaders;
  for (const Rung& rung : match::rungs) {
    shaders.push_back(rung_shader(rung));
    if (rung.shared_bytes() > least_shared_bytes) {
      shaders.push_back(rung_shader(fitted(rung, least_shared_bytes)));
    }
  }
  return shaders;
}

}  // namespace runnel::detail::gl::compute
