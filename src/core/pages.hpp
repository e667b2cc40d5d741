#pragma once

#include <cstddef>
#include <memory>

#include "core/buffer.hpp"

// Memory that is about to be written in full. Page faults are a third of a small model's start-up,
// so its pages are mapped in one call, and are huge ones where there is enough of it.

namespace junco {

class HugePages;

/// Like `allocate`.
Buffer allocate_resident(std::size_t bytes);

/// Lets buffers that last about equally long share huge pages, which go with the last of them.
class Slabs {
 public:
  Buffer allocate(std::size_t bytes);
  /// Returns what is left over to the system, with the spare pages that filling them has freed.
  /// Later buffers share nothing with earlier ones.
  void finish();

 private:
  std::size_t total_ = 0;
  std::shared_ptr<HugePages> slab_;
};

}  // namespace junco
