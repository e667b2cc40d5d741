#include "runtime/plan_cache.hpp"

#include <cstring>

namespace junco::runtime {
namespace {

/// Calls `part(data, bytes)` with each part of the key.
template <class Part>
void visit_key(const Program& program, ops::Tensors inputs, const Part& part) {
  part(&program.serial, sizeof program.serial);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Shape& shape = inputs[i].shape();
    const int rank = shape.rank();
    part(&rank, sizeof rank);
    for (const std::int64_t& extent : shape) part(&extent, sizeof extent);
    const ir::Keyed keyed = program.keyed[i];
    if (keyed != ir::Keyed::never && ir::is_keyed(keyed, inputs[i])) {
      part(inputs[i].data(), inputs[i].bytes());
    }
  }
}

}  // namespace

void write_plan_key(const Program& program, ops::Tensors inputs, std::string& key) {
  key.clear();
  visit_key(program, inputs, [&](const void* data, std::size_t bytes) {
    key.append(static_cast<const char*>(data), bytes);
  });
}

bool is_plan_key(const Program& program, ops::Tensors inputs, std::string_view key) {
  bool is_equal = true;
  visit_key(program, inputs, [&](const void* data, std::size_t bytes) {
    is_equal = is_equal && bytes <= key.size() && std::memcmp(key.data(), data, bytes) == 0;
    if (is_equal) key.remove_prefix(bytes);
  });
  return is_equal && key.empty();
}

std::shared_ptr<const Plan> PlanCache::find(std::string_view key) {
  const auto found = by_key_.find(key);
  if (found == by_key_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, found->second);
  return found->second->plan;
}

void PlanCache::insert(std::string key, std::shared_ptr<const Plan> plan) {
  std::list<Entry> added;  // apart, until nothing more can throw
  added.push_front({std::move(key), std::move(plan)});
  by_key_.emplace(added.front().key, added.begin());
  entries_.splice(entries_.begin(), added);
  if (entries_.size() > capacity_) {
    by_key_.erase(entries_.back().key);
    entries_.pop_back();
  }
}

}  // namespace junco::runtime
