#include <array>
#include <cstdio>
#include <fstream>

#include "core/arithmetic.hpp"
#include "core/file.hpp"
#include "core/type.hpp"
#include "support/tensors.hpp"

namespace junco::test {
namespace {

using testing::ElementsAre;

constexpr std::int64_t huge = std::int64_t{1} << 40;

TEST(Shape, MayBePartlyKnown) {
  const Shape partial = {1, Shape::unknown, 3};
  EXPECT_EQ(to_string(partial), "[1,?,3]");
  EXPECT_EQ(to_string(Shape::unranked()), "[...]");
  EXPECT_EQ(partial.elements(), Shape::unknown);
  EXPECT_EQ(Shape().elements(), 1);
  EXPECT_EQ(Shape({2, 0}).elements(), 0);
  EXPECT_TRUE(are_compatible(partial, {1, 2, 3}));
  EXPECT_TRUE(are_compatible(partial, Shape::unranked()));
  EXPECT_FALSE(are_compatible(partial, {1, 2, 4}));
  EXPECT_FALSE(are_compatible(partial, {1, 2}));
}

TEST(Shape, RefusesWhatItCannotHold) {
  EXPECT_THAT([] { Shape({2, -2}); }, throws<BadInput>("extent -2 is negative"));
  EXPECT_THAT([] { Shape({1, 1, 1, 1, 1, 1, 1, 1, 1}); }, throws<Unsupported>("rank 9"));
  EXPECT_THAT([] { Shape({huge, 0, huge}).elements(); }, throws<BadInput>("too many elements"));
  EXPECT_THAT([] { checked_multiply(huge, huge); }, throws<BadInput>("too large"));
}

TEST(Quantization, ComparesByValue) {
  EXPECT_EQ(Quantization(0.5, 1), Quantization(0.5, 1));
  EXPECT_NE(Quantization(1, 0), Quantization());
  EXPECT_NE(Quantization(1, 0), Quantization::per_axis(0, {1}));
  EXPECT_EQ(Quantization::per_axis(0, {1, 2}), Quantization::per_axis(0, {1, 2}, {0, 0}));
}

TEST(Quantization, RefusesParametersThatMeanNothing) {
  for (const float scale : {0.F, -1.F, 1e-40F, std::numeric_limits<float>::quiet_NaN()}) {
    EXPECT_THAT([&] { Quantization(scale, 0); }, throws<BadInput>("not a positive, normal number"));
  }
  EXPECT_THAT(
      [] {
        Quantization::per_axis(0, {1, 2}, {0});
      },
      throws<BadInput>("2 scales but 1 zero points"));
  EXPECT_THAT([] { Quantization::per_block(0, 0, {1}); }, throws<BadInput>("block size 0"));
}

TEST(Tensor, RefusesATypeThatIsNotWhole) {
  const std::pair<TensorType, const char*> cases[] = {
      {{DType::f32, {Shape::unknown}}, "shape [?] is not fully known"},
      {{DType::f32, {huge, 1024}}, "is too large"},
      {{DType::f32, {1}, {1, 0}}, "float32 cannot be quantized"},
      {{DType::i8, {1}, {1, 128}}, "zero point 128 does not fit int8"},
      {{DType::i8, {2}, Quantization::per_axis(1, {1})}, "axis 1 is outside shape [2]"},
      {{DType::i8, {2, 3}, Quantization::per_block(1, 2, {1})}, "needs 4 scales, and has 1"},
  };
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { return Tensor(bad.first); }, throws<BadInput>(bad.second));
  }
}

TEST(Tensor, CopiesShareElementsAndClonesDoNot) {
  const Tensor tensor(TensorType{DType::i32, {2}});
  const Tensor row = tensor.reinterpret({DType::i32, {1, 2}});
  const Tensor clone = tensor.clone();
  tensor.mutable_values<std::int32_t>()[1] = 7;
  EXPECT_THAT(row.values<std::int32_t>(), ElementsAre(0, 7));
  EXPECT_THAT(clone.values<std::int32_t>(), ElementsAre(0, 0));
  EXPECT_THAT([&] { tensor.values<float>(); }, throws<BadInput>("holds int32, not float32"));
  EXPECT_THAT([&] { tensor.reinterpret({DType::i8, {2}}); }, throws<BadInput>("differ in size"));
  EXPECT_THAT([] { Tensor::of<float>({2}, {1}); }, throws<BadInput>("does not hold 1 values"));
}

TEST(Tensor, ViewsTheCallersMemory) {
  const std::array<float, 2> memory = {1, 2};
  const Tensor view = Tensor::view({DType::f32, {2}}, memory.data());
  EXPECT_EQ(view.data(), memory.data());
  EXPECT_THAT([&] { view.mutable_data(); }, throws<BadInput>("read-only"));

  const void* odd = reinterpret_cast<const char*>(memory.data()) + 1;
  const void* null = nullptr;
  EXPECT_THAT([&] { Tensor::view({DType::f32, {1}}, odd); }, throws<BadInput>("not aligned"));
  EXPECT_THAT([&] { Tensor::view({DType::f32, {1}}, null); }, throws<BadInput>("is null"));
  EXPECT_TRUE(Tensor::view({DType::f32, {0}}, null));
  EXPECT_FALSE(Tensor());
}

TEST(File, IsReadWholeOrNamedInTheError) {
  const std::string path = testing::TempDir() + "junco_" + std::to_string(std::random_device()());
  std::ofstream(path) << "abc";
  EXPECT_THAT(read_file(path).values<std::uint8_t>(), ElementsAre('a', 'b', 'c'));
  std::remove(path.c_str());
  EXPECT_THAT([&] { read_file(path); }, throws<FileError>(path));
}

}  // namespace
}  // namespace junco::test
