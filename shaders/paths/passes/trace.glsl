// Trees of shortest paths from finished distances. The twin of paths/outputs/path_tree.cpp.
//
// A block owns a source, and grows its tree breadth first along the edges with no slack. A
// vertex has `columns` edges on average. Of the members that offer a vertex an edge in one round,
// the lowest in number wins, so the tree does not depend on timing. Where rounding has left some
// vertex no such edge, the tolerance doubles and every member looks again.
#include "paths/passes/arguments.glsl"

ARGUMENTS(BandArguments);

CONSTANT int before = 0;  // It ends with `mode` for no predecessor.
CONSTANT int distances = 1;
CONSTANT int starts = 2;  // A second row says which vertices no path may cross.
CONSTANT int targets = 3;
CONSTANT int weights = 4;
CONSTANT int members = 5;  // In the order in which they joined.
CONSTANT int sources = 6;  // Each is replaced by the number of vertices that its tree has missed.

CONSTANT int matrix = 7;  // Every weight, where the edges have been pruned from them.

// A vertex's entry in `before` is `waiting`, then `offered` + the best offer, and then that vertex.
CONSTANT int waiting = 0x7fffffff;
CONSTANT int offered = 0x40000000;

SHARED(int, size, 1);
SHARED(int, reachable, 1);

FUNCTION void offer(int row, int from, int to, double weight, double tolerance) {
  double distance = load(distances, row, to);
  PRECISE double slack = load(distances, row, from) + weight - distance;
  if (max(distance, weight) >= pass.stored_none || slack > tolerance * distance) return;
  if (atomic_min(before, row, to, offered + from) == waiting) {
    store_int(members, row, ADD_SHARED(size[0], 1), to);
  }
}

// The members from `first` to `last` offer each of their edges. `count` threads share a member's.
FUNCTION void offer_edges(int row, int first, int last, double tolerance) {
  for (int member = first + thread_index() / pass.count; member < last;
       member += block_threads / pass.count) {
    int from = load_int(members, row, member);
    if (member > 0 && load_int(starts, 1, from) != 0) continue;
    int end = load_int(starts, 0, from + 1);
    for (int edge = load_int(starts, 0, from) + thread_index() % pass.count; edge < end;
         edge += pass.count) {
      offer(row, from, load_int(targets, 0, edge), load(weights, 0, edge), tolerance);
    }
  }
}

// The same offers, sought by the vertices that still wait, 32 threads to each.
FUNCTION void seek_edges(int row, int first, int last, double tolerance) {
  for (int to = thread_index() / 32; to < columns_of(matrix); to += block_threads / 32) {
    if (load_int(before, row, to) < offered) continue;
    if (load(distances, row, to) >= pass.stored_none) continue;
    for (int member = first + thread_index() % 32; member < last; member += 32) {
      int from = load_int(members, row, member);
      offer(row, from, to, load(matrix, from, to), tolerance);
    }
  }
}

FUNCTION void run() {
  int row = block_index();
  int thread = thread_index();
  int n = columns_of(distances);
  int source = load_int(sources, 0, row);
  if (thread == 0) {
    store_int(members, row, 0, source);
    size[0] = 1;
    reachable[0] = 0;
  }
  sync_block();  // The counts have their starts.
  int seen = 0;
  for (int to = thread; to < n; to += block_threads) {
    store_int(before, row, to, to == source ? source : waiting);
    if (load(distances, row, to) < pass.stored_none) ++seen;
  }
  ADD_SHARED(reachable[0], seen);

  double tolerance = pass.tolerance;
  int first = 0;
  int last = 0;
  while (tolerance < 1.0) {
    sync_block();  // The round's offers are all made.
    last = size[0];
    for (int member = first + thread; member < last; member += block_threads) {
      int vertex = load_int(members, row, member);
      store_int(before, row, vertex, load_int(before, row, vertex) % offered);
    }
    sync_block();  // Its winners are settled, and everyone has read the size before it grows.
    if (last == reachable[0]) break;
    if (first == last) {
      tolerance = max(2.0 * tolerance, 1.0 / 4503599627370496.0);
      first = 0;
    }
    // Reading down a column costs about four times as much as reading along a list.
    if (rows_of(matrix) > 0 && 4 * (reachable[0] - last) < pass.columns) {
      seek_edges(row, first, last, tolerance);
    } else {
      offer_edges(row, first, last, tolerance);
    }
    first = last;
  }

  for (int to = thread; to < n; to += block_threads) {
    bool has_none = load_int(before, row, to) >= offered || load(distances, row, to) > pass.limit;
    if (has_none || to == source) store_int(before, row, to, pass.mode);
  }
  if (thread == 0) store_int(sources, 0, row, reachable[0] - last);
}
