#include "cases/choices.hpp"
#include "core/dtype.hpp"
#include "core/type.hpp"
#include "ops/support/elements.hpp"

namespace junco::test {
namespace {

Encoding pick_quantized(Random& random) {
  if (one_in(random, 2)) return pick_bytes(random);
  // The largest scale takes real values to infinity.
  const float scale = pick(random, {0x1p-12F, 0x1p-12F, 3e-4F, 1e-4F, 1e35F});
  const int zero_point = pick(random, {0, -32768, 32767, 300});
  return one_in(random, 2) ? Encoding{DType::i16, {scale, zero_point}}
                           : Encoding{DType::u16, {scale, zero_point + 32768}};
}

/// Some floats have random bits, which reach subnormals, overflow and NaN.
Tensor pick_elements(Random& random, const Encoding& encoding, const Shape& shape) {
  if (!is_float(encoding.dtype) || !one_in(random, 3)) {
    return pick_wild_tensor(random, encoding, shape, 1);
  }
  const std::size_t size = size_of(encoding.dtype);
  const DType bits = size == 2 ? DType::u16 : size == 4 ? DType::u32 : DType::u64;
  return pick_tensor(random, {bits}, shape).reinterpret(with_shape(encoding, shape));
}

/// Of rank `least_rank` to 8.
Shape pick_result_shape(Random& random, Size size, int least_rank) {
  if (size == Size::large) {
    return pick<Shape>(random, {{70000}, {300, 257}, {5000, 21}, {40, 300, 3}, {3, 40000}});
  }
  if (!one_in(random, 8)) return pick_shape(random, size, least_rank);
  Ints extents(pick(random, 5, Shape::max_rank));
  for (std::int64_t& extent : extents) extent = pick(random, 1, 2);
  return Shape(extents);
}

/// Successive indices address each of `extents` in turn. None of them is refused.
template <class Scatter>
Tensor pick_indices(Random& random, const Scatter& op, const Shape& shape, const Ints& extents) {
  Tensor indices({pick(random, {DType::i32, DType::i64}), shape});
  const IntegerRange range = range_of(indices.dtype());
  const bool has_strays = op.out_of_range != OutOfRange::refuse && !one_in(random, 3);
  ops::generate(indices, [&](std::int64_t i) {
    const std::int64_t extent = std::max<std::int64_t>(extents[i % extents.size()], 1);
    if (has_strays && one_in(random, 6)) {
      return pick<std::int64_t>(random, {-1, -extent, -extent - 1, extent, 3 * extent + 1,
                                         range.min, range.max, range.max / 2 + 1});
    }
    return pick(random, op.negative_from_end ? -extent : 0, extent - 1);
  });
  return indices;
}

struct Encodings {
  Encoding base;
  Encoding updates;
};

/// Sets the attributes that both operators have.
template <class Scatter>
Encodings pick_attributes(Random& random, Scatter& op, const Shape& result) {
  op.combine = static_cast<Combine>(pick(random, 0, 5));
  op.out_of_range = static_cast<OutOfRange>(pick(random, result.elements() == 0 ? 1 : 0, 2));
  op.negative_from_end = one_in(random, 2);
  if (!one_in(random, 5)) {
    const bool has_bool = op.combine != Combine::subtract;
    const Encoding plain{static_cast<DType>(pick(random, 0, has_bool ? 12 : 11))};
    return {plain, plain};
  }
  const Encoding base = pick_quantized(random);
  if (one_in(random, 3)) op.output = pick_quantized(random);
  return {base, one_in(random, 2) ? base : pick_quantized(random)};
}

}  // namespace

Case scatter_nd_case(Random& random, Size size) {
  const Shape result = pick_result_shape(random, size, 0);
  ScatterNd op{.onto_zeros = one_in(random, 5)};
  const Encodings encodings = pick_attributes(random, op, result);
  const std::int64_t depth =
      pick(random, one_in(random, 3) ? 0 : std::min(result.rank(), 1), result.rank());
  const Ints addressed(result.begin(), result.begin() + depth);
  const Ints slice(result.begin() + depth, result.end());

  Ints batch = pick<Ints>(random, {{}, {0}, {1}, {5}, {19}, {40}, {3, 7}, {2, 1, 9}, {4, 0}});
  if (size == Size::large) batch = {pick(random, 30000, 90000) / Shape(slice).elements() + 2};
  if (batch.size() + slice.size() > Shape::max_rank) batch = {};
  const auto after_batch = [&](const Ints& extents) {
    Ints all = batch;
    all.insert(all.end(), extents.begin(), extents.end());
    return Shape(all);
  };
  const Tensor first =
      op.onto_zeros ? Tensor::of<std::int64_t>({result.rank()}, Ints(result.begin(), result.end()))
                    : pick_elements(random, encodings.base, result);
  return case_of(op, {first, pick_indices(random, op, after_batch({depth}), addressed),
                      pick_elements(random, encodings.updates, after_batch(slice))});
}

Case scatter_elements_case(Random& random, Size size) {
  const Shape result = pick_result_shape(random, size, 1);
  const auto axis = static_cast<int>(pick(random, 0, result.rank() - 1));
  ScatterElements op{.axis = one_in(random, 2) ? axis : axis - result.rank()};
  const Encodings encodings = pick_attributes(random, op, result);

  Shape places = result;
  for (int other = 0; other < places.rank(); ++other) {
    if (one_in(random, 3)) places[other] -= pick(random, 0, places[other] / 2);
  }
  if (one_in(random, 2)) places[axis] = pick(random, 0, places[axis] + 4);
  return case_of(op, {pick_elements(random, encodings.base, result),
                      pick_indices(random, op, places, {result[axis]}),
                      pick_elements(random, encodings.updates, places)});
}

}  // namespace junco::test
