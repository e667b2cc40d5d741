#include <cmath>

#include "formats/tflite_model.hpp"
#include "support/interpret.hpp"
#include "support/tensors.hpp"

namespace junco::test {
namespace {

using enum schema::Builtin;
constexpr auto same_padding = schema::Padding::SAME;
constexpr auto valid_padding = schema::Padding::VALID;
using Fused = schema::Activation;

Tensor f32(const Shape& shape, List<float> values) { return Tensor::of(shape, values); }
Tensor i32(const Shape& shape, List<std::int32_t> values) { return Tensor::of(shape, values); }
Tensor i8(const Shape& shape, List<std::int8_t> values, const Quantization& quantization) {
  return Tensor::of(shape, values, quantization);
}

enum class Operands { constant, given, unknown_batch };

/// One operator. Its first operand is the model's input, and `Tensor()` is one that is left out.
struct Case {
  schema::Builtin builtin;
  std::vector<Tensor> operands;
  Tensor result;
  FileOptions options = {};

  Tensor run(Operands mode) const {
    TfliteModel model;
    Int32s indices;
    std::vector<Tensor> inputs;
    for (const Tensor& operand : operands) {
      if (!operand) {
        indices.push_back(-1);
      } else if (inputs.empty() || mode == Operands::given) {
        TensorType type = operand.type();
        if (mode == Operands::unknown_batch) type.shape[0] = Shape::unknown;
        indices.push_back(model.input(type));
        inputs.push_back(operand);
      } else {
        indices.push_back(model.constant(operand));
      }
    }
    model.add(builtin, indices, result.type(), options);
    return interpret(model.read(), inputs).at(0);
  }
};

#define EXPECT_CONVERTS(...)                                                             \
  for (Operands mode : {Operands::constant, Operands::given, Operands::unknown_batch}) { \
    const Case c{__VA_ARGS__};                                                           \
    EXPECT_TRUE(same(c.run(mode), c.result, 1e-6)) << "mode " << static_cast<int>(mode); \
  }

#define EXPECT_REFUSES(Error, text, ...) \
  EXPECT_THAT(([&] { Case{__VA_ARGS__}.run(Operands::constant); }), throws<Error>(text))

const Tensor ramp = f32({4}, {-2, -0.5, 3, 7});
const Tensor matrix = f32({2, 3}, {1, 2, 3, 4, 5, 6});
const Tensor image = f32({1, 3, 3, 1}, {1, 2, 3, 4, 5, 6, 7, 8, 9});
const Tensor ones = f32({1, 2, 2, 1}, {1, 1, 1, 1});

TEST(TfliteOperators, Activations) {
  EXPECT_CONVERTS(RELU, {ramp}, f32({4}, {0, 0, 3, 7}));
  EXPECT_CONVERTS(RELU6, {ramp}, f32({4}, {0, 0, 3, 6}));
  EXPECT_CONVERTS(RELU_N1_TO_1, {ramp}, f32({4}, {-1, -0.5, 1, 1}));
  EXPECT_CONVERTS(RELU_0_TO_1, {ramp}, f32({4}, {0, 0, 1, 1}));
  EXPECT_CONVERTS(LEAKY_RELU, {ramp}, f32({4}, {-1, -0.25, 3, 7}),
                  TFLITE_OPTIONS(LeakyReluOptions, 0.5));
  EXPECT_CONVERTS(HARD_SWISH, {f32({3}, {-4, 1.5, 4})}, f32({3}, {0, 1.125, 4}));
  EXPECT_CONVERTS(TANH, {f32({1}, {1})}, f32({1}, {std::tanh(1.F)}));
  EXPECT_CONVERTS(LOGISTIC, {i8({2}, {0, 100}, {1, 0})}, i8({2}, {0, 127}, {1.F / 256, -128}));
  EXPECT_CONVERTS(PRELU, {ramp, f32({1}, {2})}, f32({4}, {-4, -1, 3, 7}));
  EXPECT_CONVERTS(SOFTMAX, {f32({1, 2}, {0, 1})}, f32({1, 2}, {0.25, 0.75}),
                  TFLITE_OPTIONS(SoftmaxOptions, std::log(3.F)));
}

TEST(TfliteOperators, Arithmetic) {
  const Tensor one = f32({}, {1});
  EXPECT_CONVERTS(ADD, {matrix, f32({2, 1}, {10, 20})}, f32({2, 3}, {11, 12, 13, 24, 25, 26}));
  EXPECT_CONVERTS(ADD, {ramp, one}, f32({4}, {0, 0.5, 4, 6}),
                  TFLITE_OPTIONS(AddOptions, Fused::RELU6));
  EXPECT_CONVERTS(SUB, {ramp, one}, f32({4}, {0, 0, 2, 6}),
                  TFLITE_OPTIONS(SubOptions, Fused::RELU));
  EXPECT_CONVERTS(MUL, {f32({1}, {0.5}), one}, f32({1}, {std::tanh(0.5F)}),
                  TFLITE_OPTIONS(MulOptions, Fused::TANH));
  EXPECT_CONVERTS(MUL, {i32({3}, {-3, 0, 3}), i32({}, {2})}, i32({3}, {-1, 0, 1}),
                  TFLITE_OPTIONS(MulOptions, Fused::RELU_N1_TO_1));
  EXPECT_CONVERTS(ADD, {i32({2}, {-3, 1 << 30}), i32({}, {1})}, i32({2}, {0, (1 << 30) + 1}),
                  TFLITE_OPTIONS(AddOptions, Fused::RELU));
  EXPECT_CONVERTS(ADD, {i8({1}, {5}, {1, 1}), i8({1}, {3}, {2, 0})}, i8({1}, {17}, {0.5, -3}));
  EXPECT_CONVERTS(MAXIMUM, {ramp, one}, f32({4}, {1, 1, 3, 7}));
  EXPECT_CONVERTS(MINIMUM, {ramp, one}, f32({4}, {-2, -0.5, 1, 1}));
  EXPECT_REFUSES(Unsupported, "fused activation SIGN_BIT", ADD, {ramp, one}, ramp,
                 TFLITE_OPTIONS(AddOptions, Fused::SIGN_BIT));
  EXPECT_REFUSES(Unsupported, "fused activation number 77", ADD, {ramp, one}, ramp,
                 TFLITE_OPTIONS(AddOptions, Fused{77}));
  EXPECT_REFUSES(Unsupported, "activation of plain int32", ADD, {i32({1}, {1}), i32({1}, {1})},
                 i32({1}, {1}), TFLITE_OPTIONS(AddOptions, Fused::TANH));
}

TEST(TfliteOperators, Conversions) {
  const Tensor stored = i8({4}, {-3, 0, 7, 15}, {0.5, 1});
  EXPECT_CONVERTS(QUANTIZE, {ramp}, stored);
  EXPECT_CONVERTS(QUANTIZE, {stored},
                  Tensor::of<std::uint8_t>({4}, {125, 128, 135, 143}, {0.5, 129}));
  EXPECT_CONVERTS(DEQUANTIZE, {stored}, ramp);
  EXPECT_CONVERTS(DEQUANTIZE, {Tensor::of<Float16>({1}, {{0x3e00}})}, f32({1}, {1.5}));
  EXPECT_CONVERTS(CAST, {ramp}, i32({4}, {-2, 0, 3, 7}));
  EXPECT_CONVERTS(CAST, {i8({1}, {7}, {0.5, 3})}, f32({1}, {7}));
}

TEST(TfliteOperators, Convolution) {
  const FileOptions valid = TFLITE_OPTIONS(Conv2DOptions, valid_padding, 1, 1);
  EXPECT_CONVERTS(CONV_2D, {image, ones}, f32({1, 2, 2, 1}, {12, 16, 24, 28}), valid);
  EXPECT_CONVERTS(CONV_2D, {image, ones, Tensor()}, f32({1, 3, 2, 1}, {12, 9, 24, 15, 15, 9}),
                  TFLITE_OPTIONS(Conv2DOptions, same_padding, 2, 1));
  EXPECT_CONVERTS(CONV_2D, {image, ones, f32({1, 1}, {-19})}, f32({1, 2, 1, 1}, {0, 6}),
                  TFLITE_OPTIONS(Conv2DOptions, valid_padding, 1, 1, Fused::RELU6, 2, 1));

  const Tensor pixel = f32({1, 1, 1, 4}, {1, 2, 3, 4});
  EXPECT_CONVERTS(CONV_2D, {pixel, f32({2, 1, 1, 2}, {1, 1, 10, 10})}, f32({1, 1, 1, 2}, {3, 70}),
                  valid);
  const Tensor weights = i8({2, 1, 1, 1}, {2, 3}, Quantization::per_axis(0, {1, 2}));
  EXPECT_CONVERTS(CONV_2D, {f32({1, 1, 1, 1}, {0.5}), weights}, f32({1, 1, 1, 2}, {1, 3}), valid);
  EXPECT_CONVERTS(CONV_2D, {i8({1, 1, 1, 1}, {6}, {1, 1}), weights, i32({2}, {2, 1})},
                  i8({1, 1, 1, 2}, {6, 16}, {2, 0}), valid);

  EXPECT_REFUSES(Unsupported, "uint8 weights with float", CONV_2D,
                 {image, Tensor::of<std::uint8_t>({1, 1, 1, 1}, {1}, {1, 0})}, image, valid);
  EXPECT_REFUSES(InvalidModel, "weights expect 3 input channels, input has 4", CONV_2D,
                 {pixel, f32({1, 1, 1, 3}, {1, 1, 1})}, pixel, valid);
  EXPECT_REFUSES(InvalidModel, "padding, but found number 9", CONV_2D, {image, ones}, image,
                 TFLITE_OPTIONS(Conv2DOptions, schema::Padding{9}, 1, 1));
  EXPECT_REFUSES(InvalidModel, "strides", CONV_2D, {image, ones}, image,
                 TFLITE_OPTIONS(Conv2DOptions, same_padding, 0, 1));
}

TEST(TfliteOperators, DepthwiseConvolution) {
  const Tensor x = f32({1, 1, 2, 2}, {1, 2, 10, 20});
  const Tensor weights = f32({1, 1, 2, 4}, {1, 2, 3, 4, 5, 6, 7, 8});
  for (const int multiplier : {2, 0}) {
    EXPECT_CONVERTS(DEPTHWISE_CONV_2D, {x, weights}, f32({1, 1, 1, 4}, {51, 62, 146, 168}),
                    TFLITE_OPTIONS(DepthwiseConv2DOptions, valid_padding, 1, 1, multiplier));
  }
  EXPECT_CONVERTS(
      DEPTHWISE_CONV_2D, {image, ones, f32({1}, {-19})}, f32({1, 1, 2, 1}, {0, 3}),
      TFLITE_OPTIONS(DepthwiseConv2DOptions, valid_padding, 1, 2, 1, Fused::RELU, 1, 2));
  EXPECT_CONVERTS(DEPTHWISE_CONV_2D,
                  {i8({1, 1, 1, 2}, {2, 3}, {1, 0}),
                   i8({1, 1, 1, 2}, {4, 5}, Quantization::per_axis(3, {1, 2}))},
                  i8({1, 1, 1, 2}, {8, 30}, {1, 0}),
                  TFLITE_OPTIONS(DepthwiseConv2DOptions, same_padding, 1, 1, 1));
}

TEST(TfliteOperators, DepthwiseTakesUnknownChannelsFromTheMultiplier) {
  const auto read = [](int multiplier) {
    TfliteModel model;
    model.add(DEPTHWISE_CONV_2D,
              {model.input({DType::f32, {1, 1, 1, -1}}),
               model.constant(Tensor({DType::f32, {1, 1, 1, 6}}))},
              {}, TFLITE_OPTIONS(DepthwiseConv2DOptions, same_padding, 1, 1, multiplier));
    return model.read();
  };
  EXPECT_EQ(read(2).nodes.back().op.as<Conv>()->groups, 3);
  EXPECT_THAT([&] { read(0); }, throws<Unsupported>("channels must be known"));
}

TEST(TfliteOperators, FullyConnected) {
  using Format = schema::WeightsFormat;
  const Tensor weights = f32({1, 2}, {1, 10});
  const Tensor cube = f32({1, 2, 2}, {1, 2, 3, 4});
  const auto keep = TFLITE_OPTIONS(FullyConnectedOptions, Fused::NONE, Format::DEFAULT, true);
  EXPECT_CONVERTS(FULLY_CONNECTED, {cube, weights}, f32({2, 1}, {21, 43}));
  EXPECT_CONVERTS(FULLY_CONNECTED, {f32({1, 4}, {1, 2, 3, 4}), weights}, f32({2, 1}, {21, 43}));
  EXPECT_CONVERTS(FULLY_CONNECTED, {cube, weights, f32({1}, {-40})}, f32({2, 1}, {0, 3}),
                  TFLITE_OPTIONS(FullyConnectedOptions, Fused::RELU));
  EXPECT_CONVERTS(FULLY_CONNECTED, {cube, weights, Tensor()}, f32({1, 2, 1}, {21, 43}), keep);
  EXPECT_CONVERTS(FULLY_CONNECTED, {f32({2}, {1, 2}), weights}, f32({1}, {21}), keep);
  EXPECT_CONVERTS(FULLY_CONNECTED, {cube, i8({1, 2}, {2, 20}, {0.5, 0})}, f32({2, 1}, {21, 43}));
  EXPECT_REFUSES(Unsupported, "SHUFFLED4x16INT8", FULLY_CONNECTED, {cube, weights}, cube,
                 TFLITE_OPTIONS(FullyConnectedOptions, Fused::NONE, Format::SHUFFLED4x16INT8));
  EXPECT_REFUSES(Unsupported, "quant_spec", FULLY_CONNECTED, {cube, weights}, cube,
                 TFLITE_OPTIONS(FullyConnectedOptions, Fused::NONE, Format::DEFAULT, false,
                                builder.CreateVector(Bytes{1})));
  EXPECT_REFUSES(InvalidModel, "weights of rank 2", FULLY_CONNECTED, {cube, cube}, cube);
}

TEST(TfliteOperators, PoolsAndReductions) {
  EXPECT_CONVERTS(AVERAGE_POOL_2D, {image}, f32({1, 3, 2, 1}, {1.5, 3, 4.5, 6, 7.5, 9}),
                  TFLITE_OPTIONS(Pool2DOptions, same_padding, 2, 1, 2, 1));
  EXPECT_CONVERTS(MAX_POOL_2D, {image}, f32({1, 2, 1, 1}, {3, 6}),
                  TFLITE_OPTIONS(Pool2DOptions, valid_padding, 1, 2, 3, 1, Fused::RELU6));
  EXPECT_CONVERTS(MEAN, {matrix, i32({1}, {-1})}, f32({2, 1}, {2, 5}),
                  TFLITE_OPTIONS(ReducerOptions, true));
  EXPECT_CONVERTS(SUM, {matrix, i32({3}, {0, 1, 1})}, f32({}, {21}));
  EXPECT_CONVERTS(SUM, {matrix, i32({0}, {})}, matrix);
  EXPECT_CONVERTS(REDUCE_MAX, {matrix, i32({}, {0})}, f32({3}, {4, 5, 6}));
  EXPECT_CONVERTS(REDUCE_MIN, {matrix, i32({1}, {1})}, f32({2}, {1, 4}));
  EXPECT_CONVERTS(WHERE, {f32({2, 2}, {0, 1, 2, 0})},
                  Tensor::of<std::int64_t>({2, 2}, {0, 1, 1, 0}));
  EXPECT_CONVERTS(WHERE, {i8({2}, {0, 1}, {1, 1})}, Tensor::of<std::int64_t>({1, 1}, {1}));
}

TEST(TfliteOperators, Resize) {
  const std::vector operands = {f32({1, 1, 2, 1}, {0, 12}), i32({2}, {1, 4})};
  const auto row = [](List<float> values) { return f32({1, 1, std::ssize(values), 1}, values); };
  EXPECT_CONVERTS(RESIZE_BILINEAR, operands, row({0, 6, 12, 12}));
  EXPECT_CONVERTS(RESIZE_BILINEAR, operands, row({0, 4, 8, 12}),
                  TFLITE_OPTIONS(ResizeBilinearOptions, true, false));
  EXPECT_CONVERTS(RESIZE_BILINEAR, operands, row({0, 3, 9, 12}),
                  TFLITE_OPTIONS(ResizeBilinearOptions, false, true));
  EXPECT_REFUSES(Unsupported, "together", RESIZE_BILINEAR, operands, ramp,
                 TFLITE_OPTIONS(ResizeBilinearOptions, true, true));

  const std::vector nearest = {row({0, 1, 2, 3, 4, 5}), i32({2}, {1, 3})};
  EXPECT_CONVERTS(RESIZE_NEAREST_NEIGHBOR, {nearest[0], i32({2}, {1, 4})}, row({0, 1, 3, 4}));
  EXPECT_CONVERTS(RESIZE_NEAREST_NEIGHBOR, nearest, row({0, 3, 5}),
                  TFLITE_OPTIONS(ResizeNearestNeighborOptions, true, false));
  EXPECT_CONVERTS(RESIZE_NEAREST_NEIGHBOR, nearest, row({1, 3, 5}),
                  TFLITE_OPTIONS(ResizeNearestNeighborOptions, false, true));
}

TEST(TfliteOperators, Shapes) {
  const auto as = [](const Tensor& x, const Shape& shape) {
    return x.reinterpret({x.dtype(), shape});
  };
  const auto new_shape = [](const Int32s& shape) {
    return TFLITE_OPTIONS(ReshapeOptions, builder.CreateVector(shape));
  };
  EXPECT_CONVERTS(RESHAPE, {matrix, i32({2}, {3, -1})}, as(matrix, {3, 2}), new_shape({6}));
  EXPECT_CONVERTS(RESHAPE, {matrix}, as(matrix, {6}), new_shape({6}));
  EXPECT_CONVERTS(RESHAPE, {matrix, i32({}, {0})}, as(matrix, {6}), new_shape({-1}));
  EXPECT_CONVERTS(RESHAPE, {f32({1}, {5})}, f32({}, {5}), new_shape({0}));
  EXPECT_CONVERTS(RESHAPE, {f32({1}, {5}), i32({0}, {})}, f32({}, {5}));
  EXPECT_REFUSES(InvalidModel, "expected ReshapeOptions", RESHAPE, {matrix}, matrix);
  EXPECT_CONVERTS(SQUEEZE, {image}, as(image, {3, 3}));
  EXPECT_CONVERTS(SQUEEZE, {image}, as(image, {1, 3, 3}),
                  TFLITE_OPTIONS(SqueezeOptions, builder.CreateVector(Int32s{-1})));
  EXPECT_CONVERTS(EXPAND_DIMS, {matrix, i32({}, {-1})}, as(matrix, {2, 3, 1}));
  EXPECT_REFUSES(InvalidModel, "expected one axis", EXPAND_DIMS, {matrix, i32({2}, {0, 1})}, ramp);
  EXPECT_CONVERTS(SHAPE, {matrix}, i32({2}, {2, 3}));
}

TEST(TfliteOperators, Movement) {
  EXPECT_CONVERTS(TRANSPOSE, {matrix, i32({2}, {1, 0})}, f32({3, 2}, {1, 4, 2, 5, 3, 6}));
  const Tensor x = i8({1}, {9}, {1, 4});
  const Tensor pads = i32({1, 2}, {1, 2});
  EXPECT_CONVERTS(PAD, {x, pads}, i8({4}, {4, 9, 4, 4}, {1, 4}));
  EXPECT_CONVERTS(PADV2, {x, pads, i8({1}, {7}, {1, 4})}, i8({4}, {7, 9, 7, 7}, {1, 4}));
  EXPECT_CONVERTS(CONCATENATION, {x, i8({1}, {3}, {2, 0})}, i8({2}, {9, 10}, {1, 4}),
                  TFLITE_OPTIONS(ConcatenationOptions, -1));
  EXPECT_CONVERTS(CONCATENATION, {f32({1, 1}, {-1}), f32({1, 1}, {2})}, f32({1, 2}, {0, 2}),
                  TFLITE_OPTIONS(ConcatenationOptions, 1, Fused::RELU));
  EXPECT_REFUSES(InvalidModel, "left out", CONCATENATION, {x, Tensor()}, x,
                 TFLITE_OPTIONS(ConcatenationOptions, 0));
}

TEST(TfliteOperators, MovedValuesKeepTheirBytes) {
  const Tensor x = i8({2}, {-128, 127}, {1, 4});
  EXPECT_CONVERTS(SQUEEZE, {x}, i8({2}, {-128, 127}, {1.00001F, 4}));
  EXPECT_CONVERTS(SQUEEZE, {x}, i8({2}, {-128, 127}, {2, 0}));
}

}  // namespace
}  // namespace junco::test
