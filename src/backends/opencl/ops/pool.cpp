#include <algorithm>

#include "backends/opencl/ops/primitives.hpp"

namespace junco::backends::opencl {

template <>
bool supports(const Pool& pool, const Site& site, const Traits&) {
  const TensorType& x = site.input(0);
  const ops::Window window = ops::window_of(pool, x.shape);
  if (pool.with_indices || x.dtype == DType::f64 || !std::ranges::all_of(window, is_countable))
    return false;
  // Taps are counted in an int, and stored values are added up in one.
  double most_total = x.quantization ? static_cast<double>(1 << 8 * size_of(x.dtype)) : 1;
  for (const ops::WindowAxis& axis : window) most_total *= static_cast<double>(axis.size);
  return most_total <= INT32_MAX;
}

template <>
void lower(const Pool& pool, Lowering& lowering) {
  const Operand x = lowering.input(0);
  const Operand& y = lowering.output();
  ops::Window window = ops::window_of(pool, x.type.shape);
  window.insert(window.begin(), 3 - window.size(), {});
  const std::int64_t channels = y.type.shape[y.type.shape.rank() - 1];
  const params::Pool parameters{
      .items = to_int(y.type.shape.elements() / channels * ceil_div(channels, run_length)),
      .channels = to_int(channels),
      .z = axis_of(window[0]),
      .y = axis_of(window[1]),
      .x = axis_of(window[2]),
      .is_max = pool.kind == PoolKind::max,
      .counts_padding = pool.count_padding,
      .input = format_of(x.type),
      .result = format_of(y.type, lowering.activation())};
  lowering.launch({"pool", "pool", {{"INTEGERS", !is_float(x.type.dtype)}}}, {y, x}, parameters,
                  parameters.items);
}

}  // namespace junco::backends::opencl
