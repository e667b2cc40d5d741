#include "backends/opencl/ops/primitives.hpp"
#include "ops/support/arguments.hpp"
#include "ops/support/quantized.hpp"

namespace junco::backends::opencl {
namespace {

params::Rows rows_of(const Operand& y, const Operand& x, std::int64_t length, std::int64_t inner,
                     float factor, bool option) {
  return {to_int(x.type.shape.elements() / length),
          to_int(length),
          to_int(inner),
          format_of(x.type),
          format_of(y.type),
          factor,
          option};
}

}  // namespace

template <>
bool supports(const Softmax& softmax, const Site& site, const Traits&) {
  // A quantized logarithm is defined in float64.
  return site.input(0).quantization ? !softmax.log : is_narrow_float(site.input(0));
}

template <>
void lower(const Softmax& softmax, Lowering& lowering) {
  const Operand x = lowering.input(0);
  const Shape& shape = x.type.shape;
  const int axis = ops::resolve_axis(softmax.axis, shape.rank());
  std::vector<Operand> tensors = {lowering.output(), x};
  const params::Rows rows =
      rows_of(tensors[0], x, shape[axis], ops::strides_of(shape)[axis], softmax.beta, softmax.log);
  if (x.type.quantization) {
    std::vector<std::int32_t> weights(std::size_t{1} << 8 * size_of(x.type.dtype));
    for (std::int64_t distance = 0; distance < std::ssize(weights); ++distance) {
      weights[distance] = ops::softmax_weight(distance, rows.input.scale, softmax.beta);
    }
    tensors.push_back(lowering.upload(weights));
  }
  lowering.launch_teams({"rows", x.type.quantization ? "quantized_softmax" : "softmax"}, tensors,
                        bytes_of(rows), rows.count, rows.length, rows.inner);
}

template <>
bool supports(const Normalize&, const Site& site, const Traits&) {
  return is_narrow_float(site.input(0));
}

template <>
void lower(const Normalize& normalize, Lowering& lowering) {
  const std::vector<Operand> tensors = {lowering.output(), lowering.input(0), lowering.input(1),
                                        lowering.input(2)};
  const Shape& shape = tensors[0].type.shape;
  const int axis = ops::resolve_axis(normalize.axis, shape.rank());
  const auto strides = [&](std::size_t i) {
    return broadcast_strides(tensors[i].type.shape, shape);
  };
  const params::Normalization parameters{
      rows_of(tensors[0], tensors[1], shape[axis] * ops::strides_of(shape)[axis], 1,
              normalize.epsilon, normalize.centred),
      layout_of(shape, {strides(0), strides(2), strides(3)}, 1), type_of(tensors[2]),
      type_of(tensors[3])};
  lowering.launch_teams({"rows", "normalize_rows"}, tensors, bytes_of(parameters),
                        parameters.rows.count, parameters.rows.length, 1);
}

}  // namespace junco::backends::opencl
