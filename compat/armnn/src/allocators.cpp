#include "armnn/src/allocators.hpp"

#include "armnn/src/backends.hpp"
#include "armnn/src/types.hpp"

namespace armnn::detail {
namespace {

/// Arm NN asks for less alignment than Junco does, and many allocators ignore the request. So this
/// asks for room to align the memory itself.
std::shared_ptr<void> allocate_aligned(const BackendId& backend,
                                       const std::shared_ptr<ICustomAllocator>& allocator,
                                       std::size_t bytes, std::size_t alignment) {
  std::size_t room = bytes + alignment;
  void* start = allocator->allocate(room, alignment);
  check<RuntimeException>(start != nullptr, "the allocator for {} has no room for {} bytes",
                          backend.Get(), room);
  const std::shared_ptr<void> whole(start, [allocator](void* memory) { allocator->free(memory); });
  return {whole, std::align(alignment, bytes, start, room)};
}

}  // namespace

void check_allocators(const CustomAllocators& allocators) {
  for (const auto& [backend, allocator] : allocators) {
    check(allocator != nullptr, "the allocator for {} is null", backend.Get());
    check<UnimplementedException>(allocator->GetMemorySourceType() == MemorySource::Malloc,
                                  "the allocator for {} must give MemorySource::Malloc",
                                  backend.Get());
  }
}

junco::Allocator allocator_for(const junco::Model& model, const CustomAllocators& allocators) {
  for (const std::string& name : model.options().backends) {
    const auto found = allocators.find(armnn_backend(name));
    if (found == allocators.end()) continue;
    return [entry = *found](std::size_t bytes, std::size_t alignment) {
      return allocate_aligned(entry.first, entry.second, bytes, alignment);
    };
  }
  return {};
}

}  // namespace armnn::detail
