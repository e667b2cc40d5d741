#pragma once

#include <cstddef>
#include <memory>

namespace junco {

/// A cache line, and the widest vector.
constexpr std::size_t buffer_alignment = 64;

constexpr std::size_t aligned_size(std::size_t bytes) {
  return (bytes + buffer_alignment - 1) / buffer_alignment * buffer_alignment;
}

class MemoryAccount;

/// Bytes that count against `Options::max_memory` for as long as this lives.
class Charge {
 public:
  Charge() = default;
  /// To the account of this thread's Budget, if it has one. Throws Unsupported if that is full.
  explicit Charge(std::size_t bytes);
  Charge(Charge&& other) noexcept = default;
  Charge& operator=(Charge&& other) noexcept;
  ~Charge();

 private:
  std::shared_ptr<MemoryAccount> account_;
  std::size_t bytes_ = 0;
};

struct FreeBuffer {
  void operator()(std::byte* bytes);

  Charge charge;
  /// What the buffer is a part of, if it is not on the heap; see pages.hpp.
  std::shared_ptr<const void> slab = {};
};

using Buffer = std::unique_ptr<std::byte, FreeBuffer>;

/// Aligned memory that is not initialized, with a Charge for it.
Buffer allocate(std::size_t bytes);

}  // namespace junco
