#include "junco/workers.hpp"

#include <atomic>
#include <cfenv>
#include <stdexcept>
#include <thread>
#include <utility>

#include "core/type.hpp"
#include "support/expect.hpp"
#include "support/networks.hpp"

namespace junco::test {
namespace {

using Share = std::function<void(int)>;

/// Hands out the shares as `deal` says, and keeps count.
struct LentWorkers : Workers {
  explicit LentWorkers(std::function<void(int, const Share&)> how) : deal(std::move(how)) {}

  void run(int count, const Share& share) override {
    ++steps;
    most_shares = std::max(most_shares, count);
    deal(count, share);
  }

  std::function<void(int, const Share&)> deal;
  int steps = 0;
  int most_shares = 0;
};

void on_new_threads_that_round_up(int count, const Share& share) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) {
    threads.emplace_back([&share, i] {
      std::fesetround(FE_UPWARD);
      share(i);
      EXPECT_EQ(std::fegetround(), FE_UPWARD);
    });
  }
}

void in_turn_from_the_last(int count, const Share& share) {
  while (count > 0) share(--count);
}

/// A model with enough work for three threads, and its results on one.
struct SharedOut {
  SharedOut() {
    Random random(1);
    input = random_tensor(random, {DType::f32, {1, 48, 48, 16}});
    expected = Session(Model(network({}, any_images), {.threads = 1})).run({input});
  }

  testing::AssertionResult runs() const { return all_same(Session(model).run({input}), expected); }

  Model model{network({}, any_images), {.threads = 3}};
  Tensor input;
  std::vector<Tensor> expected;
};

TEST(Workers, GiveTheSameBitsHoweverTheyDealTheShares) {
  const SharedOut work;
  for (const auto deal : {on_new_threads_that_round_up, in_turn_from_the_last}) {
    LentWorkers workers(deal);
    const WorkersScope scope(&workers);
    EXPECT_TRUE(work.runs());
    EXPECT_GT(workers.steps, 0);
    EXPECT_EQ(workers.most_shares, 3);
  }
}

TEST(Workers, ServeOnlyTheInnermostScopeOfTheirThread) {
  const SharedOut work;
  LentWorkers workers(in_turn_from_the_last);
  const WorkersScope outer(&workers);
  {
    const WorkersScope inner(nullptr);
    EXPECT_TRUE(work.runs());
  }
  std::jthread([&] { EXPECT_TRUE(work.runs()); }).join();
  EXPECT_EQ(workers.steps, 0);
  EXPECT_TRUE(work.runs());
  EXPECT_GT(workers.steps, 0);
}

TEST(Workers, MayTakeUpAnotherRunWhileTheyWait) {
  const SharedOut work;
  bool is_waiting = false;
  LentWorkers workers([&](int count, const Share& share) {
    ASSERT_FALSE(std::exchange(is_waiting, true));
    EXPECT_TRUE(work.runs());
    in_turn_from_the_last(count, share);
    is_waiting = false;
  });
  const WorkersScope scope(&workers);
  EXPECT_TRUE(work.runs());
}

TEST(Workers, ThatFailEndTheRunAndLeaveTheSessionUsable) {
  const SharedOut work;
  Session session(work.model);
  LentWorkers idle([](int, const Share&) {});
  LentWorkers broken([](int, const Share&) { throw std::logic_error("the pool is closed"); });
  {
    const WorkersScope scope(&idle);
    EXPECT_THAT(
        [&] { session.run({work.input}); },
        testing::ThrowsMessage<BadInput>(testing::HasSubstr("without running their shares")));
  }
  {
    const WorkersScope scope(&broken);
    EXPECT_THAT([&] { session.run({work.input}); },
                testing::ThrowsMessage<std::exception>(testing::HasSubstr("the pool is closed")));
  }
  EXPECT_TRUE(all_same(session.run({work.input}), work.expected));
}

TEST(ParallelFor, DoesEachTaskOnceAndPassesOnAFailure) {
  std::vector<std::atomic<int>> calls(100);
  parallel_for(100, 3, [&](std::int64_t task, int thread) {
    EXPECT_LT(thread, 3);
    ++calls[task];
  });
  for (const std::atomic<int>& count : calls) EXPECT_EQ(count, 1);
  const auto fail = [](std::int64_t, int) { throw std::logic_error("failed"); };
  EXPECT_THROW(parallel_for(100, 3, fail), std::logic_error);
  EXPECT_THROW(parallel_for(1, 0, fail), BadInput);
}

}  // namespace
}  // namespace junco::test
