#include "formats/tflite/results.hpp"

#include <cmath>

#include "core/dtype.hpp"
#include "core/type.hpp"

namespace junco::formats::tflite {
namespace {

/// TFLite computes every shape anew, so converters are careless with them: they write 1 for an
/// extent that they do not know, no axes for a rank that they do not know, and spare axes of 1.
bool contradicts(const Shape& declared, const Shape& computed) {
  if (declared.rank() != computed.rank()) {
    return declared.elements() > 1 && computed.is_static() &&
           declared.elements() != computed.elements();
  }
  Shape certain = declared;
  for (int axis = 0; axis < certain.rank(); ++axis) {
    if (certain[axis] == 1) certain[axis] = Shape::unknown;
  }
  return !are_compatible(certain, computed);
}

/// Whether requantizing leaves each stored value as it is, with room for rounding errors.
bool is_interchangeable(const Quantization& from, const Quantization& to, DType dtype) {
  if (!is_per_tensor(from) || !is_per_tensor(to)) return false;
  const IntegerRange range = range_of(dtype);
  const double steps = static_cast<double>(range.max) - static_cast<double>(range.min);
  const double drift = std::abs(static_cast<double>(from.scale()) / to.scale() - 1) * steps;
  return from.zero_point() == to.zero_point() && drift < 0.25;
}

}  // namespace

ir::ValueId conform(const Operation& op, ir::ValueId result, const TensorType& declared) {
  const TensorType computed = op.graph.type(result);
  check(computed.dtype == declared.dtype && !contradicts(declared.shape, computed.shape),
        "the file declares a result of {}, but the operator gives {}", declared, computed);
  if (computed.quantization == declared.quantization) return result;

  // Only an operator that moves elements gets here. TFLite would copy the stored values.
  check<Unsupported>(
      is_interchangeable(computed.quantization, declared.quantization, computed.dtype),
      "a change from {} to {} is not supported", computed.encoding(), declared.encoding());
  return op.add(Quantize{declared.encoding()}, {result});
}

}  // namespace junco::formats::tflite
