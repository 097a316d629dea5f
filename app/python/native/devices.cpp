// Where a job is to run, the devices that there are, and the record of where it ran.
#include "module.hpp"
#include "task.hpp"

namespace runnel::python {
namespace {

/// Of one back end, which must have some, or else of all that have any.
nb::list list_devices(const ContextOptions& options) {
  std::vector<BackendInfo> backends;
  run_task(options, [&](Context&, const Monitor&) { backends = list_backends(options.backend); });
  nb::list list;
  for (const BackendInfo& info : backends) {
    if (info.backend == options.backend && !info.unavailable_reason.empty()) {
      throw DeviceError(std::string(to_string(info.backend)) +
                        " is unavailable: " + info.unavailable_reason);
    }
    for (const DeviceInfo& device : info.devices) list.append(fields_of(device));
  }
  return list;
}

}  // namespace

nb::dict fields_of(const DeviceInfo& device) {
  nb::dict limits;
  for (const DeviceLimit& limit : device.limits) limits[limit.name.c_str()] = limit.value;
  nb::dict fields;
  fields["backend"] = to_string(device.backend);
  fields["index"] = device.index;
  fields["name"] = decoded(device.name);
  fields["driver"] = decoded(device.driver);
  fields["software"] = device.software;
  fields["memory"] = device.memory_bytes > 0 ? nb::cast(device.memory_bytes) : nb::none();
  fields["limits"] = limits;
  return fields;
}

nb::dict fields_of(const RunRecord& run) {
  nb::dict seconds;
  seconds["setup"] = run.seconds.setup;
  seconds["upload"] = run.seconds.upload;
  seconds["compute"] = run.seconds.compute;
  seconds["download"] = run.seconds.download;
  nb::dict fields;
  fields["device"] = fields_of(run.device);
  fields["method"] = run.method;
  fields["type"] = run.type;
  fields["seconds"] = seconds;
  return fields;
}

void bind_devices(nb::module_& module) {
  nb::class_<ContextOptions>(module, "ContextOptions")
      .def(
          "__init__",
          [](ContextOptions* self, std::string_view backend, int device, int threads,
             std::int64_t memory) {
            new (self) ContextOptions{named(backend, Backend::cpu), device, threads, memory};
          },
          "backend"_a, "device"_a, "threads"_a, "memory"_a)
      .def_prop_ro("backend", [](const ContextOptions& self) { return to_string(self.backend); })
      .def_ro("device", &ContextOptions::device)
      .def_ro("threads", &ContextOptions::threads)
      .def_ro("memory", &ContextOptions::memory_bytes);
  module.def("list_devices", list_devices, "options"_a);
}

}  // namespace runnel::python
