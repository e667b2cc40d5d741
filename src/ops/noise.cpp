#include <cmath>
#include <numbers>

#include "core/math.hpp"
#include "ops/rules.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/checks.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/shapes.hpp"

namespace junco::ops::rules {
namespace {

/// Element `index` of the SplitMix64 sequence that starts at `seed`.
std::uint64_t scramble(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t bits = seed + (index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

/// Box and Muller's transform of the two halves.
double normal_from(std::uint64_t bits) {
  const double tail = (static_cast<double>(bits >> 32) + 1) * 0x1p-32;
  const double turn = static_cast<double>(bits & 0xffffffff) * 0x1p-32;
  return std::sqrt(-2 * math::log(tail)) * math::cos(2 * std::numbers::pi * turn);
}

}  // namespace

template <>
Types infer(const Noise&, Operands in) {
  check_operands(in, {"shape"}, {"draw"});
  if (has(in, 1)) {
    const TensorType& draw = *in[1].type;
    check(draw.encoding() == Encoding{DType::i64} && may_match(draw.shape.elements(), 1),
          "draw must be one int64, not {}", draw);
  }
  const std::optional<Ints> extents = list_argument({}, in, 0);
  if (!extents) return {{DType::f32, unknown_shape(list_length({}, in, 0))}};
  for (const std::int64_t extent : *extents) check(extent >= 0, "extent {} is negative", extent);
  return {{DType::f32, Shape(*extents)}};
}

template <>
void reference(const Noise& op, Tensors in, Tensors out) {
  const std::int64_t draw = has(in, 1) ? in[1].values<std::int64_t>()[0] : 0;
  const std::uint64_t stream = scramble(scramble(op.seed, 0), draw);
  generate(out[0], [&](std::int64_t i) {
    const std::uint64_t bits = scramble(stream, i);
    return op.distribution == Distribution::normal ? normal_from(bits)
                                                   : static_cast<double>(bits >> 40) * 0x1p-24;
  });
}

}  // namespace junco::ops::rules
