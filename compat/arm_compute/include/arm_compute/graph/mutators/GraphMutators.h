#pragma once

#include "arm_compute/graph/GraphManager.h"

namespace arm_compute {
namespace graph {

/// Relabels a network as quantized, with made-up scales, and drops its batch normalizations. The
/// results mean nothing: it is for timing. A graph with layers that need floats is left alone.
class SyntheticDataTypeMutator final : public IGraphMutator {
 public:
  /// Throws unless `type` is QASYMM8 or QASYMM8_SIGNED.
  SyntheticDataTypeMutator(DataType type = DataType::QASYMM8);

  void mutate(Graph& graph) override;
  MutationType type() const override { return MutationType::IR; }
  const char* name() override { return "SyntheticDataTypeMutator"; }

 private:
  DataType type_;
};

// Junco does the work of these passes on its own graph, always. They leave this one as it is.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define JUNCO_ACL_BUILT_IN_PASS(Name)                                    \
  class Name final : public IGraphMutator {                              \
   public:                                                               \
    void mutate(Graph&) override {}                                      \
    MutationType type() const override { return MutationType::Backend; } \
    const char* name() override { return #Name; }                        \
  }
// NOLINTEND(bugprone-macro-parentheses)

JUNCO_ACL_BUILT_IN_PASS(DepthConcatSubTensorMutator);
JUNCO_ACL_BUILT_IN_PASS(GroupedConvolutionMutator);
JUNCO_ACL_BUILT_IN_PASS(InPlaceOperationMutator);
JUNCO_ACL_BUILT_IN_PASS(NodeExecutionMethodMutator);
JUNCO_ACL_BUILT_IN_PASS(NodeFusionMutator);
JUNCO_ACL_BUILT_IN_PASS(SplitLayerSubTensorMutator);

#undef JUNCO_ACL_BUILT_IN_PASS

}  // namespace graph
}  // namespace arm_compute
