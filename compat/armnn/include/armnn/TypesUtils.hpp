#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <ostream>
#include <set>
#include <type_traits>

#include "armnn/Tensor.hpp"
#include "armnn/Types.hpp"

namespace armnn {
namespace detail {

template <class Enum>
constexpr const char* name_of(Enum value, std::initializer_list<const char*> names) {
  const auto index = static_cast<std::size_t>(value);
  return index < names.size() ? names.begin()[index] : "Unknown";
}

}  // namespace detail

constexpr const char* GetStatusAsCString(Status value) {
  return detail::name_of(value, {"Status::Success", "Status::Failure"});
}
constexpr const char* GetActivationFunctionAsCString(ActivationFunction value) {
  return detail::name_of(value, {"Sigmoid", "TanH", "Linear", "ReLu", "BoundedReLu", "SoftReLu",
                                 "LeakyReLu", "Abs", "Sqrt", "Square", "Elu", "HardSwish", "Gelu"});
}
constexpr const char* GetArgMinMaxFunctionAsCString(ArgMinMaxFunction value) {
  return detail::name_of(value, {"Min", "Max"});
}
constexpr const char* GetBinaryOperationAsCString(BinaryOperation value) {
  return detail::name_of(
      value, {"Add", "Div", "Maximum", "Minimum", "Mul", "Sub", "SqDiff", "Power", "FloorDiv"});
}
constexpr const char* GetComparisonOperationAsCString(ComparisonOperation value) {
  return detail::name_of(value,
                         {"Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "NotEqual"});
}
constexpr const char* GetLogicalBinaryOperationAsCString(LogicalBinaryOperation value) {
  return detail::name_of(value, {"LogicalAnd", "LogicalOr"});
}
constexpr const char* GetUnaryOperationAsCString(UnaryOperation value) {
  return detail::name_of(
      value, {"Abs", "Exp", "Sqrt", "Rsqrt", "Neg", "LogicalNot", "Log", "Sin", "Ceil"});
}
constexpr const char* GetReduceOperationAsCString(ReduceOperation value) {
  return detail::name_of(value, {"Sum", "Max", "Mean", "Min", "Prod"});
}
constexpr const char* GetPoolingAlgorithmAsCString(PoolingAlgorithm value) {
  return detail::name_of(value, {"Max", "Average", "L2"});
}
constexpr const char* GetPaddingMethodAsCString(PaddingMethod value) {
  return detail::name_of(value, {"IgnoreValue", "Exclude"});
}
constexpr const char* GetOutputShapeRoundingAsCString(OutputShapeRounding value) {
  return detail::name_of(value, {"Floor", "Ceiling"});
}
constexpr const char* GetPaddingModeAsCString(PaddingMode value) {
  return detail::name_of(value, {"Constant", "Reflect", "Symmetric"});
}
constexpr const char* GetResizeMethodAsCString(ResizeMethod value) {
  return detail::name_of(value, {"Bilinear", "NearestNeighbour"});
}
constexpr const char* GetNormalizationAlgorithmChannelAsCString(
    NormalizationAlgorithmChannel value) {
  return detail::name_of(value, {"Across", "Within"});
}
constexpr const char* GetNormalizationAlgorithmMethodAsCString(NormalizationAlgorithmMethod value) {
  return detail::name_of(value, {"LocalBrightness", "LocalContrast"});
}
constexpr const char* GetFusedTypeAsCString(FusedKernelType value) {
  return detail::name_of(value, {"AddMulAdd"});
}
constexpr const char* GetMemBlockStrategyTypeName(MemBlockStrategyType value) {
  return detail::name_of(value, {"SingleAxisPacking", "MultiAxisPacking"});
}
constexpr const char* GetDataLayoutName(DataLayout value) {
  return detail::name_of(value, {"Unknown", "NCHW", "NHWC", "NDHWC", "NCDHW"});
}
constexpr const char* GetDataTypeName(DataType value) {
  return detail::name_of(value, {"Float16", "Float32", "QAsymmU8", "Signed32", "Boolean", "QSymm16",
                                 "QSymmS8", "QAsymmS8", "BFloat16", "Signed64"});
}

constexpr unsigned int GetDataTypeSize(DataType type) {
  switch (type) {
    case DataType::Signed64: return 8;
    case DataType::Float32:
    case DataType::Signed32: return 4;
    case DataType::Float16:
    case DataType::BFloat16:
    case DataType::QSymmS16: return 2;
    default: return 1;
  }
}

constexpr bool IsQuantized8BitType(DataType type) {
  return type == DataType::QAsymmU8 || type == DataType::QAsymmS8 || type == DataType::QSymmS8;
}
constexpr bool IsQuantizedType(DataType type) {
  return IsQuantized8BitType(type) || type == DataType::QSymmS16;
}
template <class T>
constexpr bool IsQuantizedType() {
  return std::is_integral<T>::value;
}

template <unsigned int size>
constexpr bool StrEqual(const char* text, const char (&literal)[size]) {
  unsigned int same = 0;
  while (same < size && text[same] == literal[same]) ++same;
  return same == size;
}

/// `Compute::Undefined` for a name that is none of the three.
Compute ParseComputeDevice(const char* name);

std::ostream& operator<<(std::ostream& stream, Status status);
std::ostream& operator<<(std::ostream& stream, const TensorShape& shape);

/// `round(value / scale) + offset`, with halves away from zero, saturated. `Stored` is an integer
/// of 8 to 64 bits. Throws InvalidArgumentException if the quotient is NaN.
template <class Stored>
Stored Quantize(float value, float scale, std::int32_t offset);

template <class Stored>
float Dequantize(Stored value, float scale, std::int32_t offset) {
  return static_cast<float>(static_cast<std::int64_t>(value) - offset) * scale;
}

/// Throws InvalidArgumentException unless the info has that type.
void VerifyTensorInfoDataType(const TensorInfo& info, DataType type);

}  // namespace armnn
