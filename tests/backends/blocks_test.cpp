#include <algorithm>
#include <cmath>
#include <cstring>

#include "cases/cases.hpp"
#include "core/weights.hpp"
#include "ops/dispatch.hpp"
#include "runtime/executor.hpp"
#include "support/expect.hpp"
#include "support/interpret.hpp"

namespace junco::test {
namespace {

using enum DType;

constexpr std::int64_t block_depth = 160;
constexpr std::int64_t block_columns = 150;

std::vector<Tensor> block_weights(Random& random, const BlockMatMul& op) {
  return {random_tensor(random, {u8, {block_columns, block_depth * op.bits / 8}}),
          random_tensor(random, {f32, {block_columns, block_depth / op.block_size}})};
}

/// A decoder's gated layer, with its norm and its residual.
Case gated_blocks(Random& random, const BlockMatMul& op) {
  Case test;
  const ir::ValueId x = test.input(random_tensor(random, {f32, {3, block_depth}}));
  const ir::ValueId gain = test.constant(random_tensor(random, {f32, {block_depth}}));
  test.graph.values[x].type.shape[0] = unknown;
  const ir::ValueId rows = test.add(Normalize{.centred = false}, {x, gain});
  const auto product = [&] {
    const std::vector<Tensor> weights = block_weights(random, op);
    return test.add(op, {rows, test.constant(weights[0]), test.constant(weights[1])});
  };
  const ir::ValueId gate = product();
  const ir::ValueId up = product();
  test.output(test.add(Multiply{}, {test.add(Unary{UnaryKind::tanh}, {gate}), up}));
  return test;
}

Tensor rows_between(const Tensor& matrix, std::int64_t first, std::int64_t end) {
  return ops::evaluate(Slice{{first}, {end}}, std::vector{matrix})[0];
}

TEST(BlockProducts, ANormAGateAndItsProductAreOneStep) {
  Random random(1);
  const Case test = gated_blocks(random, {block_depth, 4, 32, true});
  EXPECT_EQ(outline_of(test, {}).steps.size(), 1);
}

TEST(BlockProducts, ARowHasTheSameBitsAmongAnyOthers) {
  Random random(2);
  const Tensor x = random_tensor(random, {f32, {61, block_depth}});
  for (const BlockMatMul& op : std::vector<BlockMatMul>{{block_depth, 4, 32, true},
                                                        {block_depth, 8, 32, true},
                                                        {block_depth, 4, 16},
                                                        {block_depth, 8, 32}}) {
    const Case test = gated_blocks(random, op);
    for (const std::string& isa : tested_isas()) {
      runtime::Executor executor(
          runtime::Engine::for_graph(test.graph, {.threads = 3, .isa = isa}));
      const Tensor all = executor.run(std::vector{x})[0];
      for (const std::int64_t count : {1, 2, 3, 4, 5, 7, 13, 30}) {
        const Tensor some = executor.run(std::vector{rows_between(x, 9, 9 + count)})[0];
        EXPECT_TRUE(same(some, rows_between(all, 9, 9 + count))) << isa << ", rows: " << count;
      }
    }
  }
}

TEST(BlockProducts, ScoresForManyClassesKeepSixteenBitsOfEachRow) {
  Random random(4);
  for (const std::int64_t rows : {1, 4, 11}) {
    const Case test =
        case_of(BlockMatMul{40, 4, 32, true},
                {random_tensor(random, {f32, {rows, 40}}), random_tensor(random, {u8, {250, 20}}),
                 random_tensor(random, {f32, {250, 2}}), random_tensor(random, {f32, {250}})},
                40 * 8 / (2 * 127.0 * 254));  // each term is off by half a second step
    EXPECT_TRUE(matches_reference(test));
  }
}

TEST(BlockProducts, AVastElementDoesNotDisturbTheOthersUnlessRoundingIsAllowed) {
  const Tensor x = ramp({1, 32});
  x.mutable_values<float>()[3] = 1e30F;
  const Tensor weights = tensor({u8}, {1, 16}, std::vector<double>(16, 0x89));  // 1 and 0 in turn
  const std::vector operands = {x, weights, floats({1, 1}, {1})};
  for (const std::string& isa : tested_isas()) {
    EXPECT_TRUE(same(junco::apply(BlockMatMul{32, 4, 32}, operands, {.isa = isa}),
                     ops::evaluate(BlockMatMul{32, 4, 32}, operands)[0]));
  }
}

TEST(BlockProducts, RoundingKeepsWhatIsNotFiniteWithinItsRow) {
  Random random(3);
  const BlockMatMul op{block_depth, 4, 32, true};
  const std::vector<Tensor> weights = block_weights(random, op);
  for (const float odd : {infinity, not_a_number}) {
    const Tensor x({f32, {3, block_depth}});
    x.mutable_values<float>()[block_depth + 40] = odd;
    for (const std::string& isa : tested_isas()) {
      const Tensor y = junco::apply(op, {x, weights[0], weights[1]}, {.isa = isa});
      for (std::int64_t i = 0; i < y.elements(); ++i) {
        ASSERT_TRUE(i / block_columns == 1 ? std::isnan(element(y, i)) : element(y, i) == 0) << i;
      }
    }
  }
}

TEST(BlockProducts, ATableThatIsTiedToOneIsLookedUpInItsPanels) {
  Random random(5);
  for (const DType bytes : {u8, i8}) {
    // The table's rows are not the weights', which have bytes beyond their depth.
    const Tensor weights = random_tensor(random, {bytes, {3003, 99}});
    Case test;
    const ir::ValueId x = test.input(random_tensor(random, {f32, {2, 150}}));
    test.graph.values[x].type.shape[0] = unknown;
    const ir::ValueId table = test.graph.add_constant(weights.reinterpret({bytes, {2079, 143}}));
    test.output(test.add(Gather{}, {table, test.input(ints({0, 2078, 1, 1000, 77}))}));
    const ir::ValueId scales = test.constant(random_tensor(random, {f32, {3003, 5}}));
    test.output(test.add(BlockMatMul{150, 4, 32}, {x, test.graph.add_constant(weights), scales}));

    const auto engine = runtime::Engine::for_graph(test.graph, {});
    const std::shared_ptr<Weights> deferred =
        Weights::behind(engine->graph().values[table].constant);
    const std::weak_ptr<const Tensor> elements = deferred->fetch();
    EXPECT_TRUE(
        same(runtime::Executor(engine).run(test.inputs)[0], interpret(test.graph, test.inputs)[0]));
    EXPECT_TRUE(elements.expired());
  }
}

TEST(BlockProducts, LetTheirOperandsGoAndCanWriteThemAgain) {
  int recovered = 0;
  for (int seed = 0; seed < 40; ++seed) {
    Random random(seed);
    Case test = block_matmul_case(random, seed % 8 == 0 ? Size::large : Size::small);
    test.graph.values[test.graph.inputs[0].value].type.shape = Shape::unranked();
    const auto engine = runtime::Engine::for_graph(test.graph, {});
    runtime::Executor(engine).run(test.inputs);
    for (std::size_t id = 0; id < test.graph.values.size(); ++id) {
      const std::shared_ptr<Weights> weights = Weights::behind(engine->graph().values[id].constant);
      if (!weights || !weights->is_handed_over()) continue;
      const Tensor& original = test.graph.values[id].constant;
      EXPECT_EQ(std::memcmp(weights->fetch()->data(), original.data(), original.bytes()), 0)
          << seed;
      ++recovered;
    }
  }
  EXPECT_GT(recovered, 30);
}

}  // namespace
}  // namespace junco::test
