#include <thread>

#include "cases/choices.hpp"
#include "inspect/inspect.hpp"
#include "opencl/on_device.hpp"
#include "support/child.hpp"

namespace junco::test {
namespace {

using testing::ElementsAre;

const Options mixed{.backends = {"opencl", "cpu"}};

class Plans : public testing::Test {
 protected:
  Tensor floats(const Shape& shape) { return pick_tensor(random_, {}, shape); }
  ir::ValueId input() { return test_.input(floats({8, 16})); }
  ir::ValueId product(ir::ValueId x) {
    return test_.add(MatMul{}, {x, test_.constant(floats({16, 16}))});
  }
  /// The device has no kernel for it.
  ir::ValueId running_sum(ir::ValueId x) { return test_.add(Accumulate{}, {x}); }

  Case test_{.tolerance = 1e-4};

 private:
  Random random_{1};
};

TEST_F(Plans, KeepTensorsOnTheDevice) {
  const ir::ValueId x = input();
  test_.output(test_.add(Binary{}, {product(product(x)), x}));
  EXPECT_THAT(device_kernels(test_, on_device()),
              ElementsAre("upload", "convolve", "convolve", "download"));
  EXPECT_EQ(outline_of(test_, on_device()).arena_bytes, 0);
  EXPECT_TRUE(matches_on_device(test_));
}

TEST_F(Plans, GiveEachSideLongTurns) {
  const ir::ValueId x = input();
  const ir::ValueId left = product(running_sum(product(x)));
  const ir::ValueId right = product(running_sum(product(x)));
  test_.output(test_.add(Concat{}, {left, right, x}));
  EXPECT_THAT(device_kernels(test_, mixed),
              ElementsAre("upload", "convolve", "convolve", "download", "download", "host", "host",
                          "upload", "convolve", "upload", "convolve", "move", "download"));
  EXPECT_TRUE(matches_on_device(test_, mixed));
  EXPECT_THAT([&] { outline_of(test_, on_device()); }, throws<Unsupported>("strict forbids"));
}

TEST_F(Plans, LeaveALightTurnToTheHostOnlyIfItIsNamed) {
  test_.output(running_sum(test_.add(Softmax{}, {running_sum(input())})));
  EXPECT_THAT(device_kernels(test_, mixed), testing::Each("host"));
  EXPECT_THAT(device_kernels(test_, {.backends = {"opencl"}}),
              ElementsAre("host", "upload", "softmax", "download", "host"));
}

TEST_F(Plans, StoreOnlyInnerTensorsAsHalves) {
  const ir::ValueId inner = test_.add(Reshape{{16, 8}}, {product(input())});
  const ir::ValueId shown = product(test_.add(Transpose{}, {inner}));
  test_.output(shown);
  test_.output(product(test_.add(Slice{{2}, {6}}, {product(shown)})));
  Options halves = on_device();
  halves.precision = "f16";
  std::vector<DType> results;
  for (const Outline::Step& step : outline_of(test_, halves).steps) {
    if (step.place != backends::Place::device) continue;
    results.push_back(step.result);
  }
  EXPECT_THAT(results, ElementsAre(DType::f16, DType::f32, DType::f16, DType::f32));
  EXPECT_FALSE(matches_on_device(test_, halves));
  test_.tolerance = 0.03;
  EXPECT_TRUE(matches_on_device(test_, halves));
}

TEST_F(Plans, AreSharedByThreadsAndTimedByTheDevice) {
  Graph graph;
  const Tensor x = floats({8, 16});
  graph.output("y",
               graph.add(MatMul{}, {graph.input("x", x.type()), graph.constant(floats({16, 16}))}));
  const Model model(graph, on_device());
  const Tensor expected = Session(model).run({x})[0];
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      Session session(model);
      for (int run = 0; run < 30; ++run) EXPECT_TRUE(same(session.run({x})[0], expected));
    });
  }
  threads.clear();

  const Profile profile = Session(model).profile({x}, 1);
  ASSERT_EQ(profile.steps.size(), 3);
  double last_end = 0;
  for (const Profile::Step& step : profile.steps) {
    EXPECT_TRUE(step.is_on_device);
    EXPECT_EQ(step.is_copy, step.kernel != "convolve");
    EXPECT_LE(last_end, step.calls[0].start);
    EXPECT_LE(step.calls[0].start, last_end = step.calls[0].end);
  }
  EXPECT_EQ(profile.device_arena_bytes, 2 * x.bytes());
}

TEST_F(Plans, AreVerifiedStepByStep) {
  Graph graph;
  const Tensor x = floats({8, 16});
  graph.output("y",
               graph.add(Softmax{}, {graph.add(MatMul{}, {graph.input("x", x.type()),
                                                          graph.constant(floats({16, 16}))})}));
  EXPECT_FALSE(inspect::verify(graph, on_device(), {x}, 1e-4).difference);
  const auto spoil = [](std::string_view nodes, const Tensor& result) {
    if (nodes.starts_with("matmul")) result.mutable_values<float>()[3] += 1;
  };
  const inspect::Difference found = inspect::verify(graph, on_device(), {x}, 1e-4, spoil)
                                        .difference.value_or(inspect::Difference{});
  EXPECT_EQ(found.kernel, "convolve");
}

std::string refusal(const Op& op, List<Tensor> operands, const Tensor& output,
                    const Options& options) {
  std::vector<Operand> types;
  for (const Tensor& operand : operands) types.emplace_back(operand.type());
  try {
    Function(op, types, options).run(operands, {output});
  } catch (const BadInput& error) {
    return error.what();
  }
  return "none";
}

TEST_F(Plans, RefuseAnIndexAsTheProcessorDoesAndWriteNothing) {
  const Tensor base = floats({4, 3});
  const Tensor kept = base.clone();
  const Tensor indices({DType::i64, {4, 1}});
  std::ranges::copy(Ints{1, std::int64_t{1} << 40, -9, 4},
                    indices.mutable_values<std::int64_t>().begin());
  const std::vector<Tensor> scattered = {base, indices, floats({4, 3})};
  EXPECT_THAT(refusal(ScatterNd{}, scattered, base, on_device()),
              testing::AllOf(testing::HasSubstr("1099511627776"),
                             refusal(ScatterNd{}, scattered, base, {})));
  EXPECT_THAT(refusal(GatherNd{}, {kept, indices}, base, on_device()),
              testing::AllOf(testing::HasSubstr("position 1"),
                             refusal(GatherNd{}, {kept, indices}, base, {})));
  EXPECT_TRUE(same(base, kept));
}

TEST_F(Plans, AreRefusedInAChildOfFork) {
  Graph graph;
  const Tensor x = floats({8, 16});
  graph.output("y",
               graph.add(MatMul{}, {graph.input("x", x.type()), graph.constant(floats({16, 16}))}));
  std::optional<Session> session(Model(graph, on_device()));
  const Tensor y = session->run({x})[0];
  EXPECT_TRUE(holds_in_child([&] {
    const bool refuses =
        testing::Matches(throws<Unsupported>("child of fork"))([&] { session->run({x}); });
    session.reset();
    const Model fallen_back(graph, mixed);
    return refuses && fallen_back.warnings().size() == 1 &&
           same(Session(fallen_back).run({x})[0], y, 1e-4);
  }));
}

TEST_F(Plans, RunAgainAfterARefusal) {
  const Tensor table = floats({4, 3});
  const Tensor index({DType::i32, {1}});
  Function gather(Gather{}, {table.type(), index.type()}, on_device());
  const Tensor row({DType::f32, {1, 3}});
  index.mutable_values<std::int32_t>()[0] = 4;
  EXPECT_THAT([&] { gather.run({table, index}, {row}); }, throws<BadInput>("index 4"));
  index.mutable_values<std::int32_t>()[0] = 3;
  gather.run({table, index}, {row});
  EXPECT_EQ(element(row, 2), element(table, 11));
}

TEST_F(Plans, LeaveATensorThatKernelsCannotCountToTheHost) {
  Graph graph;
  graph.output("y", graph.add(Unary{UnaryKind::negate},
                              {graph.input("x", {DType::i8, {std::int64_t{1} << 31}})}));
  EXPECT_THAT([&] { Model(graph, on_device()); },
              throws<Unsupported>("elements that a kernel can count"));
  EXPECT_THAT(Model(graph, mixed).warnings(),
              ElementsAre(testing::EndsWith("running on cpu instead")));
}

}  // namespace
}  // namespace junco::test
