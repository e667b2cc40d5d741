#include "core/pages.hpp"

#include <algorithm>
#include <cstdint>

#include "core/budget.hpp"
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

}  // namespace
}  // namespace junco::test
