#include "common/failure.hpp"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <stdexcept>
#include <string_view>
#include <thread>
#include <tuple>
#include <vector>

#include "common/wording.hpp"
#include "io/bytes/text.hpp"
#include "runnel/error.hpp"
#include "runnel/output.hpp"

namespace runnel::common {
namespace {

template <typename... Kinds>
bool is_one_of(const std::exception& exception) {
  return (... || (dynamic_cast<const Kinds*>(&exception) != nullptr));
}

ExitCode exit_code(const std::exception& exception) {
  if (is_one_of<InputError, UnsupportedError>(exception)) return ExitCode::bad_request;
  if (is_one_of<NegativeCycleError>(exception)) return ExitCode::negative_cycle;
  if (is_one_of<WrongResult>(exception)) return ExitCode::wrong_result;
  if (is_one_of<Cancelled>(exception)) return ExitCode::interrupted;
  // Besides the device, memory and output errors, this covers what the system itself refuses.
  return ExitCode::no_resource;
}

std::string advice(const std::vector<Remedy>& remedies) {
  std::vector<std::string> flags;
  flags.reserve(remedies.size());
  for (const Remedy& remedy : remedies) {
    flags.push_back("--" + remedy.option);
    if (!remedy.value.empty()) flags.back() += " " + remedy.value;
  }
  return "Try " + alternatives(flags);
}

/// Leaves the system time to release a large matrix within the second that is promised.
constexpr std::chrono::milliseconds grace_period(500);

std::atomic<int> received_signal = SIGINT;

bool is_ignored(int signal) {
  struct sigaction action{};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

/// 128 plus the number of the signal that requested the stop, as shells report it.
int interrupt_status() {
  return 128 + received_signal;
}

[[noreturn]] void wait_and_stop(sigset_t signals, const std::stop_source& source) {
  int signal = SIGINT;
  sigwait(&signals, &signal);
  received_signal = signal;
  source.request_stop();
  std::this_thread::sleep_for(grace_period);
  discard_unfinished_outputs();

  // The main thread may hold the lock on stderr, so go round it; on a terminal, wipe its bar first.
  const std::string_view message =
      isatty(STDERR_FILENO) != 0 ? "\r\x1b[Krunnel: interrupted\n" : "runnel: interrupted\n";
  std::ignore = write(STDERR_FILENO, message.data(), message.size());
  std::_Exit(interrupt_status());
}

}  // namespace

Failure explain(const std::exception& exception) {
  if (is_one_of<std::bad_alloc, std::length_error>(exception)) {
    return {ExitCode::no_resource, "not enough memory"};
  }
  Failure failure{exit_code(exception), exception.what()};
  const auto* const error = dynamic_cast<const Error*>(&exception);
  if (error != nullptr && !error->remedies().empty()) {
    failure.message += "\n" + advice(error->remedies());
  }
  return failure;
}

int report(const Failure& failure) {
  const std::string text = "runnel: " + detail::io::escape_controls(failure.message, "\n") + "\n";
  std::fputs(text.c_str(), stderr);
  if (failure.code == ExitCode::interrupted) return interrupt_status();
  return static_cast<int>(failure.code);
}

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

}  // namespace runnel::common
