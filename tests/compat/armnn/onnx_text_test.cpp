// ONNX models in protobuf's text format.

#include <filesystem>
#include <fstream>

#include <armnnOnnxParser/IOnnxParser.hpp>
#include <unistd.h>

#include "expectations.hpp"

namespace armnn::test {
namespace {

/// `y = LeakyRelu(x + w)` with a slope of a half, where `weights` are the fields of `w`'s data.
std::string text_model(const std::string& weights) {
  return R"(ir_version: 7  # a comment with a " and a }
    opset_import < version: 0xd >
    graph: {
      node [{ input: ["x", 'w'], output: "s" "um"; op_type: "Add" },
            { input: "sum" output: "y" op_type: "LeakyRelu"
              attribute { name: "alpha" f: 5e-1f type: FLOAT } }]
      input { name: "x" type { tensor_type { elem_type: FLOAT shape { dim { dim_param: "n" } } } } }
      output { name: "y" type { tensor_type { elem_type: 1 } } }
      initializer { name: "w" dims: 2 data_type: 1 int64_data: [] )" +
         weights + " } }";
}

struct OnnxText : testing::Test {
  static Numbers run(const INetworkPtr& network) {
    return Loaded(*network, "CpuAcc").run({floats({2}, {1, 1})})[0].stored();
  }
  Numbers run_with(const std::string& weights) const {
    return run(parser->CreateNetworkFromString(text_model(weights), {{"x", {2}}}));
  }
  void expect_refusal(const std::string& text, const std::string& words) const {
    expect_error<ParseException>([&] { parser->CreateNetworkFromString(text); }, words);
  }

  armnnOnnxParser::IOnnxParserPtr parser = armnnOnnxParser::IOnnxParser::Create();
};

TEST_F(OnnxText, ReadsNumbersAndEscapedBytes) {
  EXPECT_EQ(run_with("float_data: 2 float_data: -5."), (Numbers{3, -2}));
  EXPECT_EQ(run_with("float_data: [.5, -inf]"), (Numbers{1.5, -INFINITY}));
  // 0x40200000 is 2.5, and 0xc10a0000 is -8.625.
  EXPECT_EQ(run_with(R"(raw_data: "\000\0 @\x00\x0\n\301")"), (Numbers{3.5, -3.8125}));
}

TEST_F(OnnxText, NeedsNoOperatorSet) {
  std::string text = text_model("float_data: [1, 2]");
  text.insert(text.find("opset_import"), "# ");
  EXPECT_EQ(run(parser->CreateNetworkFromString(text, {{"x", {2}}})), (Numbers{2, 3}));
}

TEST_F(OnnxText, ReadsAFile) {
  const std::string path = testing::TempDir() + "model" + std::to_string(getpid()) + ".prototxt";
  std::ofstream(path) << text_model("float_data: [1, 2]");
  EXPECT_EQ(run(parser->CreateNetworkFromTextFile(path.c_str(), {{"x", {2}}})), (Numbers{2, 3}));
  std::filesystem::remove(path);
  EXPECT_THROW(parser->CreateNetworkFromTextFile(path.c_str()), FileNotFoundException);
}

TEST_F(OnnxText, SaysWhereAndWhatTheFaultIs) {
  expect_refusal("graph {\n\n nodes {} }",
                 "line 3 of the model: GraphProto has no field \"nodes\"");
  expect_refusal("ir_version 3", "':' is missing");
  expect_refusal("ir_version: 3.5", "\"ir_version\" cannot be 3.5");
  expect_refusal("ir_version: -9223372036854775809", "cannot be -9223372036854775809");
  expect_refusal("graph { name: \"a\"", "'}' is missing");
  expect_refusal("graph { name: a }", "a string in quotes is missing");
  expect_refusal("domain: \"a\n\"", "a string is not closed");
  expect_refusal(R"(domain: "\400")", "stands for no byte");
  expect_refusal(text_model("float_data: one"), "\"float_data\" cannot be one");
  std::string deep = "graph {";
  for (int i = 0; i < 10000; ++i) deep += "node { attribute { g {";
  expect_refusal(deep, "nest more than 100 deep");
  EXPECT_THROW(parser->CreateNetworkFromString(""), InvalidArgumentException);
}

TEST_F(OnnxText, RefusesAModelThatIsCutShortAnywhere) {
  const std::string whole = text_model(R"(raw_data: "\000\0 @\x00\x0\n\301")");
  for (std::size_t size = 1; size < whole.size(); ++size)
    EXPECT_THROW(parser->CreateNetworkFromString(whole.substr(0, size)), ParseException) << size;
}

}  // namespace
}  // namespace armnn::test
