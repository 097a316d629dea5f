// The 4 × 4 product's twelve textures, pass by pass, beside the matrices of one element.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "common/wording.hpp"
#include "gui/kernels/output_sheet.hpp"
#include "gui/kernels/panels.hpp"
#include "gui/kernels/pass_trace.hpp"
#include "gui/widgets/texture.hpp"
#include "gui/widgets/widgets.hpp"
#include "picture/colour_scale.hpp"

namespace runnel::gui::kernels {
namespace {

constexpr double seconds_a_pass = 1.2;
constexpr int stream_c = 2;  ///< C's place among the streams.
constexpr int smallest_side = 8;

constexpr ImU32 ink_of(int stream) {
  return stream == stream_c ? colour::series[1] : colour::accent;
}

/// `channel` is 0 for x, y and z as red, green and blue, and else one more than a component.
std::uint32_t texel_colour(std::span<const float, 4> texel, int channel, double largest) {
  const picture::ColourScale scale{picture::ColourMap::diverging, -largest, largest};
  if (channel == 0) {
    return pack_colour(scale.position(texel[0]), scale.position(texel[1]),
                       scale.position(texel[2]));
  }
  return packed(scale.colour(texel[channel - 1]));
}

/// Three lines, one for each stream, of four tiles and a matrix.
struct Board {
  ImVec2 corner;
  float tile = 0;
  float gap = em(0.75F);
  float caption = em(1.5F);
  float matrix_width = em(15);

  explicit Board(const ImRect& room) : corner(ImFloor(room.Min)) {
    const ImVec2 spare = room.GetSize() - ImVec2(4 * gap + matrix_width, 3 * caption + 2 * gap);
    tile = std::floor(std::max(std::min(spare.x / 4, spare.y / 3), em(4)));
    matrix_width += std::clamp(spare.x - 4 * tile, 0.0F, em(9));
  }

  /// Place 4 is the matrix.
  [[nodiscard]] ImRect box(int stream, int place) const {
    const ImVec2 min =
        corner + ImVec2(static_cast<float>(place) * (tile + gap),
                        static_cast<float>(stream) * (tile + gap + caption) + caption);
    return {min, min + ImVec2(place == 4 ? matrix_width : tile, tile)};
  }
};

/// `share` says where in the box the words go, as 0 to 1 of the room that they leave.
void place_text(const ImRect& box, ImVec2 share, const std::string& words, ImU32 ink) {
  put_text(box.Min + box.GetSize() * share, words, ink, share);
}

class FourwayTab final : public View {
 public:
  explicit FourwayTab(Services& services) : services_(services) {}

  void start() override { trace(); }

  void draw_sidebar() override {
    section("Product");
    const TraceRequest before = request_;
    draw_request_rows();
    if (request_ != before) trace();
    if (!trace_) return;

    section("Passes");
    draw_pass_rows();

    section("Picture");
    row("Channels");
    const std::vector<Option> channels = {
        {"x, y, z as colour", "Red, green and blue; mid grey is zero"}, {"x"}, {"y"}, {"z"}, {"w"}};
    if (choice("##channels", channel_, channels)) go_to(pass_);
    note(channel_ == 0 ? "Zero is mid grey." : "Blue is below zero, and orange above.");
    note(
        "A stream of matrices is four RGBA textures, one for each row. A texel is that row of one "
        "matrix. Point at one to see the whole product.");
  }

  void draw_content() override {
    if (!trace_) return draw_absence();
    if (pressed("Left")) step(-1);
    if (pressed("Right")) step(1);
    if (pressed("Space")) play_or_pause();
    play_on();

    draw_heading();
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const Board board({corner, corner + ImGui::GetContentRegionAvail()});
    find_hovered(board);
    for (int stream = 0; stream < 3; ++stream) {
      for (int texture = 0; texture < 4; ++texture) draw_tile(board, stream, texture);
      draw_matrix(board, stream);
    }
  }

  [[nodiscard]] std::string status() const override {
    if (!trace_) return {};
    return "Read back from gl-fragment on " + device_title(trace_->device);
  }

 private:
  [[nodiscard]] int passes() const { return static_cast<int>(trace_->passes.size()); }

  void trace() {
    tracing_.cancel();
    failure_ = services_.backends.unavailable_reason(Backend::gl_fragment);
    if (!failure_.empty()) return;
    tracing_ = services_.tasks.submit(
        {.title = "Recording the passes"},
        [request = request_, asked = services_.initial_choice](Worker& worker) {
          return trace_passes(worker.context(place_on(Backend::gl_fragment, asked)), request);
        },
        [this](PassTrace recorded) { take(std::move(recorded)); });
  }

  void take(PassTrace recorded) {
    const int side = recorded.request.side;
    if (!trace_ || trace_->request.side != side) element_ = side / 3 * side + 2 * side / 3;
    const bool keeps_pass = trace_ && trace_->passes.size() == recorded.passes.size();
    trace_ = std::move(recorded);
    if (passes() == 1) next_pass_at_.reset();
    go_to(keeps_pass ? pass_ : passes() - 1);
  }

  void go_to(int pass) {
    pass_ = pass;
    const int side = trace_->request.side;
    std::vector<std::uint32_t> pixels(side * side);
    while (tiles_.size() < 12) tiles_.emplace_back(services_.gl);
    for (int tile = 0; tile < 12; ++tile) {
      const StreamTextures& stream = trace_->passes[pass][tile / 4];
      for (int element = 0; element < side * side; ++element) {
        pixels[element] =
            texel_colour(stream.texel(tile % 4, element), channel_, trace_->largest[tile / 4]);
      }
      tiles_[tile].upload(side, side, pixels);
    }
    request_frame();
  }

  void step(int by) {
    next_pass_at_.reset();
    go_to((pass_ + by + passes()) % passes());
  }

  void play_or_pause() {
    if (std::exchange(next_pass_at_, std::nullopt) || passes() == 1) return;
    next_pass_at_ = ImGui::GetTime() + seconds_a_pass;
    if (pass_ + 1 == passes()) go_to(0);
  }

  void play_on() {
    if (next_pass_at_ && ImGui::GetTime() >= *next_pass_at_) {
      step(1);
      if (pass_ + 1 < passes()) next_pass_at_ = ImGui::GetTime() + seconds_a_pass;
    }
    if (next_pass_at_) request_frame_in(*next_pass_at_ - ImGui::GetTime());
  }

  void draw_request_rows() {
    const std::vector<Option> variants = {
        {"fourway", "One render target, so four passes that each write a row"},
        {"single-pass", "Four render targets, so one pass"}};
    int variant = request_.variant == variants[0].label ? 0 : 1;
    choice_row("Variant", variant, variants);
    request_.variant = variants[variant].label;

    enum_row("Form", request_.form,
             {{"Plain", "A times B: a row of C is B's rows, weighted by a row of A"},
              {"Pretransposed", "A times B's transpose: an entry is the dot product of two rows"}});

    enum_row("Factors", request_.factors,
             {{"Rotations", "Two smooth fields of rotations in four dimensions"},
              {"Rigid motions", "Rotations and shifts in space. The last row is always 0 0 0 1."},
              {"A twice", "B is A. Pretransposed, each product is then the identity."},
              {"Random", "Entries from -1 to 1"}});

    int size = std::ilogb(request_.side / smallest_side);
    choice_row("Matrices", size, {{"8 × 8"}, {"16 × 16"}, {"32 × 32"}, {"64 × 64"}});
    request_.side = smallest_side << size;
  }

  void draw_pass_rows() {
    std::vector<Option> numbers(passes());
    for (int pass = 0; pass < passes(); ++pass) numbers[pass].label = std::to_string(pass + 1);
    if (int chosen = pass_; segments("##pass", chosen, numbers)) step(chosen - pass_);

    const float width = shared_width(3);
    const std::string_view alone = passes() == 1 ? "There is only one pass" : "";
    if (button("Back", {width, false, "Left", alone})) step(-1);
    ImGui::SameLine();
    if (button(next_pass_at_ ? "Pause" : "Play", {width, true, "Space", alone})) play_or_pause();
    ImGui::SameLine();
    if (button("Next", {width, false, "Right", alone})) step(1);
    fact("Texels read", fmt::format("{} for each product", texels_read(*trace_)));
    tooltip("Over all passes. Each needs the whole of B, so four passes fetch it four times.");
  }

  void draw_absence() {
    if (!failure_.empty()) {
      empty_state("GL fragment is unavailable", capitalized(failure_));
    } else if (tracing_.running()) {
      empty_state("Recording the passes…", "");
    } else if (empty_state("Nothing is recorded", "The product has not run to its end.", "Run")) {
      trace();
    }
  }

  void draw_heading() const {
    text(fmt::format("Pass {} of {}", pass_ + 1, passes()), colour::text, Font::heading);
    ImGui::SameLine(0, em());
    const bool is_right = trace_->fault.empty();
    badge(is_right ? "verified" : "wrong", is_right ? colour::good : colour::error);
    tooltip(is_right ? "Every entry of the finished C agrees with a float64 reference"
                     : capitalized(trace_->fault));
    text(describe(trace_->passes[pass_]), colour::muted);
  }

  void find_hovered(const Board& board) {
    const int side = trace_->request.side;
    hovered_tile_ = -1;
    for (int tile = 0; tile < 12 && ImGui::IsWindowHovered(); ++tile) {
      const ImRect box = board.box(tile / 4, tile % 4);
      if (!box.Contains(ImGui::GetMousePos())) continue;
      const ImVec2 texel = (ImGui::GetMousePos() - box.Min) * static_cast<float>(side) / board.tile;
      element_ = static_cast<int>(texel.y) * side + static_cast<int>(texel.x);
      hovered_tile_ = tile;
    }
  }

  void draw_tile(const Board& board, int stream, int texture) const {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const StreamTextures& textures = trace_->passes[pass_][stream];
    const bool is_used = textures.used[texture];
    ImRect box = board.box(stream, texture);
    const ImRect caption(box.Min - ImVec2(0, board.caption), box.GetTR());
    place_text(caption, {0, 0.3F}, fmt::format("{} row {}", "ABC"[stream], texture),
               is_used ? colour::text : colour::faint);

    if (!textures.is_written(texture)) {
      list.AddRectFilled(box.Min, box.Max, colour::panel);
      place_text(box, {0.5F, 0.5F}, "Not written", colour::faint);
      return;
    }
    const ImU32 light = is_used ? rgb(0xffffff) : rgb(stream == stream_c ? 0xb0b0b0 : 0x606060);
    list.AddImage(tiles_[4 * stream + texture].id(), box.Min, box.Max, {0, 0}, {1, 1}, light);

    const int side = trace_->request.side;
    const float texel = board.tile / static_cast<float>(side);
    const std::div_t place = std::div(element_, side);
    ImRect mark(box.Min, box.Min + ImVec2(texel, texel));
    mark.Translate(ImVec2(static_cast<float>(place.rem), static_cast<float>(place.quot)) * texel);
    for (const ImU32 ink : {rgb(0xffffff), rgb(0x000000)}) {
      mark.Expand(em(0.0625F));
      list.AddRect(ImFloor(mark.Min), ImFloor(mark.Max), ink, 0, 0, em(0.0625F));
    }

    if (!is_used) return;
    if (board.tile > em(7)) {
      place_text(caption, {1, 0.3F}, stream == stream_c ? "written" : "read", ink_of(stream));
    }
    box.Expand(em(0.125F));
    list.AddRect(box.Min, box.Max, ink_of(stream), em(0.125F), 0, em(0.125F));
  }

  void draw_matrix(const Board& board, int stream) const {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const StreamTextures& textures = trace_->passes[pass_][stream];
    const ImRect box = board.box(stream, 4);
    const bool is_plain = trace_->request.form == Mat4Form::plain;
    const char* const formula = is_plain ? " = A · B" : " = A · transpose(B)";
    place_text({box.Min - ImVec2(0, board.caption), box.GetTR()}, {0, 0.3F},
               fmt::format("{}[{}]{}", "ABC"[stream], element_, stream == stream_c ? formula : ""),
               colour::text);

    const FontScope face(Font::code);
    const ImVec2 cell(box.GetWidth() / 4, box.GetHeight() / 4);
    list.AddRectFilled(box.Min, box.Min + cell * 4, colour::panel);
    for (int row = 0; row < 4; ++row) {
      const ImVec2 left = box.Min + ImVec2(0, cell.y * static_cast<float>(row));
      const ImVec2 right = left + ImVec2(box.GetWidth(), cell.y);
      const bool is_used = textures.used[row];
      if (is_used) list.AddRectFilled(left, right, with_alpha(ink_of(stream), 0.2F));
      if (hovered_tile_ == 4 * stream + row) list.AddRect(left, right, colour::text);
      for (int column = 0; column < 4; ++column) {
        const float entry = textures.texel(row, element_)[column];
        const ImVec2 corner = left + ImVec2(cell.x * static_cast<float>(column), 0);
        place_text({corner, corner + cell - ImVec2(em(0.375F), 0)}, {1, 0.5F},
                   std::isnan(entry) ? "·" : fmt::format("{:.3f}", entry),
                   is_used ? colour::text : colour::muted);
      }
    }
  }

  Services& services_;
  TraceRequest request_;
  Task tracing_;
  std::string failure_;
  std::optional<PassTrace> trace_;

  int pass_ = 0;
  std::optional<double> next_pass_at_;  ///< On ImGui's clock, while playing.
  int channel_ = 0;
  int element_ = 0;  ///< The last that was pointed at.
  int hovered_tile_ = -1;
  std::vector<Texture> tiles_;
};

}  // namespace

std::unique_ptr<View> make_fourway_tab(Services& services) {
  return std::make_unique<FourwayTab>(services);
}

}  // namespace runnel::gui::kernels
