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

/// Pages of which only the first `touched` bytes have been used. The rest take no memory.
struct PageLoan {
  Pages pages;
  std::size_t touched = 0;
};

/// From the oldest. It has no destructor, since tensors may outlive static objects.
class SpareList {
 public:
  /// Of those that fit without wasting much: the smallest that needs no new page, or else the one
  /// that needs the fewest. Of equals, it is the likeliest to be in the cache.
  PageLoan take(std::size_t bytes) {
    ++requests_;
    std::size_t best = count_;
    std::size_t least_cost = SIZE_MAX;
    for (std::size_t i = 0; i < count_; ++i) {
      const auto& [pages, touched] = spares_[i].loan;
      if (pages.bytes < bytes || touched > bytes + bytes / 2) continue;
      const std::size_t cost = touched >= bytes ? touched - bytes : 2 * bytes - touched;
      if (cost > least_cost) continue;
      best = i;
      least_cost = cost;
    }
    return best < count_ ? remove(best) : PageLoan{};
  }

  /// Gives the oldest if that had to make room.
  PageLoan add(const PageLoan& loan, std::uint64_t releases) {
    const PageLoan oldest = count_ == spares_.size() ? remove(0) : PageLoan{};
    spares_[count_++] = {loan, requests_, releases};
    bytes_ += loan.touched;
    return oldest;
  }

  /// The oldest, if it is not to be kept.
  PageLoan take_unwanted(std::size_t limit) {
    constexpr std::uint64_t patience = 1024;
    if (count_ == 0) return {};
    const Spare& oldest = spares_[0];
    const bool is_stale = requests_ - oldest.requests > patience;
    return bytes_ > limit || is_stale || oldest.releases != spare_releases ? remove(0) : PageLoan{};
  }

 private:
  /// Some pages, and two counts as they stood when those were freed.
  struct Spare {
    PageLoan loan;
    std::uint64_t requests;
    std::uint64_t releases;
  };

  PageLoan remove(std::size_t index) {
    const PageLoan loan = spares_[index].loan;
    std::shift_left(spares_.begin() + index, spares_.begin() + count_--, 1);
    bytes_ -= loan.touched;
    return loan;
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
PageLoan with_spares(const Change& change, const PageLoan& otherwise = {}) {
  constexpr int tries = 4096;
  for (int i = 0; i < tries; ++i) {
    if (is_spare_list_busy || is_spare_list_busy.exchange(true)) continue;
    const PageLoan result = change(spare_list);
    is_spare_list_busy = false;
    return result;
  }
  return otherwise;
}

void drop_unwanted_spares(std::size_t limit) {
  while (true) {
    const Pages pages =
        with_spares([&](SpareList& list) { return list.take_unwanted(limit); }).pages;
    if (pages.start == nullptr) return;
    platform::unmap_pages(pages);
  }
}

/// New pages, with addresses to grow into: twice as many while those hold no huge page, and at
/// least up to the next of four steps between powers of two.
Pages map_with_room(std::size_t bytes) {
  const std::size_t step = std::max<std::size_t>(std::bit_floor(bytes) / 4, 1);
  const std::size_t room =
      std::max(bytes + -bytes % step, std::min(2 * bytes, platform::huge_page_bytes * 7 / 8));
  const Pages pages = platform::map_pages(bytes > spare_limit() ? bytes : room);
  if (pages.start == nullptr) return {};
  // Huge pages fault cheaply, and on the thread that writes them.
  const std::size_t in_huge_pages = bytes - bytes % platform::huge_page_bytes;
  if (in_huge_pages > 0) platform::prefer_huge_pages(pages, in_huge_pages);
  platform::populate(pages.start + in_huge_pages, bytes - in_huge_pages);
  return pages;
}

struct ReturnPages {
  void operator()(std::byte* /*start*/) const {
    if (releases != spare_releases || loan.touched > limit)
      return platform::unmap_pages(loan.pages);
    platform::unmap_pages(
        with_spares([&](SpareList& list) { return list.add(loan, releases); }, loan).pages);
    drop_unwanted_spares(limit);
  }

  PageLoan loan;
  std::uint64_t releases;
  std::size_t limit;
};

}  // namespace

std::shared_ptr<std::byte> borrow_pages(std::size_t bytes) {
  const std::size_t limit = spare_limit();
  auto [pages, touched] = with_spares([&](SpareList& list) { return list.take(bytes); });
  if (pages.start == nullptr) {
    drop_unwanted_spares(limit);
    pages = map_with_room(bytes);
  } else if (touched < bytes) {
    platform::populate(pages.start + touched, bytes - touched);
  }
  if (pages.start == nullptr) return nullptr;
  return {pages.start, ReturnPages{{pages, std::max(touched, bytes)}, spare_releases, limit}};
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
