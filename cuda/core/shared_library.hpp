#pragma once

#include <dlfcn.h>

#include <initializer_list>
#include <string>

#include "runnel/error.hpp"

namespace runnel::detail::cuda {

/// A library that is opened at run time, and stays open.
class SharedLibrary {
 public:
  /// Opens the first of `files` that is there, or throws DeviceError.
  explicit SharedLibrary(std::initializer_list<std::string> files) : name_(*files.begin()) {
    for (const std::string& file : files) {
      if (handle_ == nullptr) handle_ = dlopen(file.c_str(), RTLD_NOW);
    }
    if (handle_ == nullptr)
      throw DeviceError("cuda needs " + name_ + " to run kernels, and it is not installed");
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

}  // namespace runnel::detail::cuda

/// The function of that name in a SharedLibrary, with the type that its header declares.
#define RUNNEL_FIND(library, function) (library).find<decltype(function)>(#function)
