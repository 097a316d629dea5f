// The one way in which a call from Python runs: on the calling thread, without the GIL, in a
// Context that is kept for later calls.
#pragma once

#include <functional>
#include <memory>

#include "runnel/context.hpp"
#include "runnel/monitor.hpp"

namespace runnel::python {

/// Runs without the GIL, so it may read arrays but not copy, make or drop a Python object.
using Task = std::function<void(Context& context, const Monitor& monitor)>;

/// Runs the task in an idle context with these options, or a new one, and throws what it throws.
/// Python's signal handlers run between its steps. If one raises, the monitor asks for a stop, and
/// that exception is thrown once the task has ended.
void run_task(const ContextOptions& options, const Task& task);

struct PooledContext;

/// The one context with these options that keeps things between calls, such as compiled kernels.
/// Its tasks take turns.
[[nodiscard]] PooledContext& resident_context(const ContextOptions& options);
/// As above. Throws DeviceError for a context that was left behind by a fork.
void run_task(PooledContext& pooled, const Task& task);
/// Drops something that belongs to the context, as soon as no task is using that.
void discard(PooledContext& pooled, std::shared_ptr<void> belonging) noexcept;

/// Call once. A forked child then opens its own contexts, and all close with the interpreter.
void watch_forks_and_exit();

}  // namespace runnel::python
