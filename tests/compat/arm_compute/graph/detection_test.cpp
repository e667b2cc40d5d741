#include "compat/arm_compute/graph/net.hpp"

namespace arm_compute::test {
namespace {

void expect_near(const Values& actual, const Values& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (size_t i = 0; i < actual.size(); ++i)
    EXPECT_NEAR(actual[i], expected[i], 1e-5) << "at " << i;
}

TEST(GraphDetection, PriorBoxesAndTheirDetections) {
  for_layouts([](DataLayout layout) {
    // Two priors, each half of the image. The second moves right by a tenth, and has no class.
    const Tensor picture = image({1, 3, 4, 8}, layout);
    const Tensor features = image({1, 2, 1, 2}, layout);
    const Tensor moves = filled({8}, {0.25, 0, 0, -0.5, 0.2, 0, 0.2, 0});
    Tensor scores = filled({4}, {0.25, 0.75, 1, 0});
    Net net(moves);
    SubStream priors = net.branch(features);
    priors << PriorBoxLayer(net.branch(picture), PriorBoxLayerInfo({4}, {0.5F}, 0.5F));
    net << DetectionOutputLayer(
        net.branch(scores), priors,
        {2, true, DetectionOutputLayerCodeType::CORNER, 2, 0.5F, -1, 0, 0.5F});
    const Tensor& found = net.finish();
    EXPECT_EQ(found.info()->tensor_shape(), TensorShape(7, 2));
    const ITensorInfo& info =
        *net.stream.graph().node(net.stream.tail_node())->input(0)->handle()->tensor().info();

    expect_near(run(net, net.output), {0, 1, 0.75, 0.125, 0, 0.5, 0.75, 0, 0, 0, 0, 0, 0, 0});
    EXPECT_EQ(info.valid_region().shape.y(), 1);
    fill(scores, {0.25, 0.75, 0.375, 0.625});
    expect_near(run(net, net.output),
                {0, 1, 0.75, 0.125, 0, 0.5, 0.75, 0, 1, 0.625, 0.6, 0, 1.1, 1});
    EXPECT_EQ(info.valid_region().shape.y(), 2);
  });
}

TEST(GraphDetection, PostProcessingHasFourOutputs) {
  const Tensor codes = filled({4, 2}, Values(8, 10), {DataType::QASYMM8, {0.5F, 10}});
  const Tensor scores = filled({3, 2}, {0, 1, 0, 0, 0, 3}, {DataType::QASYMM8, {0.25F, 0}});
  const Tensor anchors = filled({4, 2}, {1, 1, 2, 2, 6, 8, 2, 4}, {DataType::QASYMM8, {2, 0}});
  Net net(codes);
  net << DetectionPostProcessLayer(net.branch(scores), {2, 1, 0.125F, 0.5F, 2, {10, 10, 5, 5}},
                                   from(anchors), {2, 0});
  std::array<Values, 4> results;
  for (unsigned int i = 1; i < 4; ++i) {
    SubStream branch(net.stream);
    branch << OutputLayer(into(results[i]), i);
  }
  net.expect_result({4, 2}, {10, 12, 14, 20, 0, 0, 4, 4});
  EXPECT_EQ(results[1], Values({1, 0}));
  EXPECT_EQ(results[2], Values({0.75, 0.25}));
  EXPECT_EQ(results[3], Values({2}));
}

TEST(GraphDetection, BoxesMoveByTheirDeltas) {
  const Tensor boxes = filled({4}, {2, 2, 5, 9});
  const Tensor deltas = filled({4}, {0.5, -0.125, 0, 0});  // in sides, which are 4 and 8
  Net net(boxes);
  net << BoundingBoxTransformLayer(net.stream, net.branch(deltas),
                                   {32, 32, 1, false, {1, 1, 1, 1}, true});
  net.expect_result({4}, {4, 1, 7, 8});
}

TEST(GraphDetection, ProposalsHaveARowForEachCandidate) {
  const Tensor scores = filled({2, 1}, {0.25, 0.5});
  const Tensor deltas = filled({2, 1, 4}, Values(8, 0));
  const Tensor anchors = filled({4}, {0, 0, 5, 5});
  Net net(scores);
  net << GenerateProposalsLayer(net.stream, net.branch(deltas), net.branch<ConstantLayer>(anchors),
                                {32, 32, 1, 0.125F, 10, 1, 0.7F, 1});
  Values count;
  SubStream branch(net.stream);
  branch << OutputLayer(into(count), 2);
  net.expect_result({5, 2}, {0, 8, 0, 14, 6, 0, 0, 0, 0, 0});
  EXPECT_EQ(count, Values({1}));
}

TEST(GraphDetection, RoiAlignSamplesARegion) {
  const Tensor x = counting({4, 4});
  const Tensor regions = filled({5}, {0, 0, 1, 2, 3});
  Net net(x);
  net << ROIAlignLayer(net.stream, net.branch(regions), {2, 1, 1, 1});
  net.expect_result({2}, {8.5, 9.5});
}

}  // namespace
}  // namespace arm_compute::test
