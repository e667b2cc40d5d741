#include "backends/cpu/formats.hpp"
#include "backends/cpu/lowering.hpp"
#include "backends/cpu/nest.hpp"
#include "kernels/elementwise.hpp"
#include "ops/quantized.hpp"

namespace junco::backends::cpu {
namespace {

/// What kernels/elementwise.hpp multiplies quantized operands and results by.
struct Scales {
  float a;
  float b;
  float result;
};

Scales scales_of(const Site& site) {
  return {site.input(0).quantization.scale(), site.input(1).quantization.scale(),
          site.output().quantization.scale()};
}

std::string_view variant_of(BinaryKind kind) {
  switch (kind) {
    case BinaryKind::add: return "add";
    case BinaryKind::subtract: return "subtract";
    case BinaryKind::minimum: return "minimum";
    case BinaryKind::maximum: return "maximum";
    case BinaryKind::prelu: return "prelu";
    default: return {};
  }
}

/// Over the output and both operands.
Nest broadcast_nest(const Site& site) {
  const Shape& shape = site.output().shape;
  std::vector<Loop> loops;
  for (const std::int64_t extent : shape) loops.push_back({extent, {}});
  const std::array types = {&site.output(), &site.input(0), &site.input(1)};
  for (std::size_t i = 0; i < types.size(); ++i) {
    const std::vector<std::ptrdiff_t> strides = strides_of(*types[i]);
    const Shape& own = types[i]->shape;
    for (int axis = 0; axis < own.rank(); ++axis) {
      if (own[axis] != 1) loops[axis + shape.rank() - own.rank()].strides[i] = strides[axis];
    }
  }
  return Nest(loops);
}

void lower_binary(std::string_view variant, const Scales& scales, Lowering& lowering) {
  const Site site = lowering.site();
  const Nest nest = broadcast_nest(site);
  const auto operand = [&](std::size_t i, float scale) {
    return kernels::BinaryOperand{nullptr, nest.rows().strides[i + 1],
                                  nest.row().strides[i + 1] == 0, scale,
                                  input_format(site.input(i))};
  };
  const auto kernel = lowering.find<kernels::BinaryArgs>(variant, kernel_dtype(site.output()));
  const kernels::BinaryArgs fixed{operand(0, scales.a),
                                  operand(1, scales.b),
                                  nullptr,
                                  0,
                                  0,
                                  scales.result,
                                  output_format(site.output(), lowering.job().activation)};
  const Split split = split_work(nest.elements(), 0.3, lowering.threads(), buffer_alignment);
  const auto run = [=](const Task& task) {
    kernels::BinaryArgs args = fixed;
    nest.walk(split.begin(task.index), split.end(task.index),
              [&](const Offsets& at, std::int64_t rows, std::int64_t count) {
                args.output = task.output() + at[0];
                args.a.data = task.input(0) + at[1];
                args.b.data = task.input(1) + at[2];
                args.rows = rows;
                args.count = count;
                kernel(args);
              });
  };
  const auto in_place = [&](std::size_t i) {
    return site.input(i).shape.elements() == nest.elements() ? 1U << i : 0U;
  };
  lowering.emit(
      {.inputs = site.node.inputs, .run = run, .in_place_inputs = in_place(0) | in_place(1)}, split,
      {kernel.entry});
}

bool has_kernel_types(const Site& site) {
  return are_floats_or_bytes({site.input(0), site.input(1), site.output()});
}

}  // namespace

template <>
bool supports(const Binary& binary, const Site& site) {
  return !variant_of(binary.kind).empty() && has_kernel_types(site);
}

template <>
void lower(const Binary& binary, Lowering& lowering) {
  Scales scales = scales_of(lowering.site());
  if (binary.kind == BinaryKind::add || binary.kind == BinaryKind::subtract) {
    scales.a = ops::rescale_multiplier(scales.a, scales.result);
    scales.b = ops::rescale_multiplier(scales.b, scales.result);
  }
  lower_binary(variant_of(binary.kind), scales, lowering);
}

template <>
bool supports(const Multiply& multiply, const Site& site) {
  return multiply.scale == 1 && has_kernel_types(site);
}

template <>
void lower(const Multiply&, Lowering& lowering) {
  Scales scales = scales_of(lowering.site());
  scales.result = ops::product_multiplier(scales.a, scales.b, scales.result);
  lower_binary("multiply", scales, lowering);
}

}  // namespace junco::backends::cpu
