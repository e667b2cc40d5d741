#include "cases/choices.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace junco::test {

float pick_real(Random& random, float low, float high) {
  return std::uniform_real_distribution<float>(low, high)(random);
}

std::int64_t pick_channels(Random& random) {
  const std::int64_t multiple = pick(random, {2, 4, 8, 12, 16, 24, 32, 48, 64});
  return multiple + pick(random, -1, 1);
}

Shape pick_shape(Random& random, Size size, int least_rank, bool may_be_empty) {
  const bool is_large = size == Size::large;
  const std::int64_t rank = pick(random, std::max(least_rank, is_large ? 1 : 0), 4);
  Ints extents(rank);
  for (std::int64_t& extent : extents) extent = pick(random, 1, 4);
  if (rank == 0) return {};
  const auto any_extent = [&]() -> std::int64_t& { return extents[pick(random, 0, rank - 1)]; };
  (one_in(random, 4) ? any_extent() : extents.back()) = pick_channels(random);
  while (is_large && Shape(extents).elements() < 60000) {
    std::int64_t& extent = any_extent();
    extent += pick(random, 1, extent);
  }
  if (!is_large && may_be_empty && one_in(random, 25)) any_extent() = 0;
  return Shape(extents);
}

Encoding pick_bytes(Random& random, float scale_near) {
  const float scale = scale_near * pick_real(random, 0.5F, 2);
  const int middle = pick(random, {0, 128});
  const int offset = pick<int>(random, {-128, 127, 0, -37, 5, 64});
  return {middle == 0 ? DType::i8 : DType::u8,
          {one_in(random, 3) ? std::exp2(std::round(std::log2(scale))) : scale, middle + offset}};
}

Encoding pick_floats_or_bytes(Random& random) {
  return one_in(random, 2) ? Encoding{} : pick_bytes(random);
}

Encoding pick_like(Random& random, const Encoding& encoding, float scale_near) {
  if (!encoding.quantization) return encoding;
  // A tiny scale takes most results beyond int16 or int32 before they saturate.
  const float factor = one_in(random, 10) ? pick(random, {1e-3F, 1e-9F}) : 1;
  return pick_bytes(random, scale_near * factor);
}

Activation pick_function(Random& random) {
  const auto kind = static_cast<UnaryKind>(pick(random, 0, static_cast<int>(UnaryKind::sqrt)));
  return {kind, kind == UnaryKind::clamp ? -0.5F : pick(random, {0.1F, 1.F}), 0.75F};
}

Activation pick_activation(Random& random) {
  if (one_in(random, 4)) return pick_function(random);
  return pick<Activation>(random, {{}, {}, {}, Activation::relu(), Activation::relu6()});
}

Tensor pick_tensor(Random& random, const Encoding& encoding, const Shape& shape) {
  return random_tensor(random, {encoding.dtype, shape, encoding.quantization});
}

Tensor pick_wild_tensor(Random& random, const Encoding& encoding, const Shape& shape, float range) {
  Tensor tensor = pick_tensor(random, encoding, shape);
  if (encoding.dtype != DType::f32 || tensor.elements() == 0) return tensor;
  using Limits = std::numeric_limits<float>;
  const std::span<float> values = tensor.mutable_values<float>();
  for (float& value : values) value *= range;
  for (std::int64_t left = pick(random, {0, 1, 8}); left > 0; --left) {
    const float odd = pick(random, {Limits::infinity(), Limits::quiet_NaN(), 0.0F, 1e10F, 100.0F});
    values[pick(random, 0, tensor.elements() - 1)] = one_in(random, 2) ? odd : -odd;
  }
  return tensor;
}

}  // namespace junco::test
