#include "core/check.hpp"
#include "formats/onnx/converters/attention/heads.hpp"
#include "formats/onnx/converters/attention/spell_out.hpp"

// ONNX Runtime's GroupQueryAttention. Each sequence of the batch has filled its own part of the
// cache, which may be longer than any of them needs. Positions and counts are int64 [B] or [1].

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

Term as_counts(const Term& list) { return list.cast(DType::i64).reshape({-1}); }

Term total_of(const Operation& op) {
  return op[gqa_input::total_length].cast(DType::i64).reshape({1});
}

/// The position of the first of some new tokens, which are [B, S, H, D]. A layer that shares
/// another's cache has queries, but no new keys.
Term start_of(const Operation& op, const Term& fresh, const Term& ends) {
  const Term counts =
      op.has(gqa_input::query_counts) ? as_counts(op[gqa_input::query_counts]) : fresh.extent(1);
  return (ends - counts).max(ends.like(0));
}

/// The queries, the keys and the values, as [B, S, H, D].
std::vector<Term> new_tokens_of(const Operation& op) {
  const std::int64_t queries = head_count(op, "num_heads");
  const std::int64_t keys = head_count(op, "kv_num_heads");
  if (op.has(1)) {
    return {unpack_heads(op[0], queries), unpack_heads(op[1], keys), unpack_heads(op[2], keys)};
  }
  const Term all = unpack_heads(op[0], queries + 2 * keys);
  return {all.slice(2, 0, queries), all.slice(2, queries, queries + keys),
          all.slice(2, queries + keys)};
}

Term heads_first(const Term& x) { return x.transpose({0, 2, 1, 3}); }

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

Term rotated(const Operation& op, const Term& x, const Term& start) {
  if (op.integer("do_rotary").value_or(0) == 0) return x;
  const Term positions = op.has(gqa_input::position_ids)
                             ? given_positions(op, x.extent(2))
                             : start.unsqueeze({1}) + count_to(x.extent(2));
  const auto rows = [&](gqa_input::Place cache) {
    return operand_of_rank(op, cache, 2).then(Gather{}, {positions}).unsqueeze({1});
  };
  return rotate(x, rows(gqa_input::cos_cache), rows(gqa_input::sin_cache),
                op[gqa_input::cos_cache].extent(1),
                op.integer("rotary_interleaved").value_or(0) != 0);
}

/// The cache of the keys, or of the values.
struct CacheSide {
  const Operation& op;
  gqa_input::Place past;
  gqa_input::Place scale;
  std::string_view attribute;

  bool is_quantized() const {
    const std::string_view kind = op.text(attribute).value_or("NONE");
    check(kind == "NONE" || kind == "PER_TENSOR" || kind == "PER_CHANNEL",
          "{} must be NONE, PER_TENSOR or PER_CHANNEL, not \"{}\"", attribute, kind);
    return kind != "NONE";
  }

  /// As [heads or 1, 1, width or 1], where each of the cache's is repeated for `repeats` heads.
  Term scales(std::int64_t repeats = 1) const {
    const Term given = widened(op[scale]);
    if (op.text(attribute) == "PER_TENSOR") return given.reshape({1, 1, 1});
    const std::int64_t groups = head_count(op, "kv_num_heads");
    return given.reshape({groups, 1, -1})
        .then(Broadcast{{1, repeats, 1}})
        .reshape({groups * repeats, 1, -1});
  }

  /// New rows, as the cache holds them.
  Term stored(const Term& rows) const {
    if (!is_quantized()) return rows;
    const std::int64_t bits = op.integer("kv_cache_bit_width").value_or(0);
    check(bits == 4 || bits == 8, "kv_cache_bit_width must be 4 or 8, not {}", bits);
    const float limit = bits == 4 ? 8 : 128;
    const Term steps =
        (widened(rows) / scales()).then(UnaryKind::round).then(UnaryKind::clamp, -limit, limit - 1);
    if (bits == 8) return steps.cast(DType::i8);
    const auto side = [&](std::int64_t first) {
      return steps.then(Slice{.begin = {first}, .end = {INT64_MAX}, .strides = {2}, .axes = {-1}}) +
             8;
    };
    return (side(0) + side(1) * 16).cast(DType::u8);
  }

  Term extended(const Term& fresh, const Term& kept, const Term& capacity) const {
    const Term rows = stored(fresh);
    const Term cache =
        op.has(past)
            ? op[past]
            : rows.like(0).then(
                  Broadcast{}, {concat({rows.extents(0, 2), Term::list(op, {0}), rows.extent(3)})});
    return cache.then(ExtendCache{}, {rows, kept, capacity});
  }
};

/// Where a step's tokens lie in its extended cache.
struct CacheLayout {
  Term capacity;
  Term dropped = {};  ///< how many of the first tokens it no longer has, if it slides

  Term row_of(const Term& position) const { return dropped ? position - dropped : position; }
};

/// How many of so many tokens a sliding cache has dropped. When it is full, it keeps only a
/// window's worth, the new token included.
Term dropped_of(const Operation& op, const Term& tokens) {
  const std::int64_t window = op.integer("local_window_size").value_or(-1);
  check(window > 0, "sliding_window_cache needs a positive local_window_size");
  const Term capacity = op[gqa_input::past_key].extent(2);
  const Term each = checked(capacity - (window - 1), capacity >= window,
                            "a sliding cache must hold local_window_size rows");
  return ((tokens - capacity).max(tokens.like(0)) + each - 1) / each * each;
}

/// `count` indices of an axis for each sequence, from its `first` on. The last stands in for any
/// more.
Term taken_from(const Term& x, std::int64_t axis, const Term& first, const Term& count) {
  const Term indices = (first.unsqueeze({1}) + count_to(count)).min(x.extent(axis) - 1);
  return x.then(Gather{.axis = axis, .batch_axes = 1}, {indices});
}

Attend attend_of(const Operation& op) {
  const std::int64_t window = op.integer("local_window_size").value_or(-1);
  const bool is_causal = op.integer("causal").value_or(1) != 0;
  check(is_causal || window == -1, "local_window_size needs causal attention");
  check(window == -1 || window > 0, "local_window_size must be -1 or positive, not {}", window);
  return {.scale = op.real("scale").value_or(0),
          .soft_cap = std::max(op.real("softcap").value_or(0), 0.0F),
          .before = window < 0 ? -1 : window - 1,
          .after = is_causal ? 0 : -1};
}

Term bias_for(const Operation& op, const CacheLayout& layout) {
  if (!op.has(gqa_input::attention_bias)) return {};
  const Term bias = widened(operand_of_rank(op, gqa_input::attention_bias, 4));
  if (!layout.dropped) return bias;
  const Term each = bias.then(Broadcast{}, {concat({op[0].extent(0), bias.extents(1)})});
  return taken_from(each, 3, layout.dropped, layout.capacity);
}

Term sinks_for(const Operation& op, const Term& query) {
  if (op.has(gqa_input::head_sink)) return widened(op[gqa_input::head_sink]).reshape({-1});
  if (op.integer("smooth_softmax").value_or(0) != 1) return {};
  return query.like(0).then(Broadcast{}, {query.extent(1)});
}

}  // namespace

Results group_query_attention(const Operation& op) {
  check<Unsupported>(!op.wants(3), "the result output_qk is not supported");
  check(op.has(gqa_input::past_key) == op.has(gqa_input::past_value),
        "past_key and past_value must come together");
  const std::vector<Term> tokens = new_tokens_of(op);
  const Term ends = as_counts(op[gqa_input::last_positions]) + 1;
  const Term start = start_of(op, tokens[0], ends);
  const Term kept = start_of(op, tokens[1], ends);
  Term query = widened(rotated(
      op, heads_first(normalized(op, tokens[0], gqa_input::query_norm, "q_norm_epsilon")), start));
  const Term fresh_key = rotated(
      op, heads_first(normalized(op, tokens[1], gqa_input::key_norm, "k_norm_epsilon")), kept);

  // A sliding cache first takes all the new rows, and a row of zeros, and is then cut to its size.
  const bool slides = op.integer("sliding_window_cache").value_or(0) != 0;
  const Term held =
      slides || op.has(gqa_input::past_key) ? op[gqa_input::past_key].extent(2) : total_of(op);
  const CacheLayout layout = slides
                                 ? CacheLayout{held + tokens[1].extent(1) + 1, dropped_of(op, kept)}
                                 : CacheLayout{held.max(total_of(op))};
  const CacheSide keys{op, gqa_input::past_key, gqa_input::key_scale, "k_quant_type"};
  const CacheSide values{op, gqa_input::past_value, gqa_input::value_scale, "v_quant_type"};
  const Term key = keys.extended(fresh_key, layout.row_of(kept), layout.capacity);
  const Term value = values.extended(heads_first(tokens[2]), layout.row_of(kept), layout.capacity);

  // The scales of a quantized cache go to the few queries and results, and not to its many rows.
  const std::int64_t group = head_count(op, "num_heads") / head_count(op, "kv_num_heads");
  if (keys.is_quantized()) query = query * keys.scales(group);
  Term y = add_or_spell_out(attend_of(op), query,
                            {key, value, layout.row_of(ends), layout.row_of(start),
                             bias_for(op, layout), sinks_for(op, query)});
  if (values.is_quantized()) y = y * values.scales(group).squeeze({1});
  y = pack_heads(y).cast(op[0].dtype());
  if (!slides) return {y, key, value, ir::no_value};
  const Term shift = layout.row_of(dropped_of(op, ends));
  return {y, taken_from(key, 2, shift, held), taken_from(value, 2, shift, held), ir::no_value};
}

}  // namespace junco::formats::onnx
