#pragma once

#include <cstddef>
#include <memory>

#include "core/buffer.hpp"

// Memory that is about to be written in full. Page faults are a third of a small model's start-up,
// so on Linux its pages are mapped in one call, and are huge ones where there is enough of it.

namespace junco {

/// Like `allocate`.
Buffer allocate_resident(std::size_t bytes);

/// Lets buffers that last about equally long share huge pages, which go with the last of them.
class Slabs {
 public:
  Buffer allocate(std::size_t bytes);
  /// Returns what is left over to the system. Later buffers share nothing with earlier ones.
  void finish();

 private:
  struct Slab;

  std::size_t total_ = 0;
  std::shared_ptr<Slab> slab_;
};

/// Returns the heap's free pages to the system, where the C library would keep them.
void trim_heap();

}  // namespace junco
