#include <armnn/StrategyBase.hpp>
#include <armnnTfLiteParser/ITfLiteParser.hpp>

#include "expectations.hpp"
#include "visits.hpp"

namespace armnn::test {
namespace {

using testing::ElementsAre;

TEST(Strategy, SeesInputsFirstAndOutputsLast) {
  const Data lists[] = {floats({2}, {1, 2}), floats({2}, {3, 4}), floats({2}, {5, 6}),
                        floats({2}, {7, 8})};
  BatchNormalizationDescriptor settings;
  settings.m_Eps = 0.5F;
  const INetworkPtr network = INetwork::Create();
  IConnectableLayer* output = network->AddOutputLayer(9, "y");
  IConnectableLayer* layer =
      network->AddBatchNormalizationLayer(settings, lists[0], lists[1], lists[2], lists[3], "norm");
  IConnectableLayer* input = network->AddInputLayer(-4, "x");
  input->GetOutputSlot(0).Connect(layer->GetInputSlot(0));
  layer->GetOutputSlot(0).Connect(output->GetInputSlot(0));

  const Visits visits(*network);
  ASSERT_THAT(visits.types,
              ElementsAre(LayerType::Input, LayerType::BatchNormalization, LayerType::Output));
  EXPECT_EQ(visits.all[0].id, -4);
  EXPECT_EQ(visits.all[2].id, 9);
  const Visit& middle = visits.all[1];
  EXPECT_EQ(middle.layer, layer);
  EXPECT_EQ(middle.name, "norm");
  EXPECT_TRUE(static_cast<const BatchNormalizationDescriptor&>(*middle.descriptor) == settings);
  std::vector<float> firsts;
  firsts.reserve(middle.constants.size());
  for (const ConstTensor& list : middle.constants) {
    firsts.push_back(*static_cast<const float*>(list.GetMemoryArea()));
  }
  EXPECT_THAT(firsts, ElementsAre(1, 3, 5, 7));
  EXPECT_EQ(Visits(*layer).all.size(), 1);
}

TEST(Strategy, SeesTheInferredShapesOfAnOptimizedNetworkThatOutlivesItsSource) {
  const IRuntimePtr runtime = IRuntime::Create({});
  const IOptimizedNetworkPtr optimized =
      Optimize(*network_around(ADD(Mean, {{1}, false}), {floats({2, 3}, {})},
                               {float_info(TensorShape(Dimensionality::NotSpecified))}),
               {Compute::CpuAcc}, runtime->GetDeviceSpec(), inferring());
  const Visit output = Visits(*optimized).first(LayerType::Output);
  EXPECT_EQ(output.layer->GetInputSlot(0).GetTensorInfo().GetShape(), TensorShape({2}));
}

TEST(Strategy, FindsTheBindingsAndLayersOfAParsedModel) {
  const auto parser = armnnTfLiteParser::ITfLiteParser::Create();
  const IRuntimePtr runtime = IRuntime::Create({});
  const IOptimizedNetworkPtr optimized =
      Optimize(*parser->CreateNetworkFromBinaryFile(JUNCO_DEMO_MODEL), {Compute::CpuAcc},
               runtime->GetDeviceSpec());
  const Visits visits(*optimized);
  const Visit input = visits.first(LayerType::Input);
  TensorInfo given = input.layer->GetOutputSlot(0).GetTensorInfo();
  given.SetConstant();
  EXPECT_EQ(BindingPointInfo(input.id, given), parser->GetNetworkInputBindingInfo(0, input.name));
  const Visit output = visits.first(LayerType::Output);
  EXPECT_EQ(BindingPointInfo(output.id, output.layer->GetInputSlot(0).GetTensorInfo()),
            parser->GetNetworkOutputBindingInfo(0, output.name));
  EXPECT_THAT(visits.types, testing::Contains(LayerType::Convolution2d));
  EXPECT_THAT(visits.types, testing::Not(testing::Contains(LayerType::StandIn)));
}

TEST(Strategy, TheBaseLeavesEachLayerToItsFallback) {
  struct Strict : StrategyBase<ThrowingStrategy> {};
  struct Lenient : StrategyBase<NoThrowStrategy> {};
  const INetworkPtr network = INetwork::Create();
  network->AddFloorLayer();
  Lenient lenient;
  EXPECT_NO_THROW(network->ExecuteStrategy(lenient));
  Strict strict;
  expect_error<UnimplementedException>([&] { network->ExecuteStrategy(strict); }, "Floor");
}

}  // namespace
}  // namespace armnn::test
