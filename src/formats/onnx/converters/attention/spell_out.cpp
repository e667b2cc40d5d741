#include "formats/onnx/converters/attention/spell_out.hpp"

#include <limits>
#include <unordered_map>

#include "formats/onnx/converters/attention/heads.hpp"
#include "formats/ranks.hpp"
#include "graph/composites.hpp"
#include "graph/control.hpp"
#include "ops/attend.hpp"

namespace junco::formats::onnx {
namespace {

/// The first (0) or the second (1) element of each of the first `pairs` in the last axis.
Term side_of_pairs(const Term& x, std::int64_t side, const Term& pairs, bool is_interleaved) {
  if (!is_interleaved) return x.slice_between(-1, pairs * side, pairs * (side + 1));
  return x.then(Slice{.begin = {side}, .strides = {2}, .axes = {-1}}, {ir::no_value, pairs * 2});
}

Term numbers_of_cache(const Term& cache, DType dtype) {
  if (cache.dtype() != DType::u8) return cache.cast(dtype);
  const Term bytes = cache.cast(DType::i32).unsqueeze({-1});
  const Term numbers = concat({bytes % 16, bytes / 16}, -1) - 8;
  return numbers.reshape_to({cache.extents(0, 3), cache.extent(3) * 2}).cast(dtype);
}

/// A sink is one more score, whose weight goes to no value.
Term weights_with_sinks(const Term& scores, const Term& sinks) {
  const Term one = Term::list(scores.emitter(), {1});
  const Term column =
      sinks.reshape({-1, 1, 1}).then(Broadcast{}, {concat({scores.extents(0, 3), one})});
  return concat({scores, column}, 3).then(Softmax{}).slice(3, 0, -1);
}

/// Whether each query sees each key. The lengths are [B or 1, 1, 1, 1].
Term keys_in_view(const Attend& attend, const Emitter& op, const Term& scores,
                  const Term& lengths) {
  const Term start = op.has(ops::attend_operand::starts)
                         ? op[ops::attend_operand::starts].reshape({-1, 1, 1, 1})
                         : lengths - scores.extent(2);
  const Term distances = key_distances(scores, start);
  const auto bound = [](std::int64_t keys) { return std::min<std::int64_t>(keys, INT32_MAX); };
  Term is_seen = count_to(scores.extent(3)) < lengths;
  if (attend.before >= 0) is_seen = is_seen & (distances >= -bound(attend.before));
  if (attend.after >= 0) is_seen = is_seen & (distances <= bound(attend.after));
  return is_seen;
}

}  // namespace

Term spelled_out(const Rotate& rotate, const Emitter& op) {
  const Term x = op[0];
  const Term pairs = op[1].extent(-1) / (rotate.has_angle_per_element ? 2 : 1);
  const auto side = [&](const Term& of, std::int64_t index) {
    return side_of_pairs(of, index, pairs, rotate.interleaved);
  };
  const auto angles = [&](std::size_t operand, std::int64_t index) {
    return rotate.has_angle_per_element ? side(op[operand], index) : op[operand];
  };
  const Term a = side(x, 0);
  const Term b = side(x, 1);
  const Term real = a * angles(1, 0) - b * angles(2, 0);
  const Term imaginary = b * angles(1, 1) + a * angles(2, 1);
  const Term end = pairs * 2;
  const Term y = rotate.interleaved ? concat({real.unsqueeze({-1}), imaginary.unsqueeze({-1})}, -1)
                                          .reshape_to({x.extents(0, -1), end})
                                    : concat({real, imaginary}, -1);
  const Term width = x.extent(-1);
  if (end.known() && end.known() == width.known()) return y;
  return concat({y, x.slice_between(-1, end, width)}, -1);
}

Term spelled_out(const ExtendCache&, const Emitter& op) {
  const Term fresh = op[1];
  const Term held = op[0].extent(2);
  const Term zeros = fresh.like(0).then(
      Broadcast{}, {concat({fresh.extents(0, 2), Term::list(op, {1}), fresh.extent(3)})});
  const Term kept = op[2].then(Broadcast{}, {fresh.extent(0)}).unsqueeze({1});
  const Term places = count_to(op.has(3) ? op[3].cast(DType::i64).reshape({1}) : held);
  const Term sources = (places < kept).select(places, held + (places - kept).min(fresh.extent(2)));
  // Gather refuses -1, and with it lengths that the cache cannot have.
  const Term fits = (kept >= 0) & (kept <= held);
  return concat({op[0], fresh, zeros}, 2)
      .then(Gather{.axis = 2, .batch_axes = 1}, {fits.select(sources, sources.like(-1))});
}

Term spelled_out(const Attend& attend, const Emitter& op) {
  namespace operand = ops::attend_operand;
  const Term query = op[operand::query];
  const Term keys = numbers_of_cache(op[operand::keys], query.dtype());
  Term values = numbers_of_cache(op[operand::values], query.dtype());
  const Term capacity = keys.extent(2);
  Term lengths = capacity.reshape({1, 1, 1, 1});
  if (op.has(operand::lengths)) {
    lengths = op[operand::lengths].reshape({-1, 1, 1, 1});
    lengths = checked(lengths, (lengths >= 0) & (lengths <= capacity),
                      "each length must lie within the keys");
    values = (count_along(capacity, 1) < lengths).select(values, values.like(0));
  }

  Term scores = score(query, keys, attend.scale != 0 ? std::optional(attend.scale) : std::nullopt);
  if (attend.soft_cap > 0)
    scores = scores.then(UnaryKind::scaled_tanh, attend.soft_cap, 1 / attend.soft_cap);
  Term bias = scores.like(0);
  if (op.has(operand::bias)) {
    const Term given = op[operand::bias];
    bias =
        padded_to(given.slice_between(3, capacity * 0, capacity.min(given.extent(3))), capacity, 0);
    scores = scores + bias;
  }
  const Term is_seen = keys_in_view(attend, op, scores, lengths);
  scores = masked(scores, is_seen);
  const Term weights = op.has(operand::sinks) ? weights_with_sinks(scores, op[operand::sinks])
                                              : scores.then(Softmax{});
  const Term y = mix(weights, values);
  const Term best = masked(bias, is_seen).reduce(ReduceKind::max, {-1}, true);
  return (best == -std::numeric_limits<double>::infinity())
      .select(y.like(0), y)
      .transpose({0, 2, 1, 3});
}

void spell_out_attention(ir::Graph& graph) {
  ir::change_subgraphs(graph, spell_out_attention);
  std::unordered_map<ir::ValueId, ir::ValueId> replacements;
  const auto update = [&](ir::ValueId& id) {
    if (const auto found = replacements.find(id); found != replacements.end()) id = found->second;
  };
  for (ir::Node& node : std::exchange(graph.nodes, {})) {
    std::ranges::for_each(node.inputs, update);
    const auto replace = [&](const auto& attributes) {
      replacements[node.outputs[0]] = convert_operation(
          Emitter(graph, node.name, node.inputs),
          [&](const Emitter& op) { return Results{spelled_out(attributes, op)}; })[0];
    };
    if (!ir::visit(node.op, TypeList<Rotate, ExtendCache, Attend>(), replace)) {
      graph.nodes.push_back(std::move(node));
    }
  }
  for (ir::Port& output : graph.outputs) update(output.value);
}

}  // namespace junco::formats::onnx
