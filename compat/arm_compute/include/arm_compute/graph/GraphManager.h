#pragma once

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "arm_compute/graph/Graph.h"

namespace arm_compute {
namespace graph {

class GraphContext final {
 public:
  const GraphConfig& config() const { return config_; }
  void set_config(const GraphConfig& config) { config_ = config; }

 private:
  GraphConfig config_;
};

/// Changes a graph while it is finalized.
class IGraphMutator {
 public:
  /// IR passes run first. Backend passes run once nodes have their target, and tensors a handle.
  enum class MutationType { IR, Backend };

  virtual ~IGraphMutator() = default;
  virtual void mutate(Graph& graph) = 0;
  virtual MutationType type() const = 0;
  virtual const char* name() = 0;
};

class PassManager final {
 public:
  const std::vector<std::unique_ptr<IGraphMutator>>& passes() const { return passes_; }
  /// Null if there is none such.
  IGraphMutator* pass(size_t index) {
    return index < passes_.size() ? passes_[index].get() : nullptr;
  }
  void append(std::unique_ptr<IGraphMutator> pass, bool is_wanted = true) {
    if (pass && is_wanted) passes_.push_back(std::move(pass));
  }
  void clear() { passes_.clear(); }

  void run_all(Graph& graph);
  void run_type(Graph& graph, IGraphMutator::MutationType type);
  void run_index(Graph& graph, size_t index);

 private:
  std::vector<std::unique_ptr<IGraphMutator>> passes_;
};

class Workload;

/// Compiles and runs graphs, which it tells apart by their ids. Errors are std::runtime_error.
class GraphManager final {
 public:
  GraphManager();
  GraphManager(GraphManager&& other) noexcept;
  GraphManager& operator=(GraphManager&& other) noexcept;
  ~GraphManager();

  /// Runs the passes, reads the constants and makes the model. A target that this machine lacks
  /// is replaced by the processor.
  void finalize_graph(Graph& graph, GraphContext& context, PassManager& passes, Target target);
  /// Calls the inputs' accessors, runs and calls the outputs', until one of them returns false.
  void execute_graph(Graph& graph);
  /// Frees the model. The graph may then be finalized again.
  void invalidate_graph(Graph& graph);

 private:
  Workload& workload_of(const Graph& graph) const;

  std::map<GraphID, std::unique_ptr<Workload>> workloads_;
};

}  // namespace graph
}  // namespace arm_compute
