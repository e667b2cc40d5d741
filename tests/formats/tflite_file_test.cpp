#include <cstring>
#include <limits>

#include "formats/read.hpp"
#include "formats/tflite_model.hpp"
#include "support/interpret.hpp"
#include "support/tensors.hpp"

namespace junco::test {
namespace {

using enum schema::Builtin;
using Model = TfliteModel;

const TensorType pair = {DType::f32, {2}};
const Tensor addend = Tensor::of<float>({2}, {10, 20});

/// t2 = t0 + t1, where t1 is a constant in buffer 1.
Model addition() {
  Model model;
  model.add(ADD, {model.input(pair), model.constant(addend)}, pair);
  return model;
}

testing::AssertionResult adds(const ir::Graph& graph) {
  return same(interpret(graph, {Tensor::of<float>({2}, {1, 2})}).at(0),
              Tensor::of<float>({2}, {11, 22}));
}

/// Gives the input of `addition` this quantization.
void quantize(Model& model, std::vector<float> scales, std::vector<std::int64_t> zero_points,
              int axis = 0) {
  model.tensors[0] = {
      "t0", schema::TensorType::INT8, {1, 2}, {}, 0, std::move(scales), std::move(zero_points),
      axis};
}

struct Damage {
  const char* message;
  void (*apply)(Model&);
};

template <class E>
void expect_errors(List<Damage> cases) {
  for (const auto& [message, apply] : cases) {
    Model model = addition();
    apply(model);
    EXPECT_THAT([&] { model.read(); }, throws<E>(message));
  }
}

TEST(TfliteFile, TellsWhatItFoundInsteadOfAModel) {
  const std::pair<std::string_view, const char*> cases[] = {
      {"", "the file is empty"},
      {"abc", R"(found 3 bytes that start with "abc")"},
      {"abcd\x01xyz",
       R"(expected a TFLite or ONNX model, but found 8 bytes that start with "abcd\x01)"},
      {"abcdTFL3", "truncated or damaged"},
      {"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"},
      {"\n\n<!DOCTYPE html>", "web page"},
      {"PK\x03\x04....", "zip archive"},
  };
  for (const auto& entry : cases) {
    EXPECT_THAT(
        [&] {
          read_bytes({entry.first.begin(), entry.first.end()});
        },
        throws<InvalidModel>(entry.second));
  }
}

TEST(TfliteFile, RefusesWhatMakesNoSense) {
  expect_errors<InvalidModel>({
      {"subgraph 0 does not exist", [](Model& m) { m.has_subgraph = false; }},
      {"no outputs", [](Model& m) { m.outputs = {}; }},
      {"input: tensor 3 does not exist: the file has 3", [](Model& m) { m.inputs = {3}; }},
      {"output: tensor -1 does not exist", [](Model& m) { m.outputs = {-1}; }},
      {R"(operator 0 "t2" (ADD): tensor -2 does)", [](Model& m) { m.operators[0].inputs[1] = -2; }},
      {"tensor 9 does not exist", [](Model& m) { m.operators[0].outputs = {9}; }},
      {"operator code 1 does not exist", [](Model& m) { m.operators[0].code_index = 1; }},
      {R"("t1": buffer 2 does not exist)", [](Model& m) { m.tensors[1].buffer = 2; }},
      {"needs 8 bytes, but has 7", [](Model& m) { m.buffers[1].data.pop_back(); }},
      {"8 bytes at offset 9999",
       [](Model& m) {
         m.buffers[1] = {{}, 9999, 8};
       }},
      {"bytes at offset 8,",
       [](Model& m) {
         m.buffers[1] = {{}, 8, ~std::uint64_t{0}};
       }},
      {"extent -1 is negative", [](Model& m) { m.tensors[1].shape = {-1}; }},
      {"extent -2 is negative", [](Model& m) { m.tensors[0].signature = {-2}; }},
      {"too many elements", [](Model& m) { m.tensors[1].shape = Int32s(4, 1 << 30); }},
      {"too large", [](Model& m) { m.tensors[0].shape = Int32s(2, 1 << 30); }},
      {"at least 2 operands, but found 1", [](Model& m) { m.operators[0].inputs = {0}; }},
      {"at most 2 operands, but found 3",
       [](Model& m) {
         m.operators[0].inputs = {0, 0, 0};
       }},
      {"operand 1 is required", [](Model& m) { m.operators[0].inputs[1] = -1; }},
      {"results, but found 0", [](Model& m) { m.operators[0].outputs = {}; }},
      {R"("t2": it has no data, and is read)", [](Model& m) { m.operators[0].inputs[0] = 2; }},
      {R"(output: tensor "t2": it has no data)", [](Model& m) { m.operators = {}; }},
      {R"("t2": it is written twice)", [](Model& m) { m.operators.push_back(m.operators[0]); }},
      {R"("t0": it is written twice)", [](Model& m) { m.operators[0].outputs = {0}; }},
      {R"("t0": it is written twice)",
       [](Model& m) {
         m.inputs = {0, 0};
       }},
      {"a constant, but is written", [](Model& m) { m.operators[0].outputs = {1}; }},
      {"expected AddOptions, but found options MulOptions",
       [](Model& m) {
         m.operators[0].options = TFLITE_OPTIONS(MulOptions, schema::Activation::NONE);
       }},
      {"expected SoftmaxOptions, but found options NONE",
       [](Model& m) { m.add(SOFTMAX, {2}, pair, {schema::Options::SoftmaxOptions}); }},
      {"declares a result of int32[2]",
       [](Model& m) {
         m.add(SQUEEZE, {2}, {DType::i32, {2}});
       }},
      {"neither 0 nor 1",
       [](Model& m) {
         m.tensors[1] = {"b", schema::TensorType::BOOL, {8}, {}, 1};
       }},
      {"scale -1 is not", [](Model& m) { quantize(m, {-1}, {0}); }},
      {"zero point 128 does not fit", [](Model& m) { quantize(m, {1}, {128}); }},
      {"zero point 4294967296", [](Model& m) { quantize(m, {1}, {std::int64_t{1} << 32}); }},
      {"1 scales but 2 zero points",
       [](Model& m) {
         quantize(m, {1}, {0, 0});
       }},
      {"needs 2 scales, and has 3",
       [](Model& m) {
         quantize(m, {1, 1, 1}, {}, 1);
       }},
      {"axis 2 is outside",
       [](Model& m) {
         quantize(m, {1, 1}, {}, 2);
       }},
  });
}

TEST(TfliteFile, RefusesWhatItDoesNotImplement) {
  expect_errors<Unsupported>({
      {"found version 4", [](Model& m) { m.version = 4; }},
      {"type STRING", [](Model& m) { m.tensors[0].type = schema::TensorType::STRING; }},
      {"type number 99", [](Model& m) { m.tensors[1].type = schema::TensorType{99}; }},
      {"rank 9", [](Model& m) { m.tensors[0].shape = Int32s(9, 1); }},
      {"another file", [](Model& m) { m.tensors[1].external_buffer = 1; }},
      {"multi-axis",
       [](Model& m) {
         m.tensors[1] = {.name = "w",
                         .type = schema::TensorType::INT8,
                         .shape = {8},
                         .buffer = 1,
                         .details_type = 3};
       }},
      {"(number 9999)", [](Model& m) { m.codes[0].builtin = schema::Builtin{9999}; }},
  });
}

TEST(TfliteFile, ListsEveryBlockerInOneError) {
  Model model = addition();
  model.add(CUSTOM, model.outputs, pair);
  model.codes.back().custom_name = "FlexErf";
  model.add(RELU, model.outputs, pair);
  model.add(CUSTOM, model.outputs, pair);
  model.codes.back().custom_name = "Mine";
  model.add(SKIP_GRAM, model.outputs, pair);
  model.add(MUL, {6, 6}, pair, TFLITE_OPTIONS(MulOptions, schema::Activation::SIGN_BIT));
  EXPECT_THAT([&] { model.read(); }, testing::ThrowsMessage<Unsupported>(testing::StrEq(
                                         R"(the model cannot run:
  operator 1 "t3" (custom "FlexErf"): a Flex operator needs TensorFlow; convert the model with builtins only
  operator 3 "t5" (custom "Mine"): the custom operator is not known
  operator 4 "t6" (SKIP_GRAM): the operator is not implemented
  operator 5 "t7" (MUL): fused activation SIGN_BIT is not supported)")));
}

TEST(TfliteFile, TakesTheLargerOpcodeField) {
  for (const FileCode& code : {FileCode{ADD, 19}, FileCode{RELU, 0}, FileCode{RELU_0_TO_1, 127}}) {
    Model model = addition();
    model.add(RELU, {2}, pair);
    model.codes.back() = code;
    EXPECT_TRUE(model.read().nodes.back().op.as<Unary>());
  }
}

TEST(TfliteFile, NamesNodesAndPorts) {
  Model model = addition();
  model.tensors[0].name = "";
  model.outputs = {2, 2, 1};
  const ir::Graph graph = model.read();
  EXPECT_EQ(graph.nodes.at(0).name, "t2");
  EXPECT_EQ(graph.inputs.at(0).name, "tensor_0");
  EXPECT_EQ(graph.outputs.at(0).name, "t2");
  EXPECT_EQ(graph.outputs.at(1).name, "t2_1");
  EXPECT_TRUE(same(*graph.constant(graph.outputs.at(2).value), addend));
}

TEST(TfliteFile, ComputesShapesThatWereDeclaredCarelessly) {
  for (const Int32s& declared : {Int32s{}, Int32s{1}, Int32s{1, 1, 1, 1}, Int32s{1, 1, 2}}) {
    Model model = addition();
    model.tensors[2].shape = declared;
    const ir::Graph graph = model.read();
    EXPECT_EQ(graph.type(graph.outputs[0].value), pair);
  }
}

TEST(TfliteFile, ReadsTypesAsConvertersWriteThem) {
  const auto type_of = [](const FileTensor& tensor) {
    return Model{.tensors = {tensor}, .inputs = {0}, .outputs = {0}}.read().type(0);
  };
  using enum schema::TensorType;
  EXPECT_EQ(type_of({"x", FLOAT32, {1, 3}, {-1, 3}}).shape, (Shape{-1, 3}));
  EXPECT_FALSE(type_of({"x", FLOAT32, {2}, {}, 0, {0.5}, {3}}).quantization);
  EXPECT_FALSE(type_of({"x", UINT8, {2}, {}, 0, {0}, {0}}).quantization);
  EXPECT_FALSE(type_of({"x", UINT8, {2}, {}, 0, {}, {7}}).quantization);
  EXPECT_EQ(type_of({"x", INT8, {2}, {}, 0, {2}, {}, 3}).quantization, Quantization(2, 0));
  EXPECT_EQ(type_of({"x", INT32, {2}, {}, 0, {0, 2}, {5}, 3}).quantization,
            Quantization::per_axis(0, {std::numeric_limits<float>::min(), 2}, {5, 5}));
}

TEST(TfliteFile, SharesAlignedBuffersAndCopiesOthers) {
  for (const std::size_t offset : {1024, 1025}) {
    Model model = addition();
    model.buffers[1] = {{}, offset, addend.bytes()};
    Bytes bytes = model.bytes();
    bytes.resize(2048, 0xab);
    std::memcpy(&bytes[offset], addend.data(), addend.bytes());

    Tensor file = Tensor::of<std::uint8_t>({std::ssize(bytes)}, bytes);
    const ir::Graph graph = formats::read_model({file}).at(0);
    const void* stored = graph.constant(graph.nodes[0].inputs[1])->data();
    EXPECT_EQ(stored == &file.values<std::uint8_t>()[offset], offset % 4 == 0);
    file = {};
    EXPECT_TRUE(adds(graph));
  }
}

/// A chain that uses each family of converters.
Model network() {
  Random random(1);
  Model m;
  const auto activations = [](const Shape& shape) { return TensorType{DType::i8, shape, {2, 1}}; };
  const auto weights = [&](const Shape& shape, int axis) {
    return m.constant(
        random_tensor(random, {DType::i8, shape, Quantization::per_axis(axis, {1, 2})}));
  };
  const auto list = [&](List<int> v) { return m.constant(Tensor::of({std::ssize(v)}, v)); };
  int x = m.add(QUANTIZE, {m.input({DType::f32, {-1, 4, 4, 2}})}, activations({-1, 4, 4, 2}));
  x = m.add(PAD, {x, list({0, 0, 1, 1, 1, 1, 0, 0})}, activations({}));
  x = m.add(CONV_2D, {x, weights({2, 3, 3, 2}, 0), list({1, 2})}, activations({-1, 4, 4, 2}),
            TFLITE_OPTIONS(Conv2DOptions, schema::Padding::VALID, 1, 1, schema::Activation::RELU6));
  x = m.add(DEPTHWISE_CONV_2D, {x, weights({1, 3, 3, 2}, 3)}, activations({-1, 2, 2, 2}),
            TFLITE_OPTIONS(DepthwiseConv2DOptions, schema::Padding::SAME, 2, 2, 1));
  x = m.add(RESIZE_BILINEAR, {x, list({3, 3})}, activations({}));
  x = m.add(CONCATENATION, {x, x}, activations({}), TFLITE_OPTIONS(ConcatenationOptions, 1));
  x = m.add(MEAN, {x, list({1, 2})}, activations({-1, 2}));
  m.add(FULLY_CONNECTED, {x, weights({2, 2}, 0)}, activations({-1, 2}));
  return m;
}

bool is_accepted(const Bytes& bytes) {
  try {
    return !read_bytes(bytes).outputs.empty();
  } catch (const InvalidModel&) {
    return false;
  } catch (const Unsupported&) {
    return false;
  }
}

TEST(TfliteFile, EveryTruncationIsRefused) {
  const Bytes whole = network().bytes();
  ASSERT_TRUE(is_accepted(whole));
  constexpr std::ptrdiff_t padding = 4;  // the file may end in bytes that only align it
  for (auto end = whole.begin(); end < whole.end() - padding; ++end) {
    EXPECT_FALSE(is_accepted({whole.begin(), end})) << end - whole.begin() << " bytes";
  }
}

TEST(TfliteFile, CorruptionEndsInAGraphOrAnError) {
  const Bytes whole = network().bytes();
  Random random(2);
  constexpr int trials = 5000;
  int accepted = 0;
  for (int trial = 0; trial < trials; ++trial) {
    Bytes bytes = whole;
    for (auto changes = pick(random, 1, 3); changes > 0; --changes) {
      const auto any = static_cast<int>(pick(random, 0, 255));
      bytes[pick(random, 0, std::ssize(bytes) - 1)] = pick(random, {0, 1, 0x7f, 0x80, 0xff, any});
    }
    accepted += is_accepted(bytes) ? 1 : 0;
  }
  EXPECT_GT(accepted, 0);
  EXPECT_LT(accepted, trials);
}

}  // namespace
}  // namespace junco::test
