#include "formats/tflite/converters/encodings.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/dtype.hpp"
#include "formats/tflite/file/tensors.hpp"

namespace junco::formats::tflite {
namespace {

DType unsigned_like(DType dtype) {
  static constexpr std::array by_size = {DType::u8, DType::u16, DType::u32, DType::u64};
  return by_size[std::countr_zero(size_of(dtype))];
}

/// The operand with its scales, whatever its width.
ir::ValueId scaled_input(const Operation& op) {
  const Quantization wide = wide_quantization(op.input_tensor(0));
  return wide ? op.with_quantization(op.input(0), wide) : op.quantized_input(0);
}

/// Where each narrow element lies in a wide one, the lowest bits first.
Term bit_places(const Emitter& op, DType narrow, DType wide) {
  Ints places;
  for (std::size_t byte = 0; byte < size_of(wide); byte += size_of(narrow)) {
    places.push_back(static_cast<std::int64_t>(8 * byte));
  }
  return Term::list(op, places).cast(wide);
}

}  // namespace

Term stored(const Term& x) { return {x.emitter(), emitter_of(x).with_quantization(x, {})}; }

Results cast(const Operation& op) { return {op.add(Cast{op.outputs[0].dtype}, {stored(op[0])})}; }

/// A narrower result has a new last axis, and a wider one uses up the last axis.
Results bit_cast(const Operation& op) {
  const DType from = unsigned_like(op.type(0).dtype);
  const DType to = unsigned_like(op.outputs[0].dtype);
  Term bits = op[0].then(Reinterpret{{from}});
  if (size_of(to) < size_of(from)) {
    bits = bits.unsqueeze({-1}).with(BinaryKind::shift_right, bit_places(op, to, from)).cast(to);
  } else if (size_of(to) > size_of(from)) {
    const Term places = bit_places(op, from, to);
    // The reshape refuses a last axis of any other extent.
    const Term parts = bits.reshape_to({bits.extents(0, -1), places.extents(0)}).cast(to);
    bits = parts.with(BinaryKind::shift_left, places).reduce(ReduceKind::sum, {-1});
  }
  return {bits.then(Reinterpret{{op.outputs[0].dtype}})};
}

Results quantize(const Operation& op) {
  return {op.add(Quantize{port_type(op.output_tensor()).encoding()}, {scaled_input(op)})};
}

Results dequantize(const Operation& op) {
  if (is_float(op.type(0).dtype)) return cast(op);
  return {op.add(Dequantize{op.outputs[0].dtype}, {scaled_input(op)})};
}

/// The range is first nudged so that zero is one of its levels. Ties round up.
Results fake_quantize(const Operation& op) {
  const auto& options = op.options<schema::FakeQuantOptions>();
  const int bits = options.num_bits();
  check(bits >= 2 && bits <= 16, "num_bits must be from 2 to 16, not {}", bits);
  check(options.min() < options.max(), "min must be below max, and they are {} and {}",
        options.min(), options.max());
  const float first = options.narrow_range() ? 1 : 0;
  const auto last = static_cast<float>((1 << bits) - 1);
  const float scale = (options.max() - options.min()) / (last - first);
  const float zero = std::round(std::clamp(first - options.min() / scale, first, last));
  const float low = (first - zero) * scale;
  const Term steps = (op[0].then(UnaryKind::clamp, low, (last - zero) * scale) - low) * (1 / scale);
  return {(steps + 0.5).then(UnaryKind::floor) * scale + low};
}

}  // namespace junco::formats::tflite
