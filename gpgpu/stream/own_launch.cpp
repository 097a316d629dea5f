#include "stream/own_launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/pieces.hpp"
#include "runnel/error.hpp"
#include "stream/source_words.hpp"
#include "stream/storage.hpp"

namespace runnel::detail::stream {
namespace {

Triple triple_of(const Extents& sizes, const char* option) {
  if (sizes.size() > 3 || std::ranges::min(sizes) < 1) {
    throw InputError(
        fmt::format("{} must be one to three sizes from 1 up, not {}", option, shape_text(sizes)));
  }
  Triple triple{1, 1, 1};
  std::ranges::copy(sizes, triple.begin());
  return triple;
}

struct StatedLaunch {
  Extents groups;
  Extents block;
};

/// From a line such as `--emit` writes: "// Launch ceil(x_columns / 16) by x_rows groups of 16
/// threads." It is empty if there is no such line, or that names a size which is not known.
StatedLaunch stated_launch(std::string_view text, const SizeNamed& size_named) {
  constexpr std::string_view opening = "// Launch ";
  const std::size_t start = text.find(opening);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + opening.size());
  const SourceWords words = source_words(text.substr(0, text.find_first_of(".\r\n")));
  auto next = words.begin();
  const auto accept = [&](std::string_view word) {
    if (next == words.end() || *next != word) return false;
    ++next;
    return true;
  };
  bool is_known = true;
  const auto size = [&] {
    const std::string word(next == words.end() ? "" : *next++);
    std::int64_t value = size_named(word).value_or(0);
    std::from_chars(word.data(), word.data() + word.size(), value);
    is_known &= value > 0 && value >> 31 == 0;
    return is_known ? value : 1;
  };
  const auto factor = [&] {
    if (!accept("ceil") || !accept("(")) return size();
    const std::int64_t whole = size();
    const std::int64_t part = accept("/") ? size() : 1;
    is_known &= accept(")");
    return ceil_div(whole, part);
  };
  const auto sides = [&] {
    Extents all;
    do {  // NOLINT(cppcoreguidelines-avoid-do-while)
      all.push_back(factor());
      if (accept("*")) all.back() *= factor();
    } while (accept("by"));
    return all;
  };
  StatedLaunch launch{sides()};
  if (!accept("groups") || !accept("of")) return {};
  launch.block = sides();
  return is_known && accept("threads") ? launch : StatedLaunch();
}

/// A thread for each element, with x along the last axis.
Triple groups_over(const Extents& shape, const Triple& block, bool uses_y) {
  Triple groups{1, 1, 1};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    groups.at(uses_y ? std::min<std::size_t>(shape.size() - 1 - axis, 2) : 0) *= shape[axis];
  }
  for (std::size_t side = 0; side < 3; ++side) {
    groups.at(side) = std::max<std::int64_t>(ceil_div(groups.at(side), block.at(side)), 1);
  }
  return groups;
}

void check_limits(const KernelProgram& program, const OwnProgram& own, const Launch& launch,
                  const StreamLimits& limits) {
  const auto allow = [&](const std::string& what, std::int64_t has, std::int64_t most) {
    if (has > most) refuse_launch(program, what, has, most);
  };
  for (std::size_t side = 0; side < 3; ++side) {
    allow(fmt::format("threads along {} in a block", "xyz"[side]), launch.block.at(side),
          own.most_block.at(side));
    allow(fmt::format("groups along {}", "xyz"[side]), launch.groups.at(side),
          limits.most_groups.at(side));
  }
  allow("threads in a block of this kernel", launch.block[0] * launch.block[1] * launch.block[2],
        own.most_threads);
  allow("bytes of shared memory", own.shared_bytes + launch.shared_bytes, own.most_shared_bytes);
}

}  // namespace

void refuse_launch(const KernelProgram& program, std::string_view what, std::int64_t has,
                   std::int64_t most) {
  throw UnsupportedError(fmt::format("{}: {} allows {} {}, and this launch has {}",
                                     program.source.file, to_string(*program.own_backend), most,
                                     what, has));
}

Launch plan_launch(const KernelProgram& program, const OwnProgram& own, const KernelJob& job,
                   const StreamLimits& limits, const SizeNamed& size_named) {
  const std::string& file = program.source.file;
  const StatedLaunch stated = stated_launch(program.source.text, size_named);
  const Extents& groups = job.groups.empty() ? stated.groups : job.groups;
  const Extents& block = job.block.empty() ? stated.block : job.block;
  if (groups.empty() && !job.shape) {
    throw InputError(file + ": say how many groups to launch, or the shape that its threads cover",
                     {{"groups", "X[,Y,Z]"}, {"shape", "N,..."}});
  }
  if (!own.block && block.empty() && !groups.empty()) {
    throw InputError(file + ": say how many threads a block has", {{"block", "X[,Y,Z]"}});
  }
  if (own.takes_shared_bytes && job.shared_bytes == 0) {
    throw InputError(file + ": say how large its extern __shared__ array is",
                     {{"shared-bytes", "N"}});
  }
  Launch launch;
  launch.block = !block.empty()
                     ? triple_of(block, "block")
                     : own.block.value_or(own.uses_y ? Triple{16, 16, 1} : Triple{256, 1, 1});
  if (own.block && launch.block != *own.block) {
    throw InputError(fmt::format("{} has a local size of {}, so its block cannot be {}", file,
                                 fmt::join(*own.block, ","), fmt::join(launch.block, ",")));
  }
  launch.shared_bytes = own.takes_shared_bytes ? job.shared_bytes : 0;
  launch.groups = groups.empty() ? groups_over(*job.shape, launch.block, own.uses_y)
                                 : triple_of(groups, "groups");
  check_limits(program, own, launch, limits);
  return launch;
}

}  // namespace runnel::detail::stream
