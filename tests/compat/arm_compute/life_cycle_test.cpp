#include <cstring>

#include "arm_compute/runtime/NEON/NEScheduler.h"
#include "arm_compute/runtime/NEON/functions/NEGEMM.h"
#include "arm_compute/runtime/NEON/functions/NESoftmaxLayer.h"
#include "compat/arm_compute/values.hpp"

namespace arm_compute::test {
namespace {

class LifeCycle : public testing::Test {
 protected:
  void configure(const GEMMInfo& info = {}) {
    gemm_.configure(&a_, &b_, nullptr, &product_, 1, 0, info);
  }
  void TearDown() override { NEScheduler::get().set_num_threads(0); }

  Tensor a_ = filled({2U}, {1, 2});
  Tensor b_ = filled({2U, 2U}, {1, 2, 3, 4});
  Tensor product_;
  NEGEMM gemm_;
};

TEST_F(LifeCycle, ConfigureFillsInOutputsAndReadsNothing) {
  const Type type(DataType::QASYMM8, {0.5F, 3});
  Tensor input = described({4U, 6U, 2U}, type);
  input.info()->set_data_layout(DataLayout::NHWC);
  const PoolingLayerInfo pooling(PoolingType::MAX, 2, DataLayout::NHWC, PadStrideInfo(2, 2));
  EXPECT_TRUE(NEPoolingLayer::validate(input.info(), product_.info(), pooling));
  EXPECT_EQ(product_.info()->total_size(), 0U);

  NEPoolingLayer().configure(&input, &product_, pooling);
  TensorInfo expected = info_of({4U, 3U}, type);
  EXPECT_TRUE(TensorInfo(*product_.info()) == expected.set_data_layout(DataLayout::NHWC));
  EXPECT_TRUE(input.info()->is_resizable());
}

TEST_F(LifeCycle, ConstantWeightsAreReadOnceAndMayThenGo) {
  auto weights = std::make_unique<Tensor>(described({2U, 2U}));
  gemm_.configure(&a_, weights.get(), nullptr, &product_, 1, 0);
  weights->allocator()->allocate();
  fill(*weights, {1, 2, 3, 4});
  EXPECT_TRUE(weights->is_used());
  gemm_.prepare();
  EXPECT_FALSE(weights->is_used());
  fill(*weights, {0, 0, 0, 0});
  weights.reset();
  EXPECT_EQ(run(gemm_, product_), (Values{7, 10}));

  NEScheduler::get().set_num_threads(3);
  fill(a_, {1, 0});
  NEGEMM moved = std::move(gemm_);
  EXPECT_EQ(run(moved, product_), (Values{1, 2}));
}

TEST_F(LifeCycle, OtherWeightsAreReadOnEachRun) {
  for (const bool by_flag : {true, false}) {
    b_.info()->set_are_values_constant(!by_flag);
    configure(GEMMInfo(false, false, by_flag));
    fill(b_, {1, 2, 3, 4});
    EXPECT_EQ(run(gemm_, product_), (Values{7, 10}));
    fill(b_, {1, 0, 0, 1});
    EXPECT_EQ(run(gemm_, product_), (Values{1, 2}));
    EXPECT_TRUE(b_.is_used());
  }
}

TEST_F(LifeCycle, ImportedMemoryMayChangeAndBeUnaligned) {
  configure();
  EXPECT_EQ(run(gemm_, product_), (Values{7, 10}));
  std::array<float, 2> aligned = {2, 0};
  ASSERT_TRUE(a_.allocator()->import_memory(aligned.data()));
  EXPECT_EQ(run(gemm_, product_), (Values{2, 4}));

  alignas(4) std::array<char, 17> bytes = {};
  ASSERT_TRUE(a_.allocator()->import_memory(&bytes[1]));
  ASSERT_TRUE(product_.allocator()->import_memory(&bytes[9]));
  fill(a_, {0, 1});
  EXPECT_EQ(run(gemm_, product_), (Values{3, 4}));
}

TEST_F(LifeCycle, PaddedTensorsAndSubTensorsAreReadAndWritten) {
  Tensor padded = described({2U, 2U});
  padded.info()->extend_padding(PaddingSize(1));
  padded.allocator()->allocate();
  fill(padded, {1, 2, 3, 4});
  Tensor whole = counting({3U, 3U});
  SubTensor corner(&whole, {2U, 2U}, {1, 1});
  NEArithmeticAddition add;
  add.configure(&padded, &corner, &corner, ConvertPolicy::WRAP);
  EXPECT_EQ(run(add, whole), (Values{0, 1, 2, 3, 5, 7, 6, 10, 12}));
}

TEST_F(LifeCycle, AnOutputMayOverlapItsInputs) {
  Tensor whole = counting({4U});
  SubTensor front(&whole, {1U}, {0});
  SubTensor back(&whole, {3U}, {1});
  NEConcatenateLayer rotate;
  rotate.configure({&back, &front}, &whole, 0);
  EXPECT_EQ(run(rotate, whole), (Values{1, 2, 3, 0}));
}

TEST_F(LifeCycle, ANewQuantizationTakesEffect) {
  Tensor input = filled({1U}, {10}, {DataType::QASYMM8, {1, 0}});
  Tensor weights = filled({1U}, {2}, {DataType::QASYMM8, {1, 0}});
  NEGEMMConvolutionLayer convolution;
  convolution.configure(&input, &weights, nullptr, &product_, {});
  EXPECT_EQ(run(convolution, product_), Values{20});
  input.info()->set_quantization_info({2, 1});
  EXPECT_EQ(run(convolution, product_), Values{36});
  weights.info()->set_quantization_info({3, 0});
  convolution.update_quantization_parameters();
  EXPECT_EQ(run(convolution, product_), Values{108});
}

void expect_no_allocation(IFunction& function, Tensor& output) {
  run(function, output);
  const int before = allocations();
  function.run();
  EXPECT_EQ(allocations(), before);
}

TEST_F(LifeCycle, ARepeatedRunAllocatesNothing) {
  const int at_start = allocations();
  configure();
  ASSERT_GT(allocations(), at_start);
  expect_no_allocation(gemm_, product_);

  for_layouts_and_types([](DataLayout layout, const Type& type) {
    Tensor input = image({1, 8, 9, 9}, layout, type);
    Tensor weights = image({8, 8, 3, 3}, layout, type);
    Tensor features, pooled, scores;
    NEConvolutionLayer convolution;
    convolution.configure(&input, &weights, nullptr, &features, {}, {}, {1, 1},
                          ActivationFunction::RELU);
    expect_no_allocation(convolution, features);
    NEPoolingLayer pooling;
    pooling.configure(&features, &pooled, PoolingLayerInfo(PoolingType::AVG, 3, layout));
    expect_no_allocation(pooling, pooled);
    NESoftmaxLayer softmax;
    softmax.configure(&pooled, &scores);
    expect_no_allocation(softmax, scores);
  });
}

TEST_F(LifeCycle, TheSchedulerCountsThreads) {
  EXPECT_GE(Scheduler::get().num_threads(), 1U);
  NEScheduler::get().set_num_threads(3);
  EXPECT_EQ(Scheduler::get().num_threads(), 3U);
  Scheduler::set(Scheduler::Type::ST);
  EXPECT_EQ(Scheduler::get().num_threads(), 1U);
  Scheduler::set(Scheduler::Type::CPP);
  expect_error([] { Scheduler::set(Scheduler::Type::CUSTOM); }, "no scheduler of its own");
}

using BadInput = LifeCycle;

TEST_F(BadInput, MismatchedShapesNameTheFunctionAndTheTensors) {
  a_ = counting({3U, 4U});
  const std::string why = "matmul: a has 3 columns, b has 2 rows; a is F32 (3,4); b is F32 (2,2)";
  expect_refusal(NEGEMM::validate(a_.info(), b_.info(), nullptr, product_.info(), 1, 0),
                 "NEGEMM::validate: " + why);
  expect_error([&] { configure(); }, "NEGEMM::configure: " + why);
  EXPECT_EQ(product_.info()->total_size(), 0U);
  expect_error([&] { gemm_.run(); }, "before configure");
}

TEST_F(BadInput, AnOutputMustHaveTheResultsShapeAndType) {
  product_ = described({3U});
  expect_error([&] { configure(); }, "output must have the shape (2)");
  product_ = described({2U}, DataType::S32);
  expect_refusal(NECopy::validate(a_.info(), product_.info()), "output must be F32");
  expect_refusal(NEFloor::validate(a_.info(), product_.info()), "NEFloor::validate: ");
}

TEST_F(BadInput, ATensorMustBeThereAndDescribed) {
  expect_refusal(NECopy::validate(nullptr, a_.info()), "input is null");
  expect_error([&] { NECopy().configure(&a_, nullptr); }, "output is null");
  expect_error([&] { NECopy().configure(&product_, &a_); },
               "input must have a shape and a data type");
  const TensorInfo colours(2, 2, Format::RGB888);
  expect_refusal(NEFloor::validate(&colours, product_.info()), "must have 1 channels, and has 3");
  const TensorInfo no_scale = info_of({2U}, {DataType::QASYMM8, {NAN, 1}});
  expect_refusal(NEAbsLayer::validate(&no_scale, product_.info()), "scale");
}

TEST_F(BadInput, ARunNeedsMemory) {
  configure();
  b_.allocator()->free();
  expect_error([&] { gemm_.prepare(); }, "NEGEMM::prepare: b has no memory");
  b_.allocator()->allocate();
  expect_error([&] { gemm_.run(); }, "NEGEMM::run: output has no memory");
  a_.allocator()->free();
  expect_error([&] { run(gemm_, product_); }, "NEGEMM::run: a has no memory");
}

TEST_F(BadInput, MemoryMustHoldTheTensor) {
  product_.allocator()->allocate();  // while it is still empty
  configure();
  expect_error([&] { gemm_.run(); }, "output reaches to byte 8, and its memory has 0");
}

TEST_F(BadInput, ShapesMustStillFitWhenRunning) {
  configure();
  EXPECT_EQ(run(gemm_, product_), (Values{7, 10}));
  a_ = counting({2U, 2U});
  expect_error([&] { gemm_.run(); }, "output must have the shape (2,2)");
  product_ = described({2U, 2U});
  EXPECT_EQ(run(gemm_, product_), (Values{3, 4, 11, 16}));
}

TEST_F(BadInput, WeightsInArmsOwnFormatsAreRefused) {
  GEMMInfo info;
  WeightFormat format = WeightFormat::ANY;
  EXPECT_TRUE(
      NEGEMM::has_opt_impl(format, a_.info(), b_.info(), nullptr, product_.info(), 1, 0, info));
  EXPECT_EQ(format, WeightFormat::UNSPECIFIED);
  info.set_weight_format(WeightFormat::OHWIo8);
  expect_refusal(
      NEGEMM::has_opt_impl(format, a_.info(), b_.info(), nullptr, product_.info(), 1, 0, info),
      "fixed format");
  const WeightsInfo blocked(false, 1, 1, 1, false, WeightFormat::OHWIo4);
  expect_refusal(NEFullyConnectedLayer::has_opt_impl(format, a_.info(), b_.info(), nullptr,
                                                     product_.info(), {}, blocked),
                 "fixed format");
  expect_refusal(NEGEMMConvolutionLayer::has_opt_impl(format, a_.info(), a_.info(), nullptr,
                                                      product_.info(), {}, blocked),
                 "fixed format");
}

}  // namespace
}  // namespace arm_compute::test
