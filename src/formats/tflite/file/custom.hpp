#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "junco/ops/custom.hpp"

namespace junco::formats::tflite {

/// A custom operator's options: the bytes as "custom_options", and, if they are a sound FlexBuffer
/// map, each of its entries that is a number, a list of numbers, text or bytes.
std::vector<Attribute> custom_attributes(std::span<const std::uint8_t> options);

}  // namespace junco::formats::tflite
