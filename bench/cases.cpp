#include "cases.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include <fmt/core.h>

namespace junco::bench {
namespace {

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

std::vector<Case> library_cases() {
  const auto floats = [](const Shape& shape) { return random_tensor(DType::f32, shape); };
  const auto bytes = [](const Shape& shape) { return random_tensor(DType::u8, shape); };
  const auto plain = [&](const Shape& shape) {
    return bytes(shape).reinterpret({DType::u8, shape});
  };
  const Multiply blend{
      .scale = 1.F / 255, .overflow = Overflow::saturate, .rounding = Rounding::half_up};
  return {
      {"argmax_classes_last", ArgMax{.axis = 3}, {floats({1, 257, 257, 21})}},
      {"argmax_classes_first", ArgMax{.axis = 1}, {floats({1, 21, 257, 257})}},
      {"argmax_vocabulary", ArgMax{.axis = 1}, {floats({8, 50257})}},
      {"argmin_uint8", ArgMin{.axis = 3}, {plain({1, 513, 513, 21})}},
      {"slice_every_second_pixel",
       Slice{{1, 0}, {640, 640}, {2, 2}, {2, 3}},
       {floats({1, 3, 640, 640})}},
      {"slice_channels", Slice{{5}, {85}, {1}, {3}}, {floats({1, 80, 80, 255})}},
      {"slice_reverse_uint8", Slice{{-1}, {-4}, {-1}, {3}}, {plain({1, 720, 1280, 3})}},
      {"scatter_add_rows",
       ScatterNd{.combine = Combine::add},
       {floats({4096, 128}), random_indices(3000, 1, 4096), floats({3000, 128})}},
      {"scatter_elements",
       ScatterNd{},
       {floats({512, 512}), random_indices(50000, 2, 512), floats({50000})}},
      {"multiply", Multiply{}, {floats({1, 56, 56, 96}), floats({1, 56, 56, 96})}},
      {"multiply_3_channels", Multiply{}, {floats({1, 360, 640, 3}), floats({3})}},
      {"multiply_uint8", Multiply{}, {bytes({1, 112, 112, 96}), bytes({1, 1, 1, 96})}},
      {"multiply_by_255ths", blend, {plain({720, 1280}), plain({720, 1280})}},
  };
}

}  // namespace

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

Tensor random_indices(std::int64_t count, int rank, std::int64_t side) {
  std::vector<std::int64_t> cells(rank == 1 ? side : side * side);
  std::iota(cells.begin(), cells.end(), 0);
  std::shuffle(cells.begin(), cells.end(), std::mt19937());
  std::vector<std::int64_t> indices;
  for (std::int64_t i = 0; i < count; ++i) {
    if (rank == 2) indices.push_back(cells[i] / side);
    indices.push_back(cells[i] % side);
  }
  return Tensor::of<std::int64_t>({count, rank}, indices);
}

std::vector<Case> all_cases() {
  std::vector<Case> cases = library_cases();
  for (const DType dtype : {DType::f32, DType::i8}) {
    for (Case& one : network_cases(dtype)) cases.push_back(std::move(one));
  }
  return cases;
}

std::vector<Case> small_cases() {
  const auto square = [] { return random_tensor(DType::f32, {4, 4}); };
  return {
      {"multiply", Multiply{}, {square(), square()}},
      {"argmax", ArgMax{}, {square()}},
      {"slice", Slice{{-1}, {INT64_MIN}, {-1}, {1}}, {square()}},
      {"scatter",
       ScatterNd{.combine = Combine::add},
       {square(), random_indices(4, 2, 4), random_tensor(DType::f32, {4})}},
  };
}

}  // namespace junco::bench
