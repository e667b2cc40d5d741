#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "arm_compute/core/TensorInfo.h"
#include "arm_compute/runtime/MemoryGroup.h"

namespace arm_compute {

class IRuntimeContext;

/// A tensor's description, and its memory: its own, the caller's or a memory group's.
class TensorAllocator {
 public:
  TensorAllocator() = default;
  TensorAllocator(TensorAllocator&&) = default;
  TensorAllocator& operator=(TensorAllocator&&) = default;
  TensorAllocator(const TensorAllocator&) = delete;
  TensorAllocator& operator=(const TensorAllocator&) = delete;

  /// An `alignment` of 0 means 64 bytes when allocating, and any address when importing.
  void init(const TensorInfo& info, size_t alignment = 0);
  /// Shares the elements of `whole` from `origin` on, and gives `part` their strides.
  void init(const TensorAllocator& whole, const Coordinates& origin, TensorInfo& part);
  /// Refers to the caller's description, and does not copy it.
  void soft_init(TensorInfo& info, size_t alignment = 0);
  TensorInfo& info() { return borrowed_info_ != nullptr ? *borrowed_info_ : info_; }
  const TensorInfo& info() const { return borrowed_info_ != nullptr ? *borrowed_info_ : info_; }
  size_t alignment() const { return alignment_; }

  /// Gives the tensor zeroed memory or, under a memory group, ends its lifetime.
  void allocate();
  void free();
  /// The memory stays the caller's. It may be replaced between runs.
  Status import_memory(void* memory);
  bool is_allocated() const { return data() != nullptr; }
  uint8_t* data() const;
  size_t capacity() const { return capacity_; }
  void set_associated_memory_group(IMemoryGroup* group);

 private:
  TensorInfo info_;
  TensorInfo* borrowed_info_ = nullptr;
  size_t alignment_ = 0;
  std::shared_ptr<uint8_t> memory_;
  size_t capacity_ = 0;
  std::shared_ptr<detail::Lease> lease_;
};

using ITensorAllocator = TensorAllocator;

class Tensor : public ITensor, public IMemoryManageable {
 public:
  Tensor(IRuntimeContext* = nullptr) {}

  TensorAllocator* allocator() { return &allocator_; }
  ITensorInfo* info() const override { return &allocator_.info(); }
  ITensorInfo* info() override { return &allocator_.info(); }
  uint8_t* buffer() const override { return allocator_.data(); }
  size_t capacity() const override { return allocator_.capacity(); }
  void associate_memory_group(IMemoryGroup* group) override {
    allocator_.set_associated_memory_group(group);
  }

 private:
  mutable TensorAllocator allocator_;
};

using Image = Tensor;

/// A box of another tensor's elements.
class SubTensor : public ITensor {
 public:
  SubTensor() = default;
  SubTensor(ITensor* parent, const TensorShape& shape, const Coordinates& origin,
            bool extend_parent = false)
      : parent_(parent),
        info_(parent != nullptr ? parent->info() : nullptr, shape, origin, extend_parent) {}

  ITensor* parent() { return parent_; }
  ITensorInfo* info() const override { return &info_; }
  ITensorInfo* info() override { return &info_; }
  uint8_t* buffer() const override { return parent_ != nullptr ? parent_->buffer() : nullptr; }
  size_t capacity() const override { return parent_ != nullptr ? parent_->capacity() : 0; }

 private:
  ITensor* parent_ = nullptr;
  mutable SubTensorInfo info_;
};

}  // namespace arm_compute
