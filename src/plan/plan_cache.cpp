#include "plan/plan_cache.hpp"

#include <algorithm>

#include "core/fork.hpp"

namespace junco::plan {

std::shared_ptr<const Plan> PlanCache::find(std::string_view key) {
  const ForkSafeLock lock(mutex_);
  const auto found = by_key_.find(key);
  if (found == by_key_.end()) return nullptr;
  plans_.splice(plans_.begin(), plans_, found->second);
  return plans_.front();
}

void PlanCache::insert(std::shared_ptr<const Plan> plan) {
  // It takes the plan that is dropped in return, which is then freed with the lock open.
  Entries apart = {std::move(plan)};
  const ForkSafeLock lock(mutex_);
  if (!by_key_.emplace(apart.front()->key, apart.begin()).second) return;
  plans_.splice(plans_.begin(), apart);
  if (plans_.size() <= capacity_) return;
  by_key_.erase(plans_.back()->key);
  apart.splice(apart.begin(), plans_, std::prev(plans_.end()));
}

void PlanCache::list_programs(const Stage& stage, Plans& firsts) {
  firsts.clear();
  const ForkSafeLock lock(mutex_);
  for (const std::shared_ptr<const Plan>& first : programs_) {
    if (first->program->stage_serial == stage.serial) firsts.push_back(first);
  }
}

void PlanCache::keep_program(const std::shared_ptr<const Plan>& first) {
  Entries dropped;
  const ForkSafeLock lock(mutex_);
  const auto known = std::ranges::find(programs_, first);
  if (known != programs_.end()) return programs_.splice(programs_.begin(), programs_, known);
  programs_.push_front(first);
  if (programs_.size() > capacity_)
    dropped.splice(dropped.begin(), programs_, std::prev(programs_.end()));
}

}  // namespace junco::plan
