#include "formats/tflite/tensors.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

#include "core/dtype.hpp"
#include "core/type.hpp"
#include "formats/common.hpp"

namespace junco::formats::tflite {
namespace {

DType dtype_of(schema::TensorType type) {
  using enum schema::TensorType;
  switch (type) {
    case FLOAT32: return DType::f32;
    case FLOAT16: return DType::f16;
    case BFLOAT16: return DType::bf16;
    case FLOAT64: return DType::f64;
    case INT8: return DType::i8;
    case UINT8: return DType::u8;
    case INT16: return DType::i16;
    case UINT16: return DType::u16;
    case INT32: return DType::i32;
    case UINT32: return DType::u32;
    case INT64: return DType::i64;
    case UINT64: return DType::u64;
    case BOOL: return DType::boolean;
    default:
      fail<Unsupported>("type {} is not supported", name_of(type, schema::EnumNameTensorType));
  }
}

Shape shape_of(std::span<const std::int32_t> extents, std::int64_t lowest) {
  Shape shape;
  for (const std::int32_t extent : extents) {
    check(extent >= lowest, "extent {} is negative", extent);
    shape.push_back(extent);
  }
  return shape;
}

std::vector<std::int32_t> zero_points_of(const schema::Quantization& quantization) {
  std::vector<std::int32_t> zero_points;
  for (std::int64_t i = 0; i < count(quantization.zero_points()); ++i) {
    std::int64_t wide = 0;  // copied, since the vector may be aligned to 4 bytes only
    std::memcpy(&wide, quantization.zero_points()->Data() + i * sizeof wide, sizeof wide);
    check(std::in_range<std::int32_t>(wide), "zero point {} is out of range", wide);
    zero_points.push_back(static_cast<std::int32_t>(wide));
  }
  return zero_points;
}

/// Converters give a channel of zeros a scale that is zero or subnormal. The smallest normal number
/// means the same.
std::vector<float> normal_scales(std::span<const float> scales) {
  std::vector<float> normal(scales.begin(), scales.end());
  for (float& scale : normal) {
    if (scale >= 0) scale = std::max(scale, std::numeric_limits<float>::min());
  }
  return normal;
}

Quantization quantization_of(const schema::Quantization* quantization, const TensorType& type) {
  if (!quantization || !is_integer(type.dtype)) return {};
  check<Unsupported>(quantization->details_type() == 0,
                     "custom, blockwise and multi-axis quantization are not supported");
  const auto stored = items(quantization->scales());
  if (stored.empty() || (stored.size() == 1 && stored[0] == 0)) return {};

  std::vector<float> scales = normal_scales(stored);
  std::vector<std::int32_t> zero_points = zero_points_of(*quantization);
  if (zero_points.size() <= 1) {
    zero_points = std::vector(scales.size(), zero_points.empty() ? 0 : zero_points[0]);
  }
  check(zero_points.size() == scales.size(), "quantization has {} scales but {} zero points",
        scales.size(), zero_points.size());
  if (scales.size() == 1) return {scales[0], zero_points[0]};
  // Older converters gave a bias the axis of its weights.
  const int axis = type.shape.rank() == 1 ? 0 : quantization->axis();
  return Quantization::per_axis(axis, std::move(scales), std::move(zero_points));
}

/// The dtype and the stored shape.
TensorType plain_type(const schema::Tensor& tensor) {
  check<Unsupported>(!tensor.sparsity(), "sparse tensors are not supported");
  check<Unsupported>(tensor.external_buffer() == 0, "weights in another file are not supported");
  return {dtype_of(tensor.type()), shape_of(items(tensor.shape()), 0)};
}

}  // namespace

TensorType declared_type(const schema::Tensor& tensor) {
  TensorType type = plain_type(tensor);
  if (const auto signature = items(tensor.shape_signature()); !signature.empty()) {
    type.shape = shape_of(signature, Shape::unknown);
  }
  type.quantization = quantization_of(tensor.quantization(), type);
  validate(type);
  return type;
}

bool is_constant(const File& file, const schema::Tensor& tensor) {
  const auto extents = items(tensor.shape());
  return !file.buffer(tensor.buffer()).empty() || tensor.external_buffer() != 0 ||
         std::ranges::find(extents, 0) != extents.end();
}

Tensor read_constant(const File& file, const schema::Tensor& tensor) {
  TensorType type = plain_type(tensor);
  // A wider constant is a list of indices, or a bias, whose scale its operator implies.
  if (size_of(type.dtype) <= 2) type.quantization = quantization_of(tensor.quantization(), type);
  return tensor_from(std::move(type), file.buffer(tensor.buffer()), file.owner());
}

}  // namespace junco::formats::tflite
