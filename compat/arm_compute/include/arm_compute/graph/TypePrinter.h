#pragma once

#include <ostream>

#include "arm_compute/core/Utils.h"
#include "arm_compute/graph/Types.h"

// Programs count on this header for the printers of the examples' utils/ folder too. One that does
// not bring that folder gets those for the parts of a TensorDescriptor.
#if __has_include("utils/TypePrinter.h")
#include "utils/TypePrinter.h"
#else
namespace arm_compute {

inline std::ostream& operator<<(std::ostream& stream, DataType type) {
  return stream << string_from_data_type(type);
}
inline std::ostream& operator<<(std::ostream& stream, DataLayout layout) {
  return stream << string_from_data_layout(layout);
}
template <class T>
std::ostream& operator<<(std::ostream& stream, const Dimensions<T>& dimensions) {
  for (size_t i = 0; i < dimensions.num_dimensions(); ++i)
    stream << (i > 0 ? "," : "") << dimensions[i];
  return stream;
}

}  // namespace arm_compute
#endif

namespace arm_compute {
namespace graph {

std::ostream& operator<<(std::ostream& stream, Target target);
std::ostream& operator<<(std::ostream& stream, NodeType type);
std::ostream& operator<<(std::ostream& stream, EltwiseOperation operation);
std::ostream& operator<<(std::ostream& stream, ConvolutionMethod method);
std::ostream& operator<<(std::ostream& stream, DepthwiseConvolutionMethod method);
std::ostream& operator<<(std::ostream& stream, FastMathHint hint);

}  // namespace graph
}  // namespace arm_compute
