#include "arm_compute/runtime/CL/functions/CLCrop.h"
#include "compat/arm_compute/values.hpp"

namespace arm_compute::test {
namespace {

double between_pixels(const ITensor& input, int n, int c, double y, double x) {
  const int top = static_cast<int>(y), left = static_cast<int>(x);
  const auto row = [&](int i) {
    return std::lerp(pixel(input, {n, c, i, left}), pixel(input, {n, c, i, left + 1}), x - left);
  };
  return std::lerp(row(top), row(top + 1), y - top);
}

TEST(Regions, AlignAveragesSamples) {
  // The second region starts outside, where its first row is empty and its second moves in.
  const Values corners = {1, 1, 2, 13, 9, 0, 3, -7, 7, 5};
  for_layouts_and_types([&](DataLayout layout, const Type& type) {
    const bool is_quantized = !type.quantization.empty();
    Values stored = corners;
    for (size_t i = 0; is_quantized && i < stored.size(); ++i) {
      if (i % 5 != 0) stored[i] = stored[i] * 8 + 80;
    }
    const Tensor regions =
        filled({5U, 2U}, stored, is_quantized ? Type(DataType::QASYMM16, {0.125F, 80}) : type);
    for (const unsigned int samples : {0, 3}) {
      Tensor input = image({2, 2, 7, 9}, layout, type), output = output_for(type);
      NEROIAlignLayer function;
      function.configure(&input, &regions, &output, {3, 2, 0.5F, samples});
      expect_image(function, output, {2, 2, 2, 3}, [&](const Place& at) {
        const double* box = &corners[5 * static_cast<size_t>(at.n)];
        const double width = (box[3] - box[1]) / 6, height = (box[4] - box[2]) / 4;
        const double left = box[1] / 2 + at.x * width, top = box[2] / 2 + at.y * height;
        if (top + height <= 0) return 0.0;
        const double rows = samples > 0 ? samples : std::ceil(height);
        const double columns = samples > 0 ? samples : std::ceil(width);
        double sum = 0;
        for (int y = 0; y < rows; ++y) {
          for (int x = 0; x < columns; ++x) {
            sum += between_pixels(input, static_cast<int>(box[0]), at.c,
                                  std::max(top, 0.0) + (y + 0.5) * height / rows,
                                  left + (x + 0.5) * width / columns);
          }
        }
        return sum / (rows * columns);
      });
    }
  });
}

TEST(Regions, PoolingTakesTheGreatestOfEachBin) {
  for (const Type& type : {Type(), Type(DataType::QASYMM8, {0.5F, 0})}) {
    const Tensor input = counting({6U, 4U, 1U, 2U}, type);
    Tensor regions = filled({5U, 2U}, {0, 1, 0, 11, 6, 1, 8, 4, 16, 6}, DataType::U16), output;
    NEROIPoolingLayer function;
    function.configure(&input, &regions, &output, {2, 2, 0.5F});
    expect_result(function, output, {2U, 2U, 1U, 2U}, {2, 5, 14, 17, 0, 0, 41, 0});
    fill(regions, {0, 0, 0, 1, 1, 2, 0, 0, 1, 1});
    expect_error([&] { function.run(); }, "must name an image of the batch");
  }
}

TEST(Regions, CropsAreMirroredAndScaled) {
  Tensor input = counting({1U, 5U, 3U, 2U}, DataType::U8);
  input.info()->set_data_layout(DataLayout::NHWC);
  // Columns 3 down to 2 of row 1, and columns 4 to 5 of row 0.
  const Tensor boxes = filled({4U, 2U}, {0.5, 0.75, 0.5, 0.5, 0, 1, 0, 1.25});
  const Tensor images = filled({2U}, {1, 0}, DataType::S32);
  Tensor output;
  NECropResize function;
  function.configure(&input, &boxes, &images, &output, {4, 1}, InterpolationPolicy::BILINEAR, -2);
  expect_result(function, output, {1U, 4U, 1U, 2U}, {23, 22.5, 22, 10, 4, 1, -2, -2});
  function.configure(&input, &boxes, &images, &output, {4, 1},
                     InterpolationPolicy::NEAREST_NEIGHBOR, -2);
  expect_result(function, output, {1U, 4U, 1U, 2U}, {23, 23, 22, 22, 4, 4, -2, -2});
  input.info()->set_data_layout(DataLayout::NCHW);
  expect_refusal(
      NECropResize::validate(input.info(), boxes.info(), images.info(), output.info(), {4, 1}),
      "must be NHWC");
}

TEST(Regions, ACropMayFillAWindow) {
  if (!opencl_is_available()) GTEST_SKIP() << "there is no OpenCL device";
  Tensor input = counting({1U, 5U, 3U, 2U}, DataType::S16), output;
  input.info()->set_data_layout(DataLayout::NHWC);
  CLCrop function;
  function.configure(&input, &output, {3, 1}, {2, 2}, 1);
  expect_result(function, output, {1U, 2U, 2U}, {23, 22, 28, 27});

  Window window;
  window.set(Window::DimY, {1, 2});
  window.set(Window::DimZ, {0, 2});
  function.configure(&input, &output, {0, 1}, {0, 0}, 0, 0, &window);
  window = {};
  expect_result(function, output, {1U, 2U, 2U}, {23, 5, 28, 0});
  expect_refusal(CLCrop::validate(input.info(), output.info(), {0, 0}, {5, 1}, 0),
                 "(5,1) is outside");
}

}  // namespace
}  // namespace arm_compute::test
