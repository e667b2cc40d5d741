#pragma once

#include <deque>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "junco/profile.hpp"
#include "runtime/workspace.hpp"

namespace junco::runtime {

/// Turns the times that an executor takes into a Profile. It describes the steps only at the end,
/// so that this does not count as a part of the first run.
class Recorder {
 public:
  /// `options` outlives the recorder.
  explicit Recorder(const Options& options) : options_(options) {}

  /// `times` is what `Workspace::run` wrote.
  void add_steps(const std::shared_ptr<const plan::Plan>& plan, const std::vector<Span>& times);
  /// For the node `index` of the boundary that follows `plan`, which has just ended.
  void add_boundary_node(const plan::Plan& plan, std::size_t index, ops::Tensors operands,
                         ops::Tensors results, Time start);
  /// For a bind or a compilation that has just ended.
  void add_planning(Effort effort, Time start);
  /// For a run that has just ended.
  void add_run(Time start);

  Profile finish() &&;

 private:
  /// A plan that has run.
  struct Record {
    std::shared_ptr<const plan::Plan> plan;
    std::size_t first_row;
    std::deque<Span> times = {};  ///< of all its steps, run after run
    /// Positions among `boundary_steps_`, for those of its boundary's nodes that have run.
    std::vector<std::size_t> boundary = {};
  };

  Profile::Interval interval(Time start, Time end) const;

  const Options& options_;
  Time origin_ = Time::clock::now();
  std::unordered_map<std::string, Record> records_;  // by the plan's key
  std::size_t rows_ = 0;                             // the steps that the profile will have so far
  std::vector<std::pair<std::size_t, Profile::Step>> boundary_steps_;  // each with its row
  Profile profile_;
};

}  // namespace junco::runtime
