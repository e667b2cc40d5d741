#include "core/check.hpp"
#include "formats/movement.hpp"
#include "formats/onnx/converters/attention/heads.hpp"
#include "formats/onnx/converters/attention/spell_out.hpp"

namespace junco::formats::onnx {
namespace {

/// Empty if the whole head turns.
std::optional<Term> given_pairs(const Operation& op) {
  const std::int64_t width = op.integer("rotary_embedding_dim").value_or(0);
  check(width >= 0 && width % 2 == 0, "rotary_embedding_dim must be even, not {}", width);
  return width > 0 ? std::optional(Term::list(op, {width / 2})) : std::nullopt;
}

/// `heads` is the input, unpacked if that has rank 3. The angles are [B or 1, S, pairs].
Results rotate_heads(const Operation& op, const Term& heads, const Term& cos, const Term& sin) {
  check(heads.rank() == 4, "the input must have rank 3 or 4, not shape {}", op.type(0).shape);
  check(cos.rank() == 3 && sin.rank() == 3, "each position needs a row of the caches, not {}",
        cos.type().shape);
  const bool is_packed = op.rank(0) == 3;
  const Ints head_axis = {is_packed ? 2 : 1};
  // Both reshapes refuse angles for other positions than the input's, which would broadcast.
  const auto angles = [&](const Term& rows) {
    return rows.reshape_to({rows.extent(0), op[0].extent(-2), rows.extent(2)}).unsqueeze(head_axis);
  };
  const Term y =
      rotate(heads, angles(cos), angles(sin), given_pairs(op).value_or(heads.extent(3) / 2),
             op.integer("interleaved").value_or(0) != 0);
  return {y.reshape_to({op[0].extents(0)})};
}

/// A cache may be as wide as half a head though less of it turns. ONNX Runtime then still finds a
/// position's angles at `position * pairs` among all the cache's elements.
Term cache_at(const Operation& op, std::size_t index, const Term& heads) {
  const Term cache = operand_of_rank(op, index, 2);
  const std::optional<Term> pairs = given_pairs(op);
  const Term width = cache.extent(1);
  if (!pairs || width.known() == pairs->known()) return cache;
  const Term rows = checked(cache.extent(0), (width == *pairs) | (width == heads.extent(-1) / 2),
                            "a cache must be half as wide as a head or as rotary_embedding_dim");
  return cache.reshape({-1}).slice_between(0, rows * 0, rows * *pairs).reshape_to({rows, *pairs});
}

}  // namespace

Term rotate(const Term& x, const Term& cos, const Term& sin, const Term& pairs,
            bool is_interleaved) {
  const Term wide = widened(x);
  // Reshaping refuses caches that are too narrow, which would otherwise turn too few pairs.
  const auto angles = [&](const Term& cache) {
    return cache.reshape_to({cache.extents(0, -1), pairs}).cast(wide.dtype());
  };
  return add_or_spell_out(Rotate{is_interleaved}, wide, {angles(cos), angles(sin)}).cast(x.dtype());
}

Results rotary_embedding(const Operation& op) {
  const Term heads = op.rank(0) == 3 ? unpack_heads(op[0], head_count(op, "num_heads")) : op[0];
  const auto rows = [&](const Term& cache) {
    return op.has(3) ? cache.then(Gather{}, {op[3]}) : cache;
  };
  return rotate_heads(op, heads, rows(op[1]), rows(op[2]));
}

Results microsoft_rotary_embedding(const Operation& op) {
  check<Unsupported>(op.real("scale").value_or(1) == 1, "a scale other than 1 is not supported");
  const Term x = op[0];
  Term heads = x;
  if (x.rank() == 3 && (given_pairs(op) || op.integer("num_heads").value_or(0) != 0)) {
    heads = unpack_heads(x, head_count(op, "num_heads"));
  } else if (x.rank() == 3) {
    const Term width = operand_of_rank(op, 2, 2).extent(1) * 2;
    heads = x.reshape_to({x.extents(0, 2), x.extent(2) / width, width});
  }
  Term positions = op[1].cast(DType::i64);
  if (positions.rank() < 2) positions = positions.reshape({1, 1}) + count_to(x.extent(-2));
  return rotate_heads(op, heads, cache_at(op, 2, heads).then(Gather{}, {positions}),
                      cache_at(op, 3, heads).then(Gather{}, {positions}));
}

}  // namespace junco::formats::onnx
