#include <sstream>

#include "arm_compute/graph/TypeLoader.h"
#include "arm_compute/graph/algorithms/TopologicalSort.h"
#include "arm_compute/graph/nodes/SoftmaxLayerNode.h"
#include "compat/arm_compute/graph/net.hpp"

namespace arm_compute::test {
namespace {

using graph::NodeType;

TensorDescriptor floats(const TensorShape& shape) { return {shape, DataType::F32}; }

/// Appends `letter` to the log, and returns true that many times.
Accessor logging(std::string& log, char letter, int turns) {
  return calling([&log, letter, turns](ITensor&) mutable {
    log += letter;
    return turns-- > 0;
  });
}

TEST(GraphRuns, TheLoopGoesOnUntilAnAccessorSaysNo) {
  const auto calls = [](int inputs, int outputs) {
    std::string log;
    Stream stream(0, "loop");
    SubStream other(stream);
    stream << InputLayer(floats({2}), logging(log, 'a', inputs));
    other << InputLayer(floats({2}), logging(log, 'b', 9));
    stream << EltwiseLayer(stream, other, EltwiseOperation::Add)
           << OutputLayer(logging(log, 'x', outputs));
    other << ActivationLayer(ActivationLayerInfo(Activation::ABS))
          << OutputLayer(logging(log, 'y', 9));
    stream.finalize(Target::NEON, {});
    log += '|';
    stream.run();
    return log;
  };
  EXPECT_EQ(calls(2, 9), "|abxyabxyab");
  EXPECT_EQ(calls(9, 1), "|abxyabxy");
  EXPECT_EQ(calls(0, 9), "|ab");
}

TEST(GraphRuns, ConstantsAreReadOnceInOrderAndFreed) {
  std::string log;
  Stream stream(0, "constants");
  SubStream unused(stream);
  unused << ConstantLayer(floats({2}), logging(log, 'u', 0));
  stream << InputLayer(floats({2, 2, 2}), logging(log, 'i', 2))
         << ConvolutionLayer(1, 1, 2, logging(log, 'w', 0), logging(log, 'b', 0), PadStrideInfo())
         << BatchNormalizationLayer(logging(log, 'm', 0), logging(log, 'v', 0),
                                    logging(log, 'G', 0), logging(log, 'B', 0))
         << OutputLayer(logging(log, 'o', 9));
  EXPECT_EQ(log, "");
  stream.finalize(Target::NEON, {});
  stream.run();
  EXPECT_EQ(log, "wbmvBGioioi");
  for (const NodeID id : stream.graph().nodes(NodeType::Const)) {
    EXPECT_EQ(stream.graph().node(id)->output(0)->handle()->tensor().buffer(), nullptr);
  }
}

TEST(GraphRuns, EachTurnHasItsOwnInputAndAllocatesNothing) {
  float sum = 0;
  float next = 0;
  const auto element = [](ITensor& tensor) -> float& {
    return *reinterpret_cast<float*>(tensor.buffer());
  };
  Stream stream(0, "turns");
  stream << InputLayer(floats({1}), calling([&](ITensor& x) { return (element(x) = ++next) != 4; }))
         << ActivationLayer(ActivationLayerInfo(Activation::SQUARE))
         << OutputLayer(calling([&](ITensor& y) { return (sum += element(y)) < 100; }));
  stream.finalize(Target::NEON, {});
  stream.run();
  EXPECT_EQ(sum, 1 + 4 + 9);
  const int before = allocations();
  stream.run();
  EXPECT_EQ(allocations(), before);
  EXPECT_EQ(sum, 14 + 25 + 36 + 49);
}

TEST(GraphRuns, WhatNoAccessorWritesIsZero) {
  const Tensor x = image({1, 3, 4, 4}, DataLayout::NHWC);
  const auto idle = [] { return calling([](ITensor&) { return true; }); };
  Net net(x);
  net << ConvolutionLayer(3, 3, 4, nullptr, idle(), PadStrideInfo())
      << BatchNormalizationLayer(idle(), idle(), idle(), idle()) << SoftmaxLayer();
  net.expect_image({1, 4, 2, 2}, [](const Place&) { return 0.25; });
}

TEST(GraphRuns, AnAccessorMayLendItsOwnMemory) {
  std::array<float, 2> mine = {-1, 2};
  Values result;
  Stream stream(0, "import");
  stream << InputLayer(floats({2}), calling([&](ITensor& x) {
                         return static_cast<bool>(
                             dynamic_cast<Tensor&>(x).allocator()->import_memory(mine.data()));
                       }))
         << ActivationLayer(ActivationLayerInfo(Activation::ABS)) << OutputLayer(into(result));
  stream.finalize(Target::NEON, {});
  stream.run();
  EXPECT_EQ(result, Values({1, 2}));
}

TEST(GraphRuns, AGraphMayComputeNothing) {
  const Tensor x = counting({2, 2});
  Net net(x);
  net << ReshapeLayer(TensorShape(2, 2));
  net.expect_result({2, 2}, {0, 1, 2, 3});

  std::string log;
  Stream direct(1, "direct");
  direct << InputLayer(floats({2}), nullptr) << OutputLayer(logging(log, 'o', 1));
  direct.finalize(Target::NEON, {});
  direct.run();
  EXPECT_EQ(log, "oo");  // one tensor has one accessor
}

TEST(GraphRuns, NodesMayBeConnectedInAnyOrder) {
  const Tensor x = filled({2}, {-3, 2});
  Values result;
  graph::Graph nodes(7, "by hand");
  const NodeID output = nodes.add_node<graph::OutputNode>();
  const NodeID square = nodes.add_node<graph::ActivationLayerNode>(Activation::SQUARE);
  const NodeID relu = nodes.add_node<graph::ActivationLayerNode>(Activation::RELU);
  const NodeID input = nodes.add_node<graph::InputNode>(floats({2}));
  nodes.add_connection(square, 0, output, 0);
  nodes.add_connection(relu, 0, square, 0);
  nodes.add_connection(input, 0, relu, 0);
  nodes.node(input)->output(0)->set_accessor(from(x));
  nodes.node(output)->input(0)->set_accessor(into(result));
  EXPECT_EQ(graph::bfs(nodes), std::vector({input, relu, square, output}));

  graph::GraphContext context;
  graph::PassManager passes;
  graph::GraphManager manager;
  manager.finalize_graph(nodes, context, passes, Target::UNSPECIFIED);
  manager.execute_graph(nodes);
  EXPECT_EQ(result, Values({0, 4}));
  EXPECT_EQ(nodes.node(relu)->assigned_target(), Target::NEON);
  expect_error([&] { manager.finalize_graph(nodes, context, passes, Target::NEON); },
               "id 7 is finalized already");

  manager.invalidate_graph(nodes);
  expect_error([&] { manager.execute_graph(nodes); }, "graph \"by hand\" is not finalized");
  struct DropRelu : graph::IGraphMutator {
    void mutate(graph::Graph& graph) override {
      graph.remove_node(2);
      graph.add_connection(3, 0, 1, 0);
    }
    MutationType type() const override { return MutationType::IR; }
    const char* name() override { return "DropRelu"; }
  };
  passes.append(std::make_unique<DropRelu>());
  passes.append(std::make_unique<graph::NodeFusionMutator>());
  manager.finalize_graph(nodes, context, passes, Target::NEON);
  manager.execute_graph(nodes);
  EXPECT_EQ(result, Values({9, 4}));
  EXPECT_EQ(nodes.nodes(NodeType::ActivationLayer), std::vector({square}));
}

TEST(GraphRuns, ALayerOfTheProgramsOwnAddsNodes) {
  struct Twice : ILayer {
    NodeID create_layer(IStream& stream) override {
      const graph::NodeIdxPair tail = {stream.tail_node(), 0};
      return GraphBuilder::add_elementwise_node(stream.graph(), {name(), Target::NEON}, tail, tail,
                                                EltwiseOperation::Add);
    }
  };
  const Tensor x = filled({2}, {1, -4});
  Net net(x);
  net << Twice() << Twice();
  net.expect_result({2}, {4, -16});
}

TEST(GraphErrors, ALayerThatDoesNotFitIsNamedAndLeftOut) {
  const Tensor x = counting({2, 3});
  const Tensor y = counting({4});
  Net net(x);
  const SubStream other = net.branch(y);
  expect_error(
      [&] { net << EltwiseLayer(net.stream, other, EltwiseOperation::Add).set_name("sum"); },
      "EltwiseLayer \"sum\": ");
  expect_error([&] { net << ReshapeLayer(TensorShape(5)); }, "ReshapeLayer 3: ");
  expect_error([&] { net << ReshapeLayer(TensorShape(5)); }, "; input 0 is F32 (2,3) NCHW");
  expect_error([&] { net << ConvolutionLayer(1, 1, 2, nullptr, nullptr, {}, 0).set_name("c"); },
               "\"c\": 1 channels do not make 0 groups");
  expect_error([&] { net << ConvolutionLayer(0, 1, 2, nullptr, nullptr, {}).set_name("c"); },
               "Const \"cWeights\": it must have a shape");
  expect_error([&] { net << ResizeLayer(InterpolationPolicy::BILINEAR, -1, 1); },
               "a scale of -1 makes an extent of -2");
  expect_error([&] { net << OutputLayer(nullptr, 1); }, "Input 0 has no output 1");
  net << ActivationLayer(ActivationLayerInfo(Activation::SQUARE));
  net.expect_result({2, 3}, {0, 1, 4, 9, 16, 25});
}

TEST(GraphErrors, AStreamNeedsAnInputFirst) {
  Stream stream(0, "empty");
  expect_error([&] { stream << SoftmaxLayer().set_name("s"); },
               "SoftmaxLayer \"s\": input is null");
  expect_error([&] { stream << FullyConnectedLayer(2, nullptr, nullptr).set_name("f"); },
               "\"f\" has no input");
  expect_error([&] { stream << InputLayer({}, nullptr).set_name("i"); },
               "Input \"i\": it must have a shape");
  expect_error([&] { stream.run(); }, "graph \"empty\" is not finalized");
  expect_error([&] { stream.finalize(Target::NEON, {}); }, "no input and no output");
}

TEST(GraphErrors, FinalizeChecksNodesThatWereAddedByHand) {
  Stream stream(0, "by hand");
  stream << InputLayer(floats({2}), nullptr);
  graph::Graph& nodes = stream.graph();
  const NodeID sum = nodes.add_node<graph::EltwiseLayerNode>(EltwiseOperation::Add);
  nodes.add_connection(0, 0, sum, 0);
  expect_error([&] { nodes.add_connection(0, 0, sum, 2); }, "EltwiseLayer 1 has no input 2");
  expect_error([&] { nodes.add_connection(9, 0, sum, 1); }, "has no node 9");
  expect_error([&] { stream.finalize(Target::NEON, {}); }, "EltwiseLayer 1: b is null");
  nodes.add_connection(sum, 0, sum, 1);
  expect_error([&] { stream.finalize(Target::NEON, {}); }, "EltwiseLayer 1 is on a cycle");
  nodes.add_connection(0, 0, sum, 1);
  nodes.node(sum)->output(0)->desc().shape = TensorShape(3);
  expect_refusal(nodes.node(sum)->validate(), "output must have the shape (2)");
}

TEST(GraphText, VisitorsSeeEachKindOfNode) {
  struct Lister : graph::DefaultNodeVisitor {
    using DefaultNodeVisitor::visit;
    void visit(graph::ConvolutionLayerNode& node) override {
      text << node.convolution_method() << ',' << node.fast_math_hint() << ','
           << node.requested_target() << ' ';
    }
    void default_visit(graph::INode& node) override { text << node.type() << node.name() << ' '; }
    std::ostringstream text;
  };
  Stream stream(0, "visited");
  stream << Target::CL << graph::ConvolutionMethod::Winograd << FastMathHint::Enabled
         << InputLayer(floats({2, 2}), nullptr);
  SubStream branch(stream);
  branch << ConvolutionLayer(1, 1, 1, nullptr, nullptr, {}).set_name(":c") << ReorgLayer(2);
  Lister lister;
  for (const auto& node : stream.graph().nodes()) node->accept(lister);
  EXPECT_EQ(lister.text.str(), "Input Const:cWeights Winograd,Enabled,CL ReorgLayer ");
}

TEST(GraphText, TheDotPrinterQuotesNames) {
  Stream stream(0, "my net");
  stream << InputLayer(floats({2, 3}), nullptr).set_name("a \"b\"") << OutputLayer(nullptr);
  std::ostringstream text;
  graph::DotGraphPrinter().print(stream.graph(), text);
  EXPECT_EQ(text.str(), R"dot(digraph "my net" {
n0 [label = "a \"b\"\nInput"];
n1 [label = "Output"];
n0 -> n1 [label = "(2,3)\nF32\nNCHW"];
}
)dot");
}

TEST(GraphText, NamesAreReadInEitherCase) {
  std::istringstream words("nhwc NEON gemm optimized3x3 unspecified");
  DataLayout layout = {};
  Target target = {};
  graph::ConvolutionMethod method = {};
  DepthwiseConvolutionMethod depthwise = {};
  words >> layout >> target >> method >> depthwise;
  std::ostringstream text;
  text << layout << ' ' << target << ' ' << method << ' ' << depthwise << ' ' << DataType::F16;
  EXPECT_EQ(text.str(), "NHWC Neon GEMM Optimized3x3 F16");
  EXPECT_THROW(words >> target, std::invalid_argument);
}

}  // namespace
}  // namespace arm_compute::test
