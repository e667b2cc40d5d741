#include "inspect/qdq.hpp"

#include <algorithm>

#include "graph/control.hpp"
#include "inspect/mismatch.hpp"
#include "inspect/oracle.hpp"
#include "kernels/simd/control.hpp"

namespace junco::inspect {
namespace {

std::optional<std::string> mismatch_with_floats(Oracle& floats, ir::ValueId id,
                                                const Tensor& result) {
  // An ArgMax, a ShapeOf or a Reinterpret rounds nothing.
  const bool rounds = floats.producer(id).op.as<Quantize>() != nullptr;
  const Bounds one_step(rounds ? result.elements() : 0, 1);
  auto mismatch = find_mismatch_beyond(result, floats.value(id), one_step);
  if (!mismatch || !rounds || floats.bounds(id).empty()) return mismatch;
  Bounds bounds = floats.bounds(id);
  for (double& bound : bounds) bound = std::max(bound, 1.0);
  return find_mismatch_beyond(result, floats.value(id), bounds);
}

}  // namespace

std::optional<Difference> check_qdq(const ir::Graph& written, const ir::Graph& fused,
                                    const std::vector<ir::Replacement>& replacements,
                                    ops::Tensors inputs, double tolerance) {
  if (replacements.empty()) return {};
  const kernels::FloatModeGuard float_mode;
  std::vector<Tensor> with_state(inputs.begin(), inputs.end());
  with_state.insert(with_state.end(), written.state.begin(), written.state.end());
  Oracle floats(written, with_state, tolerance);
  Oracle integers(fused, with_state, tolerance);
  // Within a subgraph, steps could add up with no place to compare them.
  for (const ir::Node& node : fused.nodes) {
    if (!ir::has_subgraphs(node.op)) continue;
    for (const ir::ValueId id : node.outputs) floats.accept(id, integers.value(id));
  }
  for (const auto& [from, to] : replacements) {
    const Tensor result = integers.value(to);
    if (!result) continue;  // no output needs it
    if (auto mismatch = mismatch_with_floats(floats, from, result)) {
      Difference difference;
      difference.nodes = ir::describe(floats.producer(from));
      difference.mismatch = std::move(*mismatch);
      difference.is_from_rewrites = true;
      floats.add_excerpt(floats.nodes_for(from), from, difference);
      return difference;
    }
    floats.accept(from, result);
  }
  return {};
}

}  // namespace junco::inspect
