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

/// (x [..., D], cosines [..., P], sines [..., P]) -> x's shape. Rotary embedding, in float32: among
/// the first 2P elements of each row, a pair (a, b) becomes (a cos - b sin, b cos + a sin). The
/// angles' other axes broadcast to x's.
struct Rotate {
  static constexpr std::string_view name = "rotate";
  bool interleaved = false;            ///< a pair is two neighbours, and not two elements P apart
  bool has_angle_per_element = false;  ///< the angles have 2P columns, one for each that turns
  JUNCO_FIELDS(interleaved, has_angle_per_element)
};

/// (cache [B, G, T, D], rows [B, G, S, D], lengths [B or 1], [capacity]) -> [B, G, capacity, D].
/// Each sequence keeps the first `length` rows of its cache, an int64. As many new rows as fit come
/// next, and then zeros. The capacity is T by default, and no less. If the cpu backend is given the
/// cache as the result's memory, it writes the new rows and touches no others.
struct ExtendCache {
  static constexpr std::string_view name = "extend_cache";
  JUNCO_FIELDS()
};

/// (query [B, H, S, D], keys [B, G, T, D], values [B, G, T, W], [lengths [B or 1]],
/// [starts [B or 1]], [bias [B or 1, H or 1, S or 1, columns]], [sinks [H]]) -> [B, S, H, W].
/// Attention in float32, in which H / G neighbouring heads share their keys. Only a sequence's
/// first `length` keys count, which are T by default. Its queries have the positions from its
/// `start` on, by default the last S of those. Both are int64. The bias has a column for each key
/// that counts. A sink is one more score, whose weight goes to no value. A query that sees no key
/// gives zeros. Keys and values may be 16-bit floats, int8, or uint8 that holds two numbers, each
/// plus 8 and the first in the low bits.
struct Attend {
  static constexpr std::string_view name = "attend";
  float scale = 0;     ///< of the scores; 0 is one over the root of D
  float soft_cap = 0;  ///< if positive, a score s becomes `cap * tanh(s / cap)` before the bias
  // How many keys a query sees on each side of its own position, where -1 is all. With none after
  // it, attention is causal.
  std::int64_t before = -1;
  std::int64_t after = -1;
  JUNCO_FIELDS(scale, soft_cap, before, after)
};

}  // namespace junco
