#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include "runtime/plan.hpp"

namespace junco::runtime {

/// Writes what selects a plan: the program, its inputs' shapes, and the values of those that are
/// keyed. Reuses the string's memory.
void write_plan_key(const Program& program, ops::Tensors inputs, std::string& key);
/// Whether that would write `key`. Quicker than writing it.
bool is_plan_key(const Program& program, ops::Tensors inputs, std::string_view key);

/// The most recently used plans. Not thread-safe.
class PlanCache {
 public:
  explicit PlanCache(std::size_t capacity) : capacity_(capacity) {}

  /// Null if there is none.
  std::shared_ptr<const Plan> find(std::string_view key);
  /// For a key that is not present.
  void insert(std::string key, std::shared_ptr<const Plan> plan);

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<const Plan> plan;
  };

  std::size_t capacity_;
  std::list<Entry> entries_;  // the most recently used first
  std::unordered_map<std::string_view, std::list<Entry>::iterator> by_key_;
};

}  // namespace junco::runtime
