#include "backends/cpu/weight_cache.hpp"

#include "core/fork.hpp"
#include "core/weights.hpp"

namespace junco::backends::cpu {

std::shared_ptr<const PackedWeights> WeightCache::get(const Tensor& weights,
                                                      const std::string& layout,
                                                      const std::function<PackedWeights()>& pack) {
  const void* identity = Weights::identity_of(weights);
  const ForkBarrier barrier;
  const std::scoped_lock lock(mutex_);
  for (auto [it, end] = entries_.equal_range(identity); it != end; ++it) {
    auto packed = it->second.packed.lock();
    if (packed && it->second.layout == layout && it->second.type == weights.type()) {
      return packed;
    }
  }
  if (entries_.size() >= sweep_at_) {
    std::erase_if(entries_, [](const auto& entry) {
      const Entry& held = entry.second;
      return held.refusal ? held.deferred.expired() : held.packed.expired();
    });
    sweep_at_ = 2 * entries_.size() + 1;
  }
  const auto packed = std::make_shared<PackedWeights>();
  has_packed_ = true;
  Weights::lend(weights, [&] { *packed = pack(); });
  const std::shared_ptr<Weights> deferred = Weights::behind(weights);
  if (deferred) packed->source = {};
  if (deferred && packed->unpack) {
    const auto read_part = [packed](std::size_t offset, std::size_t bytes, std::byte* to) {
      packed->unpack_part(packed->words.get(), offset, bytes, to);
    };
    deferred->hand_over([packed](void* to) { packed->unpack(packed->words.get(), to); },
                        packed->unpack_part ? read_part : Weights::PartReader());
  }
  const auto refusal = deferred && !packed->words ? packed : nullptr;
  entries_.emplace(identity, Entry{layout, weights.type(), deferred, packed, refusal});
  return packed;
}

void WeightCache::finish_plan() {
  if (!has_packed_) return;
  const ForkBarrier barrier;
  const std::scoped_lock lock(mutex_);
  has_packed_ = false;
  memory_.finish();
}

}  // namespace junco::backends::cpu
