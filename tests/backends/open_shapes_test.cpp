#include <cstring>
#include <optional>

#include "cases/choices.hpp"
#include "cases/families.hpp"
#include "core/dtype.hpp"
#include "kernels/simd/control.hpp"
#include "runtime/executor.hpp"
#include "support/guarded.hpp"
#include "support/interpret.hpp"

// Each case again, with every dimension of its inputs open. One session meets several shapes, most
// of which the graph refuses, so programs are bound again and their guards are tried.

namespace junco::test {
namespace {

ir::Graph with_open_inputs(const ir::Graph& closed) {
  ir::Graph graph = closed;
  graph.nodes.clear();
  for (const ir::Port& input : graph.inputs) {
    TensorType& type = graph.values[input.value].type;
    for (int axis = 0; axis < type.shape.rank(); ++axis) {
      if (axis != type.quantization.axis()) type.shape[axis] = Shape::unknown;
    }
  }
  for (const ir::Node& node : closed.nodes) {
    graph.add_node(node.op, node.inputs);
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      graph.values[node.outputs[i]].type = graph.type(graph.nodes.back().outputs[i]);
    }
    graph.nodes.back() = node;
  }
  return graph;
}

/// Repeats the tensor's elements to fill the shape.
Tensor refilled(const Tensor& tensor, const Shape& shape) {
  const Tensor filled({tensor.dtype(), shape, tensor.quantization()});
  for (std::size_t done = 0; tensor.bytes() > 0 && done < filled.bytes(); done += tensor.bytes()) {
    std::memcpy(static_cast<std::byte*>(filled.mutable_data()) + done, tensor.data(),
                std::min(tensor.bytes(), filled.bytes() - done));
  }
  return guarded_copy(filled, Guard::after);
}

/// Changes one extent: in one place, or in all that have it.
std::vector<Tensor> with_another_extent(Random& random, std::vector<Tensor> inputs) {
  const auto chosen = static_cast<std::size_t>(pick(random, 0, std::ssize(inputs) - 1));
  const Shape of_chosen = inputs[chosen].shape();
  if (of_chosen.rank() == 0) return inputs;
  const auto chosen_axis = static_cast<int>(pick(random, 0, of_chosen.rank() - 1));
  const std::int64_t from = of_chosen[chosen_axis];
  const std::int64_t to = std::max<std::int64_t>(from + pick(random, {-3, -1, 1, 2, 7}), 1);
  const bool is_everywhere = !one_in(random, 4);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    Shape shape = inputs[i].shape();
    for (int axis = 0; axis < shape.rank(); ++axis) {
      const bool is_chosen = (i == chosen && axis == chosen_axis) || (is_everywhere && from > 1);
      if (is_chosen && shape[axis] == from && axis != inputs[i].quantization().axis())
        shape[axis] = to;
    }
    inputs[i] = refilled(inputs[i], shape);
  }
  return inputs;
}

template <class Run>
std::optional<std::vector<Tensor>> unless_refused(const Run& run) {
  try {
    return run();
  } catch (const Error&) {
    return {};
  }
}

class OpenShapes : public testing::TestWithParam<Family> {};

TEST_P(OpenShapes, GiveWhatANewModelGivesAndRefuseWhatTheReferenceDoes) {
  const kernels::FloatModeGuard float_mode;
  for (int i = 0; i < std::min(GetParam().small_cases, 60); ++i) {
    const Case test = GetParam().case_at(Size::small, i);
    if (test.inputs.empty()) continue;
    SCOPED_TRACE(testing::Message() << "case " << i << "\n" << describe(test));
    const ir::Graph graph = with_open_inputs(test.graph);
    const Options options{.threads = 1 + i % 3};
    runtime::Executor session(runtime::Engine::for_graph(graph, options));
    Random random(i);
    for (int round = 0; round < 8; ++round) {
      const bool is_original = round == 1 + i % 2 * 6;
      const std::vector<Tensor> inputs =
          is_original ? test.inputs : with_another_extent(random, test.inputs);
      const auto expected = unless_refused([&] { return interpret_model(graph, inputs); });
      const auto results = unless_refused([&] { return session.run(inputs); });
      ASSERT_EQ(results.has_value(), expected.has_value()) << "round " << round;
      if (!results || !expected) continue;
      const std::vector<Tensor> anew =
          runtime::Executor(runtime::Engine::for_graph(graph, options)).run(inputs);
      for (std::size_t k = 0; k < anew.size(); ++k) {
        ASSERT_EQ((*results)[k].type(), (*expected)[k].type()) << "round " << round;
        ASSERT_TRUE(same((*results)[k], anew[k])) << "round " << round;
        // A case's tolerance suits its own elements, and an exact case is exact for any.
        if (is_original || !is_float(anew[k].dtype())) {
          ASSERT_TRUE(same(anew[k], (*expected)[k], test.tolerance)) << "round " << round;
        }
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Cpu, OpenShapes, testing::ValuesIn(families),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace junco::test
