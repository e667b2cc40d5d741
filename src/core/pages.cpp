#include "core/pages.hpp"

#include <algorithm>
#include <new>

#include "core/poison.hpp"
#include "core/spare_pages.hpp"
#include "platform/platform.hpp"

namespace junco {
namespace {

/// Clearing a huge page takes as long as the faults for about a quarter of it.
constexpr std::size_t least_slab_bytes = platform::huge_page_bytes / 4;
/// Addresses, of which only those in use cost memory.
constexpr std::size_t reserved_bytes = 8 * platform::huge_page_bytes;

/// AddressSanitizer guards only the heap.
bool suits_huge_pages(std::size_t bytes) { return bytes >= least_slab_bytes && !poisons_memory; }

Buffer allocate_populated(std::size_t bytes) {
  Buffer buffer = allocate(bytes);
  const bool is_on_heap = buffer.get_deleter().slab == nullptr;
  if (is_on_heap) platform::populate(buffer.get(), bytes);
  return buffer;
}

}  // namespace

/// Huge pages that are handed out from the start.
class HugePages {
 public:
  /// One more huge page lets the last of the bytes lie on one too.
  explicit HugePages(std::size_t bytes)
      : pages_(platform::map_pages(std::max(bytes, bytes + platform::huge_page_bytes))) {
    if (pages_.start == nullptr) throw std::bad_alloc();
    platform::prefer_huge_pages(pages_, pages_.bytes);
  }
  HugePages(const HugePages&) = delete;
  HugePages& operator=(const HugePages&) = delete;
  ~HugePages() { platform::unmap_pages(pages_); }

  std::size_t room() const { return pages_.bytes - used_; }
  void trim() { platform::shrink_pages(pages_, used_); }

  std::byte* take(std::size_t bytes) {
    std::byte* start = pages_.start + used_;
    used_ += aligned_size(bytes);
    platform::populate(start, bytes);
    return start;
  }

 private:
  platform::Pages pages_;
  std::size_t used_ = 0;
};

Buffer Slabs::allocate(std::size_t bytes) {
  total_ += bytes;
  if (!suits_huge_pages(total_)) return allocate_populated(bytes);
  Charge charge(bytes);
  if (!slab_ || slab_->room() < bytes) {
    if (slab_) slab_->trim();
    release_spare_pages();  // else the originals would pile up there as they are packed
    slab_ = std::make_shared<HugePages>(std::max(bytes, reserved_bytes));
  }
  return {slab_->take(bytes), {std::move(charge), slab_}};
}

void Slabs::finish() {
  if (slab_) {
    slab_->trim();
    release_spare_pages();  // what the weights were made from
  }
  *this = {};
}

Buffer allocate_resident(std::size_t bytes) {
  if (!suits_huge_pages(bytes)) return allocate_populated(bytes);
  Charge charge(bytes);
  const auto pages = std::make_shared<HugePages>(bytes);
  Buffer buffer(pages->take(bytes), {std::move(charge), pages});
  pages->trim();
  return buffer;
}

}  // namespace junco
