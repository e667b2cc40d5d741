#include "formats/tflite/operation.hpp"

namespace junco::formats::tflite {

std::span<const Converter> sampling_converters() { return {}; }  // PENDING

}  // namespace junco::formats::tflite
