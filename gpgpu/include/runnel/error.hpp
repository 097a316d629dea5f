// Every failure that Runnel reports is one of these exceptions.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace runnel {

/// An option that would settle an error. Each front end spells it in its own way: the command
/// line shows {"precision", "f64"} as `--precision f64`. A switch has no value.
struct Remedy {
  std::string option;
  std::string value;
};

class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, std::vector<Remedy> remedies = {})
      : std::runtime_error(message), remedies_(std::move(remedies)) {}

  /// Alternatives: any one of them gets past this error.
  [[nodiscard]] const std::vector<Remedy>& remedies() const noexcept { return remedies_; }

 private:
  std::vector<Remedy> remedies_;
};

/// A file, argument or option is wrong.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The request is sound, but the chosen back end, variant, precision or format cannot do it.
class UnsupportedError : public Error {
 public:
  using Error::Error;
};

/// There is no such device, or it failed.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// The job does not fit in the memory of the host or the device.
class MemoryError : public Error {
 public:
  using Error::Error;
};

/// An output could not be written.
class OutputError : public Error {
 public:
  using Error::Error;
};

/// The graph has a cycle of negative length, so it has no shortest paths.
class NegativeCycleError : public Error {
 public:
  NegativeCycleError(const std::string& message, std::vector<std::int64_t> cycle)
      : Error(message), cycle_(std::move(cycle)) {}

  /// The vertices of one such cycle in order. The last has an edge to the first.
  [[nodiscard]] const std::vector<std::int64_t>& cycle() const noexcept { return cycle_; }

 private:
  std::vector<std::int64_t> cycle_;
};

/// A stop was requested through the job's Monitor.
class Cancelled : public Error {
 public:
  Cancelled() : Error("interrupted") {}
};

}  // namespace runnel
