#include "backends/cpu/product/result_place.hpp"

#include "graph/view.hpp"

namespace junco::backends::cpu {

ResultPlace::ResultPlace(const Convolution& convolution, const Lowering& lowering)
    : value_(convolution.output),
      pixel_bytes_(convolution.output_pixel_bytes()),
      pixel_stride_(pixel_bytes_) {
  const ir::Graph& graph = lowering.site().graph;
  const auto channels_of = [&](ir::ValueId id) {
    const Shape& shape = graph.type(id).shape;
    return shape[shape.rank() - 1];
  };
  const ir::ValueId residual = lowering.epilogue().residual;
  if (residual != ir::no_value) residual_channels_ = channels_of(residual);
  if (value_ != ir::no_value) return;
  value_ = lowering.output();
  if (const ir::View* slice = ir::strided_view(graph, value_)) {
    pixel_stride_ = channels_of(slice->buffer) * convolution.output_element_bytes();
  }
}

}  // namespace junco::backends::cpu
