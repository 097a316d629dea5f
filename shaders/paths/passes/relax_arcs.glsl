// Bellman-Ford for a group of sources. Its twin on the host is in gpgpu/paths/rows/lanes.cpp.
//
// A warp owns a vertex, and lowers its row by the rows of the tails of its arcs. Those loads set
// the pace, so a word holds as many sources as it can, and a group is small enough to stay in the
// cache. A row that another warp is lowering may be read half done: any value in it is that of some
// path, and the next round reads it again.
//
// Where all weights are equal, a source is a bit. Rounds are then exact steps, from one copy of the
// bits to another, and the round in which a bit arrives is noted in binary, a plane for each digit.
// Doubles have two copies too, since GL could read half of one that is being written.
#include "paths/passes/lane_arguments.glsl"

ARGUMENTS(RelaxArguments);

CONSTANT int state = 0;
CONSTANT int starts = 1;
CONSTANT int tails = 2;
CONSTANT int weights = 3;
CONSTANT int changed_in = 4;  // The last round in which each row changed, and then any row.
CONSTANT int listed = 5;      // The sources, or the targets.
CONSTANT int columns = 6;

CONSTANT int half_none = 0x7fff;

// Floats that are not negative are in the same order as their bits.
FUNCTION int lowered(int word, int tail, int weight, int packing) {
  if (packing == packed_bits) return word | tail;
  if (packing == packed_ints) return min(word, tail + weight);
  if (packing == packed_floats) {
    return min(word, floatBitsToInt(intBitsToFloat(tail) + intBitsToFloat(weight)));
  }
  return min_of_halves(word, int(uint(tail) + uint(weight) * 0x10001u));
}

FUNCTION bool is_fresh(int vertex) {
  return load_int(changed_in, 0, vertex) >= pass.round - 1;
}

// Where the copy that a round writes begins.
FUNCTION int copy_of(int number) {
  return (number - pass.first_round) % 2 * relaxed_words;
}

// A plane is first written in the round whose number first has that digit.
FUNCTION void note_arrivals(int vertex, int word, int arrived) {
  int level = pass.round - pass.first_round;
  for (int digit = 0; level >> digit > 0; ++digit) {
    int place = (2 + digit) * relaxed_words + word;
    if (level == 1 << digit) {
      store_int(state, vertex, place, arrived);
    } else if ((level >> digit & 1) != 0 && arrived != 0) {
      store_int(state, vertex, place, load_int(state, vertex, place) | arrived);
    }
  }
}

FUNCTION bool keep(int vertex, int word, int old, int now, int packing) {
  if (packing == packed_bits) {
    store_int(state, vertex, copy_of(pass.round) + word, now);
    note_arrivals(vertex, word, now & ~old);
  } else if (now != old) {
    store_int(state, vertex, word, now);
  }
  return now != old;
}

FUNCTION bool relax_words(int vertex, int word, int packing) {
  int from = word + (packing == packed_bits ? copy_of(pass.round - 1) : 0);
  int old[4];
  int now[4];
  for (int k = 0; k < 4; ++k) now[k] = old[k] = load_int(state, vertex, from + 32 * k);
  int end = load_int(starts, 0, vertex + 1);
  for (int arc = load_int(starts, 0, vertex); arc < end; ++arc) {
    int tail = load_int(tails, 0, arc);
    int weight = load_int(weights, 0, arc);
    if (!is_fresh(tail)) continue;
    for (int k = 0; k < 4; ++k)
      now[k] = lowered(now[k], load_int(state, tail, from + 32 * k), weight, packing);
  }
  bool has_changed = false;
  for (int k = 0; k < 4; ++k) {
    if (keep(vertex, word + 32 * k, old[k], now[k], packing)) has_changed = true;
  }
  return has_changed;
}

FUNCTION bool relax_doubles(int vertex, int word) {
  bool has_changed = false;
  for (; word < relaxed_words; word += 32) {
    int from = copy_of(pass.round - 1) + word;
    double old = load(state, vertex, from);
    double now = old;
    for (int arc = load_int(starts, 0, vertex); arc < load_int(starts, 0, vertex + 1); ++arc) {
      int tail = load_int(tails, 0, arc);
      if (is_fresh(tail)) now = min(now, load(state, tail, from) + load(weights, 0, arc));
    }
    store(state, vertex, copy_of(pass.round) + word, now);
    has_changed = has_changed || now < old;
  }
  return has_changed;
}

FUNCTION void note_change(int vertex) {
  store_int(changed_in, 0, vertex, pass.round);
  if (load_int(changed_in, 0, rows_of(state)) != pass.round)
    store_int(changed_in, 0, rows_of(state), pass.round);
}

FUNCTION void relax(int vertex, int word) {
  if (!is_fresh(rows_of(state))) return;
  bool has_changed = false;
  if (pass.packing == packed_halves) {
    has_changed = relax_words(vertex, word, packed_halves);
  } else if (pass.packing == packed_bits) {
    has_changed = relax_words(vertex, word, packed_bits);
  } else if (pass.packing == packed_ints) {
    has_changed = relax_words(vertex, word, packed_ints);
  } else if (pass.packing == packed_floats) {
    has_changed = relax_words(vertex, word, packed_floats);
  } else {
    has_changed = relax_doubles(vertex, word);
  }
  if (has_changed) note_change(vertex);
}

FUNCTION void clear(int vertex, int word) {
  int none = pass.packing == packed_halves   ? half_none * 0x10001
             : pass.packing == packed_bits   ? 0
             : pass.packing == packed_floats ? floatBitsToInt(float(pass.none))
                                             : int(min(pass.none, double(1 << 30)));
  for (; word < relaxed_words; word += 32) {
    if (pass.packing == packed_doubles) {
      store(state, vertex, word, pass.none);
    } else {
      store_int(state, vertex, word, none);
    }
  }
}

// Neighbouring sources lie in neighbouring words, and every 128th shares one.
FUNCTION void seed(int source) {
  int vertex = load_int(listed, 0, pass.first_source + source);
  int word = source % relaxed_words;
  int part = source / relaxed_words;
  if (pass.packing == packed_bits) {
    atomic_add(state, vertex, word, 1 << part);
  } else if (pass.packing == packed_halves) {
    atomic_add(state, vertex, word, -(half_none << 16 * part));
  } else {
    store(state, vertex, word, 0.0);
  }
  note_change(vertex);
}

FUNCTION int steps_to(int vertex, int word, int part) {
  int last = pass.last_change - pass.first_round;
  if ((load_int(state, vertex, copy_of(pass.last_change) + word) >> part & 1) == 0) return -1;
  int level = 0;
  for (int digit = 0; last >> digit > 0; ++digit) {
    level |= (load_int(state, vertex, (2 + digit) * relaxed_words + word) >> part & 1) << digit;
  }
  return level;
}

FUNCTION void unpack(int column, int source) {
  int vertex = load_int(listed, 0, column);
  int word = source % relaxed_words;
  int part = source / relaxed_words;
  int lane = pass.first_source + source;
  if (pass.packing == packed_doubles) {
    store(columns, column, lane, load(state, vertex, copy_of(pass.last_change) + word));
    return;
  }
  int entry =
      pass.packing == packed_bits ? steps_to(vertex, word, part) : load_int(state, vertex, word);
  if (pass.packing == packed_bits)
    entry = entry < 0 ? int(pass.none) : entry * int(min(pass.step, pass.none));
  if (pass.packing == packed_halves) {
    entry = entry >> 16 * part & 0xffff;
    if (entry == half_none) entry = int(pass.none);
  }
  store_int(columns, column, lane, entry);
}

FUNCTION void run() {
  int thread = thread_index();
  int vertex = block_index() * 8 + thread / 32;
  if (pass.stage == stage_unpack) {
    for (int source = thread; source < pass.sources; source += block_threads)
      unpack(block_index(), source);
  } else if (pass.stage == stage_seed) {
    int source = block_index() * block_threads + thread;
    if (source < pass.sources) seed(source);
  } else if (vertex < rows_of(state)) {
    if (pass.stage == stage_clear) clear(vertex, thread % 32);
    if (pass.stage == stage_relax) relax(vertex, thread % 32);
  }
}
