#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <tuple>
#include <unordered_map>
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
  /// those that nothing uses. A constant that several graphs have becomes one.
  void adopt(ir::Graph& graph);
  /// For after the last graph, and before any plan: lets go of the originals.
  void end_adoption();
  /// For after a plan is made: copies out of the file what no backend has taken over.
  void settle();

 private:
  struct Adopted {
    Tensor original;  ///< keeps its address from being reused
    Tensor replacement;
    int graph = 0;  ///< the number of the first that had it
  };
  /// An address, a size, and for a recipe its method, which is then applied to that address.
  using Key = std::tuple<const void*, std::size_t, std::string>;

  bool is_in_file(const Tensor& constant) const;
  Tensor replacement_for(const Tensor& constant, bool is_packable);
  const Tensor& adopt(const Tensor& constant, bool is_packable, int graph);

  std::span<const std::byte> file_;
  int graphs_ = 0;
  std::map<Key, Adopted> adopted_;
  /// Those that rewrites may have made again for each graph, by a hash of some of their bytes.
  std::unordered_map<std::size_t, const Adopted*> by_sample_;
  std::vector<std::weak_ptr<Weights>> unsettled_;
};

/// Gives the graph deferred tensors of its own, so that what its plan fetches goes with the plan.
void renew_weights(ir::Graph& graph);

}  // namespace junco::plan
