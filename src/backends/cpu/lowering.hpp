#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "backends/backend.hpp"
#include "backends/cpu/product/row_pipeline/lines.hpp"
#include "backends/cpu/task_split.hpp"
#include "backends/cpu/weight_cache.hpp"
#include "backends/site.hpp"
#include "kernels/table.hpp"

// How the cpu backend takes on an operator: a file in ops/ specializes `supports` and `lower` for
// its struct, which backend.cpp lists.

namespace junco::backends::cpu {

/// Collects the steps of one node.
class Lowering {
 public:
  /// What the parts of a composite share.
  struct Context {
    ir::Graph& graph;
    ir::SymbolValues symbols;
    const Settings& settings;
    WeightCache& weights;
    std::vector<Step> steps = {};
    /// Not null for a layer of a RowPipeline, whose last step may offer to work by lines.
    std::optional<LineWork>* lines = nullptr;
  };

  Lowering(Context& context, const ir::Node& node)
      : context_(context), node_(node), epilogue_(ir::epilogue_of(node)) {}
  /// For a part of this node's work.
  Lowering for_node(const ir::Node& node) const { return {context_, node}; }

  const ir::Node& node() const { return node_; }
  /// For a Product, that of its Conv or MatMul.
  Site site() const { return {context_.graph, ir::core_of(node_)}; }
  /// The node's result. For a Product it may have another type than the site's.
  ir::ValueId output() const { return node_.outputs[0]; }
  const ir::Epilogue& epilogue() const { return epilogue_; }
  /// Identity or a clamp.
  const Activation& activation() const { return epilogue_.activation; }
  /// Empty unless the node is a Product.
  std::span<const ir::Node> post_ops() const;
  /// The value that the post-ops know the epilogue's result as.
  ir::ValueId post_op_input() const { return (post_ops().data() - 1)->outputs[0]; }

  Context& context() const { return context_; }
  ir::Graph& graph() { return context_.graph; }
  std::int64_t number(const ir::Dim& dim) const { return dim.at(context_.symbols); }
  int threads() const { return context_.settings.threads; }
  DType precision() const { return context_.settings.precision; }
  WeightCache& weights() { return context_.weights; }

  // The functions of kernels/table.hpp, for the instruction set in use.
  template <class Args>
  kernels::Kernel<Args> find(std::string_view name, DType dtype,
                             std::int64_t max_lanes = INT64_MAX) const {
    return kernels::find_kernel<Args>(context_.settings.isa, name, dtype, max_lanes);
  }
  template <class Args>
  kernels::Kernel<Args> find(const typename Args::Descriptor& wanted, DType dtype) const {
    return select<Args>([&](const auto& descriptor) { return descriptor == wanted; }, dtype);
  }
  template <class Args, class Suits>
  kernels::Kernel<Args> select(const Suits& suits, DType dtype,
                               std::int64_t max_lanes = INT64_MAX) const {
    return kernels::select_kernel<Args>(context_.settings.isa, suits, dtype, max_lanes);
  }
  template <class Args>
  std::span<const kernels::Entry> widest(DType dtype) const {
    return kernels::widest_entries(context_.settings.isa, Args::family, dtype);
  }

  // Values of the node's own. Adding one invalidates references to types and constants.
  ir::ValueId add_temporary(TensorType type) { return graph().add_value(std::move(type)); }
  ir::ValueId add_constant(Tensor tensor) { return graph().add_constant(std::move(tensor)); }

  /// Adds a step with the split's tasks, which calls the kernels that are not null. With no outputs
  /// of its own, it writes the node's.
  void emit(Step step, const Split& split, List<const kernels::Entry*> kernels);

 private:
  Context& context_;
  const ir::Node& node_;
  ir::Epilogue epilogue_;
};

/// Asked only of nodes whose result has elements.
template <class T>
bool supports(const T& op, const Site& site);

/// `Lowering::activation` replaces the operator's own.
template <class T>
void lower(const T& op, Lowering& lowering);

/// Calls `lower` for the node's operator or composite.
void lower_node(const ir::Node& node, Lowering::Context& context);

}  // namespace junco::backends::cpu
