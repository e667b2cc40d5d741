#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "graph/composites.hpp"
#include "graph/view.hpp"
#include "inspect/inspect.hpp"
#include "inspect/symbol_names.hpp"
#include "ops/dispatch.hpp"
#include "runtime/executor.hpp"

namespace junco::inspect {
namespace {

/// The first program that a stage ran, and its inputs' types then.
struct Visit {
  std::shared_ptr<const plan::Program> program;
  std::vector<TensorType> inputs;
};
using Visits = std::map<std::int64_t, Visit>;  // by the stage's serial

/// A tensor, as those who read it see it.
struct Flow {
  /// The nodes that write it. A constant has none.
  std::vector<std::size_t> writers = {};
  /// An empty one is not known. There are none until a stage has given or taken the tensor.
  std::vector<std::string> extents = {};
  std::string type = {};
  FusedGraph::View view = FusedGraph::View::none;
};
using Flows = std::vector<Flow>;

/// The values of one program, while its nodes are visited in order.
class ProgramFlows {
 public:
  ProgramFlows(const ir::Graph& graph, SymbolNames names)
      : graph_(graph), names_(std::move(names)), writers_(graph.values.size()) {}

  /// To write a view is to write a part of all that it lies within.
  void write(ir::ValueId id, const std::vector<std::size_t>& nodes) {
    for (; id != ir::no_value; id = outer(id)) {
      writers_[id].insert(writers_[id].end(), nodes.begin(), nodes.end());
    }
  }

  Flow read(ir::ValueId id) const {
    if (id == ir::no_value) return {};
    ir::ValueId written = id;
    while (writers_[written].empty() && outer(written) != ir::no_value) written = outer(written);
    Flow flow{writers_[written]};
    if (flow.writers.empty() && !graph_.values[id].symbolic) return flow;
    for (const ir::Dim& dim : ir::dims_of(graph_, id)) {
      flow.extents.push_back(names_.to_string(dim));
    }
    flow.type =
        fmt::format("{}[{}]", to_string(graph_.type(id).dtype), fmt::join(flow.extents, ","));
    if (written != id) {
      flow.view =
          ir::strided_view(graph_, id) ? FusedGraph::View::strided : FusedGraph::View::dense;
    }
    return flow;
  }

 private:
  ir::ValueId outer(ir::ValueId id) const {
    const ir::View* view = graph_.values[id].view.get();
    return view != nullptr ? view->buffer : ir::no_value;
  }

  const ir::Graph& graph_;
  SymbolNames names_;
  std::vector<std::vector<std::size_t>> writers_;  // by value
};

/// Goes through the stages as the run did.
class FusedGraphMaker {
 public:
  explicit FusedGraphMaker(const Visits& visits) : visits_(visits) {}

  /// With a node for each of its graph's inputs and outputs. It adds nothing if it never ran.
  void add_with_ports(const plan::Stage& stage, std::optional<std::size_t> loop) {
    if (!visits_.contains(stage.serial)) return;
    const auto add_port = [&](const ir::Port& port, std::string label) {
      return add_node(
          {.is_port = true, .label = std::move(label), .nodes = port.name, .loop = loop});
    };
    Flows inputs;
    for (const ir::Port& port : stage.graph.inputs) {
      inputs.push_back({{add_port(port, "input")}, port.axis_names});
    }
    const Flows outputs = add_stage(stage, std::move(inputs), loop);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      link(outputs[i], add_port(stage.graph.outputs[i], "output"));
    }
  }

  FusedGraph finish() && { return std::move(result_); }

 private:
  std::size_t add_node(FusedGraph::Node node) {
    result_.nodes.push_back(std::move(node));
    return result_.nodes.size() - 1;
  }

  std::size_t add_work(const ir::Node& node, std::string_view backend,
                       std::optional<std::size_t> loop) {
    std::string_view label = "subgraph";  // a plug-in's, which has a body and no composite operator
    const auto take_name = [&](const auto& composite) { label = composite.name; };
    const bool is_composite = ir::visit(node.op, ir::Composites(), take_name) || !node.body.empty();
    return add_node({.is_composite = is_composite,
                     .label = std::string(is_composite ? label : ops::label(node.op)),
                     .nodes = ir::describe(node),
                     .backend = std::string(backend),
                     .loop = loop});
  }

  void link(const Flow& flow, std::size_t reader) {
    for (const std::size_t writer : flow.writers) {
      result_.edges.push_back({writer, reader, flow.type, flow.view});
    }
  }

  /// A name for what has none: a tensor that depends on data, or one of its extents.
  std::string fresh_name(const Flow& flow) {
    const std::string label = flow.writers.empty() ? "" : result_.nodes[flow.writers[0]].label;
    return fmt::format("{}#{}", label, next_number_++);
  }

  /// Gives names to the extents of `inputs` that have none.
  SymbolNames name_symbols(const plan::Stage& stage, const Visit& visit, Flows& inputs) {
    std::vector<NamedInput> named;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const std::string& name = stage.graph.inputs[i].name;
      const Shape& declared = stage.graph.type(stage.graph.inputs[i].value).shape;
      std::vector<std::string>& extents = inputs[i].extents;
      extents.resize(visit.inputs[i].shape.rank());
      for (int axis = 0; axis < std::ssize(extents); ++axis) {
        if (!extents[axis].empty()) continue;
        const bool is_fixed = declared.has_rank() && declared[axis] != Shape::unknown;
        extents[axis] = is_fixed       ? std::to_string(declared[axis])
                        : name.empty() ? fresh_name(inputs[i])
                                       : fmt::format("{}.shape[{}]", name, axis);
      }
      const bool needs_name = name.empty() && std::ranges::count(visit.program->read_inputs, i) > 0;
      named.push_back({needs_name ? fresh_name(inputs[i]) : name, extents});
    }
    return {visit.program->shapes, named, next_number_};
  }

  /// Gives the outputs of the stage's graph.
  Flows add_stage(const plan::Stage& stage, Flows inputs, std::optional<std::size_t> loop) {
    const Visit& visit = visits_.at(stage.serial);
    const plan::Program& program = *visit.program;
    ProgramFlows values(program.graph, name_symbols(stage, visit, inputs));
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      values.write(program.graph.inputs[i].value, inputs[i].writers);
      inputs[i].type = values.read(program.graph.inputs[i].value).type;
    }
    for (const ir::Node& node : program.graph.nodes) {
      const bool is_own = node.backend == plan::runtime_backend;
      const std::size_t index =
          add_work(node, is_own ? "runtime" : program.backends[node.backend]->name(), loop);
      for (const ir::ValueId id : node.inputs) link(values.read(id), index);
      for (const ir::ValueId id : node.outputs) values.write(id, {index});
    }
    Flows outputs;
    for (const ir::Port& port : program.graph.outputs) outputs.push_back(values.read(port.value));
    if (!program.continuation) return outputs;
    inputs.insert(inputs.end(), outputs.begin(), outputs.end());
    return add_remainder(*program.continuation, std::move(inputs), loop);
  }

  Flows add_remainder(const plan::Continuation& next, Flows slots,
                      std::optional<std::size_t> loop) {
    slots.resize(next.remainder.slots.size());
    auto body = next.bodies.begin();
    for (const ir::Node& node : next.remainder.boundary) {
      const bool is_loop = node.op.as<Loop>() != nullptr;
      const std::size_t index = add_work(node, is_loop ? "runtime" : "reference", loop);
      for (const ir::ValueId id : node.inputs) {
        if (id != ir::no_value) link(slots[id], index);
      }
      for (const ir::ValueId id : node.outputs) slots[id] = {{index}};
      if (is_loop) add_with_ports(*body++, index);
    }
    Flows results;
    for (std::size_t i = 0; i < next.parts.size(); ++i) {
      const ir::Remainder::Part& part = next.remainder.parts[i];
      Flows operands;
      for (const ir::ValueId id : part.operands) operands.push_back(slots[id]);
      results = add_stage(next.parts[i], std::move(operands), loop);
      for (std::size_t j = 0; j < part.results.size(); ++j) slots[part.results[j]] = results[j];
    }
    return results;
  }

  const Visits& visits_;
  FusedGraph result_;
  int next_number_ = 1;
};

}  // namespace

FusedGraph fused_graph(const Graph& graph, const Options& options, List<Tensor> inputs) {
  const ir::Graph& written = ir::Access::graph_of(graph);
  const auto engine = runtime::Engine::for_graph(written, options);
  Visits visits;
  runtime::State state(written.state);
  runtime::Executor executor(engine, &state);
  executor.set_watcher([&](const runtime::Binding& binding, ops::Tensors given) {
    Visit& visit = visits[binding.plan->program->stage_serial];
    if (!visit.program) {
      visit.program = binding.plan->program;
      for (const Tensor& input : given) visit.inputs.push_back(input.type());
    }
    return [](std::size_t, void* const*) {};
  });
  executor.run(inputs);
  FusedGraphMaker maker(visits);
  maker.add_with_ports(engine->stage(), {});
  return std::move(maker).finish();
}

}  // namespace junco::inspect
