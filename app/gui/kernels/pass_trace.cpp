#include "gui/kernels/pass_trace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "generate/random.hpp"
#include "mat4/products.hpp"
#include "mat4/reference.hpp"

namespace runnel::gui::kernels {
namespace {

namespace mat4 = detail::mat4;
using Floats = std::vector<float>;
using Rows = std::array<float, 16>;

constexpr float half_turn = std::numbers::pi_v<float>;
constexpr Rows identity = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

/// Follows the matrix with a rotation in the plane of two axes.
void rotate(Rows& matrix, int from, int to, float angle) {
  for (int column = 0; column < 4; ++column) {
    float& first = matrix[4 * from + column];
    float& second = matrix[4 * to + column];
    const float turned = std::cos(angle) * first - std::sin(angle) * second;
    second = std::sin(angle) * first + std::cos(angle) * second;
    first = turned;
  }
}

/// A's angles grow along the axes and B's in rings, so that a product shows something of both.
/// `x` and `y` run from -1 to 1.
Rows smooth_matrix(Factors factors, bool is_b, float x, float y) {
  const bool rings = is_b && factors != Factors::same_rotation;
  const float first = half_turn * (rings ? 1.5F * std::hypot(x, y) : x);
  const float second = rings ? std::atan2(y, x) : half_turn * y / 2;
  Rows matrix = identity;
  rotate(matrix, 0, 1, first);
  rotate(matrix, 1, 2, second);
  if (factors == Factors::rigid_motions) {
    matrix[3] = x;
    matrix[7] = y;
  } else {
    rotate(matrix, 2, 3, first / 2 + 1);
    rotate(matrix, 3, 0, second);
  }
  return matrix;
}

Floats random_floats(std::int64_t matrices, std::uint64_t seed) {
  detail::RandomSequence random(seed);
  Floats floats(16 * matrices);
  for (float& entry : floats) entry = static_cast<float>(2 * random.unit() - 1);
  return floats;
}

Floats make_factor(const TraceRequest& request, bool is_b) {
  const int side = request.side;
  if (request.factors == Factors::random) return random_floats(side * side, is_b ? 2 : 1);
  const auto centred = [side](int place) {
    return static_cast<float>(2 * place + 1 - side) / static_cast<float>(side);
  };
  Floats floats;
  for (int element = 0; element < side * side; ++element) {
    const Rows matrix =
        smooth_matrix(request.factors, is_b, centred(element % side), centred(element / side));
    floats.insert(floats.end(), matrix.begin(), matrix.end());
  }
  return floats;
}

struct Drawing {
  DeviceInfo device;
  std::vector<mat4::DrawnPass> passes;
};

Drawing draw(Context& context, const TraceRequest& request, const Floats& a, const Floats& b) {
  Floats unwritten(a.size(), std::numeric_limits<float>::quiet_NaN());
  Drawing drawing;
  const auto keep = [&](mat4::DrawnPass pass) { drawing.passes.push_back(std::move(pass)); };
  drawing.device = mat4::observe_passes(context, {a, b, unwritten, request.form},
                                        {.variant = request.variant}, keep)
                       .device;
  return drawing;
}

/// Every pass has all eight textures bound, and the driver drops the fetches that it has no use
/// for. An experiment tells which are left: nine copies of one product, of which the last eight
/// each have one texture changed. A pass reads those whose change shows in what it writes.
void mark_reads(Context& context, PassTrace& trace) {
  const Floats a_once = random_floats(1, 1);
  const Floats b_once = random_floats(1, 2);
  std::array<Floats, 2> factors;
  for (int copy = 0; copy < 9; ++copy) {
    factors[0].insert(factors[0].end(), a_once.begin(), a_once.end());
    factors[1].insert(factors[1].end(), b_once.begin(), b_once.end());
  }
  for (int changed = 0; changed < 8; ++changed) {
    factors[changed / 4][16 * (changed + 1) + 4 * (changed % 4)] += 1;
  }

  const Drawing drawing = draw(context, trace.request, factors[0], factors[1]);
  for (std::size_t index = 0; index < trace.passes.size(); ++index) {
    const mat4::DrawnPass& pass = drawing.passes.at(index);
    const auto written = [&](int copy) {
      return std::span(pass.c).subspan(16 * copy + 4 * pass.first_row, 4 * pass.rows);
    };
    for (int changed = 0; changed < 8; ++changed) {
      trace.passes[index][changed / 4].used[changed % 4] =
          !std::ranges::equal(written(0), written(changed + 1));
    }
  }
}

std::string rows_text(const StreamTextures& stream, char name) {
  std::string rows;
  for (int row = 0; row < 4; ++row) {
    if (stream.used[row]) rows += fmt::format("{}{}", rows.empty() ? "" : ", ", row);
  }
  const auto count = std::ranges::count(stream.used, true);
  if (count == 0 || count == 4) return fmt::format("{} of {}", count == 0 ? "none" : "all", name);
  return fmt::format("{} {} of {}", count == 1 ? "row" : "rows", rows, name);
}

}  // namespace

bool StreamTextures::is_written(int texture) const {
  return !std::isnan(texel(texture, 0).front());
}

PassTrace trace_passes(Context& context, const TraceRequest& request) {
  const Floats a = make_factor(request, false);
  const Floats b = make_factor(request, true);
  Drawing drawing = draw(context, request, a, b);

  PassTrace trace{.request = request, .device = drawing.device};
  trace.fault = mat4::reference::first_difference({a, b, drawing.passes.back().c, request.form}, 1);
  for (mat4::DrawnPass& drawn : drawing.passes) {
    TracedPass& pass = trace.passes.emplace_back(
        TracedPass{{{std::move(drawn.a)}, {std::move(drawn.b)}, {std::move(drawn.c)}}});
    std::fill_n(pass[2].used.begin() + drawn.first_row, drawn.rows, true);
    for (std::size_t stream = 0; stream < pass.size(); ++stream) {
      for (const float entry : pass[stream].floats) {
        trace.largest[stream] = std::fmax(trace.largest[stream], std::abs(entry));
      }
    }
  }
  mark_reads(context, trace);
  return trace;
}

std::string describe(const TracedPass& pass) {
  return fmt::format("Reads {} and {}, and writes {}", rows_text(pass[0], 'A'),
                     rows_text(pass[1], 'B'), rows_text(pass[2], 'C'));
}

int texels_read(const PassTrace& trace) {
  std::int64_t texels = 0;
  for (const TracedPass& pass : trace.passes) {
    texels += std::ranges::count(pass[0].used, true) + std::ranges::count(pass[1].used, true);
  }
  return static_cast<int>(texels);
}

}  // namespace runnel::gui::kernels
