#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "binding.hpp"

namespace junco::python {
namespace {

Graph load_graph(nb::handle path, nb::handle options) {
  const std::string file = text_from(path);
  const Options read = options_from(options);
  return without_gil([&] { return Graph::load(file, read); });
}

Graph graph_from_bytes(const nb::bytes& bytes, nb::handle options) {
  const Options read = options_from(options);
  return without_gil([&] { return Graph::from_bytes(span_of(bytes), read); });
}

std::vector<Value> add(Graph& graph, nb::handle op,
                       const std::vector<std::optional<Value>>& operands, nb::handle name) {
  std::vector<Value> values(operands.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = operands[i].value_or(Value());
  return graph.add_all(op_from(op), values, text_from(name));
}

}  // namespace

// A graph is not thread-safe, so what reads or changes one keeps the GIL.
void bind_graph(nb::module_& module) {
  nb::class_<Value>(module, "Value", "A tensor in the graph that made it.")
      .def("__repr__", [](const Value&) { return "<junco.Value>"; });
  nb::class_<Graph>(module, "Graph")
      .def(nb::init())
      .def_static("load", load_graph)
      .def_static("from_bytes", graph_from_bytes)
      .def("clone", &Graph::clone)
      .def("save", [](const Graph& graph, nb::handle path) { graph.save(text_from(path)); })
      .def("input", [](Graph& graph, nb::handle name,
                       nb::handle type) { return graph.input(text_from(name), type_from(type)); })
      .def("constant",
           [](Graph& graph, nb::handle value) { return graph.constant(tensor_from(value)); })
      .def("add", add)
      .def("output",
           [](Graph& graph, nb::handle name, Value value) { graph.output(text_from(name), value); })
      .def("state",
           [](Graph& graph, nb::handle name, nb::handle initial) {
             return graph.state(text_from(name), tensor_from(initial));
           })
      .def("update", &Graph::update)
      .def("type", [](const Graph& graph, Value value) { return to_python(graph.type(value)); })
      .def("node_count", [](const Graph& graph) { return graph.nodes().size(); })
      .def("inputs", [](const Graph& graph) { return to_python(graph.inputs()); })
      .def("outputs", [](const Graph& graph) { return to_python(graph.outputs()); })
      .def("input_values", &Graph::input_values)
      .def("output_values", &Graph::output_values);
}

}  // namespace junco::python
