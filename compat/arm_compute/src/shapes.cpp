// The shapes that products, movements and reductions give.

#include <algorithm>
#include <bitset>

#include "arm_compute/core/utils/misc/ShapeCalculator.h"
#include "arm_compute/detail/movement.h"
#include "common/src/formula.hpp"

namespace arm_compute::misc::shape_calculator {
namespace {

using junco::compat::require;

/// Puts `extents` in the place of `replaced` dimensions, from `first`.
TensorShape spliced(const TensorShape& shape, size_t first, size_t replaced,
                    const std::vector<size_t>& extents) {
  require(first + replaced <= MAX_DIMS, "there is no dimension {}", first);
  std::vector<size_t> all(shape.begin(), shape.begin() + first);
  all.insert(all.end(), extents.begin(), extents.end());
  all.insert(all.end(), shape.begin() + first + replaced, shape.end());
  TensorShape result(1U);
  for (size_t i = 0; i < all.size() && result.total_size() > 0; ++i) {
    if (all[i] != 1) result.set(i, all[i]);
  }
  return result;
}

/// The rows of `a` may span two dimensions, and so may those of the product.
TensorShape product_shape(const ITensorInfo& a, bool is_input_3d, size_t rows, size_t columns,
                          size_t output_depth) {
  std::vector<size_t> matrix = {columns, rows};
  if (output_depth > 0) matrix = {columns, rows / output_depth, output_depth};
  return spliced(a.tensor_shape(), 0, is_input_3d ? 3 : 2, matrix);
}

/// What `Function` makes of an empty output.
template <class Function, class... Settings>
TensorShape shape_configured_by(const TensorShape& shape, const Settings&... settings) {
  Tensor input;
  Tensor output;
  input.allocator()->init(TensorInfo(shape, 1, DataType::U8));
  Function().configure(&input, &output, settings...);
  return output.info()->tensor_shape();
}

}  // namespace

TensorShape compute_mm_shape(const ITensorInfo& a, const ITensorInfo& b, bool are_reshaped,
                             const GEMMReshapeInfo& info) {
  if (are_reshaped) return compute_mm_shape(a, b, info);
  const bool is_3d = info.reinterpret_input_as_3d();
  return product_shape(a, is_3d, a.dimension(1) * (is_3d ? a.dimension(2) : 1), b.dimension(0),
                       info.depth_output_gemm3d());
}

TensorShape compute_mm_shape(const ITensorInfo& a, const ITensorInfo&,
                             const GEMMReshapeInfo& info) {
  return product_shape(a, info.reinterpret_input_as_3d(), info.m(), info.n(),
                       info.depth_output_gemm3d());
}

TensorShape compute_mm_shape(const ITensorInfo& a, const ITensorInfo&, const GEMMKernelInfo& info) {
  return product_shape(a, info.reinterpret_input_as_3d, info.m, info.n, info.depth_output_gemm3d);
}

TensorShape compute_matmul_shape(const TensorShape& lhs, const TensorShape& rhs,
                                 const MatMulKernelInfo& info) {
  return spliced(lhs, 0, 2, {rhs[info.adj_rhs ? 1 : 0], lhs[info.adj_lhs ? 0 : 1]});
}

TensorShape compute_output_stage_shape(const ITensorInfo& input, unsigned int depth,
                                       bool has_batches_on_z) {
  if (depth <= 1) return input.tensor_shape();
  return spliced(input.tensor_shape(), 1, has_batches_on_z ? 1 : 2,
                 {input.dimension(1) / depth, depth});
}

TensorShape compute_rnn_shape(const ITensorInfo* input, unsigned int batches) {
  return spliced(input->tensor_shape(), 1, 1, {batches});
}

TensorShape compute_reductionA_shape(const ITensorInfo& b) {
  return spliced(b.tensor_shape(), 1, 1, {});
}

TensorShape compute_reductionB_shape(const ITensorInfo& a) {
  return spliced(a.tensor_shape(), 0, 1, {});
}

TensorShape compute_reduced_shape(TensorShape shape, unsigned int axis, bool keep_dims) {
  if (keep_dims) return shape.set(axis, 1);
  shape.remove_dimension(axis);
  return shape;
}

TensorShape calculate_reduce_mean_shape(const ITensorInfo* input, const Coordinates& axes,
                                        bool keep_dims) {
  require(input->num_dimensions() > 0, "the input has no shape");
  Coordinates positive = axes;
  convert_negative_axis(positive, static_cast<int>(input->num_dimensions()));
  std::bitset<MAX_DIMS> is_reduced;
  for (size_t i = 0; i < axes.num_dimensions(); ++i) is_reduced.set(positive[i]);
  TensorShape shape = input->tensor_shape();
  for (size_t i = MAX_DIMS; i-- > 0;) {
    if (is_reduced[i] && keep_dims) shape.set(i, 1);
    if (is_reduced[i] && !keep_dims) shape.remove_dimension(i, false);
  }
  return shape;
}

TensorShape compute_permutation_output_shape(const ITensorInfo& input,
                                             const PermutationVector& order) {
  TensorShape shape = input.tensor_shape();
  permute(shape, order);
  return shape;
}

TensorShape compute_transposed_shape(const ITensorInfo& input) {
  return TensorShape(input.tensor_shape())
      .set(0, input.dimension(1), false)
      .set(1, input.dimension(0), false);
}

TensorShape compute_flatten_shape(const ITensorInfo* input) {
  return spliced(input->tensor_shape(), 0, 3, {input->tensor_shape().total_size_lower(3)});
}

TensorShape compute_softmax_shape(const ITensorInfo* input, size_t axis) {
  const TensorShape& shape = input->tensor_shape();
  return {shape.total_size_lower(axis), axis < MAX_DIMS ? shape.total_size_upper(axis) : 1};
}

TensorShape compute_strided_slice_shape(const ITensorInfo& input, const Coordinates& starts,
                                        const Coordinates& ends, const Coordinates& strides,
                                        int32_t begin_mask, int32_t end_mask, int32_t shrink_mask) {
  return shape_configured_by<NEStridedSlice>(input.tensor_shape(), starts, ends, strides,
                                             begin_mask, end_mask, shrink_mask);
}

TensorShape compute_slice_shape(const TensorShape& input, const Coordinates& starts,
                                const Coordinates& ends) {
  return shape_configured_by<NESlice>(input, starts, ends);
}

TensorShape compute_split_shape(const ITensorInfo* input, unsigned int axis, unsigned int parts) {
  if (axis >= MAX_DIMS || parts == 0 || input->dimension(axis) % parts != 0) return {};
  TensorShape shape = input->tensor_shape();
  shape[axis] /= parts;  // keeps the rank, even for an outermost 1
  return shape;
}

TensorShape compute_padded_shape(const TensorShape& input, const PaddingList& padding) {
  std::vector<size_t> extents;
  for (const auto& [before, after] : padding) {
    extents.push_back(before + input[extents.size()] + after);
  }
  return spliced(input, 0, extents.size(), extents);
}

TensorShape compute_tiled_shape(const TensorShape& input, const Multiples& multiples) {
  std::vector<size_t> extents;
  for (const uint32_t multiple : multiples) extents.push_back(input[extents.size()] * multiple);
  return spliced(input, 0, extents.size(), extents);
}

TensorShape compute_stack_shape(const ITensorInfo& input, unsigned int axis, unsigned int count) {
  return spliced(input.tensor_shape(), axis, 0, {count});
}

TensorShape calculate_unstack_shape(TensorShape input, unsigned int axis) {
  return compute_reduced_shape(input, axis, false);
}

TensorShape compute_gather_shape(const TensorShape& input, const TensorShape& indices,
                                 uint32_t axis) {
  return spliced(input, axis, 1, {indices.begin(), indices.begin() + indices.num_dimensions()});
}

}  // namespace arm_compute::misc::shape_calculator
