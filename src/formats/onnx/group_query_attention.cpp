#include "core/check.hpp"
#include "formats/onnx/heads.hpp"

// ONNX Runtime's GroupQueryAttention. Each sequence of the batch has filled its own part of the
// cache, which may be longer than any of them needs.

namespace junco::formats::onnx {
namespace {

enum Place : std::size_t {
  past_key = 3,
  past_value,
  last_positions,
  total_length,
  cos_cache,
  sin_cache,
  position_ids,
  attention_bias,
  head_sink,
  key_scale,
  value_scale,
  query_norm,
  key_norm,
  query_counts,
};

/// Where the new tokens go. `starts` and `ends` are [B, 1].
struct Span {
  Term starts;
  Term ends;
  Term capacity;
};

Term maximum(const Term& a, const Term& b) { return a.with(BinaryKind::maximum, b); }

Term as_column(const Term& list) { return list.cast(DType::i64).reshape({-1, 1}); }

Term total_of(const Operation& op) { return op[total_length].cast(DType::i64).reshape({1}); }

Span span_of(const Operation& op) {
  const Term ends = as_column(op[last_positions]) + 1;
  const Term counts = op.has(query_counts) ? as_column(op[query_counts]) : op[0].extent(1);
  const Term total = total_of(op);
  return {maximum(ends - counts, ends.like(0)), ends,
          op.has(past_key) ? maximum(total, op[past_key].extent(2)) : total};
}

std::vector<Term> heads_of(const Operation& op) {
  const std::int64_t queries = head_count(op, "num_heads");
  const std::int64_t keys = head_count(op, "kv_num_heads");
  if (op.has(1)) {
    return {split_heads(op[0], queries), split_heads(op[1], keys), split_heads(op[2], keys)};
  }
  const Term all = split_heads(op[0], queries + 2 * keys);
  return {all.slice(1, 0, queries), all.slice(1, queries, queries + keys),
          all.slice(1, queries + keys)};
}

Term normalized(const Operation& op, const Term& x, Place weights, std::string_view attribute) {
  if (!op.has(weights)) return x;
  const float epsilon = op.real(attribute).value_or(op.real("qk_norm_epsilon").value_or(1e-6F));
  return x.then(Normalize{.epsilon = epsilon, .centred = false}, {op[weights]});
}

Term rotated(const Operation& op, const Term& x, const Span& span) {
  if (op.integer("do_rotary").value_or(0) == 0) return x;
  const Term positions =
      op.has(position_ids) ? op[position_ids] : span.starts + count_to(x.extent(2));
  const auto rows = [&](Place cache) {
    return operand_of_rank(op, cache, 2).then(Gather{}, {positions}).unsqueeze({1});
  };
  return rotate(x, rows(cos_cache), rows(sin_cache), op[cos_cache].extent(1),
                op.integer("rotary_interleaved").value_or(0) != 0);
}

/// Each sequence's past, then the new rows, then zeros.
Term present(const Operation& op, Place past, const Term& fresh, const Span& span) {
  const Term one = Term::list(op, {1});
  const Term zeros =
      fresh.like(0).then(Broadcast{}, {concat({fresh.extents(0, 2), one, fresh.extent(3)})});
  const Term rows = op.has(past) ? concat({op[past], fresh, zeros}, 2) : concat({fresh, zeros}, 2);
  const Term held = op.has(past) ? op[past].extent(2) : one * 0;

  const Term places = count_to(span.capacity);
  const Term after = held + (places - span.starts).with(BinaryKind::minimum, fresh.extent(2));
  const Term sources = (places < span.starts).select(places, after);
  // Gather refuses -1, and with it lengths that the cache cannot have.
  const Term fits = (span.starts <= held) & (span.ends <= span.capacity) & (span.ends > 0);
  return rows.then(Gather{.axis = 2, .batch_axes = 1}, {fits.select(sources, sources.like(-1))});
}

Term visible_keys(const Operation& op, const Term& scores, const Span& span) {
  const std::int64_t window = op.integer("local_window_size").value_or(-1);
  if (op.integer("causal").value_or(1) == 0) {
    check(window == -1, "local_window_size needs causal attention");
    return count_to(span.capacity) < span.ends.unsqueeze({2, 3});
  }
  check(window == -1 || window > 0, "local_window_size must be -1 or positive, not {}", window);
  const Term distances = key_distances(scores, span.starts.unsqueeze({2, 3}));
  return window < 0 ? distances <= 0 : (distances <= 0) & (distances > -window);
}

/// A sink is one more score, whose weight goes to no value.
Term weights_of(const Operation& op, const Term& scores) {
  if (!op.has(head_sink) && op.integer("smooth_softmax").value_or(0) != 1) {
    return scores.then(Softmax{});
  }
  const Term sink =
      op.has(head_sink) ? op[head_sink].cast(scores.dtype()).reshape({-1, 1, 1}) : scores.like(0);
  const Term column = sink.then(Broadcast{}, {concat({scores.extents(0, 3), Term::list(op, {1})})});
  return concat({scores, column}, 3).then(Softmax{}).slice(3, 0, -1);
}

}  // namespace

Results group_query_attention(const Operation& op) {
  check<Unsupported>(!op.has(key_scale) && !op.has(value_scale),
                     "a quantized cache is not supported");
  check<Unsupported>(!op.wants(3), "the result output_qk is not supported");
  check(op.has(past_key) == op.has(past_value), "past_key and past_value must come together");
  const std::vector<Term> heads = heads_of(op);
  const Span span = span_of(op);
  const Term query = rotated(op, normalized(op, heads[0], query_norm, "q_norm_epsilon"), span);
  const Term fresh_key = rotated(op, normalized(op, heads[1], key_norm, "k_norm_epsilon"), span);
  const Term key = present(op, past_key, fresh_key, span);
  const Term value = present(op, past_value, heads[2], span);

  Term scores = soft_capped(op, score(query, key, nonzero_scale(op)));
  if (op.has(attention_bias)) {
    scores = scores + padded_to(op[attention_bias].cast(scores.dtype()), span.capacity, 0);
  }
  const Term weights = weights_of(op, masked(scores, visible_keys(op, scores, span)));
  return {join_heads(mix(weights, value)).cast(query.dtype()), key, value, ir::no_value};
}

}  // namespace junco::formats::onnx
