#include "arm_compute/runtime/CL/CLFunctions.h"
#include "arm_compute/runtime/CL/functions/CLSoftmaxLayer.h"
#include "compat/arm_compute/values.hpp"
#include "junco/devices.hpp"

namespace arm_compute::test {
namespace {

void give(CLTensor& tensor, const TensorShape& shape, const Values& values) {
  tensor.allocator()->init(TensorInfo(shape, 1, DataType::F32));
  tensor.allocator()->allocate();
  tensor.map();
  fill(tensor, values);
  tensor.unmap();
}

TEST(CL, TheSchedulerStartsOnlyWithADevice) {
  EXPECT_EQ(opencl_is_available(), !junco::opencl_devices().empty());
  CLTuner tuner;
  if (!opencl_is_available()) {
    EXPECT_THROW(CLScheduler::get().default_init(&tuner), std::runtime_error);
    return;
  }
  CLScheduler::get().default_init(&tuner);
  EXPECT_TRUE(CLScheduler::get().is_initialised());
}

TEST(CL, FunctionsPassTensorsAlong) {
  if (!opencl_is_available()) GTEST_SKIP() << "there is no OpenCL device";
  CLTensor a, b, product, negated;
  give(a, {3U, 2U}, {1, 2, 3, 4, 5, 6});
  give(b, {2U, 3U}, {7, 8, 9, 10, 11, 12});
  CLGEMM gemm;
  CLNegLayer negate;
  gemm.configure(CLKernelLibrary::get().get_compile_context(), &a, &b, nullptr, &product, 1.0F,
                 0.0F);
  negate.configure(&product, &negated);
  product.allocator()->allocate();
  negated.allocator()->allocate();
  gemm.run();
  negate.run();
  CLScheduler::get().sync();
  negated.map();
  EXPECT_EQ(stored_values(negated), Values({-58, -64, -139, -154}));
  negated.unmap();
}

TEST(CL, ErrorsNameTheTwin) {
  CLTensor a, b, sum;
  give(a, {3U}, {1, 2, 3});
  give(b, {2U}, {1, 2});
  expect_refusal(
      CLArithmeticAddition::validate(a.info(), b.info(), sum.info(), ConvertPolicy::WRAP),
      "CLArithmeticAddition::validate");
}

}  // namespace
}  // namespace arm_compute::test
