#pragma once

#include <deque>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "harness.hpp"

// A network for each layer, setting and type that came after Arm NN 20.08; programs.cpp has the
// older ones. tests/data/armnn-35 holds a file of each, so change none that is here.

namespace armnn::test {

/// A layer between inputs and outputs.
struct FileSample {
  std::string name;
  LayerType type;
  INetworkPtr network;
  std::vector<Data> inputs;
  int outputs;
  /// Whether a descriptor is the one that the layer was given.
  std::function<bool(const BaseDescriptor&)> has_descriptor;
};

class FileSamples {
 public:
  FileSamples() {
    elementwise();
    movement();
    products();
    statistics();
    sequence();
  }

  std::vector<FileSample> all;

 private:
  template <class Descriptor>
  void add(const char* name, LayerType type, const Descriptor& descriptor, const AddLayer& layer,
           const std::vector<Data>& inputs, const std::vector<TensorInfo>& outputs) {
    const auto is_same = [descriptor](const BaseDescriptor& other) {
      if constexpr (std::is_same_v<Descriptor, NullDescriptor>) {
        return other.IsNull();
      } else {
        return static_cast<const Descriptor&>(other) == descriptor;
      }
    };
    all.push_back({name, type, network_around(layer, inputs, outputs), inputs,
                   static_cast<int>(outputs.size()), is_same});
  }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SAMPLE(name, Type, descriptor, ...) \
  add(name, LayerType::Type, descriptor, ADD(Type, descriptor, name), __VA_ARGS__)
#define BARE_SAMPLE(name, Type, ...) \
  add(name, LayerType::Type, NullDescriptor(), ADD(Type, name), __VA_ARGS__)
  // NOLINTEND(bugprone-macro-parentheses)

  Data real(const TensorShape& shape) { return noise(float_info(shape), ++seed_, 0.25, 2); }

  void elementwise() {
    const Data x = real({2, 3});
    SAMPLE("gelu", Activation, ActivationDescriptor(ActivationFunction::Gelu), {x}, {x.info});
    for (const auto& [name, operation] : {std::pair("log", UnaryOperation::Log),
                                          {"sin", UnaryOperation::Sin},
                                          {"ceil", UnaryOperation::Ceil}}) {
      const ElementwiseUnaryDescriptor unary = operation;
      const char* label = name;
      SAMPLE(label, ElementwiseUnary, unary, {x}, {x.info});
    }
    for (const auto& [name, operation] : {std::pair("squared_difference", BinaryOperation::SqDiff),
                                          {"power", BinaryOperation::Power},
                                          {"floor_divide", BinaryOperation::FloorDiv}}) {
      const ElementwiseBinaryDescriptor binary = operation;
      const char* label = name;
      SAMPLE(label, ElementwiseBinary, binary, {x, real({1, 3})}, {x.info});
    }
    const TensorInfo truths({4}, DataType::Boolean);
    const Data p(truths, {0, 0, 1, 1});
    SAMPLE("not", ElementwiseUnary, ElementwiseUnaryDescriptor(UnaryOperation::LogicalNot), {p},
           {truths});
    SAMPLE("or", LogicalBinary, LogicalBinaryDescriptor(LogicalBinaryOperation::LogicalOr),
           {p, Data(truths, {0, 1, 0, 1})}, {truths});
    BARE_SAMPLE("cast", Cast, {x}, {{{2, 3}, DataType::Float16}});
    const Data wide({{3}, DataType::Signed64, 1, 0, true}, {-1, 0x1p40, 7});
    add("constant", LayerType::Constant, NullDescriptor(), ADD(Constant, wide, "constant"), {},
        {wide.info});
  }

  void movement() {
    const Data x = real({2, 6});
    BARE_SAMPLE("shape", Shape, {x}, {{{2}, DataType::Signed32}});
    BARE_SAMPLE("gather_nd", GatherNd, {x, ints({2, 2}, {1, 4, 0, 2})}, {float_info({2})});
    BARE_SAMPLE("reverse", ReverseV2, {x, ints({1}, {1})}, {x.info});
    SAMPLE("gather", Gather, GatherDescriptor(1), {x, ints({1}, {4})}, {float_info({2, 1})});
    SAMPLE("shuffle", ChannelShuffle, ChannelShuffleDescriptor(3, 1), {x}, {x.info});
    SAMPLE("tile", Tile, TileDescriptor({3, 2}), {x}, {float_info({6, 12})});
    SAMPLE("mirror", Pad, PadDescriptor({{0, 1}, {2, 3}}, 0, PaddingMode::Symmetric), {x},
           {float_info({3, 11})});
    SAMPLE("scatter", ScatterNd, ScatterNdDescriptor(ScatterNdFunction::Min, true),
           {x, ints({1, 1}, {1}), real({1, 6})}, {x.info});
    ViewsDescriptor halves(2, 2);
    for (unsigned int i = 0; i < 4; ++i) halves.SetViewSize(i / 2, i % 2, 2 + i % 2);
    halves.SetViewOriginCoord(1, 1, 3);
    halves.SetAxis(1);
    SAMPLE("split", Splitter, halves, {x}, {float_info({2, 3}), float_info({2, 3})});
  }

  /// No two of its numbers along different axes are the same.
  template <class Descriptor>
  static Descriptor volume() {
    Descriptor settings;
    settings.m_DataLayout = DataLayout::NDHWC;
    std::tie(settings.m_StrideZ, settings.m_StrideY, settings.m_StrideX) = std::tuple(1, 2, 3);
    std::tie(settings.m_PadFront, settings.m_PadTop, settings.m_PadLeft) = std::tuple(0, 1, 2);
    std::tie(settings.m_PadBack, settings.m_PadBottom, settings.m_PadRight) = std::tuple(1, 2, 0);
    return settings;
  }

  /// Their weights are inputs, which only today's form of file can say.
  void products() {
    SAMPLE("batch_matmul", BatchMatMul, BatchMatMulDescriptor(true, false),
           {real({2, 3, 2}), real({2, 3, 4})}, {float_info({2, 2, 4})});
    FullyConnectedDescriptor dense;
    dense.m_ConstantWeights = false;
    dense.m_BiasEnabled = true;
    SAMPLE("dense", FullyConnected, dense, {real({1, 3}), real({3, 2}), real({2})},
           {float_info({1, 2})});
    Convolution2dDescriptor conv;
    DepthwiseConvolution2dDescriptor depthwise;
    conv.m_StrideX = conv.m_StrideY = depthwise.m_StrideX = depthwise.m_StrideY = 1;
    SAMPLE("conv", Convolution2d, conv, {real({1, 2, 3, 3}), real({4, 2, 2, 3})},
           {float_info({1, 4, 2, 1})});
    SAMPLE("depthwise", DepthwiseConvolution2d, depthwise, {real({1, 2, 3, 3}), real({1, 2, 3, 4})},
           {float_info({1, 4, 2, 1})});
    auto deep = volume<Convolution3dDescriptor>();
    std::tie(deep.m_DilationZ, deep.m_DilationY, deep.m_DilationX) = std::tuple(2, 3, 1);
    deep.m_BiasEnabled = true;
    SAMPLE("conv_3d", Convolution3d, deep,
           {real({1, 3, 3, 3, 2}), real({2, 2, 2, 2, 3}), real({3})},
           {float_info({1, 2, 2, 2, 3})});
  }

  void statistics() {
    auto pool = volume<Pooling3dDescriptor>();
    std::tie(pool.m_PoolDepth, pool.m_PoolHeight, pool.m_PoolWidth) = std::tuple(2, 4, 3);
    pool.m_PoolType = PoolingAlgorithm::Average;
    SAMPLE("pool_3d", Pooling3d, pool, {real({1, 3, 3, 4, 2})}, {float_info({1, 3, 2, 2, 2})});
    const Data x = real({2, 3, 4});
    ReduceDescriptor product;
    product.m_ReduceOperation = ReduceOperation::Prod;
    product.m_vAxis = {0, 2};
    product.m_KeepDims = true;
    SAMPLE("reduce", Reduce, product, {x}, {float_info({1, 3, 1})});
    SoftmaxDescriptor softmax;
    softmax.m_Axis = 1;
    SAMPLE("softmax", Softmax, softmax, {x}, {x.info});
    SAMPLE("arg_min", ArgMinMax, ArgMinMaxDescriptor(), {x}, {{{2, 3}, DataType::Signed64}});
  }

  void sequence() {
    LstmDescriptor settings;
    settings.m_ActivationFunc = 4;
    settings.m_ClippingThresCell = 3;
    settings.m_TimeMajor = true;
    LstmInputParams p;
    const std::pair<const ConstTensor**, TensorShape> places[] = {
        {&p.m_InputToForgetWeights, {2, 3}},
        {&p.m_InputToCellWeights, {2, 3}},
        {&p.m_InputToOutputWeights, {2, 3}},
        {&p.m_RecurrentToForgetWeights, {2, 2}},
        {&p.m_RecurrentToCellWeights, {2, 2}},
        {&p.m_RecurrentToOutputWeights, {2, 2}},
        {&p.m_ForgetGateBias, {2}},
        {&p.m_CellBias, {2}},
        {&p.m_OutputGateBias, {2}}};
    std::deque<Data> elements;
    std::deque<ConstTensor> tensors;
    for (const auto& [place, shape] : places) {
      *place = &tensors.emplace_back(elements.emplace_back(noise(float_info(shape), ++seed_)));
    }
    const Data state = real({1, 2});
    add("sequence", LayerType::UnidirectionalSequenceLstm, settings,
        ADD(UnidirectionalSequenceLstm, settings, p, "sequence"), {real({4, 1, 3}), state, state},
        {state.info, state.info, float_info({4, 1, 2})});
  }

#undef BARE_SAMPLE
#undef SAMPLE

  unsigned int seed_ = 0;
};

}  // namespace armnn::test
