#pragma once

#include <algorithm>

#include "passes/fuse/fusion.hpp"
#include "passes/passes.hpp"
#include "support/interpret.hpp"
#include "support/tensors.hpp"

namespace junco::test {

inline const Transpose to_last{{0, 2, 3, 1}};
inline const Transpose to_first{{0, 3, 1, 2}};

/// For a graph whose shapes are all static.
inline void make_views(ir::Graph& graph) {
  ir::Symbols none({});
  passes::make_dense_views(graph, none);
}

inline void run_pass(void (*pass)(ir::Graph&), ir::Graph& graph) { pass(graph); }

inline void run_pass(void (*pass)(ir::Editor&), ir::Graph& graph) {
  ir::Editor editor(graph);
  pass(editor);
  editor.finish();
}

/// A graph with seeded inputs, and the check that a rewrite keeps its results.
struct Rewriting {
  explicit Rewriting(unsigned seed = 1) : random(seed) {}

  ir::ValueId input(const TensorType& type, const std::optional<Shape>& declared = {}) {
    inputs.push_back(random_tensor(random, type));
    return graph.add_input("", {type.dtype, declared.value_or(type.shape), type.quantization});
  }
  ir::ValueId constant(const TensorType& type) {
    return graph.add_constant(random_tensor(random, type));
  }
  ir::ValueId floats(const Shape& shape) { return constant({DType::f32, shape}); }
  ir::ValueId add(const Op& op, List<ir::ValueId> operands) { return graph.add_node(op, operands); }

  /// A 1 x 1 convolution of a channels-first tensor, as a reader writes it.
  ir::ValueId conv(ir::ValueId x, std::int64_t depth, std::int64_t channels) {
    const Encoding encoding = graph.type(x).encoding();
    const Quantization scale = encoding.quantization ? Quantization(0.004F, 0) : Quantization();
    const ir::ValueId weights = constant({encoding.dtype, {channels, 1, 1, depth}, scale});
    return add(to_first, {add(Conv{}, {add(to_last, {x}), weights})});
  }

  template <class Subject>
  void rewrite(void (*pass)(Subject&), List<ir::ValueId> outputs, double tolerance = 0) {
    for (const ir::ValueId id : outputs) graph.outputs.push_back({"", id});
    const std::vector<Tensor> before = interpret(graph, inputs);
    run_pass(pass, graph);
    passes::fold_constants(graph);
    passes::remove_dead_nodes(graph);
    const std::vector<Tensor> after = interpret(graph, inputs);
    for (std::size_t i = 0; i < before.size(); ++i) {
      EXPECT_TRUE(same(after[i], before[i], tolerance)) << "output " << i;
    }
  }

  template <class T>
  std::ptrdiff_t count() const {
    return std::ranges::count_if(graph.nodes,
                                 [](const ir::Node& node) { return node.op.as<T>() != nullptr; });
  }

  Random random;
  ir::Graph graph;
  std::vector<Tensor> inputs;
};

}  // namespace junco::test
