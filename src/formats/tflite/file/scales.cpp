#include "formats/tflite/file/scales.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/dtype.hpp"
#include "core/half.hpp"

namespace junco::formats::tflite {
namespace {

float scale_at(const Tensor& scales, std::int64_t index) {
  if (scales.dtype() == DType::f16) return to_float(scales.values<Float16>()[index]);
  if (scales.dtype() == DType::bf16) return to_float(scales.values<BFloat16>()[index]);
  return scales.values<float>()[index];
}

std::int32_t zero_point_at(const Tensor& zero_points, std::int64_t index) {
  return visit_dtype(zero_points.dtype(), [&]<class T>(T) -> std::int32_t {
    if constexpr (is_integer(dtype_of<T>())) {
      const auto wide = +zero_points.values<T>()[index];
      check(std::in_range<std::int32_t>(wide), "zero point {} is out of range", wide);
      return static_cast<std::int32_t>(wide);
    }
    fail<Unsupported>("zero points of {} are not supported", zero_points.dtype());
  });
}

}  // namespace

Shape block_shape_of(const schema::BlockwiseQuantization& blocks, int rank) {
  check(rank > 0, "a scalar cannot be quantized in blocks");
  const auto stored = items(blocks.block_shape());
  std::vector<std::int64_t> extents(stored.begin(), stored.end());
  if (extents.empty()) {
    extents.assign(rank - 1, 1);
    extents.push_back(blocks.block_size());
  }
  check(std::ssize(extents) == rank, "blocks have {} axes, and the tensor {}", extents.size(),
        rank);
  for (const std::int64_t extent : extents) {
    check(extent > 0, "block size {} is not positive", extent);
  }
  return Shape(extents);
}

std::vector<float> normal_scales(std::vector<float> scales) {
  for (float& scale : scales) {
    if (scale >= 0) scale = std::max(scale, std::numeric_limits<float>::min());
  }
  return scales;
}

Quantization blockwise_quantization(const schema::BlockwiseQuantization& blocks, const Shape& shape,
                                    const Tensor& scales, const Tensor& zero_points) {
  Shape block = block_shape_of(blocks, shape.rank());
  Shape grid;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    grid.push_back(ceil_div(shape[axis], block[axis]));
  }
  for (const Tensor& given : {scales, zero_points}) {
    check(!given || given.elements() == grid.elements(),
          "blocks of {} in shape {} need {} scales or zero points, but have {}", block, shape,
          grid.elements(), given.elements());
  }

  // A Quantization has blocks along one axis, so along the others the scales are repeated.
  const auto long_axis = static_cast<int>(std::ranges::max_element(block) - block.begin());
  const std::int64_t block_size = std::exchange(block[long_axis], 1);
  Shape layout = shape;
  layout[long_axis] = grid[long_axis];
  std::vector<float> all_scales(layout.elements());
  std::vector<std::int32_t> all_zero_points(all_scales.size());
  for (std::int64_t i = 0; i < std::ssize(all_scales); ++i) {
    std::int64_t source = 0;
    std::int64_t rest = i;
    std::int64_t stride = 1;
    for (int axis = shape.rank() - 1; axis >= 0; --axis) {
      source += rest % layout[axis] / block[axis] * stride;
      rest /= layout[axis];
      stride *= grid[axis];
    }
    all_scales[i] = scale_at(scales, source);
    if (zero_points) all_zero_points[i] = zero_point_at(zero_points, source);
  }
  return Quantization::per_block(long_axis, block_size, normal_scales(std::move(all_scales)),
                                 std::move(all_zero_points));
}

}  // namespace junco::formats::tflite
