#include "expectations.hpp"

namespace armnn::test {
namespace {

using enum ScatterNdFunction;
using testing::ElementsAre;

const Data base = floats({3, 2}, {1, 2, 3, 4, 5, 6});
const Data extents = ints({2}, {3, 2});
const Data indices = ints({3, 2}, {0, 1, 2, 0, 0, 1});
const Data updates = floats({3}, {4, -2, 3});

INetworkPtr scatter(const ScatterNdDescriptor& descriptor, const Data& first,
                    const TensorInfo& output) {
  return network_around(ADD(ScatterNd, descriptor, "scatter"), {first, indices, updates}, {output});
}

void expect_invalid(const INetworkPtr& network, const std::string& words,
                    const OptimizerOptionsOpaque& options = {}) {
  expect_error<LayerValidationException>([&] { Loaded(*network, "CpuAcc", options); }, words);
}

TEST(ScatterNdLayer, HasThreeInputsOneOutputAndItsDescriptor) {
  const INetworkPtr network = INetwork::Create();
  const IConnectableLayer* layer = network->AddScatterNdLayer({Max, false}, "scatter");
  EXPECT_EQ(layer->GetType(), LayerType::ScatterNd);
  EXPECT_EQ(layer->GetNumInputSlots(), 3);
  EXPECT_EQ(layer->GetNumOutputSlots(), 1);
  EXPECT_STREQ(layer->GetName(), "scatter");
  EXPECT_TRUE(static_cast<const ScatterNdDescriptor&>(layer->GetParameters()) ==
              ScatterNdDescriptor(Max, false));
  EXPECT_FALSE(ScatterNdDescriptor(Max, false, 0) == ScatterNdDescriptor(Max, false));
}

TEST(ScatterNdLayer, InfersTheShapeOfItsFirstInput) {
  const INetworkPtr network = INetwork::Create();
  EXPECT_THAT(network->AddScatterNdLayer({})->InferOutputShapes({{3, 2}, {3, 2}, {3}}),
              ElementsAre(TensorShape{3, 2}));
  const Loaded loaded(*scatter({}, base, float_info(TensorShape(Dimensionality::NotSpecified))),
                      "CpuRef", inferring());
  EXPECT_EQ(loaded.runtime->GetOutputTensorInfo(loaded.id, 0).GetShape(), TensorShape({3, 2}));
}

TEST(ScatterNdLayer, NeedsAllThreeInputsConnected) {
  expect_invalid(network_around(ADD(ScatterNd, {}, "scatter"), {base, indices}, {base.info}),
                 "ScatterNd layer \"scatter\": input slot 2 is not connected");
}

TEST(ScatterNdLayer, NeedsAWholeOutputShapeUnlessItInfers) {
  expect_invalid(scatter({}, base, float_info(TensorShape(Dimensionality::NotSpecified))),
                 "InferAndValidate");
  expect_invalid(scatter({}, base, float_info({{3, 0}, {true, false}})), "InferAndValidate");
}

TEST(ScatterNdLayer, RefusesAnOutputUnlikeItsInput) {
  expect_invalid(scatter({}, base, float_info({2, 3})),
                 "set to the shape [2,3], but the layer gives [3,2]");
  expect_invalid(scatter({}, base, float_info({{2, 0}, {true, false}})), "the layer gives [3,2]",
                 inferring());
}

TEST(ScatterNdLayer, WantsAnExtentForEachDimensionOfTheOutput) {
  expect_layer(ADD(ScatterNd, {Update, false}), {extents, indices, updates},
               {floats({3, 2}, {0, 3, 0, 0, -2, 0})});
  expect_invalid(scatter({Update, false}, ints({3}, {3, 2, 1}), base.info),
                 "has 3 elements, but the output has 2 dimensions");
  expect_invalid(scatter({Update, false}, ints({1, 2}, {3, 2}), base.info), "must be a list");
  expect_invalid(
      scatter({Update, false}, extents, float_info(TensorShape(Dimensionality::NotSpecified))),
      "must be set", inferring());
}

TEST(ScatterNdLayer, InShapeModeInfersTheOutputsShapeAndNotTheLists) {
  const INetworkPtr network = INetwork::Create();
  IConnectableLayer* layer = network->AddScatterNdLayer({Update, false});
  layer->GetOutputSlot(0).SetTensorInfo(base.info);
  EXPECT_THAT(layer->InferOutputShapes({{2}, {3, 2}, {3}}), ElementsAre(TensorShape{3, 2}));
}

TEST(ScatterNdLayer, ChecksTheExtentsOfEachRun) {
  const Loaded loaded(*scatter({Update, false}, extents, base.info), "CpuAcc");
  expect_error<InvalidArgumentException>(
      [&] {
        loaded.run({ints({2}, {2, 3}), indices, updates});
      },
      "holds 2 at index 0, but the output is [3,2]");
  EXPECT_THAT(loaded.run({extents, indices, updates})[0].stored(), ElementsAre(0, 3, 0, 0, -2, 0));
}

TEST(ScatterNdLayer, AccumulatesDuplicatesInOrder) {
  const std::tuple<ScatterNdFunction, double, double> cases[] = {
      {Update, 3, -2}, {Add, 9, 3}, {Sub, -5, 7}, {Max, 4, 5}, {Min, 2, -2}, {Mul, 24, -10}};
  for (const auto& [function, twice, once] : cases) {
    const ScatterNdDescriptor descriptor(function, true);
    expect_layer(ADD(ScatterNd, descriptor), {base, indices, updates},
                 {floats({3, 2}, {1, twice, 3, 4, once, 6})});
  }
}

TEST(ScatterNdLayer, GivesEachQuantizedOperandItsOwnScale) {
  const Data bytes({{3, 2}, DataType::QAsymmU8, 0.5F, 10}, {12, 14, 16, 18, 20, 22});
  const Data signed_bytes({{3}, DataType::QAsymmU8, 0.25F, 100}, {116, 92, 112});
  const TensorInfo output({3, 2}, DataType::QAsymmU8, 1, 50);
  expect_layer(ADD(ScatterNd, {Add, true}), {bytes, indices, signed_bytes},
               {{output, {51, 59, 53, 54, 53, 56}}});
  expect_layer(ADD(ScatterNd, {Sub, false}), {extents, indices, signed_bytes},
               {{output, {50, 43, 50, 50, 52, 50}}});
}

TEST(ScatterNdLayer, ScattersElementsAlongAnAxis) {
  expect_layer(ADD(ScatterNd, {Add, true, 0}),
               {base, ints({1, 2}, {2, 0}), floats({1, 2}, {10, 20})},
               {floats({3, 2}, {1, 22, 3, 4, 15, 6})});
}

TEST(ScatterNdLayer, RefusesAnIndexOutOfRange) {
  const Loaded loaded(*scatter({}, base, base.info), "CpuAcc");
  for (const double index : {-1, 3}) {
    expect_error<InvalidArgumentException>(
        [&] {
          loaded.run({base, ints({3, 2}, {0, 0, index}), updates});
        },
        "scatter");
  }
}

}  // namespace
}  // namespace armnn::test
