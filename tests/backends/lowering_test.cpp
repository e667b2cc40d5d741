#include <malloc.h>

#include "backends/backend.hpp"
#include "cases/choices.hpp"
#include "core/budget.hpp"
#include "junco/error.hpp"

namespace junco::test {
namespace {

std::size_t steps_in(const Case& test) { return outline_of(test, {.strict = true}).steps.size(); }

class Fusion : public testing::Test {
 protected:
  ir::ValueId input(const Shape& shape) { return test.input(pick_tensor(random, {}, shape)); }
  ir::ValueId constant(const Shape& shape) { return test.constant(pick_tensor(random, {}, shape)); }

  void expect_steps(ir::ValueId result, std::size_t steps) {
    test.output(result);
    EXPECT_EQ(steps_in(test), steps);
    EXPECT_TRUE(matches_reference(test));
  }

  Random random{1};
  Case test{.tolerance = sum_tolerance(9)};
  ir::ValueId x = input({1, 5, 7, 9});
  ir::ValueId product = test.add(Conv{}, {x, constant({9, 1, 1, 9})});
};

const Binary add{BinaryKind::add};
const Binary prelu{BinaryKind::prelu};

TEST_F(Fusion, TakesAResidualAndThenAPrelu) {
  expect_steps(test.add(prelu, {test.add(add, {x, product}), constant({9})}), 1);
}

TEST_F(Fusion, TakesAConstantRowAsTheBias) {
  expect_steps(test.add(add, {test.add(add, {constant({1, 9}), product}), x}), 1);
}

TEST_F(Fusion, TakesASecondBiasInItsPostOps) {
  // With constant weights, a rewrite would have folded both.
  const ir::ValueId late = test.add(MatMul{}, {x, input({9, 9})});
  const std::size_t alone = [&] {
    Case plain = test;
    plain.output(late);
    return steps_in(plain);
  }();
  expect_steps(test.add(add, {test.add(add, {late, constant({9})}), constant({9})}), alone);
}

TEST_F(Fusion, LeavesAConstantColumn) {
  expect_steps(test.add(add, {product, constant({7, 1})}), 2);
}

TEST_F(Fusion, TakesALeakyRelu) {
  expect_steps(test.add(Unary{UnaryKind::leaky_relu, 0.2F}, {product}), 1);
}

TEST_F(Fusion, TakesAResidualAfterAPrelu) {
  expect_steps(test.add(add, {test.add(prelu, {product, constant({9})}), x}), 1);
}

TEST_F(Fusion, LeavesAProductThatIsAnOutput) {
  test.output(product);
  expect_steps(test.add(add, {product, x}), 2);
}

TEST_F(Fusion, LeavesAProductWithTwoUsers) {
  test.output(test.add(prelu, {product, constant({9})}));
  expect_steps(test.add(add, {product, x}), 3);
}

TEST_F(Fusion, TakesAProductAddedToItself) { expect_steps(test.add(add, {product, product}), 1); }

TEST_F(Fusion, TakesABroadcastResidual) { expect_steps(test.add(add, {product, input({9})}), 1); }

TEST_F(Fusion, TakesSlopesThatAreNotConstant) {
  expect_steps(test.add(prelu, {product, input({9})}), 1);
}

TEST_F(Fusion, LeavesSlopesAlongAnotherAxis) {
  expect_steps(test.add(prelu, {product, constant({7, 1})}), 2);
}

Case conv_of(const Conv& conv, const Shape& input, const Shape& weights) {
  Random random(1);
  Case test{.tolerance = sum_tolerance(weights.elements() / weights[0])};
  test.output(test.add(conv, {test.input(pick_tensor(random, {}, input)),
                              test.constant(pick_tensor(random, {}, weights))}));
  return test;
}

void expect_fall_back(const Case& test) {
  EXPECT_THAT([&] { steps_in(test); }, throws<Unsupported>("falling back")) << describe(test);
  EXPECT_TRUE(matches_reference(test, {}));
}

TEST(Windows, ThatDwarfTheirTensorsFallBack) {
  Random random(1);
  const Shape shape = {1, 3, 3, 16};
  for (const std::int64_t huge : {1LL << 20, 1LL << 40, 1LL << 61}) {
    for (const std::int64_t groups : {1, 16}) {
      const Shape point = {16, 1, 1, 16 / groups};
      const Shape square = {16, 3, 3, 16 / groups};
      for (const Ints& list : {Ints{huge, 1}, Ints{1, huge}}) {
        expect_fall_back(conv_of({.strides = list, .groups = groups}, shape, square));
        expect_fall_back(conv_of({.dilations = list, .groups = groups}, shape, point));
        expect_fall_back(conv_of({.dilations = list, .padding = Padding::same, .groups = groups},
                                 shape, square));
      }
    }
    const Ints both = {huge, huge};
    expect_fall_back(conv_of({.strides = both, .pads_before = both}, shape, {4, 1, 1, 16}));
    expect_fall_back(case_of(Pool{.window = {3, 3}, .dilations = both, .padding = Padding::same},
                             {pick_tensor(random, {}, shape)}));
  }
}

TEST(Windows, WithTheDilationsOfRealModelsStayOnTheKernels) {
  const Conv atrous{.dilations = {36, 36}, .padding = Padding::same};
  EXPECT_TRUE(matches_reference(conv_of(atrous, {1, 9, 9, 4}, {4, 3, 3, 4})));
}

TEST(Windows, NeedNoScratchForAStrideThatIsNeverTaken) {
  const Conv framing{.strides = {160, 160}, .padding = Padding::same};
  EXPECT_TRUE(matches_reference(conv_of(framing, {1, 1, 16000, 1}, {8, 1, 400, 1})));

  const Case column =
      conv_of({.strides = {10000, 1}, .pads_before = {1, 0}}, {1, 2, 1, 512}, {512, 3, 1, 512});
  EXPECT_LT(outline_of(column, {.threads = 4, .strict = true}).arena_bytes, 1U << 20);
}

TEST(Kernels, LeaveToTheReferenceWhatTheyCannotDo) {
  Random random(1);
  const auto of = [&](const Shape& shape, const Encoding& encoding = {}) {
    return pick_tensor(random, encoding, shape);
  };
  const Encoding bytes{DType::i8, {0.1F, 3}};
  const Encoding by_channel{DType::i8, Quantization::per_axis(0, {0.1F, 0.2F})};
  for (const Case& test : {
           conv_of({}, {1, 3, 3, 0}, {4, 1, 1, 0}),
           case_of(MatMul{}, {of({2, 3}, {DType::f64}), of({3, 4}, {DType::f64})}),
           case_of(prelu, {of({5, 2}, bytes), of({2}, by_channel)}),
           case_of(Dequantize{}, {of({2, 5}, by_channel)}),
           case_of(Pool{.window = {2}, .pads_before = {2}}, {of({1, 4, 3})}),
           case_of(Reduce{ReduceKind::product, {0}}, {of({2, 3}, bytes)}),
           case_of(Softmax{.beta = -1}, {of({2, 3})}),
           case_of(Softmax{.axis = 0}, {of({2, 3}, bytes)}),
           case_of(Resize{.axes = {0, 2}, .sizes = {3, 3}}, {of({2, 2, 2}, bytes)}),
       }) {
    expect_fall_back(test);
  }
}

#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__)

std::int64_t allocated_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
}

TEST(PackedWeights, AreSharedBetweenPlans) {
  const auto account = std::make_shared<MemoryAccount>(0);
  const Budget budget(account.get());
  struct Layer {
    std::int64_t groups;
    Shape weights;
  };
  for (const auto& [groups, weights] : {Layer{1, {256, 3, 3, 128}}, Layer{4096, {4096, 9, 9, 1}}}) {
    const auto cpu = backends::make_cpu_backend({kernels::host_isas().back(), 1});
    Random random(1);  // zeros would be stored in 16 bits
    const Tensor constant = random_tensor(random, {DType::f32, weights});
    std::vector<std::vector<backends::Step>> plans;
    const auto bytes_for_plan = [&, groups = groups](std::int64_t extent) {
      ir::Graph graph;
      const Shape shape = {1, extent, extent, groups * constant.shape()[3]};
      graph.add_node(Conv{.strides = {2, 2}, .padding = Padding::same, .groups = groups},
                     {graph.add_input("x", {DType::f32, shape}), graph.add_constant(constant)});
      const std::size_t before = account->held;
      plans.push_back(cpu->lower(graph, graph.nodes[0], {}));
      return account->held - before;
    };
    const std::size_t bytes = constant.bytes();
    EXPECT_GT(bytes_for_plan(10), bytes * 7 / 8);
    EXPECT_LT(bytes_for_plan(23), bytes / 8);
    plans.clear();
    EXPECT_GT(bytes_for_plan(10), bytes * 7 / 8) << "the cache kept weights that no plan used";
  }
}

TEST(Plans, TakeBoundedMemoryOverThousandsOfShapes) {
  Graph graph;
  const Value x = graph.input("x", {DType::f32, {Shape::unknown, Shape::unknown, 8}});
  const Value y = graph.add(MatMul{}, {x, graph.constant(Tensor({DType::f32, {8, 8}}))});
  graph.output("places", graph.add(Transpose{}, {graph.add(NonZero{}, {y})}));
  Session session(Model(graph, {.threads = 1}));
  const auto bytes_after = [&](std::int64_t first_batch, std::int64_t last_batch) {
    for (std::int64_t batch = first_batch; batch >= last_batch; --batch) {
      for (std::int64_t length = 60; length > 0; --length)
        session.run({Tensor({DType::f32, {batch, length, 8}})});
    }
    return allocated_bytes();
  };
  const std::int64_t settled = bytes_after(50, 49);
  // glibc counts its thread cache, up to 240 KB, as in use. Keeping each plan would take megabytes.
  EXPECT_LT(bytes_after(48, 1), settled + 250000);
}

#endif

}  // namespace
}  // namespace junco::test
