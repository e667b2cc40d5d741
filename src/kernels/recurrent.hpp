#pragma once

#include <cstdint>

// Float32 cells with sigmoid gates, tanh elsewhere, and nothing optional: variants "lstm", and
// "gru" for one that resets after its hidden weights. Gates are in the operator's order.

namespace junco::kernels {

/// The gates of one time step, after the product with the hidden weights.
struct GatesArgs {
  static constexpr const char* family = "gates";
  std::int64_t rows;
  std::int64_t units;
  const float* sums;      ///< [rows, gates * units]; an LSTM's include the input's part
  const float* products;  ///< the input's part for a GRU, laid out alike
  float* state;           ///< [rows, units]: an LSTM's cell, which changes, or a GRU's hidden state
  float* y;               ///< [rows, units]
  const std::int32_t* lengths;  ///< null for none; a row that has ended by `time` is skipped
  std::int64_t time;
};

/// Some sequences from start to end, multiplying one row at a time by the hidden weights.
struct SequencesArgs {
  static constexpr const char* family = "sequences";
  std::int64_t steps;
  std::int64_t batch;  ///< the rows that `products` and `y` have for each step
  std::int64_t rows;
  std::int64_t units;
  bool is_reversed;
  /// [vector of units][1 + units][gate][lane]: the hidden bias, and then the hidden weights.
  const float* weights;
  const float* products;        ///< [steps, batch, gates * units], from the first of the rows
  const std::int32_t* lengths;  ///< null for none
  float* y;                     ///< [steps, batch, units], likewise
  /// [3][rows][units, in whole vectors]: the hidden state, the cell, and scratch. The result is in
  /// the first after an even number of steps, and else has its hidden state in the last.
  float* state;
};

}  // namespace junco::kernels
