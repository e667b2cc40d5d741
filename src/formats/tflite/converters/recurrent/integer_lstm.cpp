#include <algorithm>
#include <cmath>

#include "formats/steps.hpp"
#include "formats/tflite/converters/recurrent/fixed_point.hpp"
#include "formats/tflite/converters/recurrent/recurrent.hpp"
#include "ops/dispatch.hpp"

namespace junco::formats::tflite {
namespace {

constexpr LstmPlaces at;

/// The gates' functions take 12 fractional bits.
constexpr float argument_scale = 0x1p-12F;

/// Layer normalization works with 10 fractional bits.
constexpr int norm_unit = 1 << 10;

/// An operand's stored values, which a step may add to a Loop's body.
Tensor constant_of(const Operation& op, std::size_t index) {
  const Term operand = stored(op[index]);
  check<Unsupported>(operand.constant() != nullptr, "operand {} must be a constant", index);
  return *operand.constant();
}

Term as_int32(const Term& neighbour, const Tensor& constant) {
  return Term(neighbour.emitter(), constant).cast(DType::i32);
}

/// Weights, and what turns their products into the units of a gate.
struct Weights {
  Tensor values;
  Rescaler rescale;
};

struct Norm {
  Weights weights;
  Tensor bias;
  int least_variance;

  Term operator()(const Term& sums) const {
    const Term x = sums.cast(DType::i64);
    const std::int64_t count = weights.values.elements();
    const auto total = [](const Term& term) { return term.reduce(ReduceKind::sum, {-1}, true); };
    const Term mean = total(x) * norm_unit / count;
    constexpr int squared_unit = norm_unit * norm_unit;
    const Term variance = (total(x * x) * (squared_unit / count) - mean * mean) / squared_unit;
    // The root and the quotient are IEEE operations, and so are the same everywhere.
    const Term deviation = (variance < 1)
                               .select(x.like(least_variance), variance)
                               .cast(DType::f64)
                               .then(UnaryKind::sqrt);
    const Term normal =
        ((x * norm_unit - mean).cast(DType::f64) / deviation).then(UnaryKind::round);
    const Term scaled = normal.cast(DType::i32) * as_int32(x, weights.values) + as_int32(x, bias);
    return saturated_to_int16(weights.rescale(shifted_right(scaled, 10)));
  }
};

class IntegerLstm {
 public:
  IntegerLstm(const Operation& op, float cell_clip, float projection_clip)
      : op_(op),
        input_(quantization_of("input", op[0], DType::i8)),
        output_(quantization_of("hidden state", op[at.hidden], DType::i8)),
        cell_scale_(quantization_of("cell state", op[at.cell()], DType::i16).scale()),
        cell_exponent_(std::ilogb(cell_scale_)),
        units_(constant_of(op, at.bias(forget_gate)).elements()),
        gate_tanh_(Curve::tanh(3)),
        cell_tanh_(gate_tanh_) {
    check<Unsupported>(op.intermediates.size() == 5,
                       "an integer LSTM must have 5 intermediate tensors, not {}",
                       op.intermediates.size());
    check(cell_scale_ == std::ldexp(1.0F, cell_exponent_) && cell_exponent_ >= -15 &&
              cell_exponent_ <= -9,
          "the cell's scale must be a power of two from 2^-15 to 2^-9, not {}", cell_scale_);
    check(units_ > 0 && cell_clip >= 0 && projection_clip >= 0,
          "there are {} units, with clips of {} and {}", units_, cell_clip, projection_clip);
    if (cell_exponent_ != -12) cell_tanh_ = Curve::tanh(15 + cell_exponent_);
    cell_bound_ = static_cast<int>(std::min(cell_clip / cell_scale_, 32767.0F));
    output_bound_ = static_cast<int>(std::min(projection_clip / output_.scale(), 127.0F));
    if (!op.has(at.input_weights(input_gate))) gates_.erase(gates_.begin());
  }

  Term run(const Term& x) const {
    const Weights from_input = joined_weights(at.input_weights(input_gate), input_.scale());
    const Weights from_hidden = joined_weights(at.hidden_weights(input_gate), output_.scale());
    Term sums = integer_product(stored(x), input_.zero_point(), {op_, from_input.values});
    if (!has_norms()) sums = sums + Term(op_, joined(at.bias(input_gate), DType::i32));

    const auto formula = [&](const Terms& slices, const Terms& state) {
      const Term& hidden = state[0];
      const Term more =
          integer_product(hidden, output_.zero_point(), {hidden.emitter(), from_hidden.values});
      return step(saturated_to_int16(slices[0] + from_hidden.rescale(more)), state[1]);
    };
    const Stepped all = step_through(
        {saturated_to_int16(from_input.rescale(sums))},
        {state_rows(op_[at.hidden], x), state_rows(op_[at.cell()], x).cast(DType::i32)}, formula);
    keep_state(op_, at.hidden, all.carried[0]);
    keep_state(op_, at.cell(), all.carried[1]);
    return all.results[0];
  }

 private:
  bool has_norms() const { return op_.has(at.norm(forget_gate)); }

  float scale_of(std::size_t index, DType dtype) const {
    return quantization_of("weights", op_[index], dtype).scale();
  }

  Quantization intermediate(std::size_t index) const {
    const Quantization& found = op_.intermediates[index].quantization;
    check(static_cast<bool>(found), "intermediate tensor {} has no scale", index);
    return found;
  }

  float sum_scale(Gate gate) const {
    return has_norms() ? intermediate(gate).scale() : argument_scale;
  }

  Tensor gate_operand(std::size_t index, DType dtype) const {
    Tensor part = constant_of(op_, index);
    check(part.dtype() == dtype && part.shape().rank() > 0 && part.shape()[0] == units_,
          "operand {} must be {} for {} units, not {}", index, dtype, units_, part.type());
    return part;
  }

  /// The operands of all gates, from the place of the input gate's.
  Tensor joined(std::size_t first, DType dtype) const {
    std::vector<Tensor> parts;
    parts.reserve(gates_.size());
    for (const Gate gate : gates_) parts.push_back(gate_operand(first + gate, dtype));
    return ops::evaluate(Concat{}, parts)[0];
  }

  Weights joined_weights(std::size_t first, float scale) const {
    std::vector<double> factors;
    factors.reserve(gates_.size());
    for (const Gate gate : gates_) {
      factors.push_back(scale_of(first + gate, DType::i8) * scale / sum_scale(gate));
    }
    return {joined(first, DType::i8), Rescaler(factors, units_)};
  }

  /// A gate's argument, from the sums of all gates.
  Term argument(Gate gate, const Term& all, const Term& cell) const {
    const auto place = static_cast<std::int64_t>(gate - gates_[0]);
    Term sums = all.slice(1, place * units_, (place + 1) * units_);
    if (gate != cell_gate && op_.has(at.peephole(output_gate))) {
      const std::size_t index = at.peephole(gate);
      const Rescaler rescale({cell_scale_ * scale_of(index, DType::i16) / sum_scale(gate)});
      sums = saturated_to_int16(sums +
                                rescale(cell * as_int32(cell, gate_operand(index, DType::i16))));
    }
    if (!has_norms()) return sums;
    const float scale = scale_of(at.norm(gate), DType::i16);
    const Norm norm{{gate_operand(at.norm(gate), DType::i16), Rescaler({scale / argument_scale})},
                    gate_operand(at.bias(gate), DType::i32),
                    static_cast<int>(std::clamp(10000 * scale, 1.0F, 0x1p30F))};
    return norm(sums);
  }

  Stepped step(const Term& sums, const Term& before) const {
    const Term forget = sigmoid_(argument(forget_gate, sums, before));
    const Term input =
        gates_[0] == input_gate ? sigmoid_(argument(input_gate, sums, before)) : INT16_MAX - forget;
    const Term candidate = gate_tanh_(argument(cell_gate, sums, before));
    const Term sum =
        shifted_right(forget * before, 15) + shifted_right(input * candidate, 30 + cell_exponent_);
    const Term cell =
        cell_bound_ > 0 ? clamped(sum, -cell_bound_, cell_bound_) : saturated_to_int16(sum);
    const Term hidden = output_of(sigmoid_(argument(output_gate, sums, cell)) * cell_tanh_(cell));
    return {{hidden, cell}, {hidden}};
  }

  /// From the product of two gates.
  Term output_of(const Term& product) const {
    const auto to_bytes = [](const Term& x, int zero_point, int bound) {
      const Term y = zero_point == 0 ? x : x + zero_point;
      return clamped(y, bound > 0 ? -bound : INT8_MIN, bound > 0 ? bound : INT8_MAX)
          .cast(DType::i8);
    };
    const Quantization inner = intermediate(4);
    Term hidden = to_bytes(Rescaler({0x1p-30F / inner.scale()})(product), inner.zero_point(), 0);
    if (!op_.has(at.projection())) return hidden;

    const Term weights(hidden.emitter(), constant_of(op_, at.projection()));
    Term sums = integer_product(hidden, inner.zero_point(), weights);
    if (op_.has(at.projection_bias())) {
      sums = sums + as_int32(sums, constant_of(op_, at.projection_bias()));
    }
    const Rescaler rescale(
        {scale_of(at.projection(), DType::i8) * inner.scale() / output_.scale()});
    return to_bytes(rescale(sums), output_.zero_point(), output_bound_);
  }

  const Operation& op_;
  Quantization input_;
  Quantization output_;
  float cell_scale_;
  int cell_exponent_;
  std::int64_t units_;
  std::vector<Gate> gates_ = {input_gate, forget_gate, cell_gate, output_gate};
  int cell_bound_ = 0;  // 0 is none
  int output_bound_ = 0;
  Curve sigmoid_ = Curve::sigmoid();
  Curve gate_tanh_;
  Curve cell_tanh_;
};

}  // namespace

Term integer_lstm(const Operation& op, const Term& x, float cell_clip, float projection_clip) {
  return IntegerLstm(op, cell_clip, projection_clip).run(x);
}

}  // namespace junco::formats::tflite
