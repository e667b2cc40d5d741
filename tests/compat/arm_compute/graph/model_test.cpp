#include <cstring>
#include <numeric>

#include "arm_compute/runtime/CL/CLScheduler.h"
#include "arm_compute/src/graph/lowering.hpp"
#include "compat/arm_compute/graph/net.hpp"
#include "compat/arm_compute/own_scheduler.hpp"
#include "junco/junco.hpp"

// What a whole stream becomes.

namespace arm_compute::test {
namespace {

using Steps = std::vector<std::string>;

/// Each step's backend, kernel and output.
Steps steps_of(const junco::Graph& graph) {
  const junco::Model model(graph, {.threads = 1});
  std::vector<junco::Tensor> inputs;
  for (const junco::Port& port : model.inputs()) inputs.emplace_back(port.type);
  Steps steps;
  for (const junco::Profile::Step& step : junco::Session(model).profile(inputs).steps) {
    steps.push_back(step.backend + " " + step.kernel + " " + to_string(step.outputs[0]));
  }
  return steps;
}

Steps steps_of(Stream& stream) {
  stream << OutputLayer(nullptr);
  return steps_of(graph::lower(stream.graph()).graph);
}

/// Stored values from 0 to 2.
Accessor any_values() {
  return calling([](ITensor& tensor) {
    Values values(tensor.info()->tensor_shape().total_size());
    std::iota(values.begin(), values.end(), 0);
    for (double& value : values) value = 1 + std::sin(value * 2.5);
    fill(tensor, values);
    return true;
  });
}

/// An inverted residual block, and a classifier, on 16 channels of 10 by 10.
void add_block(Stream& stream, DataLayout layout, const Type& type) {
  const auto finish = [&](IStream& branch, bool activates) {
    if (type.quantization.empty())
      branch << BatchNormalizationLayer(any_values(), any_values(), any_values(), any_values());
    if (activates) branch << ActivationLayer(ActivationLayerInfo(Activation::BOUNDED_RELU, 0.75F));
  };
  stream << InputLayer(descriptor_of(image({1, 16, 10, 10}, layout, type)), nullptr);
  finish(stream << ConvolutionLayer(1, 1, 16, any_values(), any_values(), {}), true);
  SubStream inner(stream);
  finish(inner << ConvolutionLayer(1, 1, 48, any_values(), any_values(), {}), true);
  finish(inner << DepthwiseConvolutionLayer(3, 3, any_values(), any_values(), {1, 1, 1, 1}), true);
  finish(inner << ConvolutionLayer(1, 1, 16, any_values(), any_values(), {}), false);
  stream << EltwiseLayer(inner, stream, EltwiseOperation::Add)
         << PoolingLayer(PoolingLayerInfo(PoolingType::AVG, layout)) << FlattenLayer()
         << FullyConnectedLayer(8, any_values(), any_values())
         << ActivationLayer(ActivationLayerInfo(Activation::BOUNDED_RELU, 0.75F)) << SoftmaxLayer();
}

/// The same as one would write it in Junco's API, with everything folded.
junco::Graph native_block(const junco::Encoding& encoding) {
  using namespace junco;
  junco::Graph graph;
  const auto ones = [&](const Shape& shape, const Encoding& of) {
    const junco::Tensor tensor({of.dtype, shape, of.quantization});
    std::memset(tensor.mutable_data(), of.dtype == DType::f32 ? 0x3F : 1, tensor.bytes());
    return graph.constant(tensor);
  };
  const Encoding of_bias = {encoding.quantization ? DType::i32 : DType::f32};
  const junco::Activation clamp = junco::Activation::clamp(0, 0.75F);
  const auto convolve = [&](Value x, const Shape& filters, Conv conv) {
    conv.output = encoding;
    return graph.add(conv, {x, ones(filters, encoding), ones({filters[0]}, of_bias)});
  };
  const Value x = graph.input("x", {encoding.dtype, {1, 10, 10, 16}, encoding.quantization});
  const Value stem = convolve(x, {16, 1, 1, 16}, {.activation = clamp});
  Value y = convolve(stem, {48, 1, 1, 16}, {.activation = clamp});
  y = convolve(y, {48, 3, 3, 1},
               {.pads_before = {1, 1}, .pads_after = {1, 1}, .groups = 48, .activation = clamp});
  y = graph.add(Binary{BinaryKind::add}, {convolve(y, {16, 1, 1, 48}, {}), stem});
  y = graph.add(Reshape{{1, 16}},
                {graph.add(Pool{.kind = PoolKind::average, .window = {10, 10}}, {y})});
  y = graph.add(MatMul{.transpose_b = true, .activation = clamp, .output = encoding},
                {y, ones({8, 16}, encoding), ones({8}, of_bias)});
  Softmax softmax = {-1};
  if (encoding.quantization)
    softmax.output = {encoding.dtype, {1.0F / 256, encoding.dtype == DType::u8 ? 0 : -128}};
  graph.output("y", graph.add(softmax, {y}));
  return graph;
}

TEST(GraphModel, AStreamTakesTheStepsOfTheSameNetworkInJuncosApi) {
  for_layouts_and_types([](DataLayout layout, const Type& type) {
    Stream stream(0, "block");
    add_block(stream, layout, type);
    Steps steps = steps_of(stream);
    const bool is_half = type.data_type == DataType::F16;
    const Steps native = steps_of(native_block(
        detail::encoding_of(is_half ? DataType::F32 : type.data_type, type.quantization)));
    // Before them come a cast and a transposition, and after them a cast.
    const int before = (is_half ? 1 : 0) + (layout == DataLayout::NCHW ? 1 : 0);
    ASSERT_EQ(steps.size(), native.size() + before + (is_half ? 1 : 0))
        << testing::PrintToString(steps) << testing::PrintToString(native);
    EXPECT_EQ(Steps(steps.begin() + before, steps.begin() + before + std::ssize(native)), native);
  });
}

TEST(GraphModel, WeightsThatNothingWritesTakeTheSameSteps) {
  Stream stream(0, "untrained");
  add_block(stream, DataLayout::NHWC, DataType::F32);
  for (const auto& tensor : stream.graph().tensors()) tensor->set_accessor(nullptr);
  EXPECT_EQ(steps_of(stream), steps_of(native_block({junco::DType::f32})));
}

TEST(GraphModel, FoldedLayersKeepTheirResultsOnEachTarget) {
  for (const Target target : {Target::NEON, Target::CL}) {
    for_layouts([&](DataLayout layout) {
      const Tensor x = image({2, 2, 5, 4}, layout);
      const Tensor weights = image({2, 2, 3, 3}, layout);
      const Tensor mean = filled({2}, {1, -1});
      const Tensor variance = filled({2}, {3.5, 0.5});
      Net net(x, target);
      SubStream inner(net.stream);
      inner << PadLayer(layout == DataLayout::NCHW ? PaddingList{{1, 1}, {1, 1}}
                                                   : PaddingList{{0, 0}, {1, 1}, {1, 1}})
            << ConvolutionLayer(3, 3, 2, from(weights), nullptr, {})
            << BatchNormalizationLayer(from(mean), from(variance), nullptr, nullptr, 0.5F);
      net << EltwiseLayer(inner, net.stream, EltwiseOperation::Add)
          << ActivationLayer(ActivationLayerInfo(Activation::RELU));
      net.expect_image({2, 2, 5, 4}, [&](const Place& at) {
        const double sum = window_sum(x, {at.n, 0, at.y - 1, at.x - 1}, weights, at.c);
        return std::max(0.0, (at.c == 0 ? (sum - 1) / 2 : sum + 1) + pixel(x, at));
      });
      EXPECT_EQ(net.stream.graph().node(0)->assigned_target(),
                opencl_is_available() ? target : Target::NEON);
    });
  }
}

TEST(GraphModel, ThePrecisionIsWhatEveryLayerAllows) {
  const auto precision = [](DataType type, FastMathHint first, FastMathHint second) {
    Stream stream(0, "precision");
    stream << InputLayer({{2, 2, 2}, type}, nullptr) << first
           << ConvolutionLayer(1, 1, 2, nullptr, nullptr, {}) << second
           << FullyConnectedLayer(2, nullptr, nullptr);
    return graph::lower(stream.graph()).precision;
  };
  using enum FastMathHint;
  EXPECT_EQ(precision(DataType::F32, Disabled, Disabled), "f32");
  EXPECT_EQ(precision(DataType::F32, Enabled, Disabled), "f32");
  EXPECT_EQ(precision(DataType::F32, Enabled, Enabled), "bf16");
  EXPECT_EQ(precision(DataType::F16, Disabled, Disabled), "f16");
}

TEST(GraphModel, FastMathRoundsTheFactorsIfTheProcessorCan) {
  const Tensor x = filled({64, 8}, Values(512, 1));
  const Tensor weights = filled({64, 32}, Values(2048, 1 + 1.0 / 1024));
  for (const FastMathHint hint : {FastMathHint::Disabled, FastMathHint::Enabled}) {
    Net net(x);
    net << hint << FullyConnectedLayer(32, from(weights), nullptr);
    const bool rounds = hint == FastMathHint::Enabled &&
                        std::ranges::count(junco::available_precisions(), "bf16") > 0;
    net.expect_result({32, 8}, Values(256, rounds ? 64 : 64.0625));
  }
}

TEST(GraphModel, TheNumberOfThreadsGoesToTheScheduler) {
  const Tensor x = counting({2});
  for (const int threads : {3, -1}) {
    Net net(x);
    net.config.num_threads = threads;
    net << ActivationLayer(ActivationLayerInfo(Activation::SQUARE));
    net.expect_result({2}, {0, 1});
    EXPECT_EQ(Scheduler::get().num_threads(), 3);
  }
  Scheduler::get().set_num_threads(0);
}

TEST(GraphModel, AStreamRunsOnTheProgramsScheduler) {
  const Tensor ones = filled({192, 192}, Values(192 * 192, 1));
  const OwnSchedulerScope own;
  Net net(ones);
  net << FullyConnectedLayer(192, from(ones), nullptr);
  net.expect_result({192, 192}, Values(192 * 192, 192));
  EXPECT_EQ(own.scheduler->most_workloads, 3U);
}

TEST(GraphModel, ASyntheticTypeMakesAQuantizedNetworkOfAFloatOne) {
  for (const DataType type : {DataType::QASYMM8, DataType::QASYMM8_SIGNED}) {
    Stream stream(0, "synthetic");
    add_block(stream, DataLayout::NHWC, DataType::F32);
    graph::SyntheticDataTypeMutator(type).mutate(stream.graph());
    EXPECT_EQ(steps_of(stream), steps_of(native_block(detail::encoding_of(
                                    type, {0.125F, type == DataType::QASYMM8 ? 118 : -10}))));
  }
  const Tensor x = counting({2});
  Net net(x);
  net.config.use_synthetic_type = true;
  net.config.synthetic_type = DataType::F16;
  expect_error([&] { net.finish(); }, "must be QASYMM8 or QASYMM8_SIGNED, not F16");
}

}  // namespace
}  // namespace arm_compute::test
