#include "formats/onnx/operation.hpp"

namespace junco::formats::onnx {

std::span<const Converter> movement_converters() { return {}; }  // PENDING

}  // namespace junco::formats::onnx
