#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "arm_compute/core/Helpers.h"
#include "arm_compute/core/KernelDescriptors.h"

// The shapes of the functions' outputs. Arguments that make no shape throw std::runtime_error.

namespace arm_compute {
namespace misc {
namespace shape_calculator {

// Convolutions and pooling.

TensorShape compute_deep_convolution_shape(const TensorShape& input, DataLayout layout,
                                           const TensorShape& weights, const PadStrideInfo& window);
TensorShape compute_deep_convolution_shape(const ITensorInfo& input, const ITensorInfo& weights,
                                           const PadStrideInfo& window);
TensorShape compute_depthwise_convolution_shape(const ITensorInfo& input,
                                                const ITensorInfo& weights,
                                                const ConvolutionInfo& info);
TensorShape compute_conv3d_shape(const TensorShape& input, const TensorShape& weights,
                                 const Conv3dInfo& info);
/// `plane` is what `deconvolution_output_dimensions` gives.
TensorShape compute_deconvolution_output_shape(const std::pair<unsigned int, unsigned int>& plane,
                                               const ITensorInfo& input,
                                               const ITensorInfo& weights);
/// A deconvolution is a convolution of its input, spread out by the strides and padded by this
/// much.
std::pair<int32_t, int32_t> compute_deconvolution_padding(const ITensorInfo& input,
                                                          const ITensorInfo& weights,
                                                          int32_t stride_x, int32_t stride_y,
                                                          std::pair<uint32_t, uint32_t> plane);
/// The shape of that input.
TensorShape compute_deconvolution_upsampled_shape(
    const ITensorInfo& input, const ITensorInfo& weights, unsigned int stride_x,
    unsigned int stride_y, const std::pair<unsigned int, unsigned int>& plane, uint32_t& pad_x,
    uint32_t& pad_y);
TensorShape compute_pool_shape(const ITensorInfo& input, const PoolingLayerInfo& info);
TensorShape compute_pool3d_shape(const TensorShape& input, const Pooling3dLayerInfo& info);
TensorShape compute_unpool_shape(const ITensorInfo& input, const PoolingLayerInfo& info);

// Other functions of images.

TensorShape compute_upsample_shape(const ITensorInfo& input, const Size2D& factors);
TensorShape compute_reorg_output_shape(const ITensorInfo& input, int32_t stride);
TensorShape compute_space_to_depth_shape(const ITensorInfo* input, int32_t block);
TensorShape compute_depth_to_space_shape(const TensorShape& input, DataLayout layout, int block);
TensorShape compute_space_to_batch_shape(const ITensorInfo* input, int block_x, int block_y,
                                         const Size2D& before, const Size2D& after);
TensorShape compute_batch_to_space_shape(DataLayout layout, const TensorShape& input, int block_x,
                                         int block_y, const CropInfo& crop = {});
TensorShape compute_vector_to_tensor_output_shape(const TensorShape& input, size_t width,
                                                  size_t height, const DataLayout& layout);
TensorShape compute_roi_align_shape(const ITensorInfo& input, const ITensorInfo& regions,
                                    const ROIPoolingLayerInfo& info);
TensorShape compute_prior_box_shape(const ITensorInfo& input, const PriorBoxLayerInfo& info);

// Products of matrices.

/// Takes the rows and columns from `info` if the factors are reshaped, and else from them.
TensorShape compute_mm_shape(const ITensorInfo& a, const ITensorInfo& b, bool are_reshaped,
                             const GEMMReshapeInfo& info);
TensorShape compute_mm_shape(const ITensorInfo& a, const ITensorInfo& b,
                             const GEMMReshapeInfo& info);
TensorShape compute_mm_shape(const ITensorInfo& a, const ITensorInfo& b,
                             const GEMMKernelInfo& info);
TensorShape compute_matmul_shape(const TensorShape& lhs, const TensorShape& rhs,
                                 const MatMulKernelInfo& info);
TensorShape compute_output_stage_shape(const ITensorInfo& input, unsigned int depth = 1,
                                       bool has_batches_on_z = false);
TensorShape compute_rnn_shape(const ITensorInfo* input, unsigned int batches);
/// The sums of the columns of `b`, and of the rows of `a`.
TensorShape compute_reductionA_shape(const ITensorInfo& b);
TensorShape compute_reductionB_shape(const ITensorInfo& a);

// Movement and reduction.

TensorShape compute_reduced_shape(TensorShape shape, unsigned int axis, bool keep_dims = true);
TensorShape calculate_reduce_mean_shape(const ITensorInfo* input, const Coordinates& axes,
                                        bool keep_dims);
TensorShape compute_permutation_output_shape(const ITensorInfo& input,
                                             const PermutationVector& order);
TensorShape compute_transposed_shape(const ITensorInfo& input);
TensorShape compute_flatten_shape(const ITensorInfo* input);
/// A matrix, whose rows are the dimensions below `axis`.
TensorShape compute_softmax_shape(const ITensorInfo* input, size_t axis = 1);
TensorShape compute_strided_slice_shape(const ITensorInfo& input, const Coordinates& starts,
                                        const Coordinates& ends, const Coordinates& strides,
                                        int32_t begin_mask, int32_t end_mask, int32_t shrink_mask);
TensorShape compute_slice_shape(const TensorShape& input, const Coordinates& starts,
                                const Coordinates& ends);
/// Empty unless the parts are equal.
TensorShape compute_split_shape(const ITensorInfo* input, unsigned int axis, unsigned int parts);
TensorShape compute_padded_shape(const TensorShape& input, const PaddingList& padding);
TensorShape compute_tiled_shape(const TensorShape& input, const Multiples& multiples);
TensorShape compute_stack_shape(const ITensorInfo& input, unsigned int axis, unsigned int count);
TensorShape calculate_unstack_shape(TensorShape input, unsigned int axis);
TensorShape compute_gather_shape(const TensorShape& input, const TensorShape& indices,
                                 uint32_t axis);

inline TensorShape extract_shape(const TensorShape* shape) { return *shape; }
inline TensorShape extract_shape(const ITensorInfo* info) { return info->tensor_shape(); }
inline TensorShape extract_shape(const ITensor* tensor) { return extract_shape(tensor->info()); }

/// Of shapes, descriptions or tensors.
template <class T>
TensorShape calculate_concatenate_shape(const std::vector<T*>& inputs, size_t axis) {
  TensorShape joined;
  for (const T* input : inputs) {
    ARM_COMPUTE_ERROR_ON_NULLPTR(input);
    TensorShape shape = extract_shape(input);
    shape.set(axis, shape[axis] + joined[axis]);
    for (size_t i = 0; i < MAX_DIMS && joined.total_size() > 0; ++i) {
      ARM_COMPUTE_ERROR_ON_MSG_VAR(i != axis && shape[i] != joined[i],
                                   "the inputs differ in dimension %zu", i);
    }
    joined = shape;
  }
  return joined;
}

}  // namespace shape_calculator
}  // namespace misc
}  // namespace arm_compute
