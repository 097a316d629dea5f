#include "common/failure.hpp"

#include <cstdio>
#include <new>
#include <stdexcept>
#include <vector>

#include "common/interrupt.hpp"
#include "common/wording.hpp"
#include "io/bytes/text.hpp"
#include "runnel/error.hpp"

namespace runnel::common {
namespace {

template <typename... Kinds>
bool is_one_of(const std::exception& exception) {
  return (... || (dynamic_cast<const Kinds*>(&exception) != nullptr));
}

ExitCode exit_code(const std::exception& exception) {
  if (is_one_of<InputError, UnsupportedError>(exception)) return ExitCode::bad_request;
  if (is_one_of<NegativeCycleError>(exception)) return ExitCode::negative_cycle;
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

}  // namespace runnel::common
