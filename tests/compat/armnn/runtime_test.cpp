#include <fstream>
#include <future>
#include <iterator>
#include <sstream>

#include <armnnOnnxParser/IOnnxParser.hpp>
#include <armnnTfLiteParser/ITfLiteParser.hpp>
#include <unistd.h>

#include "expectations.hpp"
#include "junco/junco.hpp"

namespace armnn::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// `y = abs(x)`, with the binding ids 0.
struct Runtime : testing::Test {
  InputTensors inputs(const void* memory) const { return {{0, ConstTensor(info, memory)}}; }
  OutputTensors outputs(void* memory) const { return {{0, Tensor(info, memory)}}; }
  Status enqueue(const InputTensors& in, const OutputTensors& out) {
    return runtime.EnqueueWorkload(loaded.id, in, out);
  }

  TensorInfo info = float_info({2});
  INetworkPtr network = network_around(ADD(Abs, "magnitude"), {info}, {info});
  Loaded loaded{*network, "CpuAcc"};
  IRuntime& runtime = *loaded.runtime;
  float x[2] = {3, -4};
  float y[2] = {};
  alignas(float) char bytes[1 + sizeof(x)] = {};
  void* misaligned = bytes + 1;
};

TEST_F(Runtime, RefusesTensorsThatDoNotSuitTheBindings) {
  const auto expect_refusal = [&](const InputTensors& in, const OutputTensors& out,
                                  const char* words) {
    expect_error<InvalidArgumentException>([&] { enqueue(in, out); }, words);
  };
  expect_refusal({{7, ConstTensor(info, x)}}, outputs(y), "no input with the binding id 7");
  expect_refusal({}, outputs(y), "input 0 must be given once");
  expect_refusal(inputs(x), {outputs(y)[0], outputs(y)[0]},
                 "output 0 must be given once, and is given 2 times");
  expect_refusal(inputs(x), {{0, Tensor(float_info({1}), y)}},
                 "output 0: the network has the shape [2], but the tensor has [1]");
  expect_refusal({{0, ConstTensor({{2}, DataType::Signed32}, x)}}, outputs(y),
                 "has Float32, but the tensor has Signed32");
  expect_error<NullPointerException>([&] { enqueue(inputs(nullptr), outputs(y)); }, "input 0");
  EXPECT_THAT(y, ElementsAre(0, 0));
  EXPECT_EQ(enqueue({{0, ConstTensor(float_info({1, 2}), x)}}, outputs(x)), Status::Success);
  EXPECT_THAT(x, ElementsAre(3, 4));
}

TEST_F(Runtime, RefusesAnUnknownNetwork) {
  const auto memory = runtime.CreateWorkingMemHandle(loaded.id);
  EXPECT_EQ(runtime.UnloadNetwork(loaded.id), Status::Success);
  EXPECT_EQ(runtime.UnloadNetwork(loaded.id), Status::Failure);
  EXPECT_EQ(enqueue(inputs(x), outputs(y)), Status::Failure);
  EXPECT_EQ(runtime.Execute(*memory, inputs(x), outputs(y)), Status::Failure);
  EXPECT_EQ(runtime.GetProfiler(loaded.id), nullptr);
  expect_error<InvalidArgumentException>([&] { runtime.GetInputTensorInfo(loaded.id, 0); },
                                         "no network is loaded with the id 0");
  std::string error;
  EXPECT_EQ(runtime.LoadNetwork(loaded.id, {nullptr, nullptr}, error), Status::Failure);
  EXPECT_THAT(error, HasSubstr("null"));
}

TEST_F(Runtime, CopiesMisalignedMemoryUnlessItIsToBeImported) {
  std::memcpy(misaligned, x, sizeof(x));
  EXPECT_EQ(enqueue(inputs(misaligned), outputs(misaligned)), Status::Success);
  std::memcpy(y, misaligned, sizeof(y));
  EXPECT_THAT(y, ElementsAre(3, 4));

  std::string error;
  runtime.LoadNetwork(loaded.id, Optimize(*network, {"CpuAcc"}, runtime.GetDeviceSpec()), error,
                      {false, MemorySource::Malloc, MemorySource::Malloc});
  EXPECT_EQ(enqueue(inputs(x), outputs(y)), Status::Success);
  EXPECT_THROW(enqueue(inputs(misaligned), outputs(y)), MemoryImportException);
  EXPECT_THROW(enqueue(inputs(x), outputs(misaligned)), MemoryImportException);
  EXPECT_THAT(runtime.ImportInputs(loaded.id, inputs(misaligned)), testing::IsEmpty());
  runtime.LoadNetwork(loaded.id, Optimize(*network, {"CpuRef"}, runtime.GetDeviceSpec()), error,
                      {false, MemorySource::Malloc, MemorySource::Malloc});
  EXPECT_THROW(enqueue(inputs(x), outputs(misaligned)), MemoryExportException);
}

TEST_F(Runtime, RunsOnImportedMemory) {
  const auto in = runtime.ImportInputs(loaded.id, inputs(x), MemorySource::Malloc);
  const auto out = runtime.ImportOutputs(loaded.id, outputs(y), MemorySource::Malloc);
  x[0] = -9;
  EXPECT_EQ(runtime.EnqueueWorkload(loaded.id, {}, {}, in, out), Status::Success);
  EXPECT_THAT(y, ElementsAre(9, 4));
  EXPECT_EQ(runtime.EnqueueWorkload(loaded.id, inputs(x), outputs(y), in, out), Status::Success);
  runtime.ClearImportedInputs(loaded.id, in);
  expect_error<InvalidArgumentException>(
      [&] { runtime.EnqueueWorkload(loaded.id, {}, {}, in, out); }, "no input is imported");
}

TEST_F(Runtime, GivesNoIdForMemoryThatCannotBeImported) {
  std::memcpy(misaligned, x, sizeof(x));
  const auto in = runtime.ImportInputs(loaded.id, inputs(misaligned), MemorySource::Malloc);
  const auto out = runtime.ImportOutputs(loaded.id, outputs(y), MemorySource::DmaBuf);
  EXPECT_THAT(in, testing::IsEmpty());
  EXPECT_THAT(out, testing::IsEmpty());
  runtime.EnqueueWorkload(loaded.id, inputs(misaligned), outputs(y), in, out);
  EXPECT_THAT(y, ElementsAre(std::abs(x[0]), std::abs(x[1])));
}

TEST_F(Runtime, GivesAnImportItsBindingIdUnlessOtherMemoryHasThat) {
  float other[2] = {-7, 8};
  EXPECT_THAT(runtime.ImportInputs(loaded.id, inputs(x)), ElementsAre(0));
  EXPECT_THAT(runtime.ImportInputs(loaded.id, inputs(x)), ElementsAre(0));
  runtime.EnqueueWorkload(loaded.id, {}, outputs(y),
                          runtime.ImportInputs(loaded.id, inputs(other)));
  EXPECT_THAT(y, ElementsAre(7, 8));
  runtime.EnqueueWorkload(loaded.id, {}, outputs(y), {0});
  EXPECT_THAT(y, ElementsAre(std::abs(x[0]), std::abs(x[1])));
}

TEST_F(Runtime, ExecutesOnManyThreadsAtOnce) {
  const auto count_mistakes = [&](float first, bool has_handle) {
    const auto memory = runtime.CreateWorkingMemHandle(loaded.id);
    int mistakes = 0;
    for (int turn = 0; turn < 300; ++turn) {
      const float in[2] = {-first, static_cast<float>(turn)};
      float out[2] = {};
      has_handle ? runtime.Execute(*memory, inputs(in), outputs(out))
                 : enqueue(inputs(in), outputs(out));
      mistakes += out[0] != first || out[1] != in[1] ? 1 : 0;
    }
    return mistakes;
  };
  std::vector<std::future<int>> threads;
  for (const int i : {0, 1, 2, 3})
    threads.push_back(std::async(std::launch::async, count_mistakes, i, i < 2));
  for (std::future<int>& thread : threads) EXPECT_EQ(thread.get(), 0);

  const Loaded other(*network, "CpuAcc");
  EXPECT_THROW(
      other.runtime->Execute(*runtime.CreateWorkingMemHandle(loaded.id), inputs(x), outputs(y)),
      InvalidArgumentException);
}

TEST_F(Runtime, ProfilesOnlyWhileThatIsEnabled) {
  const auto profiler = runtime.GetProfiler(loaded.id);
  enqueue(inputs(x), outputs(y));
  profiler->EnableProfiling(true);
  x[0] = -7;
  enqueue(inputs(x), outputs(y));
  enqueue(inputs(x), outputs(y));
  EXPECT_THAT(y, ElementsAre(7, 4));
  std::ostringstream table;
  profiler->AnalyzeEventsAndWriteResults(table);
  EXPECT_THAT(table.str(), HasSubstr(" 2  EnqueueWorkload\n"));
  EXPECT_THAT(table.str(), testing::ContainsRegex(" 2  CpuAcc .*magnitude"));
}

TEST_F(Runtime, ShowsEachLayersResultsToTheDebugCallback) {
  const Loaded debugged(*network, "CpuAcc", OptimizerOptions(false, true));
  testing::internal::CaptureStdout();
  EXPECT_THAT(debugged.run({floats({2}, {3, -4})})[0].stored(), ElementsAre(3, 4));
  EXPECT_THAT(
      testing::internal::GetCapturedStdout(),
      HasSubstr(
          R"("layerName":"magnitude","outputSlot":0,"shape":[2],"min":3,"max":4,"data":[3,4])"));

  std::vector<float> seen;
  debugged.runtime->RegisterDebugCallback(
      debugged.id, [&](LayerGuid, unsigned int, ITensorHandle* tensor) {
        EXPECT_EQ(tensor->GetShape(), TensorShape({2}));
        EXPECT_EQ(tensor->GetStrides(), TensorShape({4}));
        seen.push_back(static_cast<const float*>(tensor->Map())[1]);
      });
  debugged.run({floats({2}, {3, -4})});
  EXPECT_THAT(seen, ElementsAre(-4, 4));
}

TEST(Debugging, WritesValidJsonForAnyNameAndNumber) {
  const INetworkPtr network = INetwork::Create();
  IConnectableLayer* input = network->AddInputLayer(0);
  IConnectableLayer* layer = network->AddFloorLayer("a\"\n\xff");
  input->GetOutputSlot(0).SetTensorInfo(float_info({2}));
  input->GetOutputSlot(0).Connect(layer->GetInputSlot(0));
  layer->GetOutputSlot(0).SetTensorInfo(float_info({2}));
  layer->GetOutputSlot(0).Connect(network->AddOutputLayer(0)->GetInputSlot(0));
  const Loaded debugged(*network, "CpuAcc", OptimizerOptions(false, true));
  testing::internal::CaptureStdout();
  debugged.run({floats({2}, {1e30F, -std::numeric_limits<float>::infinity()})});
  const std::string printed = testing::internal::GetCapturedStdout();
  EXPECT_THAT(printed, HasSubstr("\"layerName\":\"a\\\"\\n\xef\xbf\xbd\""));
  EXPECT_THAT(printed, HasSubstr(R"("data":[1e+30,"-inf"])"));
}

TEST(Outputs, MayBeAnInputAndMayShareASlot) {
  const INetworkPtr network = INetwork::Create();
  IOutputSlot& input = network->AddInputLayer(0)->GetOutputSlot(0);
  input.SetTensorInfo(float_info({1}));
  for (const int id : {1, 0}) input.Connect(network->AddOutputLayer(id)->GetInputSlot(0));
  const std::vector<Data> results = Loaded(*network, "CpuAcc").run({floats({1}, {5})}, 2);
  EXPECT_THAT(results[0].stored(), ElementsAre(5));
  EXPECT_THAT(results[1].stored(), ElementsAre(5));
}

std::vector<std::uint8_t> bytes_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST(TfLiteParser, GivesTheNativeResult) {
  const auto parser = armnnTfLiteParser::ITfLiteParser::Create();
  EXPECT_EQ(parser->GetSubgraphCount(), 0);
  const INetworkPtr from_file = parser->CreateNetworkFromBinaryFile(JUNCO_DEMO_MODEL);
  const INetworkPtr from_bytes = parser->CreateNetworkFromBinary(bytes_of(JUNCO_DEMO_MODEL));
  const auto [id, info] =
      parser->GetNetworkInputBindingInfo(0, parser->GetSubgraphInputTensorNames(0).at(0));
  EXPECT_EQ(id, 0);
  const Data image = noise(info, 1, 0, 0.9);

  const junco::Model model = junco::Model::load(JUNCO_DEMO_MODEL);
  junco::TensorType type = model.inputs()[0].type;
  type.shape = model.inputs()[0].default_shape.value();
  const junco::Tensor native =
      junco::Session(model).run({junco::Tensor::view(type, image.bytes.data())})[0];
  for (const INetwork* network : {from_file.get(), from_bytes.get()}) {
    const Data result = Loaded(*network, "CpuAcc").run({image})[0];
    EXPECT_EQ(result.info.GetQuantizationScale(), native.quantization().scale());
    EXPECT_THAT(result.bytes, testing::ElementsAreArray(
                                  static_cast<const std::uint8_t*>(native.data()), native.bytes()));
  }
  EXPECT_THROW(from_file->AddFloorLayer(), UnimplementedException);
  expect_error<ParseException>([&] { parser->GetNetworkOutputBindingInfo(0, "nothing"); },
                               "no output named \"nothing\"");
  expect_error<ParseException>([&] { parser->GetSubgraphInputTensorNames(1); }, "only subgraph 0");
  expect_error<FileNotFoundException>(
      [&] { parser->CreateNetworkFromBinaryFile("missing.tflite"); }, "missing.tflite");
  EXPECT_THROW(parser->CreateNetworkFromBinary({1, 2, 3}), ParseException);
}

std::vector<std::uint8_t> bytes_of(const junco::Graph& graph) {
  const std::string path =
      testing::TempDir() + "junco_open_shapes_" + std::to_string(getpid()) + ".onnx";
  graph.save(path);
  std::vector<std::uint8_t> model = bytes_of(path);
  std::filesystem::remove(path);
  return model;
}

TEST(OnnxParser, FixesTheShapesOfAModelThatRefusesZeros) {
  junco::Graph graph;
  const junco::Value x = graph.input("x", {junco::DType::f32, {junco::Shape::unknown}});
  const junco::Value step = graph.input("step", {junco::DType::i64, {1}});
  graph.output("y", graph.add(junco::Slice{.begin = {0}, .end = {9}}, {x, {}, {}, step}));
  const auto parser = armnnOnnxParser::IOnnxParser::Create();
  parser->CreateNetworkFromBinary(bytes_of(graph), {{"x", {5}}});
  EXPECT_EQ(parser->GetNetworkOutputBindingInfo("y").second.GetShape(), TensorShape({5}));
}

TEST(OnnxParser, FixesOpenShapesOrLeavesThemToEachRun) {
  junco::Graph graph;
  const junco::Value x = graph.input("x", {junco::DType::f32, {junco::Shape::unknown, 2}});
  graph.output("sums", graph.add(junco::Reduce{.axes = {1}}, {x}));
  graph.output("places", graph.add(junco::NonZero{}, {x}));
  const std::vector<std::uint8_t> model = bytes_of(graph);

  const auto parser = armnnOnnxParser::IOnnxParser::Create();
  parser->CreateNetworkFromBinary(model, {{"x", {5, 2}}});
  EXPECT_EQ(parser->GetNetworkOutputBindingInfo("sums").second.GetShape(), TensorShape({5}));
  EXPECT_FALSE(
      parser->GetNetworkOutputBindingInfo("places").second.GetShape().AreAllDimensionsSpecified());
  expect_error<ParseException>(
      [&] {
        parser->CreateNetworkFromBinary(model, {{"x", {5, 3}}});
      },
      "is [?,2], so it cannot be [5,3]");
  expect_error<ParseException>(
      [&] {
        parser->CreateNetworkFromBinary(model, {{"y", {5, 2}}});
      },
      "no input named \"y\"");

  const Loaded loaded(*parser->CreateNetworkFromBinary(model), "CpuAcc");
  const Data rows = floats({2, 2}, {0, 3, 0, 0});
  float sums[2] = {};
  std::int64_t places[2] = {};
  const auto run = [&](unsigned int count) {
    loaded.runtime->EnqueueWorkload(loaded.id, {{0, rows}},
                                    {{0, Tensor(float_info({count}), sums)},
                                     {1, Tensor({{1, 2}, DataType::Signed64}, places)}});
  };
  EXPECT_THROW(run(1), InvalidArgumentException);
  run(2);
  EXPECT_THAT(sums, ElementsAre(3, 0));
  EXPECT_THAT(places, ElementsAre(0, 1));
}

}  // namespace
}  // namespace armnn::test
