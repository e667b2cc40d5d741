#include "armnn/src/types.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include "armnn/TypesUtils.hpp"
#include "common/src/any_quantization.hpp"

namespace armnn::detail {
namespace {

using junco::DType;

/// Where two types share a storage, the first stands for it.
constexpr std::pair<DataType, DType> storages[] = {
    {DataType::Float32, DType::f32},   {DataType::Float16, DType::f16},
    {DataType::BFloat16, DType::bf16}, {DataType::QAsymmU8, DType::u8},
    {DataType::QAsymmS8, DType::i8},   {DataType::QSymmS8, DType::i8},
    {DataType::QSymmS16, DType::i16},  {DataType::Signed32, DType::i32},
    {DataType::Signed64, DType::i64},  {DataType::Boolean, DType::boolean},
};
using Storage = std::pair<DataType, DType>;

}  // namespace

junco::Shape to_junco(const TensorShape& shape) {
  if (shape.GetDimensionality() == Dimensionality::Scalar) return {};
  if (shape.GetDimensionality() == Dimensionality::NotSpecified || shape.GetNumDimensions() == 0) {
    return junco::Shape::unranked();
  }
  junco::Shape extents;
  for (unsigned int i = 0; i < shape.GetNumDimensions(); ++i) {
    extents.push_back(shape.GetDimensionSpecificity(i) ? shape[i] : junco::Shape::unknown);
  }
  return extents;
}

junco::Shape shape_in_memory(const TensorShape& shape) {
  return shape == TensorShape() ? junco::Shape{0} : to_junco(shape);
}

TensorShape to_armnn(const junco::Shape& shape) {
  if (!shape.has_rank()) return TensorShape(Dimensionality::NotSpecified);
  std::vector<std::int64_t> extents(shape.begin(), shape.end());
  if (extents.empty()) extents = {1};
  while (extents.size() > MaxNumOfTensorDimensions) {
    extents[1] = std::min(extents[0], extents[1]) < 0 ? -1 : extents[0] * extents[1];
    extents.erase(extents.begin());
  }
  TensorShape sizes(static_cast<unsigned int>(extents.size()), false);
  for (unsigned int i = 0; i < extents.size(); ++i) {
    check(extents[i] <= std::numeric_limits<unsigned int>::max(),
          "a TensorShape cannot hold the extents {}", to_string(shape));
    if (extents[i] >= 0) sizes.SetDimensionSize(i, static_cast<unsigned int>(extents[i]));
  }
  return sizes;
}

DType storage_of(DataType type) {
  const auto* found = std::ranges::find(storages, type, &Storage::first);
  check(found != std::end(storages), "there is no DataType {}", static_cast<int>(type));
  return found->second;
}

junco::Encoding encoding_of(const TensorInfo& info) {
  const DType dtype = storage_of(info.GetDataType());
  if (!info.IsQuantized()) return {dtype};
  if (info.HasMultipleQuantizationScales()) {
    const int axis =
        info.GetQuantizationDim() ? static_cast<int>(info.GetQuantizationDim().value()) : 0;
    std::vector<float> scales = info.GetQuantizationScales();
    // Converters give a channel of zeros the scale 0.
    std::ranges::replace(scales, 0.0F, std::numeric_limits<float>::min());
    std::vector<std::int32_t> offsets(scales.size(), info.GetQuantizationOffset());
    return {dtype, junco::Quantization::per_axis(axis, std::move(scales), std::move(offsets))};
  }
  const float scale = info.GetQuantizationScale();
  return junco::compat::encoding_with(dtype, scale == 0 ? 1 : scale, info.GetQuantizationOffset());
}

junco::TensorType to_junco(const TensorInfo& info) {
  junco::Encoding encoding = encoding_of(info);
  return {encoding.dtype, to_junco(info.GetShape()), std::move(encoding.quantization)};
}

std::optional<TensorInfo> to_armnn(const junco::TensorType& type) {
  const auto* found = std::ranges::find(storages, type.dtype, &Storage::second);
  if (found == std::end(storages)) return {};
  const junco::Quantization& quantization = type.quantization;
  TensorInfo info(to_armnn(type.shape), found->first, quantization.scale(),
                  quantization.zero_point());
  if (quantization.axis()) {
    info.SetQuantizationScales({quantization.scales().begin(), quantization.scales().end()});
    info.SetQuantizationDim(static_cast<unsigned int>(*quantization.axis()));
  }
  return info;
}

}  // namespace armnn::detail
