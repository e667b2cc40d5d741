#include "formats/tflite/operation.hpp"

namespace junco::formats::tflite {

std::span<const Converter> signal_converters() { return {}; }  // PENDING

}  // namespace junco::formats::tflite
