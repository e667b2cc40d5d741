#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/buffer.hpp"
#include "graph/specialize.hpp"
#include "runtime/partition.hpp"
#include "runtime/schedule.hpp"

namespace junco::runtime {

/// A graph that waits for its inputs' shapes: a whole model, or what follows one of its stages.
struct Program {
  explicit Program(ir::Graph source);

  ir::Graph graph;
  std::vector<ir::Keyed> keyed;
  std::int64_t serial;  ///< tells its plans from those of other programs
};

/// What a stage that is not the last hands over to.
struct Continuation {
  std::vector<ir::ValueId> results;  ///< the stage's outputs, by their ids in `rest`
  std::vector<ir::Node> boundary;
  std::vector<Program> bodies;  ///< one for each Loop of the boundary
  Program rest;
  Charge charge;  ///< each stage holds a copy of the rest, so many stages hold much
};

/// One stage of a program, for one key. Immutable, so sessions share it.
struct Plan {
  std::string key;
  Schedule schedule;
  std::vector<Origin> origins;  ///< of the steps that backends gave
  std::vector<TensorType> outputs;
  std::vector<bool> is_early_output;                 ///< see `find_early_outputs`
  std::unique_ptr<const Continuation> continuation;  ///< null in the last stage
  std::shared_ptr<const ir::Graph> graph;            ///< what was lowered; null unless it is kept
  std::string warning;  ///< why it does without a device; empty unless it had to
};

/// Whether a plan keeps its graph, and so a second copy of the weights. Its steps are the same.
enum class Graphs { are_dropped, are_kept };

/// The first stage of a program, before any backend has seen it.
struct Stage {
  ir::Graph graph;
  std::unique_ptr<const Continuation> continuation;
};

/// Specializes, splits and rewrites `program` for these inputs.
Stage prepare_stage(const Program& program, ops::Tensors inputs, const Options& options);
/// Partitions and lowers it, and plans its memory.
Plan lower_stage(Stage stage, Backends backends, const Options& options, Graphs graphs);

/// Throws Unsupported if a result of known size is more than the thread's Budget could ever hold.
void check_tensors_fit(const ir::Graph& graph);

/// The reference backend shows what a graph means as it was written.
inline bool allows_rewrites(const Options& options) {
  return options.backends.front() != "reference";
}

}  // namespace junco::runtime
