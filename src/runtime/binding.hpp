#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plan/plan_cache.hpp"

namespace junco::runtime {

/// What a session knows of one stage from its last run. While the inputs keep their shapes, the
/// next run needs nothing else; when they change, this plan is what the next one is bound from.
struct Binding {
  std::shared_ptr<const plan::Plan> plan;
  std::vector<std::int64_t> symbols;  ///< of the plan's program
  /// All that the program read of the inputs: their shapes, and the elements of a few.
  std::string inputs_read;

  // Kept for their capacity.
  std::string key;
  plan::PlanCache::Plans programs;

  /// Whether `plan` and `symbols` are right for these inputs as they are.
  bool serves(const plan::Stage& stage, ops::Tensors inputs) const;
  void remember(ops::Tensors inputs);
};

/// What it took to bring a Binding up to date.
enum class Effort { found, bound, compiled };

}  // namespace junco::runtime
