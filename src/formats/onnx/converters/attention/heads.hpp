#pragma once

#include <optional>

#include "formats/onnx/operation.hpp"

// What the attention operators share. Heads are split as [batch, heads, sequence, width].

namespace junco::formats::onnx {

/// Throws BadInput unless the operand has this rank.
Term operand_of_rank(const Operation& op, std::size_t index, int rank);

/// Throws BadInput unless the attribute is given and positive.
std::int64_t head_count(const Operation& op, std::string_view attribute);

/// Half-precision numbers are computed as float32.
Term widened(const Term& x);

/// [B, S, H * D] -> [B, S, H, D], and back.
Term unpack_heads(const Term& x, std::int64_t heads);
Term pack_heads(const Term& x);
/// [B, S, H * D] -> [B, H, S, D], and back.
Term split_heads(const Term& x, std::int64_t heads);
Term join_heads(const Term& x);

/// `query * scale`, widened. The default is one over the root of the last extent.
Term scaled(const Term& query, std::optional<float> scale);
/// The scale of an operator to which 0 means the default.
std::optional<float> nonzero_scale(const Operation& op);

/// The scores [B, H, S, T]. Neighbouring heads of the query share one of the key's, if it has
/// fewer.
Term score(const Term& query, const Term& key, std::optional<float> scale);
/// The values' weighted sums [B, H, S, D], with heads shared likewise.
Term mix(const Term& weights, const Term& value);

/// Keeps scores within the attribute "softcap", if that is positive.
Term soft_capped(const Operation& op, const Term& scores);

/// How far each key lies after each query, [..., S, T]. The first query is at `start`, which is one
/// number or [B, 1, 1, 1].
Term key_distances(const Term& scores, const Term& start);

/// Minus infinity where `is_allowed` does not hold.
Term masked(const Term& scores, const Term& is_allowed);

/// Lengthens the last axis to `length` with `value`.
Term padded_to(const Term& x, const Term& length, double value);

/// Turns pairs among the first `2 * pairs` elements of the last axis. A pair is two neighbours if
/// `is_interleaved`, and else `pairs` apart.
Term rotate(const Term& x, const Term& cos, const Term& sin, const Term& pairs,
            bool is_interleaved);

// The converters that attention.cpp lists for other files.
Results rotary_embedding(const Operation& op);
Results linear_attention(const Operation& op);
Results einsum_equation(const Operation& op);
Results grouped_matmul(const Operation& op);
Results fused_attention(const Operation& op);
Results quantized_attention(const Operation& op);
Results multi_head_attention(const Operation& op);
Results group_query_attention(const Operation& op);
Results microsoft_rotary_embedding(const Operation& op);

}  // namespace junco::formats::onnx
