#include "plan/weight_store.hpp"

#include <functional>

#include "graph/control.hpp"

namespace junco::plan {
namespace {

/// Below this, deferring a constant takes about as much memory as it saves.
constexpr std::size_t least_deferred_bytes = 1024;

enum class Use { none, plain, packable };

bool multiplies(const Op& op) {
  return ops::is_one_of<Conv, ConvTranspose, MatMul, BlockMatMul, Recurrent>(op);
}

std::vector<Use> find_uses(const ir::Graph& graph) {
  std::vector<Use> uses(graph.values.size());
  for (const ir::Port& output : graph.outputs) uses[output.value] = Use::plain;
  for (const ir::Node& node : graph.nodes) {
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const ir::ValueId id = node.inputs[i];
      if (id == ir::no_value) continue;
      const bool is_matrix = i > 0 && multiplies(node.op) && graph.type(id).shape.rank() > 1;
      const bool is_table = i == 0 && node.op.as<Gather>() && graph.type(id).dtype == DType::f32;
      // A subgraph may hold the same constant, and pack it.
      const bool is_packable = is_matrix || is_table || ir::has_subgraphs(node.op);
      uses[id] = std::max(uses[id], is_packable ? Use::packable : Use::plain);
    }
  }
  return uses;
}

}  // namespace

Tensor WeightStore::replacement_for(const Tensor& constant, bool is_packable) {
  const auto* start = static_cast<const std::byte*>(constant.data());
  const bool is_in_file =
      !std::less()(start, file_.data()) && std::less()(start, file_.data() + file_.size());
  if (!is_packable || constant.bytes() < least_deferred_bytes) {
    return is_in_file ? constant.clone() : constant;
  }
  const Key key(start, constant.bytes());
  std::shared_ptr<Weights> weights = is_in_file ? in_file_[key].lock() : nullptr;
  if (!weights) weights = std::make_shared<Weights>(constant, is_in_file);
  if (is_in_file) in_file_[key] = weights;
  return Weights::defer(std::move(weights), constant.type());
}

void WeightStore::adopt(ir::Graph& graph, Replacements& replacements) {
  const std::vector<Use> uses = find_uses(graph);
  for (std::size_t id = 0; id < uses.size(); ++id) {
    Tensor& constant = graph.values[id].constant;
    if (uses[id] == Use::none) constant = {};
    if (!constant || constant.bytes() == 0 || Weights::behind(constant)) continue;
    auto& [original, replacement] = replacements[{constant.data(), constant.bytes()}];
    if (!original) {
      original = constant;
      replacement = replacement_for(constant, uses[id] == Use::packable);
    }
    constant = replacement.reinterpret(constant.type());
  }
  const auto adopted = [&](const Subgraph& subgraph) {
    ir::Graph copy = ir::Access::graph_of(subgraph);
    adopt(copy, replacements);
    return ir::Access::subgraph_of(std::move(copy));
  };
  for (ir::Node& node : graph.nodes) {
    if (const If* branches = node.op.as<If>()) {
      node.op = If{adopted(branches->then_branch), adopted(branches->else_branch)};
    } else if (const Loop* loop = node.op.as<Loop>()) {
      node.op = Loop{adopted(loop->body), loop->carried};
    }
  }
}

void WeightStore::adopt(ir::Graph& graph) {
  Replacements replacements;
  adopt(graph, replacements);
  for (Tensor& initial : graph.state) initial = replacement_for(initial, false);
}

void WeightStore::settle() {
  for (const auto& [key, weights] : std::exchange(in_file_, {})) {
    if (const std::shared_ptr<Weights> alive = weights.lock()) alive->detach();
  }
}

void renew_weights(ir::Graph& graph) {
  for (ir::Value& value : graph.values) {
    if (std::shared_ptr<Weights> weights = Weights::behind(value.constant)) {
      value.constant = Weights::defer(std::move(weights), value.constant.type());
    }
  }
}

}  // namespace junco::plan
