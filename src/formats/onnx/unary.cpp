#include "formats/onnx/operation.hpp"

namespace junco::formats::onnx {

std::span<const Converter> unary_converters() { return {}; }  // PENDING

}  // namespace junco::formats::onnx
