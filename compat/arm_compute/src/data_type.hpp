#pragma once

#include <optional>
#include <string>

#include "arm_compute/core/TensorInfo.h"
#include "junco/type.hpp"

namespace arm_compute::detail {

/// How the elements are stored. Throws for DataType::UNKNOWN.
junco::DType storage_of(DataType type);
/// The usual name of an encoding.
DataType data_type_of(const junco::Encoding& encoding);

/// Plain unless `type` is quantized. A quantized type with no scale has a scale of 1. Several
/// scales lie along `channel_axis`, and are an error without one.
junco::Encoding encoding_of(DataType type, const QuantizationInfo& quantization,
                            std::optional<int> channel_axis = {});
junco::Encoding encoding_of(const ITensorInfo& info, std::optional<int> channel_axis = {});
/// Whether the scale is negative. `encoding_of` is then that of the elements' inverted bits.
bool is_inverted(const ITensorInfo& info);

/// Such as "(3,2)".
std::string text_of(const TensorShape& shape);

}  // namespace arm_compute::detail
