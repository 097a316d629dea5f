// HDF5 is loaded when it is first needed, since it brings thirty other libraries with it, which
// would double the time that every command takes to start.
#pragma once

#include <hdf5.h>

#include <mutex>
#include <stdexcept>
#include <utility>

#include "core/shared_library.hpp"

namespace runnel::detail::io {

/// What a failed call throws. The caller knows the file.
struct Hdf5Failure {};

/// The library, which one thread at a time may use. Throws UnsupportedError if it is not installed.
class Hdf5 {
 public:
  template <typename Symbol>
  [[nodiscard]] static Symbol& find(const char* name) {
    return *library().find<Symbol>(name);
  }

  [[nodiscard]] static std::unique_lock<std::recursive_mutex> turn() {
    static std::recursive_mutex mutex;
    return std::unique_lock(mutex);
  }

 private:
  static const SharedLibrary& library() try {
    static const SharedLibrary loaded = [] {
      SharedLibrary opened({RUNNEL_HDF5_LIBRARY});
      opened.find<decltype(H5dont_atexit)>("H5dont_atexit")();
      opened.find<decltype(H5open)>("H5open")();
      return opened;
    }();
    return loaded;
  } catch (const DeviceError& error) {
    throw UnsupportedError(std::string("for OMX, ") + error.what());
  }
};

template <typename Status>
Status hdf5_checked(Status status) {
  if (status < 0) throw Hdf5Failure();
  return status;
}

/// A function or a constant of the library.
#define RUNNEL_H5(name) Hdf5::find<decltype(name)>(#name)

/// Owns a file, a group, a dataset, a shape or a type.
class Hdf5Object {
 public:
  Hdf5Object(hid_t id = -1) : id_(id) {}  // NOLINT(google-explicit-constructor)
  Hdf5Object(Hdf5Object&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  Hdf5Object& operator=(Hdf5Object&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Hdf5Object() {  // NOLINT(bugprone-exception-escape): the library has made the object.
    const auto turn = Hdf5::turn();
    if (id_ >= 0) RUNNEL_H5(H5Idec_ref)(id_);
  }

  /// Throws if it could not be made.
  [[nodiscard]] hid_t operator*() const { return hdf5_checked(id_); }
  /// Throws if what it holds cannot be written.
  void close() { hdf5_checked(RUNNEL_H5(H5Idec_ref)(std::exchange(id_, -1))); }

 private:
  hid_t id_;
};

/// While it lives, this thread has the library, which prints no errors.
class Hdf5Scope {
 public:
  Hdf5Scope() { RUNNEL_H5(H5Eset_auto2)(H5E_DEFAULT, nullptr, nullptr); }

 private:
  std::unique_lock<std::recursive_mutex> turn_ = Hdf5::turn();
};

}  // namespace runnel::detail::io
