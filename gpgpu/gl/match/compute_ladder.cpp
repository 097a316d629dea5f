// The host side of shaders/compute/match_ladder_*.glsl.
#include "gl/match/compute_ladder.hpp"

#include <fmt/core.h>

#include "gl/core/compute_device.hpp"
#include "match/buffer_search.hpp"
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

class RungSearcher final : public match::BufferSearcher {
 public:
  RungSearcher(ComputeDevice& device, const Program& program, const Rung& rung, const Form& form,
               const match::Extent& most)
      : BufferSearcher(device, most),
        device_(device),
        program_(program),
        rung_(rung),
        pieces_(form.words() / rung.piece_words) {}

  void search(match::Block& query_block, match::Block& train_block, std::int64_t /*k*/) override {
    const auto& queries = static_cast<match::BufferBlock&>(query_block);
    const auto& train = static_cast<match::BufferBlock&>(train_block);
    program_.use();
    program_.set("query_count", {queries.count()});
    program_.set("train_count", {train.count()});
    program_.set("pieces", {pieces_});
    program_.set("given_padding", {rung_.padding()});
    device_.bind(0, queries.rows());
    device_.bind(1, train.rows());
    device_.bind(2, lists());
    // A batch has so few blocks that they lie along one axis.
    device_.dispatch(program_, ceil_div(queries.count(), rung_.tile_queries));
  }

 private:
  ComputeDevice& device_;
  const Program& program_;
  Rung rung_;
  std::int64_t pieces_;
};

class RungSearch final : public match::SearchKernels {
 public:
  RungSearch(Device& device, const Rung& rung)
      : device_(static_cast<ComputeDevice&>(device)),
        rung_(fitted(rung, device_.shared_bytes())),
        program_(device_.api(), rung_shader(rung_)) {}

  /// A block's rows must lie in one storage buffer. Its lists are smaller.
  [[nodiscard]] match::Capacity capacity(const Form& form) const override {
    std::int64_t rows = std::min(match::rows_in_a_batch(device_, form),
                                 FoldedWords::most_in_a_panel(device_) / form.words());
    if (device_.info().software) rows = std::min(rows, most_rows_in_software(rung_, form));
    if (rows == 0) {
      throw UnsupportedError(fmt::format("descriptors of dimension {} are too long for {} on {}",
                                         form.dimension, rung_.name, device_.info().name),
                             {{"backend", "cpu"}});
    }
    return match::rung_capacity(form, rows);
  }

  std::unique_ptr<match::Block> upload(const Form& form, const match::Rows& rows) override {
    return std::make_unique<match::BufferBlock>(device_, form, rows);
  }

  std::unique_ptr<match::Searcher> prepare(const Form& form, const match::Extent& most) override {
    return std::make_unique<RungSearcher>(device_, program_, rung_, form, most);
  }

 private:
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
