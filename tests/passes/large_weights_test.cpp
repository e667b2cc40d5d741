#include "core/weights.hpp"
#include "passes/fixture.hpp"

namespace junco::test {
namespace {

struct LargeWeights : testing::Test, Rewriting {
  ir::ValueId tokens() {
    inputs.push_back(Tensor::of<std::int64_t>({1, 3}, {5, 0, 299}));
    return graph.add_input("", {DType::i64, {1, Shape::unknown}});
  }

  std::ptrdiff_t large_constants() const {
    return std::ranges::count_if(graph.values, [](const ir::Value& value) {
      return value.constant.elements() >= 300 * 256;
    });
  }
};

TEST_F(LargeWeights, OfATransposedHeadStayOneTensorWithTheEmbeddings) {
  const ir::ValueId table = floats({300, 256});
  const ir::ValueId rows = add(Gather{}, {table, tokens()});
  rewrite(passes::read_weights_untransposed,
          {add(MatMul{}, {rows, add(Transpose{{1, 0}}, {table})})});
  EXPECT_EQ(large_constants(), 1);
}

TEST_F(LargeWeights, OfTransposedEmbeddingsStayOneTensorWithTheHead) {
  const ir::ValueId head = floats({256, 300});
  const ir::ValueId rows = add(Gather{}, {add(Transpose{{1, 0}}, {head}), tokens()});
  rewrite(passes::read_weights_untransposed, {add(MatMul{}, {rows, head})});
  EXPECT_EQ(large_constants(), 1);
}

TEST_F(LargeWeights, ThatAreOnlyGatheredAreTransposedAtLoad) {
  rewrite(passes::read_weights_untransposed,
          {add(Gather{}, {add(Transpose{{1, 0}}, {floats({256, 300})}), tokens()})});
  EXPECT_EQ(count<Transpose>(), 0);
}

TEST_F(LargeWeights, AreWidenedOnlyWhenRead) {
  const ir::ValueId x = input({DType::f32, {2, 256}});
  const ir::ValueId first = add(Cast{DType::f32}, {constant({DType::f16, {256, 300}})});
  const ir::ValueId second = add(Cast{DType::f32}, {constant({DType::bf16, {300, 256}})});
  rewrite(passes::fold_constants, {add(MatMul{}, {add(MatMul{}, {x, first}), second})});
  EXPECT_EQ(count<Cast>(), 0);
  for (const ir::ValueId id : {first, second}) {
    EXPECT_NE(Weights::recipe_of(*graph.constant(id)), nullptr);
  }
}

TEST_F(LargeWeights, OfProjectionsAreJoinedOnlyWhenRead) {
  const ir::ValueId x = input({DType::f32, {5, 256}});
  const auto heads = [&] {
    return add(Reshape{{1, 5, 100}}, {add(MatMul{}, {x, floats({256, 100})})});
  };
  const ir::ValueId scores = add(MatMul{.transpose_b = true}, {heads(), heads()});
  rewrite(passes::merge_projections, {add(MatMul{}, {scores, heads()})});
  EXPECT_EQ(large_constants(), 1);
  EXPECT_TRUE(std::ranges::any_of(graph.values, Weights::recipe_of, &ir::Value::constant));
}

TEST_F(LargeWeights, AreNotScaledOutOf16Bits) {
  const ir::ValueId x = input({DType::f32, {2, 256}});
  const auto scaled = [&](DType fitted, float factor) {
    const ir::ValueId weights = graph.add_constant(random_floats_in(random, fitted, {256, 300}));
    return add(Multiply{},
               {add(MatMul{}, {x, weights}), graph.add_constant(Tensor::of<float>({}, {factor}))});
  };
  rewrite(passes::fold_scaling,
          {scaled(DType::bf16, 0.3F), scaled(DType::bf16, 0.25F), scaled(DType::f32, 0.3F)}, 1e-5);
  EXPECT_EQ(count<Multiply>(), 1);
}

}  // namespace
}  // namespace junco::test
