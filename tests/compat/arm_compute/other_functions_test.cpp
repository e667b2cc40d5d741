#include <complex>
#include <numbers>

#include "arm_compute/runtime/CL/CLFunctions.h"
#include "arm_compute/runtime/CPP/CPPFunctions.h"
#include "compat/arm_compute/values.hpp"

namespace arm_compute::test {
namespace {

std::complex<float>& complex_at(const Tensor& tensor, int x, int y) {
  return *reinterpret_cast<std::complex<float>*>(tensor.ptr_to_element({x, y}));
}

TEST(Fourier, ThereAndBackInOneAndTwoDimensions) {
  const Tensor input = scattered({6U, 5U});
  Tensor rows, both, columns, back = described({6U, 5U});
  NEFFT1D along_rows, along_columns;
  NEFFT2D forward, inverse;
  along_rows.configure(&input, &rows, {});
  along_columns.configure(&rows, &columns, {1});
  forward.configure(&input, &both, {});
  inverse.configure(&both, &back, {0, 1, FFTDirection::Inverse});
  for (Tensor* tensor : {&rows, &both, &columns}) tensor->allocator()->allocate();
  along_rows.run();
  along_columns.run();
  forward.run();
  for (int i = 0; i < 30; ++i) {
    const int u = i % 6, v = i / 6;
    std::complex<double> sum;
    for (int j = 0; j < 30; ++j) {
      const int x = j % 6, y = j / 6;
      sum += real_at(input, {x, y}) *
             std::polar(1.0, -2 * std::numbers::pi * (u * x / 6.0 + v * y / 5.0));
    }
    EXPECT_LT(std::abs(complex_at(both, u, v) - std::complex<float>(sum)), 1e-4);
    EXPECT_LT(std::abs(complex_at(columns, u, v) - std::complex<float>(sum)), 1e-4);
  }
  expect_formula(inverse, back, {6U, 5U},
                 [&](const Coordinates& at) { return real_at(input, at); });
  expect_refusal(NEFFT1D::validate(input.info(), back.info(), {}), "must have 2 channels");
}

TEST(Cpp, PermuteAndSplit) {
  const Tensor input = counting({2U, 2U});
  Tensor output, left, right;
  CPPPermute permute;
  permute.configure(&input, &output, {1U, 0U});
  expect_result(permute, output, {2U, 2U}, {0, 2, 1, 3});
  CPPSplit<NESlice> split;
  split.configure(&input, {&left, &right}, 0);
  left.allocator()->allocate();
  expect_result(split, right, {1U, 2U}, {1, 3});
}

TEST(Cpp, TargetsAmongTheBest) {
  for (const Type& type : {Type(), Type(DataType::S32), Type(DataType::QASYMM8, {0.5F, 3})}) {
    const Tensor predictions = filled({3U, 3U}, {5, 7, 6, 4, 4, 4, 1, 2, 3}, type);
    Tensor targets = filled({3U}, {0, 2, 1}, DataType::U32), output;
    CPPTopKV function;
    function.configure(&predictions, &targets, &output, 2);
    expect_result(function, output, {3U}, {0, 1, 1});
    fill(targets, {0, 3, 0});
    expect_error([&] { function.run(); }, "CPPTopKV::run");
  }
}

template <class Function>
void expect_upsampling(DataLayout layout, const Type& type) {
  Tensor input = image({2, 2, 2, 3}, layout, type), output = image({2, 2, 6, 7}, layout, type);
  Function function;
  function.configure(&input, &output, PadStrideInfo(2, 3, 1, 2));
  expect_image(function, output, {2, 2, 6, 7}, [&](const Place& at) {
    const bool is_pixel = at.x % 2 == 1 && at.y % 3 == 2;
    return is_pixel ? pixel(input, {at.n, at.c, at.y / 3, at.x / 2}) : 0;
  });
}

TEST(Cpp, Upsampling) { for_layouts_and_types(expect_upsampling<CPPUpsample>); }

TEST(CL, FunctionsWithNoTwin) {
  if (!opencl_is_available()) GTEST_SKIP() << "there is no OpenCL device";
  expect_upsampling<CLDeconvolutionLayerUpsample>(DataLayout::NHWC, {});

  Tensor input = image({1, 2, 2, 3}, DataLayout::NCHW), normalized;
  const Tensor mean = filled({2U}, {1, -1}), deviation = filled({2U}, {2, 4});
  CLNormalizePlanarYUVLayer normalize;
  normalize.configure(&input, &normalized, &mean, &deviation);
  expect_image(normalize, normalized, {1, 2, 2, 3}, [&](const Place& at) {
    return (pixel(input, at) - real_at(mean, {at.c})) / real_at(deviation, {at.c});
  });

  const Tensor row = filled({2U}, {1, 2}), weights = filled({2U}, {1, 10});
  const auto expect_convolution = [&](auto function, const Values& wanted) {
    Tensor output;
    function.configure(&row, &weights, nullptr, &output, PadStrideInfo());
    EXPECT_EQ(run(function, output), wanted);
  };
  expect_convolution(CLIndirectConvolutionLayer(), {21});
  expect_convolution(CLDirectDeconvolutionLayer(), {1, 12, 20});
  expect_convolution(CLGEMMDeconvolutionLayer(), {1, 12, 20});
}

}  // namespace
}  // namespace arm_compute::test
