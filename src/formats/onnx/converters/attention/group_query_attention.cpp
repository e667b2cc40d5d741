#include "core/check.hpp"
#include "formats/onnx/converters/attention/heads.hpp"

// ONNX Runtime's GroupQueryAttention. Each sequence of the batch has filled its own part of the
// cache, which may be longer than any of them needs.

namespace junco::formats::onnx {
namespace {

namespace gqa_input {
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
}  // namespace gqa_input

/// Where some new tokens lie in the cache. `starts` and `ends` are [B, 1].
struct Span {
  Term starts;
  Term ends;
  Term capacity;
};

Term maximum(const Term& a, const Term& b) { return a.with(BinaryKind::maximum, b); }

Term as_column(const Term& list) { return list.cast(DType::i64).reshape({-1, 1}); }

Term total_of(const Operation& op) {
  return op[gqa_input::total_length].cast(DType::i64).reshape({1});
}

/// `fresh` is [B, H, S, D]. A layer that shares another's cache has queries, but no new keys.
Span span_of(const Operation& op, const Term& fresh) {
  const Term ends = as_column(op[gqa_input::last_positions]) + 1;
  const Term counts =
      op.has(gqa_input::query_counts) ? as_column(op[gqa_input::query_counts]) : fresh.extent(2);
  const Term total = total_of(op);
  return {maximum(ends - counts, ends.like(0)), ends,
          op.has(gqa_input::past_key) ? maximum(total, op[gqa_input::past_key].extent(2)) : total};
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

Term normalized(const Operation& op, const Term& x, gqa_input::Place weights,
                std::string_view attribute) {
  if (!op.has(weights)) return x;
  const float epsilon = op.real(attribute).value_or(op.real("qk_norm_epsilon").value_or(1e-6F));
  return x.then(Normalize{.epsilon = epsilon, .centred = false}, {op[weights]});
}

/// [B or 1, length]. The ids may be longer. Of a first prompt's, only the very first counts.
Term given_positions(const Operation& op, const Term& length) {
  const Term ids = operand_of_rank(op, gqa_input::position_ids, 2).cast(DType::i64);
  const Term listed = ids.slice_between(1, length * 0, length).reshape_to({ids.extent(0), length});
  if (op.has(gqa_input::query_counts)) return listed;
  const Term counted = ids.reshape({-1}).slice(0, 0, 1) + count_to(length);
  return (total_of(op) == op[0].extent(1)).select(counted, listed);
}

Term rotated(const Operation& op, const Term& x, const Span& span) {
  if (op.integer("do_rotary").value_or(0) == 0) return x;
  const Term positions = op.has(gqa_input::position_ids) ? given_positions(op, x.extent(2))
                                                         : span.starts + count_to(x.extent(2));
  const auto rows = [&](gqa_input::Place cache) {
    return operand_of_rank(op, cache, 2).then(Gather{}, {positions}).unsqueeze({1});
  };
  return rotate(x, rows(gqa_input::cos_cache), rows(gqa_input::sin_cache),
                op[gqa_input::cos_cache].extent(1),
                op.integer("rotary_interleaved").value_or(0) != 0);
}

/// Each sequence's past, then the new rows, then zeros.
Term present(const Operation& op, gqa_input::Place past, const Term& fresh, const Span& span) {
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
  // A query that only pads its sequence sees what the last real one does.
  const Term places =
      (span.starts + count_to(scores.extent(2))).with(BinaryKind::minimum, span.ends - 1);
  const Term distances = count_to(span.capacity) - places.unsqueeze({1, 3});
  return window < 0 ? distances <= 0 : (distances <= 0) & (distances > -window);
}

/// A sink is one more score, whose weight goes to no value.
Term weights_with_sinks(const Operation& op, const Term& scores) {
  if (!op.has(gqa_input::head_sink) && op.integer("smooth_softmax").value_or(0) != 1) {
    return scores.then(Softmax{});
  }
  const Term sink = op.has(gqa_input::head_sink)
                        ? op[gqa_input::head_sink].cast(scores.dtype()).reshape({-1, 1, 1})
                        : scores.like(0);
  const Term column = sink.then(Broadcast{}, {concat({scores.extents(0, 3), Term::list(op, {1})})});
  return concat({scores, column}, 3).then(Softmax{}).slice(3, 0, -1);
}

void check_plain_cache(const Operation& op) {
  const auto is_plain = [&](gqa_input::Place scale, std::string_view attribute) {
    return !op.has(scale) && op.text(attribute).value_or("NONE") == "NONE";
  };
  check<Unsupported>(is_plain(gqa_input::key_scale, "k_quant_type") &&
                         is_plain(gqa_input::value_scale, "v_quant_type"),
                     "a quantized cache is not supported");
  check<Unsupported>(op.integer("sliding_window_cache").value_or(0) == 0,
                     "a sliding-window cache is not supported");
}

}  // namespace

Results group_query_attention(const Operation& op) {
  check_plain_cache(op);
  check<Unsupported>(!op.wants(3), "the result output_qk is not supported");
  check(op.has(gqa_input::past_key) == op.has(gqa_input::past_value),
        "past_key and past_value must come together");
  const std::vector<Term> heads = heads_of(op);
  const Span span = span_of(op, heads[0]);
  const Span added = span_of(op, heads[1]);
  const Term query =
      rotated(op, normalized(op, heads[0], gqa_input::query_norm, "q_norm_epsilon"), span);
  const Term fresh_key =
      rotated(op, normalized(op, heads[1], gqa_input::key_norm, "k_norm_epsilon"), added);
  const Term key = present(op, gqa_input::past_key, fresh_key, added);
  const Term value = present(op, gqa_input::past_value, heads[2], added);

  Term scores = soft_capped(op, score(query, key, nonzero_scale(op)));
  if (op.has(gqa_input::attention_bias)) {
    scores =
        scores + padded_to(op[gqa_input::attention_bias].cast(scores.dtype()), span.capacity, 0);
  }
  const Term weights = weights_with_sinks(op, masked(scores, visible_keys(op, scores, span)));
  return {join_heads(mix(weights, value)).cast(query.dtype()), key, value, ir::no_value};
}

}  // namespace junco::formats::onnx
