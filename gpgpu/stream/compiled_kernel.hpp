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

struct CallOptions {
  std::optional<Extents> domain;  ///< For a kernel whose outputs are all scatter arrays.
  std::int64_t step = 0;
  /// For a kernel of our own that writes all it reads: scatter and shared arrays are not cleared.
  bool is_trusted = false;
  /// Called when a pass has been queued, so that reading an output then gives what it left.
  std::function<void(const PassPlan&)> observer;
};

/// Why a back end cannot run the kernel at all, as "file:line: cause"; empty if it can.
[[nodiscard]] std::string refusal_of(const KernelFile& file, const EntryPoint& kernel,
                                     Backend backend, const StreamLimits& limits);

/// A kernel on one runtime, which must outlive it. It compiles a program for each way that it is
/// called, and keeps them.
class CompiledKernel {
 public:
  /// `most_targets` lowers the number of planes that one fragment pass writes. Throws
  /// UnsupportedError for what the back end lacks.
  CompiledKernel(Runtime& runtime, KernelFile file, std::string_view name,
                 int most_targets = std::numeric_limits<int>::max());
  CompiledKernel(const CompiledKernel&) = delete;
  CompiledKernel& operator=(const CompiledKernel&) = delete;
  ~CompiledKernel();

  /// Checks the arguments, and queues the work. See Runtime::run_beside_owners.
  void run(std::span<const Argument> arguments, const CallOptions& options = {});
  /// For operands that are known to suit the kernel and the domain.
  void run(std::vector<Operand> operands, Extents domain, const CallOptions& options = {});

 private:
  struct CompiledPass {
    WrittenPass written;
    std::unique_ptr<StreamProgram> program;
  };

  void separate_inputs_from_outputs(std::vector<Operand>& operands, std::size_t rank);
  void flatten(std::vector<Operand>& operands, Extents& domain) const;
  [[nodiscard]] std::int64_t most_elements() const;
  CompiledPass& compiled(const PassPlan& plan);

  Runtime& runtime_;
  KernelFile file_;
  const EntryPoint& entry_;
  StreamLimits limits_;
  std::map<PassPlan, CompiledPass> passes_;
};

}  // namespace runnel::detail::stream
