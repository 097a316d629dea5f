// Runs a kernel program on one back end, from host memory to host memory.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/kernel_bindings.hpp"
#include "runnel/context.hpp"
#include "runnel/kernel.hpp"

namespace runnel::common {

struct KernelJob {
  KernelProgram program;
  std::vector<KernelInput> inputs;  ///< One for each of program.inputs().
  Extents extents;                  ///< Of the kernel's outputs; empty for a single element.
  std::optional<int> axis;          ///< To reduce along; without one, all is reduced to one value.
};

/// An output, or one member of an output of structs.
struct KernelResult {
  std::string name;
  std::string type;
  Extents extents;  ///< The array's shape, less the axes of a vector or a matrix.
  WordArray array;
};

struct KernelSeconds {
  double setup = 0;
  double upload = 0;
  /// Known only when the run is repeated; until then it is part of `compute`.
  std::optional<double> compile;
  double compute = 0;
  double download = 0;
};

struct KernelRun {
  DeviceInfo device;
  KernelSeconds seconds;
  std::vector<KernelResult> results;
};

/// A program's functions on one device, which serve any number of its jobs.
struct CompiledProgram {
  CompiledProgram(Context& context, const KernelProgram& program);

  std::optional<Kernel> kernel;
  std::optional<Reduction> reduction;
};

/// A job's streams on one device. The functions must outlive it.
class LoadedJob {
 public:
  /// Takes an argument for each input, and allocates the kernel's outputs.
  LoadedJob(Context& context, const CompiledProgram& functions, const KernelJob& job,
            std::vector<detail::Argument> inputs);

  /// A stream for each output. May return before the device is done.
  [[nodiscard]] std::vector<detail::AnyStream> run() const;

 private:
  const CompiledProgram& functions_;
  std::optional<int> axis_;
  std::vector<detail::Argument> arguments_;
  std::vector<detail::AnyStream> outputs_;
};

/// `warm` repeats the run to time it on the device, apart from compiling.
enum class Timing : bool { once, warm };

/// On each axis the largest among the inputs, or else those of the first gather array. Throws
/// InputError if the inputs give no hint.
[[nodiscard]] Extents default_extents(const KernelJob& job);

/// As in NumPy, a reduction that leaves no axis gives a single value, not a row of one.
[[nodiscard]] Extents result_extents(const KernelJob& job);

/// With no extents, a row of one.
[[nodiscard]] detail::AnyStream allocate_stream(Context& context, const StreamType& type,
                                                const Extents& extents);

/// A single value and an iterator need no stream.
[[nodiscard]] detail::Argument upload_input(Context& context, const StreamType& type,
                                            const KernelInput& input);
[[nodiscard]] std::vector<detail::Argument> upload_inputs(Context& context, const KernelJob& job,
                                                          const Monitor& monitor);

/// One for each field of each output in turn.
[[nodiscard]] std::vector<KernelResult> download_results(
    const KernelJob& job, const std::vector<detail::AnyStream>& streams, const Monitor& monitor);

[[nodiscard]] KernelRun run_job(const KernelJob& job, Context& context, Timing timing,
                                const Monitor& monitor);

}  // namespace runnel::common
