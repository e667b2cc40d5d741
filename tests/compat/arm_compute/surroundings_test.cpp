#include <type_traits>

#include "arm_compute/core/Log.h"
#include "arm_compute/core/Validate.h"
#include "arm_compute/core/utils/quantization/AsymmHelpers.h"
#include "arm_compute/runtime/CL/CLSubTensor.h"
#include "arm_compute/runtime/MemoryRegion.h"
#include "compat/arm_compute/values.hpp"
#include "support/Rounding.h"
#include "support/ToolchainSupport.h"

// What programs use around the functions.

namespace arm_compute::test {
namespace {

TEST(Surroundings, ActivationsHaveStoredBounds) {
  using Bounds = std::pair<int32_t, int32_t>;
  const auto bounds = [](const ActivationLayerInfo& activation, DataType type) {
    return get_quantized_activation_min_max(activation, type, {0.5F, 10});
  };
  EXPECT_EQ(bounds(ActivationFunction::RELU, DataType::QASYMM8), Bounds(10, 255));
  EXPECT_EQ(bounds(ActivationFunction::RELU, DataType::QASYMM8_SIGNED), Bounds(10, 127));
  EXPECT_EQ(bounds({ActivationFunction::BOUNDED_RELU, 6}, DataType::QASYMM8), Bounds(10, 22));
  const ActivationLayerInfo wide(ActivationFunction::LU_BOUNDED_RELU, 100, -20);
  EXPECT_EQ(bounds(wide, DataType::QASYMM8), Bounds(0, 210));
  EXPECT_EQ(bounds(wide, DataType::QASYMM8_SIGNED), Bounds(-30, 127));
}

TEST(Surroundings, AnOutputStageGetsAMultiplierForEachScale) {
  GEMMLowpOutputStageInfo stage;
  ASSERT_TRUE(quantization::calculate_quantized_multipliers(
      {0.5F, 0}, std::vector<float>{0.75F, 16}, {2, 0}, stage));
  EXPECT_EQ(stage.gemmlowp_multipliers, (std::vector{3 << 29, 1 << 30}));
  EXPECT_EQ(stage.gemmlowp_shifts, (std::vector{2, -3}));
  expect_refusal(quantization::calculate_quantized_multipliers({}, {}, {}, stage), "no scale");
}

TEST(Surroundings, ARegionHasPartsWithinItself) {
  Memory memory;
  EXPECT_EQ(memory.region(), nullptr);
  memory.set_owned_region(std::make_unique<MemoryRegion>(100, 256));
  IMemoryRegion& whole = *memory.region();
  EXPECT_TRUE(utility::check_aligned(whole.buffer(), 256));
  const std::unique_ptr<IMemoryRegion> part = whole.extract_subregion(60, 40);
  EXPECT_EQ(part->buffer(), static_cast<char*>(whole.buffer()) + 60);
  EXPECT_EQ(part->size(), 40U);
  EXPECT_EQ(whole.extract_subregion(60, 41), nullptr);
  EXPECT_EQ(whole.extract_subregion(2, SIZE_MAX), nullptr);
}

TEST(Surroundings, APartOfAClTensorIsOneToo) {
  CLTensor whole;
  static_assert(std::is_same_v<decltype(whole.info()), TensorInfo*>);
  whole.allocator()->init(info_of({3U, 2U}));
  whole.allocator()->allocate();
  fill(whole, {0, 1, 2, 3, 4, 5});
  CLSubTensor part(&whole, {2U, 2U}, {1, 0});
  ICLTensor& as_interface = part;
  as_interface.map();
  EXPECT_EQ(stored_values(as_interface), (Values{1, 2, 4, 5}));
  EXPECT_EQ(part.parent(), &whole);
}

TEST(Surroundings, ChecksSayWhatIsWrong) {
  const auto check = [](const ITensorInfo* a, const ITensorInfo* b) {
    ARM_COMPUTE_RETURN_ERROR_ON_DATA_TYPE_CHANNEL_NOT_IN(a, 1, DataType::F16, DataType::F32);
    ARM_COMPUTE_RETURN_ERROR_ON_MISMATCHING_DATA_TYPES(a, b);
    ARM_COMPUTE_RETURN_ERROR_ON_MISMATCHING_SHAPES(a, b);
    return Status();
  };
  const TensorInfo floats = info_of({2U}), longer = info_of({3U}),
                   bytes = info_of({2U}, DataType::U8);
  EXPECT_TRUE(check(&floats, &floats));
  expect_refusal(check(&bytes, &bytes), "the data type is U8, and must be F16 or F32");
  expect_refusal(check(&floats, &bytes), "the data types differ: F32 and U8");
  expect_refusal(check(&floats, &longer), "the shapes differ: (2) and (3)");
  expect_refusal(check(&floats, nullptr), "a tensor is null");
  expect_error([&] { ARM_COMPUTE_ERROR_ON_TENSOR_NOT_2D(&floats); }, "1 dimensions, not 2");
}

TEST(Surroundings, ALoggerPrintsFromItsLevelOn) {
  struct Keeper : logging::Printer {
    void print_internal(const std::string& line) override { lines.push_back(line); }
    std::vector<std::string> lines;
  };
  const auto keeper = std::make_shared<Keeper>();
  logging::Logger logger("mine", logging::LogLevel::WARN, keeper);
  logger.log(logging::LogLevel::INFO, "quiet");
  logger.log(logging::LogLevel::ERROR, "%d left", 3);
  ASSERT_EQ(keeper->lines.size(), 1U);
  EXPECT_TRUE(keeper->lines[0].starts_with(" [mine]["));
  EXPECT_TRUE(keeper->lines[0].ends_with("[ERROR]  3 left"));
}

TEST(Surroundings, SixteenBitFloatsHaveTheirLimitsAndClasses) {
  EXPECT_EQ(static_cast<float>(support::cpp11::lowest<half>()), -65504);
  EXPECT_EQ(static_cast<float>(bfloat16::lowest()), -0x1.FEp127F);
  EXPECT_FALSE(support::cpp11::isfinite(half(1e6F)));
  EXPECT_TRUE(support::cpp11::signbit(half(-0.0F)));
}

}  // namespace
}  // namespace arm_compute::test
