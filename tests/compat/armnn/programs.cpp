// armnn_programs BACKEND [TO [FROM]]: runs every layer that Arm NN 20.08 has, and prints a line for
// each result: its name, "float", "quantized", "exact", "refused" or "crashed", and the stored
// values, with tabs between. It saves each network as a .armnn file in the folder TO. With FROM,
// the networks are those of that folder's files.

#include <fstream>
#include <iostream>
#include <string>

#include <armnnDeserializer/IDeserializer.hpp>
#include <armnnSerializer/ISerializer.hpp>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.hpp"

namespace armnn {
namespace test {
namespace {

constexpr DataLayout layouts[] = {DataLayout::NCHW, DataLayout::NHWC};

struct Job {
  BackendId backend;
  std::string to;
  std::string from;

  /// The network to run in place of `built`.
  INetworkPtr through_files(INetworkPtr built, const std::string& label) const {
    const std::string file = "/" + label + ".armnn";
    if (!from.empty()) {
      std::ifstream stream(from + file, std::ios::binary);
      built = armnnDeserializer::IDeserializer::Create()->CreateNetworkFromBinary(stream);
    }
    if (!to.empty()) {
      const auto serializer = armnnSerializer::ISerializer::Create();
      serializer->Serialize(*built);
      std::ofstream stream(to + file, std::ios::binary);
      serializer->SaveSerializedToStream(stream);
    }
    return built;
  }
};

/// Runs the programs for one type.
class Suite {
 public:
  Suite(const Job& job, DataType type) : job_(job), type_(type) {}

  bool is_float() const { return type_ == DataType::Float32; }
  bool is_8_bit() const { return GetDataTypeSize(type_) == 1; }

  /// For real values of magnitude up to `range`.
  TensorInfo info(const TensorShape& shape, float range = 4) const {
    if (is_float()) return float_info(shape);
    if (!is_8_bit()) return {shape, type_, range / 2048, 0};
    return {shape, type_, range / 120, type_ == DataType::QAsymmU8 ? 125 : -3};
  }
  Data data(const TensorShape& shape, double low = -2, double high = 2) {
    return noise(info(shape), ++seed_, low, high);
  }
  Data bias(unsigned int count, float scale = 0) {
    const float unit = info({1}).GetQuantizationScale();
    return is_float()
               ? data({count})
               : noise({{count}, DataType::Signed32, scale > 0 ? scale : unit * unit}, ++seed_);
  }

  /// Prints the outputs from `first` on.
  void run(const std::string& name, const AddLayer& add, const std::vector<Data>& inputs,
           const std::vector<TensorInfo>& outputs, std::size_t first = 0) {
    const std::string label =
        name + " " + std::to_string(++count_) + " on type " + GetDataTypeName(type_);
    const auto body = [&] { print_results(label, add, inputs, outputs, first); };
    if (job_.to.empty()) return body();
    // Arm NN 20.08 crashes on writing some LSTMs, and on reading an L2 pooling.
    std::cout.flush();
    const pid_t child = fork();
    if (child == 0) {
      body();
      std::cout.flush();
      _exit(0);
    }
    int status = 0;
    if (waitpid(child, &status, 0) != child || status != 0) std::cout << label << "\tcrashed\n";
  }

 private:
  void print_results(const std::string& label, const AddLayer& add, const std::vector<Data>& inputs,
                     const std::vector<TensorInfo>& outputs, std::size_t first) const {
    try {
      const INetworkPtr network = job_.through_files(network_around(add, inputs, outputs), label);
      const std::vector<Data> results =
          Loaded(*network, job_.backend).run(inputs, static_cast<int>(outputs.size()));
      for (std::size_t i = first; i < results.size(); ++i) {
        const bool is_real = outputs[i].GetDataType() == DataType::Float32;
        std::cout << label << " slot " << i << '\t'
                  << (is_real                    ? "float"
                      : outputs[i].IsQuantized() ? "quantized"
                                                 : "exact");
        for (const double value : results[i].stored()) std::cout << '\t' << value;
        std::cout << '\n';
      }
    } catch (const Exception& error) {
      std::cout << label << "\trefused\n";
      std::cerr << label << ": " << error.what() << '\n';
    }
  }

  const Job& job_;
  DataType type_;
  unsigned int seed_ = 0;
  int count_ = 0;
};

#define RUN(Type, arguments, ...) \
  suite.run(                      \
      #Type, [&](INetwork& network) { return network.Add##Type##Layer arguments; }, __VA_ARGS__)

TensorShape image(DataLayout layout, unsigned int n, unsigned int h, unsigned int w,
                  unsigned int c) {
  return layout == DataLayout::NCHW ? TensorShape{n, c, h, w} : TensorShape{n, h, w, c};
}

void unary_layers(Suite& suite) {
  const Data x = suite.data({2, 3, 5});
  const Data positive = suite.data({2, 3, 5}, 0.25, 3);
  const TensorInfo y = suite.info({2, 3, 5}, 8);
  for (int value = 0; value <= static_cast<int>(ActivationFunction::HardSwish); ++value) {
    const ActivationDescriptor activation(static_cast<ActivationFunction>(value), 1.25F, -0.5F);
    RUN(Activation, (activation),
        {activation.m_Function == ActivationFunction::Sqrt ? positive : x}, {y});
  }
  for (const auto operation : {UnaryOperation::Abs, UnaryOperation::Exp, UnaryOperation::Neg})
    RUN(ElementwiseUnary, (operation), {x}, {y});
  for (const auto operation : {UnaryOperation::Sqrt, UnaryOperation::Rsqrt})
    RUN(ElementwiseUnary, (operation), {positive}, {y});
  RUN(Abs, (), {x}, {y});
  RUN(Rsqrt, (), {positive}, {y});
  RUN(Constant, (x), {}, {x.info});
  RUN(Rank, (), {x}, {{TensorShape(Dimensionality::Scalar), DataType::Signed32}});
  if (suite.is_float()) {
    RUN(Floor, (), {x}, {y});
    RUN(Fill, (1.5F), {ints({3}, {2, 3, 5})}, {y});
    RUN(Merge, (), {x, x}, {y});
    RUN(Switch, (), {x, x}, {y, y});
    RUN(StandIn, ({1, 1}), {x}, {y});
  } else {
    RUN(Quantize, (), {noise(float_info({2, 3, 5}), 1, -20, 20)}, {y});
    RUN(Quantize, (), {x}, {y});
    RUN(Dequantize, (), {x}, {float_info({2, 3, 5})});
  }
}

void binary_layers(Suite& suite) {
  const Data a = suite.data({2, 3, 1, 5});
  const Data b = suite.data({1, 3, 4, 5});
  const Data divisor = suite.data({1, 1, 4, 1}, 0.5, 2);
  const TensorInfo y = suite.info({2, 3, 4, 5}, 5);
  const TensorInfo truths({2, 3, 4, 5}, DataType::Boolean);
  RUN(Addition, (), {a, b}, {y});
  RUN(Subtraction, (), {a, b}, {y});
  RUN(Multiplication, (), {a, b}, {y});
  RUN(Division, (), {a, divisor}, {y});
  RUN(Maximum, (), {a, b}, {y});
  RUN(Minimum, (), {a, b}, {y});
  RUN(Prelu, (), {suite.data({2, 3, 4, 5}), suite.data({1, 1, 1, 5})}, {y});
  for (int value = 0; value <= static_cast<int>(ComparisonOperation::NotEqual); ++value) {
    RUN(Comparison, (static_cast<ComparisonOperation>(value)), {a, b}, {truths});
  }
  RUN(Equal, (), {a, b}, {truths});
  RUN(Greater, (), {a, b}, {truths});
}

template <class Descriptor>
Descriptor window(DataLayout layout) {
  Descriptor descriptor;
  descriptor.m_DataLayout = layout;
  descriptor.m_StrideY = 2;
  descriptor.m_StrideX = descriptor.m_PadTop = descriptor.m_PadRight = 1;
  return descriptor;
}

/// Weights of 8 bits with a scale for each output channel, and their bias.
std::pair<Data, Data> per_channel(Suite& suite, const TensorShape& shape, unsigned int channels) {
  std::vector<float> scales;
  std::vector<float> bias_scales;
  for (unsigned int i = 0; i < channels; ++i) {
    scales.push_back(0.01F + 0.002F * static_cast<float>(i));
    bias_scales.push_back(scales.back() * suite.info({1}).GetQuantizationScale());
  }
  return {{{shape, DataType::QSymmS8, scales, 0}, noise(float_info(shape), 3, -100, 100).stored()},
          {{{channels}, DataType::Signed32, bias_scales, 0},
           noise(float_info({channels}), 4, -999, 999).stored()}};
}

void convolutions(Suite& suite, DataLayout layout) {
  const Data x = suite.data(image(layout, 2, 6, 5, 3));
  const auto y = [&](unsigned int h, unsigned int w, unsigned int c) {
    return suite.info(image(layout, 2, h, w, c), 16);
  };
  const Data weights = suite.data(image(layout, 4, 3, 2, 3));
  auto conv = window<Convolution2dDescriptor>(layout);
  RUN(Convolution2d, (conv, weights, EmptyOptional()), {x}, {y(3, 5, 4)});
  RUN(Convolution2d, (conv, weights), {x}, {y(3, 5, 4)});
  conv.m_BiasEnabled = true;
  conv.m_DilationX = 2;
  const Data bias = suite.bias(4);
  RUN(Convolution2d, (conv, weights, ConstTensor(bias)), {x}, {y(3, 4, 4)});

  auto depthwise = window<DepthwiseConvolution2dDescriptor>(layout);
  const Data square = suite.data({1, 3, 3, 3});  // a shape that the newer layout could have too
  RUN(DepthwiseConvolution2d, (depthwise, square, EmptyOptional()), {x}, {y(3, 4, 3)});
  depthwise.m_BiasEnabled = true;
  const Data doubling = suite.data({2, 3, 3, 2});
  const Data six = suite.bias(6);
  RUN(DepthwiseConvolution2d, (depthwise, doubling, Optional<ConstTensor>(six)), {x}, {y(3, 5, 6)});

  auto transposed = window<TransposeConvolution2dDescriptor>(layout);
  transposed.m_BiasEnabled = true;
  transposed.m_OutputShapeEnabled = true;  // 20.08 infers the wrong number of channels
  for (unsigned int i = 0; i < 4; ++i)
    transposed.m_OutputShape.push_back(y(12, 5, 4).GetShape()[i]);
  RUN(TransposeConvolution2d, (transposed, weights, Optional<ConstTensor>(bias)), {x},
      {y(12, 5, 4)});
  transposed.m_OutputShapeEnabled = transposed.m_BiasEnabled = false;  // but not for a batch of 1
  RUN(TransposeConvolution2d, (transposed, weights, EmptyOptional()),
      {suite.data(image(layout, 1, 6, 5, 3))}, {suite.info(image(layout, 1, 12, 5, 4), 16)});

  if (!suite.is_8_bit()) return;
  const auto scaled = per_channel(suite, weights.info.GetShape(), 4);
  RUN(Convolution2d, (conv, scaled.first, ConstTensor(scaled.second)), {x}, {y(3, 4, 4)});
  const auto scaled_depthwise = per_channel(suite, {2, 3, 3, 2}, 6);
  RUN(DepthwiseConvolution2d,
      (depthwise, scaled_depthwise.first, ConstTensor(scaled_depthwise.second)), {x}, {y(3, 5, 6)});
}

void fully_connected(Suite& suite) {
  FullyConnectedDescriptor dense;
  const Data x = suite.data({2, 2, 3, 1});
  const Data weights = suite.data({6, 4});
  RUN(FullyConnected, (dense, weights, EmptyOptional()), {x}, {suite.info({2, 4}, 12)});
  dense.m_BiasEnabled = dense.m_TransposeWeightMatrix = true;
  const Data transposed = suite.data({4, 6});
  const Data bias = suite.bias(4);
  RUN(FullyConnected, (dense, transposed, Optional<ConstTensor>(bias)), {x},
      {suite.info({2, 4}, 12)});
}

void pooling(Suite& suite, DataLayout layout) {
  const Data x = suite.data(image(layout, 2, 7, 5, 3));
  auto pool = window<Pooling2dDescriptor>(layout);
  pool.m_PoolHeight = 3;
  pool.m_PoolWidth = 2;
  for (const auto algorithm :
       {PoolingAlgorithm::Max, PoolingAlgorithm::Average, PoolingAlgorithm::L2}) {
    pool.m_PoolType = algorithm;
    for (const auto method : {PaddingMethod::Exclude, PaddingMethod::IgnoreValue}) {
      pool.m_PaddingMethod = method;
      pool.m_OutputShapeRounding = OutputShapeRounding::Floor;
      RUN(Pooling2d, (pool), {x}, {suite.info(image(layout, 2, 3, 5, 3), 3)});
      pool.m_OutputShapeRounding = OutputShapeRounding::Ceiling;
      RUN(Pooling2d, (pool), {x}, {suite.info(image(layout, 2, 4, 5, 3), 3)});
    }
  }
  Pooling2dDescriptor global;
  global.m_DataLayout = layout;
  global.m_PoolHeight = 7;
  global.m_PoolWidth = 5;
  RUN(Pooling2d, (global), {x}, {suite.info(image(layout, 2, 1, 1, 3))});
}

void normalizations(Suite& suite, DataLayout layout) {
  const Data x = suite.data(image(layout, 2, 4, 5, 3));
  const TensorInfo y = suite.info(x.info.GetShape(), 12);
  BatchNormalizationDescriptor batch;
  batch.m_DataLayout = layout;
  const std::vector<Data> lists = {suite.data({3}), suite.data({3}, 0.5, 2), suite.data({3}),
                                   suite.data({3})};
  RUN(BatchNormalization, (batch, lists[0], lists[1], lists[2], lists[3]), {x}, {y});

  L2NormalizationDescriptor l2;
  l2.m_DataLayout = layout;
  RUN(L2Normalization, (l2), {x}, {suite.info(x.info.GetShape(), 1)});

  NormalizationDescriptor local;
  local.m_DataLayout = layout;
  local.m_NormSize = 3;
  local.m_Alpha = 0.25F;
  local.m_Beta = 0.75F;
  local.m_K = 1.5F;
  RUN(Normalization, (local), {x}, {x.info});
  local.m_NormChannelType = NormalizationAlgorithmChannel::Within;
  if (layout == DataLayout::NCHW)
    RUN(Normalization, (local), {x}, {x.info});  // 20.08 has it for no other

  InstanceNormalizationDescriptor instance;
  instance.m_DataLayout = layout;
  instance.m_Gamma = 1.5F;
  instance.m_Beta = -0.5F;
  if (suite.is_float()) RUN(InstanceNormalization, (instance), {x}, {y});
}

void reductions(Suite& suite) {
  const Data x = suite.data({2, 3, 4, 5});
  SoftmaxDescriptor softmax;
  softmax.m_Beta = 1.5F;
  ArgMinMaxDescriptor extreme;
  for (const int axis : {-1, 1}) {
    softmax.m_Axis = extreme.m_Axis = axis;
    RUN(Softmax, (softmax), {x}, {suite.info({2, 3, 4, 5}, 1)});
    if (suite.is_float()) RUN(LogSoftmax, (softmax), {x}, {x.info});
    extreme.m_Function = axis == 1 ? ArgMinMaxFunction::Max : ArgMinMaxFunction::Min;
    RUN(ArgMinMax, (extreme), {x},
        {{axis == 1 ? TensorShape{2, 4, 5} : TensorShape{2, 3, 4}, DataType::Signed32}});
  }
  RUN(Mean, ({{1, 3}, true}), {x}, {suite.info({2, 1, 4, 1}, 2)});
  RUN(Mean, ({{0}, false}), {x}, {suite.info({3, 4, 5}, 2)});
  RUN(Mean, ({}), {x}, {suite.info({1}, 2)});
}

void resizing(Suite& suite, DataLayout layout) {
  const Data x = suite.data(image(layout, 1, 4, 5, 2));
  const TensorInfo y = suite.info(image(layout, 1, 7, 3, 2));
  ResizeDescriptor resize;
  ResizeBilinearDescriptor bilinear;
  resize.m_DataLayout = bilinear.m_DataLayout = layout;
  resize.m_TargetHeight = bilinear.m_TargetHeight = 7;
  resize.m_TargetWidth = bilinear.m_TargetWidth = 3;
  RUN(ResizeBilinear, (bilinear), {x}, {y});
  for (int mode = 0; mode < 6; ++mode) {
    resize.m_Method = mode < 3 ? ResizeMethod::Bilinear : ResizeMethod::NearestNeighbor;
    resize.m_AlignCorners = mode % 3 == 1;
    resize.m_HalfPixelCenters = mode % 3 == 2;
    RUN(Resize, (resize), {x}, {y});
  }
}

void block_moves(Suite& suite, DataLayout layout) {
  const auto y = [&](unsigned int n, unsigned int h, unsigned int w, unsigned int c) {
    return suite.info(image(layout, n, h, w, c));
  };
  const Data x = suite.data(image(layout, 6, 4, 2, 8));
  RUN(SpaceToDepth, ({2, layout}), {x}, {y(6, 2, 1, 32)});
  RUN(DepthToSpace, ({2, layout}), {x}, {y(6, 8, 4, 2)});
  SpaceToBatchNdDescriptor to_batch({3, 2}, {{1, 1}, {2, 0}});
  BatchToSpaceNdDescriptor to_space({3, 2}, {{1, 2}, {0, 1}});
  to_batch.m_DataLayout = to_space.m_DataLayout = layout;
  RUN(SpaceToBatchNd, (to_batch), {x}, {y(36, 2, 2, 8)});
  RUN(BatchToSpaceNd, (to_space), {x}, {y(1, 9, 3, 8)});
}

void moves(Suite& suite) {
  const Data x = suite.data({2, 3, 4});
  RUN(Reshape, (TensorShape{4, 6}), {x}, {suite.info({4, 6})});
  RUN(Permute, (PermutationVector{1, 2, 0}), {x}, {suite.info({4, 2, 3})});
  RUN(Transpose, (PermutationVector{1, 2, 0}), {x}, {suite.info({3, 4, 2})});
  RUN(Pad, ({{{0, 1}, {2, 0}, {1, 1}}, 7}), {x}, {suite.info({3, 5, 6})});
  RUN(Slice, ({{1, 0, 1}, {1, 2, 3}}), {x}, {suite.info({1, 2, 3})});
  StridedSliceDescriptor strided({1, 2, -1}, {2, 3, 0}, {1, 1, -2});
  strided.m_BeginMask = 2;
  strided.m_ShrinkAxisMask = 1;
  RUN(StridedSlice, (strided), {x}, {suite.info({3, 2})});
  RUN(Gather, (), {x, ints({3}, {1, 0, 1})}, {suite.info({3, 3, 4})});
  RUN(Gather, (GatherDescriptor(0)), {x, ints({1, 2}, {1, 1})}, {suite.info({1, 2, 3, 4})});
  RUN(Stack, ({1, 2, {2, 3, 4}}), {x, suite.data({2, 3, 4})}, {suite.info({2, 2, 3, 4})});

  const std::vector<TensorShape> shapes = {{2, 3, 4}, {2, 3, 1}};
  const OriginsDescriptor origins =
      CreateDescriptorForConcatenation(shapes.begin(), shapes.end(), 2);
  RUN(Concat, (origins), {x, noise(suite.info({2, 3, 1}, 3), 9)}, {suite.info({2, 3, 5}, 5)});
  RUN(Merger, (origins), {x, suite.data({2, 3, 1})}, {suite.info({2, 3, 5})});

  ViewsDescriptor views(2, 3);
  for (unsigned int i = 0; i < 6; ++i)
    views.SetViewSize(i / 3, i % 3, i % 3 == 1 ? 1 + i / 3 : 2 + i % 3);
  views.SetViewOriginCoord(1, 1, 1);
  RUN(Splitter, (views), {x}, {suite.info({2, 1, 4}), suite.info({2, 2, 4})});
}

void detection(Suite& suite) {
  DetectionPostProcessDescriptor settings;
  settings.m_MaxDetections = 12;
  settings.m_DetectionsPerClass = 3;
  settings.m_NumClasses = 3;
  settings.m_NmsScoreThreshold = 0.5F;
  settings.m_NmsIouThreshold = 0.3F;
  settings.m_ScaleX = settings.m_ScaleY = 10;
  settings.m_ScaleW = settings.m_ScaleH = 5;
  const Data encodings = suite.data({1, 14, 4}, -0.5, 0.5);
  // Tight clusters, far apart: in 20.08, a box that is suppressed still suppresses others.
  Numbers places;
  for (int box = 0; box < 14; ++box) places.insert(places.end(), {box % 5 * 3.0, 1, 2, 1});
  const Data anchors({{14, 4}, encodings.info.GetDataType(), 1}, places);
  Numbers distinct(56);  // Arm NN leaves the order of equal scores open
  for (std::size_t i = 0; i < distinct.size(); ++i)
    distinct[i] = static_cast<double>(i * 23 % 56) * (suite.is_float() ? 1.0 / 64 : 1);
  const Data scores({{1, 14, 4}, encodings.info.GetDataType(), 1.0F / 64}, distinct);
  for (const bool is_regular : {false, true}) {
    settings.m_UseRegularNms = is_regular;
    RUN(DetectionPostProcess, (settings, anchors), {encodings, scores},
        {float_info({1, 12, 4}), float_info({1, 12}), float_info({1, 12}), float_info({1})});
  }
}

/// The tensors of an LSTM of 3 inputs and 4 cells.
class LstmTensors {
 public:
  /// `make` is given "weights", "bias", "peephole" or "norm", and a shape.
  template <class Descriptor, class Make>
  LstmTensors(const Descriptor& descriptor, unsigned int outputs, const Make& make) {
    tensors_.reserve(32);
    const auto fill = [&](const char* kind, const TensorShape& shape,
                          std::vector<const ConstTensor**> gates, bool has_input_gate = true) {
      if (has_input_gate && descriptor.m_CifgEnabled) gates.erase(gates.begin());
      for (const ConstTensor** gate : gates) {
        data_.push_back(std::make_unique<Data>(make(std::string(kind), shape)));
        tensors_.push_back(*data_.back());
        *gate = &tensors_.back();
      }
    };
    LstmInputParams& p = parameters;
    fill("weights", {4, 3},
         {&p.m_InputToInputWeights, &p.m_InputToForgetWeights, &p.m_InputToCellWeights,
          &p.m_InputToOutputWeights});
    fill("weights", {4, outputs},
         {&p.m_RecurrentToInputWeights, &p.m_RecurrentToForgetWeights, &p.m_RecurrentToCellWeights,
          &p.m_RecurrentToOutputWeights});
    fill("bias", {4},
         {&p.m_InputGateBias, &p.m_ForgetGateBias, &p.m_CellBias, &p.m_OutputGateBias});
    if (descriptor.m_PeepholeEnabled)
      fill("peephole", {4},
           {&p.m_CellToInputWeights, &p.m_CellToForgetWeights, &p.m_CellToOutputWeights});
    if (descriptor.m_LayerNormEnabled)
      fill("norm", {4},
           {&p.m_InputLayerNormWeights, &p.m_ForgetLayerNormWeights, &p.m_CellLayerNormWeights,
            &p.m_OutputLayerNormWeights});
    if (!descriptor.m_ProjectionEnabled) return;
    fill("weights", {outputs, 4}, {&p.m_ProjectionWeights}, false);
    fill("bias", {outputs}, {&p.m_ProjectionBias}, false);
  }

  LstmInputParams parameters;

 private:
  std::vector<std::unique_ptr<Data>> data_;
  std::vector<ConstTensor> tensors_;
};

void lstm(Suite& suite) {
  for (unsigned int features = 0; features < 16; ++features) {
    LstmDescriptor settings;
    settings.m_CifgEnabled = (features & 1) != 0;
    settings.m_PeepholeEnabled = (features & 2) != 0;
    settings.m_ProjectionEnabled = (features & 4) != 0;
    settings.m_LayerNormEnabled = (features & 8) != 0;
    settings.m_ActivationFunc = std::vector<unsigned int>{4, 1, 3, 6, 4}[features % 5];
    settings.m_ClippingThresCell = settings.m_ClippingThresProj = features % 3 == 0 ? 0.75F : 0;
    const unsigned int outputs = settings.m_ProjectionEnabled ? 5 : 4;
    const LstmTensors tensors(settings, outputs, [&](const std::string&, const TensorShape& shape) {
      return suite.data(shape, -1, 1);
    });
    const TensorInfo hidden = float_info({2, outputs});
    RUN(Lstm, (settings, tensors.parameters),
        {suite.data({2, 3}), suite.data({2, outputs}), suite.data({2, 4})},
        {float_info({2, settings.m_CifgEnabled ? 12U : 16U}), hidden, float_info({2, 4}), hidden});
  }
}

/// Arm NN rounds each of its many steps to the cell's scale, so only the output can be within a
/// step.
void q_lstm(Suite& suite) {
  for (const bool is_coupled : {false, true}) {
    QLstmDescriptor settings;
    settings.m_CifgEnabled = is_coupled;
    settings.m_LayerNormEnabled = true;
    settings.m_InputIntermediateScale = settings.m_ForgetIntermediateScale = 1.0F / 4096;
    settings.m_CellIntermediateScale = settings.m_OutputIntermediateScale = 1.0F / 4096;
    settings.m_HiddenStateScale = 1.0F / 128;
    unsigned int seed = 0;
    const LstmTensors tensors(settings, 4, [&](const std::string& kind, const TensorShape& shape) {
      if (kind == "weights")
        return noise({shape, DataType::QSymmS8, 1.0F / 128}, ++seed, -0.9, 0.9);
      if (kind == "norm") return noise({shape, DataType::QSymmS16, 1.0F / 32768}, ++seed, 0.2, 0.9);
      return noise({shape, DataType::Signed32, 1.0F / 32768 / 1024}, ++seed, -0.5, 0.5);
    });
    const TensorInfo hidden({2, 4}, DataType::QAsymmS8, 1.0F / 128);
    const TensorInfo cell({2, 4}, DataType::QSymmS16, 1.0F / 4096);
    RUN(QLstm, (settings, tensors.parameters),
        {noise({{2, 3}, DataType::QAsymmS8, 1.0F / 128}, 50, -0.9, 0.9),
         noise(hidden, 51, -0.9, 0.9), noise(cell, 52)},
        {hidden, cell, hidden}, 2);
  }
}

/// Arm NN's CpuRef does not run this layer, but its serializer stores it.
void quantized_lstm(Suite& suite) {
  LstmDescriptor settings;
  settings.m_CifgEnabled = false;
  unsigned int seed = 0;
  const LstmTensors tensors(settings, 4, [&](const std::string& kind, const TensorShape& shape) {
    if (kind == "bias") return noise({shape, DataType::Signed32, 1.0F / 128 / 128}, ++seed);
    return noise({shape, DataType::QAsymmU8, 1.0F / 128, 128}, ++seed, -0.9, 0.9);
  });
  const LstmInputParams& all = tensors.parameters;
  QuantizedLstmInputParams gates;
#define COPY_GATE(Gate, bias)                                            \
  gates.m_InputTo##Gate##Weights = all.m_InputTo##Gate##Weights;         \
  gates.m_RecurrentTo##Gate##Weights = all.m_RecurrentTo##Gate##Weights; \
  gates.bias = all.bias
  COPY_GATE(Input, m_InputGateBias);
  COPY_GATE(Forget, m_ForgetGateBias);
  COPY_GATE(Cell, m_CellBias);
  COPY_GATE(Output, m_OutputGateBias);
#undef COPY_GATE
  const TensorInfo hidden({2, 4}, DataType::QAsymmU8, 1.0F / 128, 128);
  const TensorInfo cell({2, 4}, DataType::QSymmS16, 1.0F / 2048);
  RUN(QuantizedLstm, (gates),
      {noise({{2, 3}, DataType::QAsymmU8, 1.0F / 128, 128}, 50, -0.9, 0.9), noise(cell, 51),
       noise(hidden, 52, -0.9, 0.9)},
      {cell, hidden});
}

void run_everything(const Job& job) {
  for (const DataType type :
       {DataType::Float32, DataType::QAsymmU8, DataType::QAsymmS8, DataType::QSymmS16}) {
    Suite suite(job, type);
    for (const auto programs :
         {unary_layers, binary_layers, fully_connected, reductions, moves, detection})
      programs(suite);
    for (const auto programs : {convolutions, pooling, normalizations, resizing, block_moves}) {
      for (const DataLayout layout : layouts) programs(suite, layout);
    }
    if (type == DataType::Float32) lstm(suite);
    if (type == DataType::QAsymmS8) q_lstm(suite);
    if (type == DataType::QAsymmU8) quantized_lstm(suite);
  }
}

}  // namespace
}  // namespace test
}  // namespace armnn

int main(int count, char** arguments) {
  if (count < 2 || count > 4) return 2;
  std::cout.precision(9);
  armnn::test::run_everything(
      {arguments[1], count > 2 ? arguments[2] : "", count > 3 ? arguments[3] : ""});
  return 0;
}
