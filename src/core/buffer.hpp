#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace junco {

/// A cache line, and the widest vector.
constexpr std::size_t buffer_alignment = 64;

constexpr std::size_t aligned_size(std::size_t bytes) {
  return (bytes + buffer_alignment - 1) / buffer_alignment * buffer_alignment;
}

struct FreeBuffer {
  void operator()(std::byte* bytes) {
    if (!slab) ::operator delete(bytes, std::align_val_t{buffer_alignment});
    slab.reset();
  }

  /// What the buffer is a part of, if it is not on the heap; see pages.hpp.
  std::shared_ptr<const void> slab;
};

using Buffer = std::unique_ptr<std::byte, FreeBuffer>;

/// Aligned memory that is not initialized.
inline Buffer allocate(std::size_t bytes) {
  return Buffer(static_cast<std::byte*>(::operator new(bytes, std::align_val_t{buffer_alignment})));
}

}  // namespace junco
