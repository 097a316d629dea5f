#include <cmath>
#include <set>

#include "measure/bench/bench.hpp"
#include "on_backend.hpp"

namespace runnel::detail::measure {
namespace {

class Ceilings : public OnBackend {};

TEST_P(Ceilings, CoverMemoryAndBothKindsOfArithmetic) {
  std::set<std::string> names;
  for (const Ceiling& ceiling : measure_ceilings(context(), {})) {
    EXPECT_EQ(ceiling.backend, GetParam());
    EXPECT_TRUE(ceiling.per_second > 0 && std::isfinite(ceiling.per_second)) << ceiling.name;
    names.insert(ceiling.name);
  }
  for (const char* name : {"bandwidth", "multiply-add", "add-min-i32", "add-min-f32"}) {
    EXPECT_TRUE(names.contains(name)) << name;
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, Ceilings, every_backend(), OnBackend::name);

/// A result on cpu that took two seconds.
BenchResult share_of(const Work& work, const std::string& type, bool symmetric = false) {
  const std::vector<Ceiling> ceilings{{Backend::cuda, "add-min-i32", "relaxations", 1},
                                      {Backend::cpu, "add-min-i32", "relaxations", 100},
                                      {Backend::cpu, "bandwidth", "bytes", 10},
                                      {Backend::cpu, "multiply-add", "multiply-adds", 50}};
  BenchResult result{
      .work = work,
      .timing = Timing{.run = {.type = type, .symmetric = symmetric}, .compute = {.median = 2}}};
  set_ceiling_share(result, ceilings);
  return result;
}

TEST(CeilingShare, CountsTheRelaxationsThatWereDoneInTheirOwnLanes) {
  EXPECT_EQ(share_of({"relaxations", 100}, "i32").ceiling_fraction, 0.5);
  EXPECT_EQ(share_of({"relaxations", 100}, "i32", true).ceiling_fraction, 0.25);
  EXPECT_FALSE(share_of({"relaxations", 100}, "f64").ceiling_fraction);
}

TEST(CeilingShare, TakesTheTighterOfMemoryAndArithmetic) {
  EXPECT_EQ(share_of({"operations", 10, 15}, "f32").ceiling, "bandwidth");
  EXPECT_EQ(share_of({"operations", 10, 15}, "f32").ceiling_fraction, 0.75);
  EXPECT_EQ(share_of({"operations", 180, 15}, "f32").ceiling, "multiply-add");
}

}  // namespace
}  // namespace runnel::detail::measure
