#pragma once

#include "junco/ops/attributes.hpp"

// Operators along time.

namespace junco {

/// The G gates of each, in their order in the weights.
enum class Cell {
  rnn,   ///< one
  gru,   ///< update, reset, candidate
  lstm,  ///< input, output, forget, candidate
};

/// (x [T, N, I], input weights [G*H, I], hidden weights [G*H, P], [input bias [G*H]],
/// [hidden bias [G*H]], [lengths [N]], [hidden [N, P]], [cell [N, H]], [peepholes [3*H]],
/// [projection [P, H]], [projection bias [P]], [norm scales [G*H]]) -> (y [T, N, P], hidden, and
/// for an LSTM cell). One direction of a recurrent layer, in floats. P is H without a projection.
/// The operands from `cell` on are an LSTM's. With norm scales, each gate's sum is normalized and
/// scaled before the biases are added. Past its length, a sequence keeps its state and gives zeros.
struct Recurrent {
  static constexpr std::string_view name = "recurrent";
  Cell cell = Cell::lstm;
  bool reverse = false;
  Activation gate = {UnaryKind::sigmoid};
  Activation candidate = {UnaryKind::tanh};  ///< also an RNN's only function
  Activation cell_output = {UnaryKind::tanh};
  // Bounds on magnitudes, where 0 is none: of each gate's sum, the cell and the projection.
  float clip = 0;
  float cell_clip = 0;
  float projection_clip = 0;
  /// A GRU applies its reset gate after the hidden weights and their bias, not before.
  bool reset_after = false;
  /// An LSTM's forget gate is 1 less its input gate, and its weights are ignored.
  bool coupled = false;
  JUNCO_FIELDS(cell, reverse, gate, candidate, cell_output, clip, cell_clip, projection_clip,
               reset_after, coupled)
};

/// (x [..., 1 or 2], [length]) -> [..., 2]. The discrete Fourier transform along `axis`, of x cut
/// or padded with zeros to `length`. The last axis holds a real part and maybe an imaginary one.
/// The inverse divides by the length.
struct Dft {
  static constexpr std::string_view name = "dft";
  std::int64_t axis = -2;
  bool inverse = false;
  /// The spectrum has only its first `length / 2 + 1` entries. The inverse then gives [..., 1].
  bool one_sided = false;
  JUNCO_FIELDS(axis, inverse, one_sided)
};

}  // namespace junco
