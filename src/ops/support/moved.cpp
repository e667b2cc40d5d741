#include "ops/support/moved.hpp"

#include "core/check.hpp"

namespace junco::ops {

TensorType moved_type(const TensorType& x, const Shape& shape, std::optional<int> scale_axis) {
  const Quantization& quantization = x.quantization;
  const std::optional<int> axis = quantization.axis();
  if (!axis) return {x.dtype, shape, quantization};
  check<Unsupported>(quantization.block_size() == 0,
                     "a tensor with a scale for each block must be dequantized first");
  if (!scale_axis) {
    fail<Unsupported>("the scales along axis {} of {} have no known axis in the result {}", *axis,
                      x.shape, shape);
  }
  const auto scales = quantization.scales();
  const auto zero_points = quantization.zero_points();
  return {x.dtype, shape,
          Quantization::per_axis(*scale_axis, {scales.begin(), scales.end()},
                                 {zero_points.begin(), zero_points.end()})};
}

}  // namespace junco::ops
