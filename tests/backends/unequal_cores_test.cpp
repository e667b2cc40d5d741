#include <algorithm>
#include <numeric>

#include "backends/cpu/task_split.hpp"
#include "core/cores.hpp"
#include "platform/linux/system_files.hpp"
#include "support/fake_root.hpp"
#include "support/tensors.hpp"

namespace junco::test {
namespace {

using backends::cpu::fewest_level_tasks;
using backends::cpu::tasks_worth;
using platform::read_caches;
using platform::read_core_speeds;
using testing::ElementsAre;

struct Cluster {
  int cores;
  std::string text;
};

/// Of a made-up machine that has `file` for each core, in a process that may use `cpus`, or all.
Speeds speeds_with(const std::string& file, const std::vector<Cluster>& clusters,
                   std::vector<int> cpus = {}) {
  const FakeRoot root;
  int count = 0;
  for (const auto& [cores, text] : clusters) {
    for (int i = 0; i < cores; ++i) {
      root.write("sys/devices/system/cpu/cpu" + std::to_string(count++) + "/" + file, text);
    }
  }
  if (cpus.empty()) {
    cpus.resize(count);
    std::iota(cpus.begin(), cpus.end(), 0);
  }
  return speeds_of(cpus, read_core_speeds(root.path()));
}

Speeds capacities(const std::vector<Cluster>& clusters, const std::vector<int>& cpus = {}) {
  return speeds_with("cpu_capacity", clusters, cpus);
}

const std::vector<Cluster> four_and_four = {{4, "397"}, {4, "1024"}};
const std::vector<Cluster> four_and_two = {{4, "381"}, {2, "1024"}};
const std::vector<Cluster> three_tiers = {{4, "260"}, {3, "870"}, {1, "1024"}};

TEST(UnequalCores, SlowCoresAreLeftOutUnlessTheyAddMuch) {
  EXPECT_EQ(cores_worth_using(capacities({{4, "1024"}})), 4);
  EXPECT_EQ(cores_worth_using(capacities(four_and_four)), 4);
  EXPECT_EQ(cores_worth_using(capacities(three_tiers)), 4);
  EXPECT_EQ(cores_worth_using(capacities(four_and_two)), 6);
  EXPECT_EQ(cores_worth_using(capacities({{6, "350"}, {2, "1024"}})), 8);
}

TEST(UnequalCores, OnlyTheAffinityMaskCounts) {
  EXPECT_EQ(cores_worth_using(capacities(four_and_four, {0, 1, 2})), 3);
  EXPECT_EQ(cores_worth_using(capacities(four_and_four, {0, 6, 7})), 2);
}

TEST(UnequalCores, FrequenciesStandInForCapacities) {
  const Speeds speeds = speeds_with("cpufreq/cpuinfo_max_freq", {{1, "1800000"}, {2, "2700000"}});
  EXPECT_EQ(cores_worth_using(speeds), 3);
  EXPECT_EQ(slowdown(speeds, 2), 1);
  EXPECT_EQ(slowdown(speeds, 3), 1.5);
  EXPECT_EQ(slowdown(speeds, 64), 1.5);
}

TEST(UnequalCores, MissingOrDamagedFilesMeanEqualCores) {
  for (const char* text : {"", "fast", "0", "-3", "99999999999999999999"}) {
    EXPECT_THAT(capacities({{2, "1024"}, {1, text}}), ElementsAre(1, 1, 1)) << text;
  }
  EXPECT_THAT(speeds_with("online", {{2, "1"}}), ElementsAre(1, 1));
  EXPECT_THAT(capacities({}, {0, 5}), ElementsAre(1, 1));
}

/// The share of the cores' time that is spent working, when each takes a task whenever it is free.
double efficiency(const Speeds& speeds, std::int64_t tasks) {
  std::vector<double> ends(speeds.size());
  for (std::int64_t task = 0; task < tasks; ++task) {
    const auto first_free = std::ranges::min_element(ends);
    *first_free += 1.0 / static_cast<double>(speeds[first_free - ends.begin()]);
  }
  const double total_speed = std::accumulate(speeds.begin(), speeds.end(), 0.0);
  return static_cast<double>(tasks) / total_speed / std::ranges::max(ends);
}

TEST(UnequalCores, WorkIsCutSoThatFastCoresDoNotWaitLong) {
  for (const auto& machine : {four_and_four, four_and_two, three_tiers}) {
    const Speeds speeds = capacities(machine);
    const int threads = static_cast<int>(speeds.size());
    const double factor = slowdown(speeds, threads);
    ASSERT_LT(efficiency(speeds, threads), 0.7);
    EXPECT_GT(efficiency(speeds, fewest_level_tasks(threads, factor)), 0.75);
    EXPECT_GT(efficiency(speeds, tasks_worth(1e5, threads, factor)), 0.75);
    EXPECT_GT(efficiency(speeds, tasks_worth(1e7, threads, factor)), 0.9);
  }
}

TEST(UnequalCores, NearlyEqualCoresGetNoFurtherTasks) {
  EXPECT_EQ(tasks_worth(1e5, 4, 1.1), 4);
  EXPECT_EQ(fewest_level_tasks(4, 1.1), 4);
  EXPECT_EQ(tasks_worth(5e3, 4, 3), 1);
}

TEST(Caches, AreOneCoresShareOfWhatSysfsLists) {
  const FakeRoot root;
  const auto add = [&](const std::string& index, const char* level, const char* type,
                       const char* size, const char* sharers) {
    root.write(index + "/level", level);
    root.write(index + "/type", type);
    root.write(index + "/size", size);
    root.write(index + "/shared_cpu_map", sharers);
  };
  EXPECT_EQ(read_caches(root.path()).level2_bytes, 0);
  add("index0", "1", "Data", "32K", "1");
  add("index1", "1", "Instruction", "48K", "1");
  add("index2", "2", "Unified", "1024K", "00000000,0000000f");
  EXPECT_EQ(read_caches(root.path()).level1_bytes, 32 << 10);
  EXPECT_EQ(read_caches(root.path()).level2_bytes, 256 << 10);
}

}  // namespace
}  // namespace junco::test
