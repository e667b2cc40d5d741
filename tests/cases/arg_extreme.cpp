#include <cstring>
#include <utility>

#include "cases/choices.hpp"
#include "core/dtype.hpp"

namespace junco::test {
namespace {

using enum DType;

Encoding pick_encoding(Random& random) {
  const DType dtype = pick(
      random, {f32, f32, f32, f16, bf16, f64, f64, i8, u8, i16, u16, i32, u32, i64, u64, boolean});
  const bool is_quantized = is_integer(dtype) && size_of(dtype) <= 2 && one_in(random, 3);
  return {dtype, is_quantized ? Quantization(0.5F, 20) : Quantization()};
}

/// The bits of a zero, a subnormal, an infinity or a NaN of either sign, or of an integer's limit.
std::uint64_t pick_special(Random& random, DType dtype) {
  if (dtype == boolean) return pick(random, 0, 1);
  const std::uint64_t sign = std::uint64_t{1} << (8 * size_of(dtype) - 1);
  const int fraction_bits = dtype == f64 ? 52 : dtype == f32 ? 23 : dtype == f16 ? 10 : 7;
  const std::uint64_t infinity = sign - (std::uint64_t{1} << fraction_bits);
  return pick<std::uint64_t>(random, {0, 0, 1, 2, infinity, infinity, infinity + 1, sign - 1}) |
         (one_in(random, 2) ? sign : 0);
}

/// Random, or of so few values that ties are common; and then perhaps with some special ones.
Tensor pick_contestants(Random& random, const Encoding& encoding, const Shape& shape) {
  Tensor tensor = pick_tensor(random, encoding, shape);
  const std::int64_t count = tensor.elements();
  if (count == 0) return tensor;
  const std::size_t size = size_of(encoding.dtype);
  auto* bytes = static_cast<std::byte*>(tensor.mutable_data());
  const auto plant = [&](std::int64_t at, std::uint64_t bits) {
    std::memcpy(bytes + at * size, &bits, size);
  };
  if (one_in(random, 2)) {
    const std::int64_t values = std::min(count, pick<std::int64_t>(random, {1, 2, 3, 8}));
    if (one_in(random, 2)) {
      for (std::int64_t i = 0; i < values; ++i) plant(i, pick_special(random, encoding.dtype));
    }
    for (std::int64_t i = values; i < count; ++i) {
      std::memcpy(bytes + i * size, bytes + random() % values * size, size);
    }
  }
  for (int left = pick(random, {0, 0, 3, 40}); left > 0; --left) {
    plant(pick(random, 0, count - 1), pick_special(random, encoding.dtype));
  }
  return tensor;
}

Case search_case(Random& random, const Encoding& encoding, const Shape& shape, int axis) {
  Case test;
  std::vector<ir::ValueId> operands = {test.input(pick_contestants(random, encoding, shape))};
  std::int64_t listed = one_in(random, 2) ? axis : axis - shape.rank();
  if (one_in(random, 5)) {
    const Tensor given = Tensor::of<std::int64_t>({}, {std::exchange(listed, 0)});
    operands.push_back(one_in(random, 2) ? test.input(given) : test.constant(given));
  }
  const bool keep_axis = one_in(random, 2);
  const bool last = one_in(random, 2);
  const DType index_type = pick(random, {i32, u32, i64, i64});
  test.output(test.add(one_in(random, 2) ? Op(ArgMax{listed, keep_axis, last, index_type})
                                         : Op(ArgMin{listed, keep_axis, last, index_type}),
                       operands));
  return test;
}

/// Around the lengths of a piece, a vector, a short row and a run of columns.
std::int64_t pick_length(Random& random) {
  if (one_in(random, 3)) return pick(random, 1, 40);
  return pick(random, {2, 4, 8, 16, 32, 64, 128, 253, 256, 512, 2048}) + pick(random, -1, 1);
}

std::int64_t pick_stride(Random& random) {
  return pick<std::int64_t>(random, {1, 1, 1, 2, 3, pick_channels(random), pick(random, 4, 140)});
}

/// Enough bytes for several threads.
std::int64_t pick_large_count(Random& random, const Encoding& encoding) {
  return pick(random, 250'000, 450'000) / static_cast<std::int64_t>(size_of(encoding.dtype));
}

}  // namespace

Case arg_extreme_case(Random& random, Size size) {
  const Encoding encoding = pick_encoding(random);
  if (size == Size::small && one_in(random, 5)) {
    Shape shape;
    for (auto rank = pick(random, 1, Shape::max_rank); rank > 0; --rank) {
      shape.push_back(one_in(random, 30) ? 0 : pick(random, 1, 3));
    }
    const int axis = pick(random, 0, shape.rank() - 1);
    shape[axis] = pick(random, 1, 5);
    return search_case(random, encoding, shape, axis);
  }
  const std::int64_t length = pick_length(random);
  const std::int64_t stride = pick_stride(random);
  const std::int64_t count =
      size == Size::small ? pick(random, 1, 12'000) : pick_large_count(random, encoding);
  const std::int64_t blocks = 1 + count / (length * stride);
  const bool is_one_block = stride > 1 && one_in(random, 3);
  return search_case(
      random, encoding,
      is_one_block ? Shape{1, length, stride * blocks} : Shape{blocks, length, stride}, 1);
}

Case long_axis_case(Random& random, Size) {
  const Encoding encoding = pick_encoding(random);
  const std::int64_t blocks = pick(random, {1, 1, 1, 3});
  const std::int64_t stride = pick_stride(random);
  const std::int64_t length = pick_large_count(random, encoding) / (blocks * stride);
  return search_case(random, encoding, {blocks, length, stride}, 1);
}

}  // namespace junco::test
