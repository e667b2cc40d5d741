
#include "compat/arm_compute/values.hpp"

namespace arm_compute::test {
namespace {

constexpr DimensionRoundingType round_down = DimensionRoundingType::FLOOR;

/// The operands of a layer, and its results by plain loops.
struct Layer {
  Layer(const Place& image_extents, const Place& filter_extents, int outputs, DataLayout layout,
        const Type& type, const Type& filter_type)
      : input(image(image_extents, layout, type)),
        weights(image(filter_extents, layout, filter_type)),
        biases(scattered({outputs}, type.quantization.empty() ? type : DataType::S32)),
        output(output_for(type)) {}

  double bias(int channel) const {
    const std::vector<float>& scales = weights.info()->quantization_info().scale();
    if (scales.empty()) return real_at(biases, {channel});
    return real_at(biases, {channel}) * input.info()->quantization_info().uniform().scale *
           scales[scales.size() > 1 ? channel : 0];
  }

  /// The sum over one plane of the input and one of the weights.
  double plane_sum(const Place& at, int channel, int filter, int filter_channel) const {
    double sum = 0;
    for (int y = 0; y < extents_of(weights).y; ++y) {
      for (int x = 0; x < extents_of(weights).x; ++x) {
        const int row = at.y * window.stride().second + y * dilation.y() - window.pad_top();
        const int column = at.x * window.stride().first + x * dilation.x() - window.pad_left();
        sum += pixel(input, {at.n, channel, row, column}) *
               pixel(weights, {filter, filter_channel, y, x});
      }
    }
    return sum;
  }

  double convolved(const Place& at) const {
    const Place filter = extents_of(weights);
    const int group = at.c / (filter.n / (extents_of(input).c / filter.c));
    double sum = bias(at.c);
    for (int c = 0; c < filter.c; ++c) sum += plane_sum(at, group * filter.c + c, at.c, c);
    return sum;
  }

  void expect(IFunction& function, const Place& extents, double least = -1e9) {
    expect_image(function, output, extents,
                 [&](const Place& at) { return std::max(convolved(at), least); });
  }

  Tensor input, weights, biases, output;
  PadStrideInfo window = {2, 1, 1, 0, 2, 1, round_down};
  Size2D dilation = {1, 1};
};

template <class Function>
void expect_plain_convolution() {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    Layer layer({2, 3, 5, 6}, {4, 3, 3, 2}, 4, layout, type, type);
    Function function;
    function.configure(&layer.input, &layer.weights, &layer.biases, &layer.output, layer.window);
    layer.expect(function, {2, 4, 6, 3});
  });
}

TEST(Convolution, ByAnyMethod) {
  expect_plain_convolution<NEConvolutionLayer>();
  expect_plain_convolution<NEGEMMConvolutionLayer>();
  expect_plain_convolution<NEDirectConvolutionLayer>();
  expect_plain_convolution<NEWinogradConvolutionLayer>();
  expect_plain_convolution<NEFFTConvolutionLayer>();
}

TEST(Convolution, OfManyNhwcChannelsFillsTheOutputsOwnPlane) {
  for (const Place& extents : {Place{1, 2, 2, 2}, Place{1, 2, 9, 4}, Place{1, 2, 3, 5}}) {
    Layer layer({1, 16, 5, 6}, {2, 16, 3, 2}, 2, DataLayout::NHWC, {}, {});
    layer.output = image(extents, DataLayout::NHWC);
    NEConvolutionLayer function;
    function.configure(&layer.input, &layer.weights, &layer.biases, &layer.output, layer.window);
    layer.expect(function, extents);
  }
  const Layer few({1, 15, 5, 6}, {2, 15, 3, 2}, 2, DataLayout::NHWC, {}, {});
  const TensorInfo corner = info_of({2U, 2U, 2U});
  expect_refusal(NEConvolutionLayer::validate(few.input.info(), few.weights.info(), nullptr,
                                              &corner, few.window),
                 "output must have the shape (2,3,6)");
}

TEST(Convolution, WithGroupsDilationAndActivation) {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    Layer layer({1, 4, 7, 6}, {6, 2, 3, 2}, 6, layout, type, type);
    layer.dilation = {1, 2};
    NEGEMMConv2d function;
    function.configure(
        &layer.input, &layer.weights, &layer.biases, &layer.output,
        Conv2dInfo(layer.window, layer.dilation, ActivationFunction::RELU, false, 2));
    layer.expect(function, {1, 6, 6, 3}, 0);
  });
}

TEST(Convolution, WithAScaleForEachChannelAndWeightsThatChange) {
  for_layouts([](DataLayout layout) {
    for (const bool is_constant : {true, false}) {
      const Type filter(DataType::QSYMM8_PER_CHANNEL, std::vector<float>{0.002F, 0.01F, 0.005F});
      Layer layer({1, 2, 5, 6}, {3, 2, 3, 2}, 3, layout, {DataType::QASYMM8, {0.01F, 100}}, filter);
      layer.weights.info()->set_are_values_constant(is_constant);
      NEConvolutionLayer function;
      function.configure(&layer.input, &layer.weights, &layer.biases, &layer.output, layer.window);
      layer.expect(function, {1, 3, 6, 3});
      if (!is_constant) fill(layer.weights, Values(36, 17));
      layer.expect(function, {1, 3, 6, 3});
    }
  });
}

TEST(Convolution, RoundsItsOutputUp) {
  Layer layer({1, 1, 4, 6}, {1, 1, 3, 3}, 1, DataLayout::NCHW, {}, {});
  layer.window = {2, 2, 0, 0, DimensionRoundingType::CEIL};
  NEConvolutionLayer function;
  function.configure(&layer.input, &layer.weights, &layer.biases, &layer.output, layer.window);
  layer.expect(function, {1, 1, 2, 3});
}

TEST(Convolution, Depthwise) {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    Layer layer({2, 3, 5, 7}, {1, 6, 3, 2}, 6, layout, type, type);
    layer.dilation = {2, 1};
    NEDepthwiseConvolutionLayer function;
    function.configure(&layer.input, &layer.weights, &layer.biases, &layer.output, layer.window, 2,
                       {}, layer.dilation);
    expect_image(function, layer.output, {2, 6, 6, 3}, [&](const Place& at) {
      return layer.bias(at.c) + layer.plane_sum(at, at.c / 2, 0, at.c);
    });
  });
}

TEST(Convolution, Transposed) {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    Layer layer({2, 2, 4, 3}, {3, 2, 3, 2}, 3, layout, type, type);
    NEDeconvolutionLayer function;
    function.configure(&layer.input, &layer.weights, &layer.biases, &layer.output, layer.window);
    expect_image(function, layer.output, {2, 3, 3, 5}, [&](const Place& at) {
      double sum = layer.bias(at.c);
      for (int i = 0; i < 2 * 4 * 3; ++i) {
        const Place from = {at.n, i / 12, i / 3 % 4, i % 3};
        sum += pixel(layer.input, from) *
               pixel(layer.weights, {at.c, from.c, at.y + 2 - from.y, at.x + 1 - 2 * from.x});
      }
      return sum;
    });
  });
}

TEST(Convolution, InThreeDimensions) {
  for_types([](const Type& type) {
    Tensor input = scattered({2U, 4U, 3U, 5U, 2U}, type);
    input.info()->set_data_layout(DataLayout::NDHWC);
    Tensor weights = scattered({3U, 2U, 2U, 1U, 3U}, type);
    Tensor output = output_for(type);
    NEConv3D function;
    function.configure(&input, &weights, nullptr, &output,
                       Conv3dInfo({2, 1, 1}, {0, 0, 0, 0, 1, 0}, {}, {1, 1, 1}, round_down, false));
    expect_formula(function, output, {3U, 2U, 3U, 4U, 2U}, [&](const Coordinates& at) {
      double sum = 0;
      for (int i = 0; i < 12; ++i) {
        const int c = i % 2, x = i / 2 % 2, z = i / 4;
        if (at[3] + z == 0) continue;
        sum += real_at(input, {c, 2 * at[1] + x, at[2], at[3] + z - 1, at[4]}) *
               real_at(weights, {at[0], c, x, 0, z});
      }
      return sum;
    });
  });
}

TEST(Convolution, OfVolumesWithChannelsFirst) {
  Tensor input = counting({1U, 1U, 3U, 2U}), weights = filled({1U, 2U}, {1, 10}), output;
  input.info()->set_data_layout(DataLayout::NCDHW);
  NEConv3D function;
  function.configure(&input, &weights, nullptr, &output, {});
  expect_result(function, output, {1U, 1U, 3U}, {30, 41, 52});
}

TEST(Convolution, RefusesWhatDoesNotFit) {
  TensorInfo input = info_of({5U, 5U, 3U});
  const TensorInfo weights = info_of({3U, 3U, 4U, 2U});
  const TensorInfo planes = info_of({3U, 3U, 4U});
  const TensorInfo output;
  expect_refusal(NEConvolutionLayer::validate(&input, &weights, nullptr, &output, {}), "channels");
  expect_refusal(NEConvolutionLayer::validate(&input, &input, &planes, &output, {}),
                 "bias must have shape [1]");
  expect_refusal(NEDepthwiseConvolutionLayer::validate(&input, &planes, nullptr, &output, {}),
                 "depth multiplier");
  expect_refusal(NEConv3D::validate(&input, &weights, nullptr, &output, {}),
                 "must be NCDHW or NDHWC, not NCHW");
}

TEST(Convolution, SumsBfloat16IntoFloat32) {
  Tensor input = filled({1U}, {255}, DataType::BFLOAT16), bias = filled({1U}, {0.5});
  Tensor weights = filled({1U}, {3}, DataType::BFLOAT16), output = described({1U});
  NEConvolutionLayer convolution;
  convolution.configure(&input, &weights, &bias, &output, {});
  EXPECT_EQ(run(convolution, output), Values{765.5});
}

TEST(Convolution, AlwaysHasOneWindow) {
  Tensor input = filled({2U}, {1, 10}), weights = filled({4U}, {1, 2, 3, 4}), output;
  NEDirectConvolutionLayer convolution;
  convolution.configure(&input, &weights, nullptr, &output, PadStrideInfo(2, 0));
  expect_result(convolution, output, {1U}, {21});
  expect_refusal(NEDirectConvolutionLayer::validate(weights.info(), input.info(), nullptr,
                                                    output.info(), PadStrideInfo(0, 1)),
                 "stride");
}

TEST(Convolution, DoesNotGuessTheLayoutOfWeights) {
  TensorInfo input = info_of({3U, 8U, 8U});
  input.set_data_layout(DataLayout::NHWC);
  const TensorInfo cube = info_of({3U, 3U, 3U}), wide = info_of({3U, 5U, 5U}), output;
  expect_refusal(NEConvolutionLayer::validate(&input, &cube, nullptr, &output, {}),
                 "labelled NCHW");
  EXPECT_TRUE(NEConvolutionLayer::validate(&input, &wide, nullptr, &output, {}));
}

TEST(Convolution, DepthwiseReadsOnlyTheFirstOfSeveralFilters) {
  Tensor input = filled({1U, 1U, 2U}, {1, 10}), weights = filled({1U, 1U, 2U, 2U}, {2, 3, 4, 5});
  Tensor output;
  NEDepthwiseConvolutionLayer function;
  function.configure(&input, &weights, nullptr, &output, {});
  expect_result(function, output, {1U, 1U, 2U}, {2, 30});
}

TEST(Convolution, RoundsAQuantizedSumOnce) {
  // Rounding 1.4 to halves first, as a fixed-point multiplier does, would give 2.
  const Type bytes(DataType::QASYMM8, {1, 0});
  Tensor input = filled({1U}, {4}, bytes),
         weights = filled({1U}, {1}, {DataType::QASYMM8, {0.35F, 0}});
  Tensor output;
  NEConvolutionLayer function;
  function.configure(&input, &weights, nullptr, &output, {});
  EXPECT_EQ(run(function, output), Values{1});
}

}  // namespace
}  // namespace arm_compute::test
