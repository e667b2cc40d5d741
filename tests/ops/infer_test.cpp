#include <vector>

#include "ops/dispatch.hpp"
#include "support/expect.hpp"

namespace junco::test {
namespace {

using enum DType;

const Shape unranked = Shape::unranked();

TensorType real(const Shape& shape) { return {f32, shape}; }
TensorType list(std::int64_t length) { return {i64, {length}}; }
TensorType quantized(const Shape& shape, DType dtype = i8) { return {dtype, shape, {1, 0}}; }
TensorType per_axis(const Shape& shape, int axis) {
  return {i8, shape, Quantization::per_axis(axis, {1, 2})};
}

TensorType infer(const Op& op, List<TensorType> types) {
  std::vector<ops::Operand> operands;
  for (const TensorType& type : types) operands.push_back({&type});
  return ops::infer(op, operands).at(0);
}

void expect_shape(const Op& op, List<TensorType> types, const Shape& shape) {
  EXPECT_EQ(infer(op, types).shape, shape) << to_string(op);
}

template <class E = BadInput>
void refuses_types(const Op& op, List<TensorType> types, const char* message) {
  EXPECT_THAT([&] { infer(op, types); }, throws<E>(message)) << to_string(op);
}

TEST(Infer, KeepsWhatCanBeKnown) {
  const std::int64_t n = unknown;
  expect_shape(Binary{}, {real({n, 1, n, n}), real({5, 1, 3})}, {n, 5, n, 3});
  expect_shape(Conv{.strides = {2, 2}}, {real({n, 7, n, n}), real({8, 3, 3, 4})}, {n, 3, n, 8});
  expect_shape(Conv{}, {real(unranked), real({n, 3, 4}), real({8})}, {n, n, 8});
  expect_shape(Conv{.padding = Padding::same}, {real({1, 7, 4}), real(unranked)}, {1, 7, n});
  expect_shape(Conv{.strides = {2}}, {real(unranked), real(unranked)}, {n, n, n});
  expect_shape(Pool{.window = {2, 2}}, {real(unranked)}, {n, n, n, n});
  expect_shape(MatMul{}, {real({n, 2, n}), real({4, 3, n}), real({5})}, {4, 2, 5});
  expect_shape(Reduce{.keep_axes = true}, {real({1, 3}), list(1)}, {1, n});
  expect_shape(Reduce{}, {real({2, 3}), list(1)}, {n});
  expect_shape(Resize{{1}}, {real({2, 3, 4}), list(1)}, {2, n, 4});
  expect_shape(Reshape{{-1, 4}}, {real({n, 2})}, {n, 4});
  expect_shape(Reshape{}, {real({6}), list(2)}, {n, n});
  expect_shape(Squeeze{{0}}, {real({n, 3})}, {3});
  expect_shape(Squeeze{}, {real({n, 3})}, unranked);
  expect_shape(Unsqueeze{}, {real({3}), list(2)}, {n, n, n});
  expect_shape(Transpose{{1, 0}}, {real(unranked)}, {n, n});
  expect_shape(Concat{0}, {real(unranked), real({2, n}), real({1, 3})}, {n, 3});
  expect_shape(Pad{{1, 1, 1, 1}}, {real({n, 3})}, {n, 5});
  expect_shape(ShapeOf{}, {real({n, n})}, {2});
  expect_shape(NonZero{}, {real({2, 3})}, {n, 2});
  EXPECT_EQ(infer(Reshape{{-1, 2}}, {per_axis({n, 3, 2}, 2)}), per_axis({n, 2}, 1));
}

TEST(Infer, RefusesWrongOperandCountsAndFields) {
  const TensorType x = real({2});
  refuses_types(Unary{}, {x, x}, "takes 1 operand, and was given 2");
  refuses_types(Reshape{}, {x, x, x}, "takes at most 2 operands, and was given 3");
  refuses_types(Conv{}, {x}, "operand 1 (weights) is missing");
  refuses_types(Concat{}, {}, "takes at least 1 operand");
  refuses_types(Binary{static_cast<BinaryKind>(99)}, {x, x}, "kind must be from 0 to");
  refuses_types(Multiply{.activation = {static_cast<UnaryKind>(-1)}}, {x, x}, ", not -1");
  refuses_types(Cast{static_cast<DType>(99)}, {x}, "99 is not a DType");
  refuses_types(Quantize{uint8(1, -1)}, {x}, "zero point -1 does not fit uint8");
}

TEST(Infer, RefusesWrongElementwiseOperators) {
  const TensorType x = real({2});
  refuses_types(Unary{UnaryKind::negate}, {{boolean}}, "negate needs numbers, not bool");
  refuses_types(Unary{UnaryKind::clamp, 2, 1}, {x}, "clamp needs alpha <= beta, and has 2 and 1");
  refuses_types(Unary{UnaryKind::clamp, 0.25, 0.5}, {list(1)},
                "no int64 lies between 0.25 and 0.5");
  refuses_types(Unary{UnaryKind::leaky_relu, not_a_number}, {x}, "needs a finite alpha");
  refuses_types(Unary{UnaryKind::tanh}, {list(1)},
                "tanh needs float or quantized values, not int64");
  refuses_types(Unary{.output = int8(1, 0)}, {x},
                "output must be float32 like the input, not int8");
  refuses_types(Unary{.output = Encoding{}}, {quantized({})},
                "output must be quantized, not float32");
  refuses_types<Unsupported>(Unary{}, {quantized({}, i32)},
                             "quantized input must have 8 or 16 bits");
  refuses_types(Binary{}, {x, real({3})}, "shapes [2] and [3] do not broadcast");
  refuses_types(Binary{}, {x, list(2)}, "b must be float32 like a, not int64");
  refuses_types<Unsupported>(Multiply{}, {quantized({}), per_axis({2}, 0)},
                             "b must have one scale");
  refuses_types(Cast{}, {quantized({})},
                "input must be float, plain integer or bool, not int8 (scale 1");
  refuses_types(Quantize{{i8}}, {x}, "output must be quantized, not int8");
  refuses_types(Quantize{per_axis({}, 0).encoding()}, {real({3})}, "needs 3 scales, and has 2");
  refuses_types(Dequantize{i32}, {quantized({})}, "output must be float, not int32");
  refuses_types<Unsupported>(Dequantize{}, {quantized({}, i64)}, "must have at most 32 bits");
}

TEST(Infer, RefusesWrongWindows) {
  const TensorType x = real({1, 5, 3});
  const TensorType w = real({4, 3, 3});
  refuses_types(Conv{}, {real({5, 3}), w},
                "input must be [batch, spatial..., channels], not [5,3]");
  refuses_types<Unsupported>(Pool{}, {real({1, 1, 1, 1, 1, 1})},
                             "4 spatial axes, and the limit is 3");
  refuses_types(Conv{}, {x, real({4, 3})}, "weights [4,3] and input [1,5,3] differ in rank");
  refuses_types(Conv{}, {x, real({4, 0, 3})}, "have an empty kernel");
  refuses_types(Conv{.strides = {1, 1}}, {x, w}, "strides has 2 entries, input has 1 spatial axes");
  refuses_types(Conv{.strides = {0}}, {x, w}, "strides must be at least 1, not 0");
  refuses_types(Conv{.pads_after = {-1}}, {x, w}, "pads_after must be at least 0, not -1");
  refuses_types(Conv{.dilations = {3}}, {x, w}, "the window spans 7, and the padded input only 5");
  refuses_types(Conv{.dilations = {largest}}, {x, w}, "is too large");
  refuses_types(Conv{.pads_before = {largest}}, {x, w}, "is too large");
  refuses_types(Conv{.padding = Padding::same, .pads_before = {1}}, {x, w}, "pads cannot be given");
  refuses_types(Pool{}, {x}, "window has 0 entries, input has 1 spatial axes");
  refuses_types(Pool{.window = {largest / 2, 3}, .padding = Padding::same}, {real({1, 1, 1, 1})},
                "is too large");
}

TEST(Infer, RefusesWrongProducts) {
  const TensorType x = real({1, 5, 4});
  const TensorType w = real({2, 1, 4});
  refuses_types(Conv{}, {real({1, 5, 3}), w}, "weights expect 4 input channels, input has 3");
  refuses_types(Conv{.groups = 0}, {x, w}, "groups must be at least 1, not 0");
  refuses_types(Conv{.groups = 2}, {x, real({3, 1, 2})},
                "3 output channels do not divide into 2 groups");
  refuses_types(Conv{}, {x, w, real({3})}, "bias must have shape [2], not [3]");
  refuses_types(Conv{}, {x, w, list(2)}, "bias must be float32 like the input, not int64");
  refuses_types(Conv{}, {x, {f16, w.shape}}, "weights must be float32 like the input, not float16");
  refuses_types<Unsupported>(Conv{}, {x, quantized(w.shape)},
                             "must be dequantized for float32 input");

  const TensorType q = quantized({2, 2});
  refuses_types(MatMul{}, {real({2}), x}, "a must have rank 2 or more, not shape [2]");
  refuses_types(MatMul{}, {x, x}, "a has 4 columns, b has 5 rows");
  refuses_types(MatMul{}, {q, q, list(2)}, "bias must be int32 for int8 input, not int64");
  refuses_types<Unsupported>(MatMul{}, {q, quantized({2, 2}, DType::i32)},
                             "weights must have 8 or 16 bits");
  refuses_types<Unsupported>(MatMul{}, {q, per_axis({2, 2}, 0)},
                             "scales along axis 0, and output channels along axis 1");
  refuses_types<Unsupported>(MatMul{}, {q, {i8, {2, 2}, Quantization::per_block(1, 2, {1, 1})}},
                             "a scale for each block");
}

TEST(Infer, RefusesWrongAxesAndShapes) {
  const TensorType x = real({2, 3});
  refuses_types(Softmax{2}, {x}, "axis 2 is out of range for rank 2");
  refuses_types(Softmax{0, infinity}, {x}, "beta must be finite");
  refuses_types(Reduce{.axes = {-3}}, {x}, "axis -3 is out of range for rank 2");
  refuses_types(Resize{{0}, {1, 2}}, {x}, "sizes has 2 entries, axes has 1");
  refuses_types(Resize{{0}, {-1}}, {x}, "sizes must be at least 0, not -1");
  refuses_types(Resize{{0}, {1}}, {real({0})}, "axis 0 is empty, and cannot be resized to 1");
  refuses_types<Unsupported>(Resize{{0}, {largest}}, {x}, "the limit for resizing");
  refuses_types(Reshape{}, {x, real({2})}, "operand 1 must be plain integer, not float32");
  refuses_types(Reshape{{4, -1}}, {x}, "cannot reshape [2,3] to [4,-1]");
  refuses_types(Reshape{{4}}, {real({unknown, 3})}, "cannot reshape [?,3] to [4]");
  refuses_types(Reshape{{-1, -1}}, {x}, "more than one -1");
  refuses_types(Reshape{{0, -1}}, {real({0})}, "could be anything");
  refuses_types(Reshape{{-2}}, {x}, "extent -2 is negative");
  refuses_types(Reshape{{largest, 2}}, {x}, "too many elements");
  refuses_types(Squeeze{{1}}, {x}, "axis 1 of [2,3] has extent 3, not 1");
  refuses_types(Squeeze{}, {x, list(3)}, "cannot remove 3 axes from [2,3]");
  refuses_types<Unsupported>(Unsqueeze{}, {x, list(7)}, "rank 9 is above the limit of 8");
  refuses_types(Transpose{{0}}, {x}, "order has 1 entries, input has rank 2");
  refuses_types(Transpose{{1, -1}}, {x}, "axis 1 is listed twice in [1,-1]");
  refuses_types(Concat{0}, {x, real({2, 4})}, "operand 1 must have shape [?,3], not [2,4]");
  refuses_types(Concat{0}, {x, list(2)}, "operand 1 must be float32 like the first, not int64");
  refuses_types(Pad{{1, 1}}, {x}, "pads has 2 entries, and input [2,3] needs 2 for each axis");
  refuses_types(Pad{{0, 0, 0, -1}}, {x}, "pads must be at least 0, not -1");
  refuses_types(Pad{{0, 0, 0, largest}}, {x}, "is too large");
  refuses_types(Pad{}, {x, list(4), x}, "value must be one element, not shape [2,3]");
  refuses_types(ShapeOf{u8}, {x}, "index_type must be int32 or int64, not uint8");
  refuses_types(ShapeOf{i32}, {real({1LL << 31})}, "extent 2147483648 does not fit int32");
}

TEST(Infer, RefusesToLoseAnAxisOfScales) {
  const TensorType x = per_axis({3, 2}, 1);
  refuses_types<Unsupported>(Reshape{{2, 3}}, {x},
                             "scales along axis 1 of [3,2] have no known axis");
  refuses_types<Unsupported>(Transpose{}, {x, list(2)}, "have no known axis");
  refuses_types<Unsupported>(Concat{1}, {x, x}, "have no known axis");
  refuses_types<Unsupported>(Pad{{0, 0, 0, 0}}, {x}, "input must have one scale");
  refuses_types<Unsupported>(Transpose{}, {{i8, {2}, Quantization::per_block(0, 2, {1})}},
                             "a scale for each block must be dequantized");
}

TEST(Op, PrintsTheFieldsThatAreNotAtTheirDefaults) {
  EXPECT_EQ(to_string(NonZero{}), "non_zero");
  EXPECT_EQ(to_string(Conv{.strides = {2, 2}}), "conv{strides=[2,2]}");
  EXPECT_EQ(to_string(Cast{f16}), "cast{to=float16}");
  EXPECT_EQ(to_string(MatMul{false, true, Activation::relu6(), int8(0.5, 1)}),
            "matmul{transpose_b=true, activation={kind=clamp, beta=6}, "
            "output=int8 (scale 0.5, zero point 1)}");
  EXPECT_EQ(to_string(Unary{static_cast<UnaryKind>(99)}), "unary{kind=99}");
}

TEST(Op, DescribesItselfToTheEngine) {
  EXPECT_EQ(ops::label(Binary{}), "add");
  EXPECT_EQ(ops::label(Binary{static_cast<BinaryKind>(99)}), "binary");
  EXPECT_EQ(ops::label(Conv{}), "conv");
  EXPECT_TRUE(ops::is_shape_operand(Pad{}, 1));
  EXPECT_FALSE(ops::is_shape_operand(Pad{}, 2));
  EXPECT_FALSE(ops::is_shape_operand(Concat{}, 33));
  EXPECT_TRUE(ops::depends_on_data(NonZero{}));
  EXPECT_FALSE(ops::depends_on_data(Reshape{}));
}

}  // namespace
}  // namespace junco::test
