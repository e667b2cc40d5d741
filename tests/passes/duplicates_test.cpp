#include "passes/fixture.hpp"

namespace junco::test {
namespace {

using ir::ValueId;

ValueId number(Rewriting& f, float value) {
  return f.graph.add_constant(Tensor::of<float>({}, {value}));
}

TEST(MergeDuplicates, MergesChainsWithEqualSmallConstants) {
  Rewriting f;
  const ValueId x = f.input({DType::f32, {4, 4}});
  const ValueId weights = f.floats({4, 100});
  const auto chain = [&] {
    return f.add(MatMul{}, {f.add(Softmax{0}, {f.add(Multiply{}, {x, number(f, 2)})}), weights});
  };
  f.rewrite(passes::merge_duplicates, {chain(), chain(), chain()});
  EXPECT_EQ(f.graph.nodes.size(), 3);
}

TEST(MergeDuplicates, MergesEachResultOfANode) {
  Rewriting f;
  const ValueId x = f.input({DType::f32, {1, 8, 2}});
  const Pool pool{.window = {2}, .with_indices = true};
  const ValueId maxima = f.add(pool, {x});
  f.add(pool, {x});
  f.rewrite(passes::merge_duplicates, {maxima, f.graph.nodes.back().outputs[1]});
  EXPECT_EQ(f.graph.nodes.size(), 1);
}

TEST(MergeDuplicates, LeavesNodesThatDifferInAnyWay) {
  Rewriting f;
  const ValueId x = f.input({DType::f32, {4, 4}});
  const ValueId y = f.input({DType::f32, {4, 4}});
  const Binary subtract{BinaryKind::subtract};
  const ValueId outputs[] = {
      f.add(subtract, {x, y}),
      f.add(subtract, {y, x}),
      f.add(Binary{}, {y, x}),
      f.add(Binary{.activation = Activation::relu()}, {y, x}),
      f.add(Multiply{}, {x, number(f, 0.0F)}),
      f.add(Multiply{}, {x, number(f, -0.0F)}),
      f.add(Multiply{}, {x, f.graph.add_constant(Tensor({DType::f32, {1, 1, 1}}))}),
      f.add(Unary{UnaryKind::linear, 0.0F}, {x}),
      f.add(Unary{UnaryKind::linear, -0.0F}, {x}),
      f.add(Quantize{{DType::i8, {0.1F, 0}}}, {x}),
      f.add(Quantize{{DType::i8, {0.1F, 1}}}, {x}),
      f.add(Quantize{{DType::i8, Quantization::per_axis(0, {1, 2, 3, 4})}}, {x}),
      f.add(Quantize{{DType::i8, Quantization::per_axis(1, {1, 2, 3, 4})}}, {x}),
  };
  f.rewrite(passes::merge_duplicates, outputs);
  EXPECT_EQ(f.graph.nodes.size(), std::size(outputs));
}

TEST(MergeDuplicates, LeavesCustomOperators) {
  Rewriting f;
  const ValueId x = f.input({DType::f32, {4}});
  const Custom custom{"zeros",
                      [](List<TensorType> in, List<Attribute>) { return std::vector{in[0]}; },
                      [](List<Tensor>, List<Tensor> out, List<Attribute>) {
                        std::ranges::fill(out[0].mutable_values<float>(), 0);
                      }};
  f.rewrite(passes::merge_duplicates, {f.add(custom, {x}), f.add(custom, {x})});
  EXPECT_EQ(f.graph.nodes.size(), 2);
}

TEST(MergeDuplicates, KeepsTheExtentsThatEitherNodeKnows) {
  Rewriting f;
  const ValueId x = f.input({DType::f32, {4, 3}}, Shape{-1, -1});
  const ValueId first = f.add(Softmax{}, {x});
  const ValueId second = f.add(Softmax{}, {x});
  f.graph.values[second].type.shape = {Shape::unknown, 3};
  f.rewrite(passes::merge_duplicates, {first, second});
  EXPECT_EQ(f.graph.type(first).shape, Shape({Shape::unknown, 3}));
}

TEST(MergeDuplicates, SpoilsNoFormulaAtLoad) {
  Rewriting f;
  const ValueId x = f.input({DType::f32, {4, 4}}, Shape{-1, 4});
  const auto sigmoid = [&] { return f.add(Unary{UnaryKind::sigmoid}, {x}); };
  const auto swish = [&] { return f.add(Multiply{}, {x, sigmoid()}); };
  const auto shape = [&] { return f.add(ShapeOf{}, {x}); };
  f.rewrite(passes::rewrite_at_load, {sigmoid(), swish(), swish(), shape(), shape()}, 1e-6);
  EXPECT_EQ(f.count<Multiply>(), 0);
  EXPECT_EQ(f.graph.nodes.size(), 3);
}

TEST(MergeDuplicates, LetsSlicesMergeFirstAtLoad) {
  for (const DType dtype : {DType::f32, DType::u8}) {
    Rewriting f;
    const ValueId x = f.input({dtype, {6, 6}});
    const auto quarter = [&](std::int64_t column) {
      return f.add(Slice{{column}, {6}, {2}, {1}}, {f.add(Slice{{0}, {6}, {2}}, {x})});
    };
    f.rewrite(passes::rewrite_at_load, {quarter(0), quarter(1)});
    EXPECT_EQ(f.graph.nodes.size(), 2);
  }
}

}  // namespace
}  // namespace junco::test
