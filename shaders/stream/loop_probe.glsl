// Follows a user's shader on a software renderer, whose own main() has become rn_main(). llvmpipe
// gives a shader 65,535 iterations in all, and once they are spent, leaves every loop after its
// first. So one more loop tells whether they still run to their ends.
uniform int rn_unset;  // It is 0, but the compiler does not know that, so the loop is a real one.

#if RN_COMPUTES
// clang-format off
layout(std430) buffer rn_report { uint rn_finished; };
// clang-format on
#endif

bool rn_has_probed = false;

void rn_probe() {
  if (rn_has_probed) return;
  rn_has_probed = true;
  int rn_steps = 0;
  for (int rn_i = 0; rn_i < rn_unset + 2; ++rn_i) rn_steps += rn_i + 1;
  // Success is what is counted: after a loop that is plainly endless, the compiler drops all this.
#if RN_COMPUTES
  if (rn_steps == 3) atomicAdd(rn_finished, 1u);
#else
  if (rn_steps != 3) discard;
#endif
}

void main() {
  rn_main();
  rn_probe();
}
