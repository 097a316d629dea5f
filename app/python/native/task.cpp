#include "task.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <list>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "module.hpp"
#include "runnel/host.hpp"
#include "runnel/monitor.hpp"

namespace runnel::python {

/// The GIL guards all but the context itself, which belongs to whoever holds `turn`.
struct PooledContext {
  ContextOptions options;
  bool is_resident = false;
  bool is_parents = false;  ///< It was opened before a fork, and is never used or closed.
  std::optional<Context> context;
  std::recursive_timed_mutex turn;      ///< A signal's handler may call again.
  std::vector<std::stop_source> calls;  ///< Those that are running or waiting.
  std::vector<std::shared_ptr<void>> discarded;

  [[nodiscard]] bool is_idle() const { return !is_resident && !is_parents && calls.empty(); }
};

namespace {

/// Beside a busy Python thread, each look for signals waits 5 ms for the GIL.
constexpr std::chrono::milliseconds signal_interval(50);
constexpr int most_idle_contexts = 8;

/// The most recently used comes first. It is never destroyed, since a forked child cannot close its
/// parent's devices.
std::list<PooledContext>& pool = *new std::list<PooledContext>;
/// The one on which Python runs the handlers of signals.
unsigned long main_thread = 0;

/// Moves to the front a context that a new call may use, which it adds if there is none.
PooledContext& find_or_open(const ContextOptions& options, bool is_resident) {
  const auto found = std::ranges::find_if(pool, [&](const PooledContext& some) {
    const auto& [backend, device, threads, memory_bytes] = some.options;
    return backend == options.backend && device == options.device && threads == options.threads &&
           memory_bytes == options.memory_bytes &&
           (is_resident ? some.is_resident && !some.is_parents : some.is_idle());
  });
  if (found != pool.end()) {
    pool.splice(pool.begin(), pool, found);
    return *found;
  }
  Context context(options);
  int idle = 0;
  pool.remove_if([&](const auto& some) { return some.is_idle() && ++idle >= most_idle_contexts; });
  return pool.emplace_front(options, is_resident, false, std::move(context));
}

/// While it lives, this thread has no GIL, and the library's work on it belongs to one call.
class Call final : public StopPoller {
 public:
  Call(const ContextOptions& options, std::stop_source stop, std::exception_ptr& failure)
      : stop_(std::move(stop)), failure_(failure), threads_(options.threads) {
    resume();
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  ~Call() override {
    stop_poller = nullptr;
    set_default_thread_count(0);
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      // The interpreter is gone, and ends this daemon thread by unwinding it, which would abort.
      for (;;) pause();
    }
  }

  /// Runs the handlers of the signals that have come, which may make calls of their own.
  void poll() override {
    if (stop_.stop_requested() || Clock::now() < next_poll_) return;
    PyEval_RestoreThread(state_);
    if (PyErr_CheckSignals() != 0) {
      failure_ = std::make_exception_ptr(nb::python_error());
      stop_.request_stop();
    }
    resume();
  }

 private:
  using Clock = std::chrono::steady_clock;

  void resume() {
    state_ = PyEval_SaveThread();
    if (PyThread_get_thread_ident() == main_thread) stop_poller = this;
    set_default_thread_count(threads_);
    next_poll_ = Clock::now() + signal_interval;
  }

  std::stop_source stop_;
  std::exception_ptr& failure_;
  int threads_;
  PyThreadState* state_ = nullptr;
  Clock::time_point next_poll_;
};

/// Devices must close before their drivers' own exit handlers run. No call gets a turn after this.
void close_contexts() {
  for (PooledContext& pooled : pool) {
    if (pooled.is_parents) continue;
    for (const std::stop_source& call : pooled.calls) call.request_stop();
    pooled.turn.lock();
    pooled.discarded.clear();
    pooled.context.reset();
  }
}

void leave_contexts_to_parent() {
  for (PooledContext& pooled : pool) pooled.is_parents = true;
  main_thread = PyThread_get_thread_ident();
}

}  // namespace

void run_task(const ContextOptions& options, const Task& task) {
  run_task(find_or_open(options, false), task);
}

PooledContext& resident_context(const ContextOptions& options) {
  return find_or_open(options, true);
}

void run_task(PooledContext& pooled, const Task& task) {
  if (pooled.is_parents) {
    throw DeviceError("this object was made before the process was forked; make it again");
  }
  const std::stop_source stop = pooled.calls.emplace_back();
  std::exception_ptr failure;
  {
    const Call call(pooled.options, stop, failure);
    try {
      const Monitor monitor{.stop = stop.get_token()};
      std::unique_lock turn(pooled.turn, std::try_to_lock);
      while (!turn && !turn.try_lock_for(signal_interval)) throw_if_stopped(monitor);
      task(pooled.context.value(), monitor);
    } catch (...) {
      if (!failure) failure = std::current_exception();
    }
  }
  std::erase(pooled.calls, stop);
  if (pooled.calls.empty()) pooled.discarded.clear();
  if (failure) std::rethrow_exception(failure);
}

void discard(PooledContext& pooled, std::shared_ptr<void> belonging) noexcept {
  if (pooled.is_parents || !pooled.calls.empty()) pooled.discarded.push_back(std::move(belonging));
}

void watch_forks_and_exit() {
  const nb::object thread = nb::module_::import_("threading").attr("main_thread")();
  main_thread = nb::cast<unsigned long>(thread.attr("ident"));
  if (pthread_atfork(nullptr, nullptr, leave_contexts_to_parent) != 0 ||
      Py_AtExit(close_contexts) != 0) {
    throw std::runtime_error("runnel could not register its handlers for fork and exit");
  }
}

}  // namespace runnel::python
