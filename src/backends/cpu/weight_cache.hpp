#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/buffer.hpp"
#include "junco/tensor.hpp"

namespace junco::backends::cpu {

/// Weights in the order in which a kernel reads them.
struct PackedWeights {
  Tensor source;  ///< keeps the address that the cache knows them by from being reused
  Buffer words;
  /// For each output channel, the wrapping sum of its quantized weights less their zero point.
  std::vector<std::uint32_t> sums;
};

/// Lets all of a model's plans share packed weights, for as long as any of them lives.
class WeightCache {
 public:
  /// `layout` tells apart the ways in which one tensor is packed.
  std::shared_ptr<const PackedWeights> get(const Tensor& weights, const std::string& layout,
                                           const std::function<PackedWeights()>& pack);

 private:
  struct Entry {
    std::string layout;
    std::weak_ptr<const PackedWeights> packed;
  };

  std::unordered_multimap<const void*, Entry> entries_;
  std::size_t sweep_at_ = 0;
};

}  // namespace junco::backends::cpu
