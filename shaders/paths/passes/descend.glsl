// Sweeps down a contraction hierarchy. Its twin on the host is in gpgpu/paths/rows/lanes.cpp.
//
// A thread owns one source and one task, which is a run of vertices that follow their ancestors. It
// reads only its own lane, so there are no barriers, and a warp's loads are one run of memory. The
// rows of a task are used over and over, and so stay in the cache. When the distances are only to
// be added up, they go nowhere else.
#include "paths/passes/lane_arguments.glsl"

ARGUMENTS(DescentArguments);

CONSTANT int state = 0;
CONSTANT int steps = 1;  // As Step lays them out.
CONSTANT int tails = 2;  // The row of each arc's tail.
CONSTANT int weights = 3;
CONSTANT int tasks = 4;
CONSTANT int climbs = 5;
CONSTANT int lanes = 6;
CONSTANT int columns = 7;  // Left out if the distances are to be added up.

struct Step {
  bool is_above_source;
  int rank;
  int depth;
  int row;
  int column;
  int arcs_end;
};

FUNCTION Step step_at(int index, int source) {
  Step step;
  int first = index * step_fields;
  step.rank = load_int(steps, 0, first);
  step.is_above_source = load_int(steps, 0, first + 1) <= source && source <= step.rank;
  step.depth = load_int(steps, 0, first + 2);
  step.row = load_int(steps, 0, first + 3);
  step.column = load_int(steps, 0, first + 4);
  step.arcs_end = load_int(steps, 0, first + 5);
  return step;
}

// Floats that are not negative are in the same order as their bits, so only adding differs.
FUNCTION int through(int arc, int lane, bool floats) {
  int above = load_int(state, load_int(tails, 0, arc), lane);
  int weight = load_int(weights, 0, arc);
  return floats ? floatBitsToInt(intBitsToFloat(above) + intBitsToFloat(weight)) : above + weight;
}

FUNCTION void descend_in_words(int index, int end, int arc, int lane, bool floats) {
  int none = floats ? floatBitsToInt(float(pass.none)) : int(pass.none);
  int source = load_int(lanes, lane_rank, lane);
  int own = load_int(lanes, lane_own, lane);
  int count = 0;
  int least = none;
  int greatest = 0;
  uint sum_low = 0u;
  int sum_high = 0;
  for (; index < end; ++index) {
    Step step = step_at(index, source);
    int best = step.is_above_source ? load_int(climbs, step.depth, lane) : none;
    // Four loads are in flight at once. Taking the last arc again does no harm.
    for (int last = step.arcs_end - 1; arc <= last; arc += 4) {
      int first_two = min(through(arc, lane, floats), through(min(arc + 1, last), lane, floats));
      int second_two =
          min(through(min(arc + 2, last), lane, floats), through(min(arc + 3, last), lane, floats));
      best = min(best, min(first_two, second_two));
    }
    arc = step.arcs_end;
    store_int(state, step.row, lane, best);
    if (step.column < 0) continue;
    if (rows_of(columns) > 0) {
      store_int(columns, step.column, lane, best);
    } else if (best <= pass.limit && step.rank != own) {
      ++count;
      least = min(least, best);
      greatest = max(greatest, best);
      sum_low += uint(best);
      sum_high += int(sum_low < uint(best));
    }
  }
  if (count == 0) return;
  atomic_add(lanes, lane_count, lane, count);
  atomic_min(lanes, lane_least, lane, least);
  atomic_min(lanes, lane_negated_greatest, lane, -greatest);
  uint before = uint(atomic_add(lanes, lane_sum_low, lane, int(sum_low)));
  atomic_add(lanes, lane_sum_high, lane, sum_high + int(before + sum_low < before));
}

FUNCTION void descend_in_doubles(int index, int end, int arc, int lane) {
  int source = load_int(lanes, lane_rank, lane);
  for (; index < end; ++index) {
    Step step = step_at(index, source);
    double best = step.is_above_source ? load(climbs, step.depth, lane) : pass.none;
    for (; arc < step.arcs_end; ++arc) {
      best = min(best, load(state, load_int(tails, 0, arc), lane) + load(weights, 0, arc));
    }
    store(state, step.row, lane, best);
    if (step.column >= 0) store(columns, step.column, lane, best);
  }
}

FUNCTION void run() {
  int blocks_a_task = (pass.sources - 1) / block_threads + 1;
  int task = pass.first_task + block_index() / blocks_a_task;
  int lane = block_index() % blocks_a_task * block_threads + thread_index();
  if (lane >= pass.sources) return;
  int first = load_int(tasks, 0, 2 * task);
  int end = load_int(tasks, 0, 2 * task + 1);
  int arc = first == 0 ? 0 : load_int(steps, 0, first * step_fields - 1);
  if (pass.packing == packed_ints) {
    descend_in_words(first, end, arc, lane, false);
  } else if (pass.packing == packed_floats) {
    descend_in_words(first, end, arc, lane, true);
  } else {
    descend_in_doubles(first, end, arc, lane);
  }
}
