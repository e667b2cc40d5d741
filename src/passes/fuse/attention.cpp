#include <algorithm>
#include <cmath>
#include <utility>

#include "ops/support/arguments.hpp"
#include "passes/fuse/attention_operands.hpp"
#include "passes/fuse/moves.hpp"
#include "passes/fuse/scalings.hpp"

// The search starts at the second MatMul, and goes back through the Softmax to the first.

namespace junco::passes {
namespace {

using kernels::ScoreMask;

constexpr int most_hops = 8;

bool is_moderate_scale(double scale) {
  return std::abs(scale) > 0x1p-32 && std::abs(scale) < 0x1p32;
}

double factor_of(const ir::Node& product) { return factor_in(product.op.as<MatMul>()->activation); }

/// A float32 product that is at most scaled. A constant second factor is better packed once, by the
/// GEMM.
bool is_plain_product(const Fuser& fuser, const ir::Node* node) {
  if (node == nullptr || !node->op.as<MatMul>() || !fuser.takes(Fusion::attention, *node))
    return false;
  const ir::Graph& graph = fuser.graph;
  const bool has_bias = node->inputs.size() > 2 && node->inputs[2] != ir::no_value;
  const TensorType& factor = graph.type(node->inputs[1]);
  return !has_bias && factor_of(*node) != 0 && factor.dtype == DType::f32 &&
         factor.shape.elements() > 0 && graph.type(node->outputs[0]).dtype == DType::f32 &&
         !graph.constant(node->inputs[1]);
}

/// What lies between the first product and the Softmax.
struct Scores {
  const ir::Node* product = nullptr;
  double before_masks = 1;
  double after_masks = 1;
  std::vector<std::pair<ir::Attention::Mask, ir::View>> masks = {};  ///< the last first
};

/// Follows `id` back to the product, adding to what has been `found` after it.
std::optional<Scores> find_scores(const Fuser& fuser, ir::ValueId id, const ir::Dims& grid,
                                  Scores found, int hops) {
  const ir::Graph& graph = fuser.graph;
  const ir::Node* node = fuser.editor.private_producer(id);
  const ir::Dims dims = ir::dims_of(graph, id);
  if (node == nullptr || hops > most_hops || ir::product_of(dims) != ir::product_of(grid))
    return {};
  if (is_plain_product(fuser, node)) {
    found.product = node;
    if (found.masks.empty()) std::swap(found.before_masks, found.after_masks);
    return found;
  }
  if (is_plain_reshape(graph, *node))
    return find_scores(fuser, node->inputs[0], grid, found, hops + 1);
  if (const std::optional<Scaled> scaled = as_scaling(graph, *node)) {
    (found.masks.empty() ? found.after_masks : found.before_masks) *= scaled->factor;
    return find_scores(fuser, scaled->operand, grid, found, hops + 1);
  }
  if (found.before_masks != 1 || found.masks.size() == ScoreMask::most) return {};
  const auto through = [&](std::size_t scores, std::size_t mask, ScoreMask::Kind kind,
                           std::optional<float> fill) -> std::optional<Scores> {
    const auto matrices = fill ? find_mask(fuser, node->inputs[mask], dims, grid) : std::nullopt;
    if (!fill || !matrices) return {};
    Scores more = found;
    more.masks.emplace_back(ir::Attention::Mask{kind, *fill}, *matrices);
    return find_scores(fuser, node->inputs[scores], grid, more, hops + 1);
  };
  if (node->op.as<Select>()) {
    auto kept = through(1, 0, ScoreMask::fill_where_false, number_of(graph, node->inputs[2]));
    if (kept) return kept;
    return through(2, 0, ScoreMask::fill_where_true, number_of(graph, node->inputs[1]));
  }
  const auto* binary = node->op.as<Binary>();
  if (!binary || binary->kind != BinaryKind::add || binary->activation != Activation{}) return {};
  auto first = through(0, 1, ScoreMask::add, 0.0F);
  return first ? first : through(1, 0, ScoreMask::add, 0.0F);
}

/// The operand of `Select(x != x, 0, x)`, if nothing else reads it; else `no_value`.
ir::ValueId before_nan_to_zero(const Fuser& fuser, const ir::Node& node) {
  if (!node.op.as<Select>() || number_of(fuser.graph, node.inputs[1]) != 0.0F) return ir::no_value;
  const ir::ValueId x = node.inputs[2];
  const ir::Node* test = fuser.editor.private_producer(node.inputs[0]);
  const bool tests_for_nan = test && test->op.as<Compare>() &&
                             test->op.as<Compare>()->kind == Comparison::not_equal &&
                             test->inputs == std::vector{x, x};
  return tests_for_nan && fuser.editor.uses(x) == 3 ? x : ir::no_value;
}

/// What lies between the Softmax and the second product.
struct SoftmaxWeights {
  const ir::Node* softmax = nullptr;
  double scale = 1;
  bool zeroes_nan = false;
};

std::optional<SoftmaxWeights> find_weights(const Fuser& fuser, ir::ValueId id) {
  const ir::Graph& graph = fuser.graph;
  SoftmaxWeights found;
  const ir::Node* node = fuser.editor.private_producer(id);
  for (int hops = 0; node != nullptr && hops < most_hops; ++hops) {
    if (const auto* softmax = node->op.as<Softmax>()) {
      const int rank = graph.type(node->outputs[0]).shape.rank();
      if (softmax->log || rank < 2 || ops::resolve_axis(softmax->axis, rank) != rank - 1) return {};
      found.softmax = node;
      return found;
    }
    if (const std::optional<Scaled> scaled = as_scaling(graph, *node)) {
      found.scale *= scaled->factor;
      node = fuser.editor.private_producer(scaled->operand);
    } else if (const ir::ValueId x = before_nan_to_zero(fuser, *node); x != ir::no_value) {
      found.zeroes_nan = true;
      node = fuser.editor.producer(x);
    } else {
      node =
          is_plain_reshape(graph, *node) ? fuser.editor.private_producer(node->inputs[0]) : nullptr;
    }
  }
  return {};
}

/// Puts an Attention of the views before `mix`, and lets it give the value that `output` is of.
/// The backend may still decline it, now that it can see the heads' sizes.
void replace_with(const Fuser& fuser, const ir::Node& mix, ir::Node attention,
                  const std::vector<std::pair<ir::View, ir::Dims>>& operands,
                  const ir::View& output, const ir::Dims& output_grid) {
  for (const auto& [view, grid] : operands) {
    attention.inputs.push_back(add_view(fuser.graph, grid, view, fuser.symbols));
  }
  const ir::ValueId heads = add_view(fuser.graph, output_grid, output, fuser.symbols);
  attention.outputs = {heads};
  if (!fuser.takes(Fusion::attention, attention)) return;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    fuser.editor.insert(mix, alias(operands[i].first.buffer, attention.inputs[i]));
  }
  fuser.editor.insert(mix, std::move(attention));
  fuser.editor.replace(*fuser.editor.producer(output.buffer), alias(heads, output.buffer));
}

/// Fuses the attention that ends in the product `mix`, if there is one.
void fuse_one(const Fuser& fuser, const ir::Node& mix) {
  const ir::Graph& graph = fuser.graph;
  if (!is_plain_product(fuser, &mix) || mix.op.as<MatMul>()->transpose_a) return;
  const std::optional<SoftmaxWeights> weights = find_weights(fuser, mix.inputs[0]);
  if (!weights) return;
  const ir::Dims dims = ir::dims_of(graph, weights->softmax->outputs[0]);
  const ir::Dim& rows = dims.end()[-2];
  const ir::Dim& keys = dims.back();
  const ir::Dim heads = ir::product_of({dims.begin(), dims.end() - 2});
  const auto scores = find_scores(fuser, weights->softmax->inputs[0], {heads, rows, keys}, {}, 0);
  if (!scores) return;

  const ir::Node& product = *scores->product;
  const auto holds_heads = [&](ir::ValueId id, const ir::Dim& columns) {
    const ir::Dims stack = ir::dims_of(graph, id);
    return stack.back() == columns && divide_exactly(stack.end()[-2], rows) &&
           ir::product_of(stack) == heads * rows * columns;
  };
  const ir::Dim width = ir::dims_of(graph, mix.outputs[0]).back();
  const ir::Dim depth =
      ir::dims_of(graph, product.inputs[0]).end()[product.op.as<MatMul>()->transpose_a ? -2 : -1];
  if (!holds_heads(product.outputs[0], keys) || !holds_heads(mix.inputs[0], keys) ||
      !holds_heads(mix.outputs[0], width)) {
    return;
  }
  const std::optional<Factor> query = find_factor(fuser, product, 0, {heads, rows, depth});
  const std::optional<Factor> key = find_factor(fuser, product, 1, {heads, depth, keys});
  const std::optional<Factor> value = find_factor(fuser, mix, 1, {heads, keys, width});
  if (!query || !key || !value) return;

  const double key_scale = query->scale * key->scale * factor_of(product) * scores->before_masks;
  const double value_scale = value->scale * weights->scale * factor_of(mix);
  const double beta = scores->after_masks * weights->softmax->op.as<Softmax>()->beta;
  if (!is_moderate_scale(key_scale) || !is_moderate_scale(value_scale) ||
      !is_moderate_scale(beta) || beta < 0) {
    return;
  }
  ir::Attention attributes{static_cast<float>(key_scale),
                           static_cast<float>(value_scale),
                           static_cast<float>(beta),
                           weights->zeroes_nan,
                           {}};
  std::vector<std::pair<ir::View, ir::Dims>> operands = {{query->matrices, {heads, rows, depth}},
                                                         {key->matrices, {heads, depth, keys}},
                                                         {value->matrices, {heads, keys, width}}};
  for (auto mask = scores->masks.rbegin(); mask != scores->masks.rend(); ++mask) {
    attributes.masks.push_back(mask->first);
    operands.push_back({mask->second, {heads, rows, keys}});
  }
  ir::Node attention{.op = ir::composite(std::move(attributes)),
                     .inputs = {},
                     .outputs = {},
                     .name = ir::describe(product) + ", " + ir::describe(*weights->softmax) + ", " +
                             ir::describe(mix),
                     .backend = mix.backend};
  const ir::Dims grid = {heads, rows, width};
  replace_with(fuser, mix, std::move(attention), operands, find_output(fuser, mix, grid), grid);
}

}  // namespace

void fuse_attention(const Fuser& fuser) {
  fuser.editor.for_each_node([&](const ir::Node& node) { fuse_one(fuser, node); });
}

}  // namespace junco::passes
