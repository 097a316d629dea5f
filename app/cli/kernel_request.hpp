// What `kernel`, `verify` and `bench` all take to describe a job of the user's own.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "common/kernel_bindings.hpp"

namespace runnel::cli {

struct KernelRequest {
  std::vector<std::string> operands;  ///< Files, and NAME=VALUE words.
  std::string names;
  KernelJob settings;
  std::vector<std::string> expected;
  std::optional<double> relative;
  std::optional<double> absolute;
  std::string given_flag;  ///< One of the flags below, if any was given.

  /// Whether the operands are files, and not the name of a built-in job.
  [[nodiscard]] bool has_files() const;
  /// The name of that job, or nothing. Throws InputError for what is only for files.
  [[nodiscard]] std::string built_in_job() const;
  /// All that the operands and flags may read, which no output may replace.
  [[nodiscard]] std::vector<std::filesystem::path> paths() const;
};

[[nodiscard]] std::vector<Parameter> job_flags(KernelRequest& request);
/// What results are held to.
[[nodiscard]] std::vector<Parameter> check_flags(KernelRequest& request);

[[nodiscard]] detail::measure::KernelWorkload workload_of(const KernelRequest& request,
                                                          const CommonOptions& common,
                                                          const Monitor& monitor);
/// The same for programs and values that have been found already.
[[nodiscard]] detail::measure::KernelWorkload workload_of(const KernelRequest& request,
                                                          std::vector<KernelProgram> rivals,
                                                          const common::KernelValues& values);

/// Where the example kernels are: under an installed program's prefix, or else in the checkout.
[[nodiscard]] std::string example_folder();

}  // namespace runnel::cli
