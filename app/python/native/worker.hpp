// The one way in which a call from Python runs: on a thread that owns a Context, while the caller
// waits without the GIL and watches for signals.
//
// The caller's thread thus never touches a driver, which leaves its GL context alone.
#pragma once

#include <functional>
#include <memory>

#include "runnel/context.hpp"
#include "runnel/monitor.hpp"

namespace runnel::python {

/// Runs without the GIL, so it may read arrays but not copy, make or drop a Python object.
using Task = std::function<void(Context& context, const Monitor& monitor)>;

class Worker;

/// Runs the task on an idle worker with these options, or a new one, and throws what it throws.
/// If a signal's handler raises, the monitor asks for a stop, and that exception is thrown once the
/// task has ended.
void run_task(const ContextOptions& options, const Task& task);

/// The one worker with these options that keeps things between calls, such as compiled kernels.
/// Its tasks take turns.
[[nodiscard]] std::shared_ptr<Worker> resident_worker(const ContextOptions& options);
/// As above. Throws DeviceError for a worker that was left behind by a fork.
void run_task(Worker& worker, const Task& task);
/// Drops something that belongs to the worker's context on the worker's thread, without waiting.
void discard(Worker& worker, std::shared_ptr<void> belonging) noexcept;

/// Call once. A forked child then starts its own workers, and all end with the interpreter.
void watch_forks_and_exit();

}  // namespace runnel::python
