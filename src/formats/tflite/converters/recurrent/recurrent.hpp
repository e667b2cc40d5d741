#pragma once

#include "formats/tflite/operation.hpp"

// What the files of the recurrent layers share.

namespace junco::formats::tflite {

/// An LSTM's gates, in the order of their operands.
enum Gate : std::size_t { input_gate, forget_gate, cell_gate, output_gate };

/// Where one direction of an LSTM has its operands. Each gate's follow those of the input gate,
/// which are left out if it is 1 less the forget gate.
struct LstmPlaces {
  std::size_t first = 1;
  std::size_t hidden = 18;
  std::size_t norms = 20;

  std::size_t input_weights(Gate gate) const { return first + gate; }
  std::size_t hidden_weights(Gate gate) const { return first + 4 + gate; }
  /// The cell gate has none.
  std::size_t peephole(Gate gate) const { return first + 8 + (gate == output_gate ? 2 : +gate); }
  std::size_t bias(Gate gate) const { return first + 11 + gate; }
  std::size_t projection() const { return first + 15; }
  std::size_t projection_bias() const { return first + 16; }
  std::size_t cell() const { return hidden + 1; }
  std::size_t norm(Gate gate) const { return norms + gate; }
};

/// An operand in floats. Quantized weights are dequantized.
Term real_weights(const Operation& op, std::size_t index);

/// A variable as a row for each sequence of `x [T, N, I]`.
Term state_rows(const Term& variable, const Term& x);

/// Gives a variable new stored values, which take its shape and encoding.
void keep_state(const Operation& op, std::size_t index, const Term& next);

/// An LSTM of int8 operands and an int16 cell, from `x [T, N, I]` to stored values [T, N, P].
Term integer_lstm(const Operation& op, const Term& x, float cell_clip, float projection_clip);

/// The LSTM whose `kernel_type` is BASIC.
Results basic_lstm(const Operation& op);

Results svdf(const Operation& op);

}  // namespace junco::formats::tflite
