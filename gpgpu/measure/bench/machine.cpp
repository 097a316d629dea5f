#include "measure/bench/machine.hpp"

#include <fmt/chrono.h>
#include <sys/utsname.h>

#include <ctime>

#include "core/host_memory.hpp"
#include "cpu/core/device.hpp"

namespace runnel::detail::measure {
namespace {

std::string system_name() {
  utsname names{};
  if (uname(&names) != 0) return "unknown";
  return fmt::format("{} {} {}", names.sysname, names.release, names.machine);
}

}  // namespace

Machine describe_machine(int threads) {
  return {cpu::list_devices().front().name, threads, total_host_bytes(), system_name()};
}

std::string utc_now() {
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
}

}  // namespace runnel::detail::measure
