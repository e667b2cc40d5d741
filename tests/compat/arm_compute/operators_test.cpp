#include <thread>

#include "arm_compute/runtime/CL/CLFunctions.h"
#include "arm_compute/runtime/OperatorTensor.h"
#include "arm_compute/runtime/experimental/low_level/CpuGemmAssemblyDispatch.h"
#include "arm_compute/runtime/experimental/operators/CpuActivation.h"
#include "compat/arm_compute/own_scheduler.hpp"
#include "compat/arm_compute/values.hpp"

namespace arm_compute::test {
namespace {

namespace op = experimental::op;

/// The inputs go in the first slots. The output is allocated unless it has memory.
Values run_pack(experimental::IOperator& configured, const std::vector<const ITensor*>& inputs,
                Tensor& output) {
  if (output.buffer() == nullptr) output.allocator()->allocate();
  ITensorPack pack = {{ACL_DST, &output}};
  for (int i = 0; i < std::ssize(inputs); ++i) pack.add_const_tensor(ACL_SRC_0 + i, inputs[i]);
  configured.run(pack);
  return stored_values(output);
}

/// Configures on descriptions that are gone by the run. `output` may be empty.
template <class Operator, class... Inputs>
auto result_of(TensorInfo output, const Inputs&... inputs) {
  return [=, ... given = &inputs](const auto&... settings) mutable {
    EXPECT_TRUE(Operator::validate(given->info()..., &output, settings...));
    Operator configured;
    configured.configure(given->info()->clone().get()..., &output, settings...);
    Tensor result;
    result.allocator()->init(output);
    return run_pack(configured, {given...}, result);
  };
}

TEST(Operators, OfOneInput) {
  const Tensor x = filled({2U, 2U}, {-1, 3, 2, 2});
  const Type quantized(DataType::QASYMM8, {0.5F, 10});
  EXPECT_EQ(result_of<op::CpuActivation>({}, x)(ActivationLayerInfo(ActivationFunction::RELU)),
            (Values{0, 3, 2, 2}));
  EXPECT_EQ(result_of<op::CpuTranspose>({}, x)(), (Values{-1, 2, 3, 2}));
  EXPECT_EQ(result_of<op::CpuQuantize>(info_of({2U, 2U}, quantized), x)(), (Values{8, 16, 14, 14}));
  EXPECT_EQ(result_of<op::CpuDequantize>({}, filled({2U}, {8, 16}, quantized))(), (Values{-1, 3}));
  EXPECT_EQ(result_of<op::CpuPool2d>({}, x)(PoolingLayerInfo(PoolingType::AVG, DataLayout::NCHW)),
            Values{1.5});
  const Values normalized = result_of<op::CpuMeanStdDevNormalization>({}, x)(12.0F);
  EXPECT_NEAR(normalized[1], 0.5, 1e-6);
  EXPECT_NEAR(result_of<op::CpuSoftmax>({}, x)()[3], 0.5, 1e-6);
  EXPECT_NEAR(result_of<op::CpuSoftmax>({}, x)(2.0F, 1, true)[0], -std::log(1 + std::exp(6)), 1e-5);
}

TEST(Operators, OfTwoInputs) {
  const Tensor a = filled({2U, 2U}, {-4, 6, 1, -8});
  const Tensor b = filled({2U}, {2, 4});
  const ConvertPolicy overflow = ConvertPolicy::SATURATE;
  EXPECT_EQ(result_of<op::CpuAdd>({}, a, b)(overflow), (Values{-2, 10, 3, -4}));
  EXPECT_EQ(result_of<op::CpuSub>({}, a, b)(overflow), (Values{-6, 2, -1, -12}));
  EXPECT_EQ(result_of<op::CpuMul>({}, a, b)(0.5F, overflow, RoundingPolicy::TO_ZERO),
            (Values{-4, 12, 1, -16}));
  EXPECT_EQ(result_of<op::CpuElementwiseDivision>({}, a, b)(), (Values{-2, 1.5, 0.5, -2}));
  EXPECT_EQ(result_of<op::CpuElementwiseMax>({}, a, b)(), (Values{2, 6, 2, 4}));
  EXPECT_EQ(result_of<op::CpuElementwiseMin>({}, a, b)(), (Values{-4, 4, 1, -8}));
  EXPECT_EQ(result_of<op::CpuPRelu>({}, a, b)(), (Values{-8, 6, 1, -32}));
}

TEST(Operators, OfMatrices) {
  const Tensor a = filled({2U}, {1, 2});
  const Tensor b = filled({2U, 2U}, {1, 2, 3, 4});
  const Tensor c = filled({2U}, {100, 200});
  EXPECT_EQ(result_of<op::CpuGemm>({}, a, b, c)(2.0F, 1.0F), (Values{114, 220}));
  EXPECT_EQ(result_of<op::ll::CpuGemmAssemblyDispatch>({}, a, b, c)(), (Values{107, 210}));
  EXPECT_EQ(result_of<op::CpuFullyConnected>({}, a, b, c)(), (Values{105, 211}));
  const Type bytes(DataType::QASYMM8, {1, -1});
  EXPECT_EQ(result_of<op::CpuGEMMLowp>({}, filled({2U}, {1, 2}, bytes),
                                       filled({2U, 2U}, {1, 2, 3, 4}, bytes),
                                       filled({2U}, {100, 200}, DataType::S32))(),
            (Values{102, 203}));
}

TEST(Operators, OfImages) {
  const Tensor x = counting({3U, 2U});
  const Tensor weights = filled({2U, 2U}, {1, 0, 0, 10});
  const Tensor bias = filled({1U}, {100});
  const PadStrideInfo window;
  const Values expected = {140, 151};
  EXPECT_EQ(result_of<op::CpuGemmConv2d>({}, x, weights, bias)(window), expected);
  EXPECT_EQ(result_of<op::CpuWinogradConv2d>({}, x, weights, bias)(window), expected);
  EXPECT_EQ(result_of<op::CpuDepthwiseConv2d>({}, x, weights, bias)(window), expected);
  EXPECT_EQ(result_of<op::CpuGemmDirectConv2d>({}, x, weights, bias)(Conv2dInfo()), expected);
}

TEST(Operators, TheOlderOnes) {
  const Tensor x = counting({6U});
  const Coordinates start(1), end(5);
  EXPECT_EQ(result_of<experimental::NESlice>({}, x)(start, end), (Values{1, 2, 3, 4}));
  EXPECT_EQ(result_of<experimental::CLSlice>({}, x)(start, end), (Values{1, 2, 3, 4}));
  EXPECT_EQ(result_of<experimental::NEStridedSlice>({}, x)(start, end, BiStrides(2)),
            (Values{1, 3}));
  EXPECT_EQ(result_of<experimental::CLStridedSlice>({}, x)(start, end, BiStrides(3)),
            (Values{1, 4}));

  const Tensor a = filled({3U}, {0, 1, 1}, DataType::U8), b = filled({3U}, {0, 0, 1}, DataType::U8);
  EXPECT_EQ(result_of<experimental::CLLogicalOr>({}, a, b)(), (Values{0, 1, 1}));
  Tensor both;
  experimental::CLLogicalAnd logical_and;
  logical_and.configure(CLKernelLibrary::get().get_compile_context(), a.info(), b.info(),
                        both.info());
  EXPECT_EQ(run_pack(logical_and, {&a, &b}, both), (Values{0, 0, 1}));
}

TEST(Operators, WorkInPlaceAndWriteASecondOutput) {
  Tensor x = filled({2U, 2U}, {-1, 3, 2, 2});
  op::CpuActivation negate;
  negate.configure(x.info(), nullptr, {ActivationFunction::LINEAR, -1, 0});
  ITensorPack pack = {{ACL_SRC_DST, &x}};
  negate.run(pack);
  EXPECT_EQ(stored_values(x), (Values{1, -3, -2, -2}));
  EXPECT_EQ(run_pack(negate, {&x}, x), (Values{-1, 3, 2, 2}));

  Tensor greatest, index;
  op::CpuPool2d pool;
  pool.configure(x.info(), greatest.info(), PoolingLayerInfo(PoolingType::MAX, 2, DataLayout::NCHW),
                 index.info());
  for (Tensor* output : {&greatest, &index}) output->allocator()->allocate();
  pack = {{ACL_SRC, &x}, {ACL_DST_0, &greatest}, {ACL_DST_1, &index}};
  pool.run(pack);
  EXPECT_EQ(stored_values(greatest), Values{3});
  EXPECT_EQ(stored_values(index), Values{1});
}

class Packs : public testing::Test {
 protected:
  void configure() { gemm_.configure(a_.info(), b_.info(), nullptr, product_.info(), 1, 0); }

  Tensor a_ = filled({2U}, {1, 2});
  Tensor b_ = filled({2U, 2U}, {1, 2, 3, 4});
  Tensor product_;
  op::CpuGemm gemm_;
};

TEST_F(Packs, NeedNoWeightsOnceTheyArePrepared) {
  configure();
  ITensorPack constants = {{ACL_SRC_1, &b_}};
  gemm_.prepare(constants);
  EXPECT_FALSE(b_.is_used());
  b_.allocator()->free();
  EXPECT_EQ(run_pack(gemm_, {&a_, &b_}, product_), (Values{7, 10}));
  EXPECT_EQ(run_pack(gemm_, {&a_}, product_), (Values{7, 10}));
}

TEST_F(Packs, MayBringOtherWeights) {
  configure();
  const Tensor swap = filled({2U, 2U}, {0, 1, 1, 0});
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(run_pack(gemm_, {&a_, &b_}, product_), (Values{7, 10}));
    EXPECT_EQ(run_pack(gemm_, {&a_, &swap}, product_), (Values{2, 1}));
  }
}

TEST_F(Packs, BringWeightsThatAreNotConstantToEachRun) {
  b_.info()->set_are_values_constant(false);
  configure();
  b_.info()->set_are_values_constant(true);  // what counts is what `configure` saw
  EXPECT_EQ(run_pack(gemm_, {&a_, &b_}, product_), (Values{7, 10}));
  fill(b_, {0, 1, 1, 0});
  EXPECT_EQ(run_pack(gemm_, {&a_, &b_}, product_), (Values{2, 1}));
}

TEST_F(Packs, MayHoldPaddedTensorsOrThoseOfOtherShapes) {
  configure();
  Tensor whole = counting({4U, 2U});
  const SubTensor rows(&whole, {2U, 2U}, {1, 0});
  Tensor wide = described({2U, 2U});
  wide.info()->extend_padding(PaddingSize(1));
  EXPECT_EQ(run_pack(gemm_, {&rows, &b_}, wide), (Values{7, 10, 23, 34}));

  std::vector<float> elements = {2, 0};
  MemoryRegion region(elements.data(), 8);
  Memory memory(&region);
  const experimental::OperatorTensor lent(a_.info(), &memory);
  EXPECT_EQ(run_pack(gemm_, {&lent, &b_}, product_), (Values{2, 4}));
}

TEST_F(Packs, NeedNoWorkspaceAndAllocateNothingWhenRepeated) {
  configure();
  for (const experimental::MemoryInfo& need : gemm_.workspace()) EXPECT_EQ(need.size, 0U);
  product_.allocator()->allocate();
  ITensorPack pack = {{ACL_SRC_0, &a_}, {ACL_SRC_1, &b_}, {ACL_DST, &product_}};
  gemm_.run(pack);
  const int before = allocations();
  gemm_.run(pack);
  EXPECT_EQ(allocations(), before);
}

TEST_F(Packs, ThatLackATensorSayWhich) {
  ITensorPack pack = {{ACL_SRC_1, &b_}};
  expect_error([&] { gemm_.run(pack); }, "before configure");
  configure();
  product_.allocator()->allocate();
  expect_error([&] { gemm_.run(pack); }, "CpuGemm::run: the pack has no tensor in ACL_SRC_0");
  pack.add_tensor(ACL_SRC_0, &a_);
  pack.add_const_tensor(ACL_DST, &product_);
  expect_error([&] { gemm_.run(pack); }, "no writable tensor in ACL_DST_0");
  const Tensor longer = counting({3U});
  expect_error([&] { run_pack(gemm_, {&longer}, product_); }, "a has 3 columns, b has 2 rows");
  EXPECT_EQ(run_pack(gemm_, {&a_}, product_), (Values{7, 10}));
  expect_refusal(op::CpuGemm::validate(nullptr, b_.info(), nullptr, product_.info(), 1, 0),
                 "CpuGemm::validate: a is null");
}

TEST(Operators, ServeManyThreadsWithTheirOwnQuantizations) {
  const auto bytes = [](int scale) {
    return Type(DataType::QASYMM8_SIGNED, {static_cast<float>(scale), 0, true});
  };
  const TensorInfo a = info_of({2U}, bytes(1));
  const Tensor b = filled({2U, 2U}, {1, 2, 3, 4}, {DataType::QASYMM8_SIGNED, {1, 0}});
  TensorInfo output = info_of({2U});
  op::CpuGEMMLowp gemm;
  gemm.configure(&a, b.info(), nullptr, &output);
  std::vector<std::jthread> threads;
  for (const int scale : {1, 2, 3, 4}) {
    threads.emplace_back([&, scale] {
      const Tensor own = filled({2U}, {1, 2}, bytes(scale));
      Tensor product = described({2U});
      for (int i = 0; i < 50; ++i) {
        EXPECT_EQ(run_pack(gemm, {&own, &b}, product), (Values{7.0 * scale, 10.0 * scale}));
      }
    });
  }
}

TEST(Operators, RunOnTheProgramsScheduler) {
  const Tensor ones = filled({192U, 192U}, Values(192 * 192, 1));
  const OwnSchedulerScope own;
  Tensor product;
  op::CpuGemm gemm;
  gemm.configure(ones.info(), ones.info(), nullptr, product.info(), 1, 0);
  EXPECT_EQ(run_pack(gemm, {&ones, &ones}, product), Values(192 * 192, 192));
  EXPECT_EQ(own.scheduler->most_workloads, 3U);
}

}  // namespace
}  // namespace arm_compute::test
