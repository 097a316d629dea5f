// What `bench` runs. A new job adds its workloads here, and nothing to the loop that times them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "measure/problems/problem.hpp"
#include "runnel/array.hpp"
#include "runnel/context.hpp"
#include "runnel/job.hpp"

namespace runnel::detail::measure {

enum class Suite {
  ladder,    ///< Every variant side by side.
  quick,     ///< Small cases that any machine finishes within a minute.
  headline,  ///< The cases that have speed targets: tuned variants, on real GPUs.
  jobs,      ///< Whole commands, timed from outside.
};

[[nodiscard]] std::string_view to_string(Suite suite);

/// What a job costs, by a count that does not depend on how a variant does it.
struct Work {
  std::string unit;  ///< Such as "relaxations".
  double count = 0;
  double bytes = 0;  ///< Read and written, for a job that memory limits; otherwise 0.
};

/// A kind of input, at any size.
struct Workload {
  std::string job;
  std::string name;  ///< Such as "apsp-i32".
  Precision precision = Precision::automatic;
  ElementType type =
      ElementType::i32;  ///< What a variant must have to run it; narrower types are a bonus.
  std::function<Work(std::int64_t size)> work;
  /// Throws MemoryError at once if the host could not hold the result.
  std::function<std::unique_ptr<Problem>(std::int64_t size, const Sampling&)> make;
  /// Whether it is one short pass over its input. Every variant is then timed in place, since a
  /// launch would blur its time from the host, and the pass can be iterated.
  bool streaming = false;
  bool all_in_place = false;  ///< Whether every variant is timed in place, though none is iterated.
};

/// All that there are, job by job.
[[nodiscard]] std::vector<Workload> workloads();

struct BenchCase {
  Workload workload;
  std::int64_t size = 0;
  bool tuned_only = false;
  std::vector<Backend> backends;  ///< Empty for all.

  /// Such as "apsp-i32-4096".
  [[nodiscard]] std::string name() const;
};

/// The cases of Suite::jobs, which run this command line program.
[[nodiscard]] std::vector<BenchCase> whole_jobs(const std::filesystem::path& program);

/// `name` is a workload's or a case's, or empty. The headline suite has fixed cases, which `name`
/// and `sizes` pick from; in the others they may ask for any workload at any size. Throws
/// InputError if they name nothing. With a `software_renderer` the default size is small.
[[nodiscard]] std::vector<BenchCase> bench_cases(Suite suite, std::string_view name,
                                                 std::span<const std::int64_t> sizes,
                                                 bool software_renderer = false,
                                                 const std::filesystem::path& program = {});

}  // namespace runnel::detail::measure
