#include <algorithm>

#include "backends/cpu/cost_model.hpp"
#include "backends/cpu/formats.hpp"
#include "backends/cpu/lowering.hpp"
#include "kernels/elementwise.hpp"
#include "kernels/extremes.hpp"

// One task does it all in one step. With more, a first step finds the extremes of each task's part,
// and in the second each task works out the scale from those for itself.

namespace junco::backends::cpu {
namespace {

struct FittingStep {
  kernels::Kernel<kernels::ExtremesArgs> extremes;
  kernels::Kernel<kernels::MapArgs> quantize;
  kernels::OutputFormat format;
  Split split;

  void operator()(const Task& task) const {
    const bool has_parts = split.tasks > 1;
    float low = 0;
    float high = 0;
    extremes(
        {task.input(has_parts ? 1 : 0), has_parts ? 2 * split.tasks : split.items, &low, &high});
    // In this order, NaN stays.
    low = std::min(low, 0.0F);
    high = std::max(high, 0.0F);
    const float scale = high == low ? 1 : (high - low) / 255;
    const float below_zero = -low;
    std::uint8_t zero_point = 0;
    to_bytes(&below_zero, 1, scale, 0, &zero_point);

    const std::int64_t first = split.begin(task.index);
    to_bytes(task.input<float>(0) + first, split.end(task.index) - first, scale, zero_point,
             task.output<std::uint8_t>(0) + first);
    if (task.index > 0) return;
    *task.output<float>(1) = scale;
    *task.output<std::uint8_t>(2) = zero_point;
  }

  void to_bytes(const float* from, std::int64_t count, float scale, std::uint8_t zero_point,
                std::uint8_t* to) const {
    kernels::MapArgs args{};
    args.input = reinterpret_cast<const std::byte*>(from);
    args.output = reinterpret_cast<std::byte*>(to);
    args.count = count;
    args.alpha = scale;
    args.output_format = format;
    args.output_format.zero_point = zero_point;
    quantize(args);
  }
};

/// Returns the minimum and the maximum of each part.
ir::ValueId lower_part_extremes(const FittingStep& fitting, Lowering& lowering) {
  const ir::ValueId parts = lowering.add_temporary({DType::f32, {fitting.split.tasks, 2}});
  const auto run = [kernel = fitting.extremes, split = fitting.split](const Task& task) {
    const std::int64_t first = split.begin(task.index);
    float* own = task.output<float>() + 2 * task.index;
    kernel({task.input(0) + first * 4, split.end(task.index) - first, own, own + 1});
  };
  lowering.emit({.inputs = {lowering.site().id(0)}, .outputs = {parts}, .run = run}, fitting.split,
                {fitting.extremes.entry});
  return parts;
}

}  // namespace

template <>
void lower(const ir::QuantizeToFit&, Lowering& lowering) {
  const Site site = lowering.site();
  const FittingStep fitting{
      lowering.find<kernels::ExtremesArgs>("both", DType::f32),
      lowering.find<kernels::MapArgs>("quantize", DType::f32),
      output_format({DType::u8, {}, {1, 0}}),
      split_work(site.input(0).shape.elements(), cost::elementwise::quantization,
                 lowering.threads(), buffer_alignment)};
  Step step{.inputs = site.node.inputs, .outputs = site.node.outputs, .run = fitting};
  if (fitting.split.tasks > 1) step.inputs.push_back(lower_part_extremes(fitting, lowering));
  lowering.emit(std::move(step), fitting.split, {fitting.extremes.entry, fitting.quantize.entry});
}

}  // namespace junco::backends::cpu
