#include "stream/language/large_stack.hpp"

#include <sys/mman.h>
#include <ucontext.h>

#include <cstddef>
#include <exception>
#include <memory>
#include <new>

// AddressSanitizer must be told where the stack is, or a throw leaves it with false alarms.
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#define RUNNEL_TELL_SANITIZER(call) call
#else
#define RUNNEL_TELL_SANITIZER(call)
#endif

namespace runnel::detail::stream {
namespace {

/// Only the pages that are touched take memory.
constexpr std::size_t large_stack_bytes = 32 << 20;
constexpr std::size_t stack_guard_bytes = 64 << 10;

struct StackJob {
  const std::function<void()>& work;
  std::exception_ptr failure;
};

/// makecontext() cannot pass a pointer.
thread_local StackJob* stack_job = nullptr;

void run_stack_job() {
  [[maybe_unused]] const void* callers_stack = nullptr;
  [[maybe_unused]] std::size_t callers_bytes = 0;
  RUNNEL_TELL_SANITIZER(__sanitizer_finish_switch_fiber(nullptr, &callers_stack, &callers_bytes));
  try {
    stack_job->work();
  } catch (...) {
    stack_job->failure = std::current_exception();
  }
  RUNNEL_TELL_SANITIZER(__sanitizer_start_switch_fiber(nullptr, callers_stack, callers_bytes));
}

}  // namespace

void on_large_stack(const std::function<void()>& work) {
  if (stack_job != nullptr) {
    work();
    return;
  }
  void* const pages = mmap(nullptr, large_stack_bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  const std::unique_ptr<void, void (*)(void*)> owner(
      pages, [](void* start) { munmap(start, large_stack_bytes); });
  if (mprotect(pages, stack_guard_bytes, PROT_NONE) != 0) throw std::bad_alloc();

  StackJob job{work, nullptr};
  ucontext_t caller{};
  ucontext_t callee{};
  getcontext(&callee);
  callee.uc_stack = {.ss_sp = pages, .ss_flags = 0, .ss_size = large_stack_bytes};
  callee.uc_link = &caller;
  makecontext(&callee, run_stack_job, 0);
  stack_job = &job;
  [[maybe_unused]] void* shadow = nullptr;
  RUNNEL_TELL_SANITIZER(__sanitizer_start_switch_fiber(&shadow, pages, large_stack_bytes));
  swapcontext(&caller, &callee);
  RUNNEL_TELL_SANITIZER(__sanitizer_finish_switch_fiber(shadow, nullptr, nullptr));
  stack_job = nullptr;
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace runnel::detail::stream
