#include "inspect/mismatch.hpp"
#include "inspect/qdq.hpp"
#include "inspect/whole_model.hpp"
#include "passes/passes.hpp"
#include "plan/describe.hpp"
#include "runtime/options.hpp"

namespace junco::inspect {
namespace {

/// Compares a step's result with the reference's for the same operands.
std::optional<Difference> check_step(Stage& stage, std::size_t index, ir::ValueId id,
                                     const Tensor& result) {
  Oracle& oracle = stage.oracle;
  // Bounds cost another run of the reference, which equal bits do not need.
  std::optional<std::string> mismatch = find_mismatch_beyond(result, oracle.value(id), {});
  if (mismatch) mismatch = find_mismatch_beyond(result, oracle.value(id), oracle.bounds(id));
  if (!mismatch) {
    oracle.accept(id, result.clone());
    return {};
  }
  Difference difference;
  difference.nodes = plan::source_of(stage.plan, index);
  difference.backend = plan::backend_of(stage.plan, index);
  difference.kernel = plan::kernels_of(stage.plan, index);
  difference.mismatch = std::move(*mismatch);
  oracle.add_excerpt(oracle.nodes_for(id), id, difference);
  return difference;
}

}  // namespace

Verification verify(const Graph& graph, const Options& options, List<Tensor> inputs,
                    double relative_tolerance, const Fault& fault) {
  ir::Graph written = ir::Access::graph_of(graph);
  passes::widen_halves(written);  // which is its meaning, and no rewrite
  const Trial trial{options, relative_tolerance, fault};
  std::optional<Difference> wrong_step;
  Verification verification =
      watch(written, inputs, trial,
            [&](Stage& stage, std::size_t index, ir::ValueId id, const Tensor& result) {
              if (!wrong_step) wrong_step = check_step(stage, index, id, result);
            });
  verification.difference = std::move(wrong_step);
  if (verification.difference) return verification;

  // Fusing QDQ pairs may move a value by a step. It is checked apart, so that the other rewrites
  // can be held to equal bits.
  ir::Graph fused = written;
  if (written.has_qdq_pairs && plan::allows_rewrites(runtime::resolve(options))) {
    const std::vector<ir::Replacement> replacements = passes::fuse_qdq(fused);
    verification.difference = check_qdq(written, fused, replacements, inputs, relative_tolerance);
    if (verification.difference) return verification;
  }
  verification.difference = check_outputs(fused, inputs, verification.outputs, trial);
  return verification;
}

}  // namespace junco::inspect
