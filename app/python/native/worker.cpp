#include "worker.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "core/engine.hpp"
#include "core/parallel.hpp"
#include "module.hpp"

namespace runnel::python {
namespace {

constexpr std::chrono::milliseconds signal_interval(20);
constexpr std::size_t most_idle_workers = 8;

/// The process that first started each driver, or 0. No driver survives a fork.
std::atomic<pid_t> cuda_process = 0;
std::atomic<pid_t> gl_process = 0;

void claim_driver(Backend backend) {
  pid_t owner = 0;
  std::atomic<pid_t>& process = backend == Backend::cuda ? cuda_process : gl_process;
  if (!process.compare_exchange_strong(owner, getpid()) && owner != getpid()) {
    throw DeviceError(
        "its driver was started before this process was forked; start processes with "
        "multiprocessing's \"spawn\" or \"forkserver\"");
  }
}

/// The back ends, of which those with a driver refuse where they would hang.
detail::Registry fork_safe_registry() {
  detail::Registry registry = detail::builtin_registry();
  for (detail::BackendEntry& entry : registry.backends) {
    // One that was left out of the build has no variants, no driver, and its own reason to give.
    const bool is_built =
        std::ranges::count(registry.variants, entry.backend, &detail::Variant::backend) > 0;
    if (entry.backend == Backend::cpu || !is_built) continue;
    entry.list_devices = [backend = entry.backend, list = entry.list_devices] {
      claim_driver(backend);
      return list();
    };
    entry.open = [backend = entry.backend, open = entry.open](const detail::DeviceRequest& asked) {
      claim_driver(backend);
      return open(asked);
    };
  }
  return registry;
}

/// Calls `wait`, which must not throw, without the GIL.
template <typename Wait>
void without_gil(const Wait& wait) {
  PyThreadState* const state = PyEval_SaveThread();
  wait();
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    // The interpreter is gone, and ends this daemon thread by unwinding it, which would abort.
    for (;;) pause();
  }
}

bool same_options(const ContextOptions& a, const ContextOptions& b) {
  return a.backend == b.backend && a.device == b.device && a.threads == b.threads &&
         a.memory_bytes == b.memory_bytes;
}

}  // namespace

class Worker {
 public:
  explicit Worker(const ContextOptions& options)
      : options_(options),
        context_(std::make_unique<detail::Engine>(options, fork_safe_registry())),
        thread_([this] { serve(); }) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { close(); }

  [[nodiscard]] const ContextOptions& options() const { return options_; }

  void run(const Task& task) {
    if (process_ != getpid()) {
      throw DeviceError("this object was made before the process was forked; make it again");
    }
    Call call{.task = task};
    {
      const std::scoped_lock lock(mutex_);
      calls_.push_back(&call);
    }
    work_arrived_.notify_one();
    while (!wait_briefly(call)) {
      if (PyErr_CheckSignals() == 0) continue;
      without_gil([&] { abandon(call); });
      throw nb::python_error();
    }
    if (call.failure) std::rethrow_exception(call.failure);
  }

  void discard(std::shared_ptr<void> belonging) {
    // A forked child has no such thread, and keeps the thing for ever.
    std::unique_lock lock(mutex_, std::defer_lock);
    if (process_ == getpid()) lock.lock();
    discarded_.push_back(std::move(belonging));
    if (lock) work_arrived_.notify_one();
  }

  /// Stops the running task, and waits until the devices are closed.
  void close() {
    if (!thread_.joinable()) return;
    {
      const std::scoped_lock lock(mutex_);
      closing_ = true;
      if (running_ != nullptr) running_->stop.request_stop();
    }
    work_arrived_.notify_one();
    thread_.join();
  }

 private:
  /// Lives on the stack of its caller, who does not leave while the worker knows of it.
  struct Call {
    const Task& task;
    std::stop_source stop;
    std::exception_ptr failure;
    bool done = false;
  };

  bool wait_briefly(const Call& call) {
    bool done = false;
    without_gil([&] {
      std::unique_lock lock(mutex_);
      done = call_ended_.wait_for(lock, signal_interval, [&] { return call.done; });
    });
    return done;
  }

  void abandon(Call& call) {
    std::unique_lock lock(mutex_);
    if (std::erase(calls_, &call) > 0) return;
    call.stop.request_stop();
    call_ended_.wait(lock, [&] { return call.done; });
  }

  void serve() {
    pthread_setname_np(pthread_self(), "runnel");
    detail::set_default_thread_count(options_.threads);
    Context context = std::move(context_);  // So that its devices close on this thread.
    for (bool serving = true; serving;) {
      std::vector<std::shared_ptr<void>> discarded;
      {
        std::unique_lock lock(mutex_);
        work_arrived_.wait(lock,
                           [&] { return closing_ || !calls_.empty() || !discarded_.empty(); });
        discarded.swap(discarded_);
        serving = !closing_;
        if (!serving || calls_.empty()) continue;
        running_ = calls_.front();
        calls_.pop_front();
      }
      discarded.clear();
      perform(*running_, context);
    }
  }

  void perform(Call& call, Context& context) {
    try {
      call.task(context, {.stop = call.stop.get_token()});
    } catch (...) {
      call.failure = std::current_exception();
    }
    {
      const std::scoped_lock lock(mutex_);
      call.done = true;
      running_ = nullptr;
    }
    call_ended_.notify_all();
  }

  const ContextOptions options_;
  const pid_t process_ = getpid();
  Context context_;
  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::condition_variable call_ended_;
  std::deque<Call*> calls_;
  Call* running_ = nullptr;
  std::vector<std::shared_ptr<void>> discarded_;
  bool closing_ = false;
  std::thread thread_;
};

namespace {

using Workers = std::vector<std::shared_ptr<Worker>>;

/// Guarded by the GIL. It is never destroyed, since a forked child cannot join its parent's
/// threads.
struct Pool {
  Workers idle;  ///< The most recently used comes last.
  Workers busy;
  Workers resident;
};
Pool* pool = nullptr;

std::shared_ptr<Worker> find_or_start(const Workers& workers, const ContextOptions& options) {
  const auto found = std::find_if(workers.rbegin(), workers.rend(), [&](const auto& worker) {
    return same_options(worker->options(), options);
  });
  return found != workers.rend() ? *found : std::make_shared<Worker>(options);
}

void give_back(const std::shared_ptr<Worker>& worker) {
  std::erase(pool->busy, worker);
  pool->idle.push_back(worker);
  if (pool->idle.size() <= most_idle_workers) return;
  const std::shared_ptr<Worker> oldest = pool->idle.front();
  pool->idle.erase(pool->idle.begin());
  oldest->close();
}

/// Devices must close before their drivers' own exit handlers run.
void close_workers() {
  for (const Workers* workers : {&pool->idle, &pool->busy, &pool->resident}) {
    for (const std::shared_ptr<Worker>& worker : *workers) worker->close();
  }
}

}  // namespace

void run_task(const ContextOptions& options, const Task& task) {
  const std::shared_ptr<Worker> worker = find_or_start(pool->idle, options);
  std::erase(pool->idle, worker);
  pool->busy.push_back(worker);
  try {
    worker->run(task);
  } catch (...) {
    give_back(worker);
    throw;
  }
  give_back(worker);
}

std::shared_ptr<Worker> resident_worker(const ContextOptions& options) {
  std::shared_ptr<Worker> worker = find_or_start(pool->resident, options);
  std::erase(pool->resident, worker);
  pool->resident.push_back(worker);
  return worker;
}

void run_task(Worker& worker, const Task& task) {
  worker.run(task);
}

void discard(Worker& worker, std::shared_ptr<void> belonging) noexcept {
  worker.discard(std::move(belonging));
}

void watch_forks_and_exit() {
  const auto start_afresh = [] { pool = new Pool; };
  start_afresh();
  if (pthread_atfork(nullptr, nullptr, start_afresh) != 0 || Py_AtExit(close_workers) != 0) {
    throw std::runtime_error("runnel could not register its handlers for fork and exit");
  }
}

}  // namespace runnel::python
