#include "kernels/softmax.hpp"

#include <cmath>

#include "backends/cpu/copy/nest.hpp"
#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/elementwise/casts.hpp"
#include "backends/cpu/formats.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/quantized.hpp"

namespace junco::backends::cpu {
namespace {

int axis_of(const Softmax& softmax, const Site& site) {
  return ops::resolve_axis(softmax.axis, site.output().shape.rank());
}

/// The elements between two neighbours along the axis.
std::int64_t stride_of(const Softmax& softmax, const Site& site) {
  const TensorType& type = site.output();
  const int axis = axis_of(softmax, site);
  if (type.shape[axis] == 1) return 1;  // every element is a row
  return strides_of(type)[axis] / static_cast<int>(size_of(type.dtype));
}

std::vector<std::int32_t> weights_of(const Softmax& softmax, const TensorType& input) {
  std::vector<std::int32_t> weights(is_per_tensor_int8(input) ? 256 : 0);
  for (int distance = 0; distance < std::ssize(weights); ++distance) {
    weights[distance] = ops::softmax_weight(distance, input.quantization.scale(), softmax.beta);
  }
  return weights;
}

void lower_softmax(const Softmax& softmax, ir::ValueId input, ir::ValueId output,
                   Lowering& lowering) {
  const Site site = lowering.site();
  const TensorType& type = site.graph.type(output);
  const std::int64_t length = type.shape[axis_of(softmax, site)];
  const std::int64_t stride = stride_of(softmax, site);
  const auto size = static_cast<std::ptrdiff_t>(size_of(type.dtype));
  // Over the first element of each row or column.
  const Nest nest(
      {{type.shape.elements() / (length * stride), {length * stride * size}}, {stride, {size}}});

  kernels::SoftmaxArgs fixed{};
  fixed.length = length;
  fixed.stride = stride;
  fixed.beta = softmax.beta;
  fixed.multiplier = ops::softmax_multiplier;
  fixed.output_scale = type.quantization.scale();
  fixed.input_format = input_format(site.input(0));
  fixed.output_format = output_format(type);
  const char* along_rows = softmax.log ? "log_rows" : "rows";
  const char* along_columns = softmax.log ? "log_columns" : "columns";
  const auto kernel = lowering.find<kernels::SoftmaxArgs>(stride == 1 ? along_rows : along_columns,
                                                          kernel_dtype(type));
  const Split split =
      split_work(nest.elements(), cost::softmax::element * static_cast<double>(length),
                 lowering.threads(), stride == 1 ? 1 : kernel.entry->lanes);
  const auto run = [=, weights = weights_of(softmax, site.input(0))](const Task& task) {
    kernels::SoftmaxArgs args = fixed;
    args.weights = weights.data();
    args.scratch = reinterpret_cast<std::int32_t*>(task.scratch);
    nest.walk(split.begin(task.index), split.end(task.index),
              [&](const Offsets& at, std::int64_t rows, std::int64_t count) {
                args.count = count;
                for (std::int64_t row = 0; row < rows; ++row) {
                  args.input = task.input(0) + at[0] + row * nest.rows().strides[0];
                  args.output = task.output() + at[0] + row * nest.rows().strides[0];
                  kernel(args);
                }
              });
  };
  lowering.emit({.inputs = {input},
                 .outputs = {output},
                 .run = run,
                 .scratch_bytes = is_per_tensor_int8(type) ? length * sizeof(std::int32_t) : 0,
                 .in_place_inputs = 1},
                split, {kernel.entry});
}

}  // namespace

template <>
bool supports(const Softmax& softmax, const Site& site) {
  // Kernels take powers of 2, for which they scale beta by less than that.
  if (softmax.beta <= 0 || !std::isnormal(softmax.beta) || std::isinf(2 * softmax.beta))
    return false;
  return computes_in_float32(site.output().dtype) ||
         (is_per_tensor_int8(site.input(0)) && is_per_tensor_int8(site.output()) && !softmax.log &&
          stride_of(softmax, site) == 1);
}

template <>
void lower(const Softmax& softmax, Lowering& lowering) {
  lower_in_float32(lowering, [&](const std::vector<ir::ValueId>& inputs, ir::ValueId output) {
    lower_softmax(softmax, inputs[0], output, lowering);
  });
}

}  // namespace junco::backends::cpu
