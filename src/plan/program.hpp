#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "backends/backend.hpp"
#include "core/buffer.hpp"
#include "graph/stages.hpp"
#include "graph/symbolic/inputs.hpp"
#include "junco/options.hpp"

//     Stage ──compile──▶ Program ──bind──▶ Plan
//          once, with dimensions open    for each shape

namespace junco::plan {

using Backends = std::span<const std::shared_ptr<backends::Backend>>;

/// In place of a backend, for a node that copies a value to the caller's output.
constexpr int runtime_backend = -2;

/// A number that no other stage, program or plan has, and that is not 0.
std::int64_t next_serial();

/// A graph that waits to be compiled: a whole model, a Loop's body, or what follows another stage.
struct Stage {
  explicit Stage(ir::Graph source, int stages_before = 0);

  ir::Graph graph;
  int depth;
  std::int64_t serial;  ///< tells its programs from those of other stages
};

/// What a stage that is not the last hands over to.
struct Continuation {
  ir::Remainder remainder;    ///< its parts' graphs have moved into `parts`
  std::vector<Stage> bodies;  ///< one for each Loop of the boundary
  std::vector<Stage> parts;
  Charge charge;
};

/// Nodes that differ in nothing but their operands' addresses, as those of a model's layers do, and
/// so are lowered once for all.
struct Unit {
  int node;  ///< the one that is lowered
  /// The values whose shapes the lowering sees, where those are open.
  std::vector<ir::ValueId> open_values = {};
  /// The operands that decide a shape, and whose elements binding works out.
  std::vector<ir::ValueId> shape_operands = {};
  /// The constants that differ among the nodes. The lowering sees them as ordinary operands.
  std::vector<ir::ValueId> hidden_constants = {};
  /// Bit `i % 64` is set if it depends on `Program::key_symbols[i]`.
  std::uint64_t symbols = 0;
};

/// Copies of a program's graph, in which a bind may set shapes. Thread-safe.
class GraphPool {
 public:
  /// Copies `graph` if every earlier copy is taken.
  std::unique_ptr<ir::Graph> take(const ir::Graph& graph);
  void give_back(std::unique_ptr<ir::Graph> copy);

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<ir::Graph>> free_;
};

/// A stage, compiled for all the inputs that `shapes` accepts. It does not change once it has a
/// plan.
struct Program {
  std::int64_t serial;
  std::int64_t stage_serial;
  std::vector<std::shared_ptr<backends::Backend>> backends;
  int threads;

  ir::ShapeProgram shapes = {};
  /// The inputs whose elements `shapes` reads.
  std::vector<std::size_t> read_inputs = {};
  /// The symbols that select a plan. The others only move addresses, or are operands' elements.
  std::vector<int> key_symbols = {};

  /// Fused and placed, with only the nodes that do work.
  ir::Graph graph = {};
  std::vector<Unit> units = {};
  std::vector<int> unit_of_node = {};
  /// The different numbers of bytes that values take, and for each value which; -1 for one that
  /// needs no memory of its own.
  ir::Dims sizes = {};
  std::vector<int> size_of_value = {};
  mutable GraphPool copies = {};

  std::unique_ptr<const Continuation> continuation = {};  ///< null in the last stage
  /// The graph before fusion, in which ids mean the same. Null unless graphs are kept.
  std::unique_ptr<const ir::Graph> unfused = {};
};

/// Whether a program keeps its unfused graph, and so a second copy of the weights.
enum class Graphs { are_dropped, are_kept };

struct Target {
  Backends backends;
  const Options& options;
  Graphs graphs = Graphs::are_dropped;
};

/// Compiles a stage for the inputs that are like `example`, and sets `symbols` to the example's.
/// It may call the user's operators. Throws BadInput if the example contradicts the graph.
std::unique_ptr<Program> compile(const Stage& stage, ops::Tensors example, const Target& target,
                                 ir::Generality generality, std::vector<std::int64_t>& symbols);

/// Throws Unsupported if a result of known size is more than the thread's Budget could ever hold.
void check_tensors_fit(const ir::Graph& graph);

/// The reference backend shows what a graph means as it was written.
inline bool allows_rewrites(const Options& options) {
  return options.backends.front() != "reference";
}

}  // namespace junco::plan
