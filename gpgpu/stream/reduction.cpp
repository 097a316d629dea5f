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

/// A thread makes {2} loads of {4} terms each, which is {5} terms.
constexpr std::string_view group_pass = R"(
// Combines those of 16 neighbours that exist. Each stands for `each` terms, and `left` remain.
{0} $tree_of_16({0} $own[16], int $each, int $left) {{
{3}  return $own[0];
}}

// What one load brings.
struct $Load {{
{6}}};

{0} $total_of($Load $load, int $left) {{
{7}  return $load.$term0;
}}

// A group combines 256 x {5} neighbours in a row. They are loaded side by side, as memory wants, and
// change hands in shared memory so that each thread has {5} that follow each other.
group(1, 256) kernel void $reduce_rows(uniform int $row_length, in $Load $loads[][], out {0} $totals[][]) {{
  shared {0} $staged[256][{2} + 1];  // The spare column spreads a warp's reads over the banks.
  shared {0} $partial[16][17];
  int $thread = local_index(1);
  int $start = group_index(1) * 256 * {2};
  int $left = $row_length - $start * {4};
  {0} $own[16];
  for (int $i = 0; $i < {2}; ++$i) {{
    $own[$i] = $total_of($loads[index(0)][$start + $i * 256 + $thread], $left - ($i * 256 + $thread) * {4});
  }}
  for (int $i = 0; $i < {2}; ++$i) $staged[$i * (256 / {2}) + $thread / {2}][$thread & ({2} - 1)] = $own[$i];
  barrier();  // All terms are staged before any is taken.
  for (int $i = 0; $i < {2}; ++$i) $own[$i] = $staged[$thread][$i];
  $partial[$thread >> 4][$thread & 15] = $tree_of_16($own, {4}, min($left - $thread * {5}, {5}));
  barrier();  // Every thread's total is there before 16 threads combine them.
  if ($thread < 16) {{
    for (int $i = 0; $i < 16; ++$i) $own[$i] = $partial[$thread][$i];
    $partial[$thread][16] = $tree_of_16($own, {5}, $left - $thread * 16 * {5});
  }}
  barrier();  // And theirs, before one does.
  if ($thread == 0) {{
    for (int $i = 0; $i < 16; ++$i) $own[$i] = $partial[$i][16];
    $totals[index(0)][group_index(1)] = $tree_of_16($own, 16 * {5}, $left);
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

/// How a thread of a group takes its terms.
struct Loads {
  int count;
  int terms_each;

  /// NVIDIA's GL checks the bounds of every load, so there a sum of 2²⁶ floats is limited by its
  /// instructions unless they come 16 bytes at a time.
  Loads(const EntryPoint& function, ReductionPass pass) {
    const int words = static_cast<int>(type_of(function).layout.size());
    terms_each = pass == ReductionPass::wide_groups ? std::max(4 / words, 1) : 1;
    count = words > 2 ? 4 : words * terms_each > 1 ? 8 : 16;
  }
  [[nodiscard]] int terms() const { return count * terms_each; }
};

std::string group_pass_text(const EntryPoint& function, Loads loads) {
  const std::string& type = type_of(function).name;
  std::string tree;
  for (int apart = 1; apart < 16; apart *= 2)
    tree += fmt::format(tree_level, function.name, 2 * apart, apart);
  std::string members;
  for (int i = 0; i < loads.terms_each; ++i) members += fmt::format("  {} $term{};\n", type, i);
  std::string total;
  for (int apart = 1; apart < loads.terms_each; apart *= 2) {
    for (int i = 0; i < loads.terms_each; i += 2 * apart) {
      total +=
          fmt::format("  if ({2} < $left) $load.$term{1} = {0}($load.$term{1}, $load.$term{2});\n",
                      function.name, i, i + apart);
    }
  }
  return fmt::format(group_pass, type, function.name, loads.count, tree, loads.terms_each,
                     loads.terms(), members, total);
}

/// Whether loads of 16 bytes are aligned in each row, and the last stays inside the storage, which
/// is padded unless it is borrowed.
bool takes_wide_loads(const AnyStream& terms, std::int64_t rows, std::int64_t length) {
  const Storage& storage = terms.storage();
  return !storage.shared() && storage.size() <= storage.panel_elements() &&
         storage.address_of(terms.first()) == 0 && (rows == 1 || length % 4 == 0);
}

/// The function is written out nearly 50 times, and only a GPU is held up by the plain way.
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
                               const StreamLimits& limits, ReductionPass kind) {
  const std::string pass =
      kind != ReductionPass::plain && gains_by_groups(file, function, limits)
          ? group_pass_text(function, {function, kind})
          : fmt::format(fmt::runtime(plain_passes.at(fan_in(function, limits) / 4)),
                        type_of(function).name, function.name);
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

CompiledReduction::CompiledReduction(Runtime& runtime, const KernelFile& file,
                                     std::string_view name)
    : runtime_(runtime),
      file_(file),
      function_(file.find(name, true)),
      fan_in_(fan_in(function_, runtime.limits())),
      gains_by_groups_(gains_by_groups(file, function_, runtime.limits())) {
  kernel_for(ReductionPass::plain);  // A device that lacks what the function needs says so now.
}

CompiledKernel& CompiledReduction::kernel_for(ReductionPass pass) {
  if (const auto found = kernels_.find(pass); found != kernels_.end()) return found->second;
  const KernelFile file = with_reduction_pass(file_, function_, runtime_.limits(), pass);
  return kernels_.try_emplace(pass, runtime_, file, file.entry_points().back().name).first->second;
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
    const bool by_groups = gains_by_groups_ && runs.inner == 1 &&
                           (runs.length >= 1024 || runs.outer <= 64) &&
                           terms.storage().size() <= 2 * terms.storage().panel_elements();
    const ReductionPass pass = takes_wide_loads(terms, runs.outer, runs.length)
                                   ? ReductionPass::wide_groups
                                   : ReductionPass::groups;
    const Loads loads(function_, pass);
    const Operand length{.words = {static_cast<std::uint32_t>(runs.length)}};
    const std::int64_t shorter =
        ceil_div(runs.length, by_groups ? block_threads * loads.terms() : fan_in_);
    const AnyStream totals = shorter == 1 && result != nullptr
                                 ? *result
                                 : scratch(terms, runs.outer * shorter * runs.inner);
    if (by_groups) {
      kernel_for(pass).run(
          {length, Operand::reshaped(terms, {runs.outer, ceil_div(runs.length, loads.terms_each)}),
           Operand::reshaped(totals, {runs.outer, shorter})},
          {runs.outer, shorter * block_threads}, {.is_trusted = true});
    } else {
      const Extents domain{runs.outer, shorter, runs.inner};
      std::vector<Operand> operands{length};
      for (int i = 0; i < fan_in_; ++i) {
        operands.push_back(Operand::reshaped(terms, {runs.outer, runs.length, runs.inner}));
        operands.back().axes[1].multiplier = fan_in_;
        operands.back().axes[1].offset = i;
      }
      operands.push_back(Operand::reshaped(totals, domain));
      kernel_for(ReductionPass::plain).run(std::move(operands), domain);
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
