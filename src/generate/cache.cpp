#include "generate/cache.hpp"

#include <algorithm>
#include <cstring>

#include "core/pages.hpp"

namespace junco::generate {
namespace {

/// A copy of the first `length` rows along the axis, and zeros up to `capacity`.
Tensor with_capacity(const Tensor& old, int axis, std::int64_t length, std::int64_t capacity,
                     Slabs& slabs) {
  TensorType type = old.type();
  type.shape[axis] = capacity;
  const std::shared_ptr<std::byte> bytes = slabs.allocate(type.bytes());
  const std::int64_t runs = Shape(std::span(type.shape.begin(), axis)).elements();
  const std::size_t row = type.bytes() / std::max<std::int64_t>(runs * capacity, 1);
  for (std::int64_t run = 0; run < runs; ++run) {
    std::byte* to = bytes.get() + run * capacity * row;
    if (length > 0) {
      const auto* from = static_cast<const std::byte*>(old.data());
      std::memcpy(to, from + run * old.shape()[axis] * row, length * row);
    }
    std::memset(to + length * row, 0, (capacity - length) * row);
  }
  return Tensor::view(type, bytes.get(), bytes);
}

}  // namespace

Cache::Cache(const std::vector<Slot>& slots)
    : slots_(slots),
      has_state_(std::ranges::count(slots, Slot::Kind::state, &Slot::kind) > 0),
      tensors_(slots.size()) {
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (slots[i].kind != Slot::Kind::cross) tensors_[i] = Tensor(slots[i].type);
  }
}

std::size_t Cache::bytes() const {
  std::size_t bytes = 0;
  for (const Tensor& tensor : tensors_) bytes += tensor.bytes();
  return bytes;
}

void Cache::reserve(std::int64_t length, std::int64_t most) {
  if (length <= capacity_) return;
  // Growing by half copies each row twice in all. An odd multiple of the step keeps the heads from
  // lying a power of two apart, where they would fight over the processor's caches.
  constexpr std::int64_t least_spare = 192;
  constexpr std::int64_t step = 16;
  const std::int64_t wanted = ((length + std::max(length / 2, least_spare)) / step | 1) * step;
  const std::int64_t capacity = std::max(length, std::min(wanted, most));
  tokens_.reserve(capacity);
  // One tensor at a time, so that the old cache goes as the new one comes.
  Slabs slabs;
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    if (!slots_[i].axis) continue;
    tensors_[i] = with_capacity(tensors_[i], *slots_[i].axis, std::ssize(tokens_), capacity, slabs);
  }
  slabs.finish();
  capacity_ = capacity;
}

void Cache::add(std::span<const Token> tokens) {
  tokens_.insert(tokens_.end(), tokens.begin(), tokens.end());
}

void Cache::cut(std::size_t length) {
  if (length >= tokens_.size()) return;
  if (!has_state_) return tokens_.resize(length);
  if (marked_.empty() || marked_length_ > length) {
    std::vector<Tensor> empty(slots_.size());
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      if (slots_[i].kind == Slot::Kind::state) empty[i] = Tensor(slots_[i].type);
    }
    marked_ = std::move(empty);
    marked_length_ = 0;
  }
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    if (marked_[i]) tensors_[i] = marked_[i];
  }
  tokens_.resize(marked_length_);
}

void Cache::mark() {
  if (!has_state_) return;
  marked_.resize(slots_.size());
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    if (slots_[i].kind == Slot::Kind::state) marked_[i] = tensors_[i];
  }
  marked_length_ = tokens_.size();
}

}  // namespace junco::generate
