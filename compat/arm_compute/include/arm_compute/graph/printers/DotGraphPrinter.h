#pragma once

#include <ostream>

#include "arm_compute/graph/Graph.h"

namespace arm_compute {
namespace graph {

class IGraphPrinter {
 public:
  virtual ~IGraphPrinter() = default;
  virtual void print(const Graph& graph, std::ostream& stream) = 0;
};

/// Writes the layers as they were added, in Graphviz's language, with each edge's tensor.
class DotGraphPrinter final : public IGraphPrinter {
 public:
  void print(const Graph& graph, std::ostream& stream) override;
};

}  // namespace graph
}  // namespace arm_compute
