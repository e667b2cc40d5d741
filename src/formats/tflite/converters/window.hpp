#pragma once

#include "formats/tflite/operation.hpp"

namespace junco::formats::tflite {

Padding padding_of(schema::Padding padding);

// MediaPipe's custom operators, in mediapipe.cpp.
Results transpose_conv_with_bias(const Operation& op);
Results max_pool_with_argmax(const Operation& op);
Results max_unpool(const Operation& op);
Results resampler(const Operation& op);

}  // namespace junco::formats::tflite
