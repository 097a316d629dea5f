// The host side of shaders/match/fragment. A search finds neighbours two at a time: one pass
// draws the best two of each run of train rows, and reduce.glsl the best two of those.
//
// For one or two neighbours, runs.glsl draws the runs straight from the descriptors. For more, or
// for rows too long for one pass, scores.glsl stores the scores of a band of queries, and
// next.glsl draws the runs from them once for every two places of the lists.
#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <utility>

#include "gl/backend.hpp"
#include "gl/core/fragment_device.hpp"

namespace runnel::detail::gl::fragment {
namespace {

using match::Form;
using match::Neighbour;
using match::Score;
using match::SearchSize;

/// The block of sums that a fragment of runs.glsl holds. Each query takes a render target, and
/// eight is all that GL promises.
constexpr int query_rows = 8;
constexpr int train_rows = 8;
/// The train rows of one fragment. Longer runs leave less to reduce, but make fewer fragments.
constexpr int run_rows = 64;
/// The most words of a row in one pass. llvmpipe ends a shader's loops after 65,535 iterations.
constexpr std::int64_t widest_slab = 1024;
/// The queries whose scores are stored at once.
constexpr std::int64_t band_rows = 1024;
/// Every two places take a pass over the stored scores.
constexpr std::int64_t longest_list = 256;

static_assert(query_rows == 4 || query_rows == 8);
static_assert(train_rows % 4 == 0 && 32 % train_rows == 0 && run_rows % train_rows == 0);
static_assert(run_rows / train_rows * widest_slab <= 65'535 / 2);

constexpr int texel_words = 4;
constexpr int texel_bytes = 16;

enum class Pass { pack, runs, scores, next, reduce };

/// A pass is given only as much of the form as it depends on, so that forms share programs.
ShaderSource shader(Pass pass, const Form& form) {
  constexpr std::array files{"match/fragment/pack.glsl", "match/fragment/runs.glsl",
                             "match/fragment/scores.glsl", "match/fragment/next.glsl",
                             "match/fragment/reduce.glsl"};
  const bool sums = pass == Pass::runs || pass == Pass::scores;
  return {Stage::fragment,
          files.at(static_cast<std::size_t>(pass)),
          {{"FLOAT_ENTRIES", (sums || pass == Pass::next) && form.type == ElementType::f32},
           {"SCORE_L2", sums && form.score == Score::l2},
           {"SCORE_HAMMING", sums && form.score == Score::hamming},
           {"QUERY_ROWS", query_rows},
           {"TRAIN_ROWS", pass == Pass::runs ? train_rows : texel_words},
           {"RUN_ROWS", run_rows}}};
}

/// Compiles each program when it is first wanted.
class Programs {
 public:
  explicit Programs(const Api& gl) : gl_(gl) {}

  const Program& of(Pass pass, const Form& form) {
    const ShaderSource source = shader(pass, form);
    return built_.try_emplace({pass, source.defines}, gl_, source).first->second;
  }

 private:
  const Api& gl_;
  std::map<std::pair<Pass, decltype(ShaderSource::defines)>, Program> built_;
};

/// llvmpipe compiles a shader afresh, in a quarter of a second, for each pattern of powers of two
/// among the sides of its textures. Sides that avoid them make one pattern.
std::int64_t side_for(const FragmentDevice& device, std::int64_t texels) {
  if (!device.info().software) return texels;
  while (std::has_single_bit(static_cast<std::uint64_t>(texels))) ++texels;
  return std::min(texels, device.texture_side());
}

Target make_texture(const FragmentDevice& device, std::int64_t rows, std::int64_t columns,
                    int layers = 1) {
  return device.make_target(
      {side_for(device, rows), side_for(device, columns), texel_words, layers});
}

std::vector<Run> slabs_of(const FragmentDevice& device, const Form& form) {
  return split(form.words(), {{0, std::min(widest_slab, device.texture_side())}});
}

/// The rows as they came, and packed: a texture for each slab of their words.
class TextureBlock final : public match::Block {
 public:
  struct Slab {
    Run words;
    Target quads;
  };

  TextureBlock(FragmentDevice& device, const Program& pack, const Form& form,
               const match::Rows& rows)
      : device_(device),
        pack_(pack),
        rows_(device.allocate({rows.count, form.words() / texel_words, texel_bytes})) {
    device.upload(rows_->view(), rows.data.get(), form.words() / texel_words * texel_bytes);
    for (const Run words : slabs_of(device, form)) {
      slabs_.push_back({words, make_texture(device, words.count, quad_count())});
    }
  }

  void pack() override {
    pack_.use();
    pack_.set("row_count", {count()});
    for (const Slab& slab : slabs_) {
      const auto piece =
          TextureBuffer::locate(rows_->view().part(0, slab.words.first / texel_words, count(), 1));
      device_.bind(pack_, "rows", 0, piece.panel);
      pack_.set("first_column", {piece.column});
      device_.draw({slab.quads, 0, 0}, slab.words.count, quad_count());
    }
  }

  [[nodiscard]] std::int64_t count() const { return rows_->shape().rows; }
  [[nodiscard]] const std::vector<Slab>& slabs() const { return slabs_; }

 private:
  /// Enough for whole blocks of sums, so that no fetch falls outside.
  [[nodiscard]] std::int64_t quad_count() const {
    return round_up(count(), std::max(query_rows, train_rows)) / texel_words;
  }

  FragmentDevice& device_;
  const Program& pack_;
  std::unique_ptr<Buffer> rows_;
  std::vector<Slab> slabs_;
};

class PassSearcher final : public match::Searcher {
 public:
  PassSearcher(FragmentDevice& device, Programs& programs, const Form& form, const SearchSize& most)
      : device_(device),
        slab_count_(std::ssize(slabs_of(device, form))),
        reduce_(programs.of(Pass::reduce, form)),
        runs_(make_layers(most.queries, ceil_div(most.train, run_rows))),
        lists_(
            device.allocate({side_for(device, ceil_div(most.k, 2)),
                             side_for(device, round_up(most.queries, query_rows)), texel_bytes})) {
    if (!stores_scores(1)) score_runs_ = &programs.of(Pass::runs, form);
    if (!stores_scores(most.k)) return;
    score_band_ = &programs.of(Pass::scores, form);
    next_ = &programs.of(Pass::next, form);
    // A pass may not sample the texture that it draws to, so slabs take turns with two.
    while (std::ssize(scores_) < std::min<std::int64_t>(slab_count_, 2)) {
      scores_.push_back(
          make_layers(std::min(most.queries, band_rows), ceil_div(most.train, texel_words)));
    }
  }

  void search(match::Block& query_block, match::Block& train_block, std::int64_t k) override {
    const auto& queries = static_cast<const TextureBlock&>(query_block);
    const auto& train = static_cast<const TextureBlock&>(train_block);
    last_ = {queries.count(), train.count(), k};
    if (!stores_scores(k)) {
      const Run all{0, queries.count()};
      use_on_slab(*score_runs_, queries, train, 0);
      draw_runs(*score_runs_, all);
      reduce(all, 0);
      return;
    }
    for (const Run band : split(queries.count(), {{0, band_rows}})) {
      const Target& scores = draw_scores(queries, train, band);
      for (std::int64_t pair = 0; pair < ceil_div(k, 2); ++pair) {
        draw_next(scores, band, pair);
        reduce(band, pair);
      }
      device_.api().Flush();  // A band is a batch of its own, as long lists add to the work.
    }
  }

  void download(std::span<Neighbour> lists) override {
    const std::int64_t pairs = ceil_div(last_.k, 2);
    std::vector<std::array<Neighbour, 2>> texels(pairs * last_.queries);
    device_.download(texels.data(), last_.queries * texel_bytes,
                     lists_->view().part(0, 0, pairs, last_.queries));
    for (std::int64_t query = 0; query < last_.queries; ++query) {
      for (std::int64_t place = 0; place < last_.k; ++place) {
        lists[query * last_.k + place] = texels[place / 2 * last_.queries + query][place % 2];
      }
    }
  }

 private:
  [[nodiscard]] bool stores_scores(std::int64_t k) const { return k > 2 || slab_count_ > 1; }

  /// A column for each group of queries, and a layer for each query of a group.
  [[nodiscard]] Target make_layers(std::int64_t queries, std::int64_t rows) const {
    return make_texture(device_, rows, ceil_div(queries, query_rows), query_rows);
  }

  [[nodiscard]] const Target& list_texture() const {
    return TextureBuffer::locate(lists_->view()).panel;
  }

  void use_on_slab(const Program& program, const TextureBlock& queries, const TextureBlock& train,
                   std::int64_t slab) const {
    program.use();
    device_.bind(program, "queries", 0, queries.slabs()[slab].quads);
    device_.bind(program, "train", 1, train.slabs()[slab].quads);
    program.set("words", {train.slabs()[slab].words.count});
  }

  /// Returns the texture that holds the finished scores.
  [[nodiscard]] const Target& draw_scores(const TextureBlock& queries, const TextureBlock& train,
                                          Run band) const {
    const Target* earlier = &runs_;  // The first slab reads none of it.
    for (std::int64_t slab = 0; slab < slab_count_; ++slab) {
      use_on_slab(*score_band_, queries, train, slab);
      device_.bind(*score_band_, "earlier_scores", 2, *earlier);
      score_band_->set("slab", {slab});
      score_band_->set("first_query", {band.first});
      const Target& scores = scores_[slab % 2];
      device_.draw({scores, 0, 0}, ceil_div(train.count(), texel_words),
                   ceil_div(band.count, query_rows));
      earlier = &scores;
    }
    return *earlier;
  }

  void draw_next(const Target& scores, Run band, std::int64_t listed_pairs) const {
    next_->use();
    device_.bind(*next_, "scores", 0, scores);
    device_.bind(*next_, "lists", 1, list_texture());
    next_->set("listed_pairs", {listed_pairs});
    next_->set("first_query", {band.first});
    draw_runs(*next_, band);
  }

  void draw_runs(const Program& in_use, Run queries) const {
    in_use.set("train_count", {last_.train});
    device_.draw({runs_, 0, queries.first / query_rows}, ceil_div(last_.train, run_rows),
                 ceil_div(queries.count, query_rows));
  }

  void reduce(Run queries, std::int64_t pair) const {
    reduce_.use();
    device_.bind(reduce_, "runs", 0, runs_);
    reduce_.set("run_count", {ceil_div(last_.train, run_rows)});
    device_.draw({list_texture(), pair, queries.first}, 1, queries.count);
  }

  FragmentDevice& device_;
  std::int64_t slab_count_;
  const Program& reduce_;
  const Program* score_runs_ = nullptr;
  const Program* score_band_ = nullptr;
  const Program* next_ = nullptr;
  Target runs_;
  std::vector<Target> scores_;
  /// A column for each query, and two neighbours a texel.
  std::unique_ptr<Buffer> lists_;
  SearchSize last_;
};

class PassSearch final : public match::SearchKernels {
 public:
  explicit PassSearch(Device& device)
      : device_(static_cast<FragmentDevice&>(device)), programs_(device_.api()) {}

  [[nodiscard]] match::Capacity capacity(const Form& form) const override {
    const std::int64_t rows =
        std::min(match::rows_in_a_batch(device_, form), device_.texture_side());
    const double score_copies = slabs_of(device_, form).size() > 1 ? 2 : 1;
    return {.most_rows = rows,
            .longest_list = std::min(rows, longest_list),
            .row_bytes = 2 * 4 * static_cast<double>(form.words()),
            .pair_bytes = 4 * score_copies + 1.0 * texel_bytes / run_rows};
  }

  std::unique_ptr<match::Block> upload(const Form& form, const match::Rows& rows) override {
    return std::make_unique<TextureBlock>(device_, programs_.of(Pass::pack, form), form, rows);
  }

  std::unique_ptr<match::Searcher> prepare(const Form& form, const SearchSize& most) override {
    return std::make_unique<PassSearcher>(device_, programs_, form, most);
  }

 private:
  FragmentDevice& device_;
  Programs programs_;
};

}  // namespace

std::unique_ptr<Kernels> build_search(Device& device) {
  return std::make_unique<PassSearch>(device);
}

std::vector<ShaderSource> search_shaders() {
  std::vector<ShaderSource> shaders{shader(Pass::pack, {}), shader(Pass::reduce, {})};
  for (const ElementType type : {ElementType::u8, ElementType::f32}) {
    shaders.push_back(shader(Pass::next, {type}));
    for (const Score score : {Score::l2, Score::dot, Score::hamming}) {
      if (score == Score::hamming && type != ElementType::u8) continue;
      shaders.push_back(shader(Pass::runs, {type, score}));
      shaders.push_back(shader(Pass::scores, {type, score}));
    }
  }
  return shaders;
}

}  // namespace runnel::detail::gl::fragment
