#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "arm_compute/core/Error.h"
#include "arm_compute/runtime/Memory.h"

// Memory that a program's own tensors share. Functions work in memory that Junco plans, and take
// nothing from a manager.

namespace arm_compute {

namespace detail {
struct Lease;
struct GroupState;
struct Pools;
}  // namespace detail

class IAllocator {
 public:
  virtual ~IAllocator() = default;
  virtual void* allocate(size_t size, size_t alignment) = 0;
  virtual void free(void* memory) = 0;
  /// A pool's memory. By default it comes from `allocate`, and goes back to `free`.
  virtual std::unique_ptr<IMemoryRegion> make_region(size_t size, size_t alignment);
};

class Allocator final : public IAllocator {
 public:
  void* allocate(size_t size, size_t alignment) override;
  void free(void* memory) override;
  std::unique_ptr<IMemoryRegion> make_region(size_t size, size_t alignment) override;
};

/// Knows how large a pool must be to serve any one of its groups.
class ILifetimeManager {
 public:
  virtual ~ILifetimeManager() = default;
  bool are_all_finalized() const { return open_lifetimes_ == 0; }

 private:
  friend struct detail::GroupState;
  friend class MemoryManagerOnDemand;
  size_t open_lifetimes_ = 0;
  size_t pool_bytes_ = 0;
};

class BlobLifetimeManager : public ILifetimeManager {};
class OffsetLifetimeManager : public ILifetimeManager {};

/// Lends each pool to one group at a time.
class IPoolManager {
 public:
  IPoolManager();
  virtual ~IPoolManager();
  size_t num_pools() const;

 private:
  friend struct detail::GroupState;
  friend class MemoryManagerOnDemand;
  std::unique_ptr<detail::Pools> pools_;
};

class PoolManager : public IPoolManager {};

class IMemoryManager {
 public:
  virtual ~IMemoryManager() = default;
  virtual ILifetimeManager* lifetime_manager() = 0;
  virtual IPoolManager* pool_manager() = 0;
  virtual void populate(IAllocator& allocator, size_t num_pools) = 0;
  virtual void clear() = 0;
};

class MemoryManagerOnDemand : public IMemoryManager {
 public:
  MemoryManagerOnDemand(std::shared_ptr<ILifetimeManager> lifetimes,
                        std::shared_ptr<IPoolManager> pools);
  static std::shared_ptr<MemoryManagerOnDemand> make_default() {
    return std::make_shared<MemoryManagerOnDemand>(std::make_shared<BlobLifetimeManager>(),
                                                   std::make_shared<PoolManager>());
  }
  ILifetimeManager* lifetime_manager() override { return lifetimes_.get(); }
  IPoolManager* pool_manager() override { return pools_.get(); }
  /// Call it when every managed tensor is allocated. As many groups as there are pools can be
  /// acquired at once. An allocator without a `make_region` of its own must outlive the pools.
  void populate(IAllocator& allocator, size_t num_pools) override;
  void clear() override;

 private:
  std::shared_ptr<ILifetimeManager> lifetimes_;
  std::shared_ptr<IPoolManager> pools_;
};

class MemoryGroup;
using IMemoryGroup = MemoryGroup;

class IMemoryManageable {
 public:
  virtual ~IMemoryManageable() = default;
  virtual void associate_memory_group(IMemoryGroup* group) = 0;
};

/// A tensor lives from `manage` to its `allocate`, and those whose lives do not overlap share
/// memory. They have it from `acquire` to `release`. Without a manager, each keeps its own.
class MemoryGroup final {
 public:
  MemoryGroup(std::shared_ptr<IMemoryManager> manager = nullptr);

  void manage(IMemoryManageable* tensor);
  /// Waits while other threads hold all the pools.
  void acquire();
  void release();

 private:
  friend class TensorAllocator;
  std::shared_ptr<detail::GroupState> state_;
};

class MemoryGroupResourceScope {
 public:
  explicit MemoryGroupResourceScope(IMemoryGroup& group) : group_(group) { group_.acquire(); }
  MemoryGroupResourceScope(const MemoryGroupResourceScope&) = delete;
  MemoryGroupResourceScope& operator=(const MemoryGroupResourceScope&) = delete;
  ~MemoryGroupResourceScope() { group_.release(); }

 private:
  IMemoryGroup& group_;
};

/// Constructors accept one. Each function packs its own weights.
class IWeightsManager {};

}  // namespace arm_compute
