// A user's kernel program, which stays compiled between calls. It works on streams, whatever kind
// of array they came from.
#pragma once

#include <nanobind/ndarray.h>

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "common/kernel_run.hpp"
#include "module.hpp"
#include "worker.hpp"

namespace runnel::python {

class UserKernel {
 public:
  /// Checks the text's declarations, and opens no device.
  UserKernel(const KernelSource& source, const std::string& name, const ContextOptions& options);
  UserKernel(const UserKernel&) = delete;
  UserKernel& operator=(const UserKernel&) = delete;
  ~UserKernel();

  [[nodiscard]] const common::KernelProgram& program() const { return program_; }

  /// Settles the shape of the outputs, and the axis, which may count from the end. Of the inputs it
  /// reads only the extents. Throws InputError.
  [[nodiscard]] common::KernelJob plan(std::vector<common::KernelInput> inputs,
                                       const std::optional<Extents>& shape,
                                       std::optional<int> axis) const;

  /// Runs the task on the worker that keeps this kernel's code.
  void with_context(const Task& task);

  /// For such a task: from an argument for each input to a stream for each output. It may return
  /// before the device is done.
  [[nodiscard]] std::vector<detail::AnyStream> run(Context& context, const common::KernelJob& job,
                                                   std::vector<detail::Argument> inputs);

 private:
  using Compiled = std::optional<common::CompiledProgram>;

  common::KernelProgram program_;
  ContextOptions options_;
  PooledContext* context_ = nullptr;
  std::shared_ptr<Compiled> compiled_;  ///< Only the worker's thread touches what it points to.
};

/// By the name of a field, each of that field's float32, int32 or uint32. An iterator's array holds
/// its first value and then its step.
using WordArrays = std::map<std::string, nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>>;

/// It reads the arrays where they lie.
[[nodiscard]] common::KernelInput host_input(const common::KernelParameter& parameter,
                                             const WordArrays& arrays, const WordArrays& iterators);

}  // namespace runnel::python
