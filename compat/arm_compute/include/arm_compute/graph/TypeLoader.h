#pragma once

#include <istream>
#include <string>

#include "arm_compute/graph/Types.h"

// Each reads an enumerator's name in either case, and throws std::invalid_argument for any other.

namespace arm_compute {

DataLayout data_layout_from_name(const std::string& name);
std::istream& operator>>(std::istream& stream, DataLayout& layout);

namespace graph {

Target target_from_name(const std::string& name);
ConvolutionMethod Convolution_method_from_name(const std::string& name);
DepthwiseConvolutionMethod depthwise_convolution_method_from_name(const std::string& name);

std::istream& operator>>(std::istream& stream, Target& target);
std::istream& operator>>(std::istream& stream, ConvolutionMethod& method);
std::istream& operator>>(std::istream& stream, DepthwiseConvolutionMethod& method);

}  // namespace graph
}  // namespace arm_compute
