#include "cases/choices.hpp"

namespace junco::test {
namespace {

class Chains : public testing::Test {
 protected:
  ir::ValueId input(const Shape& shape, const Encoding& encoding = {}) {
    return test.input(pick_tensor(random, encoding, shape));
  }
  ir::ValueId constant(const Shape& shape, const Encoding& encoding = {}) {
    return test.constant(pick_tensor(random, encoding, shape));
  }
  ir::ValueId unary(UnaryKind kind, ir::ValueId x) { return test.add(Unary{kind}, {x}); }
  ir::ValueId plus(ir::ValueId a, ir::ValueId b) { return test.add(Binary{}, {a, b}); }
  ir::ValueId times(ir::ValueId a, ir::ValueId b) { return test.add(Multiply{}, {a, b}); }
  ir::ValueId byte_product(const Encoding& weights = {DType::i8, {0.002F, 0}}) {
    return test.add(Conv{.output = bytes},
                    {input({1, 5, 7, 8}, bytes), constant({8, 1, 1, 8}, weights)});
  }

  /// The kernels of each step.
  std::vector<std::string> steps_for(ir::ValueId result) {
    test.output(result);
    EXPECT_TRUE(matches_reference(test));
    std::vector<std::string> kernels;
    for (const Outline::Step& step : outline_of(test, {.strict = true}).steps) {
      kernels.push_back(step.kernel);
    }
    return kernels;
  }

  Random random{1};
  Case test{.tolerance = 1e-5};
  const Encoding bytes{DType::i8, {0.05F, -3}};
};

using testing::AllOf, testing::Contains, testing::ElementsAre, testing::HasSubstr, testing::Not,
    testing::SizeIs, testing::StartsWith;

const auto is_one_table = AllOf(StartsWith("look_up"), Not(HasSubstr("+")));

TEST_F(Chains, TakeAGroupThatBranchesAndJoins) {
  const ir::ValueId x = plus(input({6, 9}), constant({9}));
  const ir::ValueId y = plus(unary(UnaryKind::exp, x), times(x, input({6, 1})));
  EXPECT_THAT(steps_for(y), SizeIs(1));
}

TEST_F(Chains, EndAtAValueThatIsNeededElsewhere) {
  const ir::ValueId x = plus(input({6, 9}), constant({9}));
  test.output(x);
  EXPECT_THAT(steps_for(times(x, input({6, 1}))), SizeIs(2));
}

TEST_F(Chains, DoNotRepeatTheWorkOfABroadcastOperand) {
  EXPECT_THAT(steps_for(times(input({6, 9}), unary(UnaryKind::exp, input({9})))), SizeIs(2));
}

TEST_F(Chains, CrossAViewOnlyIfItKeepsTheLongAxes) {
  const ir::ValueId x = test.add(Reshape{{6, 1, 9}}, {plus(input({6, 9}), input({9}))});
  const ir::ValueId y = test.add(Reshape{{9, 6}}, {times(x, input({6, 1, 1}))});
  EXPECT_THAT(steps_for(times(y, input({6}))), SizeIs(2));
}

TEST_F(Chains, OfOneByteAreOneTable) {
  const ir::ValueId x = input({300}, bytes);
  const ir::ValueId gated = test.add(Dequantize{}, {times(x, unary(UnaryKind::sigmoid, x))});
  const ir::ValueId y = unary(UnaryKind::tanh, plus(gated, constant({1})));
  EXPECT_THAT(steps_for(test.add(Quantize{bytes}, {y})), ElementsAre(is_one_table));
}

TEST_F(Chains, FromAPlainByteToAQuantizedOneAreOneTable) {
  const ir::ValueId x = test.add(Cast{DType::f32}, {input({300}, {DType::u8})});
  const ir::ValueId y = times(x, test.constant(Tensor::of<float>({}, {0.02F})));
  EXPECT_THAT(steps_for(test.add(Quantize{bytes}, {y})), ElementsAre(is_one_table));
}

TEST_F(Chains, OfTwoBytesAreNot) {
  const ir::ValueId y = times(input({300}, bytes), input({}, bytes));
  EXPECT_THAT(steps_for(y), ElementsAre(Not(HasSubstr("look_up"))));
}

TEST_F(Chains, DropATableThatChangesNothing) {
  const ir::ValueId y = test.add(Quantize{bytes}, {test.add(Dequantize{}, {byte_product()})});
  EXPECT_THAT(steps_for(y), ElementsAre(Not(HasSubstr("look_up"))));
}

TEST_F(Chains, AreThePostOpsOfAProductOfBytes) {
  const ir::ValueId y =
      plus(unary(UnaryKind::hard_swish, byte_product()), input({1, 5, 7, 8}, bytes));
  EXPECT_THAT(steps_for(y), ElementsAre(AllOf(HasSubstr("look_up"), HasSubstr("quantized_add"))));
}

TEST_F(Chains, AreNoPostOpsIfTheyChangeTheElementSize) {
  EXPECT_THAT(steps_for(test.add(Dequantize{}, {byte_product()})), SizeIs(2));
}

TEST_F(Chains, AreNoPostOpsWithAnOperandForEachPixel) {
  EXPECT_THAT(steps_for(times(byte_product(), input({7, 1}, bytes))), SizeIs(2));
}

TEST_F(Chains, AreNoPostOpsOfAProductOf16Bits) {
  const ir::ValueId y = unary(UnaryKind::tanh, byte_product({DType::i16, {1e-5F, 0}}));
  EXPECT_THAT(steps_for(y), Contains(is_one_table));
}

TEST_F(Chains, LeaveOneStepForBothExtremes) {
  const ir::ValueId x = input({300});
  test.output(test.add(Reduce{ReduceKind::min, {0}}, {x}));
  EXPECT_THAT(steps_for(test.add(Reduce{ReduceKind::max, {0}}, {x})), SizeIs(1));
}

TEST_F(Chains, LeaveTwoStepsForADynamicallyQuantizedProduct) {
  const Fitted x = add_fitting(test, input({3, 40}));
  const ir::ValueId sums =
      test.add(MatMul{}, {x.bytes, constant({40, 20}, {DType::i8}), ir::no_value, x.zero_point});
  const ir::ValueId y = times(test.add(Cast{DType::f32}, {sums}), times(x.scale, constant({20})));
  EXPECT_THAT(steps_for(plus(y, input({3, 20}))), SizeIs(2));
}

TEST_F(Chains, LeaveOneStepForATransposedConcatOfSlices) {
  const auto part = [&] { return test.add(Slice{{2}, {7}, {}, {1}}, {input({4, 9})}); };
  EXPECT_THAT(steps_for(test.add(Transpose{}, {test.add(Concat{0}, {part(), part()})})), SizeIs(1));
}

}  // namespace
}  // namespace junco::test
