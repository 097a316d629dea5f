// How a run ends early: exceptions and signals become messages and exit codes.
#pragma once

#include <stdexcept>
#include <stop_token>
#include <string>

namespace runnel::common {

enum class ExitCode {
  done = 0,
  wrong_result = 1,
  bad_request = 2,  ///< Bad input or usage, or something the back end or format cannot do.
  no_resource = 3,  ///< No such device, not enough memory, or the output cannot be written.
  negative_cycle = 4,
  interrupted = 130,
};

/// What --verify throws.
struct WrongResult : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Failure {
  ExitCode code = ExitCode::bad_request;
  std::string message;  ///< The cause, then on a second line the flags that would settle it.
};

[[nodiscard]] Failure explain(const std::exception& exception);

/// Prints the message on stderr, and gives the status to exit with.
[[nodiscard]] int report(const Failure& failure);

/// Turns Ctrl-C, SIGTERM and SIGHUP into a stop request, so that work unwinds and removes what it
/// has half written. If the process is still alive after a grace period, because it is blocked on a
/// pipe or inside a driver, it is ended there.
///
/// Call this once, before any other thread starts: threads inherit the mask that it sets.
[[nodiscard]] std::stop_token watch_for_interrupts();

}  // namespace runnel::common
