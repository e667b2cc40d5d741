#pragma once

#include <cstddef>
#include <memory>

#include "armnn/MemorySources.hpp"
#include "armnn/utility/IgnoreUnused.hpp"

namespace armnn {

/// Supplies the memory that a network's runs work in. It is called by the threads that run them.
class ICustomAllocator {
 public:
  virtual ~ICustomAllocator() = default;

  /// Memory that the process can read and write. Null is a failure.
  virtual void* allocate(std::size_t bytes, std::size_t alignment) = 0;
  virtual void free(void* memory) = 0;
  /// It must be MemorySource::Malloc.
  virtual MemorySource GetMemorySourceType() = 0;

  /// Junco never calls this.
  virtual void* GetMemoryRegionAtOffset(void* /*memory*/, std::size_t /*offset*/,
                                        std::size_t /*alignment*/ = 0) {
    throw UnimplementedException("this allocator has no GetMemoryRegionAtOffset");
  }
};

}  // namespace armnn
