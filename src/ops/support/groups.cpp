#include "ops/support/groups.hpp"

#include <limits>

#include "core/budget.hpp"
#include "ops/support/folds.hpp"
#include "ops/support/quantized.hpp"

namespace junco::ops {
namespace {

/// Stores `finish(total, count)` for each element of `y`.
template <class T, class Finish>
void fold_groups(ReduceKind kind, const std::vector<T>& x, T start, const Tensor& y,
                 std::int64_t width, const std::function<Group(std::int64_t)>& group_of,
                 const Finish& finish) {
  std::vector<T> results(y.elements());
  for (std::int64_t row = 0; row * width < y.elements(); ++row) {
    const Group group = group_of(row);
    spend(std::ssize(group.rows) * width);
    for (std::int64_t i = 0; i < width; ++i) {
      T total = start;
      for (const std::int64_t member : group.rows) total = fold(kind, total, x[member * width + i]);
      results[row * width + i] = finish(total, group.count);
    }
  }
  store(results, y);
}

}  // namespace

void reduce_groups(ReduceKind kind, const Tensor& x, const Tensor& y, std::int64_t width,
                   const std::function<Group(std::int64_t)>& group_of) {
  const bool is_mean = kind == ReduceKind::mean;
  if (x.quantization()) {
    const Quantizer from(x.type().encoding());
    const Quantizer to(y.type().encoding());
    if (kind == ReduceKind::product) {
      const auto quantize = [&](double total, std::int64_t) {
        return static_cast<double>(to.quantize(static_cast<float>(total)));
      };
      return fold_groups(kind, load_dequantized(x), 1.0, y, width, group_of, quantize);
    }
    const std::int64_t start = start_of_steps(kind, x.type().encoding());
    const auto requantize = [&](std::int64_t total, std::int64_t count) {
      return to.requantize(total, is_mean && count > 0
                                      ? mean_multiplier(from.scale, to.scale, count)
                                      : rescale_multiplier(from.scale, to.scale));
    };
    return fold_groups(kind, load_steps(x), start, y, width, group_of, requantize);
  }
  visit_wide(x.dtype(), [&]<class T>(T) {
    const auto divide = [&](T total, std::int64_t count) {
      if (is_mean && count == 0) return std::numeric_limits<T>::quiet_NaN();  // 0 for integers
      return is_mean ? total / static_cast<T>(count) : total;
    };
    fold_groups(kind, load<T>(x), start_of<T>(kind, x.dtype()), y, width, group_of, divide);
  });
}

}  // namespace junco::ops
