#include <cstring>
#include <utility>

#include "core/buffer.hpp"
#include "core/type.hpp"
#include "plan/arena.hpp"
#include "runtime/executor.hpp"
#include "support/interpret.hpp"
#include "support/tensors.hpp"

namespace junco::test {
namespace {

using ir::ValueId;

TEST(Arena, KeepsBlocksThatAreAliveTogetherApart) {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    const bool is_swept = round == 0;  // too many to place each with care
    std::vector<plan::Block> blocks(is_swept ? 5000 : pick(random, 0, 30));
    for (plan::Block& block : blocks) {
      block.bytes = pick(random, is_swept ? 1 : 0, pick(random, {1, 200, 5000}));
      block.first = static_cast<int>(pick(random, 0, is_swept ? 500 : 15));
      block.last = block.first + static_cast<int>(pick(random, 0, 5));
    }
    const auto [offsets, bytes] = plan::lay_out_arena(blocks);
    for (std::size_t a = 0; a < blocks.size(); ++a) {
      ASSERT_EQ(offsets[a] % buffer_alignment, 0);
      ASSERT_LE(offsets[a] + blocks[a].bytes, bytes);
      for (std::size_t b = 0; b < a; ++b) {
        if (blocks[a].last < blocks[b].first || blocks[b].last < blocks[a].first) continue;
        ASSERT_TRUE(offsets[a] + blocks[a].bytes <= offsets[b] ||
                    offsets[b] + blocks[b].bytes <= offsets[a]);
      }
    }
  }
}

TEST(Arena, KeepsThemApartWhenTheyAreStackedWithOtherSizes) {
  Random random(3);
  for (int round = 0; round < 200; ++round) {
    std::vector<plan::Block> blocks(pick(random, 1, 40));
    std::vector<std::size_t> sizes;
    for (plan::Block& block : blocks) {
      block = {static_cast<std::size_t>(pick(random, 1, 5000)),
               static_cast<int>(pick(random, 0, 15)), 0};
      block.last = block.first + static_cast<int>(pick(random, 0, 5));
      sizes.push_back(aligned_size(pick(random, 0, pick(random, {1, 50000}))));
    }
    std::vector<std::size_t> offsets(blocks.size());
    const std::size_t bytes = plan::stack_blocks(
        plan::find_stackings(blocks, plan::lay_out_arena(blocks)), sizes, offsets);
    for (std::size_t a = 0; a < blocks.size(); ++a) {
      ASSERT_LE(offsets[a] + sizes[a], bytes);
      for (std::size_t b = 0; b < a; ++b) {
        if (blocks[a].last < blocks[b].first || blocks[b].last < blocks[a].first) continue;
        ASSERT_TRUE(offsets[a] + sizes[a] <= offsets[b] || offsets[b] + sizes[b] <= offsets[a]);
      }
    }
  }
}

TEST(Arena, IsWithinATenthOfWhatIsAliveAtOnce) {
  Random random(2);
  for (int round = 0; round < 500; ++round) {
    // Like a network: results shrink with depth, some skip ahead, and some steps need scratch.
    const auto steps = static_cast<int>(pick(random, 5, 120));
    const std::int64_t longest_skip = pick(random, {4, 20});
    const int halvings = pick(random, {0, 4});
    std::vector<plan::Block> blocks;
    for (int step = 0; step < steps; ++step) {
      const std::size_t bytes = pick(random, 1, 12) << 16 >> (step * halvings / steps);
      const std::int64_t life = pick(random, 0, 3) > 0 ? 1 : pick(random, 2, longest_skip);
      blocks.push_back({bytes, step, step + static_cast<int>(life)});
      blocks.push_back({static_cast<std::size_t>(pick(random, {0, 0, 3, 40})) << 10, step, step});
    }
    std::vector<std::size_t> alive(steps + longest_skip);
    for (const auto& [bytes, first, last] : blocks) {
      for (int step = first; step <= last; ++step) alive[step] += bytes;
    }
    const plan::ArenaLayout layout = plan::lay_out_arena(blocks);
    const std::size_t live_bytes = std::ranges::max(alive);
    ASSERT_EQ(plan::most_alive(blocks), live_bytes);
    ASSERT_LE(layout.bytes, live_bytes + live_bytes / 10) << round;
  }
}

TEST(Arena, ServesAChainWithOneBlockInPlaceAndTwoOtherwise) {
  const Tensor x({DType::f32, {32, 32}});
  for (const auto& [backend, blocks] : {std::pair{"cpu", 1}, {"reference", 2}}) {
    Graph graph;
    Value value = graph.input("x", x.type());
    for (int i = 0; i < 5; ++i) {
      value = graph.add(Reshape{{-1, 1 << i}}, {graph.add(Binary{}, {value, value})});
    }
    graph.output("y", value);
    Session session(Model(graph, {.backends = {backend}}));
    session.run({x});
    EXPECT_EQ(session.arena_bytes(), blocks * (x.bytes() + plan::guard_bytes)) << backend;
  }
}

/// `y = softmax(x) @ transpose(x)`, whose arena grows with the rows of `x`.
Model model_with_an_arena() {
  Graph graph;
  const Value x = graph.input("x", {DType::f32, {Shape::unknown, 16}});
  graph.output("y", graph.add(MatMul{.transpose_b = true}, {graph.add(Softmax{}, {x}), x}));
  return Model(graph, {.threads = 1});
}

TEST(Arena, ComesFromTheSessionsAllocatorAndGoesBackToIt) {
  const Model model = model_with_an_arena();
  std::size_t held = 0;
  int requests = 0;
  const Allocator allocator = [&](std::size_t bytes, std::size_t alignment) {
    EXPECT_EQ(held, 0);
    held = bytes;
    ++requests;
    return std::shared_ptr<void>(::operator new(bytes, std::align_val_t{alignment}),
                                 [&held, alignment](void* memory) {
                                   std::memset(memory, 0, std::exchange(held, 0));
                                   ::operator delete(memory, std::align_val_t{alignment});
                                 });
  };
  {
    Session session(model, allocator);
    for (const std::int64_t rows : {4, 200, 4}) {
      Tensor x({DType::f32, {rows, 16}});
      std::ranges::fill(x.mutable_values<float>(), 3);
      EXPECT_NEAR(session.run({x})[0].values<float>().back(), 3, 1e-5);
      EXPECT_EQ(held, session.arena_bytes());
    }
  }
  EXPECT_EQ(requests, 2);
  EXPECT_EQ(held, 0);
}

TEST(Arena, OutlivesAnAllocatorsFailures) {
  alignas(buffer_alignment) static std::byte pool[1 << 16];
  std::byte* next = nullptr;
  Session session(model_with_an_arena(), [&](std::size_t, std::size_t) {
    return std::shared_ptr<void>(next, [](void*) {});
  });
  const Tensor x({DType::f32, {4, 16}});
  EXPECT_THROW(session.run({x}), std::bad_alloc);
  next = pool + 1;
  EXPECT_THROW(session.run({x}), BadInput);
  next = pool;
  EXPECT_EQ(session.run({x})[0].values<float>()[0], 0);
}

/// A graph of quantized cubes, so that any node can take any earlier value.
class RandomGraph {
 public:
  explicit RandomGraph(Random& random)
      : random_(random),
        side_(pick(random, {2, 5, 5, 16})),
        type_(with_shape(
            pick<Encoding>(random, {{DType::i8, {0.05F, -7}}, {DType::u8, {0.05F, 120}}}),
            {1, side_, side_, side_})) {
    for (const char* name : {"a", "b"}) {
      cubes_.push_back(graph.add_input(name, type_));
      inputs.push_back(random_tensor(random, type_));
    }
    cubes_.push_back(graph.add_constant(random_tensor(random, type_)));
    for (auto left = pick(random, 0, 14); left > 0; --left) cubes_.push_back(add_some_nodes());
    const std::vector<int> uses = ir::count_uses(graph);
    for (const ValueId id : cubes_) {
      if (uses[id] == 0) graph.outputs.push_back({"", id});  // so that no node is dead
    }
    for (auto left = pick(random, 0, 3); left > 0; --left) graph.outputs.push_back({"", any()});
  }

  ir::Graph graph;
  std::vector<Tensor> inputs;

 private:
  /// Favours the latest, for long chains.
  ValueId any() {
    const std::int64_t last = std::ssize(cubes_) - 1;
    return cubes_[std::min(pick(random_, 0, 2 * last), last)];
  }

  ValueId add(const Op& op, List<ValueId> operands) { return graph.add_node(op, operands); }
  ValueId cube_of(ValueId id) { return add(Reshape{{1, side_, side_, side_}}, {id}); }

  ValueId weights(std::int64_t window, std::int64_t depth) {
    const TensorType type = {DType::i8, {side_, window, window, depth}, {0.002F, 0}};
    return graph.add_constant(random_tensor(random_, type));
  }

  ValueId add_some_nodes() {
    const ValueId a = any();
    const ValueId b = any();
    switch (pick(random_, 0, 11)) {
      case 0: return add(Binary{BinaryKind::subtract}, {a, b});
      case 1: return add(Binary{}, {cube_of(b), a});
      case 2: return add(Binary{}, {add(Reduce{ReduceKind::max, {1, 2}, true}, {b}), a});
      case 3: return add(Unary{UnaryKind::leaky_relu, 0.5F}, {a});
      case 4: return cube_of(add(Reshape{{-1}}, {a}));
      case 5: return add(Transpose{{0, 3, 1, 2}}, {a});
      case 6: return add(Conv{}, {a, weights(1, side_)});
      case 7: return add(Conv{.padding = Padding::same, .groups = side_}, {a, weights(3, 1)});
      case 8: return add(Pool{.window = {side_ + 1, 1}}, {add(Concat{1}, {a, b})});
      case 9: return add(Pool{.window = {2, 2}}, {add(Pad{{0, 0, 1, 0, 0, 1, 0, 0}}, {a})});
      case 10: return add(Quantize{type_.encoding()}, {add(Dequantize{}, {a})});
      default: return add(MatMul{}, {a, b});
    }
  }

  Random& random_;
  std::int64_t side_;
  TensorType type_;
  std::vector<ValueId> cubes_;
};

TEST(MemoryPlan, KeepsEveryBitOfRandomGraphs) {
  for (int seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const RandomGraph made(random);
    const std::vector<Tensor> inputs = {made.inputs[0].clone(), made.inputs[1].clone()};
    const std::vector<Tensor> expected = interpret_model(made.graph, made.inputs);
    for (const Options& options : {Options{.threads = 1 + seed % 3}, {.backends = {"reference"}}}) {
      runtime::Executor executor(runtime::Engine::for_graph(made.graph, options));
      executor.run(std::vector{inputs[1], inputs[0]});  // leaves other values in the arena
      const std::vector<Tensor> outputs = executor.run(inputs);
      for (std::size_t i = 0; i < outputs.size(); ++i) ASSERT_TRUE(same(outputs[i], expected[i]));
      for (std::size_t i = 0; i < inputs.size(); ++i) ASSERT_TRUE(same(inputs[i], made.inputs[i]));
    }
  }
}

TEST(PlanCache, DropsTheLeastRecentlyUsedPlanButNotFromUnderASession) {
  ir::Graph graph;
  const ValueId x = graph.add_input("x", {DType::f32, {Shape::unknown}});
  graph.outputs = {{"y", graph.add_node(Binary{}, {x, x})}};
  const auto engine = runtime::Engine::for_graph(graph, Options{.max_plans = 2});
  const auto plan_for = [&](std::int64_t length) -> std::weak_ptr<const plan::Plan> {
    runtime::Binding binding;
    engine->update(binding, engine->stage(), std::vector{Tensor({DType::f32, {length}})});
    return binding.plan;
  };

  const auto first = plan_for(9);  // which stays with its program
  const auto one = plan_for(2);
  const auto two = plan_for(3);
  EXPECT_EQ(plan_for(2).lock(), one.lock());
  plan_for(4);
  EXPECT_FALSE(one.expired());
  EXPECT_TRUE(two.expired());
  EXPECT_FALSE(first.expired());

  std::optional<runtime::Executor> executor(engine);
  executor->run(std::vector{Tensor::of<float>({2}, {1, 1})});
  plan_for(5);
  plan_for(6);
  EXPECT_EQ(one.use_count(), 1);
  EXPECT_TRUE(same(executor->run(std::vector{Tensor::of<float>({2}, {4, 5})})[0],
                   Tensor::of<float>({2}, {8, 10})));
  executor.reset();
  EXPECT_TRUE(one.expired());
}

}  // namespace
}  // namespace junco::test
