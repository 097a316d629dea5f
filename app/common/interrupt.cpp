#include "common/interrupt.hpp"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <string_view>
#include <thread>
#include <tuple>

#include "io/results/output_check.hpp"

namespace runnel::common {
namespace {

/// Leaves the system time to release a large matrix within the second that is promised.
constexpr std::chrono::milliseconds grace_period(500);

std::atomic<int> received_signal = SIGINT;

bool is_ignored(int signal) {
  struct sigaction action{};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

[[noreturn]] void wait_and_stop(sigset_t signals, const std::stop_source& source) {
  int signal = SIGINT;
  sigwait(&signals, &signal);
  received_signal = signal;
  source.request_stop();
  std::this_thread::sleep_for(grace_period);
  detail::discard_unfinished_outputs();

  // The main thread may hold the lock on stderr, so go round it; on a terminal, wipe its bar first.
  const std::string_view message =
      isatty(STDERR_FILENO) != 0 ? "\r\x1b[Krunnel: interrupted\n" : "runnel: interrupted\n";
  std::ignore = write(STDERR_FILENO, message.data(), message.size());
  std::_Exit(interrupt_status());
}

}  // namespace

std::stop_token watch_for_interrupts() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  if (!is_ignored(SIGHUP)) sigaddset(&signals, SIGHUP);  // nohup has asked us to carry on.
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  const std::stop_source source;
  std::thread(wait_and_stop, signals, source).detach();
  return source.get_token();
}

int interrupt_status() {
  return 128 + received_signal;
}

}  // namespace runnel::common
