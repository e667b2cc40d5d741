#include <algorithm>

#include "backends/cpu/copy/strided_copy.hpp"
#include "backends/cpu/formats.hpp"
#include "backends/cpu/product/convolution.hpp"
#include "backends/cpu/product/int8_products.hpp"
#include "core/dtype.hpp"
#include "core/tensor.hpp"
#include "graph/view.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/indexing.hpp"
#include "ops/support/integer_sums.hpp"
#include "ops/support/products.hpp"
#include "ops/support/shapes.hpp"

namespace junco::backends::cpu {
namespace {

namespace operand {
enum Operand : std::size_t { input, weights, bias, input_zero_point, weights_zero_point };
}  // namespace operand

bool suits_byte_split(const Site& site, std::int64_t depth) {
  const Quantization& of_weights = site.input(operand::weights).quantization;
  const auto [low, high] = std::ranges::minmax(of_weights.zero_points());
  const TensorType result_as_int8 = {DType::u8, {}, {site.output().quantization.scale(), 0}};
  const auto bytes_fit = [&] {
    const std::vector<ops::Operand> operands = site.operands();
    return is_8_bit(site.input(operand::input).dtype) &&
           is_8_bit(site.input(operand::weights).dtype) &&
           ops::sums_fit_int32(site.node.op, std::span(operands).first(operand::bias));
  };
  return (depth <= most_wide_depth || bytes_fit()) && is_per_tensor_int8(result_as_int8) &&
         (low == high || is_8_bit(site.input(operand::weights).dtype));
}

/// Whether the types and the zero points are ones that a Convolution can have.
bool has_tuned_operands(const Site& site) {
  const TensorType& x = site.input(operand::input);
  const Shape& result = site.output().shape;
  if (x.shape.elements() == 0) return false;
  if (is_float(x.dtype)) return x.dtype != DType::f64;
  if (x.quantization) return true;
  const auto count = [&](operand::Operand zero_point) {
    return site.id(zero_point) == ir::no_value ? 1 : site.input(zero_point).shape.elements();
  };
  const bool is_by_channel = count(operand::weights_zero_point) == 1 ||
                             (count(operand::weights_zero_point) == result[result.rank() - 1] &&
                              site.input(operand::weights_zero_point).shape.rank() == 1);
  return is_8_bit(x.dtype) && count(operand::input_zero_point) == 1 && is_by_channel;
}

bool supports_product(const Site& site, std::int64_t depth) {
  if (!has_tuned_operands(site)) return false;
  if (!site.input(operand::input).quantization) return true;
  return (site.constant(operand::bias) != nullptr || ops::has_bias_in_sum_units(site.operands())) &&
         (is_int8_product(site) || suits_byte_split(site, depth));
}

/// Gives plain bytes a scale of 1, and their zero points if those are constant. Returns them
/// otherwise.
ir::ValueId quantize_plain(TensorType& type, const Site& site, operand::Operand zero_point,
                           int axis) {
  const Tensor* constant = site.constant(zero_point);
  const Ints known = constant != nullptr ? ops::load<std::int64_t>(*constant) : Ints{0};
  const std::vector<std::int32_t> each(known.begin(), known.end());
  type.quantization = each.size() == 1
                          ? Quantization(1, each[0])
                          : Quantization::per_axis(axis, std::vector<float>(each.size(), 1), each);
  return constant != nullptr ? ir::no_value : site.id(zero_point);
}

/// Adds the operands to a convolution that has its shapes and its input, and lowers it.
void lower_product(Convolution convolution, int channel_axis, Lowering& lowering) {
  const Site site = lowering.site();
  RunTimeOperands& run_time = convolution.run_time;
  TensorType of_weights = site.input(operand::weights);
  convolution.gives_sums = ops::is_plain_bytes(convolution.input_type.encoding());
  if (convolution.gives_sums) {
    run_time.input_zero_point =
        quantize_plain(convolution.input_type, site, operand::input_zero_point, 0);
    run_time.weights_zero_point =
        quantize_plain(of_weights, site, operand::weights_zero_point, channel_axis);
  }
  const Tensor* constant = site.constant(operand::weights);
  if (constant != nullptr && convolution.pairings.empty() &&
      run_time.weights_zero_point == ir::no_value) {
    convolution.weights = constant->reinterpret(of_weights);
  } else {
    convolution.weights = tensor_without_elements(of_weights);
    run_time.weights = site.id(operand::weights);
  }
  const ir::ValueId addend = site.id(operand::bias);
  if (const Tensor* known = site.graph.constant(addend)) {
    convolution.bias = *known;
  } else {
    run_time.bias = addend;
  }

  // A temporary, or a slice of channels, is laid out for one shape.
  if (has_open_rows(site) && !convolution.has_run_time_weights() &&
      convolution.input == site.id(0) && !ir::strided_view(site.graph, lowering.output())) {
    const ir::Dims dims = ir::dims_of(site.graph, site.node.outputs[0]);
    convolution.open_pixels = ir::product_of({dims.begin(), dims.end() - 1});
  }

  const bool is_quantized = static_cast<bool>(site.input(operand::input).quantization);
  const bool is_int8 = is_quantized && is_int8_product(site);
  if (is_quantized) settle_bias(convolution, is_int8, lowering);

  const TensorType& x = site.input(operand::input);
  if (x.dtype == DType::f16 || x.dtype == DType::bf16) {
    lower_half_convolution(std::move(convolution), lowering);
  } else if (is_quantized && !is_int8) {
    lower_wide_convolution(convolution, lowering);
  } else {
    lower_convolution(convolution, lowering);
  }
}

/// The window's last two axes, and the one before them.
std::pair<Plane, ops::WindowAxis> split_window(const Conv& conv, const Site& site) {
  ops::Window window =
      ops::window_of(conv, site.input(operand::input).shape, site.input(operand::weights).shape);
  window.insert(window.begin(), 3 - window.size(), {});
  return {{window[1], window[2]}, window[0]};
}

std::int64_t depth_of(const MatMul& matmul, const Site& site) {
  const Shape& a = site.input(operand::input).shape;
  return a[a.rank() - (matmul.transpose_a ? 2 : 1)];
}

/// The input's matrices, with the depth along their rows.
ir::ValueId untransposed_input(std::int64_t rows, std::int64_t depth, Lowering& lowering) {
  const TensorType type = lowering.site().input(operand::input);
  const ir::ValueId given = lowering.site().id(operand::input);
  if (rows == 1 || depth == 1) return given;
  const ir::ValueId result = lowering.add_temporary({type.dtype, type.shape});
  const auto size = static_cast<std::ptrdiff_t>(size_of(type.dtype));
  const std::int64_t area = rows * depth;
  const StridedCopy copy{.nest = Nest({{type.shape.elements() / area, {area * size, area * size}},
                                       {rows, {depth * size, size}},
                                       {depth, {size, rows * size}}})};
  lower_strided_copies({.inputs = {given}, .outputs = {result}}, {copy}, size, lowering);
  return result;
}

std::vector<Pairing> pairings_of(const Site& site) {
  const auto offsets_of = [&](operand::Operand operand) {
    const auto batch = [](const Shape& shape) {
      return ops::extents_between(shape, 0, shape.rank() - 2);
    };
    return ops::broadcast_offsets(batch(site.input(operand).shape), batch(site.output().shape));
  };
  const Ints images = offsets_of(operand::input);
  const Ints sets = offsets_of(operand::weights);
  std::vector<Pairing> pairings(images.size());
  for (std::size_t i = 0; i < pairings.size(); ++i) pairings[i] = {images[i], sets[i]};
  return pairings;
}

}  // namespace

template <>
bool supports(const Conv& conv, const Site& site) {
  const Shape& filters = site.input(operand::weights).shape;
  const auto [plane, z] = split_window(conv, site);
  return supports_product(site, filters.elements() / filters[0]) && is_moderate(plane) &&
         is_moderate({z, {}});
}

template <>
void lower(const Conv& conv, Lowering& lowering) {
  const Site site = lowering.site();
  const Shape& filters = site.input(operand::weights).shape;
  const auto [plane, z] = split_window(conv, site);
  Convolution convolution{.input = site.id(operand::input),
                          .input_type = site.input(operand::input),
                          .images = site.input(operand::input).shape[0],
                          .plane = plane,
                          .groups = conv.groups,
                          .group_inputs = filters[filters.rank() - 1],
                          .group_outputs = filters[0] / conv.groups,
                          .weights = {},
                          .has_k_by_n_weights = false,
                          .bias = {},
                          .z = z};
  if (const ir::View* slice = ir::strided_view(site.graph, convolution.input)) {
    const Shape& shape = site.graph.type(slice->buffer).shape;
    const std::int64_t first = slice->offset.value();
    convolution.input = slice->buffer;
    convolution.skipped_inputs = {first,
                                  shape[shape.rank() - 1] - first - convolution.group_inputs};
  }
  lower_product(std::move(convolution), 0, lowering);
}

template <>
bool supports(const MatMul& matmul, const Site& site) {
  return supports_product(site, depth_of(matmul, site));
}

template <>
void lower(const MatMul& matmul, Lowering& lowering) {
  const Site site = lowering.site();
  const Shape result = site.output().shape;
  const Shape b = site.input(operand::weights).shape;
  const std::int64_t rows = result[result.rank() - 2];
  const std::int64_t columns = result[result.rank() - 1];
  const std::int64_t depth = depth_of(matmul, site);
  const ir::ValueId a =
      matmul.transpose_a ? untransposed_input(rows, depth, lowering) : site.id(operand::input);
  Convolution convolution{.input = a,
                          .input_type = site.input(operand::input),
                          .images = result.elements() / (rows * columns),
                          .plane = {{.input = rows, .output = rows}, {}},
                          .groups = 1,
                          .group_inputs = depth,
                          .group_outputs = columns,
                          .weights = {},
                          .has_k_by_n_weights = !matmul.transpose_b,
                          .bias = {}};
  if (b.elements() > depth * columns) convolution.pairings = pairings_of(site);
  lower_product(std::move(convolution), b.rank() - (matmul.transpose_b ? 2 : 1), lowering);
}

}  // namespace junco::backends::cpu
