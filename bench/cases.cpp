#include "cases.hpp"

#include <random>

#include <fmt/core.h>

namespace junco::bench {
namespace {

/// Floats in [-1, 1], or quantized bytes of about that range.
Tensor random_tensor(DType dtype, const Shape& shape) {
  static std::mt19937 random;
  if (dtype == DType::f32) {
    Tensor tensor({dtype, shape});
    std::uniform_real_distribution<float> uniform(-1, 1);
    for (float& value : tensor.mutable_values<float>()) value = uniform(random);
    return tensor;
  }
  Tensor tensor({dtype, shape, Quantization(1.0F / 128, dtype == DType::u8 ? 128 : 0)});
  auto* bytes = static_cast<std::uint8_t*>(tensor.mutable_data());
  for (std::size_t i = 0; i < tensor.bytes(); ++i) bytes[i] = random() & 0xff;
  return tensor;
}

struct Layer {
  std::int64_t side;
  std::int64_t inputs;
  std::int64_t outputs;  ///< 0 for depthwise
  std::int64_t window = 1;
  std::int64_t stride = 1;
};

Case convolution(DType dtype, const Layer& layer) {
  const auto [side, inputs, outputs, window, stride] = layer;
  const bool is_depthwise = outputs == 0;
  const Shape weights = {is_depthwise ? inputs : outputs, window, window,
                         is_depthwise ? 1 : inputs};
  return {fmt::format("{}_{}x{}s{}/{}x{}x{}>{}", is_depthwise ? "depthwise" : "conv", window,
                      window, stride, side, side, inputs, weights[0]),
          Conv{.strides = {stride, stride},
               .padding = Padding::same,
               .groups = is_depthwise ? inputs : 1},
          {random_tensor(dtype, {1, side, side, inputs})},
          {random_tensor(dtype, weights)},
          weights.elements() / weights[0]};
}

Case product(DType dtype, std::int64_t rows, std::int64_t depth, std::int64_t columns) {
  return {fmt::format("matmul/{}x{}x{}", rows, depth, columns),
          MatMul{},
          {random_tensor(dtype, {rows, depth})},
          {random_tensor(dtype, {depth, columns})},
          depth};
}

std::vector<Case> network_cases(DType dtype) {
  const Tensor map = random_tensor(dtype, {1, 56, 56, 32});
  return {
      product(dtype, 384, 384, 384),
      product(dtype, 1, 256, 256),
      convolution(dtype, {112, 16, 96}),
      convolution(dtype, {56, 144, 24}),
      convolution(dtype, {7, 960, 320}),
      convolution(dtype, {224, 3, 32, 3, 2}),
      convolution(dtype, {28, 64, 64, 3}),
      convolution(dtype, {96, 16, 0, 3}),
      convolution(dtype, {28, 192, 0, 3}),
      convolution(dtype, {56, 144, 0, 3, 2}),
      convolution(dtype, {12, 256, 0, 5}),
      {"max_pool/56x56x32", Pool{.window = {2, 2}, .strides = {2, 2}}, {map}},
      {"add/56x56x32", Binary{}, {map, map.clone()}},
      {"sigmoid/56x56x32", Unary{.kind = UnaryKind::sigmoid}, {map}},
      {"softmax/100x1000", Softmax{}, {random_tensor(dtype, {100, 1000})}},
      {"resize/56x56x32", Resize{.axes = {1, 2}, .sizes = {112, 112}}, {map}},
  };
}

}  // namespace

std::vector<Case> all_cases() {
  std::vector<Case> cases;
  for (const DType dtype : {DType::f32, DType::i8}) {
    for (Case& one : network_cases(dtype)) cases.push_back(std::move(one));
  }
  return cases;
}

}  // namespace junco::bench
