#include "core/pages.hpp"

#include <algorithm>
#include <cstdint>
#include <thread>

#include <sys/mman.h>

#include "core/budget.hpp"
#include "core/spare_pages.hpp"
#include "junco/error.hpp"
#include "support/tensors.hpp"

namespace junco::test {
namespace {

TEST(Slabs, GiveBuffersThatAreApartAndOutliveThem) {
  Random random(1);
  std::vector<std::pair<Buffer, std::size_t>> buffers;
  {
    Slabs slabs;
    for (int i = 0; i < 60; ++i) {
      const std::size_t bytes = i == 40 ? 21'000'001 : pick(random, 1, pick(random, {99, 900'000}));
      Buffer buffer = i % 9 == 0 ? allocate_resident(bytes) : slabs.allocate(bytes);
      ASSERT_EQ(reinterpret_cast<std::uintptr_t>(buffer.get()) % buffer_alignment, 0);
      std::fill_n(buffer.get(), bytes, static_cast<std::byte>(i));
      buffers.emplace_back(std::move(buffer), bytes);
      if (i % 25 == 24) slabs.finish();
    }
  }
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    auto& [buffer, bytes] = buffers[i];
    EXPECT_EQ(buffer.get()[0], static_cast<std::byte>(i));
    EXPECT_EQ(buffer.get()[bytes - 1], static_cast<std::byte>(i));
    buffer = nullptr;
  }
}

TEST(Slabs, RefuseWhatCannotBeHad) {
  const auto account = std::make_shared<MemoryAccount>(0);
  const Budget budget(account.get());
  EXPECT_THROW(allocate_resident(SIZE_MAX / 2), Unsupported);
  EXPECT_EQ(account->held, 0);
}

TEST(Slabs, ThrowWhereTheSystemRefuses) {
  EXPECT_THROW(allocate_resident(SIZE_MAX / 2), std::bad_alloc);
}

bool is_mapped(std::byte* page) { return msync(page, 1, MS_ASYNC) == 0; }

TEST(SparePages, ServeABufferThatGrowsALittle) {
  release_spare_pages();
  *borrow_pages(500'000) = std::byte{7};
  EXPECT_EQ(*borrow_pages(200'000), std::byte{0}) << "a small buffer took a large spare";
  EXPECT_EQ(*borrow_pages(1'100'000), std::byte{0});
  const std::shared_ptr<std::byte> larger = borrow_pages(1'100'000);
  for (std::size_t bytes = 500'000; bytes < 1'000'000; bytes += 7680) {
    EXPECT_EQ(*borrow_pages(bytes), std::byte{7});
  }
}

TEST(SparePages, GoBackToTheSystemWhenALoadEnds) {
  std::shared_ptr<std::byte> weights;
  std::byte* temporary = nullptr;
  {
    Budget load;
    load.add_file(1000);
    weights = borrow_pages(300'000);
    temporary = borrow_pages(3'000'000).get();
    EXPECT_TRUE(is_mapped(temporary));
  }
  EXPECT_FALSE(is_mapped(temporary));
  std::byte* start = weights.get();
  weights.reset();
  EXPECT_FALSE(is_mapped(start));
}

TEST(SparePages, StayWithinTheirLimits) {
  const auto kept_of = [](int count, std::size_t bytes) {
    release_spare_pages();
    std::vector<std::shared_ptr<std::byte>> buffers(count);
    std::vector<std::byte*> starts(count);
    for (int i = 0; i < count; ++i) starts[i] = (buffers[i] = borrow_pages(bytes)).get();
    buffers.clear();
    return static_cast<std::size_t>(std::ranges::count_if(starts, is_mapped));
  };
  EXPECT_EQ(kept_of(20, 8 << 20), spare_limit() / (8 << 20));
  EXPECT_EQ(kept_of(600, 64 << 10), 512);
  EXPECT_EQ(kept_of(1, spare_limit() + 1), 0);
}

TEST(SparePages, AreReturnedOnceNobodyWantsThem) {
  release_spare_pages();
  std::byte* unwanted = borrow_pages(1 << 20).get();
  for (int i = 0; i < 1100; ++i) borrow_pages(64 << 10);
  EXPECT_FALSE(is_mapped(unwanted));
}

TEST(SparePages, AreLentToOneThreadAtATime) {
  const auto work = [](int number) {
    Random random(number);
    for (int i = 0; i < 2000; ++i) {
      const std::size_t bytes = pick(random, 70'000, 90'000);
      const std::shared_ptr<std::byte> pages = borrow_pages(bytes);
      *pages = pages.get()[bytes - 1] = static_cast<std::byte>(number);
      i % 500 == 0 ? release_spare_pages() : std::this_thread::yield();
      ASSERT_EQ(*pages, static_cast<std::byte>(number));
    }
  };
  const std::jthread threads[] = {std::jthread(work, 1), std::jthread(work, 2),
                                  std::jthread(work, 3)};
}

}  // namespace
}  // namespace junco::test
