#include <algorithm>
#include <memory>
#include <utility>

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
  explicit GuardedSession(const Model& model) : model_(model), session_(Session(model)) {}

  nb::list run(const nb::tuple& values) {
    const Views inputs = inputs_for(model_, values);
    return to_arrays(session_.use([&](Session& session) { return session.run(inputs.tensors); }));
  }

  /// Writes each result into its one of `arrays`, which may be an input, or for None into a new
  /// one.
  nb::list run_into(const nb::tuple& values, const nb::tuple& arrays) {
    const Views inputs = inputs_for(model_, values);
    Views outputs;
    for (const nb::handle array : arrays) outputs.add_output(array);
    const auto is_input = [&](const Tensor& output) {
      return output.bytes() > 0 &&
             std::ranges::count(inputs.tensors, output.data(), &Tensor::data) > 0;
    };
    bool has_started = false;
    const std::vector<Tensor> results = session_.use([&](Session& session) {
      // After a signal, a run starts again, which needs its inputs as they were.
      if (std::exchange(has_started, true) && std::ranges::any_of(outputs.tensors, is_input)) {
        throw Cancelled("a signal ended a run that works in place");
      }
      return session.run_into(inputs.tensors, outputs.tensors);
    });
    nb::list all;
    for (std::size_t i = 0; i < results.size(); ++i) {
      all.append(outputs.tensors[i] ? nb::borrow(arrays[i]) : to_array(results[i]));
    }
    return all;
  }

  nb::object profile(const nb::tuple& values, int runs) {
    const Views inputs = inputs_for(model_, values);
    return to_python(
        session_.use([&](Session& session) { return session.profile(inputs.tensors, runs); }));
  }

  void reset() { session_.idle().reset(); }

  void select(nb::handle signature) {
    const std::string name = text_from(signature);
    session_.idle().select(name);
    model_ = model_.signature(name);
  }

  void cancel() { session_.cancel(); }
  void resume() { session_.resume(); }

  void set_timeout(double seconds) { session_.idle().set_timeout(seconds); }

  /// For a model whose only state is the counters of its random operators: moves them on.
  void skip_draws(std::uint64_t runs) {
    for (const StateTensor& counters : session_.idle().state()) {
      for (std::int64_t& counter : counters.value.mutable_values<std::int64_t>()) {
        counter = static_cast<std::int64_t>(static_cast<std::uint64_t>(counter) + runs);
      }
      session_.idle().set_state({counters.value});
    }
  }

  /// Takes the state of a session of the same file, but for the tensors with these names.
  void take_state(GuardedSession& other, const nb::set& except) {
    const std::vector<StateTensor> own = session_.idle().state();
    std::vector<Tensor> values;
    for (const auto& [name, value] : other.session_.idle().state()) {
      values.push_back(except.contains(to_python(name)) ? own.at(values.size()).value : value);
    }
    session_.idle().set_state(values);
  }

 private:
  Model model_;
  Guarded<Session> session_;
};

/// A model, with a session for each of the calls that have been under way at one time.
class SharedModel {
 public:
  explicit SharedModel(Model shared) : model(std::move(shared)) {}

  nb::list run(const nb::tuple& values) {
    if (idle_.empty()) idle_.push_back(std::make_shared<GuardedSession>(pool_session()));
    std::shared_ptr<GuardedSession> session = std::move(idle_.back());
    idle_.pop_back();
    // Also after an error, since a new one would start its random numbers again.
    const auto give_back = [&](auto* used) { idle_.push_back(std::move(*used)); };
    const std::unique_ptr<decltype(session), decltype(give_back)> at_exit(&session, give_back);
    return session->run(values);
  }

  /// One more session for calls of the model itself. Even with a seed, no two draw alike.
  GuardedSession pool_session() {
    if (model.has_state()) {
      throw BadInput("the model keeps state from run to run, so run it with junco.Session(model)");
    }
    constexpr std::uint64_t runs_apart = std::uint64_t{1} << 40;
    GuardedSession session(model);
    session.skip_draws(pooled_++ * runs_apart);
    return session;
  }

  Model model;

 private:
  std::vector<std::shared_ptr<GuardedSession>> idle_;
  std::uint64_t pooled_ = 0;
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
  const auto file = span_of(bytes);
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
  const auto run = [&] { return apply_all(read_op, views.tensors, read); };
  const auto no_session_to_resume = [] {};
  nb::list results;
  for (const Tensor& result : until_ctrl_c({}, no_session_to_resume, run)) {
    results.append(to_operand(result));
  }
  return results;
}

nb::tuple signature_names(const SharedModel& self) {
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
      .def("signatures", signature_names)
      .def("signature",
           [](const SharedModel& self, nb::handle name) {
             return SharedModel(self.model.signature(text_from(name)));
           })
      .def("metadata", [](const SharedModel& self) { return to_python(self.model.metadata()); })
      .def("pool_session", &SharedModel::pool_session)
      .def("has_state", [](const SharedModel& self) { return self.model.has_state(); })
      .def("threads", [](const SharedModel& self) { return self.model.options().threads; })
      .def("isa", [](const SharedModel& self) { return self.model.options().isa; })
      .def("warnings", [](const SharedModel& self) { return self.model.warnings(); })
      .def("precision", [](const SharedModel& self) { return self.model.options().precision; })
      .def("session", [](const SharedModel& self) { return GuardedSession(self.model); });
  nb::class_<GuardedSession>(module, "Session")
      .def("run", &GuardedSession::run)
      .def("run_into", &GuardedSession::run_into)
      .def("profile", &GuardedSession::profile)
      .def("reset", &GuardedSession::reset)
      .def("take_state", &GuardedSession::take_state)
      .def("cancel", &GuardedSession::cancel)
      .def("resume", &GuardedSession::resume)
      .def("set_timeout", &GuardedSession::set_timeout)
      .def("select", &GuardedSession::select);
}

}  // namespace junco::python
