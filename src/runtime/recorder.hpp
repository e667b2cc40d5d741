#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "junco/profile.hpp"
#include "runtime/workspace.hpp"

namespace junco::runtime {

/// Turns the times that an executor takes into a Profile.
class Recorder {
 public:
  /// `options` outlives the recorder.
  explicit Recorder(const Options& options) : options_(options) {}

  /// `times` is what `Workspace::run` wrote.
  void add_steps(const plan::Plan& plan, const std::vector<Span>& times);
  /// For the node `index` of the boundary that follows `plan`, which has just ended.
  void add_boundary_node(const plan::Plan& plan, std::size_t index, ops::Tensors operands,
                         ops::Tensors results, Time start);
  /// For a bind or a compilation that has just ended.
  void add_planning(Effort effort, Time start);
  /// For a run that has just ended.
  void add_run(Time start);

  Profile finish() && { return std::move(profile_); }

 private:
  /// Where a plan's steps, and then its boundary's nodes, are in the profile.
  std::vector<std::size_t>& rows_of(const plan::Plan& plan);
  Profile::Interval interval(Time start, Time end) const;

  const Options& options_;
  Time origin_ = Time::clock::now();
  std::unordered_map<std::string, std::vector<std::size_t>> rows_;  // by the plan's key
  Profile profile_;
};

}  // namespace junco::runtime
