#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>

#include <armnnDeserializer/IDeserializer.hpp>
#include <armnnSerializer/ISerializer.hpp>
#include <armnnTfLiteParser/ITfLiteParser.hpp>

#include "expectations.hpp"
#include "file_samples.hpp"
#include "fuzz/armnn_file.hpp"
#include "visits.hpp"

// tests/cli/test_armnn_files.py has older and damaged files, and converted models.

namespace armnn::test {
namespace {

using armnnDeserializer::IDeserializer;
using armnnSerializer::ISerializer;
using testing::ElementsAre;
using File = std::vector<std::uint8_t>;

File serialized(const INetwork& network) {
  const auto serializer = ISerializer::Create();
  serializer->Serialize(network);
  std::ostringstream stream;
  EXPECT_TRUE(serializer->SaveSerializedToStream(stream));
  const std::string text = stream.str();
  return {text.begin(), text.end()};
}

INetworkPtr deserialized(const File& file) {
  return IDeserializer::Create()->CreateNetworkFromBinary(file);
}

void expect_same_results(const INetwork& copy, const INetwork& original,
                         const std::vector<Data>& inputs, int outputs = 1) {
  const std::vector<Data> expected = Loaded(original, "CpuRef").run(inputs, outputs);
  const std::vector<Data> results = Loaded(copy, "CpuRef").run(inputs, outputs);
  for (int i = 0; i < outputs; ++i) {
    EXPECT_EQ(results[i].info.GetShape(), expected[i].info.GetShape());
    EXPECT_TRUE(results[i].info.IsTypeSpaceMatch(expected[i].info));
    EXPECT_EQ(results[i].stored(), expected[i].stored());
  }
}

void expect_sample(const INetwork& copy, const FileSample& sample) {
  const Visit visit = Visits(copy).first(sample.type);
  EXPECT_EQ(visit.name, sample.name);
  EXPECT_TRUE(sample.has_descriptor(*visit.descriptor));
  expect_same_results(copy, *sample.network, sample.inputs, sample.outputs);
}

TEST(Files, KeepEachLayersNameDescriptorAndResults) {
  for (const FileSample& sample : FileSamples().all) {
    SCOPED_TRACE(sample.name);
    const File file = serialized(*sample.network);
    expect_sample(*deserialized(file), sample);
    if (const char* seeds = std::getenv("JUNCO_FUZZ_SEEDS")) {
      std::ofstream(seeds + ("/" + sample.name), std::ios::binary)
          << std::string(file.begin(), file.end());
    }
  }
}

TEST(Files, OfArmNN35AreRead) {
  for (const FileSample& sample : FileSamples().all) {
    if (sample.name == "floor_divide") continue;  // which Arm NN writes as a plain division
    SCOPED_TRACE(sample.name);
    std::ifstream stream(JUNCO_TEST_DATA "/armnn-35/" + sample.name + ".armnn", std::ios::binary);
    expect_sample(*IDeserializer::Create()->CreateNetworkFromBinary(stream), sample);
  }
}

TEST(Files, KeepBindingsAndWhatShapesLack) {
  const TensorInfo given(TensorShape({2, 0}, {true, false}), DataType::QAsymmS8, 0.5F, -3);
  const INetworkPtr network = INetwork::Create();
  IOutputSlot& slot = network->AddInputLayer(-7, "x")->GetOutputSlot(0);
  slot.SetTensorInfo(given);
  slot.Connect(network->AddOutputLayer(1 << 30, "y")->GetInputSlot(0));

  const auto reader = IDeserializer::Create();
  reader->CreateNetworkFromBinary(serialized(*network));
  EXPECT_EQ(reader->GetNetworkInputBindingInfo(0, "x").m_BindingId, -7);
  EXPECT_EQ(reader->GetNetworkOutputBindingInfo(0, "y").m_BindingId, 1 << 30);
  EXPECT_EQ(reader->GetNetworkOutputBindingInfo(0, "y").m_TensorInfo, given);
  expect_error<ParseException>([&] { reader->GetNetworkInputBindingInfo(0, "y"); },
                               R"(no input named "y"; it has "x")");
}

TEST(Files, KeepAnInputSlotsOwnInfo) {
  const Data x = floats({6}, {1, 2, 3, 4, 5, 6});
  const auto add = [](INetwork& network) {
    IConnectableLayer* layer = network.AddMeanLayer({{1}, false});
    layer->GetInputSlot(0).SetTensorInfo(float_info({2, 3}));
    return layer;
  };
  const INetworkPtr copy = deserialized(serialized(*network_around(add, {x}, {float_info({2})})));
  EXPECT_THAT(Loaded(*copy, "CpuAcc").run({x})[0].stored(), ElementsAre(2, 5));
}

TEST(Files, SayInOtherWordsWhatTheFormatLacks) {
  const Data row = floats({3}, {1, 2, 3});
  const INetworkPtr repeating =
      network_around(ADD(BroadcastTo, BroadcastToDescriptor({2, 3})), {row}, {float_info({2, 3})});
  expect_same_results(*deserialized(serialized(*repeating)), *repeating, {row});

  const Data x = noise(float_info({1, 1, 2, 2}), 1);
  const Data weights = noise(float_info({1, 1, 3, 3}), 2);
  for (const unsigned int pad : {0, 1}) {  // which can or cannot give way to the longer output
    TransposeConvolution2dDescriptor settings;
    settings.m_StrideX = settings.m_StrideY = 2;
    settings.m_PadBottom = pad;
    settings.m_OutputShapeEnabled = true;
    settings.m_OutputShape = {1, 1, 6 - pad, 5};
    const INetworkPtr spreading =
        network_around(ADD(TransposeConvolution2d, settings, weights, EmptyOptional()), {x},
                       {float_info({1, 1, 6 - pad, 5})});
    expect_same_results(*deserialized(serialized(*spreading)), *spreading, {x});
  }
}

TEST(Files, HoldSharedWeightsOnce) {
  const Data weights = noise(float_info({64, 64}), 1);
  const Data x = noise(float_info({1, 64}), 2);
  const INetworkPtr network = INetwork::Create();
  IOutputSlot& shared = network->AddConstantLayer(weights)->GetOutputSlot(0);
  shared.SetTensorInfo(weights.info);
  IOutputSlot* last = &network->AddInputLayer(0)->GetOutputSlot(0);
  last->SetTensorInfo(x.info);
  for (int i = 0; i < 12; ++i) {
    IConnectableLayer* layer = network->AddFullyConnectedLayer(FullyConnectedDescriptor());
    last->Connect(layer->GetInputSlot(0));
    shared.Connect(layer->GetInputSlot(1));
    last = &layer->GetOutputSlot(0);
    last->SetTensorInfo(x.info);
  }
  last->Connect(network->AddOutputLayer(0)->GetInputSlot(0));
  const File file = serialized(*network);
  EXPECT_LT(file.size(), 2 * weights.bytes.size());
  expect_same_results(*deserialized(file), *network, {x});
}

TEST(Files, HoldAParsedModel) {
  const auto parser = armnnTfLiteParser::ITfLiteParser::Create();
  const INetworkPtr parsed = parser->CreateNetworkFromBinaryFile(JUNCO_DEMO_MODEL);
  const auto reader = IDeserializer::Create();
  const INetworkPtr copy = reader->CreateNetworkFromBinary(serialized(*parsed));
  const TensorInfo info =
      reader->GetNetworkInputBindingInfo(0, parser->GetSubgraphInputTensorNames(0).at(0))
          .m_TensorInfo;
  expect_same_results(*copy, *parsed, {noise(info, 1, 0, 0.9)});
}

TEST(Files, TheSerializerNamesWhatItCannotStore) {
  const Data x = floats({2}, {});
  const Data brain({{2}, DataType::BFloat16});
  expect_error<InvalidArgumentException>(
      [&] { serialized(*network_around(ADD(Cast, "narrow"), {x}, {brain.info})); },
      R"(Cast layer "narrow": the file format has no BFloat16)");
  expect_error<InvalidArgumentException>(
      [&] {
        serialized(*network_around(ADD(ScatterNd, {ScatterNdFunction::Mul, true}),
                                   {x, ints({1, 1}, {}), floats({1}, {})}, {x.info}));
      },
      "ScatterNd layer: m_Function is 5");
  expect_error<LayerValidationException>(
      [&] { serialized(*network_around(ADD(Addition, "sum"), {x}, {x.info})); },
      R"("sum": input slot 1 is not connected)");

  TransposeConvolution2dDescriptor overlong;
  overlong.m_StrideX = overlong.m_StrideY = 1;
  overlong.m_OutputShapeEnabled = true;
  overlong.m_OutputShape = {1, 1, 1, 2};
  const Data dot = floats({1, 1, 1, 1}, {});
  expect_error<InvalidArgumentException>(
      [&] {
        serialized(*network_around(ADD(TransposeConvolution2d, overlong, dot, EmptyOptional()),
                                   {dot}, {float_info({1, 1, 1, 2})}));
      },
      "has no m_OutputShape");

  const auto serializer = ISerializer::Create();
  std::ostringstream stream;
  EXPECT_FALSE(serializer->SaveSerializedToStream(stream));
  serializer->Serialize(*network_around(ADD(Floor, "floor"), {x}, {x.info}));
  std::ofstream closed;
  EXPECT_FALSE(serializer->SaveSerializedToStream(closed));
}

TEST(Files, TheDeserializerSaysWhatItWasGivenInstead) {
  const auto reader = IDeserializer::Create();
  expect_error<InvalidArgumentException>([&] { reader->CreateNetworkFromBinary(File()); }, "empty");
  std::ifstream missing("missing.armnn");
  expect_error<ParseException>([&] { reader->CreateNetworkFromBinary(missing); }, "cannot be read");
  std::ifstream folder(JUNCO_TEST_DATA);
  expect_error<ParseException>([&] { reader->CreateNetworkFromBinary(folder); }, "cannot be read");
  std::ifstream model(JUNCO_DEMO_MODEL, std::ios::binary);
  expect_error<ParseException>([&] { reader->CreateNetworkFromBinary(model); }, "a TFLite model");
}

TEST(Files, ThatAreCutShortAreRefused) {
  const File file = serialized(*FileSamples().all.back().network);
  constexpr std::size_t most_padding = 3;
  for (std::size_t size = 1; size < file.size() - most_padding; size += 7) {
    expect_error<ParseException>(
        [&] {
          deserialized({file.data(), file.data() + size});
        },
        "fit its " + std::to_string(size) + " bytes");
  }
}

TEST(Files, WithAChangedNumberRunOrAreRefused) {
  const char* given = std::getenv("JUNCO_TEST_CASES");
  const int changes = given != nullptr ? std::atoi(given) : 100;
  std::mt19937 random(1);
  int runs = 0;
  int refusals = 0;
  for (const FileSample& sample : FileSamples().all) {
    const File whole = serialized(*sample.network);
    ASSERT_TRUE(junco::test::runs_as_armnn(whole)) << sample.name;
    for (int change = 0; change < changes; ++change) {
      File file = whole;
      const std::size_t size = std::size_t{1} << random() % 3;
      const std::size_t place = random() % (file.size() / size) * size;
      const auto& numbers = junco::test::odd_integers;
      std::memcpy(&file[place], &numbers[random() % std::size(numbers)], size);
      EXPECT_NO_THROW(++(junco::test::runs_as_armnn(file) ? runs : refusals))
          << sample.name << ", at byte " << place;
    }
  }
  EXPECT_GT(runs, changes);
  EXPECT_GT(refusals, changes);
}

}  // namespace
}  // namespace armnn::test
