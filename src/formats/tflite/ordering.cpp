#include "formats/tflite/operation.hpp"

namespace junco::formats::tflite {

std::span<const Converter> ordering_converters() { return {}; }  // PENDING

}  // namespace junco::formats::tflite
