#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "binding.hpp"

namespace junco::python {
namespace {

void raise_as(const char* name, const Error& error) {
  PyErr_SetObject(Callable("junco._errors", name).object.ptr(), to_python(error.what()).ptr());
}

void translate(const std::exception_ptr& thrown, void*) {
  try {
    std::rethrow_exception(thrown);
  } catch (const FileError& error) {
    raise_as("FileError", error);
  } catch (const InvalidModel& error) {
    raise_as("InvalidModel", error);
  } catch (const Unsupported& error) {
    raise_as("Unsupported", error);
  } catch (const BadInput& error) {
    raise_as("BadInput", error);
  } catch (const Cancelled& error) {
    raise_as("Cancelled", error);
  } catch (const Error& error) {
    raise_as("Error", error);
  }
}

}  // namespace
}  // namespace junco::python

NB_MODULE(_core, module) {
  using namespace junco::python;
  // A custom operator's functions may refer to its model, and Python cannot see that cycle.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.def("version", junco::version);
  module.def("backend_names", junco::backend_names);
  module.def("load_plugin",
             [](nb::handle path) { return junco::load_plugin(text_from(path)).name; });
  module.def("available_isas", junco::available_isas);
  module.def("opencl_devices", [] { return to_python(junco::opencl_devices()); });
  module.def("available_precisions", junco::available_precisions);
  watch_threads();
  bind_operators(module);
  bind_graph(module);
  bind_running(module);
  bind_generating(module);
  bind_tflite_file(module);
}
