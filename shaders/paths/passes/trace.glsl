// Trees of shortest paths from finished distances. The twin of paths/bands/path_tree.cpp.
//
// A block owns a source, and grows its tree breadth first along the edges with no slack. `count`
// threads share the edges of one member. Of the members that offer a vertex an edge in one round,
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

// A vertex's entry in `before` is `waiting`, then `offered` + the best offer, and then that vertex.
CONSTANT int waiting = 0x7fffffff;
CONSTANT int offered = 0x40000000;

SHARED(int, size, 1);
SHARED(int, reachable, 1);

FUNCTION void offer_edges(int row, int from, double tolerance) {
  double so_far = load(distances, row, from);
  int last = load_int(starts, 0, from + 1);
  for (int edge = load_int(starts, 0, from) + thread_index() % pass.count; edge < last;
       edge += pass.count) {
    int to = load_int(targets, 0, edge);
    double distance = load(distances, row, to);
    precise double slack = so_far + load(weights, 0, edge) - distance;
    if (distance >= pass.stored_none || slack > tolerance * distance) continue;
    if (atomic_min(before, row, to, offered + from) == waiting) {
      store_int(members, row, ADD_SHARED(size[0], 1), to);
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
    for (int member = first + thread / pass.count; member < last;
         member += block_threads / pass.count) {
      int from = load_int(members, row, member);
      if (from == source || load_int(starts, 1, from) == 0) offer_edges(row, from, tolerance);
    }
    first = last;
  }

  for (int to = thread; to < n; to += block_threads) {
    bool has_none = load_int(before, row, to) >= offered || load(distances, row, to) > pass.limit;
    if (has_none || to == source) store_int(before, row, to, pass.mode);
  }
  if (thread == 0) store_int(sources, 0, row, reachable[0] - last);
}
