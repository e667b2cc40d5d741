#include <sstream>

#include <armnn/BackendHelper.hpp>
#include <armnn/BackendRegistry.hpp>
#include <armnn/Logging.hpp>
#include <armnn/utility/NumericCast.hpp>
#include <armnnUtils/DataLayoutIndexed.hpp>
#include <armnnUtils/Permute.hpp>
#include <armnnUtils/Transpose.hpp>

#include "expectations.hpp"
#include "junco/options.hpp"

namespace armnn::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const Data pair = floats({2}, {1, -2});

INetworkPtr absolute() { return network_around(ADD(Abs, "abs"), {pair}, {pair.info}); }

TEST(Network, EnumsHaveArmNNsValues) {
  static_assert(static_cast<int>(LayerType::Convolution2d) == 10 &&
                static_cast<int>(LayerType::Reduce) == 50 &&
                static_cast<int>(LayerType::ScatterNd) == 77);
  static_assert(static_cast<int>(DataType::Signed64) == 9 &&
                static_cast<int>(DataLayout::NHWC) == 2);
  EXPECT_STREQ(GetLayerTypeAsCString(LayerType::GatherNd), "GatherNd");
  EXPECT_STREQ(GetDataTypeName(DataType::QAsymmS8), "QAsymmS8");
  EXPECT_STREQ(GetDataLayoutName(DataLayout::NCHW), "NCHW");
}

TEST(Network, ShapesSayWhatTheyLack) {
  TensorShape shape({2, 0, 3}, {true, false, true});
  EXPECT_EQ(shape.GetNumElements(), 6);
  EXPECT_FALSE(shape.AreAllDimensionsSpecified());
  expect_error<InvalidArgumentException>([&] { shape[1]; }, "dimension 1 is not specified");
  expect_error<InvalidArgumentException>([&] { shape[3]; }, "none with index 3");
  shape.SetDimensionSize(1, 4);
  EXPECT_EQ(shape, TensorShape({2, 4, 3}));
  EXPECT_EQ(TensorShape().GetNumElements(), 0);
  EXPECT_EQ(TensorShape(Dimensionality::Scalar).GetNumElements(), 1);
  expect_error<InvalidArgumentException>(
      [] {
        TensorShape({1, 1, 1, 1, 1, 1});
      },
      "1 to 5 dimensions");
  expect_error<InvalidArgumentException>(
      [] {
        float_info({1 << 15, 1 << 15}).GetNumBytes();
      },
      "2^32 bytes");
  expect_error<InvalidArgumentException>([] { ConstTensor(pair.info, std::vector<float>(3)); },
                                         "the container has 12");
  expect_error<InvalidArgumentException>([] { PermutationVector({0, 2}); }, "the number 1 once");
}

TEST(Network, Utilities) {
  EXPECT_EQ(Quantize<std::uint8_t>(1.25F, 0.5F, 10), 13);
  EXPECT_EQ(Quantize<std::int8_t>(-1000, 1, 0), -128);
  EXPECT_EQ(Dequantize(std::uint8_t{7}, 0.5F, 10), -1.5F);
  EXPECT_THROW(numeric_cast<unsigned int>(-1), InvalidArgumentException);
  EXPECT_THROW(Optional<int>().value(), BadOptionalAccessException);
  EXPECT_EQ(armnnUtils::DataLayoutIndexed(DataLayout::NHWC).GetChannelsIndex(), 3);
  EXPECT_EQ(armnnUtils::DataLayoutIndexed(DataLayout::NCDHW).GetWidthIndex(), 4);

  const std::int16_t source[] = {1, 2, 3, 4, 5, 6};
  std::int16_t moved[6] = {};
  EXPECT_EQ(armnnUtils::Permuted(TensorShape{1, 2, 3}, {1, 2, 0}), TensorShape({3, 1, 2}));
  armnnUtils::Permute({3, 1, 2}, {1, 2, 0}, source, moved, 2);
  EXPECT_THAT(moved, ElementsAre(1, 4, 2, 5, 3, 6));
  armnnUtils::Transpose({3, 2}, {1, 0}, source, moved, 2);
  EXPECT_THAT(moved, ElementsAre(1, 3, 5, 2, 4, 6));
}

TEST(Network, ConnectsAndDisconnects) {
  const INetworkPtr network = INetwork::Create();
  IOutputSlot& source = network->AddInputLayer(0)->GetOutputSlot(0);
  IConnectableLayer* sum = network->AddAdditionLayer("sum");
  EXPECT_EQ(source.Connect(sum->GetInputSlot(0)), 0);
  EXPECT_EQ(source.Connect(sum->GetInputSlot(1)), 1);
  expect_error<InvalidArgumentException>([&] { source.Connect(sum->GetInputSlot(1)); },
                                         "input slot 1 is already connected");
  source.Disconnect(sum->GetInputSlot(0));
  EXPECT_EQ(sum->GetInputSlot(0).GetConnection(), nullptr);
  EXPECT_EQ(source.GetConnection(0), &sum->GetInputSlot(1));
  expect_error<std::out_of_range>([&] { sum->GetInputSlot(2); },
                                  "Addition layer \"sum\": it has 2 input slots");
  expect_error<InvalidArgumentException>([&] { network->AddInputLayer(0); },
                                         "binding id 0 is taken");
  expect_error<InvalidArgumentException>(
      [&] { source.Connect(INetwork::Create()->AddFloorLayer()->GetInputSlot(0)); },
      "different networks");
  expect_error<NullPointerException>(
      [&] { network->AddConstantLayer(ConstTensor(pair.info, nullptr)); }, "no memory");
}

TEST(Network, RefusesALooseSlotAndACycle) {
  const INetworkPtr network = network_around(ADD(Addition, "sum"), {pair}, {pair.info});
  expect_error<LayerValidationException>([&] { Loaded(*network, "CpuRef"); },
                                         "\"sum\": input slot 1 is not connected");

  const INetworkPtr loop = INetwork::Create();
  IConnectableLayer* only = loop->AddFloorLayer("only");
  only->GetOutputSlot(0).Connect(only->GetInputSlot(0));
  expect_error<GraphValidationException>([&] { Loaded(*loop, "CpuRef"); },
                                         "Floor layer \"only\" is in a cycle");
}

TEST(Network, NamesTheLayerWhoseShapesDoNotFit) {
  expect_error<LayerValidationException>(
      [] {
        run_layer("CpuAcc", ADD(Convolution2d, {}, "stem"),
                  {floats({1, 3, 4, 4}, {}), floats({2, 4, 1, 1}, {})}, {float_info({1, 2, 4, 4})});
      },
      "\"stem\": weights expect 4 input channels, input has 3");
  expect_error<LayerValidationException>(
      [] {
        run_layer("CpuAcc", ADD(Slice, {{1}, {2}}), {pair}, {pair.info});
      },
      "2 are taken from index 1");
  expect_error<LayerValidationException>([] { run_layer("CpuAcc", ADD(Abs), {pair}, {}); },
                                         "output slot 0 is not set");
  expect_error<LayerValidationException>(
      [] {
        run_layer("CpuAcc", ADD(Abs), {{{{2}, DataType::QAsymmU8, INFINITY}}}, {pair.info});
      },
      "Input layer: ");
}

TEST(Network, PassesOverBackendsThatAreMissing) {
  const IRuntimePtr runtime = IRuntime::Create({});
  const IDeviceSpec& device = runtime->GetDeviceSpec();
  EXPECT_THAT(device.GetSupportedBackends(),
              testing::IsSupersetOf({BackendId("CpuAcc"), BackendId("CpuRef")}));
  EXPECT_FALSE(BackendRegistryInstance().IsBackendRegistered("Npu"));
  std::vector<std::string> messages;
  EXPECT_TRUE(Optimize(*absolute(), {"Npu", Compute::CpuAcc}, device, {}, messages));
  EXPECT_THAT(messages, ElementsAre(HasSubstr("WARNING: Npu is not available")));
  expect_error<InvalidArgumentException>(
      [&] { Optimize(*absolute(), {"Npu"}, device, {}, messages); }, "none of the backends Npu");
  EXPECT_THAT(messages.back(), HasSubstr("ERROR: "));
  expect_error<InvalidArgumentException>([&] { Optimize(*absolute(), {}, device); }, "empty");
  if (!device.GetSupportedBackends().contains(Compute::GpuAcc)) {
    expect_error<InvalidArgumentException>(
        [&] { Optimize(*absolute(), {Compute::GpuAcc}, device); }, "GpuAcc");
  }
}

TEST(Network, MultipliesInLessPrecisionWhereItMayAndCan) {
  constexpr double beyond_16_bits = 1 + 0x1p-13;
  const Data x = floats({1, 32}, {beyond_16_bits});
  Data weights = floats({32, 16}, {1});
  weights.info.SetConstant();
  const INetworkPtr network = INetwork::Create();
  IOutputSlot& input = network->AddInputLayer(0)->GetOutputSlot(0);
  IOutputSlot& constant = network->AddConstantLayer(weights)->GetOutputSlot(0);
  IConnectableLayer* product = network->AddFullyConnectedLayer({});
  input.SetTensorInfo(x.info);
  constant.SetTensorInfo(weights.info);
  input.Connect(product->GetInputSlot(0));
  constant.Connect(product->GetInputSlot(1));
  product->GetOutputSlot(0).SetTensorInfo({{1, 16}, DataType::Float32});
  product->GetOutputSlot(0).Connect(network->AddOutputLayer(0)->GetInputSlot(0));

  const auto result = [&](const OptimizerOptions& options) {
    return Loaded(*network, "CpuAcc", options).run({x})[0].stored()[0];
  };
  const auto expected_with = [&](const std::string& precision) {
    return std::ranges::count(junco::available_precisions(), precision) > 0 ? 1 : beyond_16_bits;
  };
  OptimizerOptions fast;
  fast.m_ModelOptions = {{"CpuAcc", {{"FastMathEnabled", true}}}};
  EXPECT_EQ(result({}), beyond_16_bits);
  EXPECT_EQ(result(fast), expected_with("bf16"));
  EXPECT_EQ(result(OptimizerOptions(true, false)), expected_with("f16"));
}

TEST(Network, RefusesOptionsThatItCannotHonour) {
  OptimizerOptions options(true, false);
  options.m_ModelOptions = {{"CpuAcc", {{"FastMathEnabled", true}, {"NumberOfThreads", 2U}}},
                            {"GpuAcc", {{"TuningLevel", 2}}}};
  EXPECT_THAT(Loaded(*absolute(), "CpuAcc", options).run({pair})[0].stored(), ElementsAre(1, 2));
  EXPECT_THAT(options.ToString(), HasSubstr("CpuAcc.NumberOfThreads: 2"));
  options.m_ModelOptions = {{"CpuAcc", {{"NumberOfThreads", -1}}}};
  expect_error<InvalidArgumentException>([&] { Loaded(*absolute(), "CpuAcc", options); },
                                         "NumberOfThreads");
  expect_error<InvalidArgumentException>(
      [] { Loaded(*absolute(), "CpuAcc", OptimizerOptions(false, false, true)); }, "Bf16");
  expect_error<InvalidArgumentException>(
      [] {
        run_layer("CpuAcc", ADD(StandIn, {1, 1}), {pair}, {pair.info});
      },
      "StandIn layer: no backend");
}

TEST(Network, InfersThroughAChainWithNoInfos) {
  const INetworkPtr network =
      INetwork::Create({{"ShapeInferenceMethod", {{"InferAndValidate", true}}}});
  IOutputSlot& input = network->AddInputLayer(0)->GetOutputSlot(0);
  IConnectableLayer* output = network->AddOutputLayer(0);
  IConnectableLayer* mean = network->AddMeanLayer({{1}, false});
  IConnectableLayer* tile = network->AddTileLayer(TileDescriptor({2, 3}));
  input.SetTensorInfo(float_info({1, 2}));
  input.Connect(tile->GetInputSlot(0));
  tile->GetOutputSlot(0).Connect(mean->GetInputSlot(0));
  mean->GetOutputSlot(0).Connect(output->GetInputSlot(0));
  EXPECT_FALSE(mean->GetOutputSlot(0).IsTensorInfoSet());
  EXPECT_TRUE(tile->GetOutputSlot(0).IsTensorInfoSet());
  EXPECT_EQ(tile->GetOutputSlot(0).GetTensorInfo().GetShape(), TensorShape({2, 6}));
  EXPECT_THAT(Loaded(*network, "CpuAcc").run({floats({1, 2}, {1, 3})})[0].stored(),
              ElementsAre(2, 2));
  EXPECT_EQ(mean->GetOutputSlot(0).GetTensorInfo().GetShape(), TensorShape({2}));
}

TEST(Network, InfersOneLayersShapes) {
  const INetworkPtr network = INetwork::Create();
  Convolution2dDescriptor conv;
  conv.m_BiasEnabled = true;
  EXPECT_THAT(network->AddConvolution2dLayer(conv)->InferOutputShapes({{1, 3, 8, 8}, {4, 3, 3, 1}}),
              ElementsAre(TensorShape{1, 4, 6, 8}));
  EXPECT_THAT(network->AddGatherLayer()->InferOutputShapes({{5, 3}, {2, 4}}),
              ElementsAre(TensorShape{2, 4, 3}));
  EXPECT_THAT(network->AddRsqrtLayer()->InferOutputShapes({{5}}), ElementsAre(TensorShape{5}));
  EXPECT_THAT(
      network->AddElementwiseUnaryLayer(UnaryOperation::LogicalNot)->InferOutputShapes({{5}}),
      ElementsAre(TensorShape{5}));
  EXPECT_THROW(network->AddAdditionLayer()->InferOutputShapes({{5}, {3}}),
               LayerValidationException);
}

TEST(Network, MayIgnoreDimensionsOfOne) {
  const INetworkPtr network = network_around(ADD(Abs), {pair}, {float_info({1, 2, 1})});
  EXPECT_THROW(Loaded(*network, "CpuAcc"), LayerValidationException);
  OptimizerOptionsOpaque options;
  options.SetAllowExpandedDims(true);
  EXPECT_THAT(Loaded(*network, "CpuAcc", options).run({pair})[0].stored(), ElementsAre(1, 2));
}

TEST(Network, LetsAnInputSlotReshapeWhatItReads) {
  const auto add = [](INetwork& network) {
    IConnectableLayer* layer = network.AddAdditionLayer();
    layer->GetInputSlot(0).SetTensorInfo(float_info({2, 1}));
    return layer;
  };
  expect_layer(add, {pair, pair}, {floats({2, 2}, {2, -1, -1, -4})});
}

TEST(Network, AnswersWhetherALayerIsSupported) {
  const LayerSupportHandle cpu = GetILayerSupportByBackendId(Compute::CpuAcc);
  std::string reason;
  EXPECT_TRUE(cpu.IsAdditionSupported(pair.info, pair.info, pair.info));
  EXPECT_TRUE(cpu.IsInputSupported(pair.info));
  EXPECT_TRUE(cpu->IsConvolution2dSupported(float_info({1, 3, 4, 4}), float_info({1, 2, 4, 4}), {},
                                            float_info({2, 3, 1, 1}), EmptyOptional()));
  EXPECT_TRUE(cpu.IsFullyConnectedSupported(float_info({1, 2}), float_info({1, 3}),
                                            float_info({2, 3}), TensorInfo(), {}));
  EXPECT_FALSE(cpu.IsSoftmaxSupported(pair.info, float_info({3}), {}, reason));
  EXPECT_THAT(reason, HasSubstr("the layer gives [2]"));
  EXPECT_FALSE(cpu.IsMergeSupported(pair.info, pair.info, pair.info));
  EXPECT_FALSE(cpu.IsConcatSupported({&pair.info}, float_info({4}), OriginsDescriptor(2, 1)));
  EXPECT_FALSE(GetILayerSupportByBackendId("Npu").IsFloorSupported(pair.info, pair.info, reason));
  EXPECT_THAT(reason, HasSubstr("Npu is not available"));
}

TEST(Network, WritesADotGraph) {
  std::ostringstream dot;
  const INetworkPtr network = network_around(ADD(Abs, "a \"b\""), {pair}, {pair.info});
  EXPECT_EQ(
      Optimize(*network, {"CpuRef"}, IRuntime::Create({})->GetDeviceSpec())->SerializeToDot(dot),
      Status::Success);
  EXPECT_THAT(dot.str(), HasSubstr(R"([label="ElementwiseUnary\na \"b\""])"));
  EXPECT_THAT(dot.str(), testing::ContainsRegex(R"([0-9]+ -> [0-9]+ \[label="\[2\]"\])"));
}

TEST(Network, LogsAtOrAboveTheChosenSeverity) {
  testing::internal::CaptureStdout();
  ARMNN_LOG(fatal) << "before it is configured";
  ConfigureLogging(true, true, StringToLogLevel("WARNING"));
  ARMNN_LOG(info) << "too slight";
  ARMNN_LOG(error) << "shape " << TensorShape{2, 3};
  ConfigureLogging(false, false, LogSeverity::Trace);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "Error: shape [2,3]\n");
}

}  // namespace
}  // namespace armnn::test
