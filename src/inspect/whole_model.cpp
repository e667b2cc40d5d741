#include "inspect/whole_model.hpp"

#include <algorithm>
#include <set>

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "inspect/mismatch.hpp"
#include "kernels/simd/control.hpp"

// Rewrites give a plan's inner values other meanings. So to learn what a plan makes of a value,
// this runs the nodes that lead to it as a model of their own.

namespace junco::inspect {
namespace {

/// Rounding adds up along a model, so the whole gets this many times one step's tolerance.
constexpr double model_slack = 100;

using Nodes = std::span<const ir::Node* const>;

/// The bounds of the terms grow with each node, so they need a limit.
std::optional<std::string> mismatch_with(Oracle& oracle, ir::ValueId id, const Tensor& result,
                                         double limit) {
  if (!find_mismatch_beyond(result, oracle.value(id), {})) return {};
  Bounds bounds = oracle.bounds(id);
  for (double& bound : bounds) bound = std::min(bound, limit);
  return find_mismatch_beyond(result, oracle.value(id), bounds);
}

/// Whether the node makes whole steps of floats, so that their last bit may change its result by
/// one.
bool rounds_to_steps(const ir::Graph& graph, const ir::Node& node) {
  if (!is_elementwise(node.op) || !is_float(graph.type(node.inputs[0]).dtype)) return false;
  const auto* unary = node.op.as<Unary>();
  if (unary == nullptr) return !is_float(graph.type(node.outputs[0]).dtype);
  return unary->kind == UnaryKind::floor || unary->kind == UnaryKind::ceil ||
         unary->kind == UnaryKind::round;
}

/// A graph as it is written, with its inputs and its state.
class WrittenModel {
 public:
  WrittenModel(const ir::Graph& graph, ops::Tensors inputs, const Trial& trial)
      : graph_(graph), inputs_(inputs), trial_(trial), plain_(graph, inputs, trial.tolerance) {}

  /// With what a plan gives for the value.
  std::optional<std::string> compare(ir::ValueId id, const Tensor& result) {
    const Tensor& expected = plain_.value(id);
    const double relative = trial_.tolerance * model_slack;
    const double steps =
        expected.quantization()
            ? std::max(relative * static_cast<double>(range_of(expected.dtype()).max), 1.0)
            : 0;
    const double limit = allowed_gap(expected, {relative, steps});
    if (!mismatch_with(plain_, id, result, limit)) return {};
    return mismatch_with(with_ties_of_plan(), id, result, limit);
  }

  /// Walks back from a value that differs to a node whose operands all agree, and finds a short
  /// excerpt that shows it. Empty if the value does not differ apart from the other outputs.
  std::optional<Difference> trace(ir::ValueId id) {
    std::set<ir::ValueId> tried;
    const auto differs = [&](ir::ValueId value) {
      return plain_.computes(value) && tried.insert(value).second &&
             try_excerpt(plain_.nodes_for(value), value).has_value();
    };
    if (!differs(id)) return {};
    while (true) {
      const std::vector<ir::ValueId>& operands = plain_.producer(id).inputs;
      const auto cause = std::ranges::find_if(operands, differs);
      if (cause == operands.end()) break;
      id = *cause;
    }
    const std::vector<const ir::Node*> nodes = plain_.nodes_for(id);
    for (std::size_t count = 1; count < nodes.size(); count *= 2) {
      if (auto found = try_excerpt(Nodes(nodes).last(count), id)) return found;
    }
    return try_excerpt(nodes, id);
  }

 private:
  /// Sets `cut` to the nodes, which end in the value, and gives their plan's result.
  Tensor run_excerpt(Nodes nodes, ir::ValueId id, Difference& cut) {
    plain_.value(id);
    plain_.add_excerpt(nodes, id, cut);
    return watch(ir::Access::graph_of(cut.excerpt), cut.inputs, trial_).outputs[0];
  }

  std::optional<Difference> try_excerpt(Nodes nodes, ir::ValueId id) {
    Difference difference;
    const Tensor result = run_excerpt(nodes, id, difference);
    const ir::Graph& excerpt = ir::Access::graph_of(difference.excerpt);
    // With all of its nodes, the value is worked out already.
    auto mismatch = nodes.size() == plain_.nodes_for(id).size()
                        ? compare(id, result)
                        : WrittenModel(excerpt, difference.inputs, trial_)
                              .compare(excerpt.outputs[0].value, result);
    if (!mismatch) return {};
    difference.nodes = ir::describe(plain_.producer(id));
    difference.mismatch = std::move(*mismatch);
    return difference;
  }

  /// A float near a tie may round to either step, and later nodes can magnify that at will. This
  /// oracle takes the plan's side of each such tie.
  Oracle& with_ties_of_plan() {
    if (tied_) return *tied_;
    Oracle& tied = tied_.emplace(graph_, inputs_, trial_.tolerance);
    for (const ir::Node& node : graph_.nodes) {
      if (!rounds_to_steps(graph_, node)) continue;
      const ir::ValueId id = node.outputs[0];
      if (tied.bounds(id).empty()) continue;
      Difference cut;
      const Tensor result = run_excerpt(plain_.nodes_for(id), id, cut);
      if (!mismatch_with(tied, id, result, 1)) tied.accept(id, result);
    }
    return tied;
  }

  const ir::Graph& graph_;
  ops::Tensors inputs_;
  const Trial& trial_;
  Oracle plain_;
  std::optional<Oracle> tied_;
};

}  // namespace

std::optional<Difference> check_outputs(const ir::Graph& graph, ops::Tensors inputs,
                                        ops::Tensors outputs, const Trial& trial) {
  const kernels::FloatModeGuard float_mode;
  std::vector<Tensor> with_state(inputs.begin(), inputs.end());
  with_state.insert(with_state.end(), graph.state.begin(), graph.state.end());
  WrittenModel written(graph, with_state, trial);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const ir::Port& port = graph.outputs[i];
    auto mismatch = written.compare(port.value, outputs[i]);
    if (!mismatch) continue;
    std::optional<Difference> difference = written.trace(port.value);
    if (!difference) {  // only the whole model shows it
      difference.emplace();
      difference->nodes = fmt::format("output \"{}\"", port.name);
      difference->mismatch = std::move(*mismatch);
      ir::Access::graph_of(difference->excerpt) = graph;
      difference->inputs.assign(inputs.begin(), inputs.end());
    }
    difference->is_from_rewrites = true;
    return difference;
  }
  return {};
}

}  // namespace junco::inspect
