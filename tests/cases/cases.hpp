#pragma once

#include "support/differential.hpp"

// Random cases that the cpu backend runs with no fall-back.

namespace junco::test {

/// Small cases have sizes around the kernels' tiles; large ones are split into tasks.
enum class Size { small, large };

Case conv_case(Random& random, Size size);
Case depthwise_case(Random& random, Size size);
/// A float Conv that mostly suits Winograd's algorithm, with a few inputs that are not finite.
Case winograd_case(Random& random, Size size);
/// Likewise, of quantized bytes.
Case winograd_bytes_case(Random& random, Size size);
/// Tall enough to reuse lines, and some so long or so deep that they are cut into strips.
Case square_depthwise_case(Random& random, Size size);
Case matmul_case(Random& random, Size size);
/// BlockMatMuls of every form that read one input, with a norm before them or post-ops after.
Case block_matmul_case(Random& random, Size size);
/// These two have all types, and any operand may arrive at run time.
Case open_conv_case(Random& random, Size size);
Case open_matmul_case(Random& random, Size size);
/// A product whose weights are streamed, and may be narrow.
Case large_weights_case(Random& random, Size size);
/// A Gather from a large constant.
Case table_case(Random& random, Size size);
/// A MatMul of floats that are quantized to fit, whose sums are scaled back.
Case dynamic_product_case(Random& random, Size size);
/// Quantize or Dequantize, by operands.
Case scaling_case(Random& random, Size size);
/// A float product, and then a residual, a PReLU or both.
Case fusion_case(Random& random, Size size);
/// A float product at a lesser precision, of numbers that it holds exactly.
Case float16_case(Random& random, Size size);
Case bfloat16_case(Random& random, Size size);
Case pool_case(Random& random, Size size);
Case conv_transpose_case(Random& random, Size size);
/// Resize along any axes, by scales, and with every filter.
Case scaled_resize_case(Random& random, Size size);
Case grid_sample_case(Random& random, Size size);
Case recurrent_case(Random& random, Size size);
/// A GRU or an LSTM with the usual functions, and nothing optional but lengths, biases and state.
Case plain_recurrent_case(Random& random, Size size);
Case attention_case(Random& random, Size size);
/// These three read their heads through views.
Case attend_case(Random& random, Size size);
Case extend_cache_case(Random& random, Size size);
Case rotate_case(Random& random, Size size);
/// Softmax over many rows of a few elements.
Case short_softmax_case(Random& random, Size size);
Case dft_case(Random& random, Size size);

Case reduce_case(Random& random, Size size);
/// The mean of so many equal floats that adding them in turn would drift.
Case long_mean_case(Random& random, Size size);
Case arg_extreme_case(Random& random, Size size);
/// ArgMax or ArgMin with fewer lines than threads.
Case long_axis_case(Random& random, Size size);
Case unary_case(Random& random, Size size);
/// Binary or Multiply, on floats or quantized numbers.
Case binary_case(Random& random, Size size);
Case integer_binary_case(Random& random, Size size);
Case integer_multiply_case(Random& random, Size size);
Case compare_case(Random& random, Size size);
Case select_case(Random& random, Size size);
Case cast_case(Random& random, Size size);
Case normalize_case(Random& random, Size size);
/// Accumulate, or Reduce of a type that has few kernels or none.
Case fold_case(Random& random, Size size);
/// Quantized bytes times a factor for each channel.
Case byte_gate_case(Random& random, Size size);
/// Quantize or Dequantize.
Case conversion_case(Random& random, Size size);
/// A group of elementwise nodes, with operands that broadcast in any way.
Case chain_case(Random& random, Size size);
/// A convolution, and then such a group.
Case post_ops_case(Random& random, Size size);
/// Quantize, of a few values that lie within a rounding error of half a step.
Case near_tie_case(Random& random, Size size);
Case sliced_concat_case(Random& random, Size size);
/// The minimum and the maximum of one tensor.
Case extremes_case(Random& random, Size size);
Case softmax_case(Random& random, Size size);
Case resize_case(Random& random, Size size);
Case transpose_case(Random& random, Size size);
/// Large enough for several tiles of the transposing kernel.
Case matrix_transpose_case(Random& random, Size size);
Case slice_case(Random& random, Size size);
Case strided_slice_case(Random& random, Size size);
Case concat_case(Random& random, Size size);
Case pad_case(Random& random, Size size);
/// Pad, with every border but the constant one.
Case border_case(Random& random, Size size);
Case broadcast_case(Random& random, Size size);
/// Gather, GatherNd or GatherElements.
Case gather_case(Random& random, Size size);
Case top_k_case(Random& random, Size size);
Case scatter_nd_case(Random& random, Size size);
Case scatter_elements_case(Random& random, Size size);
/// A Transpose between a few planes and dense pixels.
Case planes_case(Random& random, Size size);
/// A max Pool that keeps its encoding.
Case max_pool_case(Random& random, Size size);
/// A scatter and a gather whose indices are constant.
Case constant_indices_case(Random& random, Size size);

// What speed must not change.
Case outlier_case(Random& random, Size size);
Case zero_window_case(Random& random, Size size);
Case whole_sum_case(Random& random, Size size);
Case whole_mean_case(Random& random, Size size);
Case constant_row_case(Random& random, Size size);
Case clamp_case(Random& random, Size size);
Case guard_case(Random& random, Size size);
Case subnormal_case(Random& random, Size size);

}  // namespace junco::test
