#include "core/dtype.hpp"
#include "formats/tflite/converters/recurrent/fixed_point.hpp"
#include "formats/tflite/converters/recurrent/recurrent.hpp"

// Each filter keeps its last few responses to the input, and weighs them over time. A unit is the
// sum of `rank` neighbouring filters.

namespace junco::formats::tflite {
namespace {

namespace svdf_input {
enum Place : std::size_t { input, feature_weights, time_weights, bias, state };
}  // namespace svdf_input

/// Remembers `responses [N, filters]`, and gives each unit's sum with its bias.
Term over_time(const Operation& op, const Term& responses, const Term& weights, int rank) {
  check(responses.rank() == 2 && weights.rank() == 2,
        "the input and the time weights must be matrices, not {} and {}",
        op.type(svdf_input::input).shape, weights.type().shape);
  const Term before =
      stored(op[svdf_input::state]).reshape_to({responses.extents(0), weights.extent(1)});
  const Term newest = responses.cast(before.dtype()).unsqueeze({2});
  const Term history = concat({before.slice(2, 1), newest}, 2);
  keep_state(op, svdf_input::state, history);

  const Term products = history.cast(weights.dtype()) * weights;
  const Term sums =
      products.reshape_to({history.extent(0), history.extent(1) / rank, history.extent(2) * rank})
          .reduce(ReduceKind::sum, {2});
  return op.has(svdf_input::bias) ? sums + stored(op[svdf_input::bias]) : sums;
}

Term integer_svdf(const Operation& op, int rank) {
  const Quantization from = quantization_of("input", op[svdf_input::input], DType::i8);
  const Quantization to = op.outputs[0].quantization;
  const float features =
      quantization_of("feature weights", op[svdf_input::feature_weights], DType::i8).scale();
  const float times =
      quantization_of("time weights", op[svdf_input::time_weights], DType::i16).scale();
  const float kept = quantization_of("state", op[svdf_input::state], DType::i16).scale();

  const Term products = integer_product(stored(op[svdf_input::input]), from.zero_point(),
                                        stored(op[svdf_input::feature_weights]));
  const Term responses = saturated_to_int16(Rescaler({from.scale() * features / kept})(products));
  const Term sums =
      over_time(op, responses, stored(op[svdf_input::time_weights]).cast(DType::i32), rank);
  const Term y = Rescaler({kept * times / to.scale()})(sums) + to.zero_point();
  return clamped(y, INT8_MIN, INT8_MAX).cast(DType::i8);
}

}  // namespace

Results svdf(const Operation& op) {
  const auto& options = op.options<schema::SVDFOptions>();
  check(options.rank() > 0, "rank must be positive, not {}", options.rank());
  const Activation activation = activation_of(options.activation());
  if (!is_float(op.type(svdf_input::input).dtype)) {
    // As in TFLite, the result's range stands for the ReLU.
    check<Unsupported>(activation == Activation::relu() || activation == Activation{},
                       "an integer SVDF takes no activation but ReLU");
    return {integer_svdf(op, options.rank())};
  }
  const Term responses = op[svdf_input::input].then(
      MatMul{.transpose_b = true}, {real_weights(op, svdf_input::feature_weights)});
  const Term sums =
      over_time(op, responses, real_weights(op, svdf_input::time_weights), options.rank());
  return {activate(op, activation, sums)};
}

}  // namespace junco::formats::tflite
