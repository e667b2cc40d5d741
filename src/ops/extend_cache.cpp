#include <algorithm>
#include <cstring>

#include "ops/attend.hpp"
#include "ops/rules.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops {

void check_kept_rows(PerSequence lengths, std::int64_t batch, std::int64_t past) {
  for (std::int64_t sequence = 0; sequence < batch; ++sequence) {
    const std::int64_t length = lengths.at(sequence);
    check(length >= 0 && length <= past, "sequence {} is to keep {} rows of a cache that has {}",
          sequence, length, past);
  }
}

namespace rules {

template <>
Types infer(const ExtendCache&, Operands in) {
  check_operands(in, {"cache", "rows", "lengths"}, {"capacity"});
  const TensorType& cache = *in[0].type;
  check(!cache.quantization && cache.encoding() == in[1].type->encoding(),
        "the cache and its new rows must have one plain type, not {} and {}", cache.encoding(),
        in[1].type->encoding());
  const Shape past = assume_rank(cache.shape, 4);
  const Shape rows = assume_rank(in[1].type->shape, 4);
  check(past.rank() == 4 && rows.rank() == 4 && may_match(past[0], rows[0]) &&
            may_match(past[1], rows[1]) && may_match(past[3], rows[3]),
        "a cache of {} cannot take rows of {}", past, rows);
  const std::int64_t batch = merge(past[0], rows[0]);
  const Shape lengths = assume_rank(in[2].type->shape, 1);
  check(in[2].type->encoding() == Encoding{DType::i64} && lengths.rank() == 1 &&
            (lengths[0] == 1 || may_match(lengths[0], batch)),
        "lengths must be an int64 for each sequence, or one for all, not {}", *in[2].type);

  std::int64_t capacity = has(in, 3) ? Shape::unknown : past[2];
  if (const std::optional<Ints> given = list_argument({}, in, 3); given && has(in, 3)) {
    check(given->size() == 1 && given->front() >= std::max<std::int64_t>(past[2], 0),
          "the capacity must be one number, and hold a cache of {}, but is {}", past,
          list_text(*given));
    capacity = given->front();
  }
  return {{cache.dtype, {batch, merge(past[1], rows[1]), capacity, merge(past[3], rows[3])}}};
}

template <>
void reference(const ExtendCache&, Tensors in, Tensors out) {
  const Shape& shape = out[0].shape();
  const std::int64_t past = in[0].shape()[2];
  const std::int64_t added = in[1].shape()[2];
  const auto lengths = PerSequence::of(in, 2);
  check_kept_rows(lengths, shape[0], past);

  const std::size_t row_bytes = shape[3] * size_of(out[0].dtype());
  const auto* const old_rows = static_cast<const std::byte*>(in[0].data());
  const auto* const new_rows = static_cast<const std::byte*>(in[1].data());
  auto* const result = static_cast<std::byte*>(out[0].mutable_data());
  std::memset(result, 0, out[0].bytes());
  for (std::int64_t head = 0; head < shape[0] * shape[1]; ++head) {
    const std::int64_t kept = lengths.at(head / shape[1]);
    std::byte* const to = result + head * shape[2] * row_bytes;
    std::memcpy(to, old_rows + head * past * row_bytes, kept * row_bytes);
    std::memcpy(to + kept * row_bytes, new_rows + head * added * row_bytes,
                std::min(added, shape[2] - kept) * row_bytes);
  }
}

}  // namespace rules
}  // namespace junco::ops
