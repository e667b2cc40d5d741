#include "arm_compute/src/memory.hpp"

#include <algorithm>
#include <bit>
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <new>
#include <thread>
#include <vector>

#include "common/src/formula.hpp"

namespace arm_compute {
namespace {

using junco::compat::require;

size_t resolve_alignment(size_t alignment) {
  require(alignment == 0 || std::has_single_bit(alignment),
          "an alignment of {} is not a power of two", alignment);
  return std::max<size_t>(alignment, 64);
}

size_t round_up(size_t number, size_t step) { return (number + step - 1) / step * step; }

}  // namespace

namespace detail {

struct Pools {
  struct Pool {
    std::shared_ptr<void> memory;
    std::thread::id holder = {};
  };

  uint8_t* take(size_t needed) {
    std::unique_lock lock(mutex);
    require(!pools.empty(), "acquire: the memory manager has no pools, so call populate");
    require(needed <= bytes, "acquire: the group needs {} bytes, and pools of {} were made before",
            needed, bytes);
    const auto held_by = [&](std::thread::id id) {
      return std::ranges::count(pools, id, &Pool::holder);
    };
    require(held_by(std::this_thread::get_id()) < std::ssize(pools),
            "acquire: this thread already holds all {} pools", pools.size());
    returned.wait(lock, [&] { return held_by({}) > 0; });
    Pool& pool = *std::ranges::find(pools, std::thread::id(), &Pool::holder);
    pool.holder = std::this_thread::get_id();
    return static_cast<uint8_t*>(pool.memory.get());
  }

  void give_back(const uint8_t* memory) {
    const std::scoped_lock lock(mutex);
    for (Pool& pool : pools) {
      if (pool.memory.get() == memory) pool.holder = {};
    }
    returned.notify_one();
  }

  std::mutex mutex;
  std::condition_variable returned;
  std::vector<Pool> pools;
  size_t bytes = 0;
};

/// A pool is cut into blobs, each of which serves tensors that live one after another.
struct GroupState {
  struct Blob {
    size_t bytes = 0;
    size_t offset = 0;
    bool is_taken = false;
  };

  explicit GroupState(std::shared_ptr<IMemoryManager> owner) : manager(std::move(owner)) {}
  GroupState(const GroupState&) = delete;
  GroupState& operator=(const GroupState&) = delete;
  ~GroupState() {
    if (pool != nullptr) pools().give_back(pool);
  }

  Pools& pools() const { return *manager->pool_manager()->pools_; }

  size_t open_blob() {
    auto blob = std::ranges::find(blobs, false, &Blob::is_taken);
    if (blob == blobs.end()) blob = blobs.emplace(blob);
    blob->is_taken = true;
    ++manager->lifetime_manager()->open_lifetimes_;
    return blob - blobs.begin();
  }

  void close_blob(size_t index, size_t needed) {
    blobs[index].is_taken = false;
    blobs[index].bytes = std::max(blobs[index].bytes, needed);
    bytes = 0;
    for (Blob& blob : blobs) blob.offset = std::exchange(bytes, bytes + blob.bytes);
    ILifetimeManager& lifetimes = *manager->lifetime_manager();
    --lifetimes.open_lifetimes_;
    lifetimes.pool_bytes_ = std::max(lifetimes.pool_bytes_, bytes);
  }

  std::shared_ptr<IMemoryManager> manager;
  std::vector<Blob> blobs;
  size_t bytes = 0;
  uint8_t* pool = nullptr;
  int acquisitions = 0;
};

Lease::Lease(std::shared_ptr<GroupState> group)
    : group_(std::move(group)), blob_(group_->open_blob()) {}

Lease::~Lease() {
  if (alignment_ == 0) group_->close_blob(blob_, 0);
}

void Lease::close(size_t bytes, size_t alignment) {
  require(alignment_ == 0, "allocate: the managed tensor is allocated already");
  require(group_->pool == nullptr, "allocate: the tensor's memory group is acquired");
  alignment_ = resolve_alignment(alignment);
  group_->close_blob(blob_, bytes + alignment_);
}

uint8_t* Lease::data() const {
  if (alignment_ == 0 || group_->pool == nullptr) return nullptr;
  uint8_t* blob = group_->pool + group_->blobs[blob_].offset;
  const auto address = reinterpret_cast<uintptr_t>(blob);
  return blob + (round_up(address, alignment_) - address);
}

}  // namespace detail

void* Allocator::allocate(size_t size, size_t alignment) {
  const size_t step = resolve_alignment(alignment);
  void* memory = std::aligned_alloc(step, round_up(std::max<size_t>(size, 1), step));
  if (memory == nullptr) throw std::bad_alloc();
  return std::memset(memory, 0, size);
}

void Allocator::free(void* memory) { std::free(memory); }

std::unique_ptr<IMemoryRegion> IAllocator::make_region(size_t size, size_t alignment) {
  std::shared_ptr<void> memory(allocate(size, alignment), [this](void* given) { free(given); });
  return std::make_unique<MemoryRegion>(std::move(memory), size);
}

std::unique_ptr<IMemoryRegion> Allocator::make_region(size_t size, size_t alignment) {
  return std::make_unique<MemoryRegion>(size, alignment);
}

MemoryRegion::MemoryRegion(std::shared_ptr<void> memory, size_t size)
    : IMemoryRegion(size), memory_(size > 0 ? std::move(memory) : nullptr) {}

MemoryRegion::MemoryRegion(size_t size, size_t alignment)
    : MemoryRegion({Allocator().allocate(size, alignment), std::free}, size) {}

MemoryRegion::MemoryRegion(void* memory, size_t size)
    : MemoryRegion({std::shared_ptr<void>(), memory}, size) {}

std::unique_ptr<IMemoryRegion> MemoryRegion::extract_subregion(size_t offset, size_t size) {
  if (buffer() == nullptr || offset >= _size || size > _size - offset) return nullptr;
  return std::make_unique<MemoryRegion>(static_cast<uint8_t*>(buffer()) + offset, size);
}

IPoolManager::IPoolManager() : pools_(std::make_unique<detail::Pools>()) {}
IPoolManager::~IPoolManager() = default;

size_t IPoolManager::num_pools() const {
  const std::scoped_lock lock(pools_->mutex);
  return pools_->pools.size();
}

MemoryManagerOnDemand::MemoryManagerOnDemand(std::shared_ptr<ILifetimeManager> lifetimes,
                                             std::shared_ptr<IPoolManager> pools)
    : lifetimes_(std::move(lifetimes)), pools_(std::move(pools)) {
  require(lifetimes_ && pools_, "a memory manager needs a lifetime manager and a pool manager");
}

void MemoryManagerOnDemand::populate(IAllocator& allocator, size_t num_pools) {
  require(lifetimes_->are_all_finalized(), "populate: {} managed tensors are not yet allocated",
          lifetimes_->open_lifetimes_);
  detail::Pools& pools = *pools_->pools_;
  const std::scoped_lock lock(pools.mutex);
  require(pools.pools.empty(), "populate: the manager has pools already, so call clear");
  pools.bytes = lifetimes_->pool_bytes_;
  for (size_t i = 0; i < num_pools; ++i) {
    const std::shared_ptr region = allocator.make_region(pools.bytes, resolve_alignment(0));
    void* memory = region ? region->buffer() : nullptr;
    require(memory != nullptr || pools.bytes == 0, "populate: the allocator gave no memory");
    pools.pools.push_back({{region, memory}});
  }
}

void MemoryManagerOnDemand::clear() {
  detail::Pools& pools = *pools_->pools_;
  const std::scoped_lock lock(pools.mutex);
  for (const auto& pool : pools.pools) {
    require(pool.holder == std::thread::id(), "clear: a memory group is still acquired");
  }
  pools.pools.clear();
}

MemoryGroup::MemoryGroup(std::shared_ptr<IMemoryManager> manager) {
  if (manager) state_ = std::make_shared<detail::GroupState>(std::move(manager));
}

void MemoryGroup::manage(IMemoryManageable* tensor) {
  require(tensor != nullptr, "manage: the tensor is null");
  tensor->associate_memory_group(this);
}

void MemoryGroup::acquire() {
  if (!state_ || state_->bytes == 0) return;
  if (state_->acquisitions == 0) state_->pool = state_->pools().take(state_->bytes);
  ++state_->acquisitions;
}

void MemoryGroup::release() {
  if (!state_ || state_->acquisitions == 0 || --state_->acquisitions > 0) return;
  state_->pools().give_back(std::exchange(state_->pool, nullptr));
}

}  // namespace arm_compute
