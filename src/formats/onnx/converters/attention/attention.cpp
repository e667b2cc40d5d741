#include <limits>

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "formats/common.hpp"
#include "formats/onnx/converters/attention/heads.hpp"
#include "formats/onnx/file/tensors.hpp"

namespace junco::formats::onnx {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();

namespace attention_input {
enum Place : std::size_t { mask = 3, past_key, past_value, key_counts };
}  // namespace attention_input

Term heads_of(const Operation& op, std::size_t index, std::string_view count) {
  if (op.rank(0) == 3) return split_heads(op[index], head_count(op, count));
  const Term x = operand_of_rank(op, index, 4);
  const std::int64_t heads = x.type().shape[1];
  const std::int64_t stated = op.integer(count).value_or(0);
  check(heads == Shape::unknown || stated == 0 || stated == heads,
        "attribute \"{}\" differs from the {} heads of operand {}", count, heads, index);
  return x;
}

Term after_past(const Operation& op, attention_input::Place past, const Term& x) {
  return op.has(past) ? concat({op[past], x}, 2) : x;
}

/// -1 is no bound.
std::int64_t window_size(const Operation& op, std::string_view attribute) {
  const std::int64_t size = op.integer(attribute).value_or(-1);
  check(size >= -1, "attribute \"{}\" must be -1 or more, not {}", attribute, size);
  return std::min<std::int64_t>(size, INT32_MAX);
}

Term key_counts_of(const Operation& op) {
  return operand_of_rank(op, attention_input::key_counts, 1).cast(DType::i64);
}

/// `like` has the scores' type.
Term given_bias(const Operation& op, const Term& like, const Term& keys) {
  const Term given = op[attention_input::mask];
  check(given.rank() <= 4, "the mask must have rank 4 or less, not shape {}", given.type().shape);
  const Term bias =
      given.dtype() == DType::boolean ? masked(like.like(0), given) : given.cast(like.dtype());
  if (bias.rank() == 0) return bias.unsqueeze({0});
  return op.opset >= 24 ? padded_to(bias, keys, -unbounded) : bias;
}

/// The window that the attributes give, of which a causal mask is one side.
Attend window_of(const Operation& op) {
  const std::int64_t right = window_size(op, "right_window_size");
  return {.before = window_size(op, "left_window_size"),
          .after = op.integer("is_causal").value_or(0) != 0 ? 0 : right};
}

/// The position of the first query: one number, or one for each sequence.
Term first_position(const Operation& op, const Term& queries) {
  if (op.has(attention_input::key_counts)) return key_counts_of(op) - queries;
  return op.has(attention_input::past_key) ? op[attention_input::past_key].extent(2)
                                           : Term::list(op, {0});
}

/// What the mask, the window and the counts of keys add to the scores.
std::optional<Term> bias_of(const Operation& op, const Term& scores) {
  std::optional<Term> bias;
  if (op.has(attention_input::mask)) bias = given_bias(op, scores, scores.extent(3));
  const auto keep = [&](const Term& is_allowed) {
    bias = masked(bias ? *bias : scores.like(0), is_allowed);
  };
  if (op.has(attention_input::key_counts)) {
    keep(count_to(scores.extent(3)) < key_counts_of(op).unsqueeze({1, 2, 3}));
  }
  const Term start = first_position(op, scores.extent(2)).unsqueeze({1, 2, 3});
  const Attend window = window_of(op);
  if (window.before >= 0) keep(key_distances(scores, start) >= -window.before);
  if (window.after >= 0) keep(key_distances(scores, start) <= window.after);
  return bias;
}

Term weights_of(const Operation& op, const Term& scores) {
  const std::optional<std::int64_t> precision = op.integer("softmax_precision");
  const DType dtype = precision ? dtype_from(*precision) : scores.dtype();
  return scores.cast(dtype).then(Softmax{}).cast(scores.dtype());
}

/// A query that may see no key gives zeros, not NaN.
Term unless_blind(const Operation& op, const Term& x, const std::optional<Term>& bias) {
  const bool may_be_blind = op.has(attention_input::mask) || op.has(attention_input::key_counts) ||
                            window_size(op, "left_window_size") >= 0;
  if (!bias || !may_be_blind) return x;
  return (bias->reduce(ReduceKind::max, {-1}, true) == -unbounded).select(x.like(0), x);
}

/// Whether it is one Attend, for which a window or the counts of keys need no mask in memory.
bool can_attend(const Operation& op, const Term& query, const Term& value) {
  const std::optional<std::int64_t> precision = op.integer("softmax_precision");
  const auto is_single = [](DType dtype) { return is_float(dtype) && dtype != DType::f64; };
  return !op.wants(3) && op.real("scale") != 0.0F && query.known_extent(3) != 0 &&
         is_single(query.dtype()) && is_single(value.dtype()) &&
         (!precision || is_single(dtype_from(*precision)));
}

/// [B, S, H, W]
Term attended(const Operation& op, const Term& query, const Term& key, const Term& value) {
  Attend attend = window_of(op);
  attend.scale = op.real("scale").value_or(0);
  attend.soft_cap = std::max(op.real("softcap").value_or(0), 0.0F);
  const Term wide = widened(query);
  const Term keys = key.extent(2);
  Term lengths;
  if (op.has(attention_input::key_counts)) lengths = key_counts_of(op).min(keys).max(keys.like(0));
  Term bias;
  if (op.has(attention_input::mask)) {
    bias =
        given_bias(op, wide, keys).then(Broadcast{}, {concat({Term::list(op, {1, 1, 1}), keys})});
  }
  return wide.then(attend, {key, value, lengths, first_position(op, query.extent(2)), bias})
      .cast(query.dtype());
}

Results attention(const Operation& op) {
  check(op.has(attention_input::past_key) == op.has(attention_input::past_value),
        "past_key and past_value must come together");
  check(!op.has(attention_input::past_key) || !op.has(attention_input::key_counts),
        "nonpad_kv_seqlen cannot come with past_key");
  const std::int64_t mode = op.integer("qk_matmul_output_mode").value_or(0);
  check(mode >= 0 && mode <= 3, "qk_matmul_output_mode must be from 0 to 3, not {}", mode);
  op.check_same_dtype(0, 1);
  const Term query = heads_of(op, 0, "q_num_heads");
  const Term key = after_past(op, attention_input::past_key, heads_of(op, 1, "kv_num_heads"));
  const Term value = after_past(op, attention_input::past_value, heads_of(op, 2, "kv_num_heads"));

  if (can_attend(op, query, value)) {
    const Term y = attended(op, query, key, value);
    return {op.rank(0) == 3 ? pack_heads(y) : y.transpose({0, 2, 1, 3}), key, value, ir::no_value};
  }

  const Term products = score(query, key, op.real("scale"));
  const Term capped = soft_capped(op, products);
  const std::optional<Term> bias = bias_of(op, capped);
  const Term biased = bias ? capped + *bias : capped;
  const Term weights = weights_of(op, biased);
  const Term y = unless_blind(op, mix(weights, value), bias).cast(query.dtype());

  Results results = {op.rank(0) == 3 ? join_heads(y) : y, key, value, ir::no_value};
  if (op.wants(3)) {
    const Term stages[] = {products, capped, biased};
    results[3] = (mode == 3 ? unless_blind(op, weights, bias) : stages[mode]).cast(query.dtype());
  }
  return results;
}

constexpr std::string_view attention_attributes =
    "is_causal kv_num_heads q_num_heads qk_matmul_output_mode scale softcap softmax_precision";

constexpr Converter attention_table[] = {
    {"Attention", 25, attention,
     "is_causal kv_num_heads left_window_size q_num_heads qk_matmul_output_mode right_window_size "
     "scale softcap softmax_precision",
     3, 7, 4},
    {"Attention", 24, attention, attention_attributes, 3, 7, 4},
    {"Attention", 23, attention, attention_attributes, 3, 6, 4},
    {"RotaryEmbedding", 23, rotary_embedding, "interleaved num_heads rotary_embedding_dim", 3, 4},
    {"LinearAttention", 29, linear_attention,
     "chunk_size kv_num_heads q_num_heads scale update_rule v_num_heads", 3, 6, 3},
    {"LinearAttention", 27, linear_attention,
     "chunk_size kv_num_heads q_num_heads scale update_rule", 3, 6, 2},
    {"Einsum", 12, einsum_equation, "equation", 1, any_number},
    {"GroupedMatMul", 29, grouped_matmul, "transB", 3, 4},
    {"com.microsoft.Attention", 1, fused_attention,
     "do_rotary mask_filter_value num_heads past_present_share_buffer qkv_hidden_sizes "
     "rotary_embedding_dim scale unidirectional",
     2, 7, 2},
    {"com.microsoft.QAttention", 1, quantized_attention,
     "do_rotary mask_filter_value num_heads past_present_share_buffer scale unidirectional", 5, 9,
     2},
    {"com.microsoft.MultiHeadAttention", 1, multi_head_attention,
     "mask_filter_value num_heads scale unidirectional", 1, 10, 4},
    {"com.microsoft.GroupQueryAttention", 1, group_query_attention,
     "causal do_rotary k_norm_epsilon k_quant_type kv_cache_bit_width kv_num_heads "
     "local_window_size num_heads q_norm_epsilon qk_norm_epsilon qk_output rotary_interleaved "
     "scale sliding_window_cache smooth_softmax softcap v_quant_type",
     1, 17, 4},
    {"com.microsoft.RotaryEmbedding", 1, microsoft_rotary_embedding,
     "interleaved is_packed_batching num_heads rotary_embedding_dim scale", 4},
};

}  // namespace

std::span<const Converter> attention_converters() { return attention_table; }

}  // namespace junco::formats::onnx
