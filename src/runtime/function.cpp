#include "junco/function.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "graph/control.hpp"
#include "ops/dispatch.hpp"
#include "passes/fuse/fusion.hpp"
#include "passes/passes.hpp"
#include "plan/placement.hpp"
#include "runtime/executor.hpp"
#include "runtime/options.hpp"

namespace junco {
namespace {

/// There is no model here, so what would be a model's fault is the call's.
template <class Body>
auto blaming_the_call(const Body& body) {
  try {
    return body();
  } catch (const InvalidModel& error) {
    throw BadInput(error.what());
  }
}

/// Shares the constants' elements.
ir::Graph graph_of(const Op& op, List<Operand> operands) {
  return blaming_the_call([&] {
    ir::Graph graph;
    std::vector<ir::ValueId> ids;
    for (const auto& [type, constant] : operands) {
      if (constant) {
        ids.push_back(graph.add_constant(constant));
      } else {
        ids.push_back(type ? graph.add_input(fmt::format("operand {}", ids.size()), *type)
                           : ir::no_value);
      }
    }
    graph.add_node(op, ids);
    for (const ir::ValueId id : graph.nodes[0].outputs) {
      graph.outputs.push_back({fmt::format("result {}", graph.outputs.size()), id});
    }
    return graph;
  });
}

ir::Graph with_own_constants(ir::Graph graph) {
  for (ir::Value& value : graph.values) value.constant = value.constant.clone();
  return graph;
}

std::shared_ptr<const runtime::Engine> engine_of(ir::Graph graph, const Options& options) {
  const std::string subject(ops::label(graph.nodes[0].op));
  if (ir::has_subgraphs(graph.nodes[0].op)) passes::widen_halves(graph);
  return blaming_the_call(
      [&] { return runtime::Engine::for_graph(std::move(graph), options, subject); });
}

template <class Body>
std::optional<std::string> message_thrown_by(const Body& body) {
  try {
    body();
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

void check_support(std::string_view backend, const Op& op, List<Operand> operands) {
  const Options options = runtime::resolve({.backends = {std::string(backend)}, .strict = true});
  ir::Graph graph = graph_of(op, operands);
  if (!plan::allows_rewrites(options)) return;  // the reference runs everything

  if (ops::depends_on_data(op)) return plan::check_boundary(graph, graph.nodes, options);
  for (const ir::Value& value : graph.values) {
    check(value.type.shape.is_static(), "{}: support depends on the shapes, and {} is not known",
          ops::label(op), value.type.shape);
  }
  for (std::size_t i = 0; i < operands.size(); ++i) {
    check(!ops::is_shape_operand(op, i) || !operands[i].type || operands[i].constant,
          "{}: support depends on the values of operand {}, which are not known", ops::label(op),
          i);
  }
  ir::Symbols none({});
  passes::make_dense_views(graph, none);
  std::vector<std::string> warnings;
  plan::place_nodes(graph, {}, runtime::make_backends(options, warnings), options);
}

}  // namespace

std::vector<Tensor> apply_all(const Op& op, List<Tensor> operands, const Options& options) {
  // All but the first are constants, so that weights reach the kernels that pack them.
  std::vector<Operand> known(operands.begin(), operands.end());
  const bool has_input = !operands.empty() && operands[0];
  if (has_input) known[0].constant = {};
  runtime::Executor executor(engine_of(graph_of(op, known), options));
  return executor.run(operands.first(has_input ? 1 : 0));
}

Tensor apply(const Op& op, List<Tensor> operands, const Options& options) {
  std::vector<Tensor> results = apply_all(op, operands, options);
  check(results.size() == 1, "{}: it has {} results, so call apply_all", ops::label(op),
        results.size());
  return std::move(results[0]);
}

Function::Function(const Op& op, List<Operand> operands, const Options& options)
    : model_(Model::Engines{engine_of(with_own_constants(graph_of(op, operands)), options)}),
      session_(model_) {}

std::vector<TensorType> result_types(const Op& op, List<Operand> operands) {
  const ir::Graph graph = graph_of(op, operands);
  std::vector<TensorType> types(graph.outputs.size());
  std::ranges::transform(graph.outputs, types.begin(),
                         [&](const ir::Port& output) { return graph.type(output.value); });
  return types;
}

std::optional<std::string> why_invalid(const Op& op, List<Operand> operands) {
  return message_thrown_by([&] { graph_of(op, operands); });
}

std::optional<std::string> why_unsupported(std::string_view backend, const Op& op,
                                           List<Operand> operands) {
  return message_thrown_by([&] { check_support(backend, op, operands); });
}

}  // namespace junco
