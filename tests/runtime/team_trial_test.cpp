#include "runtime/team_trial.hpp"

#include <gtest/gtest.h>

namespace junco::test {
namespace {

using runtime::TeamTrial;

constexpr int period = TeamTrial::longest_interval;
constexpr int settling = 2 * period;  // by then, the intervals have stopped growing

/// How many of the runs go alone, on a machine where they take these times.
int runs_alone(TeamTrial& trial, int runs, double with_workers, double alone) {
  int count = 0;
  for (int run = 0; run < runs; ++run) {
    count += trial.uses_workers() ? 0 : 1;
    trial.finish_run(trial.uses_workers() ? with_workers : alone);
  }
  return count;
}

TEST(TeamTrial, KeepsWorkersThatHelpAtTheCostOfAFewRuns) {
  TeamTrial trial;
  EXPECT_EQ(runs_alone(trial, TeamTrial::first_interval, 100e-6, 190e-6), 0);
  EXPECT_LE(runs_alone(trial, settling, 100e-6, 190e-6), 8);
  EXPECT_EQ(runs_alone(trial, period, 100e-6, 190e-6), 1);
  EXPECT_EQ(runs_alone(trial, period + 16, 100e-6, 101e-6), 4);
}

TEST(TeamTrial, DropsWorkersThatHinderUntilTheyHelpAgain) {
  TeamTrial trial;
  EXPECT_GT(runs_alone(trial, settling, 100e-6, 80e-6), settling - 100);
  runs_alone(trial, period, 50e-6, 80e-6);
  EXPECT_TRUE(trial.uses_workers());
}

TEST(TeamTrial, NeverTriesALongRunAlone) {
  TeamTrial trial;
  EXPECT_EQ(runs_alone(trial, 3 * period, 5e-3, 1e-3), 0);
}

TEST(TeamTrial, IsNotMisledByOneInterruptedRun) {
  TeamTrial trial;
  runs_alone(trial, TeamTrial::first_interval + 2, 400e-6, 480e-6);
  trial.finish_run(900e-6);
  runs_alone(trial, 5, 400e-6, 480e-6);
  EXPECT_FALSE(trial.is_timed());
  EXPECT_TRUE(trial.uses_workers());
}

}  // namespace
}  // namespace junco::test
