#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "backends/cpu/attention/attention.hpp"
#include "backends/cpu/attention/operands.hpp"
#include "ops/arguments.hpp"

namespace junco::backends::cpu::attention {
namespace {

using kernels::AttentionArgs;
using kernels::ScoreMask;

constexpr int most_hops = 8;

std::int64_t from_end(const Shape& shape, int axis) { return shape[shape.rank() - axis]; }

bool is_moderate(double scale) { return std::abs(scale) > 0x1p-32 && std::abs(scale) < 0x1p32; }

double factor_of(const ir::Node& product) { return factor_in(product.op.as<MatMul>()->activation); }

/// A float32 product that is at most scaled. A constant second factor is better packed once, by the
/// GEMM.
bool is_plain_product(const ir::Graph& graph, const ir::Node* node) {
  if (node == nullptr || !node->op.as<MatMul>()) return false;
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
  std::vector<std::pair<ScoreMask, Matrices>> masks = {};  ///< the last first
};

/// Follows `id` back to the product, adding to what has been `found` after it.
std::optional<Scores> find_scores(const Links& links, ir::ValueId id, const Shape& grid,
                                  Scores found, int hops) {
  const ir::Graph& graph = links.graph();
  const ir::Node* node = links.private_producer(id);
  const Shape& shape = graph.type(id).shape;
  if (node == nullptr || hops > most_hops || shape.elements() != grid.elements()) return {};
  if (is_plain_product(graph, node)) {
    found.product = node;
    if (found.masks.empty()) std::swap(found.before_masks, found.after_masks);
    return found;
  }
  if (only_reshapes(graph, *node))
    return find_scores(links, node->inputs[0], grid, found, hops + 1);
  if (const std::optional<Scaled> scaled = as_scaling(graph, *node)) {
    (found.masks.empty() ? found.after_masks : found.before_masks) *= scaled->factor;
    return find_scores(links, scaled->operand, grid, found, hops + 1);
  }
  if (found.before_masks != 1 || found.masks.size() == AttentionArgs::most_masks) return {};
  const auto through = [&](std::size_t scores, std::size_t mask, ScoreMask::Kind kind,
                           std::optional<float> fill) -> std::optional<Scores> {
    const auto matrices = fill ? find_mask(links, node->inputs[mask], shape, grid) : std::nullopt;
    if (!fill || !matrices) return {};
    Scores more = found;
    more.masks.emplace_back(ScoreMask{kind, *fill, nullptr, 0}, *matrices);
    return find_scores(links, node->inputs[scores], grid, more, hops + 1);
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
ir::ValueId before_nan_to_zero(const Links& links, const ir::Node& node) {
  if (!node.op.as<Select>() || number_of(links.graph(), node.inputs[1]) != 0.0F)
    return ir::no_value;
  const ir::ValueId x = node.inputs[2];
  const ir::Node* test = links.private_producer(node.inputs[0]);
  const bool tests_for_nan = test && test->op.as<Compare>() &&
                             test->op.as<Compare>()->kind == Comparison::not_equal &&
                             test->inputs == std::vector{x, x};
  return tests_for_nan && links.uses(x) == 3 ? x : ir::no_value;
}

/// What lies between the Softmax and the second product.
struct Weights {
  const ir::Node* softmax = nullptr;
  double scale = 1;
  bool zeroes_nan = false;
};

std::optional<Weights> find_weights(const Links& links, ir::ValueId id) {
  const ir::Graph& graph = links.graph();
  Weights found;
  const ir::Node* node = links.private_producer(id);
  for (int hops = 0; node != nullptr && hops < most_hops; ++hops) {
    if (const auto* softmax = node->op.as<Softmax>()) {
      const int rank = graph.type(node->outputs[0]).shape.rank();
      if (softmax->log || rank < 2 || ops::resolve_axis(softmax->axis, rank) != rank - 1) return {};
      found.softmax = node;
      return found;
    }
    if (const std::optional<Scaled> scaled = as_scaling(graph, *node)) {
      found.scale *= scaled->factor;
      node = links.private_producer(scaled->operand);
    } else if (const ir::ValueId x = before_nan_to_zero(links, *node); x != ir::no_value) {
      found.zeroes_nan = true;
      node = links.producer(x);
    } else {
      node = only_reshapes(graph, *node) ? links.private_producer(node->inputs[0]) : nullptr;
    }
  }
  return {};
}

/// The attention that ends in the product `mix`.
std::optional<Attention> match(const Links& links, const ir::Node& mix) {
  const ir::Graph& graph = links.graph();
  if (!is_plain_product(graph, &mix) || mix.op.as<MatMul>()->transpose_a) return {};
  const std::optional<Weights> weights = find_weights(links, mix.inputs[0]);
  if (!weights) return {};
  const Shape& shape = graph.type(weights->softmax->outputs[0]).shape;
  const std::int64_t rows = from_end(shape, 2);
  const std::int64_t keys = from_end(shape, 1);
  const std::int64_t heads = shape.elements() / (rows * keys);
  const auto scores = find_scores(links, weights->softmax->inputs[0], {heads, rows, keys}, {}, 0);
  if (!scores) return {};

  const ir::Node& product = *scores->product;
  const auto holds_heads = [&](ir::ValueId id, std::int64_t columns) {
    const Shape& stack = graph.type(id).shape;
    return from_end(stack, 1) == columns && from_end(stack, 2) % rows == 0 &&
           stack.elements() == heads * rows * columns;
  };
  const std::int64_t width = from_end(graph.type(mix.outputs[0]).shape, 1);
  const std::int64_t depth =
      from_end(graph.type(product.inputs[0]).shape, product.op.as<MatMul>()->transpose_a ? 2 : 1);
  if (!holds_heads(product.outputs[0], keys) || !holds_heads(mix.inputs[0], keys) ||
      !holds_heads(mix.outputs[0], width)) {
    return {};
  }
  const std::optional<Factor> query = find_factor(links, product, 0, {heads, rows, depth});
  const std::optional<Factor> key = find_factor(links, product, 1, {heads, depth, keys});
  const std::optional<Factor> value = find_factor(links, mix, 1, {heads, keys, width});
  if (!query || !key || !value) return {};

  const double key_scale = query->scale * key->scale * factor_of(product) * scores->before_masks;
  const double value_scale = value->scale * weights->scale * factor_of(mix);
  const double beta = scores->after_masks * weights->softmax->op.as<Softmax>()->beta;
  if (!is_moderate(key_scale) || !is_moderate(value_scale) || !is_moderate(beta) || beta < 0) {
    return {};
  }
  AttentionArgs args{};
  std::tie(args.rows, args.depth, args.keys, args.width) = std::tie(rows, depth, keys, width);
  args.key_scale = static_cast<float>(key_scale);
  args.value_scale = static_cast<float>(value_scale);
  args.beta = static_cast<float>(beta);
  args.zeroes_nan_weights = weights->zeroes_nan;
  std::vector<Matrices> masks;
  for (auto mask = scores->masks.rbegin(); mask != scores->masks.rend(); ++mask) {
    args.masks[args.mask_count++] = mask->first;
    masks.push_back(mask->second);
  }
  const Matrices output = find_output(links, mix, {heads, rows, width});
  const std::string source =
      ir::describe(product) + ", " + ir::describe(*weights->softmax) + ", " + ir::describe(mix);
  return Attention{{{&mix, output.value, source}},
                   heads,
                   args,
                   query->matrices,
                   key->matrices,
                   value->matrices,
                   output,
                   masks};
}

}  // namespace

Extraction extract(const ir::Graph& graph, std::span<const ir::Node> nodes, ir::Usage& usage) {
  const auto is_softmax = [](const ir::Node& node) { return node.op.as<Softmax>() != nullptr; };
  if (std::ranges::none_of(nodes, is_softmax)) return {};
  Links links(graph, nodes, usage);
  std::unordered_map<const ir::Node*, Attention> found;
  for (const ir::Node& node : nodes) {
    std::optional<Attention> attention = match(links, node);
    if (!attention) continue;
    std::vector inputs = {attention->query.value, attention->key.value, attention->value.value};
    for (const Matrices& mask : attention->masks) inputs.push_back(mask.value);
    links.replace(attention->output.value, inputs);
    found.emplace(&node, std::move(*attention));
  }
  if (found.empty()) return {};

  Extraction extraction;
  for (const ir::Node& node : nodes) {
    if (const auto here = found.find(&node); here != found.end()) {
      extraction.stretches.push_back({std::exchange(extraction.rest, {}), std::move(here->second)});
    } else if (std::ranges::any_of(node.outputs, [&](auto id) { return links.producer(id); })) {
      extraction.rest.push_back(node);
    }
  }
  return extraction;
}

}  // namespace junco::backends::cpu::attention
