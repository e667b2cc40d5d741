#include "backends/cpu/abilities.hpp"

#include "backends/cpu/formats.hpp"
#include "backends/cpu/product/int8_products.hpp"
#include "core/caches.hpp"
#include "core/dtype.hpp"
#include "graph/view.hpp"
#include "ops/support/products.hpp"

namespace junco::backends::cpu {
namespace {

bool is_product(const Site& site) { return ops::is_one_of<Conv, MatMul>(site.node.op); }

/// Whether its kernel reads the input and writes the results itself, in their own types.
bool is_direct_product(const Site& site) {
  if (!is_product(site)) return false;
  const TensorType& input = site.input(0);
  if (input.quantization) return is_int8_product(site);
  return input.dtype == DType::f32 || is_8_bit(input.dtype);
}

bool is_direct_conv(const Site& site) {
  const bool gives_sums = site.output().dtype == DType::i32;
  return site.node.op.as<Conv>() && !gives_sums && is_direct_product(site);
}

bool is_pointwise_conv(const Site& site) {
  if (!is_direct_conv(site) || site.node.op.as<Conv>()->groups != 1) return false;
  const Shape& weights = site.input(1).shape;
  return weights.elements() == weights[0] * weights[weights.rank() - 1];
}

/// Whether it is a MatMul of plain bytes with weights that are packed once. A depth of 1 may go to
/// the depthwise kernels.
bool gives_sums_by_gemm(const Site& site) {
  const MatMul* matmul = site.node.op.as<MatMul>();
  if (matmul == nullptr || site.output().encoding() != Encoding{DType::i32}) return false;
  const Tensor* weights = site.constant(1);
  constexpr std::size_t weights_zero_point = 4;
  return ops::is_plain_bytes(site.input(0).encoding()) && weights != nullptr &&
         weights->shape().rank() == 2 && weights->shape()[matmul->transpose_b ? 1 : 0] > 1 &&
         (site.id(weights_zero_point) == ir::no_value || site.constant(weights_zero_point));
}

/// A pipeline keeps all of its weights in the cache, and cuts images of several rows into bands.
bool suits_row_pipeline(const Site& site) {
  if (!is_product(site)) return false;
  const bool is_conv = site.node.op.as<Conv>() != nullptr;
  const Shape& result = site.output().shape;
  if (is_conv && result.rank() != 4) return false;
  const std::int64_t level2 = host_caches().level2_bytes;
  return std::cmp_less_equal(site.input(1).bytes(), is_conv ? 2 * level2 : level2 / 2) &&
         is_direct_product(site);
}

}  // namespace

bool is_able(passes::Fusion fusion, const ir::Graph& graph, const ir::Node& node) {
  const Site site{graph, ir::core_of(node)};
  using enum passes::Fusion;
  switch (fusion) {
    case activation: return kernels_end_in(ir::activation_of(node.op), graph.type(node.outputs[0]));
    case elementwise: return ir::is_elementwise(node.op);
    case epilogue: return is_product(site) && site.output().dtype == DType::f32;
    case post_ops: return is_direct_product(site) || site.node.op.as<BlockMatMul>();
    case block_products: return site.node.op.as<BlockMatMul>() != nullptr;
    case row_pipeline: return suits_row_pipeline(site);
    case narrow_residual:
    case reads_channel_slice: return is_pointwise_conv(site);
    case writes_channel_slice: return is_direct_conv(site);
    case sum_scales: return gives_sums_by_gemm(site);
    case strided_copy:
      return ops::is_one_of<Slice, StridedSlice, Transpose, Broadcast, Concat>(node.op);
    case reads_strided_rows: return ops::is_one_of<Rotate, ExtendCache, Attend>(node.op);
    case attention:
    case rotation:
    case quantize_to_fit:
    case extremes: break;
  }
  return true;
}

bool keeps_its_fusions(const ir::Graph& graph, const ir::Node& node) {
  // Only the depth can change, and make the sums too wide for an int8 product.
  const Site site{graph, ir::core_of(node)};
  const bool is_fused = !node.body.empty() || ir::strided_view(graph, node.inputs[0]) ||
                        ir::strided_view(graph, node.outputs[0]);
  return !is_fused || !is_product(site) || site.constant(1) || is_direct_product(site);
}

}  // namespace junco::backends::cpu
