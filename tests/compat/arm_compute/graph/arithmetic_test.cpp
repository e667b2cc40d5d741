#include "compat/arm_compute/graph/net.hpp"

namespace arm_compute::test {
namespace {

/// For a product of two tensors of `type`.
struct Bias {
  Bias(int count, const Type& type)
      : tensor(scattered(TensorShape(count), type.quantization.empty() ? type : DataType::S32)),
        scale(type.quantization.empty() ? 1 : std::pow(type.quantization.uniform().scale, 2)) {}
  double operator[](int i) const { return real_at(tensor, {i}) * scale; }

  Tensor tensor;
  double scale;
};

QuantizationInfo coarser(const Type& type) { return output_for(type).info()->quantization_info(); }

void for_layouts_and_floats(const std::function<void(DataLayout, const Type&)>& test) {
  for_layouts_and_types([&](DataLayout layout, const Type& type) {
    if (is_data_type_float(type.data_type)) test(layout, type);
  });
}

TEST(GraphLayers, GroupedConvolution) {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    const Tensor x = image({2, 4, 5, 7}, layout, type);
    const Tensor weights = image({6, 2, 2, 3}, layout, type);
    const Bias bias(6, type);
    Net net(x);
    net << ConvolutionLayer(3, 2, 6, from(weights), from(bias.tensor), PadStrideInfo(2, 1, 1, 0), 2,
                            {}, coarser(type));
    net.expect_image({2, 6, 4, 4}, [&](const Place& at) {
      return window_sum(x, {at.n, at.c / 3 * 2, at.y, 2 * at.x - 1}, weights, at.c) + bias[at.c];
    });
    EXPECT_EQ(net.output.info()->quantization_info(), coarser(type));
  });
}

TEST(GraphLayers, WeightsHaveAQuantizationOfTheirOwn) {
  const Tensor x = image({1, 3, 2, 2}, DataLayout::NHWC, {DataType::QASYMM8, {0.02F, 100}});
  const Tensor weights = image({2, 3, 1, 1}, DataLayout::NHWC, {DataType::QASYMM8, {0.004F, 140}});
  Net net(x);
  net << ConvolutionLayer(1, 1, 2, from(weights), nullptr, PadStrideInfo(), 1, {0.004F, 140});
  net.expect_image({1, 2, 2, 2}, [&](const Place& at) {
    return window_sum(x, {0, 0, at.y, at.x}, weights, at.c);
  });
  EXPECT_EQ(net.output.info()->quantization_info(), x.info()->quantization_info());
}

TEST(GraphLayers, DepthwiseConvolution) {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    const Tensor x = image({2, 3, 4, 5}, layout, type);
    const Tensor weights = image({1, 6, 3, 2}, layout, type);
    const Bias bias(6, type);
    Net net(x);
    net << DepthwiseConvolutionLayer(2, 3, from(weights), from(bias.tensor),
                                     PadStrideInfo(1, 1, 0, 1), 2, {}, coarser(type));
    net.expect_image({2, 6, 4, 4}, [&](const Place& at) {
      double sum = bias[at.c];
      for (int i = 0; i < 6; ++i) {
        sum += pixel(x, {at.n, at.c / 2, at.y - 1 + i / 2, at.x + i % 2}) *
               pixel(weights, {0, at.c, i / 2, i % 2});
      }
      return sum;
    });
  });
}

TEST(GraphLayers, Deconvolution) {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    const Tensor x = image({1, 3, 2, 3}, layout, type);
    const Tensor weights = image({2, 3, 2, 2}, layout, type);
    const Bias bias(2, type);
    Net net(x);
    net << DeconvolutionLayer(2, 2, 2, from(weights), from(bias.tensor), PadStrideInfo(2, 2, 0, 0));
    net.expect_image({1, 2, 4, 6}, [&](const Place& at) {
      double sum = bias[at.c];
      for (int c = 0; c < 3; ++c)
        sum += pixel(x, {0, c, at.y / 2, at.x / 2}) * pixel(weights, {at.c, c, at.y % 2, at.x % 2});
      return sum;
    });
  });
}

TEST(GraphLayers, FullyConnectedWeightsAreInTheOrderOfNchw) {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    const Tensor x = image({2, 2, 2, 3}, layout, type);
    const Tensor weights = scattered({12, 5}, type);
    const Bias bias(5, type);
    Net net(x);
    net << FullyConnectedLayer(5, from(weights), from(bias.tensor), {}, {}, coarser(type));
    net.expect_formula({5, 2}, [&](const Coordinates& at) {
      double sum = bias[at[0]];
      for (int i = 0; i < 12; ++i)
        sum += pixel(x, {at[1], i / 6, i / 3 % 2, i % 3}) * real_at(weights, {i, at[0]});
      return sum;
    });
  });
}

TEST(GraphLayers, FullyConnectedLayersShareWeightsFromBranches) {
  const Tensor x = filled({2, 2}, {1, 2, 3, 4});
  const Tensor weights = filled({2, 2}, {1, 10, 100, 0});
  const Tensor bias = filled({2}, {0.5, -1});
  Net net(x);
  const SubStream shared = net.branch<ConstantLayer>(weights);
  const SubStream terms = net.branch(bias);
  net << FullyConnectedLayer(2, shared, terms)
      << FullyConnectedLayer(2, shared, terms,
                             FullyConnectedLayerInfo().set_transpose_weights(false));
  net.expect_result({2, 2}, {9922, 214, 29944, 434});  // from 21.5, 99 and 43.5, 299
}

TEST(GraphLayers, AnImageOfOneRowIsNoBatch) {
  const Tensor x = image({1, 2, 1, 3}, DataLayout::NCHW);
  const Tensor weights = filled({6}, {1, 1, 1, 1, 1, 1});
  Net net(x);
  net << PermuteLayer({2U, 0U, 1U}, DataLayout::NHWC)
      << ActivationLayer(ActivationLayerInfo(Activation::SQUARE))
      << FullyConnectedLayer(1, from(weights), nullptr);
  double sum = 0;
  for (const double value : stored_values(x)) sum += value * value;
  net.expect_formula({1}, [&](const Coordinates&) { return sum; });
}

TEST(GraphLayers, Activation) {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    const Tensor x = image({1, 3, 2, 4}, layout, type);
    Net net(x);
    net << ActivationLayer({Activation::TANH, 2, 0.5F}, coarser(type));
    net.expect_image({1, 3, 2, 4},
                     [&](const Place& at) { return 2 * std::tanh(pixel(x, at) / 2); });
  });
}

TEST(GraphLayers, EltwiseBroadcasts) {
  using enum EltwiseOperation;
  const std::pair<EltwiseOperation, Values> cases[] = {
      {Add, {3, -1, 8, 2}},        {Sub, {-1, -5, 0, -6}}, {Mul, {2, -6, 16, -8}},
      {Div, {0.5, -1.5, 1, -0.5}}, {Max, {2, 2, 4, 4}},    {Min, {1, -3, 4, -2}}};
  const Tensor a = filled({2, 2}, {1, -3, 4, -2});
  const Tensor b = filled({1, 2}, {2, 4});
  for (const auto& [operation, expected] : cases) {
    Net net(a);
    net << EltwiseLayer(net.stream, net.branch(b), operation);
    net.expect_result({2, 2}, expected);
  }
}

TEST(GraphLayers, PReluAndExp) {
  const Tensor x = filled({3}, {-2, 1, -4});
  const Tensor slopes = filled({3}, {0.5, 7, -0.25});
  Net net(x);
  net << PReluLayer(net.stream, net.branch<ConstantLayer>(slopes));
  graph::Graph& nodes = net.stream.graph();
  const NodeID exp =
      nodes.add_node<graph::UnaryEltwiseLayerNode>(graph::UnaryEltwiseOperation::Exp);
  nodes.add_connection(net.stream.tail_node(), 0, exp, 0);
  net.stream.forward_tail(exp);
  net.expect_formula({3}, [](const Coordinates& at) { return std::exp(at[0] == 0 ? -1 : 1); });
}

TEST(GraphLayers, ScaleAndYolo) {
  for_layouts_and_floats([](DataLayout layout, const Type& type) {
    const Tensor x = image({1, 7, 2, 3}, layout, type);
    const Tensor factors = image({1, 7, 1, 1}, layout, type);
    const Tensor terms = image({1, 7, 1, 1}, layout, type);
    Net net(x);
    net << ScaleLayer(from(factors), from(terms))
        << YOLOLayer(ActivationLayerInfo(Activation::LOGISTIC));
    net.expect_image({1, 7, 2, 3}, [&](const Place& at) {
      const double scaled =
          pixel(x, at) * pixel(factors, {0, at.c, 0, 0}) + pixel(terms, {0, at.c, 0, 0});
      return at.c == 3 || at.c == 4 ? scaled : 1 / (1 + std::exp(-scaled));
    });
  });
}

TEST(GraphLayers, BatchNormalizationAndPlanarYuv) {
  for_layouts_and_floats([](DataLayout layout, const Type& type) {
    const Tensor x = image({2, 2, 2, 3}, layout, type);
    const Tensor mean = filled({2}, {1, -1}, type);
    const Tensor variance = filled({2}, {3.5, 0.5}, type);
    const Tensor gamma = filled({2}, {6, 5}, type);
    const Tensor beta = filled({2}, {0.25, 2}, type);
    Net whole(x);
    whole << BatchNormalizationLayer(from(mean), from(variance), from(gamma), from(beta), 0.5F);
    whole.expect_image({2, 2, 2, 3}, [&](const Place& at) {
      return at.c == 0 ? (pixel(x, at) - 1) * 3 + 0.25 : (pixel(x, at) + 1) * 5 + 2;
    });
    Net plain(x);
    plain << BatchNormalizationLayer(from(mean), from(variance), nullptr, nullptr, 0.5F)
          << NormalizePlanarYUVLayer(from(beta), from(gamma));
    plain.expect_image({2, 2, 2, 3}, [&](const Place& at) {
      return at.c == 0 ? ((pixel(x, at) - 1) / 2 - 0.25) / 6 : (pixel(x, at) + 1 - 2) / 5;
    });
  });
}

TEST(GraphLayers, NormalizationAcrossChannels) {
  for_layouts_and_floats([](DataLayout layout, const Type& type) {
    const Tensor x = image({1, 4, 2, 2}, layout, type);
    Net net(x);
    net << NormalizationLayer(NormalizationLayerInfo(NormType::CROSS_MAP, 3, 1.5F, 0.75F, 2));
    net.expect_image({1, 4, 2, 2}, [&](const Place& at) {
      double sum = 0;
      for (int c = at.c - 1; c <= at.c + 1; ++c) sum += std::pow(pixel(x, {0, c, at.y, at.x}), 2);
      return pixel(x, at) / std::pow(2 + 0.5 * sum, 0.75);
    });
  });
}

TEST(GraphLayers, L2Normalize) {
  const Tensor x = filled({2, 2}, {3, 0, 4, -2});
  Net net(x);
  net << L2NormalizeLayer(1, 1e-9F);
  const Values expected = {0.6, 0, 0.8, -1};
  net.expect_formula({2, 2}, [&](const Coordinates& at) { return expected[at[0] + 2 * at[1]]; });
}

TEST(GraphLayers, Softmax) {
  for_types([](const Type& type) {
    const Tensor x = scattered({5, 2}, type);
    Net net(x);
    net << SoftmaxLayer(2);
    net.expect_formula({5, 2}, [&](const Coordinates& at) {
      double sum = 0;
      for (int i = 0; i < 5; ++i) sum += std::exp(2 * real_at(x, {i, at[1]}));
      return std::exp(2 * real_at(x, at)) / sum;
    });
    if (type.quantization.empty()) return;
    EXPECT_EQ(net.output.info()->quantization_info().uniform().scale, 1.0F / 256);
  });
}

TEST(GraphLayers, Pooling) {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    const Tensor x = image({1, 3, 2, 6}, layout, type);
    Net net(x);
    net << PoolingLayer(
               PoolingLayerInfo(PoolingType::MAX, Size2D(2, 1), layout, PadStrideInfo(2, 1)))
        << PoolingLayer(PoolingLayerInfo(PoolingType::AVG, layout));
    net.expect_image({1, 3, 1, 1}, [&](const Place& at) {
      double sum = 0;
      for (int i = 0; i < 6; ++i)
        sum += std::max(pixel(x, {0, at.c, i / 3, i % 3 * 2}),
                        pixel(x, {0, at.c, i / 3, i % 3 * 2 + 1}));
      return sum / 6;
    });
  });
}

TEST(GraphLayers, ReductionAndArgMax) {
  const Tensor x = filled({3, 2}, {1, 9, 2, 8, 3, 4});
  Net sums(x);
  sums << ReductionLayer(ReductionOperation::SUM, 0, true);
  sums.expect_result({1, 2}, {12, 15});
  Net indices(x);
  indices << ArgMinMaxLayer(ReductionOperation::ARG_IDX_MAX, 1, DataType::U32);
  indices.expect_result({3}, {1, 0, 1});
  EXPECT_EQ(indices.output.info()->data_type(), DataType::U32);
}

TEST(GraphLayers, Resize) {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    const Tensor x = image({1, 2, 2, 3}, layout, type);
    Net net(x);
    net << ResizeLayer(InterpolationPolicy::NEAREST_NEIGHBOR, 2, 3);
    net.expect_image({1, 2, 6, 6}, [&](const Place& at) {
      return pixel(x, {0, at.c, at.y / 3, at.x / 2});
    });
  });
}

TEST(GraphLayers, QuantizationAndBack) {
  for (const DataType type : {DataType::F32, DataType::F16}) {
    const Tensor x = filled({4}, {-9, -0.625, 1.125, 200}, type);
    Net net(x);
    net << QuantizationLayer(QuantizationInfo(0.5F, 10)) << DequantizationLayer();
    net.expect_result({4}, {-5, -0.5, 1, 122.5});
    EXPECT_EQ(net.output.info()->data_type(), DataType::F32);
  }
}

}  // namespace
}  // namespace arm_compute::test
