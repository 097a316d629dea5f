// Hands the library's exceptions to runnel/_errors.py, which words and types them for Python.
#include <exception>
#include <new>

#include "module.hpp"

namespace runnel::python {
namespace {

const char* class_name(const Error& error) {
  if (dynamic_cast<const InputError*>(&error) != nullptr) return "InputError";
  if (dynamic_cast<const UnsupportedError*>(&error) != nullptr) return "UnsupportedError";
  if (dynamic_cast<const DeviceError*>(&error) != nullptr) return "DeviceError";
  if (dynamic_cast<const MemoryError*>(&error) != nullptr) return "OutOfMemoryError";
  if (dynamic_cast<const OutputError*>(&error) != nullptr) return "OutputError";
  return "Error";
}

nb::object python_exception(const Error& error) {
  const nb::module_ package = nb::module_::import_("runnel");
  if (const auto* const negative = dynamic_cast<const NegativeCycleError*>(&error)) {
    return package.attr("NegativeCycleError")(decoded(error.what()), negative->cycle());
  }
  nb::list remedies;
  for (const Remedy& remedy : error.remedies()) {
    remedies.append(nb::make_tuple(remedy.option, decoded(remedy.value)));
  }
  return package.attr(class_name(error))(
      package.attr("_errors").attr("advised")(decoded(error.what()), remedies));
}

void raise_in_python(const Error& error) {
  const nb::object exception = python_exception(error);
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
}

}  // namespace

nb::str decoded(std::string_view text) {
  PyObject* const string = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape");
  if (string == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(string);
}

void translate_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      raise_in_python(error);
    } catch (const std::bad_alloc&) {
      raise_in_python(MemoryError("not enough memory"));
    }
  });
}

}  // namespace runnel::python
