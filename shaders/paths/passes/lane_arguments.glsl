// The constants of the passes that make rows. gpgpu/paths/bands/device_passes.hpp includes this
// too.

// What a word of 32 bits holds. A double takes two.
CONSTANT int packed_ints = 0;
CONSTANT int packed_floats = 1;
CONSTANT int packed_doubles = 2;
CONSTANT int packed_halves = 3;  // Two distances of 16 bits.
CONSTANT int packed_bits = 4;    // Whether each of 32 sources has come this far.

struct DescentArguments {
  double none;
  int packing;
  int sources;
  int first_task;
  int limit;  // Longer distances are not added up.
};

CONSTANT int step_fields = 6;

// What the sweep is told of each source, and what it adds up for it.
CONSTANT int lane_rank = 0;
CONSTANT int lane_own = 1;  // The rank of the target that is the source itself.
CONSTANT int lane_count = 2;
CONSTANT int lane_least = 3;
CONSTANT int lane_negated_greatest = 4;
CONSTANT int lane_sum_low = 5;
CONSTANT int lane_sum_high = 6;
CONSTANT int lane_fields = 7;

struct RelaxArguments {
  double none;
  double step;  // The weight of every arc, where sources are bits.
  int packing;
  int stage;
  int first_source;
  int sources;
  int first_round;
  int round;
  int last_change;
};

CONSTANT int stage_clear = 0;
CONSTANT int stage_seed = 1;
CONSTANT int stage_relax = 2;
CONSTANT int stage_unpack = 3;

// A vertex has this many words: four for each thread of a warp.
CONSTANT int relaxed_words = 128;
