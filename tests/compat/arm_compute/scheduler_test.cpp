#include <atomic>
#include <thread>
#include <utility>

#include "arm_compute/runtime/CPP/ICPPSimpleFunction.h"
#include "arm_compute/runtime/NEON/INEOperator.h"
#include "compat/arm_compute/own_scheduler.hpp"
#include "compat/arm_compute/values.hpp"

namespace arm_compute::test {
namespace {

/// Adds 1 to each element of a matrix, and keeps the parts that it is given.
class IncrementKernel : public ICPPKernel {
 public:
  explicit IncrementKernel(ITensor& matrix, size_t least_part = 1)
      : matrix_(matrix), least_part_(least_part) {
    Window whole;
    whole.use_tensor_dimensions(matrix.info()->tensor_shape());
    configure(whole);
  }

  const char* name() const override { return "IncrementKernel"; }
  size_t get_mws(const CPUInfo&, size_t) const override { return least_part_; }
  void run(const Window& part, const ThreadInfo& thread) override { add(matrix_, part, thread); }
  void run_op(ITensorPack& pack, const Window& part, const ThreadInfo& thread) override {
    add(*pack.get_tensor(ACL_DST), part, thread);
  }

  std::atomic<int> parts = 0;

 private:
  void add(const ITensor& matrix, const Window& part, const ThreadInfo& thread) {
    EXPECT_LT(thread.thread_id, thread.num_threads);
    EXPECT_EQ(thread.cpu_info, &CPUInfo::get());
    ++parts;
    execute_window_loop(part, [&](const Coordinates& at) {
      ++*reinterpret_cast<float*>(matrix.ptr_to_element(at));
    });
  }

  ITensor& matrix_;
  size_t least_part_;
};

Tensor zeros_of_6_by_10() { return filled({6U, 10U}, Values(60, 0)); }

/// Into how many parts the scheduler cuts the kernel. They must cover the matrix once.
int parts_made(IScheduler& scheduler, const IScheduler::Hints& hints, size_t least_part = 1) {
  Tensor matrix = zeros_of_6_by_10();
  IncrementKernel kernel(matrix, least_part);
  scheduler.schedule(&kernel, hints);
  EXPECT_EQ(stored_values(matrix), Values(60, 1));
  return kernel.parts;
}

TEST(Schedulers, AFunctionRunsOnTheProgramsOwnWithTheSameResults) {
  Tensor a = scattered({192U, 192U}), b = scattered({192U, 192U}), product;
  NEGEMM gemm;
  gemm.configure(&a, &b, nullptr, &product, 1, 0);
  const Values expected = run(gemm, product);
  const Values zeros(expected.size());

  const OwnSchedulerScope own;
  EXPECT_EQ(Scheduler::get_type(), Scheduler::Type::CUSTOM);
  EXPECT_EQ(&NEScheduler::get(), own.scheduler.get());
  for (const unsigned int threads : {3, 2}) {
    NEScheduler::get().set_num_threads(threads);
    fill(product, zeros);
    EXPECT_EQ(run(gemm, product), expected);
    EXPECT_EQ(std::exchange(own.scheduler->most_workloads, 0), threads);
  }

  Scheduler::set(Scheduler::Type::CPP);
  EXPECT_EQ(run(gemm, product), expected);
  EXPECT_EQ(own.scheduler->most_workloads, 0U);

  // No other thread does the work if the scheduler's do not.
  Scheduler::set(Scheduler::Type::CUSTOM);
  own.scheduler->drops_workloads = true;
  expect_error([&] { gemm.run(); }, "without running their shares");
}

TEST(Schedulers, CutAKernelsWindowAsTheHintsSay) {
  CPPScheduler of_junco;
  OwnScheduler own;
  for (IScheduler* scheduler : std::initializer_list<IScheduler*>{&of_junco, &own}) {
    scheduler->set_num_threads(4);
    EXPECT_EQ(parts_made(*scheduler, Window::DimY), 4);
    EXPECT_EQ(parts_made(*scheduler, Window::DimZ), 1);
    EXPECT_EQ(parts_made(*scheduler, Window::DimY, 5), 2);
    EXPECT_EQ(parts_made(*scheduler, {Window::DimY, IScheduler::StrategyHint::DYNAMIC, 7}), 7);
    scheduler->set_num_threads(12);
    EXPECT_EQ(parts_made(*scheduler, Window::DimX), 6);
    EXPECT_EQ(parts_made(*scheduler, {IScheduler::split_dimensions_all}), 12);
    expect_error([&] { scheduler->schedule(nullptr, Window::DimY); }, "kernel");
  }
  EXPECT_EQ(parts_made(*SchedulerFactory::create(SchedulerFactory::Type::ST), Window::DimY), 1);
}

TEST(Schedulers, PassOnAWorkloadsError) {
  CPPScheduler scheduler;
  scheduler.set_num_threads(2);
  std::vector<IScheduler::Workload> workloads(
      4, [](const ThreadInfo&) { ARM_COMPUTE_ERROR("no luck"); });
  expect_error([&] { scheduler.run_tagged_workloads(workloads, "test"); }, "no luck");
}

TEST(Schedulers, AContextsServesTheProgramsOwnFunctionsAndOperators) {
  struct OwnFunction : ICPPSimpleFunction {
    OwnFunction(IRuntimeContext* context, ITensor& matrix) : ICPPSimpleFunction(context) {
      _kernel = std::make_unique<IncrementKernel>(matrix);
    }
  };
  struct OwnOperator : experimental::INEOperator {
    OwnOperator(IRuntimeContext* context, ITensor& like) : INEOperator(context) {
      _kernel = std::make_unique<IncrementKernel>(like);
    }
  };
  OwnScheduler scheduler;
  RuntimeContext context;
  context.set_scheduler(&scheduler);
  Tensor first = zeros_of_6_by_10(), second = zeros_of_6_by_10();
  OwnFunction(&context, first).run();
  EXPECT_EQ(std::exchange(scheduler.most_workloads, 0), 3U);
  ITensorPack pack = {{ACL_DST, &second}};
  OwnOperator(&context, first).run(pack);
  EXPECT_EQ(scheduler.most_workloads, 3U);
  EXPECT_EQ(stored_values(first), Values(60, 1));
  EXPECT_EQ(stored_values(second), Values(60, 1));
}

TEST(Schedulers, DefaultToTheCoresThatTheProcessMayUse) {
  const CPUInfo& processor = Scheduler::get().cpu_info();
  EXPECT_EQ(processor.get_cpu_num(), std::thread::hardware_concurrency());
  EXPECT_EQ(CPPScheduler().num_threads(), processor.get_cpu_num_excluding_little());
  EXPECT_LE(processor.get_cpu_num_excluding_little(), processor.get_cpu_num());
  EXPECT_FALSE(Scheduler::is_available(Scheduler::Type::CUSTOM));
}

}  // namespace
}  // namespace arm_compute::test
