#include "passes/fixture.hpp"
#include "support/networks.hpp"

namespace junco::test {
namespace {

struct Projections : testing::Test, Rewriting {
  ir::ValueId heads(const MatMul& op, bool has_bias) {
    std::vector operands = {x, floats(op.transpose_b ? Shape{8, 6} : Shape{6, 8})};
    if (has_bias) operands.push_back(floats({8}));
    return add(Transpose{{1, 0, 2}}, {add(Reshape{{-1, 2, 4}}, {add(op, operands)})});
  }

  ir::ValueId attend(ir::ValueId query, ir::ValueId key, ir::ValueId value) {
    return add(MatMul{}, {add(Softmax{}, {add(MatMul{.transpose_b = true}, {query, key})}), value});
  }

  ir::ValueId x = input({DType::f32, {5, 6}}, Shape{Shape::unknown, 6});
};

TEST_F(Projections, BecomeOneProductWithOrWithoutBiases) {
  for (const bool is_transposed : {false, true}) {
    const MatMul op{.transpose_b = is_transposed};
    graph.outputs.push_back({"", attend(heads(op, true), heads(op, false), heads(op, true))});
  }
  rewrite(passes::merge_projections, {});
  EXPECT_EQ(count<MatMul>(), 2 * 3);
  EXPECT_EQ(count<Slice>(), 2 * 3);
}

TEST_F(Projections, StayApartIfOneWouldHaveToBeCopied) {
  const ir::ValueId key = add(Unary{UnaryKind::tanh}, {heads({}, true)});
  rewrite(passes::merge_projections, {attend(heads({}, true), key, heads({}, true))});
  EXPECT_EQ(count<MatMul>(), 5);
}

TEST_F(Projections, AreReadByAttentionWhereTheyLie) {
  const std::vector given = {Tensor({DType::f32, {1, 7, 32}}), Tensor({DType::f32, {1, 7}})};
  const Profile profile = Session(Model(transformer(1))).profile(given, 1);
  EXPECT_EQ(std::ranges::count_if(profile.steps, &Profile::Step::is_copy), 0);
  EXPECT_EQ(profile.steps[0].outputs[0].shape, Shape({1, 7, 96}));
}

}  // namespace
}  // namespace junco::test
