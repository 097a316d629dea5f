// What some code asks of a device, beyond arithmetic.
#pragma once

#include <algorithm>
#include <cstdint>
#include <set>

namespace runnel::detail::stream {

struct Needs {
  bool loops = false;
  bool precise = false;
  bool later_functions = false;  ///< See LaterFunction.
  bool float_atomics = false;
  int scatter_reads = 0;
  /// How many of the output's axes it asks about by a constant; at least one if it asks at all.
  int axes = 0;
  int barrier_line = 0;  ///< Of some barrier(); 0 if there is none.
  int group_line = 0;    ///< Of something that only a group has.
  std::set<int> shared;  ///< The numbers of the shared variables that it uses.
  /// In all its variables, with those of a helper for each call.
  std::int64_t words = 0;

  void add(const Needs& more) {
    loops |= more.loops;
    precise |= more.precise;
    later_functions |= more.later_functions;
    float_atomics |= more.float_atomics;
    scatter_reads = std::max(scatter_reads, more.scatter_reads);
    axes = std::max(axes, more.axes);
    if (barrier_line == 0) barrier_line = more.barrier_line;
    if (group_line == 0) group_line = more.group_line;
    shared.insert(more.shared.begin(), more.shared.end());
    words += more.words;
  }
};

}  // namespace runnel::detail::stream
