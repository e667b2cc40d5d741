#include "core/dtype.hpp"
#include "formats/common.hpp"
#include "formats/tflite/converters/recurrent/fixed_point.hpp"
#include "formats/tflite/converters/recurrent/recurrent.hpp"

// One step, with one matrix for the input and the hidden state. The gates are input, candidate,
// forget and output. The results are the hidden state, the cell, the matrix's operand and its sums.

namespace junco::formats::tflite {
namespace {

namespace cell_input {
enum Place : std::size_t { input, hidden, weights, bias, cell };
}  // namespace cell_input

Term gate_of(const Term& sums, int gate) {
  const Term units = sums.extent(-1) / 4;
  return sums.slice_between(-1, units * gate, units * (gate + 1));
}

std::vector<Term> in_floats(const Operation& op, const Term& both) {
  const Term sums =
      both.then(MatMul{.transpose_b = true}, {op[cell_input::weights], op[cell_input::bias]});
  const auto gate = [&](int index) { return gate_of(sums, index).then(UnaryKind::sigmoid); };
  const Term next =
      gate(0) * gate_of(sums, 1).then(UnaryKind::tanh) + gate(2) * op[cell_input::cell];
  return {gate(3) * next.then(UnaryKind::tanh), next, both, sums};
}

/// The bytes have 7 fractional bits, the sums 12 and the cell 11.
std::vector<Term> in_integers(const Operation& op, const Term& both) {
  constexpr int zero_point = 128;
  const float input_scale = quantization_of("input", op[cell_input::input], DType::u8).scale();
  const Quantization matrix = quantization_of("weights", op[cell_input::weights], DType::u8);
  const float cell_scale = quantization_of("cell state", op[cell_input::cell], DType::i16).scale();
  check<Unsupported>(cell_scale == 0x1p-11F, "the cell's scale must be 2^-11, not {}", cell_scale);
  const Rescaler rescale({4096 * input_scale * matrix.scale()});
  const Term products =
      integer_product(both, zero_point, stored(op[cell_input::weights]), matrix.zero_point());
  const Term sums = saturated_to_int16(rescale(products + stored(op[cell_input::bias])));

  const Curve sigmoid = Curve::sigmoid();
  const Curve tanh = Curve::tanh(3);
  const auto gated = [&](int gate, const Term& x) {
    return high_product(sigmoid(gate_of(sums, gate)), x, 15);
  };
  const Term next = saturated_to_int16(shifted_right(gated(0, tanh(gate_of(sums, 1))), 4) +
                                       gated(2, stored(op[cell_input::cell]).cast(DType::i32)));
  const Term output = shifted_right(gated(3, tanh(saturated_to_int16(next * 2))), 8);
  return {clamped(output + zero_point, 0, UINT8_MAX).cast(DType::u8), next.cast(DType::i16), both,
          sums.cast(DType::i16)};
}

}  // namespace

Results basic_lstm(const Operation& op) {
  check_count("operands", op.inputs.size(), 5, 5);
  const Term both = concat({stored(op[cell_input::input]), stored(op[cell_input::hidden])}, -1);
  const std::vector<Term> results =
      is_float(both.dtype()) ? in_floats(op, both) : in_integers(op, both);
  keep_state(op, cell_input::hidden, results[0]);
  keep_state(op, cell_input::cell, results[1]);
  return {results.begin(), results.end()};
}

}  // namespace junco::formats::tflite
