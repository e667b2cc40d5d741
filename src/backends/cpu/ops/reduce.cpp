#include <vector>

#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/elementwise/casts.hpp"
#include "backends/cpu/formats.hpp"
#include "backends/cpu/ops/folds.hpp"
#include "junco/ops/names.hpp"
#include "kernels/extremes.hpp"
#include "kernels/pool.hpp"
#include "kernels/rows.hpp"
#include "ops/support/arguments.hpp"

namespace junco::backends::cpu {
namespace {

// Sums of more bytes than this could overflow int32.
constexpr std::int64_t most_bytes = 1 << 23;

/// Reduces the middle axis of `[outer, length, inner]`.
struct Pass {
  std::int64_t outer;
  std::int64_t length;
  std::int64_t inner;
};

/// One for each run of adjacent reduced axes, and at least one. The outermost comes first, since
/// its long rows make the best vectors, and it leaves the others less to read.
std::vector<Pass> passes_of(const Shape& shape, const std::vector<bool>& is_reduced) {
  std::vector<Pass> passes;
  std::int64_t outer = 1;
  std::int64_t inner = shape.elements();
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == 1) continue;
    inner /= shape[axis];
    if (!is_reduced[axis]) {
      outer *= shape[axis];
    } else if (!passes.empty() && passes.back().outer == outer) {
      passes.back() = {outer, passes.back().length * shape[axis], inner};
    } else {
      passes.push_back({outer, shape[axis], inner});
    }
  }
  if (passes.empty()) passes.push_back({1, 1, shape.elements()});
  return passes;
}

/// What a pass reads and writes, and how it combines.
struct PassSetup {
  ir::ValueId input;
  ir::ValueId output;
  std::string_view variant;
  double scale;  ///< as the kernels take it
};

void lower_rows(const Pass& pass, const PassSetup& setup, Lowering& lowering) {
  const TensorType& from = lowering.site().graph.type(setup.input);
  const bool is_mean = from.dtype == DType::f32 && setup.scale != 1;
  const auto kernel =
      lowering.find<kernels::ReduceRowsArgs>(is_mean ? "mean" : setup.variant, kernel_dtype(from));
  const Split split = split_work(
      pass.outer, cost::reduce::row + cost::reduce::row_element * static_cast<double>(pass.length),
      lowering.threads());
  const auto run = [=, size = size_of(from.dtype), reading = input_format(from),
                    writing =
                        output_format(lowering.site().graph.type(setup.output))](const Task& task) {
    const std::int64_t first = split.begin(task.index);
    kernel({task.input(0) + first * pass.length * size, task.output() + first * size,
            split.end(task.index) - first, pass.length, setup.scale, reading, writing});
  };
  lowering.emit({.inputs = {setup.input}, .outputs = {setup.output}, .run = run}, split,
                {kernel.entry});
}

/// As pooling, with one window that covers the reduced axis.
void lower_columns(const Pass& pass, const PassSetup& setup, Lowering& lowering) {
  const TensorType& from = lowering.site().graph.type(setup.input);
  const auto size = static_cast<std::ptrdiff_t>(size_of(from.dtype));
  const bool is_long_sum = from.dtype == DType::f32 && setup.variant == "sum" && pass.length > 1024;
  const auto kernel = lowering.find<kernels::PoolArgs>(is_long_sum ? "long_sum" : setup.variant,
                                                       kernel_dtype(from));
  kernels::PoolArgs fixed{};
  fixed.lines = 1;
  fixed.pixels = 1;
  fixed.tap_step = pass.inner * size;
  fixed.input_format = input_format(from);
  fixed.output_format = output_format(lowering.site().graph.type(setup.output));
  const double cycles =
      static_cast<double>(pass.length + cost::reduce::pooled_vector) /
      static_cast<double>(std::min<std::int64_t>(kernel.entry->lanes, pass.inner));
  const Split split = split_work(pass.outer * pass.inner, cycles, lowering.threads(),
                                 std::min<std::int64_t>(pass.inner, buffer_alignment));
  const auto run = [=](const Task& task) {
    const kernels::PoolSpan span{0, pass.length};
    const auto scale = static_cast<float>(setup.scale);
    kernels::PoolArgs args = fixed;
    args.spans = &span;
    args.scales = &scale;
    const std::int64_t end = split.end(task.index);
    for (std::int64_t i = split.begin(task.index); i < end; i += args.channels) {
      const std::int64_t column = i % pass.inner;
      args.channels = std::min(pass.inner - column, end - i);
      args.input = task.input(0) + ((i - column) * pass.length + column) * size;
      args.output = task.output() + i * size;
      kernel(args);
    }
  };
  lowering.emit({.inputs = {setup.input}, .outputs = {setup.output}, .run = run}, split,
                {kernel.entry});
}

void lower_passes(ReduceKind kind, const std::vector<Pass>& passes, ir::ValueId input,
                  ir::ValueId output, Lowering& lowering) {
  const Site site = lowering.site();
  const bool is_mean = kind == ReduceKind::mean;
  const std::int64_t count = site.input(0).shape.elements() / site.output().shape.elements();
  const double scale = pooling_scale(site.input(0), site.output(), is_mean ? count : 1);
  for (const Pass& pass : passes) {
    PassSetup setup{input, output, is_mean ? "sum" : junco::name_of(kind), scale};
    if (&pass != &passes.back()) {
      setup.output = lowering.add_temporary({DType::f32, {pass.outer, pass.inner}});
      setup.scale = 1;
    }
    pass.inner == 1 ? lower_rows(pass, setup, lowering) : lower_columns(pass, setup, lowering);
    input = setup.output;
  }
}

/// Bytes take only one pass, since each pass rounds.
bool has_kernels(const std::vector<Pass>& passes, const Site& site) {
  return computes_in_float32(site.input(0).dtype) ||
         (is_per_tensor_int8(site.input(0)) && is_per_tensor_int8(site.output()) &&
          passes.size() == 1 && passes[0].length <= most_bytes);
}

}  // namespace

template <>
bool supports(const Reduce& reduce, const Site& site) {
  return reduce.kind != ReduceKind::product || !site.input(0).quantization;
}

template <>
void lower(const Reduce& reduce, Lowering& lowering) {
  const Site site = lowering.site();
  const std::vector<bool> is_reduced = ops::reduced_axes(reduce, site.operands());
  if (reduce.kind == ReduceKind::product || site.input(0).shape.elements() == 0) {
    return lower_scalar_reduce(reduce.kind, is_reduced, lowering);
  }
  const std::vector<Pass> passes = passes_of(site.input(0).shape, is_reduced);
  if (!has_kernels(passes, site)) return lower_scalar_reduce(reduce.kind, is_reduced, lowering);
  lower_in_float32(lowering, [&](const std::vector<ir::ValueId>& inputs, ir::ValueId output) {
    lower_passes(reduce.kind, passes, inputs[0], output, lowering);
  });
}

template <>
void lower(const ir::Extremes&, Lowering& lowering) {
  const Site site = lowering.site();
  const auto kernel = lowering.find<kernels::ExtremesArgs>("both", DType::f32);
  const auto run = [kernel, count = site.input(0).shape.elements()](const Task& task) {
    kernel({task.input(0), count, task.output<float>(0), task.output<float>(1)});
  };
  lowering.emit({.inputs = site.node.inputs, .outputs = site.node.outputs, .run = run},
                split_into(1, 1), {kernel.entry});
}

template <>
bool supports(const Accumulate& accumulate, const Site& site) {
  return site.input(0).dtype == site.output().dtype &&
         (accumulate.kind != ReduceKind::product || !site.input(0).quantization);
}

template <>
void lower(const Accumulate& accumulate, Lowering& lowering) {
  const Site site = lowering.site();
  const Ints axis = ops::list_argument({accumulate.axis}, site.operands(), 1).value();
  lower_scalar_accumulate(accumulate, ops::resolve_axis(axis[0], site.output().shape.rank()),
                          lowering);
}

}  // namespace junco::backends::cpu
