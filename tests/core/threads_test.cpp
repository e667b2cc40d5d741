#include <atomic>
#include <chrono>
#include <map>
#include <numeric>
#include <stdexcept>

#include <sched.h>

#include "core/resources.hpp"
#include "core/thread_pool.hpp"
#include "platform/linux/system_files.hpp"
#include "support/fake_root.hpp"
#include "support/tensors.hpp"

namespace junco::test {
namespace {

using platform::cgroup_cpu_quota;
using platform::cgroup_memory_limit;

constexpr ThreadPool::Hooks no_hooks = {[] {}, [] {}};

/// The counts are not atomic, so that ThreadSanitizer sees any gap in the pool's ordering.
void expect_each_task_once(Team& team, std::int64_t tasks) {
  std::vector<int> by_task(tasks);
  std::vector<std::int64_t> by_thread(team.size());
  team.for_each(tasks, [&](std::int64_t task, int thread) {
    ++by_task.at(task);
    ++by_thread.at(thread);
  });
  EXPECT_EQ(std::ranges::count(by_task, 1), tasks);
  EXPECT_EQ(std::reduce(by_thread.begin(), by_thread.end()), tasks);
}

/// Runs `body` once on each of the team's threads, and so never returns if one stays asleep.
template <class Body>
void on_every_thread(Team& team, const Body& body) {
  std::atomic<int> arrived = 0;
  team.for_each(team.size(), [&](std::int64_t, int thread) {
    ++arrived;
    while (arrived < team.size()) std::this_thread::yield();
    body(thread);
  });
}

TEST(ThreadPool, RunsEachTaskOnceAsTeamsGrowAndShrink) {
  ThreadPool pool(no_hooks);
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    const auto threads = static_cast<int>(pick(random, 1, 7));
    Team team(pool, threads);
    ASSERT_EQ(team.size(), threads);
    if (round % 30 == 0) on_every_thread(team, [](int) {});
    for (int job = 0; job < 10; ++job) {
      expect_each_task_once(team, pick(random, 0, pick(random, {3, 20, 1000})));
    }
  }
}

TEST(ThreadPool, RunsMoreTasksThanALaneCanCount) {
  ThreadPool pool(no_hooks);
  Team team(pool, 3);
  for (const int tasks : {65535, 65536, 131070, 131071, 200003}) expect_each_task_once(team, tasks);
}

TEST(ThreadPool, RethrowsFromAnyThreadAndCarriesOn) {
  ThreadPool pool(no_hooks);
  Team team(pool, 3);
  for (const unsigned throwers : {0b001U, 0b100U, 0b111U}) {
    const auto body = [&](int thread) {
      if ((throwers >> thread & 1) != 0) throw std::runtime_error("from a task");
    };
    EXPECT_THAT([&] { on_every_thread(team, body); }, throws<std::runtime_error>("from a task"));
    expect_each_task_once(team, 50);
  }
}

TEST(ThreadPool, ASecondTeamWorksAloneUntilTheFirstIsDone) {
  ThreadPool pool(no_hooks);
  {
    Team first(pool, 3);
    on_every_thread(first, [&](int) {
      Team second(pool, 3);
      EXPECT_EQ(second.size(), 1);
      expect_each_task_once(second, 20);
    });
    EXPECT_EQ(Team(pool, 2).size(), 1);
  }
  EXPECT_EQ(Team(pool, 2).size(), 2);
}

TEST(ThreadPool, PassesFromCallerToCaller) {
  ThreadPool pool(no_hooks);
  std::vector<std::jthread> callers;
  for (int threads = 2; threads <= 5; ++threads) {
    callers.emplace_back([&pool, threads] {
      for (int round = 0; round < 300; ++round) {
        Team team(pool, threads);
        expect_each_task_once(team, round);
      }
    });
  }
}

TEST(ThreadPool, WakesWorkersThatSleepOrAreAboutTo) {
  static thread_local bool has_started = false;
  ThreadPool pool({[] { has_started = true; }, [] {}});
  Team team(pool, 4);
  for (const int microseconds : {0, 300, 400, 450, 500, 550, 600, 1000, 20000}) {
    std::this_thread::sleep_for(std::chrono::microseconds(microseconds));
    on_every_thread(team, [](int thread) { EXPECT_EQ(has_started, thread > 0); });
  }
}

/// `files` are named from the folder where cgroups are mounted.
std::optional<std::int64_t> quota_with(const std::string& groups,
                                       const std::map<std::string, std::string>& files,
                                       decltype(&cgroup_cpu_quota) read = cgroup_cpu_quota) {
  const FakeRoot root;
  root.write("proc/self/cgroup", groups);
  for (const auto& [name, text] : files) root.write("sys/fs/cgroup/" + name, text);
  return read(root.path());
}

TEST(CpuCount, TakesTheTightestQuotaOfVersion2) {
  EXPECT_EQ(quota_with("0::/", {{"cpu.max", "150000 100000"}}), 2);
  EXPECT_EQ(quota_with("0::/", {{"cpu.max", "1000 100000"}}), 1);
  EXPECT_EQ(quota_with("0::/a/b", {{"a/cpu.max", "30 10"}, {"a/b/cpu.max", "50 10"}}), 3);
  EXPECT_EQ(quota_with("0::/a/b:c", {{"a/cpu.max", "max 10"}, {"a/b:c/cpu.max", "50 10"}}), 5);
  EXPECT_EQ(quota_with("0::/seen/from/the/host", {{"cpu.max", "40 10"}}), 4);
}

TEST(CpuCount, ReadsTheCpuControllerOfVersion1) {
  const std::map<std::string, std::string> files = {{"cpu/cpu.cfs_quota_us", "-1"},
                                                    {"cpu/cpu.cfs_period_us", "100000"},
                                                    {"cpu/a/cpu.cfs_quota_us", "250000"},
                                                    {"cpu/a/cpu.cfs_period_us", "100000"}};
  EXPECT_EQ(quota_with("5:memory:/b\n4:cpu,cpuacct:/a\n0::/", files), 3);
  EXPECT_EQ(quota_with("5:cpuset:/a\n4:cpuacct,cpu:/", files), std::nullopt);
}

TEST(CpuCount, FindsNoQuotaInMissingOrDamagedFiles) {
  EXPECT_EQ(quota_with("", {}), std::nullopt);
  EXPECT_EQ(quota_with("0::/a", {}), std::nullopt);
  for (const char* text : {"max 100000", "", "100000", "100000 0", "-5 10"}) {
    EXPECT_EQ(quota_with("0::/", {{"cpu.max", text}}), std::nullopt) << text;
  }
}

TEST(MemoryLimit, IsTheTightestOfEitherVersion) {
  EXPECT_EQ(quota_with("0::/a/b", {{"a/memory.max", "5000000000"}, {"a/b/memory.max", "max"}},
                       cgroup_memory_limit),
            5000000000);
  EXPECT_EQ(quota_with("5:memory:/a\n4:cpu:/b", {{"memory/a/memory.limit_in_bytes", "4096"}},
                       cgroup_memory_limit),
            4096);
  EXPECT_EQ(quota_with("0::/", {{"memory.max", "max"}}, cgroup_memory_limit), std::nullopt);
}

TEST(CpuCount, FollowsTheAffinityMask) {
  const std::jthread pinned([] {
    cpu_set_t mask{};
    CPU_SET(sched_getcpu(), &mask);
    ASSERT_EQ(sched_setaffinity(0, sizeof mask, &mask), 0);
    EXPECT_EQ(usable_cpus(), 1);
  });
}

}  // namespace
}  // namespace junco::test
