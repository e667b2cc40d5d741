#include <algorithm>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "core/weights.hpp"
#include "ops/dispatch.hpp"
#include "passes/passes.hpp"

// Attention's three projections read the same rows. As one product they read them once, and threads
// meet once:
//
//     q = x * Wq   k = x * Wk   v = x * Wv      becomes      q, k, v = slices of x * [Wq Wk Wv]
//
// Attention finds its heads by strides, so the slices are never copied.

namespace junco::passes {
namespace {

/// Whether the value is only rearranged and scaled on its way into a product of two computed ones.
bool leads_to_attention(const ir::Editor& editor, ir::ValueId id) {
  constexpr int most_hops = 6;
  const ir::Graph& graph = editor.graph();
  for (int hop = 0; hop < most_hops && !editor.is_output(id); ++hop) {
    std::vector<const ir::Node*> users = editor.users(id);
    std::erase_if(users, [](const ir::Node* user) { return user->op.as<ShapeOf>() != nullptr; });
    if (users.size() != 1) return false;
    const ir::Node& user = *users[0];
    if (user.op.as<MatMul>())
      return hop > 0 && !graph.constant(user.inputs[0]) && !graph.constant(user.inputs[1]);
    const bool scales = user.op.as<Multiply>() && graph.type(user.inputs[1]).shape.elements() == 1;
    if (user.inputs[0] != id || !(scales || ops::is_one_of<Reshape, Transpose>(user.op)))
      return false;
    id = user.outputs[0];
  }
  return false;
}

const Tensor* bias_of(const ir::Graph& graph, const ir::Node& product) {
  return product.inputs.size() > 2 ? graph.constant(product.inputs[2]) : nullptr;
}

bool is_projection(const ir::Editor& editor, const ir::Node& node) {
  const ir::Graph& graph = editor.graph();
  const auto* product = node.op.as<MatMul>();
  const Tensor* weights = product != nullptr ? graph.constant(node.inputs[1]) : nullptr;
  // Weights that others read too would be held twice.
  return weights != nullptr && weights->dtype() == DType::f32 && weights->shape().rank() == 2 &&
         weights->elements() > 0 && editor.uses(node.inputs[1]) == 1 &&
         (node.inputs.size() == 2 || (node.inputs.size() == 3 && bias_of(graph, node))) &&
         leads_to_attention(editor, node.outputs[0]);
}

/// So that a model need never hold the joined weights of all its layers beside the originals.
Tensor joined_when_read(const std::vector<Tensor>& parts, int axis) {
  const Op concat = Concat{axis};
  const TensorType type = ops::infer(concat, ops::operands_of(parts))[0];
  std::string method = fmt::format("join along {}", axis);
  for (const Tensor& part : parts) {
    method += fmt::format(" {} {}", Weights::identity_of(part), to_string(part.shape()));
  }
  const auto write = [=](void* elements) {
    std::vector<Tensor> fetched(parts.size());
    std::ranges::transform(parts, fetched.begin(), Weights::fetched);
    ops::reference(concat, fetched, std::vector{Tensor::view(type, elements)});
  };
  return Weights::made_by(type, {parts[0], method, write});
}

void merge(ir::Editor& editor, const std::vector<const ir::Node*>& products) {
  ir::Graph& graph = editor.graph();
  const ir::Node& first = *products.front();
  const MatMul op = *first.op.as<MatMul>();
  const int column_axis = op.transpose_b ? 0 : 1;
  std::vector<Tensor> weights;
  std::vector<Tensor> biases;
  std::string name;
  for (const ir::Node* product : products) {
    weights.push_back(*graph.constant(product->inputs[1]));
    const Tensor* bias = bias_of(graph, *product);
    biases.push_back(bias ? *bias : Tensor({DType::f32, {weights.back().shape()[column_axis]}}));
    name += (name.empty() || product->name.empty() ? "" : " + ") + product->name;
  }
  const ir::ValueId joined = graph.add_constant(joined_when_read(weights, column_axis));
  const ir::ValueId bias = graph.add_constant(ops::evaluate(Concat{}, biases)[0]);
  const ir::ValueId all = editor.insert(first, op, {first.inputs[0], joined, bias}, name);
  std::int64_t end = 0;
  for (std::size_t i = 0; i < products.size(); ++i) {
    const std::int64_t begin = std::exchange(end, end + biases[i].elements());
    editor.replace(*products[i], Slice{.begin = {begin}, .end = {end}, .axes = {-1}}, {all});
  }
}

}  // namespace

void merge_projections(ir::Editor& editor) {
  editor.for_each_node([&](const ir::Node& first) {
    if (!is_projection(editor, first)) return;
    std::vector<const ir::Node*> products = editor.users(first.inputs[0]);
    std::erase_if(products, [&](const ir::Node* other) {
      return other->inputs[0] != first.inputs[0] || !ops::are_equal(other->op, first.op) ||
             !is_projection(editor, *other);
    });
    constexpr std::size_t of_one_attention = 3;
    if (products.size() == of_one_attention) merge(editor, products);
  });
}

}  // namespace junco::passes
