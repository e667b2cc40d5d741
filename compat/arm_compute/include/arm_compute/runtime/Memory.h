#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

namespace arm_compute {

/// A run of bytes, which it may or may not own.
class IMemoryRegion {
 public:
  explicit IMemoryRegion(size_t size) : _size(size) {}
  virtual ~IMemoryRegion() = default;

  /// A part that owns nothing, or null if it would not lie in this region.
  virtual std::unique_ptr<IMemoryRegion> extract_subregion(size_t offset, size_t size) = 0;
  virtual void* buffer() = 0;
  virtual const void* buffer() const = 0;
  size_t size() const { return _size; }
  void set_size(size_t size) { _size = size; }

 protected:
  size_t _size;
};

class MemoryRegion final : public IMemoryRegion {
 public:
  /// Allocates zeros.
  MemoryRegion(size_t size, size_t alignment = 0);
  /// The memory stays the caller's.
  MemoryRegion(void* memory, size_t size);
  /// Shares the memory. This one is Junco's own.
  MemoryRegion(std::shared_ptr<void> memory, size_t size);

  std::unique_ptr<IMemoryRegion> extract_subregion(size_t offset, size_t size) override;
  /// Null if the size is 0.
  void* buffer() override { return memory_.get(); }
  const void* buffer() const override { return memory_.get(); }

 private:
  std::shared_ptr<void> memory_;
};

/// Holds a region, which may be replaced.
class IMemory {
 public:
  virtual ~IMemory() = default;
  virtual IMemoryRegion* region() = 0;
  virtual IMemoryRegion* region() const = 0;
  /// The region stays the caller's.
  virtual void set_region(IMemoryRegion* region) = 0;
  virtual void set_owned_region(std::unique_ptr<IMemoryRegion> region) = 0;
};

class Memory : public IMemory {
 public:
  Memory() = default;
  Memory(std::shared_ptr<IMemoryRegion> region) : region_(std::move(region)) {}
  Memory(IMemoryRegion* region) : region_(std::shared_ptr<void>(), region) {}

  IMemoryRegion* region() final { return region_.get(); }
  IMemoryRegion* region() const final { return region_.get(); }
  void set_region(IMemoryRegion* region) final { region_ = {std::shared_ptr<void>(), region}; }
  void set_owned_region(std::unique_ptr<IMemoryRegion> region) final {
    region_ = std::move(region);
  }

 private:
  std::shared_ptr<IMemoryRegion> region_;
};

}  // namespace arm_compute
