#include <algorithm>
#include <cstring>

#include "armnn/backends/ITensorHandle.hpp"
#include "armnn/src/types.hpp"
#include "armnnUtils/FloatingPointConverter.hpp"
#include "armnnUtils/TensorUtils.hpp"
#include "junco/function.hpp"

namespace armnnUtils {
namespace {

using armnn::DataLayout;
using armnn::TensorInfo;
using armnn::TensorShape;
using armnn::detail::check;
using Extents = std::vector<unsigned int>;

Extents extents_of(const TensorShape& shape) {
  Extents extents(shape.GetNumDimensions());
  for (unsigned int axis = 0; axis < extents.size(); ++axis) extents[axis] = shape[axis];
  return extents;
}

TensorShape shape_of(const Extents& extents) {
  return {static_cast<unsigned int>(extents.size()), extents.data()};
}

/// From extents that have the channels second.
TensorShape in_layout(Extents extents, DataLayout layout) {
  const bool has_depth = layout == DataLayout::NDHWC || layout == DataLayout::NCDHW;
  check(extents.size() == (has_depth ? 5 : 4), "the layout {} does not have {} dimensions",
        GetDataLayoutName(layout), extents.size());
  if (layout == DataLayout::NHWC || layout == DataLayout::NDHWC)
    std::rotate(extents.begin() + 1, extents.begin() + 2, extents.end());
  return shape_of(extents);
}

/// Either buffer may be misaligned.
void cast_elements(const void* from, junco::DType from_type, std::size_t count, void* to,
                   junco::DType to_type) {
  if (count == 0) return;
  check(from != nullptr && to != nullptr, "a buffer to convert is null");
  const junco::Tensor source({from_type, {static_cast<std::int64_t>(count)}});
  std::memcpy(source.mutable_data(), from, source.bytes());
  const junco::Tensor result = junco::apply(junco::Cast{to_type}, {source});
  std::memcpy(to, result.data(), result.bytes());
}

}  // namespace

TensorShape GetTensorShape(unsigned int batches, unsigned int channels, unsigned int height,
                           unsigned int width, DataLayout layout) {
  return in_layout({batches, channels, height, width}, layout);
}

TensorInfo GetTensorInfo(unsigned int batches, unsigned int channels, unsigned int height,
                         unsigned int width, DataLayout layout, armnn::DataType type) {
  return {GetTensorShape(batches, channels, height, width, layout), type};
}

TensorInfo GetTensorInfo(unsigned int batches, unsigned int channels, unsigned int depth,
                         unsigned int height, unsigned int width, DataLayout layout,
                         armnn::DataType type) {
  return {in_layout({batches, channels, depth, height, width}, layout), type};
}

std::pair<float, float> FindMinMax(armnn::ITensorHandle* tensor) {
  const unsigned int count = tensor != nullptr ? tensor->GetShape().GetNumElements() : 0;
  check(count > 0, "FindMinMax: the tensor is null or empty");
  const auto [least, most] =
      std::ranges::minmax(std::span(static_cast<const float*>(tensor->Map()), count));
  tensor->Unmap();
  return {least, most};
}

TensorShape ReduceDims(const TensorShape& shape, unsigned int rank) {
  Extents extents = extents_of(shape);
  if (extents.size() <= rank) return shape;
  while (extents.size() > rank && extents[0] == 1) extents.erase(extents.begin());
  return shape_of(extents);
}

TensorInfo ReduceDims(const TensorInfo& info, unsigned int rank) {
  TensorInfo reduced = info;
  reduced.SetShape(ReduceDims(info.GetShape(), rank));
  return reduced;
}

TensorShape ExpandDims(const TensorShape& shape, int axis) {
  Extents extents = extents_of(shape);
  extents.insert(extents.begin() + GetUnsignedAxis(shape.GetNumDimensions() + 1, axis), 1);
  return shape_of(extents);
}

TensorShape ExpandDimsToRank(const TensorShape& shape, unsigned int rank) {
  return shape.GetNumDimensions() < rank ? ExpandDimsToRank(ExpandDims(shape, 0), rank) : shape;
}

Extents SqueezeDims(const TensorShape& shape) {
  Extents extents = extents_of(shape);
  std::erase(extents, 1U);
  return extents;
}

unsigned int GetNumElementsBetween(const TensorShape& shape, unsigned int first, unsigned int end) {
  check(first <= end && end <= shape.GetNumDimensions(),
        "a shape of {} dimensions has no axes from {} up to {}", shape.GetNumDimensions(), first,
        end);
  return first == end ? 1 : shape[first] * GetNumElementsBetween(shape, first + 1, end);
}

unsigned int GetNumElementsAfter(const TensorShape& shape, unsigned int axis) {
  const unsigned int rank = shape.GetNumDimensions();
  check(axis < rank, "a shape of {} dimensions has no axis {}", rank, axis);
  return GetNumElementsBetween(shape, axis + 1, rank);
}

unsigned int GetUnsignedAxis(unsigned int rank, int axis) {
  const std::int64_t position = axis < 0 ? std::int64_t{rank} + axis : axis;
  check(position >= 0 && position < rank, "a shape of {} dimensions has no axis {}", rank, axis);
  return static_cast<unsigned int>(position);
}

std::pair<unsigned int, std::vector<float>> GetPerAxisParams(const TensorInfo& info) {
  check(info.GetQuantizationDim().has_value(), "the {} tensor has no axis of scales",
        GetDataTypeName(info.GetDataType()));
  return {GetNumElementsAfter(info.GetShape(), info.GetQuantizationDim().value()),
          info.GetQuantizationScales()};
}

std::unique_ptr<float[]> detail::dequantized(const void* bytes, std::size_t count,
                                             const TensorInfo& info) {
  const armnn::DataType type = info.GetDataType();
  check(IsQuantizedType(type) || type == armnn::DataType::Signed32 ||
            type == armnn::DataType::Signed64,
        "ToFloatArray takes integers, not {}", GetDataTypeName(type));
  check(count == info.GetNumBytes(), "ToFloatArray: the tensor needs {} bytes, but there are {}",
        info.GetNumBytes(), count);
  const auto [run, scales] = info.HasPerAxisQuantization()
                                 ? GetPerAxisParams(info)
                                 : std::pair(1U, std::vector{info.GetQuantizationScale()});
  std::vector<std::int64_t> stored(info.GetNumElements());
  cast_elements(bytes, armnn::detail::storage_of(type), stored.size(), stored.data(),
                junco::DType::i64);
  auto reals = std::make_unique<float[]>(stored.size());
  for (std::size_t i = 0; i < stored.size(); ++i) {
    reals[i] =
        armnn::Dequantize(stored[i], scales[i / run % scales.size()], info.GetQuantizationOffset());
  }
  return reals;
}

void FloatingPointConverter::ConvertFloat32To16(const float* from, std::size_t count, void* to) {
  cast_elements(from, junco::DType::f32, count, to, junco::DType::f16);
}

void FloatingPointConverter::ConvertFloat16To32(const void* from, std::size_t count, float* to) {
  cast_elements(from, junco::DType::f16, count, to, junco::DType::f32);
}

void FloatingPointConverter::ConvertFloat32ToBFloat16(const float* from, std::size_t count,
                                                      void* to) {
  cast_elements(from, junco::DType::f32, count, to, junco::DType::bf16);
}

void FloatingPointConverter::ConvertBFloat16ToFloat32(const void* from, std::size_t count,
                                                      float* to) {
  cast_elements(from, junco::DType::bf16, count, to, junco::DType::f32);
}

}  // namespace armnnUtils
