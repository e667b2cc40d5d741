// The shapes that sliding windows and the other functions of images give.

#include <algorithm>
#include <cmath>

#include "arm_compute/core/utils/misc/ShapeCalculator.h"
#include "common/src/formula.hpp"

namespace arm_compute {
namespace {

using junco::compat::require;

/// The extents of an image or of its weights, whatever the layout.
struct ImageExtents {
  ImageExtents(const TensorShape& whole, DataLayout order) : shape(whole), layout(order) {}
  ImageExtents(const ITensorInfo& info) : ImageExtents(info.tensor_shape(), info.data_layout()) {}

  /// The shape, with the extents as they are now.
  TensorShape result() const {
    require(std::min({width, height, channels, batches}) > 0,
            "an output of {} by {}, with {} channels and {} batches, has no elements", width,
            height, channels, batches);
    return TensorShape(shape)
        .set(index_of(DataLayoutDimension::WIDTH), width)
        .set(index_of(DataLayoutDimension::HEIGHT), height)
        .set(index_of(DataLayoutDimension::CHANNEL), channels)
        .set(index_of(DataLayoutDimension::BATCHES), batches);
  }

  size_t index_of(DataLayoutDimension which) const {
    return get_data_layout_dimension_index(layout, which);
  }
  int64_t extent(DataLayoutDimension which) const { return shape[index_of(which)]; }

  TensorShape shape;
  DataLayout layout;
  int64_t width = extent(DataLayoutDimension::WIDTH);
  int64_t height = extent(DataLayoutDimension::HEIGHT);
  int64_t channels = extent(DataLayoutDimension::CHANNEL);
  int64_t batches = extent(DataLayoutDimension::BATCHES);
};

int64_t dilated_extent(int64_t kernel, int64_t dilation) { return (kernel - 1) * dilation + 1; }

/// How many windows lie along an axis, which is 0 or less if none fits.
int windows_along(int64_t extent, int64_t padding, int64_t kernel, int64_t stride,
                  DimensionRoundingType rounding) {
  require(stride > 0, "a stride must be positive");
  const double steps = static_cast<double>(extent + padding - kernel) / stride;
  const bool rounds_up = rounding == DimensionRoundingType::CEIL;
  return static_cast<int>(rounds_up ? std::ceil(steps) : std::floor(steps)) + 1;
}

int64_t whole_blocks(int64_t extent, int64_t block) {
  require(block > 0 && extent % block == 0, "{} is not a multiple of {}", extent, block);
  return extent / block;
}

/// An NDHWC shape with a new width, height and depth.
TensorShape with_volume(TensorShape shape, std::tuple<int, int, int> volume) {
  const auto [width, height, depth] = volume;
  require(std::min({width, height, depth}) > 0, "no window fits in the input");
  return shape.set(1, width).set(2, height).set(3, depth);
}

}  // namespace

std::pair<int, int> scaled_dimensions_signed(int width, int height, int kernel_width,
                                             int kernel_height, const PadStrideInfo& window) {
  return {windows_along(width, window.pad_left() + window.pad_right(), kernel_width,
                        window.stride().first, window.round()),
          windows_along(height, window.pad_top() + window.pad_bottom(), kernel_height,
                        window.stride().second, window.round())};
}

std::pair<unsigned int, unsigned int> scaled_dimensions(int width, int height, int kernel_width,
                                                        int kernel_height,
                                                        const PadStrideInfo& window,
                                                        const Size2D& dilation) {
  const auto [across, down] =
      scaled_dimensions_signed(width, height, dilated_extent(kernel_width, dilation.x()),
                               dilated_extent(kernel_height, dilation.y()), window);
  return {std::max(across, 1), std::max(down, 1)};
}

std::tuple<int, int, int> scaled_3d_dimensions_signed(int width, int height, int depth,
                                                      int kernel_width, int kernel_height,
                                                      int kernel_depth,
                                                      const Pooling3dLayerInfo& info) {
  const Padding3D& pads = info.padding;
  return {
      windows_along(width, pads.left + pads.right, kernel_width, info.stride.x(), info.round_type),
      windows_along(height, pads.top + pads.bottom, kernel_height, info.stride.y(),
                    info.round_type),
      windows_along(depth, pads.front + pads.back, kernel_depth, info.stride.z(), info.round_type)};
}

std::pair<unsigned int, unsigned int> deconvolution_output_dimensions(unsigned int width,
                                                                      unsigned int height,
                                                                      unsigned int kernel_width,
                                                                      unsigned int kernel_height,
                                                                      const PadStrideInfo& window) {
  const auto spread = [](int64_t extent, int64_t stride, int64_t kernel, int64_t padding) {
    const int64_t reach = (extent - 1) * stride + kernel;
    require(extent > 0 && reach >= padding,
            "a padding of {} is more than the {} that windows reach", padding, reach);
    return static_cast<unsigned int>(reach - padding);
  };
  return {
      spread(width, window.stride().first, kernel_width, window.pad_left() + window.pad_right()),
      spread(height, window.stride().second, kernel_height,
             window.pad_top() + window.pad_bottom())};
}

PadStrideInfo calculate_same_pad(const TensorShape& input, const TensorShape& weights,
                                 const PadStrideInfo& window, DataLayout layout,
                                 const Size2D& dilation, DimensionRoundingType rounding) {
  const auto padding = [&](int64_t extent, int64_t stride, int64_t reach) {
    const int64_t last_start = (windows_along(extent, 0, 1, stride, rounding) - 1) * stride;
    return static_cast<unsigned int>(std::max<int64_t>(last_start + reach - extent, 0));
  };
  const ImageExtents image(input, layout);
  const ImageExtents kernel(weights, layout);
  const auto [across, down] = window.stride();
  const unsigned int x = padding(image.width, across, dilated_extent(kernel.width, dilation.x()));
  const unsigned int y = padding(image.height, down, dilated_extent(kernel.height, dilation.y()));
  return {across, down, x / 2, x - x / 2, y / 2, y - y / 2, rounding};
}

namespace misc::shape_calculator {

TensorShape compute_deep_convolution_shape(const TensorShape& input, DataLayout layout,
                                           const TensorShape& weights,
                                           const PadStrideInfo& window) {
  ImageExtents image(input, layout);
  const ImageExtents kernel(weights, layout);
  std::tie(image.width, image.height) =
      scaled_dimensions(image.width, image.height, kernel.width, kernel.height, window);
  image.channels = kernel.batches;
  return image.result();
}

TensorShape compute_deep_convolution_shape(const ITensorInfo& input, const ITensorInfo& weights,
                                           const PadStrideInfo& window) {
  return compute_deep_convolution_shape(input.tensor_shape(), input.data_layout(),
                                        weights.tensor_shape(), window);
}

TensorShape compute_depthwise_convolution_shape(const ITensorInfo& input,
                                                const ITensorInfo& weights,
                                                const ConvolutionInfo& info) {
  ImageExtents image(input);
  const ImageExtents kernel(weights);
  std::tie(image.width, image.height) = scaled_dimensions(
      image.width, image.height, kernel.width, kernel.height, info.pad_stride_info, info.dilation);
  image.channels *= info.depth_multiplier;
  return image.result();
}

TensorShape compute_conv3d_shape(const TensorShape& input, const TensorShape& weights,
                                 const Conv3dInfo& info) {
  const Size3D reach(dilated_extent(weights[2], info.dilation.x()),
                     dilated_extent(weights[3], info.dilation.y()),
                     dilated_extent(weights[4], info.dilation.z()));
  const Pooling3dLayerInfo slides_alike(PoolingType::MAX, reach, info.stride, info.padding, false,
                                        false, info.round_type);
  return compute_pool3d_shape(input, slides_alike).set(0, weights[0]);
}

TensorShape compute_deconvolution_output_shape(const std::pair<unsigned int, unsigned int>& plane,
                                               const ITensorInfo& input,
                                               const ITensorInfo& weights) {
  ImageExtents image(input);
  std::tie(image.width, image.height) = plane;
  image.channels = ImageExtents(weights.tensor_shape(), image.layout).batches;
  return image.result();
}

std::pair<int32_t, int32_t> compute_deconvolution_padding(const ITensorInfo& input,
                                                          const ITensorInfo& weights,
                                                          int32_t stride_x, int32_t stride_y,
                                                          std::pair<uint32_t, uint32_t> plane) {
  const ImageExtents image(input);
  const ImageExtents kernel(weights.tensor_shape(), image.layout);
  return {plane.first + kernel.width - 1 - dilated_extent(image.width, stride_x),
          plane.second + kernel.height - 1 - dilated_extent(image.height, stride_y)};
}

TensorShape compute_deconvolution_upsampled_shape(
    const ITensorInfo& input, const ITensorInfo& weights, unsigned int stride_x,
    unsigned int stride_y, const std::pair<unsigned int, unsigned int>& plane, uint32_t& pad_x,
    uint32_t& pad_y) {
  const auto pads = compute_deconvolution_padding(input, weights, stride_x, stride_y, plane);
  std::tie(pad_x, pad_y) = pads;
  ImageExtents image(input);
  image.width = dilated_extent(image.width, stride_x) + pads.first;
  image.height = dilated_extent(image.height, stride_y) + pads.second;
  return image.result();
}

TensorShape compute_pool_shape(const ITensorInfo& input, const PoolingLayerInfo& info) {
  ImageExtents image(input);
  const Size2D size = info.is_global_pooling ? Size2D(image.width, image.height) : info.pool_size;
  std::tie(image.width, image.height) =
      scaled_dimensions_signed(image.width, image.height, size.x(), size.y(), info.pad_stride_info);
  return image.result();
}

TensorShape compute_pool3d_shape(const TensorShape& input, const Pooling3dLayerInfo& info) {
  const Size3D whole(input[1], input[2], input[3]);
  const Size3D size = info.is_global_pooling ? whole : info.pool_size;
  return with_volume(input, scaled_3d_dimensions_signed(whole.x(), whole.y(), whole.z(), size.x(),
                                                        size.y(), size.z(), info));
}

TensorShape compute_unpool_shape(const ITensorInfo& input, const PoolingLayerInfo& info) {
  ImageExtents image(input);
  std::tie(image.width, image.height) = deconvolution_output_dimensions(
      image.width, image.height, info.pool_size.x(), info.pool_size.y(), info.pad_stride_info);
  return image.result();
}

TensorShape compute_upsample_shape(const ITensorInfo& input, const Size2D& factors) {
  ImageExtents image(input);
  image.width *= factors.x();
  image.height *= factors.y();
  return image.result();
}

TensorShape compute_reorg_output_shape(const ITensorInfo& input, int32_t stride) {
  return compute_space_to_depth_shape(&input, stride);
}

TensorShape compute_space_to_depth_shape(const ITensorInfo* input, int32_t block) {
  ImageExtents image(*input);
  image.width = whole_blocks(image.width, block);
  image.height = whole_blocks(image.height, block);
  image.channels *= int64_t{block} * block;
  return image.result();
}

TensorShape compute_depth_to_space_shape(const TensorShape& input, DataLayout layout, int block) {
  ImageExtents image(input, layout);
  image.width *= block;
  image.height *= block;
  image.channels = whole_blocks(image.channels, int64_t{block} * block);
  return image.result();
}

TensorShape compute_space_to_batch_shape(const ITensorInfo* input, int block_x, int block_y,
                                         const Size2D& before, const Size2D& after) {
  ImageExtents image(*input);
  image.width = whole_blocks(image.width + before.x() + after.x(), block_x);
  image.height = whole_blocks(image.height + before.y() + after.y(), block_y);
  image.batches *= int64_t{block_x} * block_y;
  return image.result();
}

TensorShape compute_batch_to_space_shape(DataLayout layout, const TensorShape& input, int block_x,
                                         int block_y, const CropInfo& crop) {
  ImageExtents image(input, layout);
  image.width = image.width * block_x - static_cast<int64_t>(crop.left + crop.right);
  image.height = image.height * block_y - static_cast<int64_t>(crop.top + crop.bottom);
  image.batches = whole_blocks(image.batches, int64_t{block_x} * block_y);
  return image.result();
}

TensorShape compute_vector_to_tensor_output_shape(const TensorShape& input, size_t width,
                                                  size_t height, const DataLayout& layout) {
  ImageExtents image(input, layout);
  image.width = width;
  image.height = height;
  image.channels = whole_blocks(input.x(), width * height);
  return image.result();
}

TensorShape compute_roi_align_shape(const ITensorInfo& input, const ITensorInfo& regions,
                                    const ROIPoolingLayerInfo& info) {
  ImageExtents image(input);
  image.width = info.pooled_width();
  image.height = info.pooled_height();
  image.batches = regions.dimension(1);
  return image.result();
}

TensorShape compute_prior_box_shape(const ITensorInfo& input, const PriorBoxLayerInfo& info) {
  const ImageExtents image(input);
  const size_t boxes_at_each_place =
      info.aspect_ratios().size() * info.min_sizes().size() + info.max_sizes().size();
  return {image.width * image.height * boxes_at_each_place * 4, 2};
}

}  // namespace misc::shape_calculator
}  // namespace arm_compute
