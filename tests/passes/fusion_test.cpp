
#include "graph/view.hpp"
#include "passes/fixture.hpp"
#include "support/interpret.hpp"
#include "support/tensors.hpp"

namespace junco::test {
namespace {

using ir::ValueId;

const Encoding floats = {DType::f32};
const Encoding bytes = {DType::i8, {0.05F, -7}};

/// A graph with one input, and the check that a rewrite keeps its results.
struct Fixture {
  explicit Fixture(const Encoding& encoding, const Shape& shape = {1, 5, 6, 2},
                   const std::optional<Shape>& declared = {})
      : input(random_tensor(random, {encoding.dtype, shape, encoding.quantization})),
        x(graph.add_input("x", {encoding.dtype, declared.value_or(shape), encoding.quantization})) {
  }

  ValueId add(const Op& op, List<ValueId> operands) { return graph.add_node(op, operands); }

  ValueId weights(const Shape& shape) {
    const Quantization quantization =
        input.quantization() ? Quantization(0.002F, 0) : Quantization();
    return graph.add_constant(random_tensor(random, {input.dtype(), shape, quantization}));
  }

  ValueId conv(ValueId from, const Conv& op = {}) { return add(op, {from, weights({3, 3, 3, 2})}); }

  ValueId apply(const Activation& f, ValueId from) {
    return add(Unary{f.kind, f.alpha, f.beta}, {from});
  }

  /// Returns how many nodes the outputs need afterwards.
  template <class Subject>
  std::size_t rewrite(void (*pass)(Subject&), List<ValueId> outputs) {
    for (const ValueId id : outputs) graph.outputs.push_back({"", id});
    const std::vector<Tensor> before = interpret(graph, {input});
    run_pass(pass, graph);
    passes::remove_dead_nodes(graph);
    const std::vector<Tensor> after = interpret(graph, {input});
    for (std::size_t i = 0; i < before.size(); ++i) EXPECT_TRUE(same(after[i], before[i]));
    return graph.nodes.size();
  }

  Random random{3};
  ir::Graph graph;
  Tensor input;
  ValueId x;
};

const Pad border{{0, 0, 1, 2, 0, 3, 0, 0}};

TEST(FoldPadding, AddsToEachKindOfPadding) {
  for (const Encoding& encoding : {floats, bytes}) {
    for (const Conv& conv :
         {Conv{}, Conv{.pads_before = {1, 2}}, Conv{.strides = {2, 2}, .padding = Padding::same},
          Conv{.strides = {2, 1}, .dilations = {1, 2}, .padding = Padding::same_lower}}) {
      Fixture f(encoding);
      EXPECT_EQ(f.rewrite(passes::fold_padding, {f.conv(f.add(border, {f.x}), conv)}), 1);
    }
  }
}

TEST(FoldPadding, ReadsConstantOperandsAndNeedsRealZero) {
  for (const std::int8_t stored : {-7, 0}) {
    Fixture f(bytes);
    const ValueId pads = f.graph.add_constant(Tensor::of<std::int64_t>({4, 2}, border.pads));
    const ValueId value =
        f.graph.add_constant(Tensor::of<std::int8_t>({}, {stored}, bytes.quantization));
    const ValueId y = f.conv(f.add(Pad{}, {f.x, pads, value}));
    EXPECT_EQ(f.rewrite(passes::fold_padding, {y}), stored == -7 ? 1 : 2);
  }
}

TEST(FoldPadding, LeavesAValueThatIsComputed) {
  Fixture f(floats);
  const ValueId value = f.add(Reduce{.axes = {0, 1, 2, 3}}, {f.x});
  EXPECT_EQ(f.rewrite(passes::fold_padding, {f.conv(f.add(border, {f.x, ir::no_value, value}))}),
            3);
}

TEST(FoldPadding, LeavesBatchAndChannelPads) {
  for (const Pad& pad : {Pad{{0, 1, 1, 1, 1, 1, 0, 0}}, Pad{{0, 0, 1, 1, 1, 1, 1, 0}}}) {
    Fixture f(floats, {1, 4, 4, 2 - pad.pads[6]});
    EXPECT_EQ(f.rewrite(passes::fold_padding, {f.conv(f.add(pad, {f.x}))}), 2);
  }
}

TEST(FoldPadding, LeavesABorderThatIsNotConstant) {
  Fixture f(floats);
  const ValueId y = f.conv(f.add(Pad{border.pads, Border::reflect}, {f.x}));
  EXPECT_EQ(f.rewrite(passes::fold_padding, {y}), 2);
}

TEST(FoldPadding, KeepsThePadForItsOtherUsers) {
  Fixture f(floats);
  const ValueId padded = f.add(border, {f.x});
  EXPECT_EQ(
      f.rewrite(passes::fold_padding, {f.conv(padded), f.add(Pool{.window = {2, 2}}, {padded})}),
      3);
  EXPECT_EQ(f.graph.nodes[1].inputs[0], f.x);
}

TEST(FoldPadding, NeedsExtentsOnlyForSamePadding) {
  const auto nodes_left = [](const Shape& declared, Padding padding) {
    Fixture f(floats, {1, 5, 6, 2}, declared);
    const ValueId y = f.conv(f.add(border, {f.x}), {.strides = {2, 2}, .padding = padding});
    return f.rewrite(passes::fold_padding, {y});
  };
  EXPECT_EQ(nodes_left(Shape::unranked(), Padding::given), 1);
  EXPECT_EQ(nodes_left({-1, 5, 6, 2}, Padding::same), 1);
  EXPECT_EQ(nodes_left({1, 5, -1, 2}, Padding::same), 2);
}

TEST(FoldActivations, FoldsIntoEachOperatorThatHoldsOne) {
  for (const Encoding& encoding : {floats, bytes}) {
    for (const Activation& function : {Activation::relu(), Activation{UnaryKind::hard_swish}}) {
      Fixture f(encoding, {1, 5, 6, 2}, Shape{-1, -1, -1, 2});
      ValueId y = f.apply(function, f.add(Binary{}, {f.x, f.x}));
      y = f.apply(function, f.add(Multiply{}, {y, f.x}));
      y = f.apply(function, f.conv(y));
      y = f.apply(function, f.add(Pool{.window = {2, 2}}, {y}));
      y = f.apply(function, f.add(MatMul{}, {y, f.weights({3, 4})}));
      EXPECT_EQ(f.rewrite(passes::fold_activations, {y}), 5);
    }
  }
}

TEST(FoldActivations, MergesAnyClampsExactly) {
  Random random(4);
  const auto clamp = [&] {
    const float low = static_cast<float>(pick(random, -20, 20)) * 0.075F;
    return Activation::clamp(low, low + static_cast<float>(pick(random, 0, 20)) * 0.075F);
  };
  for (int trial = 0; trial < 100; ++trial) {
    Fixture f(trial % 2 == 0 ? floats : bytes);
    const ValueId sum = f.add(Binary{.activation = clamp()}, {f.x, f.x});
    EXPECT_EQ(f.rewrite(passes::fold_activations, {f.apply(clamp(), f.apply(clamp(), sum))}), 1);
  }
}

TEST(FoldActivations, LeavesAValueThatOthersRead) {
  Fixture f(floats);
  const ValueId sum = f.add(Binary{}, {f.x, f.x});
  EXPECT_EQ(f.rewrite(passes::fold_activations, {f.apply(Activation::relu(), sum), sum}), 2);

  Fixture g(floats);
  const ValueId once = g.apply(Activation::relu(), g.add(Binary{}, {g.x, g.x}));
  EXPECT_EQ(g.rewrite(passes::fold_activations, {g.apply(Activation::clamp(0, 1), once), once}), 2);
}

TEST(FoldActivations, LeavesWhatOneActivationCannotSay) {
  Fixture f(bytes);
  const Unary rescaling{UnaryKind::tanh, 0, 0, Encoding{DType::i8, {1.F / 128, 0}}};
  const ValueId results[] = {
      f.add(rescaling, {f.conv(f.x)}),
      f.apply({UnaryKind::tanh}, f.conv(f.x, {.activation = Activation::relu()})),
      f.apply(Activation::relu(), f.add(Softmax{}, {f.x})),
      f.apply(Activation::relu(), f.x),
  };
  EXPECT_EQ(f.rewrite(passes::fold_activations, results), 7);
}

/// Whether the node becomes a view; if so, its reference must agree.
bool is_view(const Op& op, const Encoding& encoding = bytes, int operands = 1) {
  Fixture f(encoding, {1, 3, 1, 2});
  f.rewrite(make_views, {f.add(op, std::vector(operands, f.x))});
  if (!f.graph.nodes[0].is_view) return false;
  const Tensor y = interpret(f.graph, {f.input})[0];
  EXPECT_TRUE(same(y, f.input.reinterpret(y.type())));
  return true;
}

TEST(MakeViews, MarksNodesThatChangeNoByte) {
  EXPECT_TRUE(is_view(Reshape{{-1}}));
  EXPECT_TRUE(is_view(Squeeze{}));
  EXPECT_TRUE(is_view(Unsqueeze{{1}}));
  EXPECT_TRUE(is_view(Transpose{{1, 2, 3, 0}}));
  EXPECT_TRUE(is_view(Cast{DType::f32}, floats));
  EXPECT_TRUE(is_view(Quantize{bytes}));
  EXPECT_TRUE(is_view(Concat{1}));
  EXPECT_TRUE(is_view(Pad{Ints(8)}));
  EXPECT_TRUE(is_view(Reinterpret{{DType::u8}}));
}

/// Where a slice of float32[4,3,2] starts, in bytes, if it becomes a view.
std::optional<std::size_t> view_offset(const Op& op) {
  Fixture f(floats, {4, 3, 2});
  const ir::ValueId y = f.add(op, {f.x});
  make_views(f.graph);
  if (!f.graph.nodes[0].is_view) return {};
  return ir::home_of(f.graph, y).offset.value() * sizeof(float);
}

TEST(MakeViews, MarksSlicesThatAreOneRun) {
  EXPECT_EQ(view_offset(Slice{}), 0);
  EXPECT_EQ(view_offset(Slice{{1}, {3}}), 24);
  EXPECT_EQ(view_offset(Slice{{3, 1}, {0, 3}, {-7, 1}}), 80);
  EXPECT_EQ(view_offset(StridedSlice{.begin = {1, 2, 1}, .end = {0, 0, 0}, .shrink_mask = 7}), 44);
  EXPECT_EQ(view_offset(Slice{{1, 1}, {3, 3}}), std::nullopt);
  EXPECT_EQ(view_offset(Slice{{0}, {4}, {2}}), std::nullopt);
  EXPECT_EQ(view_offset(Slice{{1, 1, 1}, {2, 2, -3}, {1, 1, -1}}), std::nullopt);
}

TEST(MakeViews, LeavesTheRest) {
  const Encoding wide = {DType::i32, {1, 0}};
  EXPECT_FALSE(is_view(Transpose{{0, 3, 2, 1}}));
  EXPECT_FALSE(is_view(Cast{DType::i32}, floats));
  EXPECT_FALSE(is_view(Quantize{{DType::i8, {0.05F, 0}}}));
  EXPECT_FALSE(is_view(Quantize{wide}, wide));
  EXPECT_FALSE(is_view(Concat{1}, bytes, 2));
  EXPECT_FALSE(is_view(border));
  EXPECT_FALSE(is_view(Softmax{}, floats));
}

}  // namespace
}  // namespace junco::test
