#include "backends/cpu/product/int8_products.hpp"

#include <algorithm>

#include "backends/cpu/formats.hpp"
#include "core/dtype.hpp"
#include "ops/support/elements.hpp"
#include "ops/support/integer_sums.hpp"
#include "ops/support/quantized.hpp"

namespace junco::backends::cpu {
namespace {

/// A bias too large for the sums can be cut to the room that they leave, if that changes no result.
/// So it is where the results saturate, and in the dead channels of real models, whose bias is the
/// greatest int32 and whose multiplier is next to nothing.
class BiasCutter {
 public:
  explicit BiasCutter(const Site& site)
      : site_(site),
        to_(site.output().encoding()),
        largest_sum_(static_cast<std::int64_t>(std::min<double>(
            ops::largest_sum(site.node.op, site.input(0), site.input(1)), INT32_MAX))) {}

  std::int32_t room() const { return static_cast<std::int32_t>(INT32_MAX - largest_sum_); }

  /// The constant bias in the units of the sums, cut wherever that may be done.
  Tensor cut(const Tensor& bias) const {
    Ints steps = ops::load_bias(bias, site_.input(0).quantization, site_.input(1).quantization);
    for (std::size_t channel = 0; channel < steps.size(); ++channel) {
      if (may_cut(steps[channel], channel)) steps[channel] = steps[channel] < 0 ? -room() : room();
    }
    return Tensor::of<std::int64_t>(bias.shape(), steps);
  }

  bool may_cut_any_bias() const {
    for (std::size_t channel = 0; channel < site_.input(1).quantization.scales().size();
         ++channel) {
      if (!may_cut(INT32_MAX, channel) || !may_cut(INT32_MIN, channel)) return false;
    }
    return true;
  }

 private:
  bool may_cut(std::int64_t bias, std::size_t channel) const {
    if (room() == 0 || (bias >= -room() && bias <= room())) return false;
    const std::span<const float> scales = site_.input(1).quantization.scales();
    const float multiplier = ops::product_multiplier(site_.input(0).quantization.scale(),
                                                     scales[channel % scales.size()], to_.scale);
    const std::int64_t sign = bias < 0 ? -1 : 1;
    return to_.requantize(sign * (room() - largest_sum_), multiplier) ==
           to_.requantize(bias + sign * largest_sum_, multiplier);
  }

  Site site_;
  ops::Quantizer to_;
  std::int64_t largest_sum_;
};

/// For a bias that arrives at run time.
ir::ValueId emit_cut(ir::ValueId bias, std::int64_t channels, std::int32_t bound,
                     Lowering& lowering) {
  const ir::ValueId cut = lowering.add_temporary({DType::i32, {channels}});
  const auto run = [=](const Task& task) {
    std::transform(task.input<std::int32_t>(0), task.input<std::int32_t>(0) + channels,
                   task.output<std::int32_t>(),
                   [&](std::int32_t steps) { return std::clamp(steps, -bound, bound); });
  };
  lowering.emit({.kernel = "bias.scalar", .inputs = {bias}, .outputs = {cut}, .run = run},
                split_work(1, 1, 1), {});
  return cut;
}

}  // namespace

bool is_int8_product(const Site& site) {
  if (!is_per_tensor_int8(site.input(0)) || !is_8_bit(site.input(1).dtype) ||
      !is_per_tensor_int8(site.output())) {
    return false;
  }
  std::vector<ops::Operand> operands = site.operands();
  if (ops::sums_fit_int32(site.node.op, operands)) return true;
  if (!ops::has(operands, 2)) return false;
  if (site.constant(2) == nullptr) return BiasCutter(site).may_cut_any_bias();
  const Tensor cut = BiasCutter(site).cut(*site.constant(2));
  operands[2] = {&cut.type(), &cut};
  return ops::sums_fit_int32(site.node.op, operands);
}

void settle_bias(Convolution& convolution, bool is_int8, Lowering& lowering) {
  const BiasCutter cutter(lowering.site());
  if (convolution.bias) {
    const Ints steps = ops::load<std::int64_t>(cutter.cut(convolution.bias));
    convolution.bias = Tensor({is_int8 ? DType::i32 : DType::i64, convolution.bias.shape()});
    ops::store(steps, convolution.bias);
  } else if (convolution.run_time.bias != ir::no_value && is_int8) {
    convolution.run_time.bias =
        emit_cut(convolution.run_time.bias, convolution.output_channels(), cutter.room(), lowering);
  }
}

}  // namespace junco::backends::cpu
