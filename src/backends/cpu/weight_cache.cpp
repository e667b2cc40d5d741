#include "backends/cpu/weight_cache.hpp"

namespace junco::backends::cpu {

std::shared_ptr<const PackedWeights> WeightCache::get(const Tensor& weights,
                                                      const std::string& layout,
                                                      const std::function<PackedWeights()>& pack) {
  for (auto [it, end] = entries_.equal_range(weights.data()); it != end; ++it) {
    auto packed = it->second.packed.lock();
    if (packed && it->second.layout == layout && packed->source.type() == weights.type()) {
      return packed;
    }
  }
  if (entries_.size() >= sweep_at_) {
    std::erase_if(entries_, [](const auto& entry) { return entry.second.packed.expired(); });
    sweep_at_ = 2 * entries_.size() + 1;
  }
  auto packed = std::make_shared<const PackedWeights>(pack());
  entries_.emplace(weights.data(), Entry{layout, packed});
  return packed;
}

}  // namespace junco::backends::cpu
