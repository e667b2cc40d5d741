// TFLite files that break the format's rules, and that Arm NN's parser takes.

#include <filesystem>
#include <fstream>

#include <armnnTfLiteParser/ITfLiteParser.hpp>
#include <unistd.h>

#include "expectations.hpp"
#include "formats/tflite/file/schema_generated.h"

namespace armnn::test {
namespace {

namespace schema = junco::formats::tflite::schema;
using Indices = std::vector<std::int32_t>;
using schema::Builtin;
using schema::TensorType;

/// Builds a file with one subgraph, whose tensors are named by their indices.
struct OddFile : testing::Test {
  struct Spec {
    Indices shape;
    TensorType type = TensorType::FLOAT32;
    std::uint32_t buffer = 0;
    Indices signature = {};
    std::vector<float> scales = {};
    std::vector<std::int64_t> zero_points = {};
  };

  int tensor(const Spec& spec) {
    const auto quantization =
        schema::CreateQuantizationDirect(builder, &spec.scales, &spec.zero_points);
    const std::string name = std::to_string(tensors.size());
    tensors.push_back(schema::CreateTensorDirect(builder, &spec.shape, spec.type, spec.buffer,
                                                 name.c_str(), quantization, false, {},
                                                 &spec.signature));
    return static_cast<int>(tensors.size()) - 1;
  }

  std::uint32_t buffer(const Data& data) {
    buffers.push_back(data.bytes);
    return static_cast<std::uint32_t>(buffers.size()) - 1;
  }

  template <class Options = schema::AddOptions>
  void add(Builtin builtin, const Indices& inputs, const Indices& outputs,
           flatbuffers::Offset<Options> options = {}) {
    const auto kind =
        options.IsNull() ? schema::Options::NONE : schema::OptionsTraits<Options>::enum_value;
    operators.push_back(schema::CreateOperatorDirect(builder,
                                                     static_cast<std::uint32_t>(codes.size()),
                                                     &inputs, &outputs, kind, options.Union()));
    codes.push_back(schema::CreateOperatorCode(builder, 0, {}, 1, builtin));
  }

  std::vector<std::uint8_t> finish(const Indices& inputs, const Indices& outputs) {
    const std::vector subgraphs = {
        schema::CreateSubgraphDirect(builder, &tensors, &inputs, &outputs, &operators)};
    std::vector<flatbuffers::Offset<schema::Buffer>> tables(buffers.size());
    for (std::size_t i = 0; i < tables.size(); ++i)
      tables[i] = schema::CreateBufferDirect(builder, &buffers[i]);
    schema::FinishModelBuffer(
        builder, schema::CreateModelDirect(builder, 3, &codes, &subgraphs, "", &tables));
    return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
  }

  /// The last output.
  Data run(const Indices& inputs, const Indices& outputs, const std::vector<Data>& values) {
    const INetworkPtr network = parser->CreateNetworkFromBinary(finish(inputs, outputs));
    return Loaded(*network, "CpuAcc").run(values, static_cast<int>(outputs.size())).back();
  }

  flatbuffers::FlatBufferBuilder builder;
  std::vector<flatbuffers::Offset<schema::Tensor>> tensors;
  std::vector<flatbuffers::Offset<schema::OperatorCode>> codes;
  std::vector<flatbuffers::Offset<schema::Operator>> operators;
  std::vector<std::vector<std::uint8_t>> buffers = {{}};
  armnnTfLiteParser::ITfLiteParserPtr parser = armnnTfLiteParser::ITfLiteParser::Create();
};

TEST_F(OddFile, MayLackBuffersAndKeepAConstantInTheFirst) {
  buffers[0] = floats({2}, {10, 20}).bytes;
  add(Builtin::SUB, {0, 1}, {2});
  for (const std::uint32_t place : {0, 0, 9}) tensor({.shape = {2}, .buffer = place});
  EXPECT_EQ(run({0}, {2}, {floats({2}, {1, 2})}).stored(), (Numbers{-9, -18}));
}

TEST_F(OddFile, IsRefusedIfAConstantLacksItsBuffer) {
  add(Builtin::SUB, {0, 1}, {2});
  for (const std::uint32_t place : {0, 9, 0}) tensor({.shape = {2}, .buffer = place});
  expect_error<ParseException>([&] { run({0}, {2}, {}); }, "tensor \"1\": it has no data");
}

TEST_F(OddFile, MayListItsOperatorsInAnyOrderAndComeFromDisk) {
  for (int i = 0; i < 4; ++i) tensor({{2}});
  add(Builtin::SUB, {2, 1}, {3});
  add(Builtin::SQUARE, {1}, {2});
  add(Builtin::NEG, {0}, {1});
  const std::vector<std::uint8_t> bytes = finish({0}, {3});
  const std::string path = testing::TempDir() + "unordered" + std::to_string(getpid()) + ".tflite";
  std::ofstream(path, std::ios::binary) << std::string(bytes.begin(), bytes.end());
  const Loaded loaded(*parser->CreateNetworkFromBinaryFile(path.c_str()), "CpuAcc");
  std::filesystem::remove(path);
  EXPECT_EQ(loaded.run({floats({2}, {2, 3})})[0].stored(), (Numbers{6, 12}));
  expect_error<InvalidArgumentException>(
      [&] { parser->CreateNetworkFromBinaryFile(testing::TempDir().c_str()); },
      "not a regular file");
}

TEST_F(OddFile, IsRefusedWithACycle) {
  for (int i = 0; i < 3; ++i) tensor({{2}});
  add(Builtin::SUB, {0, 2}, {1});
  add(Builtin::NEG, {1}, {2});
  expect_error<ParseException>([&] { run({0}, {2}, {}); }, "read before it is written");
}

TEST_F(OddFile, MayHaveTooFewZeroPoints) {
  const std::uint32_t data = buffer({{{3}, DataType::QSymmS8}, {4, 4, 4}});
  add(Builtin::DEQUANTIZE, {tensor({{3}, TensorType::INT8, data, {}, {1, 2, 3}, {0, 0}})}, {1});
  EXPECT_EQ(run({}, {tensor({{3}})}, {}).stored(), (Numbers{4, 8, 12}));
}

TEST_F(OddFile, MayMisstateADepthMultiplier) {
  const int x = tensor({.shape = {1, 1, 1, 2}, .signature = {-1, -1, -1, -1}});
  const int w = tensor({.shape = {1, 1, 1, 4}, .buffer = buffer(floats({4}, {1, 2, 3, 4}))});
  const int y = tensor({{1, 1, 1, 4}});
  add(Builtin::DEPTHWISE_CONV_2D, {x, w}, {y},
      schema::CreateDepthwiseConv2DOptions(builder, schema::Padding::VALID, 1, 1, 1));
  EXPECT_EQ(run({x}, {y}, {floats({1, 1, 1, 2}, {1, 10})}).stored(), (Numbers{1, 2, 30, 40}));
}

TEST_F(OddFile, MayLeaveTheShapeOfWeightsOpenAndDeclareAnotherRank) {
  const int x = tensor({{1, 2, 1}});
  const int w = tensor({.shape = {1, 2}, .signature = {-1, -1}});
  const int y = tensor({{1, 1, 1, 1}});
  add(Builtin::FULLY_CONNECTED, {x, w, -1}, {y});
  const Data result = run({x, w}, {y}, {floats({1, 2, 1}, {1, 2}), floats({1, 2}, {3, 4})});
  EXPECT_EQ(result.stored(), Numbers{11});
  EXPECT_EQ(result.info.GetShape(), TensorShape({1, 1, 1, 1}));
}

TEST_F(OddFile, GivesItsDeclaredShapeWhereAnInputsValuesDecide) {
  add(Builtin::BROADCAST_TO, {tensor({{1}}), tensor({{2}, TensorType::INT32})}, {2});
  EXPECT_EQ(run({0, 1}, {tensor({{1, 3}})}, {floats({1}, {7}), ints({2}, {1, 3})}).stored(),
            (Numbers{7, 7, 7}));
}

TEST_F(OddFile, ReducesOverAllAxesForNoneOnlyIfTheResultSaysSo) {
  const int x = tensor({{2}});
  const int none = tensor({{0}, TensorType::INT32});
  const int same = tensor({{2}});
  const int one = tensor({{1}});
  add(Builtin::MEAN, {x, none}, {same});
  add(Builtin::MEAN, {same, none}, {one});
  EXPECT_EQ(run({x}, {same, one}, {floats({2}, {1, 4})}).stored(), Numbers{2.5});
  EXPECT_EQ(parser->GetNetworkOutputBindingInfo(0, "2").second.GetShape(), TensorShape({2}));
}

TEST_F(OddFile, MayLeaveOutAPaddingsValue) {
  const int pads = tensor({{1, 2}, TensorType::INT32, buffer(ints({2}, {1, 0}))});
  const int x = tensor({{1}});
  const int y = tensor({{2}});
  add(Builtin::PADV2, {x, pads, tensor({})}, {y});
  EXPECT_EQ(run({x}, {y}, {floats({1}, {5})}).stored(), (Numbers{0, 5}));
}

TEST_F(OddFile, MaySqueezeAWideAxisAndUnpackWithoutACount) {
  for (const Indices& shape : {Indices{1, 2, 1}, {2, 1}, {1}, {1}}) tensor({shape});
  const Indices axes = {0, 1};
  add(Builtin::SQUEEZE, {0}, {1}, schema::CreateSqueezeOptionsDirect(builder, &axes));
  add(Builtin::UNPACK, {1}, {2, 3}, schema::CreateUnpackOptions(builder));
  EXPECT_EQ(run({0}, {2, 3}, {floats({1, 2, 1}, {5, 6})}).stored(), Numbers{6});
}

TEST_F(OddFile, MayGiveATransposedConvolutionsShapeInBytes) {
  const int shape =
      tensor({{4}, TensorType::UINT8, buffer({{{4}, DataType::QAsymmU8}, {1, 1, 2, 1}})});
  const int w = tensor({.shape = {1, 1, 2, 1}, .buffer = buffer(floats({2}, {2, 3}))});
  const int x = tensor({{1, 1, 1, 1}});
  const int y = tensor({{1, 1, 2, 1}});
  add(Builtin::TRANSPOSE_CONV, {shape, w, x}, {y},
      schema::CreateTransposeConvOptions(builder, schema::Padding::VALID, 1, 1));
  EXPECT_EQ(run({x}, {y}, {floats({1, 1, 1, 1}, {5})}).stored(), (Numbers{10, 15}));
}

TEST_F(OddFile, HasSymmetricBytesWithoutAZeroPoint) {
  tensor({{1}});
  tensor({.shape = {1}, .type = TensorType::INT8, .scales = {0.5}});
  add(Builtin::QUANTIZE, {0}, {1});
  const Data result = run({0}, {1}, {floats({1}, {-3})});
  EXPECT_EQ(result.stored(), Numbers{-6});
  EXPECT_EQ(result.info.GetDataType(), DataType::QSymmS8);
}

TEST_F(OddFile, LoadsOrIsRefusedWhicheverByteIsDamaged) {
  buffers[0] = ints({2}, {1, 0}).bytes;
  tensor({{1, 2}, TensorType::INT32});
  for (const Indices& shape : {Indices{1}, {}, {2}, {}, {}}) tensor({.shape = shape, .buffer = 7});
  add(Builtin::UNPACK, {3}, {4, 5}, schema::CreateUnpackOptions(builder));
  add(Builtin::PADV2, {1, 0, 2}, {3});
  const std::vector<std::uint8_t> whole = finish({1}, {4, 5});
  parser->CreateNetworkFromBinary(whole);
  std::size_t refusals = 0;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    std::vector<std::uint8_t> damaged = whole;
    damaged[i] ^= 0x84;
    try {
      parser->CreateNetworkFromBinary(damaged);
    } catch (const ParseException&) {
      ++refusals;
    }
  }
  EXPECT_GT(refusals, whole.size() / 4);
}

}  // namespace
}  // namespace armnn::test
