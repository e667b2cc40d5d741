#include "plan/weight_store.hpp"

#include <functional>
#include <string_view>
#include <utility>

#include "core/budget.hpp"
#include "core/dtype.hpp"
#include "graph/control.hpp"
#include "graph/halves.hpp"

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
      const DType dtype = graph.type(id).dtype;
      const bool is_table =
          i == 0 && node.op.as<Gather>() && (dtype == DType::f32 || is_8_bit(dtype));
      // A subgraph may hold the same constant, and pack it.
      const bool is_packable = is_matrix || is_table || ir::has_subgraphs(node.op);
      uses[id] = std::max(uses[id], is_packable ? Use::packable : Use::plain);
    }
  }
  return uses;
}

std::string_view bytes_of(const Tensor& tensor) {
  return {static_cast<const char*>(tensor.data()), tensor.bytes()};
}

std::size_t hash_of_sample(std::string_view bytes) {
  constexpr std::size_t sampled = 256;
  return std::hash<std::string_view>()(bytes.substr(bytes.size() / 2, sampled)) + bytes.size();
}

}  // namespace

bool WeightStore::is_in_file(const Tensor& constant) const {
  const auto* start = static_cast<const std::byte*>(Weights::identity_of(constant));
  return !std::less()(start, file_.data()) && std::less()(start, file_.data() + file_.size());
}

Tensor WeightStore::replacement_for(const Tensor& constant, bool is_packable) {
  const Weights::Recipe* recipe = Weights::recipe_of(constant);
  if (!is_packable || constant.bytes() < least_deferred_bytes) {
    return is_in_file(constant) ? constant.clone() : Weights::fetched(constant);
  }
  const auto weights = recipe != nullptr
                           ? std::make_shared<Weights>(constant.type(), recipe->write)
                           : std::make_shared<Weights>(constant, is_in_file(constant));
  // Floats that would be made of 16-bit ones wait, in half the memory, unless that keeps the file.
  const Tensor* source = &constant;
  while (const Weights::Recipe* step = Weights::recipe_of(*source)) source = &step->source;
  const bool widens = constant.dtype() == DType::f32 && ir::is_half(source->dtype());
  if (!widens || is_in_file(*source)) unsettled_.push_back(weights);
  return Weights::defer(weights, constant.type());
}

const Tensor& WeightStore::adopt(const Tensor& constant, bool is_packable, int graph) {
  const Weights::Recipe* recipe = Weights::recipe_of(constant);
  const Key key(Weights::identity_of(recipe != nullptr ? recipe->source : constant),
                constant.bytes(), recipe != nullptr ? recipe->method : "");
  if (const auto known = adopted_.find(key); known != adopted_.end()) {
    return known->second.replacement;
  }
  // A product's packed weights are shared only if its bias and its levels are, too.
  constexpr std::size_t least_twin_bytes = 64;
  const bool may_have_twin =
      recipe == nullptr && !is_in_file(constant) && constant.bytes() >= least_twin_bytes;
  const Adopted** twin = may_have_twin ? &by_sample_[hash_of_sample(bytes_of(constant))] : nullptr;
  if (twin != nullptr && *twin != nullptr && (*twin)->graph != graph &&
      (*twin)->original.dtype() == constant.dtype()) {
    spend(constant.elements());
    if (bytes_of((*twin)->original) == bytes_of(constant)) return (*twin)->replacement;
  }
  const Adopted& adopted =
      adopted_[key] = {constant, replacement_for(constant, is_packable), graph};
  if (twin != nullptr && *twin == nullptr) *twin = &adopted;
  return adopted.replacement;
}

void WeightStore::adopt(ir::Graph& graph) {
  const int number = ++graphs_;
  const std::vector<Use> uses = find_uses(graph);
  for (std::size_t id = 0; id < uses.size(); ++id) {
    Tensor& constant = graph.values[id].constant;
    if (uses[id] == Use::none) constant = {};
    const bool has_own_weights = Weights::behind(constant) && !Weights::recipe_of(constant);
    if (!constant || constant.bytes() == 0 || has_own_weights) continue;
    constant = adopt(constant, uses[id] == Use::packable, number).reinterpret(constant.type());
  }
  for (Tensor& initial : graph.state) initial = replacement_for(initial, false);
  const auto adopted = [&](const Subgraph& subgraph) {
    ir::Graph copy = ir::Access::graph_of(subgraph);
    adopt(copy);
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

void WeightStore::end_adoption() {
  by_sample_.clear();
  adopted_.clear();
}

void WeightStore::settle() {
  for (const std::weak_ptr<Weights>& weights : std::exchange(unsettled_, {})) {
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
