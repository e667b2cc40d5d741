#include <algorithm>

#include "core/arithmetic.hpp"
#include "formats/onnx/converters/attention/heads.hpp"
#include "formats/ranks.hpp"

// ONNX Runtime's Attention, QAttention and MultiHeadAttention.

namespace junco::formats::onnx {
namespace {

struct Heads {
  Term query;
  Term key;
  Term value;
};

/// The places of an operator's optional operands.
struct Extras {
  std::size_t mask;
  std::size_t bias;
};

constexpr std::size_t nowhere = SIZE_MAX;

/// A list holds the end of each sequence's keys and then, if it is twice that long, their starts.
Term keys_within(const Term& list, const Term& scores) {
  const Term batch = scores.extent(0);
  const Term bounds = concat({list, batch.like(0).then(Broadcast{}, {batch})});
  const Term has_starts = (list.extent(0) == batch * 2).cast(DType::i64);
  const Term ends = list.slice_between(0, batch * 0, batch).reshape_to({batch});
  const Term starts = bounds.slice_between(0, batch, batch * 2) * has_starts;
  const Term keys = count_to(scores.extent(3));
  return (keys >= starts.unsqueeze({1, 2, 3})) & (keys < ends.unsqueeze({1, 2, 3}));
}

Term visible_keys(const Term& mask, const Term& scores) {
  check<Unsupported>(mask.rank() >= 1 && mask.rank() <= 3, "a mask of shape {} is not supported",
                     mask.type().shape);
  if (mask.rank() == 1) return keys_within(mask.cast(DType::i64), scores);
  return (mask > 0).unsqueeze(mask.rank() == 2 ? Ints{1, 2} : Ints{1});
}

/// `past` is how many of the keys come before the first query.
Term scores_of(const Operation& op, const Heads& heads, const Term& past, const Extras& extras) {
  Term scores = score(heads.query, heads.key, nonzero_scale(op));
  if (op.has(extras.bias)) scores = scores + op[extras.bias].cast(scores.dtype());
  if (op.has(extras.mask)) {
    const Term penalty = scores.like(op.real("mask_filter_value").value_or(-10000));
    // Only this part depends on the mask's rank, so the projections stay out of any branches.
    const Results visible = convert_for_any_rank(op, [&](const Results& operands) -> Results {
      return {visible_keys({op, operands[extras.mask]}, scores)};
    });
    scores = scores + Term(op, visible[0]).select(scores.like(0), penalty);
  }
  if (op.integer("unidirectional").value_or(0) == 0) return scores;
  // As in ONNX Runtime, the last query sees every key, even if there are more keys than queries.
  const Term queries = count_to(scores.extent(2)).unsqueeze({1});
  return masked(scores, (key_distances(scores, past) <= 0) | (queries == scores.extent(2) - 1));
}

Term output_of(const Term& scores, const Heads& heads) {
  return join_heads(mix(scores.then(Softmax{}), heads.value)).cast(heads.query.dtype());
}

Heads split_projections(const Operation& op, const Term& all) {
  Term first = all.extent(-1) / 3;
  Term second = first * 2;
  if (const std::optional<Ints> sizes = op.integers("qkv_hidden_sizes")) {
    check(sizes->size() == 3 && std::ranges::min(*sizes) > 0,
          "qkv_hidden_sizes must be three positive sizes");
    const std::int64_t both = checked_add((*sizes)[0], (*sizes)[1]);
    const Ints total = {checked_add(both, (*sizes)[2])};
    check(all.extent(-1).known().value_or(total) == total,
          "qkv_hidden_sizes add up to {}, but the projections are {}", total[0], all.type().shape);
    first = Term::list(op, {(*sizes)[0]});
    second = Term::list(op, {both});
  }
  const auto part = [&](const Term& begin, const Term& end) {
    return split_heads(all.slice_between(-1, begin, end), head_count(op, "num_heads"));
  };
  return {part(first * 0, first), part(first, second), part(second, all.extent(-1))};
}

/// The past and the present each hold the keys and then the values.
Results attend_to_self(const Operation& op, const Term& projections, std::size_t past,
                       const Extras& extras) {
  for (const std::string_view attribute : {"do_rotary", "past_present_share_buffer"}) {
    check<Unsupported>(op.integer(attribute).value_or(0) == 0, "{} is not supported", attribute);
  }
  Heads heads = split_projections(op, projections);
  Term start = Term::list(op, {0});
  if (op.has(past)) {
    const Term both = operand_of_rank(op, past, 5);
    heads.key = concat({both.slice(0, 0, 1).squeeze({0}), heads.key}, 2);
    heads.value = concat({both.slice(0, 1).squeeze({0}), heads.value}, 2);
    start = both.extent(3);
  }
  Results results = {output_of(scores_of(op, heads, start, extras), heads), ir::no_value};
  if (op.wants(1)) results[1] = concat({heads.key.unsqueeze({0}), heads.value.unsqueeze({0})});
  return results;
}

/// From [B, S, H, parts, D].
Term packed_part(const Term& packed, std::int64_t part) {
  return packed.slice(3, part, part + 1).squeeze({3}).transpose({0, 2, 1, 3});
}

Heads separate_heads(const Operation& op) {
  const std::int64_t count = head_count(op, "num_heads");
  Heads heads{op[0], op[0], op[0]};
  bool are_keys_projected = false;
  if (op.rank(0) == 5) {
    heads = {packed_part(op[0], 0), packed_part(op[0], 1), packed_part(op[0], 2)};
  } else if (op[1].rank() == 5) {
    heads = {split_heads(op[0], count), packed_part(op[1], 0), packed_part(op[1], 1)};
  } else if (op[1].rank() == 4) {
    heads = {split_heads(op[0], count), op[1], operand_of_rank(op, 2, 4)};
    are_keys_projected = true;
  } else {
    heads = {split_heads(op[0], count), split_heads(op[1], count), split_heads(op[2], count)};
  }
  if (!op.has(3)) return heads;

  const Term width = heads.query.extent(3) * count;
  const auto add_bias = [&](Term& x, const Term& begin, const Term& end) {
    x = x + op[3].slice_between(0, begin, end).reshape({count, 1, -1});
  };
  add_bias(heads.query, width * 0, width);
  if (are_keys_projected) return heads;
  add_bias(heads.key, width, width * 2);
  add_bias(heads.value, width * 2, op[3].extent(0));
  return heads;
}

}  // namespace

Results fused_attention(const Operation& op) {
  const Term projections = op[0].then(MatMul{}, {op.input(1), op.input(2)});
  return attend_to_self(op, projections, 4, {.mask = 3, .bias = 5});
}

Results quantized_attention(const Operation& op) {
  const Term bias = op[2];
  const Term sums = op[0].then(MatMul{}, {op.input(1), ir::no_value, op.input(6), op.input(7)});
  const Term products = sums.cast(DType::f32) * (widened(op[3]) * widened(op[4]));
  return attend_to_self(op, products.cast(bias.dtype()) + bias, 8, {.mask = 5, .bias = nowhere});
}

Results multi_head_attention(const Operation& op) {
  check<Unsupported>(!op.has(8) && !op.has(9), "a shared buffer for the past is not supported");
  check(op.has(6) == op.has(7), "past_key and past_value must come together");
  Heads heads = separate_heads(op);
  Term start = Term::list(op, {0});
  if (op.has(6)) {
    heads.key = concat({op[6], heads.key}, 2);
    heads.value = concat({op[7], heads.value}, 2);
    start = op[6].extent(2);
  }
  const Term scores = scores_of(op, heads, start, {.mask = 4, .bias = 5});
  Results results = {output_of(scores, heads), heads.key, heads.value, ir::no_value};
  if (op.wants(3)) results[3] = scores.cast(heads.query.dtype());
  return results;
}

}  // namespace junco::formats::onnx
