#pragma once

#include "formats/onnx/operation.hpp"

// Converters that movement.cpp lists.

namespace junco::formats::onnx {

// reshape.cpp
Results reshape(const Operation& op);
Results flatten(const Operation& op);

// packing.cpp
Results pack(const Operation& op);
Results unpack(const Operation& op);

// pad.cpp
Results pad(const Operation& op);
Results pad_by_attributes(const Operation& op);
Results center_crop_pad(const Operation& op);

}  // namespace junco::formats::onnx
