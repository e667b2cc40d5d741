#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/pages.hpp"
#include "junco/tensor.hpp"

namespace junco::backends::cpu {

/// Weights in the order in which a kernel reads them.
struct PackedWeights {
  /// Keeps the address that the cache knows them by from being reused. The cache may clear it.
  Tensor source;
  Buffer words;
  /// For each output channel, the wrapping sum of its quantized weights less their zero point.
  std::vector<std::uint32_t> sums;
  /// Writes the source's elements again, so that the model need not keep them. May be empty.
  std::function<void(const std::byte* words, void* elements)> unpack = {};
  /// Likewise for `bytes` of them, from an offset on. May be empty.
  std::function<void(const std::byte* words, std::size_t offset, std::size_t bytes, std::byte* to)>
      unpack_part = {};
  /// The type that packing chose for floats, where it had the choice.
  DType stored_as = DType::f32;
};

/// Lets all of a model's plans share packed weights, for as long as any of them lives. Thread-safe.
class WeightCache {
 public:
  /// `layout` tells apart the ways in which one tensor is packed. Only `pack` should read the
  /// elements: a model that has let them go (core/weights.hpp) must unpack them for any reader.
  /// A result without words says that the layout does not suit them, and lasts as long as they do.
  std::shared_ptr<const PackedWeights> get(const Tensor& weights, const std::string& layout,
                                           const std::function<PackedWeights()>& pack);

  /// Where `pack` best allocates the words.
  Slabs& memory() { return memory_; }
  /// Gives back the memory that was set aside for more weights.
  void finish_plan();

 private:
  struct Entry {
    std::string layout;
    TensorType type;
    std::weak_ptr<const void> deferred;  ///< keeps the address in place of `source`
    std::weak_ptr<const PackedWeights> packed;
    std::shared_ptr<const PackedWeights> refusal;  ///< which no plan would keep
  };

  std::recursive_mutex mutex_;  // packing one form may need another
  std::atomic<bool> has_packed_ = false;
  std::unordered_multimap<const void*, Entry> entries_;
  std::size_t sweep_at_ = 0;
  Slabs memory_;
};

}  // namespace junco::backends::cpu
