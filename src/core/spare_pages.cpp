#include "core/spare_pages.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

#include "core/resources.hpp"
#include "platform/platform.hpp"

namespace junco {
namespace {

using platform::Pages;

/// How many times the spares have been released.
std::atomic<std::uint64_t> spare_releases = 0;

/// From the oldest. It has no destructor, since tensors may outlive static objects.
class SpareList {
 public:
  /// The smallest that fits without wasting much, and of those the likeliest to be in the cache.
  Pages take(std::size_t bytes) {
    ++requests_;
    std::size_t best = count_;
    std::size_t best_bytes = bytes + bytes / 2;
    for (std::size_t i = 0; i < count_; ++i) {
      const std::size_t size = spares_[i].pages.bytes;
      if (size < bytes || size > best_bytes) continue;
      best = i;
      best_bytes = size;
    }
    return best < count_ ? remove(best) : Pages{};
  }

  /// Gives the oldest if that had to make room.
  Pages add(const Pages& pages, std::uint64_t releases) {
    const Pages oldest = count_ == spares_.size() ? remove(0) : Pages{};
    spares_[count_++] = {pages, requests_, releases};
    bytes_ += pages.bytes;
    return oldest;
  }

  /// The oldest, if it is not to be kept.
  Pages take_unwanted(std::size_t limit) {
    constexpr std::uint64_t patience = 1024;
    if (count_ == 0) return {};
    const Spare& oldest = spares_[0];
    const bool is_stale = requests_ - oldest.requests > patience;
    return bytes_ > limit || is_stale || oldest.releases != spare_releases ? remove(0) : Pages{};
  }

 private:
  /// Some pages, and two counts as they stood when those were freed.
  struct Spare {
    Pages pages;
    std::uint64_t requests;
    std::uint64_t releases;
  };

  Pages remove(std::size_t index) {
    const Pages pages = spares_[index].pages;
    std::shift_left(spares_.begin() + index, spares_.begin() + count_--, 1);
    bytes_ -= pages.bytes;
    return pages;
  }

  std::array<Spare, 512> spares_{};
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
  std::uint64_t requests_ = 0;
};

constinit SpareList spare_list;
constinit std::atomic<bool> is_spare_list_busy = false;

/// Gives `change(spare_list)`, or `otherwise` if the list stays busy for some microseconds. Its
/// user may have lost its core, or in a child of `fork` may not exist.
template <class Change>
Pages with_spares(const Change& change, const Pages& otherwise = {}) {
  constexpr int tries = 4096;
  for (int i = 0; i < tries; ++i) {
    if (is_spare_list_busy || is_spare_list_busy.exchange(true)) continue;
    const Pages result = change(spare_list);
    is_spare_list_busy = false;
    return result;
  }
  return otherwise;
}

void drop_unwanted_spares(std::size_t limit) {
  while (true) {
    const Pages pages = with_spares([&](SpareList& list) { return list.take_unwanted(limit); });
    if (pages.start == nullptr) return;
    platform::unmap_pages(pages);
  }
}

/// New pages, with addresses to grow into: up to the next of four steps between powers of two.
Pages map_with_room(std::size_t bytes) {
  const std::size_t step = std::max<std::size_t>(std::bit_floor(bytes) / 4, 1);
  const Pages pages = platform::map_pages(bytes > spare_limit() ? bytes : bytes + -bytes % step);
  if (pages.start == nullptr) return {};
  // Huge pages fault cheaply, and on the thread that writes them.
  const std::size_t in_huge_pages = bytes - bytes % platform::huge_page_bytes;
  if (in_huge_pages > 0) platform::prefer_huge_pages(pages, in_huge_pages);
  platform::populate(pages.start + in_huge_pages, bytes - in_huge_pages);
  return pages;
}

struct ReturnPages {
  void operator()(std::byte* /*start*/) const {
    if (releases != spare_releases || pages.bytes > limit) return platform::unmap_pages(pages);
    platform::unmap_pages(
        with_spares([&](SpareList& list) { return list.add(pages, releases); }, pages));
    drop_unwanted_spares(limit);
  }

  Pages pages;
  std::uint64_t releases;
  std::size_t limit;
};

}  // namespace

std::shared_ptr<std::byte> borrow_pages(std::size_t bytes) {
  const std::size_t limit = spare_limit();
  Pages pages = with_spares([&](SpareList& list) { return list.take(bytes); });
  if (pages.start == nullptr) {
    drop_unwanted_spares(limit);
    pages = map_with_room(bytes);
  }
  if (pages.start == nullptr) return nullptr;
  return {pages.start, ReturnPages{pages, spare_releases, limit}};
}

void release_spare_pages() noexcept {
  ++spare_releases;
  drop_unwanted_spares(0);
}

std::size_t spare_limit() {
  static const std::size_t limit = std::min<std::size_t>(128 << 20, usable_memory() / 16);
  return limit;
}

}  // namespace junco
