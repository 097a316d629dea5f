#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "measure/bench/bench.hpp"
#include "measure/problems/testbed.hpp"
#include "measure/report/report.hpp"
#include "measure/wrong_variants.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::measure {
namespace {

using Names = std::vector<std::string>;

/// One repeat of each variant.
BenchReport bench_once(Registry registry, const std::string& case_name) {
  Testbed testbed(std::move(registry));
  return bench(testbed, {.selection = {.case_name = case_name}, .budget_seconds = 0});
}

Names case_names(Suite suite, std::string_view name, const std::vector<std::int64_t>& sizes = {}) {
  Names names;
  for (const BenchCase& bench_case : bench_cases(suite, name, sizes)) {
    names.push_back(bench_case.name());
  }
  return names;
}

TEST(Bench, ReportsSoundVariantsInSchemaOne) {
  const BenchReport report = bench_once(registry_without_gpu(), "apsp-i32-70");
  EXPECT_TRUE(report.succeeded());
  const auto json = nlohmann::json::parse(to_json(report));
  EXPECT_EQ(json.at("schema"), 1);
  EXPECT_EQ(json.at("machine").at("devices").at(0).at("backend"), "cpu");
  EXPECT_EQ(json.at("skipped").at(0).at("backend"), "cuda");

  const auto& tuned = json.at("results").back();
  EXPECT_EQ(tuned.at("case"), "apsp-i32-70");
  EXPECT_EQ(tuned.at("job"), "apsp");
  EXPECT_EQ(tuned.at("backend"), "cpu");
  EXPECT_EQ(tuned.at("variant"), "tuned");
  EXPECT_EQ(tuned.at("size"), 70);
  EXPECT_EQ(tuned.at("type"), "i32");
  EXPECT_EQ(tuned.at("verified"), true);
  EXPECT_EQ(tuned.at("in_place"), true);
  EXPECT_EQ(tuned.at("cold_cache"), true);
  EXPECT_EQ(json.at("results").front().at("cold_cache"), false);
  EXPECT_EQ(tuned.at("checked_rows"), 70);
  EXPECT_EQ(tuned.at("work"), 70 * 70 * 70);
  EXPECT_TRUE(tuned.at("device").is_string());
  EXPECT_GT(tuned.at("compute_ms").at("min"), 0);
  EXPECT_GE(tuned.at("compute_ms").at("median"), tuned.at("compute_ms").at("min"));
  EXPECT_EQ(tuned.at("compute_ms").at("iqr"), 0);
  EXPECT_GE(tuned.at("total_ms"), tuned.at("phases_ms").at("compute"));
  EXPECT_TRUE(tuned.at("bytes_per_second").is_null());
  EXPECT_GT(tuned.at("ceiling_fraction").get<double>(), 0);
}

TEST(Bench, EveryInputRunsInTheLanesItIsMeantFor) {
  const std::vector<std::pair<std::string, std::string>> types = {
      {"apsp-i32", "i32"},           {"apsp-f32", "f32"},       {"apsp-f64", "f64"},
      {"apsp-auto", "u16"},          {"apsp-auto-wide", "i32"}, {"apsp-symmetric", "u16"},
      {"minplus-i32", "i32"},        {"minplus-f32", "f32"},    {"mat4", "f32"},
      {"mat4-pretransposed", "f32"}, {"match-f32", "f32"},      {"match-u8", "u8"}};
  // In one run, since each run measures the ceilings.
  BenchOptions options{.budget_seconds = 0};
  for (const auto& [name, type] : types) {
    options.cases.push_back(bench_cases(Suite::ladder, name + "-150", {}).at(0));
  }
  options.selection.variant = tuned_variant;
  Testbed testbed(registry_without_gpu());
  const BenchReport report = bench(testbed, options);
  ASSERT_TRUE(report.succeeded()) << to_json(report);
  ASSERT_EQ(report.results.size(), types.size());
  for (std::size_t i = 0; i < types.size(); ++i) {
    const auto& [name, type] = types[i];
    const RunRecord run = report.results[i].timing.value_or(Timing()).run;
    EXPECT_EQ(run.type, type) << name;
    EXPECT_EQ(run.symmetric, name == "apsp-symmetric") << name;
  }
}

TEST(Bench, CountsEveryIterationOfTheClassicExperiment) {
  for (const int iterations : {1, 7}) {
    Testbed testbed(registry_without_gpu());
    const BenchReport report = bench(
        testbed,
        {.selection = {.case_name = "mat4-30"}, .budget_seconds = 0, .iterations = iterations});
    ASSERT_TRUE(report.succeeded()) << to_json(report);
    const auto plain = nlohmann::json::parse(to_json(report)).at("results").at(0);
    EXPECT_EQ(plain.at("iterations"), iterations);
    EXPECT_EQ(plain.at("in_place"), iterations == 1);
    EXPECT_EQ(plain.at("work"), iterations * 30 * 30 * 112);
    EXPECT_EQ(plain.at("bytes"), iterations * 30 * 30 * 192);
    EXPECT_DOUBLE_EQ(plain.at("bytes_per_second").get<double>() / 192,
                     plain.at("work_per_second").get<double>() / 112);
  }
}

TEST(Bench, ShowsNoTimeForAFlawedVariantEvenFromASampleOfRows) {
  for (const std::string job : {"apsp", "minplus", "mat4"}) {
    for (const Flaw flaw : all_flaws) {
      SCOPED_TRACE(testing::Message() << job << ", flaw " << static_cast<int>(flaw));
      const std::string name = job == "mat4" ? "mat4-30" : job + "-f32-521";
      const BenchReport report = bench_once(registry_with(flaw, job), name);
      EXPECT_FALSE(report.succeeded());
      const auto result = nlohmann::json::parse(to_json(report)).at("results").at(0);
      EXPECT_EQ(result.at("verified"), false);
      EXPECT_TRUE(result.at("fault").is_string());
      EXPECT_TRUE(result.at("compute_ms").is_null());
      EXPECT_TRUE(result.at("total_ms").is_null());
    }
  }
}

TEST(Bench, TimesEveryMatcherInPlaceEvenInSeveralBlocks) {
  Testbed testbed(registry_without_gpu(), {}, {.batch_work = 1 << 20});
  const BenchReport report =
      bench(testbed, {.selection = {.case_name = "match-f32-300"}, .budget_seconds = 0});
  ASSERT_TRUE(report.succeeded()) << to_json(report);
  EXPECT_GT(report.results.size(), 1);
  for (const BenchResult& result : report.results) {
    EXPECT_TRUE(result.timing->in_place);
    EXPECT_EQ(result.timing->checked_rows, 300);
    EXPECT_EQ(result.work.count, 300 * 300 * 128);
    EXPECT_EQ(result.ceiling, "multiply-add");
  }
}

TEST(Bench, HoldsOnlyFloat32ArithmeticAgainstTheMultiplyAddCeiling) {
  const auto share = [](const char* variant, const char* type) {
    BenchResult result{.subject = {.job = "match", .backend = Backend::cuda, .variant = variant},
                       .work = {"multiply-adds", 50},
                       .timing = Timing{.run = {.type = type}, .compute = {.median = 2}}};
    result.uses_matrix_units = result.subject.variant == tuned_variant;
    set_ceiling_share(result, {{{Backend::cuda, "multiply-add", "multiply-adds", 100}}});
    return result.ceiling_fraction;
  };
  EXPECT_EQ(share("register-tiles", "f32"), 0.25);
  EXPECT_FALSE(share("register-tiles", "u8"));
  EXPECT_FALSE(share("tuned", "f32"));
}

TEST(Bench, ShowsNoTimeForAFlawedMatcher) {
  using enum MatchFlaw;
  for (const MatchFlaw flaw : {drops_last_tile, keeps_first_lists}) {
    const BenchReport report = bench_once(registry_with(flaw), "match-f32-521");
    const BenchResult& result = report.results.at(0);
    EXPECT_FALSE(result.timing);
    EXPECT_TRUE(result.fault.starts_with(flaw == keeps_first_lists ? "in place, query" : "query"))
        << result.fault;
  }
}

TEST(Bench, SkipsAVariantThatLacksTheLanes) {
  const BenchReport report = bench_once(registry_with(Flaw::throws), "apsp-i32-70");
  EXPECT_TRUE(report.results.empty());
  EXPECT_TRUE(report.skipped.at(0).unsupported);
  EXPECT_EQ(report.skipped.at(0).reason, "no i32: the flaws are written for f32");
}

TEST(Bench, SkipsACaseThatCannotFitWithoutStartingIt) {
  const BenchReport report = bench_once(registry_without_gpu(), "apsp-i32-100000000");
  EXPECT_TRUE(report.results.empty());
  EXPECT_FALSE(report.skipped.empty());
  EXPECT_FALSE(report.succeeded());
}

TEST(Bench, RunsTheGivenCasesOnTheAcceptedVariants) {
  Testbed testbed(registry_without_gpu());
  BenchOptions options{.budget_seconds = 0};
  options.cases = {bench_cases(Suite::ladder, "minplus-f32-20", {}).at(0),
                   bench_cases(Suite::ladder, "apsp-i32-30", {}).at(0)};
  options.variants = {{"minplus", Backend::cpu, "tuned"}, {"apsp", Backend::cpu, "tuned"}};
  const BenchReport report = bench(testbed, options);
  Names ran;
  for (const BenchResult& result : report.results) {
    ran.push_back(result.subject.case_name + " " + result.subject.variant);
  }
  EXPECT_EQ(ran, (Names{"minplus-f32-20 tuned", "apsp-i32-30 tuned"}));
  EXPECT_TRUE(report.skipped.empty());
}

TEST(Bench, HandsOverWhatItFinishedBeforeItIsCancelled) {
  Testbed testbed(registry_without_gpu());
  const std::stop_source stop;
  BenchReport kept;
  BenchOptions options{.selection = {.case_name = "apsp-i32-30"},
                       .budget_seconds = 0,
                       .monitor = {.stop = stop.get_token()}};
  options.on_result = [&](const BenchReport& so_far) {
    kept = so_far;
    if (!so_far.results.empty()) stop.request_stop();
  };
  EXPECT_THROW(static_cast<void>(bench(testbed, options)), Cancelled);
  EXPECT_EQ(kept.results.size(), 1);
  EXPECT_TRUE(kept.succeeded());
  EXPECT_TRUE(kept.skipped.at(0).reason.ends_with(missing_reason));
}

TEST(BenchCases, AreChosenByNameAndSize) {
  EXPECT_EQ(case_names(Suite::headline, ""),
            (Names{"apsp-i32-4096", "apsp-i32-10000", "apsp-i32-16384", "apsp-f32-16384",
                   "apsp-auto-16384", "apsp-auto-wide-16384", "apsp-symmetric-16384", "mat4-2048",
                   "match-f32-16384", "match-u8-16384"}));
  EXPECT_EQ(case_names(Suite::headline, "apsp-auto"), Names{"apsp-auto-16384"});
  EXPECT_EQ(case_names(Suite::headline, "", {10000}), Names{"apsp-i32-10000"});
  EXPECT_EQ(case_names(Suite::ladder, "apsp-f32", {64, 8}), (Names{"apsp-f32-8", "apsp-f32-64"}));
  EXPECT_THROW(case_names(Suite::headline, "apsp-i32-5"), InputError);
  EXPECT_THROW(case_names(Suite::ladder, "apsp-i64"), InputError);
  EXPECT_THROW(case_names(Suite::ladder, "", {0}), InputError);
}

}  // namespace
}  // namespace runnel::detail::measure
