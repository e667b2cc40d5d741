#include <future>

#include <armnn/Threadpool.hpp>

#include "expectations.hpp"

namespace armnn::test {
namespace {

struct Notified final : IAsyncExecutionCallback {
  explicit Notified(std::function<void(Status)> body) : act(std::move(body)) {}
  void Notify(Status status, InferenceTimingPair) override { act(status); }

  std::function<void(Status)> act;
};

struct Pool : testing::Test {
  std::vector<std::shared_ptr<IWorkingMemHandle>> handles(std::size_t count) const {
    std::vector<std::shared_ptr<IWorkingMemHandle>> made(count);
    for (auto& handle : made) handle = loaded.runtime->CreateWorkingMemHandle(loaded.id);
    return made;
  }

  /// Rounds `x` down in place.
  void schedule(Threadpool& pool, float* x, const std::function<void(Status)>& then,
                QosExecPriority priority = QosExecPriority::Medium) const {
    pool.Schedule(loaded.id, {{0, ConstTensor(info, x)}}, {{0, Tensor(info, x)}}, priority,
                  std::make_shared<Notified>(then));
  }

  TensorInfo info = float_info({1});
  Loaded loaded{*network_around(ADD(Floor), {info}, {info}), "CpuAcc"};
};

TEST_F(Pool, RunsAllThatIsScheduledAndReportsFailures) {
  std::vector<float> numbers(50, 2.5F);
  std::atomic<int> passed = 0;
  std::atomic<int> failed = 0;
  const auto count = [&](Status status) { ++(status == Status::Success ? passed : failed); };
  {
    Threadpool pool(3, loaded.runtime.get(), handles(3));
    schedule(pool, nullptr, count);
    for (float& x : numbers) schedule(pool, &x, count);
    pool.UnloadMemHandles(loaded.id);
    expect_error<RuntimeException>([&] { schedule(pool, nullptr, count); }, "has no handles");
  }
  EXPECT_THAT(numbers, testing::Each(2));
  EXPECT_EQ(passed, 50);
  EXPECT_EQ(failed, 1);
}

TEST_F(Pool, PrefersHighPrioritiesAndStarvesNone) {
  Threadpool pool(1, loaded.runtime.get(), handles(1));
  float x = 0;
  std::promise<void> started;
  std::promise<void> filled;
  const auto hold = [&](Status) {
    started.set_value();
    filled.get_future().wait();
  };
  schedule(pool, &x, hold, QosExecPriority::Low);
  started.get_future().wait();
  std::string order;
  for (const char letter : std::string("LMMMMHHHHH")) {
    const auto priority = static_cast<QosExecPriority>(std::string("LMH").find(letter));
    const auto note = [&order, letter](Status) { order += letter; };
    schedule(pool, &x, note, priority);
  }
  filled.set_value();
  pool.TerminateThreadPool();
  EXPECT_EQ(order, "HHHMHHMMLM");
  expect_error<RuntimeException>([&] { schedule(pool, &x, hold); }, "terminated");
}

TEST_F(Pool, NeedsAHandleForEachThread) {
  EXPECT_THROW(Threadpool(2, loaded.runtime.get(), handles(1)), RuntimeException);
  EXPECT_THROW(Threadpool(0, loaded.runtime.get(), {}), RuntimeException);
  EXPECT_THROW(Threadpool(1, loaded.runtime.get(), {nullptr}), RuntimeException);
  EXPECT_THROW(Threadpool(1, nullptr, handles(1)), RuntimeException);
}

}  // namespace
}  // namespace armnn::test
