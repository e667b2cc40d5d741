#include <algorithm>
#include <atomic>

#include "core/check.hpp"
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

}  // namespace

Graph::Graph() : graph_(std::make_unique<ir::Graph>()), serial_(next_serial()) {}
Graph::Graph(Graph&& other) noexcept = default;
Graph& Graph::operator=(Graph&& other) noexcept = default;
Graph::~Graph() = default;

Value Graph::input(std::string name, TensorType type) {
  check_unused(graph_->inputs, name, "input");
  return {serial_, graph_->add_input(std::move(name), std::move(type))};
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
  std::vector<Value> results;
  for (const ir::ValueId id : graph_->nodes.back().outputs) results.push_back({serial_, id});
  return results;
}

void Graph::output(std::string name, Value value) {
  check_unused(graph_->outputs, name, "output");
  graph_->outputs.push_back({std::move(name), id_of(value)});
}

TensorType Graph::type(Value value) const { return graph_->type(id_of(value)); }

std::int32_t Graph::id_of(Value value) const {
  check<InvalidModel>(value.graph_ == serial_, "the value does not belong to this graph");
  return value.id_;
}

}  // namespace junco
