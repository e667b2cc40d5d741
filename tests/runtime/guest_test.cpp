// What a server that links Junco may count on.

#include <atomic>
#include <cfenv>
#include <csignal>
#include <ctime>
#include <filesystem>
#include <thread>

#include <sched.h>

#include "core/type.hpp"
#include "support/child.hpp"
#include "support/expect.hpp"
#include "support/networks.hpp"

namespace junco::test {
namespace {

using namespace std::chrono_literals;

/// A model with an input that keeps its threads busy, and its results on one thread.
struct Served {
  explicit Served(const Encoding& encoding = {}, int threads = 3)
      : model(network(encoding, any_images), {.threads = threads, .max_plans = 2}) {
    Random random(1);
    input = random_tensor(random, with_shape(encoding, {1, 48, 48, 16}));
    expected = Session(Model(network(encoding, any_images), {.threads = 1})).run({input});
  }

  /// By a new session, which uses the workers.
  testing::AssertionResult runs() const { return all_same(Session(model).run({input}), expected); }

  Model model;
  Tensor input;
  std::vector<Tensor> expected;
};

std::int64_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

double seconds_of(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

TEST(Guest, RunsSeveralModelsFromManyThreadsWithTheirSerialResults) {
  const std::array all = {Served(), Served(int8(0.05F, -7)), Served({}, 1)};
  std::vector<std::jthread> threads;
  threads.reserve(6);
  for (std::size_t thread = 0; thread < 6; ++thread) {
    threads.emplace_back([&, thread] {
      for (std::size_t i = 0; i < 3; ++i) EXPECT_TRUE(all[(thread + i) % all.size()].runs());
    });
  }
}

TEST(Guest, WorksWithFarMoreThreadsThanCores) {
  const std::jthread pinned([] {
    cpu_set_t mask{};
    CPU_SET(sched_getcpu(), &mask);
    ASSERT_EQ(sched_setaffinity(0, sizeof mask, &mask), 0);
    EXPECT_EQ(Served({}, 0).model.options().threads, 1);
    EXPECT_TRUE(Served({}, 16).runs());
  });
}

TEST(Guest, UsesNoProcessorWhenIdle) {
  const Served served;
  Session session(served.model);
  session.run({served.input});
  std::this_thread::sleep_for(5ms);
  const double before = seconds_of(CLOCK_PROCESS_CPUTIME_ID);
  std::this_thread::sleep_for(300ms);
  // Two workers that went on spinning would use thirty times this.
  EXPECT_LT(seconds_of(CLOCK_PROCESS_CPUTIME_ID) - before, 0.02);
}

// In a child, which has no other library's threads.
TEST(Guest, LeavesSignalsToTheProgramsThreads) {
  EXPECT_TRUE(holds_in_child([] {
    std::signal(SIGUSR1, SIG_DFL);
    if (!Served().runs()) return false;  // the workers start while the signal is not blocked
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &awaited, nullptr);
    kill(getpid(), SIGUSR1);  // a worker that took it would end the process
    std::this_thread::sleep_for(20ms);
    int signal = 0;
    return sigwait(&awaited, &signal) == 0;
  }));
}

// A processor slows down only where a subnormal number takes part, and on no thread does one.
TEST(Guest, TakesSubnormalWeightsAsZerosOnEveryThread) {
  const Tensor x({DType::f32, {256, 256}});
  const Tensor weights(x.type());
  std::ranges::fill(x.mutable_values<float>(), 1e30F);
  std::ranges::fill(weights.mutable_values<float>(), 1e-40F);
  std::fesetround(FE_DOWNWARD);
  const Tensor y = junco::apply(MatMul{}, {x, weights}, {.threads = 3});
  EXPECT_EQ(std::fegetround(), FE_DOWNWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_TRUE(same(y, Tensor(x.type())));
}

TEST(Fork, AChildRunsAndDestroysItsParentsModel) {
  std::optional<Served> served(std::in_place);
  std::optional<Session> session(served->model);
  session->run({served->input});
  EXPECT_TRUE(holds_in_child([&] {
    const std::int64_t threads_before = thread_count();
    const bool runs = served->runs() && all_same(session->run({served->input}), served->expected);
    session.reset();
    served.reset();
    return runs && thread_count() >= threads_before + 2;
  }));
  EXPECT_TRUE(served->runs());
}

TEST(Fork, MayComeWhileOtherThreadsPlanAndRun) {
  const Served served;
  const std::jthread busy([&](const std::stop_token& stop) {
    Session session(served.model);
    for (int size = 0; !stop.stop_requested(); ++size) {
      session.run({Tensor({DType::f32, {1, 3 + size % 7, 4, 16}})});
    }
  });
  for (int i = 0; i < 10; ++i) {
    ASSERT_TRUE(holds_in_child([&] { return static_cast<bool>(served.runs()); })) << i;
  }
}

}  // namespace
}  // namespace junco::test
