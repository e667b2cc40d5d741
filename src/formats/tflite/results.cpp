#include "formats/tflite/results.hpp"

namespace junco::formats::tflite {

ir::ValueId conform(const Operation& op, ir::ValueId result, const TensorType& declared) {
  const TensorType computed = op.graph.type(result);
  check(computed.dtype == declared.dtype,
        "the file declares a result of {}, but the operator gives {}", declared, computed);
  // An operator that has no result encoding of its own deals in stored values, as TFLite's does.
  return op.with_quantization(result, declared.quantization);
}

}  // namespace junco::formats::tflite
