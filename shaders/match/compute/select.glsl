// The k nearest rows of each query, from its bounds: step 2 of match/groups.hpp. The twin of
// cuda/match/select.cuh.
//
// A block of 32 threads owns a query. It takes the groups in the order of their bounds, scores each
// with a thread a row, and inserts the good ones into a sorted list in shared memory. A group
// stands for the best neighbour that it could hold: its bound, at its first row. Once that cannot
// enter the list, no later group's can.
#include "match/compute/operands.glsl"

layout(local_size_x = GROUP_ROWS) in;

#define Neighbour ivec2  // (key, index)
const Neighbour nobody = Neighbour(worst_key);

uniform int k;
// clang-format off
layout(std430, binding = 3) writeonly buffer Lists { Neighbour nearest[]; };
// clang-format on

shared Neighbour lists[2][LONGEST_SELECTION];
const int rounds = 5;  // Of halving 32 threads.
shared Neighbour exchanged[rounds][group_rows];

bool precedes(Neighbour a, Neighbour b) {
  return a.x < b.x || (a.x == b.x && a.y < b.y);
}

// The first of the threads' neighbours, for every thread. Its barriers also make a list that was
// written before it whole, and see that everyone has left the one that is written after it.
Neighbour least(int thread, Neighbour mine) {
  for (int round = 0; round < rounds; ++round) {
    exchanged[round][thread] = mine;
    barrier();  // Everyone's partner has written.
    Neighbour other = exchanged[round][thread ^ (1 << round)];
    if (precedes(other, mine)) mine = other;
  }
  return mine;
}

// The first group that sorts after `previous`, for every thread.
Neighbour next_group(int thread, int query, Neighbour previous) {
  Neighbour next = nobody;
  int first = bounds_of(query);
  for (int tile = thread; tile < train_tiles(); tile += group_rows) {
    ivec4 keys = bounds[first + tile];
    for (int i = 0; i < tile_groups; ++i) {
      Neighbour group = Neighbour(keys[i], tile * tile_rows + i * group_rows);
      if (precedes(previous, group) && group.x < next.x) next = group;
    }
  }
  return least(thread, next);
}

Neighbour score(int query, int index) {
  int query_quad = row_start(query);
  int train_quad = row_start(index);
  Sum sum = Sum(0);
  for (int quad = 0; quad < quads; quad += STAGE_QUADS) {
    for (int i = 0; i < STAGE_QUADS; ++i, query_quad += tile_rows, train_quad += tile_rows) {
      sum = accumulate(sum, queries[query_quad], train[train_quad]);
    }
  }
  int key = key_of(cost_of(sum, train[train_quad].x), queries[query_quad].x);
  return index < train_count ? Neighbour(key, index) : nobody;
}

// Copies the sorted list with one more entry in it, and without its last.
void insert(int thread, int turn, Neighbour entry) {
  for (int i = thread; i < k; i += group_rows) {
    Neighbour kept = precedes(entry, lists[turn][i]) ? entry : lists[turn][i];
    Neighbour before = lists[turn][max(i - 1, 0)];
    lists[turn ^ 1][i] = i > 0 && precedes(kept, before) ? before : kept;
  }
}

void main() {
  int query = block_index();
  if (query >= block_count) return;
  int thread = int(gl_LocalInvocationIndex);

  int turn = 0;
  for (int i = thread; i < k; i += group_rows) lists[turn][i] = nobody;
  Neighbour group = next_group(thread, query, Neighbour(-worst_key - 1, -1));
  while (precedes(group, lists[turn][k - 1])) {
    Neighbour mine = score(query, group.y + thread);
    Neighbour best = least(thread, mine);
    while (precedes(best, lists[turn][k - 1])) {
      insert(thread, turn, best);
      turn ^= 1;
      if (mine == best) mine = nobody;
      best = least(thread, mine);
    }
    group = next_group(thread, query, group);
  }
  for (int i = thread; i < k; i += group_rows) nearest[query * k + i] = lists[turn][i];
}
