#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <protozero/pbf_reader.hpp>

#include "binding.hpp"

namespace junco::python {
namespace {

void raise_as(const char* name, const Error& error) {
  const nb::object type = nb::module_::import_("junco._errors").attr(name);
  PyErr_SetObject(type.ptr(), to_python(error.what()).ptr());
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

/// The fields of a protobuf message, as their numbers and either an integer or a slice of it.
nb::list message_fields(const nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig>& message) {
  const auto* start = reinterpret_cast<const char*>(message.data());
  nb::list fields;
  try {
    for (protozero::pbf_reader reader(start, message.size()); reader.next();) {
      const std::uint32_t number = reader.tag();
      if (reader.has_wire_type(protozero::pbf_wire_type::varint)) {
        fields.append(nb::make_tuple(number, reader.get_int64()));
      } else if (reader.has_wire_type(protozero::pbf_wire_type::length_delimited)) {
        const protozero::data_view part = reader.get_view();
        const Py_ssize_t offset = part.data() - start;
        fields.append(nb::make_tuple(
            number, nb::slice(offset, offset + static_cast<Py_ssize_t>(part.size()))));
      } else {
        reader.skip();
      }
    }
  } catch (const protozero::exception& error) {
    throw InvalidModel(std::string("the ONNX file is truncated or damaged: ") + error.what());
  }
  return fields;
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
  module.def("available_isas", junco::available_isas);
  module.def("opencl_devices", [] { return to_python(junco::opencl_devices()); });
  module.def("available_precisions", junco::available_precisions);
  module.def("message_fields", message_fields);
  bind_operators(module);
  bind_graph(module);
  bind_running(module);
}
