#include "formats/tflite/operation.hpp"

namespace junco::formats::tflite {
namespace {

template <ReduceKind kind>
Results reduce(const Operation& op) {
  const auto* options = op.find_options<schema::ReducerOptions>();
  const Reduce node{
      .kind = kind, .keep_axes = options && options->keep_dims(), .output = op.output_encoding()};
  return {op.add(node, op.inputs)};
}

Results where(const Operation& op) {
  // TFLite tests the stored value, and NonZero the real one.
  return {op.add(NonZero{}, {op.with_quantization(op.input(0), {})})};
}

using enum schema::Builtin;

constexpr Converter converters[] = {
    {SUM, reduce<ReduceKind::sum>, 2},
    {MEAN, reduce<ReduceKind::mean>, 2},
    {REDUCE_MIN, reduce<ReduceKind::min>, 2},
    {REDUCE_MAX, reduce<ReduceKind::max>, 2},
    {WHERE, where},
};

}  // namespace

std::span<const Converter> reduction_converters() { return converters; }

}  // namespace junco::formats::tflite
