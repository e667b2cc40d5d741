#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "plan/plan.hpp"

namespace junco::plan {

/// A model's most recently used plans, and as many programs. Thread-safe.
class PlanCache {
 public:
  using Plans = std::vector<std::shared_ptr<const Plan>>;

  explicit PlanCache(std::size_t capacity) : capacity_(capacity) {}

  /// Null if there is none.
  std::shared_ptr<const Plan> find(std::string_view key);
  void insert(std::shared_ptr<const Plan> plan);

  /// Sets `firsts` to the first plan of each of the stage's programs.
  void list_programs(const Stage& stage, Plans& firsts);
  /// For a program's first plan, which is then the most recently used.
  void keep_program(const std::shared_ptr<const Plan>& first);

 private:
  using Entries = std::list<std::shared_ptr<const Plan>>;  // the most recently used first

  std::size_t capacity_;
  std::mutex mutex_;
  Entries plans_;
  std::unordered_map<std::string_view, Entries::iterator> by_key_;
  Entries programs_;
};

}  // namespace junco::plan
