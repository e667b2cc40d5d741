#include <memory>

#include <fmt/core.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "binding.hpp"

// The GIL guards the members of these classes, and is let go only while the engine works.

namespace junco::python {
namespace {

Views inputs_for(const Model& model, const nb::tuple& values) {
  const std::span<const Port> ports = model.inputs();
  if (values.size() != ports.size()) {
    throw BadInput(fmt::format("expected {} inputs, got {}", ports.size(), values.size()));
  }
  Views views;
  for (std::size_t i = 0; i < ports.size(); ++i) views.add_input(values[i], ports[i]);
  return views;
}

/// A session that refuses to be used by two threads at once.
class GuardedSession {
 public:
  explicit GuardedSession(const Model& model) : model_(model), session_(model) {}

  nb::list run(const nb::tuple& values) {
    const Views inputs = inputs_for(model_, values);
    return to_arrays(use([&] { return session_.run(inputs.tensors); }));
  }

  nb::object profile(const nb::tuple& values, int runs) {
    const Views inputs = inputs_for(model_, values);
    return to_python(use([&] { return session_.profile(inputs.tensors, runs); }));
  }

  void reset() {
    use([&] { session_.reset(); });
  }

  void select(nb::handle signature) {
    const std::string name = text_from(signature);
    use([&] { session_.select(name); });
    model_ = model_.signature(name);
  }

  void cancel() { session_.cancel(); }
  void resume() { session_.resume(); }

  void set_timeout(double seconds) {
    use([&] { session_.set_timeout(seconds); });
  }

 private:
  template <class Body>
  std::invoke_result_t<Body> use(const Body& body) {
    if (is_busy_) throw BadInput("the session is already running; give each thread its own");
    is_busy_ = true;
    const auto release = [](bool* is_busy) { *is_busy = false; };
    const std::unique_ptr<bool, decltype(release)> release_at_exit(&is_busy_, release);
    return without_gil(body);
  }

  Model model_;
  Session session_;
  bool is_busy_ = false;
};

/// A model, with a session for each of the calls that have been under way at one time.
class SharedModel {
 public:
  explicit SharedModel(Model shared) : model(std::move(shared)) {}

  nb::list run(const nb::tuple& values) {
    if (model.has_state()) {
      throw BadInput("the model keeps state from run to run, so run it with junco.Session(model)");
    }
    if (idle_.empty()) idle_.push_back(std::make_shared<GuardedSession>(model));
    std::shared_ptr<GuardedSession> session = std::move(idle_.back());
    idle_.pop_back();
    nb::list outputs = session->run(values);
    idle_.push_back(std::move(session));
    return outputs;
  }

  Model model;

 private:
  std::vector<std::shared_ptr<GuardedSession>> idle_;
};

template <class Make>
SharedModel make_model(nb::handle options, const Make& make) {
  const Options read = options_from(options);
  return SharedModel(without_gil([&] { return make(read); }));
}

SharedModel load(nb::handle path, nb::handle options) {
  return make_model(
      options, [file = text_from(path)](const Options& read) { return Model::load(file, read); });
}

SharedModel from_bytes(const nb::bytes& bytes, nb::handle options) {
  const auto file = std::as_bytes(std::span(bytes.c_str(), bytes.size()));
  return make_model(options, [&](const Options& read) { return Model::from_bytes(file, read); });
}

SharedModel from_graph(const Graph& graph, nb::handle options) {
  return make_model(options,
                    [copy = graph.clone()](const Options& read) { return Model(copy, read); });
}

nb::list apply_operator(nb::handle op, const nb::tuple& operands, nb::handle options) {
  Views views;
  for (const nb::handle operand : operands) views.add_operand(operand);
  const Op read_op = op_from(op);
  const Options read = options_from(options);
  nb::list results;
  for (const Tensor& result :
       without_gil([&] { return apply_all(read_op, views.tensors, read); })) {
    results.append(to_operand(result));
  }
  return results;
}

nb::tuple signatures_of(const SharedModel& self) {
  nb::list names;
  for (const std::string& name : self.model.signatures()) names.append(to_python(name));
  return nb::tuple(names);
}

}  // namespace

void bind_running(nb::module_& module) {
  module.def("apply", apply_operator);
  nb::class_<SharedModel>(module, "Model")
      .def_static("load", load)
      .def_static("from_bytes", from_bytes)
      .def_static("from_graph", from_graph)
      .def("run", &SharedModel::run)
      .def("inputs", [](const SharedModel& self) { return to_python(self.model.inputs()); })
      .def("outputs", [](const SharedModel& self) { return to_python(self.model.outputs()); })
      .def("signatures", signatures_of)
      .def("signature",
           [](const SharedModel& self, nb::handle name) {
             return SharedModel(self.model.signature(text_from(name)));
           })
      .def("has_state", [](const SharedModel& self) { return self.model.has_state(); })
      .def("threads", [](const SharedModel& self) { return self.model.options().threads; })
      .def("isa", [](const SharedModel& self) { return self.model.options().isa; })
      .def("warnings", [](const SharedModel& self) { return self.model.warnings(); })
      .def("precision", [](const SharedModel& self) { return self.model.options().precision; })
      .def("session", [](const SharedModel& self) { return GuardedSession(self.model); });
  nb::class_<GuardedSession>(module, "Session")
      .def("run", &GuardedSession::run)
      .def("profile", &GuardedSession::profile)
      .def("reset", &GuardedSession::reset)
      .def("cancel", &GuardedSession::cancel)
      .def("resume", &GuardedSession::resume)
      .def("set_timeout", &GuardedSession::set_timeout)
      .def("select", &GuardedSession::select);
}

}  // namespace junco::python
