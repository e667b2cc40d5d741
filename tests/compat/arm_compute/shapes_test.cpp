#include "arm_compute/core/utils/misc/ShapeCalculator.h"
#include "compat/arm_compute/values.hpp"

namespace arm_compute::test {
namespace {

using namespace misc::shape_calculator;

/// An image's description, in a layout.
TensorInfo laid_out(const Place& extents, DataLayout layout) {
  return *image(extents, layout).info();
}

TEST(ShapeCalculators, OfImagesFollowTheLayout) {
  for_layouts([](DataLayout layout) {
    const auto shape = [&](const Place& extents) {
      return laid_out(extents, layout).tensor_shape();
    };
    const TensorInfo x = laid_out({2, 8, 6, 10}, layout);
    const TensorInfo weights = laid_out({5, 8, 3, 2}, layout);
    const PadStrideInfo window(2, 1, 1, 0);
    EXPECT_EQ(compute_deep_convolution_shape(x, weights, window), shape({2, 5, 4, 6}));
    EXPECT_EQ(compute_depthwise_convolution_shape(x, weights, {window, 3, {}, {1, 2}}),
              shape({2, 24, 2, 6}));
    EXPECT_EQ(compute_pool_shape(x, PoolingLayerInfo(PoolingType::MAX, layout)),
              shape({2, 8, 1, 1}));
    const PoolingLayerInfo pooling(PoolingType::MAX, 3, layout,
                                   {2, 2, 0, 0, DimensionRoundingType::CEIL});
    EXPECT_EQ(compute_pool_shape(x, pooling), shape({2, 8, 3, 5}));
    EXPECT_EQ(compute_unpool_shape(x, pooling), shape({2, 8, 13, 21}));

    const auto plane = deconvolution_output_dimensions(10, 6, 2, 3, window);
    EXPECT_EQ(compute_deconvolution_output_shape(plane, x, weights), shape({2, 5, 8, 18}));
    uint32_t pad_x = 0, pad_y = 0;
    EXPECT_EQ(compute_deconvolution_upsampled_shape(x, weights, 2, 1, plane, pad_x, pad_y),
              shape({2, 8, 10, 19}));
    EXPECT_EQ(std::pair(pad_x, pad_y), std::pair(0U, 4U));

    EXPECT_EQ(compute_upsample_shape(x, {2, 3}), shape({2, 8, 18, 20}));
    EXPECT_EQ(compute_reorg_output_shape(x, 2), shape({2, 32, 3, 5}));
    EXPECT_EQ(compute_depth_to_space_shape(x.tensor_shape(), layout, 2), shape({2, 2, 12, 20}));
    EXPECT_EQ(compute_space_to_batch_shape(&x, 4, 3, {1, 0}, {1, 0}), shape({24, 8, 2, 3}));
    EXPECT_EQ(compute_batch_to_space_shape(layout, x.tensor_shape(), 2, 1, {1, 2, 0, 1}),
              shape({1, 8, 5, 17}));
    EXPECT_EQ(compute_roi_align_shape(x, info_of({5U, 7U}), {3, 4, 1}), shape({7, 8, 4, 3}));

    const PadStrideInfo same =
        calculate_same_pad(x.tensor_shape(), weights.tensor_shape(), {1, 2}, layout);
    EXPECT_EQ((std::array{same.pad_left(), same.pad_right(), same.pad_top(), same.pad_bottom()}),
              (std::array{0U, 1U, 0U, 1U}));
  });
}

TEST(ShapeCalculators, OfVolumes) {
  const TensorShape x(3U, 9U, 8U, 7U, 2U);
  EXPECT_EQ(compute_pool3d_shape(
                x, Pooling3dLayerInfo(PoolingType::AVG, Size3D(3, 2, 1), Size3D(2, 2, 3))),
            TensorShape(3U, 4U, 4U, 3U, 2U));
  Conv3dInfo info;
  info.dilation = {2, 1, 1};
  EXPECT_EQ(compute_conv3d_shape(x, {4U, 3U, 3U, 2U, 7U}, info), TensorShape(4U, 5U, 7U, 1U, 2U));
}

TEST(ShapeCalculators, OfProducts) {
  const TensorInfo a = info_of({4U, 6U, 2U}), b = info_of({5U, 4U});
  EXPECT_EQ(compute_mm_shape(a, b, false, {}), TensorShape(5U, 6U, 2U));
  EXPECT_EQ(compute_mm_shape(a, b, false, GEMMReshapeInfo(12, 5, 4, 1, 1, 3, true)),
            TensorShape(5U, 4U, 3U));
  EXPECT_EQ(compute_matmul_shape(a.tensor_shape(), {6U, 7U, 2U}, {true, true}),
            TensorShape(7U, 4U, 2U));
  EXPECT_EQ(compute_output_stage_shape(a, 3, true), TensorShape(4U, 2U, 3U, 2U));
  EXPECT_EQ(compute_rnn_shape(&b, 9), TensorShape(5U, 9U));
  EXPECT_EQ(compute_reductionA_shape(b), TensorShape(5U));
  EXPECT_EQ(compute_reductionB_shape(a), TensorShape(6U, 2U));
}

TEST(ShapeCalculators, OfMovements) {
  const TensorShape shape(4U, 6U, 2U, 3U);
  const TensorInfo x = info_of(shape);
  EXPECT_EQ(calculate_reduce_mean_shape(&x, Coordinates(0, -2), false), TensorShape(6U, 3U));
  EXPECT_EQ(compute_permutation_output_shape(x, PermutationVector(2U, 0U, 1U)),
            TensorShape(2U, 4U, 6U, 3U));
  EXPECT_EQ(compute_transposed_shape(x), TensorShape(6U, 4U, 2U, 3U));
  EXPECT_EQ(compute_flatten_shape(&x), TensorShape(48U, 3U));
  EXPECT_EQ(compute_softmax_shape(&x, 2), TensorShape(24U, 6U));
  EXPECT_EQ(compute_slice_shape(shape, Coordinates(1, 2), Coordinates(3, -1)),
            TensorShape(2U, 4U, 2U, 3U));
  EXPECT_EQ(compute_strided_slice_shape(x, Coordinates(0, 1), Coordinates(4, 6), Coordinates(3, 2),
                                        0, 0, 0),
            TensorShape(2U, 3U, 2U, 3U));
  EXPECT_EQ(compute_split_shape(&x, 1, 3), TensorShape(4U, 2U, 2U, 3U));
  EXPECT_EQ(compute_split_shape(&x, 1, 4).total_size(), 0U);
  EXPECT_EQ(compute_padded_shape(shape, {{1, 2}, {0, 1}}), TensorShape(7U, 7U, 2U, 3U));
  EXPECT_EQ(compute_tiled_shape(shape, {1, 2}), TensorShape(4U, 12U, 2U, 3U));
  EXPECT_EQ(compute_stack_shape(x, 1, 5), TensorShape(4U, 5U, 6U, 2U, 3U));
  EXPECT_EQ(calculate_unstack_shape(shape, 1), TensorShape(4U, 2U, 3U));
  EXPECT_EQ(compute_gather_shape(shape, {7U, 8U}, 1), TensorShape(4U, 7U, 8U, 2U, 3U));
  EXPECT_EQ(calculate_concatenate_shape<const ITensorInfo>({&x, &x}, 2),
            TensorShape(4U, 6U, 4U, 3U));
}

TEST(ShapeCalculators, RefuseWhatMakesNoShape) {
  const TensorInfo x = info_of({5U, 4U}), other = info_of({6U, 4U});
  expect_error([&] { compute_space_to_depth_shape(&x, 2); }, "5 is not a multiple of 2");
  expect_error([&] { compute_deep_convolution_shape(x, x, {0, 0}); }, "stride must be positive");
  expect_error(
      [&] { compute_pool_shape(x, PoolingLayerInfo(PoolingType::MAX, 5, DataLayout::NCHW)); },
      "no elements");
  expect_error(
      [&] {
        calculate_concatenate_shape<const ITensorInfo>({&x, &other}, 1);
      },
      "differ in dimension 0");
}

}  // namespace
}  // namespace arm_compute::test
