#include <array>
#include <numeric>

#include "compat/arm_compute/values.hpp"

namespace arm_compute::test {
namespace {

constexpr unsigned int lstm_batch = 2;
constexpr unsigned int lstm_inputs = 5;
constexpr unsigned int lstm_units = 4;
enum LstmGate { input_gate, forget_gate, cell_gate, output_gate };

Values real_row(const ITensor& tensor, int row = 0) {
  Values values(tensor.info()->dimension(0));
  for (int i = 0; i < std::ssize(values); ++i) values[i] = real_at(tensor, {i, row});
  return values;
}

Values weighted(const ITensor& matrix, const Values& x) {
  Values sums(matrix.info()->dimension(1));
  for (int i = 0; i < std::ssize(sums); ++i) {
    sums[i] = std::inner_product(x.begin(), x.end(), real_row(matrix, i).begin(), 0.0);
  }
  return sums;
}

Values joined(Values a, const Values& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

double logistic(double x) { return 1 / (1 + std::exp(-x)); }

void expect_row(const ITensor& tensor, int row, const Values& wanted, double tolerance) {
  const Values found = real_row(tensor, row);
  ASSERT_EQ(found.size(), wanted.size());
  for (size_t i = 0; i < found.size(); ++i) EXPECT_NEAR(found[i], wanted[i], tolerance) << i;
}

/// Random tensors for every part of an LSTM, and its equations with nothing rounded.
struct LstmTensors {
  LstmTensors(unsigned int outputs, const Type& matrix, const Type& list, const Type& bias) {
    for (int gate = 0; gate < 4; ++gate) {
      from_input[gate] = scattered({lstm_inputs, lstm_units}, matrix);
      from_hidden[gate] = scattered({outputs, lstm_units}, matrix);
      biases[gate] = scattered({lstm_units}, bias);
      peepholes[gate] = scattered({lstm_units}, list);
      norms[gate] = scattered({lstm_units}, list);
    }
    projection = scattered({lstm_units, outputs}, matrix);
  }

  void choose(bool is_coupled, bool has_options) {
    if (!is_coupled) {
      options.set_cifg_params(&from_input[0], &from_hidden[0], &peepholes[0], &biases[0]);
    }
    if (!has_options) return;
    options.set_peephole_params(&peepholes[forget_gate], &peepholes[output_gate])
        .set_layer_normalization_params(&norms[0], &norms[1], &norms[2], &norms[3])
        .set_projection_params(&projection, nullptr);
  }

  Values argument(int gate, const Values& x, const Values& hidden, const Values& cell) const {
    Values sums = weighted(from_input[gate], x);
    for (int i = 0; i < std::ssize(sums); ++i) {
      sums[i] += weighted(from_hidden[gate], hidden)[i];
      if (options.has_peephole_opt() && gate != cell_gate) {
        sums[i] += real_at(peepholes[gate], {i}) * cell[i];
      }
    }
    const double mean = std::reduce(sums.begin(), sums.end()) / lstm_units;
    const double squares = std::inner_product(sums.begin(), sums.end(), sums.begin(), 0.0);
    for (int i = 0; i < std::ssize(sums); ++i) {
      if (options.use_layer_norm()) {
        sums[i] = (sums[i] - mean) / std::sqrt(squares / lstm_units - mean * mean) *
                  real_at(norms[gate], {i});
      }
      sums[i] += real_at(biases[gate], {i}) * bias_unit;
    }
    return sums;
  }

  struct Step {
    Values input, forget, output, cell, hidden;
  };
  Step step(const Values& x, const Values& hidden, const Values& cell, double clip) const {
    Step next;
    for (size_t i = 0; i < lstm_units; ++i) {
      next.forget.push_back(logistic(argument(forget_gate, x, hidden, cell)[i]));
      next.input.push_back(options.has_cifg_opt()
                               ? 1 - next.forget[i]
                               : logistic(argument(input_gate, x, hidden, cell)[i]));
      const double candidate = std::tanh(argument(cell_gate, x, hidden, cell)[i]);
      next.cell.push_back(
          std::clamp(next.forget[i] * cell[i] + next.input[i] * candidate, -clip, clip));
    }
    for (size_t i = 0; i < lstm_units; ++i) {
      next.output.push_back(logistic(argument(output_gate, x, hidden, next.cell)[i]));
      next.hidden.push_back(next.output[i] * std::tanh(next.cell[i]));
    }
    return next;
  }

  std::array<Tensor, 4> from_input, from_hidden, biases, peepholes, norms;
  Tensor projection;
  LSTMParams<ITensor> options;
  double bias_unit = 1;
};

TEST(Recurrent, AnRnnKeepsItsState) {
  const Tensor input = scattered({3U, 2U}), weights = scattered({3U, 2U});
  const Tensor recurrent = filled({2U, 2U}, {0, 1, 0, 0}), bias = scattered({2U});
  Tensor state = scattered({2U, 2U}), output;
  NERNNLayer function;
  function.configure(&input, &weights, &recurrent, &bias, &state, &output,
                     {ActivationFunction::TANH, 1, 1});
  for (int turn = 0; turn < 2; ++turn) {
    const Values before = stored_values(state);
    expect_formula(function, output, {2U, 2U}, [&](const Coordinates& at) {
      return std::tanh(weighted(weights, real_row(input, at[1]))[at[0]] + real_at(bias, {at[0]}) +
                       (at[0] == 1 ? before[2 * static_cast<size_t>(at[1])] : 0));
    });
    EXPECT_EQ(stored_values(state), stored_values(output));
  }
}

TEST(Recurrent, AFloatLstmStepsInPlace) {
  for (const int variant : {0, 1, 2, 3}) {
    const bool is_coupled = variant % 2 == 1, has_options = variant >= 2;
    const unsigned int outputs = has_options ? 3 : lstm_units;
    LstmTensors all(outputs, {}, {}, {});
    all.choose(is_coupled, has_options);
    Tensor input = scattered({lstm_inputs, lstm_batch}), hidden = scattered({outputs, lstm_batch});
    Tensor cell = scattered({lstm_units, lstm_batch}), scratch, output;
    NELSTMLayer function;
    function.configure(&input, &all.from_input[1], &all.from_input[2], &all.from_input[3],
                       &all.from_hidden[1], &all.from_hidden[2], &all.from_hidden[3],
                       &all.biases[1], &all.biases[2], &all.biases[3], &hidden, &cell, &scratch,
                       &hidden, &cell, &output, all.options, {ActivationFunction::TANH, 1, 1},
                       0.75F, 0.125F);
    scratch.allocator()->allocate();
    for (int turn = 0; turn < 2; ++turn) {
      auto next = all.step(real_row(input, 1), real_row(hidden, 1), real_row(cell, 1), 0.75);
      if (has_options) {
        next.hidden = weighted(all.projection, next.hidden);
        for (double& value : next.hidden) value = std::clamp(value, -0.125, 0.125);
      }
      const Values given = run(function, output);
      EXPECT_EQ(given, stored_values(hidden));
      expect_row(hidden, 1, next.hidden, 1e-4);
      expect_row(cell, 1, next.cell, 1e-4);
      const Values gates = joined(joined(next.cell, next.forget), next.output);
      expect_row(scratch, 1, is_coupled ? gates : joined(next.input, gates), 1e-4);
    }
  }
}

TEST(Recurrent, AQlstmSaturatesItsHiddenValues) {
  constexpr float hidden_scale = 0.002F;
  constexpr float sum_scale = 0x1p-12F;
  for (const int variant : {0, 1, 2, 3}) {
    const bool is_coupled = variant % 2 == 1, has_options = variant >= 2;
    const unsigned int outputs = has_options ? 3 : lstm_units;
    LstmTensors all(outputs, {DataType::QSYMM8, 0.008F}, {DataType::QSYMM16, 0.008F},
                    DataType::S32);
    for (Tensor& bias : all.biases) fill(bias, {50000, -90000, 0, 20000});
    all.bias_unit = has_options ? 0.008 / 1024 : 0;  // without norms, they do not count
    all.choose(is_coupled, has_options);
    all.options.set_matmul_scale_params(sum_scale, sum_scale, sum_scale, sum_scale)
        .set_hidden_state_params(10, hidden_scale)
        .set_cell_clip_params(0.75F);
    const Type state = {DataType::QASYMM8_SIGNED, {has_options ? 0.01F : hidden_scale, 10}};
    Tensor input = scattered({lstm_inputs, lstm_batch}, {DataType::QASYMM8_SIGNED, {0.01F, -5}});
    Tensor hidden = scattered({outputs, lstm_batch}, state), next_hidden, next_cell, output;
    Tensor cell = filled({lstm_units, lstm_batch}, {0, 0, 0, 0, 4000, -3000, 900, 0},
                         {DataType::QSYMM16, 0x1p-12F});
    NEQLSTMLayer function;
    const auto configure = [&] {
      function.configure(&input, &all.from_input[1], &all.from_input[2], &all.from_input[3],
                         &all.from_hidden[1], &all.from_hidden[2], &all.from_hidden[3],
                         &all.biases[1], &all.biases[2], &all.biases[3], &cell, &hidden, &next_cell,
                         &next_hidden, &output, all.options);
    };
    configure();
    for (Tensor* tensor : {&next_hidden, &next_cell}) tensor->allocator()->allocate();
    const Values given = run(function, output);
    EXPECT_EQ(given, stored_values(next_hidden));

    auto next = all.step(real_row(input, 1), real_row(hidden, 1), real_row(cell, 1), 0.75);
    for (double& value : next.hidden) {
      value = std::clamp<double>(value, -138 * hidden_scale, 117 * hidden_scale);
    }
    expect_row(next_cell, 1, next.cell, 0.002);
    expect_row(output, 1, has_options ? weighted(all.projection, next.hidden) : next.hidden,
               state.quantization.uniform().scale);

    all.options.set_hidden_state_params(0, 0);
    expect_error(configure, "set_hidden_state_params must give a positive scale");
  }
}

TEST(Recurrent, AQuantizedLstmJoinsItsRecurrentWeightsFirst) {
  const Type values = {DataType::QASYMM8, {1.0F / 128, 128}};
  LstmTensors all(lstm_units, {DataType::QASYMM8, {0.005F, 120}}, {}, DataType::S32);
  for (Tensor& bias : all.biases) fill(bias, {9000, -20000, 0, 4000});
  Tensor input = scattered({lstm_inputs}, values), hidden = scattered({lstm_units}, values);
  Tensor cell = filled({lstm_units}, {3000, -500, 0, 20000}, {DataType::QSYMM16, 0x1p-11F});
  Tensor next_cell, next_hidden;
  NELSTMLayerQuantized function;
  function.configure(&input, &all.from_input[0], &all.from_input[1], &all.from_input[2],
                     &all.from_input[3], &all.from_hidden[0], &all.from_hidden[1],
                     &all.from_hidden[2], &all.from_hidden[3], &all.biases[0], &all.biases[1],
                     &all.biases[2], &all.biases[3], &cell, &hidden, &next_cell, &next_hidden);
  next_cell.allocator()->allocate();
  run(function, next_hidden);

  // The same as an ordinary step in which the two trade places, but for their lengths.
  const Values both = joined(real_row(input), real_row(hidden));
  all.choose(false, false);
  all.bias_unit = 0.005 / 128;
  const auto next = all.step({both.begin() + lstm_units, both.end()},
                             {both.begin(), both.begin() + lstm_units}, real_row(cell), 16);
  expect_row(next_cell, 0, next.cell, 2 * 0x1p-11);
  expect_row(next_hidden, 0, next.hidden, 1.0 / 128);
}

TEST(Recurrent, AProjectionIsClippedOnBothSides) {
  // The gates are all a half open, so the hidden value is a quarter of the old cell.
  Tensor zero = filled({1U}, {0}), projection = filled({1U}, {2});
  Tensor input = filled({1U, 3U}, {0, 0, 0}), hidden = filled({1U, 3U}, {0, 0, 0});
  Tensor cell = filled({1U, 3U}, {-4, 1, 4}), scratch, output;
  LSTMParams<ITensor> options;
  options.set_projection_params(&projection, nullptr);
  NELSTMLayer function;
  function.configure(&input, &zero, &zero, &zero, &zero, &zero, &zero, &zero, &zero, &zero, &hidden,
                     &cell, &scratch, &hidden, &cell, &output, options,
                     {ActivationFunction::IDENTITY}, 0, 1.5F);
  scratch.allocator()->allocate();
  expect_result(function, output, {1U, 3U}, {-1.5, 0.5, 1.5});
}

}  // namespace
}  // namespace arm_compute::test
