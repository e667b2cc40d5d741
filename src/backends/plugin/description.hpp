#pragma once

#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "graph/ir.hpp"
#include "junco/plugin.h"

namespace junco::backends::plugin {

/// C's numbers start at 1.
constexpr junco_dtype c_dtype(DType dtype) { return static_cast<junco_dtype>(dtype) + 1; }

/// Nodes as the structs of junco/plugin.h. It owns all that they point to, constants included, so
/// it may outlive the graph.
class Description {
 public:
  Description(const ir::Graph& graph, std::span<const ir::Node> nodes,
              std::span<const ir::ValueId> inputs = {}, std::span<const ir::ValueId> outputs = {});

  const junco_plugin_subgraph& subgraph() const { return *subgraph_; }

 private:
  using Attributes = std::vector<const junco_plugin_attribute*>;

  /// Gives the object an address that lasts.
  template <class T>
  T* keep(T object) {
    const auto kept = std::make_shared<T>(std::move(object));
    kept_.push_back(kept);
    return kept.get();
  }

  junco_plugin_value* value_of(const TensorType& type, const Tensor& constant);
  const junco_plugin_value* const* values_of(const ir::Graph& graph,
                                             std::span<const ir::ValueId> ids);
  const junco_plugin_node* node_of(const ir::Graph& graph, const ir::Node& node);
  /// `field` must last as long as the description, as the operators that it keeps do.
  template <class T>
  void add_attribute(Attributes& list, const std::string& name, const T& field, const T& usual);

  std::vector<std::shared_ptr<const void>> kept_;
  std::vector<const junco_plugin_value*> values_;
  std::unordered_map<ir::ValueId, const junco_plugin_value*> values_by_id_;
  const junco_plugin_subgraph* subgraph_;
};

}  // namespace junco::backends::plugin
