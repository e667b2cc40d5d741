#include "formats/tflite/results.hpp"

#include "core/type.hpp"

namespace junco::formats::tflite {
namespace {

/// TFLite computes every shape anew, so converters are careless with them: they write 1 for an
/// extent that they do not know, no axes for a rank that they do not know, and spare axes of 1.
bool contradicts(const Shape& declared, const Shape& computed) {
  if (declared.rank() != computed.rank()) {
    const bool may_be_complex_scalar =
        declared == Shape{2} && computed.rank() > 1 && computed[computed.rank() - 1] == 2;
    return !may_be_complex_scalar && declared.elements() > 1 && computed.is_static() &&
           declared.elements() != computed.elements();
  }
  Shape certain = declared;
  for (int axis = 0; axis < certain.rank(); ++axis) {
    if (certain[axis] == 1) certain[axis] = Shape::unknown;
  }
  return !are_compatible(certain, computed);
}

}  // namespace

ir::ValueId conform(const Operation& op, ir::ValueId result, const TensorType& declared) {
  const TensorType computed = op.graph.type(result);
  check(computed.dtype == declared.dtype && !contradicts(declared.shape, computed.shape),
        "the file declares a result of {}, but the operator gives {}", declared, computed);
  // An operator that has no result encoding of its own deals in stored values, as TFLite's does.
  return op.with_quantization(result, declared.quantization);
}

}  // namespace junco::formats::tflite
