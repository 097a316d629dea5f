#pragma once

#include <cstdint>
#include <string>

#include "cli/apsp/outputs.hpp"
#include "cli/apsp/question.hpp"

namespace runnel::cli {

/// What remains of the work once the distances have gone to their files. It keeps those of pairs.
struct ApspAnswer : PathAnswer {
  std::int64_t verified_rows = 0;
  std::string fault;  ///< What --verify found wrong. The outputs must then not be committed.
};

/// Asks one query, and hands each part of the result to everything that wants it.
[[nodiscard]] ApspAnswer find_answer(Context& context, const ApspRequest& request,
                                     const CommonOptions& common, const Graph& graph,
                                     const Question& question, ApspOutputs& outputs,
                                     const Monitor& monitor);

}  // namespace runnel::cli
