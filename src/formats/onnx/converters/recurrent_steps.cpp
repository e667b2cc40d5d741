#include "formats/onnx/converters/recurrent_steps.hpp"

#include "formats/steps.hpp"
#include "ops/recurrent.hpp"

namespace junco::formats::onnx {
namespace {

namespace place = ops::recurrent;

/// What a step carries. Only the first two change.
enum Carried : std::size_t { hidden, cell, weights, bias, peepholes };

/// The next hidden state and cell, from the input's part of the sums.
Terms advance(const Recurrent& layer, const CellFormulas& formulas, const Term& products,
              const Terms& state) {
  const Term units = state[hidden].extent(1);
  const auto part = [&](const Term& x, int gate, int axis = -1) {
    return x.slice_between(axis, units * gate, units * (gate + 1));
  };
  const auto recur = [&](const Term& x, int gate) {
    return x.then(MatMul{.transpose_b = true},
                  {part(state[weights], gate, 0), part(state[bias], gate)});
  };
  const auto sums = [&](int gate) { return part(products, gate) + recur(state[hidden], gate); };
  const auto clip = [&](const Term& x) {
    return layer.clip > 0 ? x.then(UnaryKind::clamp, -layer.clip, layer.clip) : x;
  };
  if (layer.cell == Cell::rnn) return {formulas.candidate(clip(sums(0))), state[cell]};
  if (layer.cell == Cell::gru) {
    const Term update = formulas.gate(clip(sums(0)));
    const Term reset = formulas.gate(clip(sums(1)));
    const Term kept =
        layer.reset_after ? reset * recur(state[hidden], 2) : recur(reset * state[hidden], 2);
    const Term next = formulas.candidate(clip(part(products, 2) + kept));
    return {(1 - update) * next + update * state[hidden], state[cell]};
  }
  const auto gate = [&](int index, const Term& seen) {
    return formulas.gate(clip(sums(index) + part(state[peepholes], index) * seen));
  };
  const Term input = gate(0, state[cell]);
  const Term forget = layer.coupled ? 1 - input : gate(2, state[cell]);
  const Term next = forget * state[cell] + input * formulas.candidate(clip(sums(3)));
  return {gate(1, next) * formulas.cell_output(next), next};
}

}  // namespace

Results recurrent_by_steps(const Emitter& emitter, const Recurrent& layer,
                           const CellFormulas& formulas, const std::vector<ir::ValueId>& operands) {
  const Emitter op{emitter.graph, emitter.name, operands};
  const auto in_turn = [&](const Term& x) {
    return layer.reverse ? x.then(Slice{{-1}, {INT64_MIN}, {-1}}) : x;
  };
  const Term x = op[place::x];
  const auto or_zeros = [&](std::size_t index, const Term& shape) {
    return op.has(index) ? op[index] : x.like(0).then(Broadcast{}, {shape});
  };
  const Term matrix = op[place::hidden_weights];
  const Term state_shape = concat({x.extent(1), matrix.extent(1)});
  const Term products =
      x.then(MatMul{.transpose_b = true}, {op[place::input_weights], op.input(place::input_bias)});
  const Term lengths = op.has(place::lengths) ? op[place::lengths].cast(DType::i64) : x.extent(0);
  const Term is_live = count_to(x.extent(0)).unsqueeze({1, 2}) < lengths.unsqueeze({1});

  const auto step = [&](const Terms& slices, const Terms& before) {
    const Terms next = advance(layer, formulas, slices[0], before);
    Stepped stepped{before, {slices[1].select(next[hidden], next[hidden].like(0))}};
    for (const Carried i : {hidden, cell})
      stepped.carried[i] = slices[1].select(next[i], before[i]);
    return stepped;
  };
  const Terms first = {or_zeros(place::hidden, state_shape), or_zeros(place::cell, state_shape),
                       matrix, or_zeros(place::hidden_bias, matrix.extent(0)),
                       or_zeros(place::peepholes, matrix.extent(0))};
  const Stepped all = step_through({in_turn(products), in_turn(is_live)}, first, step);
  return {in_turn(all.results[0]), all.carried[hidden], all.carried[cell]};
}

}  // namespace junco::formats::onnx
