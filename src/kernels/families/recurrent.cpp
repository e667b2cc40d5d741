#include "kernels/recurrent.hpp"

#include "kernels/families/family.hpp"
#include "kernels/families/streams.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

// `next` gives the hidden state from the two parts of each gate's sum, and from the one earlier
// state that the cell needs.

struct Lstm {
  static constexpr int gates = 4;
  static constexpr bool has_cell = true;

  static JUNCO_INLINE F32 next(const F32 (&own)[gates], const F32 (&given)[gates], F32& cell) {
    const F32 gain = sigmoid(own[0] + given[0]) * tanh(own[3] + given[3]);
    cell = mul_add(sigmoid(own[2] + given[2]), cell, gain);
    return sigmoid(own[1] + given[1]) * tanh(cell);
  }
};

struct Gru {
  static constexpr int gates = 3;
  static constexpr bool has_cell = false;

  static JUNCO_INLINE F32 next(const F32 (&own)[gates], const F32 (&given)[gates], F32& hidden) {
    const F32 candidate = tanh(mul_add(sigmoid(own[1] + given[1]), own[2], given[2]));
    const F32 update = sigmoid(own[0] + given[0]);
    return mul_add(1.0F - update, candidate, update * hidden);
  }
};

template <int Gates>
JUNCO_INLINE void load_gates(F32 (&sums)[Gates], const float* from, std::int64_t units,
                             std::ptrdiff_t count) {
  JUNCO_UNROLL
  for (int g = 0; g < Gates; ++g) sums[g] = load_floats(from + g * units, count);
}

template <class Cell>
void gates(const GatesArgs& given) {
  const GatesArgs args = given;
  const std::int64_t units = args.units;
  for (std::int64_t row = 0; row < args.rows; ++row) {
    if (args.lengths != nullptr && args.time >= args.lengths[row]) continue;
    for (std::int64_t i = 0; i < units; i += lanes) {
      const std::int64_t at = row * Cell::gates * units + i;
      F32 own[Cell::gates];
      F32 products[Cell::gates] = {};
      load_gates(own, args.sums + at, units, units - i);
      if constexpr (!Cell::has_cell) load_gates(products, args.products + at, units, units - i);
      F32 state = load_floats(args.state + row * units + i, units - i);
      store_floats(args.y + row * units + i, Cell::next(own, products, state), units - i);
      if constexpr (Cell::has_cell) store_floats(args.state + row * units + i, state, units - i);
    }
  }
}

/// One vector of units. Even and odd terms are summed apart, which halves the chain of latencies.
template <int Gates>
JUNCO_INLINE void multiply(F32 (&sums)[Gates], const float* weights, const float* hidden,
                           std::int64_t units) {
  const auto add = [&](F32(&to)[Gates], std::int64_t k) JUNCO_INLINE_LAMBDA {
    const auto factor = splat<F32>(hidden[k]);
    JUNCO_UNROLL
    for (int g = 0; g < Gates; ++g) {
      to[g] = mul_add(factor, load<F32>(weights + ((1 + k) * Gates + g) * lanes), to[g]);
    }
  };
  F32 odd[Gates] = {};
  load_gates(sums, weights, lanes, lanes);
  std::int64_t k = 0;
  for (; k + 1 < units; k += 2) {
    add(sums, k);
    add(odd, k + 1);
  }
  if (k < units) add(sums, k);
  JUNCO_UNROLL
  for (int g = 0; g < Gates; ++g) sums[g] += odd[g];
}

template <class Cell>
void sequences(const SequencesArgs& given) {
  const SequencesArgs args = given;
  const std::int64_t units = args.units;
  const std::int64_t padded = (units + lanes - 1) / lanes * lanes;
  const std::int64_t plane = args.rows * padded;
  for (std::int64_t turn = 0; turn < args.steps; ++turn) {
    const std::int64_t time = args.is_reversed ? args.steps - 1 - turn : turn;
    for (std::int64_t row = 0; row < args.rows; ++row) {
      const float* hidden = args.state + row * padded + turn % 2 * 2 * plane;
      float* next = args.state + row * padded + (1 - turn % 2) * 2 * plane;
      float* cell = args.state + row * padded + plane;
      const float* products = args.products + (time * args.batch + row) * Cell::gates * units;
      float* y = args.y + (time * args.batch + row) * units;
      const bool has_ended = args.lengths != nullptr && time >= args.lengths[row];
      for (std::int64_t i = 0; i < units; i += lanes) {
        F32 result = load<F32>(hidden + i);
        if (!has_ended) {
          F32 own[Cell::gates];
          F32 inputs[Cell::gates];
          multiply(own, args.weights + i * (1 + units) * Cell::gates, hidden, units);
          load_gates(inputs, products + i, units, units - i);
          F32 state = Cell::has_cell ? load<F32>(cell + i) : result;
          result = Cell::next(own, inputs, state);
          if constexpr (Cell::has_cell) store(cell + i, state);
        }
        store(next + i, result);
        store_floats(y + i, has_ended ? F32{} : result, units - i);
      }
    }
  }
}

}  // namespace

void add_recurrent(Registry& registry) {
  add_kernel(registry, "lstm", DType::f32, gates<Lstm>);
  add_kernel(registry, "gru", DType::f32, gates<Gru>);
  add_kernel(registry, "lstm", DType::f32, sequences<Lstm>);
  add_kernel(registry, "gru", DType::f32, sequences<Gru>);
}

}  // namespace junco::kernels::JUNCO_ISA
