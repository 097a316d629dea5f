#pragma once

#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "runnel/kernel.hpp"
#include "stream/language/kernel_file.hpp"
#include "stream/operand.hpp"
#include "stream/pass.hpp"
#include "stream/storage.hpp"

namespace runnel::detail::stream {

/// Called when a pass has been queued, so that reading an output then gives what it left.
using PassObserver = std::function<void(const PassPlan&)>;

/// A kernel on one runtime, which must outlive it. It compiles a program for each way that it is
/// called, and keeps them.
class CompiledKernel {
 public:
  /// `most_targets` lowers the number of planes that one fragment pass writes.
  CompiledKernel(Runtime& runtime, KernelFile file, std::string_view name,
                 int most_targets = std::numeric_limits<int>::max());
  CompiledKernel(const CompiledKernel&) = delete;
  CompiledKernel& operator=(const CompiledKernel&) = delete;
  ~CompiledKernel();

  /// Checks the arguments, and queues the work.
  void run(std::span<const Argument> arguments, const PassObserver& observer = {});
  /// For operands that are known to suit the kernel and the domain.
  void run(std::vector<Operand> operands, const Extents& domain, const PassObserver& observer = {});

  [[nodiscard]] const EntryPoint& entry_point() const { return entry_; }

 private:
  void separate_inputs_from_outputs(std::vector<Operand>& operands);
  StreamProgram& program_for(const PassPlan& plan);

  Runtime& runtime_;
  KernelFile file_;
  const EntryPoint& entry_;
  StreamLimits limits_;
  std::map<PassPlan, std::unique_ptr<StreamProgram>> programs_;
};

}  // namespace runnel::detail::stream
