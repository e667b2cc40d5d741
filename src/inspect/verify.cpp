#include <algorithm>
#include <map>

#include "core/check.hpp"
#include "core/dtype.hpp"
#include "inspect/oracle.hpp"
#include "kernels/simd/control.hpp"
#include "passes/passes.hpp"
#include "runtime/arguments.hpp"
#include "runtime/executor.hpp"

namespace junco::inspect {
namespace {

/// Rounding adds up along a model, so the whole gets this many times one step's tolerance.
constexpr double model_slack = 100;

/// A plan that is running.
struct Stage {
  Stage(const runtime::Plan& running, ops::Tensors inputs)
      : plan(running), oracle(*running.graph, inputs) {
    for (std::size_t i = 0; i < plan.origins.size(); ++i) {
      const backends::Step& step = plan.schedule.steps[i].step;
      if (step.reads_device() != step.writes_device()) continue;  // a transfer computes nothing
      for (const ir::ValueId id : step.outputs) last_writers[id] = i;
    }
  }

  const runtime::Plan& plan;
  Oracle oracle;
  /// Several steps may each write a part of a value.
  std::map<ir::ValueId, std::size_t> last_writers;
};

Difference difference_at(const runtime::Plan& plan, std::size_t index, std::string mismatch) {
  Difference difference;
  difference.nodes = plan.schedule.steps[index].step.source;
  difference.backend = plan.origins[index].backend;
  difference.kernel = plan.schedule.steps[index].step.kernel;
  difference.mismatch = std::move(mismatch);
  return difference;
}

class Checker {
 public:
  Checker(const ir::Graph& graph, ops::Tensors inputs, double tolerance, const Fault& fault)
      : graph_(graph), as_written_(graph, inputs), tolerance_(tolerance), fault_(fault) {
    has_floats_ = std::ranges::any_of(graph.nodes, [&](const ir::Node& node) {
      return is_float(graph.type(node.outputs[0]).dtype);
    });
  }

  runtime::AfterStep begin(const runtime::Plan& plan, ops::Tensors inputs, bool is_in_loop) {
    return [this, is_in_loop, stage = std::make_shared<Stage>(plan, inputs)](std::size_t index,
                                                                             void* const* results) {
      ++steps_;
      const std::vector<ir::ValueId>& ids = stage->plan.schedule.steps[index].step.outputs;
      for (std::size_t i = 0; i < ids.size() && !wrong_step_; ++i) {
        if (!stage->oracle.computes(ids[i]) || stage->last_writers[ids[i]] != index) continue;
        const Tensor result = Tensor::view(stage->plan.graph->type(ids[i]), results[i]);
        if (fault_) fault_(stage->plan.schedule.steps[index].step.source, result);
        check_step(*stage, index, ids[i], result.clone());
        // A loop's body numbers its values by itself.
        if (!is_in_loop && !wrong_step_) check_rewrites(stage->plan, index, ids[i], result);
      }
    };
  }

  Verification finish(std::vector<Tensor> outputs) && {
    std::optional<Difference> difference =
        wrong_step_ ? std::move(wrong_step_) : check_outputs(outputs);
    return {steps_, std::move(outputs), std::move(difference)};
  }

 private:
  void check_step(Stage& stage, std::size_t index, ir::ValueId id, const Tensor& result) {
    // Floats that are within their tolerance may round to the next integer.
    const bool may_round = result.quantization() && stage.oracle.passes_through_floats(id);
    if (auto mismatch =
            find_mismatch(result, stage.oracle.value(id), {tolerance_, may_round ? 1.0 : 0.0})) {
      wrong_step_ = difference_at(stage.plan, index, std::move(*mismatch));
      stage.oracle.add_excerpt(id, *wrong_step_);
    }
    stage.oracle.accept(id, result);
  }

  std::optional<std::string> mismatch_with_model(ir::ValueId id, const Tensor& result) {
    const double relative = tolerance_ * model_slack;
    const bool may_drift = has_floats_ && result.quantization();
    const double steps =
        may_drift ? std::max(relative * static_cast<double>(range_of(result.dtype()).max), 1.0) : 0;
    return find_mismatch(result, as_written_.value(id), {relative, steps});
  }

  /// Rewrites keep the ids of the values that they leave.
  void check_rewrites(const runtime::Plan& plan, std::size_t index, ir::ValueId id,
                      const Tensor& result) {
    if (first_drift_ || !as_written_.computes(id)) return;
    const Tensor expected = as_written_.value(id);
    if (expected.type() != result.type()) return;
    if (auto mismatch = mismatch_with_model(id, result)) {
      first_drift_ = difference_at(plan, index, std::move(*mismatch));
      first_drift_->is_from_rewrites = true;
      as_written_.add_excerpt(id, *first_drift_);
    } else {
      as_written_.accept(id, expected);
    }
  }

  /// A drift counts only if it reaches an output.
  std::optional<Difference> check_outputs(const std::vector<Tensor>& outputs) {
    const kernels::FloatModeGuard float_mode;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const ir::Port& port = graph_.outputs[i];
      auto mismatch = mismatch_with_model(port.value, outputs[i]);
      if (!mismatch) continue;
      if (first_drift_) return std::move(first_drift_);
      Difference difference;
      difference.nodes = fmt::format("output \"{}\"", port.name);
      difference.is_from_rewrites = true;
      difference.mismatch = std::move(*mismatch);
      as_written_.add_excerpt(port.value, difference);
      return difference;
    }
    return {};
  }

  const ir::Graph& graph_;
  Oracle as_written_;
  double tolerance_;
  const Fault& fault_;
  bool has_floats_;
  std::size_t steps_ = 0;
  std::optional<Difference> wrong_step_;
  std::optional<Difference> first_drift_;
};

}  // namespace

Verification verify(const Graph& graph, const Options& options, List<Tensor> inputs,
                    double relative_tolerance, const Fault& fault) {
  ir::Graph written = ir::Access::graph_of(graph);
  passes::widen_halves(written);  // which is its meaning, and no rewrite
  const auto engine = runtime::Engine::for_graph(written, options, "", runtime::Graphs::are_kept);
  runtime::check_inputs(engine->inputs(), inputs);
  std::vector<Tensor> with_state(inputs.begin(), inputs.end());
  with_state.insert(with_state.end(), written.state.begin(), written.state.end());

  Checker checker(written, with_state, relative_tolerance, fault);
  runtime::State state(written.state);
  runtime::Executor executor(engine, &state);
  executor.set_watcher(std::bind_front(&Checker::begin, &checker));
  std::vector<Tensor> outputs = executor.run(inputs);
  return std::move(checker).finish(std::move(outputs));
}

}  // namespace junco::inspect
