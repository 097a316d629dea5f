// Whether loops still run to their ends. llvmpipe gives a shader 65,535 iterations in all, and once
// they are spent, leaves every loop after its first. The bound here is two, but is not known to the
// compiler, so the loop is a real one.
bool rn_loops_still_run() {
  int steps = 0;
  for (int i = 0; i < min(rn_data[1].x, 1) + 1; ++i) steps += i + 1;
  return steps == 3;
}
