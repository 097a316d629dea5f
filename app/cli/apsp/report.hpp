#pragma once

#include <string>

#include "cli/apsp/answer.hpp"
#include "cli/json.hpp"
#include "cli/report.hpp"

namespace runnel::cli {

/// All that `runnel apsp` has to say once its work is done.
struct ApspReport {
  const ApspRequest& request;
  const GraphFile& file;
  const Question& question;
  const ApspAnswer& answer;
  FileSeconds seconds;
};

[[nodiscard]] std::string summary_text(const ApspReport& report);
/// What is printed even when quiet: the path, and the pairs that go to no file.
[[nodiscard]] std::string answers_text(const ApspReport& report);
[[nodiscard]] Json::Members summary_members(const ApspReport& report);

}  // namespace runnel::cli
