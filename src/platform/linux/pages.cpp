#include <cstdint>

#include <sys/mman.h>
#include <unistd.h>

#include "platform/platform.hpp"

namespace junco::platform {
namespace {

std::size_t gap_to(std::size_t alignment, const std::byte* address) {
  return -reinterpret_cast<std::uintptr_t>(address) % alignment;
}

std::size_t in_whole_pages(std::size_t bytes) { return bytes + -bytes % page_bytes(); }

}  // namespace

std::size_t page_bytes() { return sysconf(_SC_PAGESIZE); }

Pages map_pages(std::size_t bytes) noexcept {
  if (bytes > PTRDIFF_MAX) return {};
  // The system aligns only to small pages, so this maps more and cuts off both ends.
  const std::size_t slack = bytes >= huge_page_bytes ? huge_page_bytes : 0;
  const std::size_t padded = in_whole_pages(bytes) + slack;
  void* mapped = mmap(nullptr, padded, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return {};
  Pages pages{static_cast<std::byte*>(mapped), padded};
  const std::size_t gap = slack > 0 ? gap_to(huge_page_bytes, pages.start) : 0;
  if (gap > 0 && munmap(mapped, gap) == 0) pages = {pages.start + gap, padded - gap};
  shrink_pages(pages, bytes);
  return pages;
}

void shrink_pages(Pages& pages, std::size_t bytes) noexcept {
  const std::size_t kept = in_whole_pages(bytes);
  if (kept < pages.bytes && munmap(pages.start + kept, pages.bytes - kept) == 0) pages.bytes = kept;
}

void unmap_pages(const Pages& pages) noexcept {
  if (pages.bytes > 0) munmap(pages.start, pages.bytes);
}

void prefer_huge_pages(const Pages& pages, std::size_t bytes) noexcept {
  madvise(pages.start, bytes, MADV_HUGEPAGE);
}

// Where this fails, as before Linux 5.14, the pages come one by one.
void populate([[maybe_unused]] std::byte* start, [[maybe_unused]] std::size_t bytes) noexcept {
#ifdef MADV_POPULATE_WRITE
  if (const std::size_t page = page_bytes(); bytes >= 8 * page) {  // fewer do not repay the call
    const std::size_t gap = gap_to(page, start);
    madvise(start + gap, (bytes - gap) / page * page, MADV_POPULATE_WRITE);
  }
#endif
}

void discard(std::span<const std::byte> bytes) noexcept {
  const std::size_t page = page_bytes();
  const std::size_t gap = gap_to(page, bytes.data());
  if (bytes.size() < gap + page) return;
  madvise(const_cast<std::byte*>(bytes.data()) + gap, (bytes.size() - gap) / page * page,
          MADV_DONTNEED);
}

}  // namespace junco::platform
