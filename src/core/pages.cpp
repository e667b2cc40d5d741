#include "core/pages.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "core/poison.hpp"

// AddressSanitizer guards only the heap.
#if defined(__linux__) && !defined(JUNCO_SANITIZES_ADDRESSES)
#define JUNCO_MAPS_PAGES
#include <sys/mman.h>
#include <unistd.h>
#endif
#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace junco {

#ifdef JUNCO_MAPS_PAGES

namespace {

constexpr std::size_t huge_page = 2 << 20;
/// Clearing a huge page takes as long as the faults for about a quarter of it.
constexpr std::size_t least_slab_bytes = huge_page / 4;
/// Addresses, of which only those in use cost memory.
constexpr std::size_t reserved_bytes = 8 * huge_page;

std::size_t page_bytes() { return sysconf(_SC_PAGESIZE); }

std::byte* aligned_up(std::byte* address, std::size_t alignment) {
  return address + -reinterpret_cast<std::uintptr_t>(address) % alignment;
}

/// Where this fails, as before Linux 5.14, the pages come one by one.
Buffer populated(Buffer buffer, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_POPULATE_WRITE
  if (const std::size_t page = page_bytes(); bytes >= 8 * page) {
    madvise(aligned_up(buffer.get(), page), (bytes / page - 1) * page, MADV_POPULATE_WRITE);
  }
#endif
  return buffer;
}

}  // namespace

struct Slabs::Slab {
  explicit Slab(std::size_t bytes) {
    const std::size_t padded = bytes + 2 * huge_page;  // for whole huge pages at both ends
    void* mapped = padded < bytes ? MAP_FAILED
                                  : mmap(nullptr, padded, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) throw std::bad_alloc();
    start = static_cast<std::byte*>(mapped);
    next = aligned_up(start, huge_page);
    end = aligned_up(start + padded, page_bytes());
    madvise(next, end - next, MADV_HUGEPAGE);
  }
  Slab(const Slab&) = delete;
  Slab& operator=(const Slab&) = delete;
  ~Slab() { munmap(start, end - start); }

  std::size_t room() const { return end - next; }

  void trim() {
    std::byte* unused = aligned_up(next, page_bytes());
    if (unused < end && munmap(unused, end - unused) == 0) end = unused;
  }

  std::byte* start;
  std::byte* next;
  std::byte* end;
};

Buffer Slabs::allocate(std::size_t bytes) {
  total_ += bytes;
  if (total_ < least_slab_bytes) return populated(junco::allocate(bytes), bytes);
  Charge charge(bytes);
  if (!slab_ || slab_->room() < bytes) {
    if (slab_) slab_->trim();
    slab_ = std::make_shared<Slab>(std::max(bytes, reserved_bytes));
  }
  Buffer buffer(slab_->next, {std::move(charge), slab_});
  slab_->next += aligned_size(bytes);
  return populated(std::move(buffer), bytes);
}

void Slabs::finish() {
  if (slab_) slab_->trim();
  *this = {};
}

#else

Buffer Slabs::allocate(std::size_t bytes) { return junco::allocate(bytes); }

void Slabs::finish() {}

#endif

Buffer allocate_resident(std::size_t bytes) {
  Slabs slabs;
  Buffer buffer = slabs.allocate(bytes);
  slabs.finish();
  return buffer;
}

void trim_heap() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace junco
