#include "formats/formulas.hpp"
#include "formats/tflite/converters/encodings.hpp"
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

Results cumulative_sum(const Operation& op) {
  const auto* options = op.find_options<schema::CumsumOptions>();
  const Accumulate node{.exclusive = options && options->exclusive(),
                        .reverse = options && options->reverse(),
                        .output = op.output_encoding()};
  return {op.add(node, op.inputs)};
}

Results log_softmax(const Operation& op) {
  return {op.add(Softmax{.output = op.output_encoding(), .log = true}, op.inputs)};
}

Results l2_normalization(const Operation& op) {
  const auto* options = op.find_options<schema::L2NormOptions>();
  const Activation activation = options ? activation_of(options->activation()) : Activation{};
  const Quantization quantization = op.type(0).quantization;
  check<Unsupported>(!quantization.axis(), "input must have one scale, not be {}", op.type(0));
  // The scale cancels, and a sum of integers is the same on every machine.
  const Term x = quantization ? stored(op[0]).cast(DType::i64) - quantization.zero_point() : op[0];
  const Term squares = x.then(UnaryKind::square).reduce(ReduceKind::sum, {-1}, true);
  const DType real = quantization ? DType::f32 : x.dtype();
  const Term norm = squares.cast(real).then(UnaryKind::sqrt);
  const Term y = x.cast(real) / norm.with(BinaryKind::maximum, norm.like(1e-6));
  return {activate(op, activation, quantization ? y.then(Quantize{op.outputs[0].encoding()}) : y)};
}

Results local_response_normalization(const Operation& op) {
  const auto& options = op.options_or_defaults<schema::LocalResponseNormalizationOptions>();
  const int radius = options.radius();
  check(radius >= 0, "radius must not be negative, and is {}", radius);
  return {normalize_locally(op[0],
                            {-1, radius, radius, options.bias(), options.alpha(), options.beta()})};
}

using enum schema::Builtin;

constexpr Converter reduction_table[] = {
    {SUM, reduce<ReduceKind::sum>, 2},
    {MEAN, reduce<ReduceKind::mean>, 2},
    {REDUCE_MIN, reduce<ReduceKind::min>, 2},
    {REDUCE_MAX, reduce<ReduceKind::max>, 2},
    {REDUCE_PROD, reduce<ReduceKind::product>, 2},
    {REDUCE_ALL, reduce<ReduceKind::min>, 2},
    {REDUCE_ANY, reduce<ReduceKind::max>, 2},
    {CUMSUM, cumulative_sum, 2},
    {LOG_SOFTMAX, log_softmax},
    {L2_NORMALIZATION, l2_normalization},
    {LOCAL_RESPONSE_NORMALIZATION, local_response_normalization},
    {WHERE, where},
};

}  // namespace

std::span<const Converter> reduction_converters() { return reduction_table; }

}  // namespace junco::formats::tflite
