#include "formats/onnx/converters/layer_normalization.hpp"

#include "core/check.hpp"
#include "formats/formulas.hpp"
#include "formats/onnx/file/tensors.hpp"
#include "ops/support/arguments.hpp"

namespace junco::formats::onnx {
namespace {

constexpr float fused_epsilon = 1e-12F;

/// In the type of the scale, which may differ from that of `x`.
Term normalized(const Normalize& node, const Term& x, const Term& scale, ir::ValueId bias) {
  if (scale.dtype() == x.dtype()) return x.then(node, {scale, bias});
  const Term scaled = as_real(x).then(node).cast(scale.dtype()) * scale;
  return bias == ir::no_value ? scaled : scaled + Term(x.emitter(), bias);
}

/// Appends the mean and the inverse of the standard deviation, of which the node may want either.
/// For the RMS form the mean counts as 0.
void add_statistics(const Operation& op, const Normalize& node, const Term& input, DType dtype,
                    Results& results) {
  if (!op.wants(results.size()) && !op.wants(results.size() + 1)) {
    results.resize(results.size() + 2, ir::no_value);
    return;
  }
  const Term x = as_real(input);
  Ints axes;
  for (int axis = ops::resolve_axis(node.axis, x.rank()); axis < x.rank(); ++axis) {
    axes.push_back(axis);
  }
  const Term mean = x.reduce(ReduceKind::mean, axes, true);
  const Term squares = node.centred ? x.with(BinaryKind::squared_difference, mean) : x * x;
  const Term variance = squares.reduce(ReduceKind::mean, axes, true);
  const Term zero = x.like(0).then(Broadcast{}, {mean.extents(0)});
  results.push_back((node.centred ? mean : zero).cast(dtype));
  results.push_back((variance + node.epsilon).then(UnaryKind::rsqrt).cast(dtype));
}

Results plain(const Operation& op, bool centred) {
  const Normalize node{op.integer("axis").value_or(-1), op.real("epsilon").value_or(1e-5F),
                       centred};
  Results results = {normalized(node, op[0], op[1], op.input(2))};
  const DType stash = dtype_from(op.integer("stash_type").value_or(1));
  if (centred) {
    add_statistics(op, node, op[0], stash, results);
  } else if (op.wants(1)) {
    add_statistics(op, node, op[0], stash, results);
    results.erase(results.begin() + 1);  // this form has no result for the mean
  }
  return results;
}

Results with_skip(const Operation& op, bool centred) {
  const Normalize node{-1, op.real("epsilon").value_or(fused_epsilon), centred};
  const std::size_t bias = centred ? 4 : 3;
  const Term sum = op.has(bias) ? op[0] + op[1] + op[bias] : op[0] + op[1];
  Results results = {normalized(node, sum, op[2], centred ? op.input(3) : ir::no_value)};
  add_statistics(op, node, sum, DType::f32, results);
  results.push_back(sum);
  return results;
}

}  // namespace

Results layer_normalization(const Operation& op) { return plain(op, true); }

Results rms_normalization(const Operation& op) { return plain(op, false); }

Results skip_layer_normalization(const Operation& op) { return with_skip(op, true); }

Results skip_rms_normalization(const Operation& op) { return with_skip(op, false); }

Results embed_layer_normalization(const Operation& op) {
  enum : std::size_t { ids, segment_ids, words, places, segments, scale, bias, mask, place_ids };
  check(op.rank(ids) == 2, "input_ids must be [batch, sequence], not {}", op.type(ids).shape);
  check(op.has(segment_ids) == op.has(segments),
        "segment_ids and segment_embedding must be given together");
  const Term positions = op.has(place_ids) ? op[place_ids] : count_to(op[ids].extent(1));
  Term sum = op[words].then(Gather{}, {op[ids]}) + op[places].then(Gather{}, {positions});
  if (op.has(segments)) sum = sum + op[segments].then(Gather{}, {op[segment_ids]});
  const Normalize node{-1, op.real("epsilon").value_or(fused_epsilon)};
  const Term lengths = op.has(mask)
                           ? (op[mask] == 1).cast(DType::i32).reduce(ReduceKind::sum, {1})
                           : Term::scalar(op, DType::i32, 0).then(Broadcast{}, {op[ids].extent(0)});
  return {normalized(node, sum, op[scale], op[bias]), lengths, sum};
}

}  // namespace junco::formats::onnx
