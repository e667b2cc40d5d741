
#include "compat/arm_compute/values.hpp"

namespace arm_compute::test {
namespace {

template <class Function, class... Settings>
Values converted(const Type& from, const Values& values, const Type& to, Settings... settings) {
  Tensor input = filled({values.size()}, values, from), output = described({values.size()}, to);
  Function function;
  function.configure(&input, &output, settings...);
  return run(function, output);
}

TEST(Conversion, CastsStoredValues) {
  constexpr ConvertPolicy wrap = ConvertPolicy::WRAP, saturate = ConvertPolicy::SATURATE;
  EXPECT_EQ(converted<NECast>(DataType::S32, {-1, 300, 7}, DataType::U8, wrap),
            (Values{255, 44, 7}));
  EXPECT_EQ(converted<NECast>(DataType::S32, {-1, 300, 7}, DataType::U8, saturate),
            (Values{0, 255, 7}));
  EXPECT_EQ(converted<NECast>(DataType::F32, {-1.75, 2.5, 1e9}, DataType::S16, saturate),
            (Values{-1, 2, 32767}));
  EXPECT_EQ(converted<NECast>({DataType::QASYMM8, {0.5F, 9}}, {200}, DataType::F16, saturate),
            Values{200});
  EXPECT_EQ(converted<NEDepthConvertLayer>(DataType::U8, {200, 1}, DataType::S16, wrap, 2),
            (Values{800, 4}));
  EXPECT_EQ(converted<NEDepthConvertLayer>(DataType::S16, {2000, 9}, DataType::U8, saturate, 2),
            (Values{255, 2}));
  expect_error([] { converted<NEDepthConvertLayer>({}, {1}, DataType::U8, wrap, 1); },
               "only integers");
  expect_error([] { converted<NECast>({}, {1}, DataType::UNKNOWN, wrap); },
               "must have a data type");
}

TEST(Conversion, QuantizesAndDequantizes) {
  const Type bytes(DataType::QASYMM8, {0.5F, 10});
  EXPECT_EQ(converted<NEQuantizationLayer>({}, {-9, 1.2, 500}, bytes), (Values{0, 12, 255}));
  EXPECT_EQ(converted<NEQuantizationLayer>(bytes, {0, 30}, {DataType::QASYMM16, {0.25F, 300}}),
            (Values{280, 340}));
  EXPECT_EQ(converted<NEDequantizationLayer>(bytes, {0, 13}, DataType::F16), (Values{-5, 1.5}));
  EXPECT_EQ(converted<NEDequantizationLayer>({DataType::QSYMM16, 0.25F}, {-30000}, {}),
            Values{-7500});
  expect_error([] { converted<NEQuantizationLayer>({}, {1}, DataType::QASYMM8); }, "and a scale");
  expect_error([] { converted<NEDequantizationLayer>({}, {1}, {}); }, "must be quantized");
}

TEST(Conversion, HasAScaleForEachChannel) {
  for_layouts([](DataLayout layout) {
    Tensor input = filled({2U, 1U, 2U}, {1, 2, 3, 4},
                          {DataType::QSYMM8_PER_CHANNEL, std::vector<float>{1, 10}});
    input.info()->set_data_layout(layout);
    Tensor reals, again;
    NEDequantizationLayer dequantize;
    dequantize.configure(&input, &reals);
    EXPECT_EQ(run(dequantize, reals),
              (layout == DataLayout::NCHW ? Values{1, 2, 30, 40} : Values{1, 20, 3, 40}));
    again.allocator()->init(*input.info());
    NEQuantizationLayer quantize;
    quantize.configure(&reals, &again);
    EXPECT_EQ(run(quantize, again), (Values{1, 2, 3, 4}));
  });
}

/// Where output `i` of `out` lies among `in` inputs.
double position(int i, int in, int out, const ScaleKernelInfo& info) {
  if (info.align_corners) return i * (in - 1.0) / (out - 1);
  return info.sampling_policy == SamplingPolicy::CENTER ? (i + 0.5) * in / out - 0.5
                                                        : 1.0 * i * in / out;
}

/// Of an image of 3 by 4 that becomes 7 by 3.
double resized(const Tensor& input, const Place& at, const ScaleKernelInfo& info, double outside) {
  const double y = position(at.y, 3, 7, info), x = position(at.x, 4, 3, info);
  const auto tap = [&](double row, double column) {
    const Place from = {at.n, at.c, static_cast<int>(std::floor(row)),
                        static_cast<int>(std::floor(column))};
    if (!holds(input, from) && info.border_mode == BorderMode::CONSTANT) return outside;
    return pixel(input, {at.n, at.c, std::clamp(from.y, 0, 2), std::clamp(from.x, 0, 3)});
  };
  if (info.interpolation_policy == InterpolationPolicy::NEAREST_NEIGHBOR) {
    const double rounding =
        info.align_corners || info.sampling_policy == SamplingPolicy::CENTER ? 0.5 : 0;
    return tap(y + rounding, x + rounding);
  }
  const auto along = [&](double row) {
    return std::lerp(tap(row, x), tap(row, x + 1), x - std::floor(x));
  };
  return std::lerp(along(y), along(y + 1), y - std::floor(y));
}

TEST(Scale, SamplesByEachPolicy) {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    for (int i = 0; i < 12; ++i) {
      SCOPED_TRACE(i);
      const double outside =
          type.quantization.empty() ? 0.5 : 50.0 * type.quantization.uniform().scale;
      const ScaleKernelInfo info(static_cast<InterpolationPolicy>(i % 2),
                                 i % 4 < 2 ? BorderMode::REPLICATE : BorderMode::CONSTANT,
                                 PixelValue(outside, type.data_type, type.quantization),
                                 i < 4 ? SamplingPolicy::CENTER : SamplingPolicy::TOP_LEFT, false,
                                 i >= 8);
      Tensor input = image({2, 2, 3, 4}, layout, type), output = image({2, 2, 7, 3}, layout, type);
      NEScale scale;
      scale.configure(&input, &output, info);
      expect_image(scale, output, {2, 2, 7, 3},
                   [&](const Place& at) { return resized(input, at, info, outside); });
    }
  });
}

TEST(Scale, AveragesAreas) {
  Tensor input = filled({3U, 2U}, {0, 30, 60, 6, 36, 68}, DataType::U8),
         output = described({2U}, DataType::U8);
  const ScaleKernelInfo info(InterpolationPolicy::AREA, BorderMode::UNDEFINED);
  NEScale scale;
  scale.configure(&input, &output, info);
  EXPECT_EQ(run(scale, output), (Values{13, 54}));
  const TensorInfo empty;
  expect_refusal(NEScale::validate(input.info(), &empty, info), "output must have a shape");
}

TEST(Scale, PicksTheNearestPixelInFloat32) {
  const auto picks = [](size_t from, size_t to, SamplingPolicy sampling, bool aligns) {
    Tensor input = counting({from}), output = described({to, 2U});
    NEScale scale;
    scale.configure(&input, &output,
                    {InterpolationPolicy::NEAREST_NEIGHBOR,
                     BorderMode::REPLICATE,
                     {},
                     sampling,
                     false,
                     aligns});
    return run(scale, output);
  };
  EXPECT_EQ(picks(127, 177, SamplingPolicy::TOP_LEFT, true)[177 + 44], 31);  // exactly 31.5
  EXPECT_EQ(picks(2, 82, SamplingPolicy::TOP_LEFT, false)[41], 0);           // exactly 1
  EXPECT_EQ(picks(2, 41, SamplingPolicy::CENTER, false)[20], 0);             // exactly 1
  EXPECT_EQ(picks(2, 3, SamplingPolicy::CENTER, false), (Values{0, 1, 1, 0, 1, 1}));
}

TEST(Scale, TruncatesPlainIntegersButForChannelsLastBytes) {
  for_layouts([](DataLayout layout) {
    Tensor input = image({1, 1, 1, 2}, layout, DataType::U8);
    Tensor output = image({1, 1, 1, 4}, layout, DataType::U8);
    fill(input, {0, 3});
    NEScale scale;
    scale.configure(&input, &output, {InterpolationPolicy::BILINEAR, BorderMode::REPLICATE});
    EXPECT_EQ(run(scale, output), (Values{0, layout == DataLayout::NHWC ? 1.0 : 0.0, 2, 3}));
  });
}

TEST(Scale, BlendsIntegersWithAConstantBorder) {
  for (const DataType type : {DataType::U8, DataType::S16}) {
    Tensor input = filled({2U}, {8, 16}, type), output = described({4U}, type);
    NEScale scale;
    scale.configure(&input, &output,
                    {InterpolationPolicy::BILINEAR, BorderMode::CONSTANT, PixelValue(100, type)});
    EXPECT_EQ(run(scale, output), (Values{31, 10, 14, 37}));
  }
}

}  // namespace
}  // namespace arm_compute::test
