#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "binding.hpp"
#include "junco/tflite_file.hpp"

namespace junco::python {
namespace {

using namespace nb::literals;

template <class Value, class Convert>
nb::dict dict_of(const std::map<std::string, Value>& entries, const Convert& convert) {
  nb::dict converted;
  for (const auto& [key, value] : entries) converted[to_python(key)] = convert(value);
  return converted;
}

nb::list signatures_of(const TfliteFile& file) {
  nb::list all;
  for (const auto& [name, subgraph, inputs, outputs] : file.signatures()) {
    all.append(nb::make_tuple(to_python(name), subgraph, dict_of(inputs, std::identity()),
                              dict_of(outputs, std::identity())));
  }
  return all;
}

void bind_tensor(nb::module_& module) {
  using Stored = TfliteFile::Tensor;
  nb::class_<Stored>(module, "TfliteTensor")
      .def_prop_ro("name", [](const Stored& self) { return to_python(self.name); })
      .def_ro("type", &Stored::type)
      .def_ro("shape", &Stored::shape)
      .def_ro("shape_signature", &Stored::shape_signature)
      .def_ro("scales", &Stored::scales)
      .def_ro("zero_points", &Stored::zero_points)
      .def_ro("quantized_axis", &Stored::quantized_axis)
      .def_ro("is_variable", &Stored::is_variable)
      .def_ro("is_plain", &Stored::is_plain)
      .def_prop_ro(
          "data", [](const Stored& self) { return nb::bytes(self.data.data(), self.data.size()); });
}

}  // namespace

nb::object to_python(const Metadata& metadata) {
  const auto text = [](const std::string& value) { return to_python(value); };
  const auto bytes = [](const std::string& value) { return nb::bytes(value.data(), value.size()); };
  return from_types("Metadata")(
      "format"_a = text(metadata.format), "description"_a = text(metadata.description),
      "producer"_a = text(metadata.producer),
      "producer_version"_a = text(metadata.producer_version), "domain"_a = text(metadata.domain),
      "version"_a = nb::cast(metadata.version), "graph_name"_a = text(metadata.graph_name),
      "graph_description"_a = text(metadata.graph_description),
      "properties"_a = dict_of(metadata.properties, text),
      "buffers"_a = dict_of(metadata.buffers, bytes),
      "unsupported_signatures"_a = dict_of(metadata.unsupported_signatures, text));
}

void bind_tflite_file(nb::module_& module) {
  bind_tensor(module);
  nb::class_<TfliteFile::Subgraph>(module, "TfliteSubgraph")
      .def_ro("tensor_count", &TfliteFile::Subgraph::tensor_count)
      .def_ro("inputs", &TfliteFile::Subgraph::inputs)
      .def_ro("outputs", &TfliteFile::Subgraph::outputs);
  nb::class_<TfliteFile>(module, "TfliteFile")
      .def(
          "__init__",
          [](TfliteFile* self, const nb::bytes& bytes) { new (self) TfliteFile(span_of(bytes)); },
          nb::keep_alive<1, 2>())
      .def("subgraph_count", &TfliteFile::subgraph_count)
      .def("subgraph", &TfliteFile::subgraph)
      .def("tensor", &TfliteFile::tensor, nb::keep_alive<0, 1>())
      .def("signatures", signatures_of);
}

}  // namespace junco::python
