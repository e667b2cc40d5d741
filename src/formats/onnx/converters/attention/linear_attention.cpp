#include "core/check.hpp"
#include "formats/onnx/converters/attention/heads.hpp"
#include "formats/steps.hpp"

namespace junco::formats::onnx {
namespace {

namespace linear_input {
enum Place : std::size_t { past_state = 3, decay, beta };
}  // namespace linear_input

void check_rule(const Operation& op) {
  const std::string_view rule = op.text("update_rule").value_or("gated_delta");
  const bool is_gated = rule == "gated" || rule == "gated_delta";
  const bool is_delta = rule == "delta" || rule == "gated_delta";
  check<Unsupported>(is_gated || is_delta || rule == "linear",
                     "update_rule \"{}\" is not supported", rule);
  check(op.has(linear_input::decay) == is_gated && op.has(linear_input::beta) == is_delta,
        "update_rule \"{}\" takes {} decay and {} beta", rule, is_gated ? "a" : "no",
        is_delta ? "a" : "no");
}

/// [B, T, H * D] -> [T, B, H, 1, D]
Term rows_by_step(const Term& x, std::int64_t heads) {
  return unpack_heads(x.cast(DType::f32), heads).transpose({1, 0, 2, 3}).unsqueeze({3});
}

/// Gives `x`, as `rows_by_step` makes it, that many heads. Neighbours are stacked or repeated.
Term regrouped(const Term& x, std::int64_t from, std::int64_t to) {
  if (from == to) return x;
  const Term all = from > to ? x : x.then(Broadcast{{to / from, 1}});
  const Term heads = Term::list(x.emitter(), {to, from > to ? from / to : 1});
  return all.reshape_to({x.extents(0, 2), heads, x.extent(4)});
}

/// Each step's query, key and value, and then any factors of decay and any rates.
Terms sequences_of(const Operation& op) {
  const std::int64_t queries = head_count(op, "q_num_heads");
  const std::int64_t keys = head_count(op, "kv_num_heads");
  const bool has_own_count = op.integer("v_num_heads").value_or(0) != 0;
  const std::int64_t values = has_own_count ? head_count(op, "v_num_heads") : keys;
  check(has_own_count ? queries == keys && values % keys == 0 : queries % keys == 0,
        "{} query heads, {} key heads and {} value heads do not go together", queries, keys,
        values);
  Terms sequences = {
      regrouped(scaled(rows_by_step(op[0], queries), nonzero_scale(op)), queries, values),
      regrouped(rows_by_step(op[1], keys), keys, values), rows_by_step(op[2], values)};
  if (op.has(linear_input::decay)) {
    const Term factors = rows_by_step(op[linear_input::decay], values).then(UnaryKind::exp);
    sequences.push_back(factors.transpose({0, 1, 2, 4, 3}));
  }
  if (op.has(linear_input::beta)) {
    const Term rates = operand_of_rank(op, linear_input::beta, 3).cast(DType::f32);
    sequences.push_back(rates.transpose({1, 0, 2}).unsqueeze({3, 4}));
  }
  return sequences;
}

}  // namespace

Results linear_attention(const Operation& op) {
  check_rule(op);
  const Terms sequences = sequences_of(op);
  const Term& queries = sequences[0];
  const Term& values = sequences[2];
  const Term state_shape = concat({values.extents(1, 3), queries.extent(4), values.extent(4)});
  const Term first = op.has(linear_input::past_state)
                         ? op[linear_input::past_state].cast(DType::f32)
                         : values.like(0).then(Broadcast{}, {state_shape});

  const auto step = [&](const Terms& slices, const Terms& carried) {
    const Term& key = slices[1];
    const Term kept = op.has(linear_input::decay) ? carried[0] * slices[3] : carried[0];
    const Term change = op.has(linear_input::beta)
                            ? (slices[2] - key.then(MatMul{}, {kept})) * slices.back()
                            : slices[2];
    const Term state = kept + key.transpose({0, 1, 3, 2}) * change;
    Stepped stepped{{state}, {slices[0].then(MatMul{}, {state})}};
    if (op.wants(2)) stepped.results.push_back(state);
    return stepped;
  };
  const Stepped all = step_through(sequences, {first}, step);

  const Term width = queries.extent(2) * queries.extent(3) * values.extent(4);
  const Term y = all.results[0].transpose({1, 0, 2, 3, 4}).reshape_to({op[0].extents(0, 2), width});
  const DType state_type =
      op.type(op.has(linear_input::past_state) ? std::size_t{linear_input::past_state} : 0).dtype;
  Results results = {y.cast(op.type(0).dtype), all.carried[0].cast(state_type)};
  if (op.wants(2)) results.push_back(all.results[1].transpose({1, 0, 2, 3, 4}).cast(state_type));
  results.resize(3, ir::no_value);
  return results;
}

}  // namespace junco::formats::onnx
