#include <algorithm>

#include "backends/opencl/ops/product.hpp"
#include "ops/support/integer_sums.hpp"
#include "ops/support/shapes.hpp"

namespace junco::backends::opencl {
namespace {

/// Floats or bytes. Plain ones have one zero point, or for the weights one for each channel.
bool has_usable_factors(const Site& site) {
  const TensorType& x = site.input(0);
  if (x.shape.elements() == 0) return false;
  if (is_float(x.dtype)) return is_narrow_float(x);
  if (!is_8_bit(x.dtype) || !is_8_bit(site.input(1).dtype)) return false;
  if (x.quantization) {
    // The kernels sum the products in int32, and add any bias to that exactly.
    const std::vector<ops::Operand> operands = site.operands();
    return ops::has_bias_in_sum_units(operands) &&
           ops::sums_fit_int32(site.node.op, std::span(operands).first(2));
  }
  const auto is_single = [&](std::size_t i) {
    return site.id(i) == ir::no_value || site.input(i).shape.elements() == 1;
  };
  return is_single(3) && (is_single(4) || site.input(4).shape.rank() == 1);
}

bool is_usable(const ops::Window& window) {
  return window.size() <= 2 && std::ranges::all_of(window, is_countable);
}

Product convolution_of(Lowering& lowering, const Plane& plane, std::int64_t groups) {
  const Shape& filters = lowering.site().input(1).shape;
  return {lowering.input(0),
          lowering.site().input(0).shape[0],
          plane,
          groups,
          filters[filters.rank() - 1],
          filters[0] / groups};
}

/// Of the Conv that it is the transpose of.
ops::Window window_of(const ConvTranspose& conv, const Site& site) {
  const Shape& result = site.output().shape;
  const Ints sizes =
      site.id(3) != ir::no_value ? Ints(result.begin() + 1, result.end() - 1) : Ints{};
  return ops::window_of(conv, site.input(0).shape, site.input(1).shape, sizes);
}

/// With the depth along its rows.
Operand left_matrices(const MatMul& matmul, Lowering& lowering) {
  Operand a = lowering.input(0);
  if (!matmul.transpose_a) return a;
  const int last = a.type.shape.rank() - 1;
  TensorType type = a.type;
  ops::Strides strides = ops::strides_of(type.shape);
  std::swap(type.shape[last - 1], type.shape[last]);
  std::swap(strides[last - 1], strides[last]);
  Operand turned = lowering.scratch(type);
  move(lowering, turned, a, type.shape, ops::strides_of(type.shape), strides);
  return turned;
}

std::vector<std::int32_t> pairings_of(const Site& site) {
  const auto batch = [](const Shape& shape) {
    return ops::extents_between(shape, 0, shape.rank() - 2);
  };
  const Ints images =
      ops::broadcast_offsets(batch(site.input(0).shape), batch(site.output().shape));
  const Ints sets = ops::broadcast_offsets(batch(site.input(1).shape), batch(site.output().shape));
  std::vector<std::int32_t> pairings;
  for (std::size_t i = 0; i < images.size(); ++i)
    pairings.insert(pairings.end(), {to_int(images[i]), to_int(sets[i])});
  return pairings;
}

}  // namespace

template <>
bool supports(const Conv& conv, const Site& site, const Traits&) {
  return has_usable_factors(site) &&
         is_usable(ops::window_of(conv, site.input(0).shape, site.input(1).shape));
}

template <>
void lower(const Conv& conv, Lowering& lowering) {
  const Site site = lowering.site();
  const Plane plane = plane_of(ops::window_of(conv, site.input(0).shape, site.input(1).shape));
  lower_product(convolution_of(lowering, plane, conv.groups), lowering);
}

template <>
bool supports(const ConvTranspose& conv, const Site& site, const Traits&) {
  return has_usable_factors(site) && is_usable(window_of(conv, site));
}

template <>
void lower(const ConvTranspose& conv, Lowering& lowering) {
  ops::Window window = window_of(conv, lowering.site());
  for (ops::WindowAxis& axis : window) std::swap(axis.input, axis.output);
  Product product = convolution_of(lowering, plane_of(window), conv.groups);
  product.is_transposed = true;
  lower_product(product, lowering);
}

template <>
bool supports(const MatMul&, const Site& site, const Traits&) {
  return has_usable_factors(site);
}

template <>
void lower(const MatMul& matmul, Lowering& lowering) {
  const Site site = lowering.site();
  const Shape& result = site.output().shape;
  const Operand a = left_matrices(matmul, lowering);
  const std::int64_t rows = result[result.rank() - 2];
  const std::int64_t columns = result[result.rank() - 1];
  const std::int64_t depth = a.type.shape[a.type.shape.rank() - 1];
  Product product{
      a,      result.elements() / (rows * columns), {{}, {.input = rows, .output = rows}}, 1, depth,
      columns};
  product.is_depth_first = !matmul.transpose_b;
  if (site.input(1).shape.elements() > depth * columns) {
    product.images = 1;
    product.pairings = pairings_of(site);
  }
  lower_product(product, lowering);
}

}  // namespace junco::backends::opencl
