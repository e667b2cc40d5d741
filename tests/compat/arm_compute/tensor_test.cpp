#include <future>
#include <sstream>

#include "arm_compute/core/utils/misc/ShapeCalculator.h"
#include "arm_compute/core/utils/quantization/AsymmHelpers.h"
#include "arm_compute/runtime/SubTensor.h"
#include "compat/arm_compute/values.hpp"

namespace arm_compute::test {
namespace {

TEST(TensorShape, DropsOutermostOnes) {
  EXPECT_EQ(TensorShape(3U, 14U, 1U, 1U), TensorShape(3U, 14U));
  EXPECT_EQ(TensorShape(1U, 3U).num_dimensions(), 2U);
  EXPECT_EQ(TensorShape(1U, 1U).num_dimensions(), 1U);
  EXPECT_EQ(TensorShape(3U)[5], 1U);
  EXPECT_EQ(TensorShape(3U, 2U).set(1, 1).num_dimensions(), 1U);
  EXPECT_EQ(TensorShape(3U).set(2, 1, false).num_dimensions(), 3U);
  EXPECT_EQ(Coordinates(1, 1U, 0).num_dimensions(), 3U);
  EXPECT_EQ(Coordinates(1)[1], 0);
  expect_error([] { TensorShape(3U).set(6, 2); }, "dimension 6");
}

TEST(TensorShape, CanBeEmptyOrHaveNoDimensions) {
  EXPECT_EQ(TensorShape().total_size(), 0U);
  EXPECT_EQ(TensorShape(3U, 2U).set(1, 0), TensorShape());
  EXPECT_EQ(TensorShape().set(1, 4), TensorShape(1U, 4U));
  const TensorShape scalar =
      misc::shape_calculator::compute_reduced_shape(TensorShape(5U), 0, false);
  EXPECT_EQ(scalar.num_dimensions(), 0U);
  EXPECT_EQ(scalar.total_size(), 1U);
}

TEST(TensorShape, BroadcastsCollapsesAndPermutes) {
  EXPECT_EQ(
      TensorShape::broadcast_shape(TensorShape(1U, 3U), TensorShape(2U), TensorShape(1U, 1U, 4U)),
      TensorShape(2U, 3U, 4U));
  EXPECT_EQ(TensorShape::broadcast_shape(TensorShape(2U), TensorShape(3U)).total_size(), 0U);
  TensorShape shape(2U, 3U, 4U, 5U);
  EXPECT_EQ(shape.collapsed_from(2), TensorShape(2U, 3U, 20U));
  permute(shape, PermutationVector(2U, 0U, 1U));
  EXPECT_EQ(shape, TensorShape(4U, 2U, 3U, 5U));
  shape.collapse(2, 1);
  shape.shift_right(1);
  EXPECT_EQ(shape, TensorShape(1U, 4U, 6U, 5U));
}

TEST(TensorInfo, LaysElementsOutWithPadding) {
  TensorInfo info(TensorShape(3U, 2U, 2U), 1, DataType::F32);
  EXPECT_EQ(info.strides_in_bytes(), Strides(4U, 12U, 24U));
  EXPECT_EQ(info.total_size(), 48U);
  EXPECT_TRUE(info.extend_padding(PaddingSize(1, 2, 0, 1)));
  EXPECT_FALSE(info.extend_padding(PaddingSize(1, 0, 0, 0)));
  EXPECT_EQ(info.strides_in_bytes(), Strides(4U, 24U, 72U));
  EXPECT_EQ(info.offset_element_in_bytes({1, 1, 1}), 28 + 4 + 24 + 72);
  EXPECT_EQ(info.clone()->total_size(), 144U);
  EXPECT_EQ(info.dimension(DataLayoutDimension::WIDTH), 3U);
  EXPECT_EQ(info.set_data_layout(DataLayout::NHWC).dimension(DataLayoutDimension::CHANNEL), 3U);
  EXPECT_EQ(TensorInfo(4, 2, Format::RGB888).total_size(), 24U);
  expect_error([&] { info.set_is_resizable(false).extend_padding(PaddingSize(3)); }, "has memory");
  expect_error([] { info_of({1U << 31, 1U << 31, 4U}); }, "exceeds 32 bits");
}

TEST(Tensor, KeepsItsMemoryWhenMoved) {
  Tensor first = described({2U});
  EXPECT_TRUE(first.info()->is_resizable());
  first.allocator()->allocate();
  const uint8_t* memory = first.buffer();
  Tensor second = std::move(first);
  EXPECT_EQ(second.buffer(), memory);
  EXPECT_FALSE(second.info()->is_resizable());
  second.allocator()->free();
  EXPECT_EQ(second.buffer(), nullptr);
  EXPECT_TRUE(second.info()->is_resizable());
  expect_error([&] { second.ptr_to_element({0}); }, "no memory");
}

TEST(Tensor, ImportsMemoryThatIsAligned) {
  alignas(16) std::array<float, 5> memory = {1, 2, 3, 4, 5};
  TensorInfo info = info_of({4U});
  Tensor tensor;
  tensor.allocator()->soft_init(info, 16);
  expect_refusal(tensor.allocator()->import_memory(nullptr), "null");
  expect_refusal(tensor.allocator()->import_memory(&memory[1]), "16 bytes");
  EXPECT_TRUE(tensor.allocator()->import_memory(memory.data()));
  EXPECT_EQ(stored_values(tensor), (Values{1, 2, 3, 4}));
  EXPECT_FALSE(info.is_resizable());
}

TEST(Tensor, CopiesAndPrints) {
  Tensor large = counting({3U, 2U}, DataType::U8);
  large.copy_from(filled({2U, 2U}, {10, 11, 12, 13}, DataType::U8));
  std::ostringstream text;
  large.print(text);
  EXPECT_EQ(text.str(), "10 11  2 \n12 13  5 \n\n");
  expect_error([&] { large.copy_from(counting({4U}, DataType::U8)); }, "do not fit");
}

TEST(SubTensor, IsABoxOfItsParent) {
  Tensor parent = counting({4U, 3U});
  SubTensor box(&parent, {2U, 2U}, {1, 1});
  EXPECT_EQ(stored_values(box), (Values{5, 6, 9, 10}));
  EXPECT_EQ(stored_values(SubTensor(&box, {1U, 2U}, {1, 0})), (Values{6, 10}));
  expect_error([&] { box = SubTensor(&parent, {2U, 2U}, {3, 0}); }, "in a parent of (4,3)");

  Tensor growing = described({2U, 2U});
  box = SubTensor(&growing, {2U, 2U}, {0, 2}, true);
  EXPECT_EQ(growing.info()->tensor_shape(), TensorShape(2U, 4U));
}

TEST(Window, LoopsWithItsIterators) {
  const Tensor tensor = counting({5U, 3U, 2U});
  Window window;
  window.use_tensor_dimensions(tensor.info()->tensor_shape(), Window::DimY);
  window.set(Window::DimX, Window::Dimension(1, 5, 3));
  window.set(Window::DimY, Window::Dimension(1, 3));
  Iterator element(&tensor, window);
  Values seen;
  const auto visit = [&](const Coordinates& position) {
    EXPECT_EQ(element.ptr(), tensor.ptr_to_element(position));
    seen.push_back(load(DataType::F32, element.ptr()));
  };
  execute_window_loop(window, visit, element);
  EXPECT_EQ(seen, (Values{6, 9, 11, 14, 21, 24, 26, 29}));

  Window row = window.first_slice_window_1D();
  Values rows;
  do {
    rows.push_back(load(DataType::F32, Iterator(&tensor, row).ptr()));
  } while (window.slide_window_slice_1D(row));
  EXPECT_EQ(rows, (Values{6, 11, 21, 26}));
}

TEST(Helpers, QuantizeAndWorkOutSizes) {
  EXPECT_EQ(quantize_qasymm8(1.25F, QuantizationInfo(0.5F, 10)), 13);
  EXPECT_EQ(quantize_qasymm8_signed(-100, QuantizationInfo(0.5F, 10)), -128);
  const QuantizationInfo channels(std::vector<float>{1, 0.5F});
  EXPECT_EQ(quantize_qsymm8_per_channel(1.25F, channels, 1), 3);
  EXPECT_EQ(quantize_qsymm8_per_channel(1.25F, channels, 1, RoundingPolicy::TO_ZERO), 2);
  EXPECT_EQ(dequantize_qasymm8(13, QuantizationInfo(0.5F, 10)), 1.5F);
  EXPECT_EQ(PixelValue(1.0, DataType::QASYMM8, {0.5F, 10}).get<uint8_t>(), 12);
  EXPECT_EQ(PixelValue(1.5, DataType::F16).get<half>(), 1.5F);
  EXPECT_EQ(scaled_dimensions(7, 8, 3, 3, {2, 2, 0, 0, DimensionRoundingType::CEIL}),
            std::pair(3U, 4U));
  int32_t multiplier = 0;
  int32_t shift = 0;
  EXPECT_TRUE(quantization::calculate_quantized_multiplier(0.1875F, &multiplier, &shift));
  EXPECT_EQ(std::pair(multiplier, shift), std::pair(3 << 29, 2));
}

TEST(Errors, MacrosThrowOrReturnInEveryBuild) {
  const auto check = [](int count) {
    ARM_COMPUTE_RETURN_ERROR_ON_MSG_VAR(count < 0, "%d is negative", count);
    return Status();
  };
  EXPECT_TRUE(check(1));
  expect_refusal(check(-2), "-2 is negative");
  expect_error([&] { ARM_COMPUTE_ERROR_THROW_ON(check(-2)); }, "tensor_test.cpp");
  expect_error([&] { ARM_COMPUTE_ERROR_ON(!check(-1)); }, "!check(-1)");
}

class Groups : public testing::Test {
 protected:
  /// Gives the tensor a lifetime in the group that overlaps no other.
  static void lend(MemoryGroup& group, Tensor& tensor) {
    group.manage(&tensor);
    tensor.allocator()->allocate();
  }

  std::shared_ptr<MemoryManagerOnDemand> manager_ = std::make_shared<MemoryManagerOnDemand>(
      std::make_shared<BlobLifetimeManager>(), std::make_shared<PoolManager>());
  MemoryGroup group_{manager_};
  Allocator allocator_;
  Tensor first_ = described({3U});
  Tensor second_ = described({3U});
  Tensor third_ = described({3U});
};

TEST_F(Groups, ShareMemoryBetweenLifetimes) {
  Tensor input = filled({3U}, {1, -2, 3});
  Tensor output;
  std::array<NENegLayer, 4> steps;
  const std::array<Tensor*, 5> chain = {&input, &first_, &second_, &third_, &output};
  for (size_t i = 0; i < steps.size(); ++i) {
    if (i < 3) group_.manage(chain[i + 1]);
    steps[i].configure(chain[i], chain[i + 1]);
    if (i > 0) chain[i]->allocator()->allocate();
  }
  manager_->populate(allocator_, 1);
  expect_error([&] { steps[0].run(); }, "acquire its memory group");
  {
    const MemoryGroupResourceScope scope(group_);
    EXPECT_EQ(first_.buffer(), third_.buffer());
    EXPECT_NE(first_.buffer(), second_.buffer());
    for (size_t i = 0; i < 3; ++i) steps[i].run();
    expect_result(steps[3], output, {3U}, {1, -2, 3});
  }
  EXPECT_EQ(first_.buffer(), nullptr);
}

TEST_F(Groups, TakeTurnsWithAPool) {
  MemoryGroup other(manager_);
  lend(group_, first_);
  lend(other, second_);
  manager_->populate(allocator_, 1);
  group_.acquire();
  const uint8_t* memory = first_.buffer();
  expect_error([&] { other.acquire(); }, "already holds all 1 pools");
  expect_error([&] { manager_->clear(); }, "still acquired");
  std::future<uint8_t*> waiting = std::async(std::launch::async, [&] {
    const MemoryGroupResourceScope scope(other);
    return second_.buffer();
  });
  group_.release();
  EXPECT_EQ(waiting.get(), memory);
}

TEST_F(Groups, RefuseStepsOutOfOrder) {
  group_.manage(&first_);
  expect_error([&] { group_.manage(&first_); }, "already has");
  expect_refusal(first_.allocator()->import_memory(&allocator_), "memory group");
  expect_error([&] { manager_->populate(allocator_, 1); }, "not yet allocated");
  first_.allocator()->allocate();
  expect_error([&] { group_.acquire(); }, "call populate");
  manager_->populate(allocator_, 1);
  Tensor late = described({1000U});
  lend(group_, late);
  expect_error([&] { group_.acquire(); }, "were made before");
}

TEST_F(Groups, WithoutAManagerLeaveTensorsTheirOwnMemory) {
  MemoryGroup plain;
  lend(plain, first_);
  EXPECT_NE(first_.buffer(), nullptr);
}

}  // namespace
}  // namespace arm_compute::test
