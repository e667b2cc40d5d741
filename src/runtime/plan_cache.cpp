#include "runtime/plan_cache.hpp"

namespace junco::runtime {

void write_plan_key(const Program& program, ops::Tensors inputs, std::string& key) {
  const auto append = [&](const void* data, std::size_t bytes) {
    key.append(static_cast<const char*>(data), bytes);
  };
  key.clear();
  append(&program.serial, sizeof program.serial);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Shape& shape = inputs[i].shape();
    key.push_back(static_cast<char>(shape.rank()));
    append(shape.begin(), shape.rank() * sizeof(std::int64_t));
    if (ir::is_keyed(program.keyed[i], inputs[i])) append(inputs[i].data(), inputs[i].bytes());
  }
}

std::shared_ptr<const Plan> PlanCache::find(std::string_view key) {
  const auto found = by_key_.find(key);
  if (found == by_key_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, found->second);
  return found->second->plan;
}

void PlanCache::insert(std::string key, std::shared_ptr<const Plan> plan) {
  entries_.push_front({std::move(key), std::move(plan)});
  by_key_.emplace(entries_.front().key, entries_.begin());
  if (entries_.size() > capacity_) {
    by_key_.erase(entries_.back().key);
    entries_.pop_back();
  }
}

}  // namespace junco::runtime
