#pragma once

#include <memory>
#include <set>

#include "delegate/src/kernel.hpp"

namespace armnnDelegate::detail {

/// Decides which nodes of a subgraph the delegate takes, and makes their kernels.
///
/// Usually the whole subgraph loads as one model, which its kernel then keeps. Otherwise each node
/// is taken if Junco's reader accepts it alone, and LiteRT groups those into partitions.
class Selection {
 public:
  /// Throws if a node is left and the options forbid that.
  Selection(litert::Context& context, std::shared_ptr<const Settings> settings);

  const Indices& nodes() const { return taken_; }
  std::unique_ptr<Kernel> kernel_for(const litert::Partition& partition);

 private:
  bool take_whole(const Indices& outputs);
  void take_each();
  void try_alone(const Operator& op, Shapes& shapes) const;
  bool is_constant(int tensor) const;
  std::vector<Operator> with_constants(std::set<std::size_t> places) const;

  litert::Context& context_;
  std::shared_ptr<const Settings> settings_;
  std::vector<Operator> operators_;
  Indices taken_;
  std::unique_ptr<Kernel> whole_;

  /// The tensors that taken operators compute from constants alone, such as float16 weights once
  /// they are widened, each with its operator's place. Each partition computes them for itself, so
  /// that they stay constants.
  std::map<int, std::size_t> derived_;
  /// The subgraph's outputs, and the operands of the nodes that are left.
  std::set<int> read_by_litert_;
};

}  // namespace armnnDelegate::detail
