#include "formats/tflite/operation.hpp"

namespace junco::formats::tflite {

std::span<const Converter> stablehlo_converters() { return {}; }  // PENDING

}  // namespace junco::formats::tflite
