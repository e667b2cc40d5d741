// The LSTM layers that Arm NN 20.08 cannot run, or runs only in part, against their equations.

#include "expectations.hpp"

namespace armnn::test {
namespace {

constexpr unsigned int cells = 3;
constexpr unsigned int features = 2;

Numbers real(const Data& data) {
  Numbers values = data.stored();
  for (double& value : values)
    value = (value - data.info.GetQuantizationOffset()) * data.info.GetQuantizationScale();
  return values;
}

Data encoded(const TensorInfo& info, Numbers values) {
  for (double& value : values)
    value = std::round(value / info.GetQuantizationScale()) + info.GetQuantizationOffset();
  return {info, values};
}

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

/// The input, forget, cell and output gates of a plain LSTM.
struct Gates {
  Gates(DataType type, float scale, std::int32_t offset, DataType bias_type, float bias_scale) {
    for (unsigned int gate = 0; gate < 4; ++gate) {
      data.push_back(noise({{cells, features}, type, scale, offset}, gate, -0.9, 0.9));
      data.push_back(noise({{cells, cells}, type, scale, offset}, gate + 4, -0.9, 0.9));
      data.push_back(noise({{cells}, bias_type, bias_scale}, gate + 8));
    }
    tensors.assign(data.begin(), data.end());
  }

  template <class Parameters>
  Parameters parameters() const {
    Parameters p;
    const ConstTensor* next = tensors.data();
    for (const ConstTensor** field :
         {&p.m_InputToInputWeights, &p.m_RecurrentToInputWeights, &p.m_InputGateBias,
          &p.m_InputToForgetWeights, &p.m_RecurrentToForgetWeights, &p.m_ForgetGateBias,
          &p.m_InputToCellWeights, &p.m_RecurrentToCellWeights, &p.m_CellBias,
          &p.m_InputToOutputWeights, &p.m_RecurrentToOutputWeights, &p.m_OutputGateBias}) {
      *field = next++;
    }
    return p;
  }

  void step(const double* x, Numbers& hidden, Numbers& cell) const {
    const auto sum = [&, before = hidden](std::size_t gate, unsigned int i) {
      double total = has_biases ? real(data[3 * gate + 2])[i] : 0;
      for (unsigned int j = 0; j < features; ++j)
        total += real(data[3 * gate])[i * features + j] * x[j];
      for (unsigned int j = 0; j < cells; ++j)
        total += real(data[3 * gate + 1])[i * cells + j] * before[j];
      return total;
    };
    for (unsigned int i = 0; i < cells; ++i) {
      cell[i] = sigmoid(sum(1, i)) * cell[i] + sigmoid(sum(0, i)) * std::tanh(sum(2, i));
      hidden[i] = sigmoid(sum(3, i)) * std::tanh(cell[i]);
    }
  }

  std::vector<Data> data;
  std::vector<ConstTensor> tensors;
  bool has_biases = true;
};

LstmDescriptor plain_lstm() {
  LstmDescriptor descriptor;
  descriptor.m_CifgEnabled = false;
  descriptor.m_ActivationFunc = 4;
  return descriptor;
}

TEST(Recurrent, SequenceLstmInBothOrdersWithFloatOrByteWeights) {
  const Data x = noise(float_info({4, 1, features}), 20);
  const Data first_hidden = noise(float_info({1, cells}), 21);
  const Data first_cell = noise(float_info({1, cells}), 22);
  for (const bool is_time_major : {true, false}) {
    const Gates gates(is_time_major ? DataType::Float32 : DataType::QAsymmS8,
                      is_time_major ? 1 : 0.01F, 0, DataType::Float32, 1);
    Numbers hidden = first_hidden.stored();
    Numbers cell = first_cell.stored();
    Numbers sequence;
    for (std::size_t time = 0; time < 4; ++time) {
      gates.step(&x.stored()[time * features], hidden, cell);
      sequence.insert(sequence.end(), hidden.begin(), hidden.end());
    }
    LstmDescriptor descriptor = plain_lstm();
    descriptor.m_TimeMajor = is_time_major;
    const auto shape = [&](unsigned int size) {
      return is_time_major ? TensorShape{4, 1, size} : TensorShape{1, 4, size};
    };
    expect_layer(
        ADD(UnidirectionalSequenceLstm, descriptor, gates.parameters<LstmInputParams>()),
        {floats(shape(features), x.stored()), first_hidden, first_cell},
        {floats({1, cells}, hidden), floats({1, cells}, cell), floats(shape(cells), sequence)});
  }
}

TEST(Recurrent, QuantizedLstmMeetsItsInputWithItsRecurrentWeights) {
  const Gates gates(DataType::QAsymmU8, 0.01F, 100, DataType::Signed32, 0.01F / 128);
  const Data x = noise({{1, features}, DataType::QAsymmU8, 1.0F / 128, 128}, 20, -1, 0.9);
  const Data first_hidden = noise({{1, cells}, DataType::QAsymmU8, 1.0F / 128, 128}, 21, -1, 0.9);
  const Data first_cell = noise({{1, cells}, DataType::QSymmS16, 1.0F / 2048}, 22);
  const Numbers before = real(first_hidden);
  Numbers hidden = {real(x)[0], real(x)[1], before[0]};
  Numbers cell = real(first_cell);
  gates.step(&before[1], hidden, cell);
  expect_layer(ADD(QuantizedLstm, gates.parameters<QuantizedLstmInputParams>()),
               {x, first_cell, first_hidden},
               {encoded(first_cell.info, cell), encoded(first_hidden.info, hidden)}, 1);
}

TEST(Recurrent, QLstmSaturatesBeforeItsProjectionAndHasNoBiasesWithoutNorms) {
  Gates gates(DataType::QSymmS8, 0.01F, 0, DataType::Signed32, 0.01F / 128);
  const Data x = noise({{1, features}, DataType::QAsymmS8, 1.0F / 128}, 20, -1, 0.9);
  const Data first_hidden = noise({{1, cells}, DataType::QAsymmS8, 1.0F / 64, 5}, 21, -1, 1);
  const Data first_cell({{1, cells}, DataType::QSymmS16, 1.0F / 2048}, {0, -20000, 20000});
  const Data reversing({{cells, cells}, DataType::QSymmS8, 1.0F / 64},
                       {0, 0, 64, 0, 64, 0, 64, 0, 0});
  const Data shift({{cells}, DataType::Signed32}, {0, 0, 64 * 1024 * 9});
  const ConstTensor projection = reversing;
  const ConstTensor projection_bias = shift;
  auto parameters = gates.parameters<LstmInputParams>();
  parameters.m_ProjectionWeights = &projection;
  parameters.m_ProjectionBias = &projection_bias;
  QLstmDescriptor descriptor;
  descriptor.m_CifgEnabled = false;
  descriptor.m_ProjectionEnabled = true;
  descriptor.m_ProjectionClip = 1.5F;
  descriptor.m_HiddenStateScale = 1.0F / 1024;

  Numbers hidden = real(first_hidden);
  Numbers cell = real(first_cell);
  gates.has_biases = false;
  gates.step(real(x).data(), hidden, cell);
  ASSERT_GT(std::min(hidden[2], -hidden[1]), 0.2);
  const Data output = encoded(first_hidden.info, {0.125, -0.125, 1.5});
  expect_layer(ADD(QLstm, descriptor, parameters), {x, first_hidden, first_cell},
               {output, encoded(first_cell.info, cell), output}, 1);
}

TEST(Recurrent, LstmLeavesItsGatesInTheScratchBuffer) {
  const Data weights = floats({1, 1}, {0}), low = floats({1}, {-1}), high = floats({1}, {2});
  const ConstTensor zero = weights, minus_one = low, two = high;
  LstmInputParams p;
  p.m_InputToInputWeights = p.m_InputToForgetWeights = p.m_InputToCellWeights = &zero;
  p.m_RecurrentToInputWeights = p.m_RecurrentToForgetWeights = p.m_RecurrentToCellWeights = &zero;
  p.m_InputToOutputWeights = p.m_RecurrentToOutputWeights = &zero;
  p.m_InputGateBias = p.m_CellBias = &two;
  p.m_ForgetGateBias = p.m_OutputGateBias = &minus_one;
  const double cell = sigmoid(2) * std::tanh(2);
  const double hidden = sigmoid(-1) * std::tanh(cell);
  expect_layer(ADD(Lstm, plain_lstm(), p), {weights, weights, weights},
               {floats({1, 4}, {sigmoid(2), std::tanh(cell), sigmoid(-1), hidden}),
                floats({1, 1}, {hidden}), floats({1, 1}, {cell}), floats({1, 1}, {hidden})});
}

TEST(Recurrent, NamesTheTensorThatIsMissing) {
  const Gates gates(DataType::Float32, 1, 0, DataType::Float32, 1);
  LstmDescriptor descriptor = plain_lstm();
  descriptor.m_PeepholeEnabled = true;
  const Data state = floats({1, cells}, {});
  expect_error<LayerValidationException>(
      [&] {
        run_layer("CpuAcc", ADD(Lstm, descriptor, gates.parameters<LstmInputParams>()),
                  {floats({1, features}, {}), state, state}, {float_info({1, 4 * cells})});
      },
      "the cell weights of the input gate must be given");
}

}  // namespace
}  // namespace armnn::test
