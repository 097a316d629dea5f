// A reduction is an ordinary kernel, run until one element is left of each run. Neighbours are
// combined in pairs, and then those pairs, and so on. So the operator need not be commutative, it
// needs no identity, and the tree is the same however many levels one kernel takes.
#include "stream/reduction.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stream/language/vocabulary.hpp"

namespace runnel::detail::stream {
namespace {

/// Takes two levels, or one. Neighbours along the axis reach it as that many strided inputs.
constexpr std::array<std::string_view, 2> plain_passes{R"(
kernel void $reduce_pairs(uniform int $length_of_run, in {0} $first, in {0} $second, out {0} $total) {{
  $total = 2 * index(1) + 1 < $length_of_run ? {1}($first, $second) : $first;
}}
)",
                                                       R"(
kernel void $reduce_fours(uniform int $length_of_run, in {0} $first, in {0} $second,
                          in {0} $third, in {0} $fourth, out {0} $total) {{
  int $left = $length_of_run - 4 * index(1);
  $total = $first;
  if ($left > 1) $total = {1}($total, $second);
  if ($left > 3) $third = {1}($third, $fourth);
  if ($left > 2) $total = {1}($total, $third);
}}
)"};

/// {2} is the terms of a thread.
constexpr std::string_view group_pass = R"(
// Combines those of 16 neighbours that exist. Each stands for `each` terms, and `left` remain.
{0} $tree_of_16({0} $own[16], int $each, int $left) {{
{3}  return $own[0];
}}

// A group combines 256 x {2} neighbours in a row. They are loaded side by side, as memory wants, and
// change hands in shared memory so that each thread has {2} that follow each other.
group(1, 256) kernel void $reduce_rows(in {0} $terms[][], out {0} $totals[][]) {{
  shared {0} $staged[256][{2} + 1];  // The spare column spreads a warp's reads over the banks.
  shared {0} $partial[16][17];
  int $thread = local_index(1);
  int $start = group_index(1) * 256 * {2};
  int $left = extent($terms, 1) - $start;
  {0} $own[16];
  for (int $i = 0; $i < {2}; ++$i) $own[$i] = $terms[index(0)][$start + $i * 256 + $thread];
  for (int $i = 0; $i < {2}; ++$i) $staged[$i * (256 / {2}) + $thread / {2}][$thread & ({2} - 1)] = $own[$i];
  barrier();  // All terms are staged before any is taken.
  for (int $i = 0; $i < {2}; ++$i) $own[$i] = $staged[$thread][$i];
  $partial[$thread >> 4][$thread & 15] = $tree_of_16($own, 1, min($left - $thread * {2}, {2}));
  barrier();  // Every thread's total is there before 16 threads combine them.
  if ($thread < 16) {{
    for (int $i = 0; $i < 16; ++$i) $own[$i] = $partial[$thread][$i];
    $partial[$thread][16] = $tree_of_16($own, {2}, $left - $thread * 16 * {2});
  }}
  barrier();  // And theirs, before one does.
  if ($thread == 0) {{
    for (int $i = 0; $i < 16; ++$i) $own[$i] = $partial[$i][16];
    $totals[index(0)][group_index(1)] = $tree_of_16($own, 16 * {2}, $left);
  }}
}}
)";

constexpr std::string_view tree_level = R"(  for (int $i = 0; $i < 16; $i += {1}) {{
    if (($i + {2}) * $each < $left) $own[$i] = {0}($own[$i], $own[$i + {2}]);
  }}
)";

const StreamType& type_of(const EntryPoint& function) {
  return function.parameters.front().type;
}

/// Every device can bind four inputs, unless a wide element takes several textures.
int fan_in(const EntryPoint& function, const StreamLimits& limits) {
  const auto planes = std::ssize(planes_of(type_of(function).layout, limits));
  if (2 * planes > limits.most_bindings) {
    throw UnsupportedError(fmt::format("{}: two of {} take {} textures, and this device allows {}",
                                       function.name, type_of(function).name, 2 * planes,
                                       limits.most_bindings));
  }
  return 4 * planes <= limits.most_bindings ? 4 : 2;
}

/// 64 bytes, or near it.
int terms_a_thread(const EntryPoint& function) {
  const std::size_t words = type_of(function).layout.size();
  return words == 1 ? 16 : words == 2 ? 8 : 4;
}

/// The function is written out 45 times, and only a GPU is held up by the plain way.
bool gains_by_groups(const KernelFile& file, const EntryPoint& function,
                     const StreamLimits& limits) {
  constexpr int most_operations = 100;
  const auto is_hidden = [&](const char* name) { return file.has_name(name); };
  return !limits.draws() && limits.dialect != Dialect::host &&
         type_of(function).layout.size() <= 4 && function.operations <= most_operations &&
         !function.needs.loops &&
         std::ranges::none_of(std::array{"barrier", "local_index", "group_index"}, is_hidden);
}

}  // namespace

KernelFile with_reduction_pass(const KernelFile& file, const EntryPoint& function,
                               const StreamLimits& limits, bool by_groups) {
  std::string tree;
  for (int apart = 1; apart < 16; apart *= 2)
    tree += fmt::format(tree_level, function.name, 2 * apart, apart);
  const std::string_view pattern = by_groups && gains_by_groups(file, function, limits)
                                       ? group_pass
                                       : plain_passes.at(fan_in(function, limits) / 4);
  const std::string pass = fmt::format(fmt::runtime(pattern), type_of(function).name, function.name,
                                       terms_a_thread(function), tree);
  // The pass's own names must not meet the user's.
  std::string text = file.text() + "\n";
  for (auto letter = pass.begin(); letter != pass.end(); ++letter) {
    if (*letter != '$') {
      text += *letter;
    } else if (file.has_name(
                   {letter + 1, std::find_if_not(letter + 1, pass.end(), is_word_character)})) {
      text += "reduction_pass_";
    }
  }
  return {std::move(text), file.file()};
}

namespace {

CompiledKernel compile_last(Runtime& runtime, const KernelFile& file) {
  return {runtime, file, file.entry_points().back().name};
}

}  // namespace

CompiledReduction::CompiledReduction(Runtime& runtime, const KernelFile& file,
                                     std::string_view name)
    : runtime_(runtime),
      function_(file.find(name, true)),
      fan_in_(fan_in(function_, runtime.limits())),
      plain_(compile_last(runtime, with_reduction_pass(file, function_, runtime.limits(), false))) {
  if (!gains_by_groups(file, function_, runtime.limits())) return;
  const KernelFile grouped = with_reduction_pass(file, function_, runtime.limits(), true);
  grouped_.emplace(runtime, grouped, grouped.entry_points().back().name);
}

void CompiledReduction::check(const AnyStream& stream, const Extents& extents) const {
  check_stream(runtime_, function_, function_.parameters.front(), stream);
  check_reduces_to(function_.name, stream.extents(), extents);
}

void CompiledReduction::run(const AnyStream& stream, const Extents& extents,
                            const AnyStream& result) {
  if (result.size() == 0) return;
  const DeviceScope scope(runtime_.device());
  const Extents& from = stream.extents();
  const bool is_packed = Operand::of(stream, from.size()).is_packed(from);
  AnyStream rest = is_packed ? stream : runtime_.packed_copy(stream);
  // From the last axis to the first, which keeps row-major order.
  std::int64_t inner = 1;
  for (std::size_t axis = from.size(); axis-- > 0; inner *= extents[axis]) {
    Runs runs{.length = from[axis] / extents[axis], .inner = inner};
    // A block that has all of one axis is one run with the axis before it.
    while (axis > 0 && extents[axis] == 1) {
      --axis;
      runs.length *= from[axis] / extents[axis];
    }
    runs.outer = rest.size() / (runs.length * inner);
    const bool is_last = runs.outer * inner == result.size();
    if (runs.length > 1 || is_last) rest = reduce(rest, runs, is_last ? &result : nullptr);
    if (is_last) return;
  }
}

AnyStream CompiledReduction::reduce(AnyStream terms, Runs runs, const AnyStream* result) {
  do {
    // A group has work for all its threads only in a long run, but a few idle groups cost nothing.
    const bool by_groups = grouped_ && runs.inner == 1 &&
                           (runs.length >= 1024 || runs.outer <= 64) &&
                           terms.storage().size() <= 2 * terms.storage().panel_elements();
    const std::int64_t shorter =
        ceil_div(runs.length, by_groups ? block_threads * terms_a_thread(function_) : fan_in_);
    const AnyStream totals = shorter == 1 && result != nullptr
                                 ? *result
                                 : scratch(terms, runs.outer * shorter * runs.inner);
    if (by_groups) {
      grouped_->run({Operand::reshaped(terms, {runs.outer, runs.length}),
                     Operand::reshaped(totals, {runs.outer, shorter})},
                    {runs.outer, shorter * block_threads}, {.is_trusted = true});
    } else {
      const Extents domain{runs.outer, shorter, runs.inner};
      std::vector<Operand> operands{{.words = {static_cast<std::uint32_t>(runs.length)}}};
      for (int i = 0; i < fan_in_; ++i) {
        operands.push_back(Operand::reshaped(terms, {runs.outer, runs.length, runs.inner}));
        operands.back().axes[1].multiplier = fan_in_;
        operands.back().axes[1].offset = i;
      }
      operands.push_back(Operand::reshaped(totals, domain));
      plain_.run(std::move(operands), domain);
    }
    terms = totals;
    runs.length = shorter;
  } while (runs.length > 1);
  return terms;
}

/// Making a small stream takes longer than the level that fills it, so a few are kept. Sizes fall
/// from level to level, so no level writes the one that it reads.
AnyStream CompiledReduction::scratch(const AnyStream& like, std::int64_t count) {
  constexpr std::int64_t most_kept_bytes = 1 << 20;
  constexpr std::size_t most_kept = 16;
  if (const auto found = scratch_.find(count); found != scratch_.end()) return found->second;
  AnyStream stream(like.storage().runtime(), like.layout(), {count});
  if (scratch_.size() == most_kept) scratch_.clear();
  if (count * stream.storage().element_bytes() <= most_kept_bytes) scratch_.emplace(count, stream);
  return stream;
}

}  // namespace runnel::detail::stream
