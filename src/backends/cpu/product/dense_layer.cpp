#include "backends/cpu/product/dense_layer.hpp"

#include "backends/cpu/formats.hpp"
#include "backends/cpu/product/prepared.hpp"

namespace junco::backends::cpu {

DenseLayer::DenseLayer(const Tensor& weights, const Tensor* bias, std::int64_t first,
                       std::int64_t count, Lowering& lowering)
    : depth_(weights.shape()[1]), tiles_(DType::f32, lowering) {
  const std::int64_t lanes = tiles_.lanes();
  Convolution product{};
  product.groups = 1;
  product.group_inputs = depth_;
  product.group_outputs = count;
  product.weights = weights;
  const WeightPacker packer =
      WeightPacker::for_gemm(product, {1, depth_}, tiles_.layout(), lowering);
  panels_ = packer.panels();
  packed_ = lowering.weights().get(weights, fmt::format("dense {} {}", first, count), [&] {
    Slabs& memory = lowering.weights().memory();
    if (count == weights.shape()[0]) return pack_constant(product, packer, memory);
    product.weights = Tensor::view({DType::f32, {count, depth_}},
                                   weights.values<float>().data() + first * depth_);
    // Some of the rows cannot give them all back.
    return PackedWeights{weights, pack_constant(product, packer, memory).words, {}};
  });

  bias_ = Tensor({DType::f32, {round_up(count, lanes)}});
  if (bias) std::copy_n(&bias->values<float>()[first], count, bias_.mutable_values<float>().data());
  epilogue_.bias = bias_.data();
  epilogue_.format = output_format(bias_.type());
}

void DenseLayer::operator()(const Rows& rows) const {
  constexpr std::ptrdiff_t size = sizeof(float);
  const std::ptrdiff_t no_offset = 0;
  kernels::GemmArgs args{};
  args.rows = {.data = reinterpret_cast<const std::byte*>(rows.x),
               .count = rows.count,
               .width = rows.count,
               .step = rows.x_stride * size,
               .line_step = 0,
               .run_offsets = &no_offset,
               .runs = 1,
               .run_bytes = depth_ * size};
  args.epilogue = epilogue_;
  for (const Panel& panel : panels_) {
    const float* residual = rows.residual ? rows.residual + panel.first_channel : nullptr;
    args.panel = packed_->words.get() + panel.offset;
    args.first_channel = panel.first_channel;
    args.columns = panel.columns;
    args.destination = {reinterpret_cast<std::byte*>(rows.y + panel.first_channel),
                        reinterpret_cast<const std::byte*>(residual), rows.y_stride * size};
    tiles_[panel](args);
  }
}

ir::ValueId DenseLayer::lower(ir::ValueId x, Lowering& lowering) const {
  // A multiple of every tile's rows, and few enough to stay cached.
  constexpr std::int64_t band_rows = 48;
  const std::int64_t width = panels_.back().first_channel + panels_.back().columns;
  const std::int64_t rows = lowering.site().graph.type(x).shape.elements() / depth_;
  const Split split = split_work(rows, cycles_per_row(), lowering.threads(), band_rows / 2);
  const auto run = [layer = *this, split, width](const Task& task) {
    const std::int64_t end = split.end(task.index);
    for (std::int64_t row = split.begin(task.index); row < end; row += band_rows) {
      layer({std::min(end - row, +band_rows), task.input<float>(0) + row * layer.depth_,
             layer.depth_, task.output<float>() + row * width, width});
    }
  };
  const ir::ValueId y = lowering.add_temporary({DType::f32, {rows, width}});
  lowering.emit({.inputs = {x},
                 .outputs = {y},
                 .run = run,
                 .effort = {rows * depth_ * width, false,
                            static_cast<std::size_t>(depth_ * width) * sizeof(float)}},
                split, {kernel()});
  return y;
}

double DenseLayer::cycles_per_row() const {
  return static_cast<double>(depth_ * bias_.elements()) / static_cast<double>(tiles_.lanes());
}

}  // namespace junco::backends::cpu
