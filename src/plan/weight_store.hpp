#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/weights.hpp"
#include "graph/ir.hpp"

namespace junco::plan {

/// Sees to it that a model holds its weights once, and no longer holds its file. Not thread-safe.
class WeightStore {
 public:
  /// `file` is what constants may be views of. It must live while graphs are adopted.
  explicit WeightStore(std::span<const std::byte> file = {}) : file_(file) {}

  /// Defers the constants that a backend may pack, copies the others out of the file, and drops
  /// those that nothing uses.
  void adopt(ir::Graph& graph);
  /// For after a plan is made: copies out of the file what no backend has taken over.
  void settle();

 private:
  using Key = std::pair<const void*, std::size_t>;
  /// An original, which keeps its address from being reused, and what replaces it.
  using Replacements = std::map<Key, std::pair<Tensor, Tensor>>;

  void adopt(ir::Graph& graph, Replacements& replacements);
  Tensor replacement_for(const Tensor& constant, bool is_packable);

  std::span<const std::byte> file_;
  std::map<Key, std::weak_ptr<Weights>> in_file_;  // which a file's signatures share
};

/// Gives the graph deferred tensors of its own, so that what its plan fetches goes with the plan.
void renew_weights(ir::Graph& graph);

}  // namespace junco::plan
