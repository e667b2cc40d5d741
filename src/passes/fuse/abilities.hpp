#pragma once

namespace junco::passes {

/// What a backend may be able to do with a node, beyond running it alone on dense tensors.
enum class Fusion {
  activation,            ///< apply the node's activation itself
  elementwise,           ///< run it in an ir::Elementwise, or among post-ops
  epilogue,              ///< add a residual and apply slopes, in an ir::Product
  narrow_residual,       ///< take a residual with fewer channels than the result
  post_ops,              ///< run elementwise nodes after it, in an ir::Product
  row_pipeline,          ///< run it in an ir::RowPipeline
  block_products,        ///< run it in an ir::BlockProducts
  attention,             ///< run a MatMul in an ir::Attention
  extremes,              ///< run a Reduce in an ir::Extremes
  quantize_to_fit,       ///< run a Quantize in an ir::QuantizeToFit
  sum_scales,            ///< scale its int32 sums to float32, in an ir::Product
  strided_copy,          ///< run a Slice, Transpose, Broadcast or Concat on strided views
  reads_strided_rows,    ///< read the heads of a Rotate, ExtendCache or Attend where they lie
  rotation,              ///< run an add, and the products before it, as a Rotate
  reads_channel_slice,   ///< read its first operand from among more channels
  writes_channel_slice,  ///< write its result among more channels
};

}  // namespace junco::passes
