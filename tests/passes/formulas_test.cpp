#include <limits>

#include "passes/fixture.hpp"

namespace junco::test {
namespace {

/// A value that adds nodes as it is calculated with.
struct Term {
  Rewriting* test;
  ir::ValueId id;

  Term then(const Op& op) const { return {test, test->add(op, {id})}; }
  Term then(UnaryKind kind, float alpha = 0, float beta = 0) const {
    return then(Unary{kind, alpha, beta});
  }
  Term with(const Op& op, Term other) const { return {test, test->add(op, {id, other.id})}; }
  Term like(float value) const {
    return {test, test->graph.add_constant(Tensor::of<float>({}, {value}))};
  }
  Term constant(const Shape& shape) const { return {test, test->floats(shape)}; }
  Term mean(const Ints& axes = {-1}) const { return then(Reduce{ReduceKind::mean, axes, true}); }
  Term power(float exponent) const { return with(Binary{BinaryKind::power}, like(exponent)); }
};

Term operator+(Term a, Term b) { return a.with(Binary{}, b); }
Term operator-(Term a, Term b) { return a.with(Binary{BinaryKind::subtract}, b); }
Term operator*(Term a, Term b) { return a.with(Multiply{}, b); }
Term operator/(Term a, Term b) { return a.with(Binary{BinaryKind::divide}, b); }
Term operator+(Term a, float b) { return a + a.like(b); }
Term operator*(Term a, float b) { return a * a.like(b); }
Term operator*(float a, Term b) { return b.like(a) * b; }
Term operator/(Term a, float b) { return a / a.like(b); }

using Spelling = Term (*)(Term);
using enum UnaryKind;
constexpr float infinity = std::numeric_limits<float>::infinity();

/// The operators that are left of a formula of [4, 4, 4], which has the same results.
std::vector<std::string> recognized(Spelling spell, const std::optional<Shape>& declared = {}) {
  Rewriting test;
  const Term x{&test, test.input({DType::f32, {4, 4, 4}}, declared)};
  for (float& value : test.inputs[0].mutable_values<float>()) value *= 5;
  test.rewrite(passes::recognize_formulas, {spell(x).id}, 2e-5);
  std::vector<std::string> names;
  names.reserve(test.graph.nodes.size());
  for (const ir::Node& node : test.graph.nodes) names.push_back(to_string(node.op));
  return names;
}

void expect_all_become(const Op& op, std::initializer_list<Spelling> spellings) {
  int index = 0;
  for (const Spelling spell : spellings) {
    EXPECT_THAT(recognized(spell), testing::ElementsAre(to_string(op))) << "spelling " << index++;
  }
}

TEST(Formulas, ReductionsOverOpenExtents) {
  const Shape open = {Shape::unknown, Shape::unknown, Shape::unknown};
  const Spelling softmax = [](Term x) {
    const Term weight = (x - x.then(Reduce{ReduceKind::max, {-1}, true})).then(exp);
    return weight / weight.then(Reduce{ReduceKind::sum, {-1}, true});
  };
  EXPECT_THAT(recognized(softmax, open), testing::ElementsAre(to_string(Softmax{})));
  const Spelling rms = [](Term x) { return x / ((x * x).mean() + 0.01F).then(sqrt); };
  EXPECT_EQ(recognized(rms, open).size(), 1);
  // This is a mean only while the last axis has 4 elements.
  const Spelling quarter = [](Term x) {
    return x / ((x * x).then(Reduce{ReduceKind::sum, {-1}, true}) / 4 + 0.01F).then(sqrt);
  };
  EXPECT_EQ(recognized(quarter).size(), 1);
  EXPECT_EQ(recognized(quarter, open).size(), 6);
}

TEST(Formulas, Swish) {
  expect_all_become(Unary{swish, 1}, {[](Term x) { return x * x.then(sigmoid); },
                                      [](Term x) { return x.then(sigmoid) * x; },
                                      [](Term x) { return x / (x.then(negate).then(exp) + 1); }});
  expect_all_become(Unary{swish, 1.702F}, {[](Term x) { return x * (1.702F * x).then(sigmoid); }});
}

TEST(Formulas, HardSwishAndHardSigmoid) {
  expect_all_become(
      Unary{hard_swish},
      {[](Term x) { return x * (x + 3).then(clamp, 0, 6) / 6; },
       [](Term x) { return x * x.then(hard_sigmoid, 1.F / 6, 0.5F); },
       [](Term x) {
         return 0.166667F * x * x.with(Binary{.activation = Activation::relu6()}, x.like(3));
       },
       [](Term x) { return (x.then(clamp, -3, 3) + 3) / 6 * x; },
       [](Term x) {
         return x *
                ((x + 3).then(clamp, 0, infinity).with(Binary{BinaryKind::minimum}, x.like(6)) / 6);
       }});
  expect_all_become(Unary{hard_sigmoid, 1.F / 6, 0.5F},
                    {[](Term x) { return (x + 3).then(clamp, 0, 6) / 6; }});
}

TEST(Formulas, Gelu) {
  expect_all_become(Unary{gelu},
                    {[](Term x) { return x * ((x / 1.4142135F).then(erf) + 1) * 0.5F; },
                     [](Term x) { return 0.5F * x * ((x * 0.70711F).then(erf) + 1); },
                     [](Term x) { return x / 2 * (x.like(1) - (x * -0.70710677F).then(erf)); }});
  expect_all_become(
      Unary{gelu_tanh},
      {[](Term x) {
         return 0.5F * x * ((0.7978846F * (x + 0.044715F * x.power(3))).then(tanh) + 1);
       },
       [](Term x) {
         return x * (0.5F * ((x * 0.7978846F * (0.044715F * x * x + 1)).then(tanh) + 1));
       },
       [](Term x) { return x * (x * 1.595769F + x * x * x * 0.0713548F).then(sigmoid); }});
}

TEST(Formulas, LayerNormalization) {
  expect_all_become(
      Normalize{-1, 0.01F},
      {[](Term x) {
         const Term offset = x - x.mean();
         return offset / (offset.power(2).mean() + 0.01F).then(sqrt) * x.constant({4}) +
                x.constant({4});
       },
       [](Term x) {
         const Term mean = x.mean();
         const Term variance = x.with(Binary{BinaryKind::squared_difference}, mean).mean();
         const Term factor = (variance + 0.01F).then(rsqrt) * x.constant({4});
         return x * factor + (x.constant({4}) - mean * factor);
       },
       [](Term x) {
         const Reduce sum{ReduceKind::sum, {2}};
         const Reshape keep{{4, 4, 1}};
         const Term mean = x.then(sum) / 4;
         const Term variance = ((x * x).then(sum) / 4 - mean * mean).then(clamp, 0, infinity);
         return (x - mean.then(keep)) * (variance.then(keep) + 0.01F).then(sqrt).then(reciprocal);
       }});
}

TEST(Formulas, RmsNormalization) {
  expect_all_become(
      Normalize{-2, 0.01F, false}, {[](Term x) {
        return x.constant({4}) * (x * (x.then(square).mean({1, 2}) + 0.01F).power(-0.5F));
      }});
}

TEST(Formulas, Softmax) {
  expect_all_become(
      Softmax{}, {[](Term x) {
        const Term weight = (x - x.then(Reduce{ReduceKind::max, {-1}, true})).then(exp);
        return weight / weight.then(Reduce{ReduceKind::sum, {-1}, true});
      }});
}

TEST(Formulas, NeedNoLeadingExtents) {
  const Spelling spell = [](Term x) { return x / ((x * x).mean() + 0.01F).then(sqrt); };
  EXPECT_EQ(recognized(spell, Shape{Shape::unknown, Shape::unknown, 4}).size(), 1);
}

TEST(Formulas, LeaveNearMissesAlone) {
  const std::initializer_list<Spelling> misses = {
      [](Term x) { return x * (x + 1).then(sigmoid); },
      [](Term x) { return x * x.then(hard_sigmoid, 0.2F, 0.5F); },
      [](Term x) { return x * (x + 3).then(clamp, 0, 6) * 0.1666F; },
      [](Term x) { return x * (x + 3).then(clamp, 0, 5.999999F) / 6; },
      [](Term x) { return (x + 3).then(clamp, 0, 6) / 6 + 1e-20F; },
      [](Term x) { return (x / 41).then(clamp, 0, 1); },
      [](Term x) { return x.like(1) / (x.then(negate).then(exp) + 1 + 1e-6F); },
      [](Term x) { return x * ((x / 1.4142135F).then(erf) + 1 + 1e-20F) * 0.5F; },
      [](Term x) { return x * ((x / 1.42F).then(erf) + 1) * 0.5F; },
      [](Term x) { return x * ((x + 0x1.8p23F) + -0x1.8p23F).then(sigmoid); },
      [](Term x) {
        return x * (x * x.constant({1, 1, 1, 1})).then(sigmoid);
      },
      [](Term x) {
        const Term gate = x.then(sigmoid);
        x.test->graph.outputs.push_back({"", gate.id});
        return x * gate;
      },
      [](Term x) { return x / ((x * x).mean({1}) + 0.01F).then(sqrt); },
      [](Term x) { return x / ((x * x).mean().then(sqrt) + 0.01F); },
      [](Term x) {
        return x / ((x * x).then(Reduce{ReduceKind::mean, {-1}}) + 0.01F).then(sqrt);
      },
      [](Term x) {
        return x / ((x * x).mean().then(Reshape{{4, 1, 4}}) + 0.01F).then(sqrt);
      },
      [](Term x) {
        return x / ((x * x).then(Reduce{ReduceKind::sum, {-1}, true}) + 0.01F).then(sqrt);
      }};
  int index = 0;
  for (const Spelling spell : misses) EXPECT_GT(recognized(spell).size(), 1) << "miss " << index++;
}

TEST(Formulas, EndUpInAnActivation) {
  Rewriting test;
  const Term x{&test, test.input({DType::f32, {3, 4}})};
  const Term y = x.with(MatMul{}, x.constant({4, 5})) + x.constant({5});
  test.rewrite(passes::rewrite_at_load, {(y * y.then(sigmoid)).id}, 1e-6);
  ASSERT_EQ(test.graph.nodes.size(), 1);
  EXPECT_EQ(test.graph.nodes[0].op.as<MatMul>()->activation, (Activation{swish, 1}));
}

/// The MatMuls that are left of a product of one-hot rows, some of whose indices are in no class.
std::ptrdiff_t products_left(std::int32_t last_class, float first_weight) {
  Rewriting test;
  const Term indices{&test, test.input({DType::i32, {2, 4, 1}})};
  test.inputs[0] = Tensor::of<std::int32_t>({2, 4, 1}, {0, 2, 1, 3, -1, -2, INT32_MAX, INT32_MIN});
  const Term classes{&test,
                     test.graph.add_constant(Tensor::of<std::int32_t>({3}, {0, 1, last_class}))};
  const Term weights = indices.constant({3, 5});
  test.graph.constant(weights.id)->mutable_values<float>()[0] = first_weight;
  const Term y = classes.with(Compare{}, indices).then(Cast{}).with(MatMul{}, weights);
  test.rewrite(passes::rewrite_at_load, {(y + y.constant({5})).then(tanh).id}, 1e-6);
  return test.count<MatMul>();
}

TEST(OneHots, BecomeAGather) { EXPECT_EQ(products_left(2, 1), 0); }

TEST(OneHots, NeedConsecutiveClassesAndFiniteWeights) {
  EXPECT_EQ(products_left(3, 1), 1);
  EXPECT_EQ(products_left(2, infinity), 1);
}

/// The nodes that are left of `spell` after a product of [2, 6].
std::size_t nodes_after_product(Spelling spell) {
  Rewriting test;
  const Term x{&test, test.input({DType::f32, {2, 4}})};
  test.rewrite(passes::fold_scaling, {spell(x.with(MatMul{}, x.constant({4, 6}))).id}, 1e-6);
  return test.graph.nodes.size() - 1;
}

TEST(ScalingAfterMoves, FoldsWhereItCommutes) {
  EXPECT_EQ(nodes_after_product([](Term y) {
              return y.then(Reshape{{4, 3}}).then(Transpose{}) / 3;
            }),
            2);
  EXPECT_EQ(nodes_after_product([](Term y) { return y.then(Unsqueeze{{0}}) + y.constant({6}); }),
            1);
  EXPECT_EQ(nodes_after_product([](Term y) {
              return y.then(Reshape{{4, 3}}) + y.constant({3});
            }),
            2);
  EXPECT_EQ(nodes_after_product([](Term y) { return y.then(Transpose{}) * y.constant({2}); }), 2);
}

}  // namespace
}  // namespace junco::test
