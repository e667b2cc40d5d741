#include "formats/tflite/operation.hpp"

namespace junco::formats::tflite {

std::span<const Converter> gather_converters() { return {}; }  // PENDING

}  // namespace junco::formats::tflite
