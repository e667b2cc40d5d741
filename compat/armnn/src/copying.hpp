#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "armnn/src/network.hpp"

// Copies a network layer by layer, in running order, with a chance to change each on the way. The
// copy shares the descriptors and the tensors.

namespace armnn::detail {

/// A layer that is yet to be added.
struct Draft {
  LayerType type;
  std::shared_ptr<const BaseDescriptor> descriptor;
  /// In the copy. Null for a layer that was not copied.
  std::vector<OutputSlot*> sources;
  std::vector<std::optional<TensorInfo>> outputs;
  std::vector<Held> held;
};

class Copier {
 public:
  explicit Copier(const Network& source);

  Draft draft_of(const Layer& layer);
  /// The result stands for `layer`, and has its name and its guid.
  void add(const Layer& layer, Draft draft);
  /// Those who read `slot` will read `copy`.
  void replace(const OutputSlot& slot, OutputSlot& copy) { slots_[&slot] = &copy; }

  Network& target() { return *target_; }
  std::unique_ptr<Network> finish() && { return std::move(target_); }

 private:
  std::unique_ptr<Network> target_ = std::make_unique<Network>();
  std::map<const OutputSlot*, OutputSlot*> slots_;
};

/// Without changes. Throws as Optimize does for an open slot or a cycle.
std::unique_ptr<Network> copy_of(const Network& network);

}  // namespace armnn::detail
