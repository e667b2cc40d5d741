#include <algorithm>
#include <atomic>

#include "core/check.hpp"
#include "core/type.hpp"
#include "graph/ir.hpp"
#include "junco/graph.hpp"

namespace junco {
namespace {

std::uint64_t next_serial() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

void check_unused(const std::vector<ir::Port>& ports, const std::string& name, const char* role) {
  const bool is_taken = std::ranges::find(ports, name, &ir::Port::name) != ports.end();
  check<InvalidModel>(!is_taken, "the graph already has an {} named \"{}\"", role, name);
}

void move_before_state(std::vector<ir::Port>& ports, const ir::Graph& graph) {
  std::rotate(ports.end() - 1 - std::ssize(graph.state), ports.end() - 1, ports.end());
}

std::vector<ir::ValueId> ids_of(const std::vector<ir::Port>& ports, const ir::Graph& graph) {
  std::vector<ir::ValueId> ids(ports.size() - graph.state.size());
  std::ranges::transform(std::span(ports).first(ids.size()), ids.begin(), &ir::Port::value);
  return ids;
}

}  // namespace

ir::Graph& ir::Access::graph_of(const junco::Graph& graph) { return *graph.graph_; }

Subgraph::Subgraph(const Graph& graph)
    : Subgraph(ir::Access::subgraph_of(ir::Access::graph_of(graph))) {
  check<InvalidModel>(graph_->state.empty(), "a subgraph cannot have state");
}

Graph::Graph() : graph_(std::make_unique<ir::Graph>()), serial_(next_serial()) {}
Graph::Graph(Graph&& other) noexcept = default;
Graph& Graph::operator=(Graph&& other) noexcept = default;
Graph::~Graph() = default;

Graph Graph::clone() const {
  Graph copy;
  *copy.graph_ = *graph_;
  return copy;
}

Value Graph::input(std::string name, TensorType type) {
  check_unused(graph_->inputs, name, "input");
  const ir::ValueId id = graph_->add_input(std::move(name), std::move(type));
  move_before_state(graph_->inputs, *graph_);
  return {serial_, id};
}

Value Graph::state(std::string name, const Tensor& initial) {
  check<InvalidModel>(static_cast<bool>(initial), "state \"{}\" needs a tensor to start as", name);
  const ir::ValueId id = graph_->add_input(name, initial.type());
  graph_->outputs.push_back({std::move(name), id});
  graph_->state.push_back(initial.clone());
  return {serial_, id};
}

void Graph::update(Value state, Value next) {
  const auto first = graph_->inputs.end() - std::ssize(graph_->state);
  const auto found = std::ranges::find(first, graph_->inputs.end(), id_of(state), &ir::Port::value);
  check<InvalidModel>(found != graph_->inputs.end(), "the value to update is not a state");
  const TensorType kept = type(state);
  const TensorType given = type(next);
  check<InvalidModel>(
      kept.encoding() == given.encoding() && are_compatible(kept.shape, given.shape),
      "state \"{}\" is {}, but its update is {}", found->name, kept, given);
  graph_->outputs.end()[found - graph_->inputs.end()].value = id_of(next);
}

Value Graph::constant(const Tensor& tensor) {
  check<InvalidModel>(static_cast<bool>(tensor), "a constant needs a tensor, and was given none");
  return {serial_, graph_->add_constant(tensor.clone())};
}

Value Graph::add(const Op& op, List<Value> operands, std::string name) {
  const std::vector<Value> results = add_all(op, operands, std::move(name));
  if (results.size() == 1) return results[0];
  const std::string node = ir::describe(graph_->nodes.back());
  graph_->nodes.pop_back();
  fail<InvalidModel>("{}: it has {} results, so add it with add_all", node, results.size());
}

std::vector<Value> Graph::add_all(const Op& op, List<Value> operands, std::string name) {
  std::vector<ir::ValueId> ids;
  for (const Value operand : operands) ids.push_back(operand ? id_of(operand) : ir::no_value);
  graph_->add_node(op, ids, std::move(name));
  return values_of(graph_->nodes.back().outputs);
}

void Graph::output(std::string name, Value value) {
  check_unused(graph_->outputs, name, "output");
  graph_->outputs.push_back({std::move(name), id_of(value)});
  move_before_state(graph_->outputs, *graph_);
}

TensorType Graph::type(Value value) const { return graph_->type(id_of(value)); }

Tensor Graph::elements(Value value) const {
  const Tensor* constant = graph_->constant(id_of(value));
  if (!constant) return {};
  return Tensor::view(constant->type(), constant->data(), std::make_shared<Tensor>(*constant));
}

std::vector<Graph::Node> Graph::nodes() const {
  std::vector<Node> nodes;
  nodes.reserve(graph_->nodes.size());
  for (const ir::Node& node : graph_->nodes) {
    nodes.push_back({node.op, values_of(node.inputs), values_of(node.outputs), node.name});
  }
  return nodes;
}

std::vector<Port> Graph::inputs() const { return ir::public_ports(*graph_, graph_->inputs); }

std::vector<Port> Graph::outputs() const { return ir::public_ports(*graph_, graph_->outputs); }

std::vector<Value> Graph::input_values() const {
  return values_of(ids_of(graph_->inputs, *graph_));
}

std::vector<Value> Graph::output_values() const {
  return values_of(ids_of(graph_->outputs, *graph_));
}

std::vector<Value> Graph::values_of(std::span<const std::int32_t> ids) const {
  std::vector<Value> values;
  values.reserve(ids.size());
  for (const ir::ValueId id : ids)
    values.push_back(id == ir::no_value ? Value() : Value(serial_, id));
  return values;
}

std::int32_t Graph::id_of(Value value) const {
  check<InvalidModel>(value.graph_ == serial_, "the value does not belong to this graph");
  return value.id_;
}

}  // namespace junco
