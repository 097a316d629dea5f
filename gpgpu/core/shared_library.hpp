// Drivers and compilers that a machine may lack are opened at run time.
#pragma once

#include <dlfcn.h>

#include <initializer_list>
#include <string>

#include "runnel/error.hpp"

namespace runnel::detail {

/// It stays open.
class SharedLibrary {
 public:
  /// Opens the first of `files` that is there, or throws DeviceError.
  explicit SharedLibrary(std::initializer_list<std::string> files) : name_(*files.begin()) {
    for (const std::string& file : files) {
      if (handle_ == nullptr) handle_ = dlopen(file.c_str(), RTLD_NOW);
    }
    if (handle_ == nullptr) throw DeviceError(name_ + " is needed, and is not installed");
  }

  template <typename Function>
  [[nodiscard]] Function* find(const char* symbol) const {
    void* address = dlsym(handle_, symbol);
    if (address == nullptr) throw DeviceError(name_ + " lacks " + symbol);
    return reinterpret_cast<Function*>(address);
  }

 private:
  std::string name_;
  void* handle_ = nullptr;
};

}  // namespace runnel::detail
