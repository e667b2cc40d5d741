
#include "compat/arm_compute/values.hpp"

namespace arm_compute::test {
namespace {

using OfOne = double (*)(double);
using OfTwo = double (*)(double, double);

/// Values from 0.1 to about 2.
Tensor positive(const TensorShape& shape, const Type& type) {
  Values values(shape.total_size());
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = type.quantization.empty() ? 0.125 * (i + 1)
                                          : type.quantization.uniform().offset + 10.0 * (i + 1);
  }
  return filled(shape, values, type);
}

void expect_mapped(IFunction& function, const Tensor& input, Tensor& output, OfOne formula) {
  expect_formula(function, output, input.info()->tensor_shape(),
                 [&](const Coordinates& at) { return formula(real_at(input, at)); });
}

TEST(Activation, HasEveryFunction) {
  // With a = 0.75 and b = 0.25, and in the order of the enum.
  const std::vector<OfOne> formulas = {
      [](double x) { return 1 / (1 + std::exp(-x)); },
      [](double x) { return 0.75 * std::tanh(0.25 * x); },
      [](double x) { return std::max(x, 0.0); },
      [](double x) { return std::clamp(x, 0.0, 0.75); },
      [](double x) { return std::clamp(x, 0.25, 0.75); },
      [](double x) { return x > 0 ? x : 0.75 * x; },
      [](double x) { return std::log(1 + std::exp(x)); },
      [](double x) { return x > 0 ? x : 0.75 * (std::exp(x) - 1); },
      [](double x) { return std::abs(x); },
      [](double x) { return x * x; },
      [](double x) { return std::sqrt(x); },
      [](double x) { return 0.75 * x + 0.25; },
      [](double x) { return x; },
      [](double x) { return x * std::clamp(x + 3, 0.0, 6.0) / 6; },
      [](double x) { return x / (1 + std::exp(-0.75 * x)); },
      [](double x) { return 0.5 * x * (1 + std::erf(x / std::sqrt(2))); }};
  for_types([&](const Type& type) {
    for (size_t i = 0; i < formulas.size(); ++i) {
      SCOPED_TRACE(i);
      const auto kind = static_cast<ActivationLayerInfo::ActivationFunction>(i);
      Tensor input =
          kind == ActivationFunction::SQRT ? positive({10U}, type) : scattered({9U, 4U}, type);
      Tensor output = output_for(type);
      NEActivationLayer function;
      function.configure(&input, &output, {kind, 0.75F, 0.25F});
      expect_mapped(function, input, output, formulas[i]);
    }
  });
}

TEST(Activation, WorksInPlace) {
  Tensor tensor = filled({2U}, {-1, 2});
  NEActivationLayer relu;
  relu.configure(&tensor, nullptr, ActivationFunction::RELU);
  EXPECT_EQ(run(relu, tensor), (Values{0, 2}));
}

template <class Function>
void expect_unary(OfOne formula, bool needs_positive = false) {
  for_types([&](const Type& type) {
    Tensor input = needs_positive ? positive({5U, 2U}, type) : scattered({9U, 4U}, type);
    Tensor output = output_for(type);
    Function function;
    function.configure(&input, &output);
    expect_mapped(function, input, output, formula);
  });
}

TEST(Elementwise, OfOneTensor) {
  expect_unary<NEAbsLayer>(std::fabs);
  expect_unary<NEExpLayer>(std::exp);
  expect_unary<NELogLayer>(std::log, true);
  expect_unary<NENegLayer>([](double x) { return -x; });
  expect_unary<NERsqrtLayer>([](double x) { return 1 / std::sqrt(x); }, true);
  expect_unary<NESinLayer>(std::sin);

  Tensor input = filled({5U}, {-1.5, -0.25, 0.5, 0.75, 2.5}), output;
  NERoundLayer round;
  round.configure(&input, &output);
  EXPECT_EQ(run(round, output), (Values{-2, 0, 0, 1, 2}));
  NEFloor floor;
  floor.configure(&input, &output);
  EXPECT_EQ(run(floor, output), (Values{-2, -1, 0, 0, 2}));
}

template <class Function, class... Settings>
void expect_binary(OfTwo formula, bool needs_positive, Settings... settings) {
  for_types([&](const Type& type) {
    const auto make = needs_positive ? positive : scattered;
    Tensor a = make({5U, 1U, 2U}, type), b = make({1U, 3U}, type), output = output_for(type);
    Function function;
    function.configure(&a, &b, &output, settings...);
    expect_formula(function, output, {5U, 3U, 2U}, [&](const Coordinates& at) {
      return formula(real_at(a, {at[0], 0, at[2]}), real_at(b, {0, at[1]}));
    });
  });
}

TEST(Elementwise, OfTwoTensorsThatBroadcast) {
  const ActivationLayerInfo relu(ActivationFunction::RELU);
  expect_binary<NEArithmeticAddition>([](double a, double b) { return a + b; }, false,
                                      ConvertPolicy::SATURATE);
  expect_binary<NEArithmeticSubtraction>([](double a, double b) { return std::fdim(a, b); }, false,
                                         ConvertPolicy::SATURATE, relu);
  expect_binary<NEPixelWiseMultiplication>(
      [](double a, double b) { return std::max(a * b * 0.3, 0.0); }, false, 0.3F,
      ConvertPolicy::SATURATE, RoundingPolicy::TO_ZERO, relu);
  expect_binary<NEElementwiseMax>(std::fmax, false);
  expect_binary<NEElementwiseMin>(std::fmin, false);
  expect_binary<NEElementwiseSquaredDiff>([](double a, double b) { return (a - b) * (a - b); },
                                          false);
  expect_binary<NEElementwiseDivision>([](double a, double b) { return a / b; }, true);
  expect_binary<NEElementwisePower>(std::pow, true);
  expect_binary<NEPReluLayer>([](double a, double b) { return a < 0 ? a * b : a; }, false);

  const TensorInfo two = info_of({2U}), three = info_of({3U}), output;
  expect_refusal(NEElementwiseMax::validate(&two, &three, &output), "a is F32 (2); b is F32 (3)");
}

/// What a function makes of two lists.
template <class Function, class... Settings>
Values result_of(const Type& type, const Values& left, const Values& right, Settings... settings) {
  Tensor a = filled({left.size()}, left, type), b = filled({right.size()}, right, type), output;
  Function function;
  function.configure(&a, &b, &output, settings...);
  return run(function, output);
}

TEST(Elementwise, OfIntegers) {
  const DataType u8 = DataType::U8;
  EXPECT_EQ(result_of<NEArithmeticAddition>(u8, {200, 1}, {100}, ConvertPolicy::WRAP),
            (Values{44, 101}));
  EXPECT_EQ(result_of<NEArithmeticAddition>(u8, {200, 1}, {100}, ConvertPolicy::SATURATE),
            (Values{255, 101}));
  EXPECT_EQ(result_of<NEArithmeticSubtraction>(u8, {200, 1}, {100}, ConvertPolicy::WRAP),
            (Values{100, 157}));
  EXPECT_EQ(result_of<NEElementwiseDivision>(DataType::S32, {7, -7, 1}, {2, 2, 0}),
            (Values{3, -3, 0}));
  EXPECT_EQ(
      result_of<NEPixelWiseMultiplication>(DataType::S16, {-255, 30000}, {1, 255}, 0.00392F,
                                           ConvertPolicy::WRAP, RoundingPolicy::TO_NEAREST_UP),
      (Values{-1, 30000}));
  EXPECT_EQ(result_of<NEBitwiseAnd>(u8, {12, 255}, {10}), (Values{8, 10}));
  EXPECT_EQ(result_of<NEBitwiseOr>(u8, {12, 255}, {10}), (Values{14, 255}));
  EXPECT_EQ(result_of<NEBitwiseXor>(u8, {12, 255}, {10}), (Values{6, 245}));
  EXPECT_EQ(result_of<NELogicalAnd>(u8, {0, 0, 2, 4}, {0, 1, 0, 3}), (Values{0, 0, 0, 1}));
  EXPECT_EQ(result_of<NELogicalOr>(u8, {0, 0, 2, 4}, {0, 1, 0, 3}), (Values{0, 1, 1, 1}));
  expect_error([] { result_of<NELogicalOr>({}, {0}, {0}); }, "a must be U8");

  Tensor input = filled({2U}, {0, 12}, u8), output;
  NEBitwiseNot complement;
  complement.configure(&input, &output);
  EXPECT_EQ(run(complement, output), (Values{255, 243}));
  NELogicalNot negation;
  negation.configure(&input, &output);
  EXPECT_EQ(run(negation, output), (Values{1, 0}));
  NEElementwiseUnaryLayer<ElementWiseUnary::LOGICAL_NOT> again;
  again.configure(&output, &output);
  EXPECT_EQ(run(again, output), (Values{0, 1}));
}

TEST(Elementwise, ScalesTheWideProductOfQuantizedTensors) {
  const Type type(DataType::QSYMM16, 0.5F);
  Tensor a = filled({2U}, {30000, -3}, type), output = described({2U}, DataType::S32);
  NEPixelWiseMultiplication multiply;
  multiply.configure(&a, &a, &output, 0.25F, ConvertPolicy::SATURATE, RoundingPolicy::TO_ZERO);
  EXPECT_EQ(run(multiply, output), (Values{225000000, 2}));
}

TEST(Elementwise, Compares) {
  for_types([](const Type& type) {
    const Values a = {1, 2, 3}, b = {2};
    EXPECT_EQ(result_of<NEEqual>(type, a, b), (Values{0, 255, 0}));
    EXPECT_EQ(result_of<NENotEqual>(type, a, b), (Values{255, 0, 255}));
    EXPECT_EQ(result_of<NEGreater>(type, a, b), (Values{0, 0, 255}));
    EXPECT_EQ(result_of<NEGreaterEqual>(type, a, b), (Values{0, 255, 255}));
    EXPECT_EQ(result_of<NELess>(type, a, b), (Values{255, 0, 0}));
    EXPECT_EQ(result_of<NELessEqual>(type, a, b), (Values{255, 255, 0}));
    EXPECT_EQ(result_of<NEElementwiseComparison>(type, a, b, ComparisonOperation::Less),
              result_of<NEElementwiseComparisonStatic<ComparisonOperation::Less>>(type, a, b));
  });
}

TEST(Elementwise, SelectsElementsOrOutermostSlices) {
  Tensor a = counting({2U, 2U}), b = filled({2U, 2U}, {-1, -2, -3, -4}), output;
  Tensor each = filled({2U, 2U}, {0, 7, 1, 0}, DataType::U8),
         rows = filled({2U}, {0, 255}, DataType::U8);
  NESelect select;
  select.configure(&each, &a, &b, &output);
  EXPECT_EQ(run(select, output), (Values{-1, 1, 2, -4}));
  select.configure(&rows, &a, &b, &output);
  EXPECT_EQ(run(select, output), (Values{-1, -2, 2, 3}));
}

TEST(Elementwise, MultipliesComplexNumbers) {
  Tensor a, b, output;
  a.allocator()->init(TensorInfo({2U}, 2, DataType::F32));
  b.allocator()->init(TensorInfo({1U}, 2, DataType::F32));
  NEComplexPixelWiseMultiplication multiply;
  multiply.configure(&a, &b, &output);
  a.allocator()->allocate();
  b.allocator()->allocate();
  fill(a, {1, 2, 0, 1});
  fill(b, {3, 4});
  expect_result(multiply, output, {2U}, {-5, 10, -4, 3});
}

TEST(Elementwise, AddsMultipliesAndAdds) {
  for_types([](const Type& type) {
    Tensor a = scattered({4U, 3U}, type), b = scattered({4U, 3U}, type);
    Tensor factors = scattered({4U}, type), terms = scattered({4U}, type);
    Tensor sum = output_for(type), output = output_for(type);
    NEAddMulAdd function;
    function.configure(&a, &b, &factors, &terms, &sum, &output, ConvertPolicy::SATURATE,
                       ActivationFunction::RELU);
    output.allocator()->allocate();
    const auto added = [&](const Coordinates& at) { return real_at(a, at) + real_at(b, at); };
    expect_formula(function, sum, {4U, 3U}, added);
    expect_formula(function, output, {4U, 3U}, [&](const Coordinates& at) {
      return std::max(added(at) * real_at(factors, {at[0]}) + real_at(terms, {at[0]}), 0.0);
    });
  });
}

}  // namespace
}  // namespace arm_compute::test
