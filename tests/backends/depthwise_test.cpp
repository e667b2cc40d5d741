#include "backends/cpu/product/depthwise/depthwise.hpp"

#include <algorithm>
#include <cstring>

#include "cases/choices.hpp"
#include "support/guarded.hpp"

namespace junco::test {
namespace {

namespace cpu = backends::cpu;

Case depthwise_of(const Tensor& x, const Tensor& weights, std::int64_t stride,
                  std::int64_t dilation, const Encoding& output, const Tensor& bias = {}) {
  Case test{.tolerance = sum_tolerance(weights.shape()[1] * weights.shape()[2])};
  const Conv conv{.strides = {stride, stride},
                  .dilations = {dilation, dilation},
                  .padding = Padding::same,
                  .groups = weights.shape()[0],
                  .output = output};
  std::vector<ir::ValueId> operands = {test.input(x), test.constant(weights)};
  if (bias) operands.push_back(test.constant(bias));
  test.output(test.add(conv, operands));
  return test;
}

TEST(Depthwise, WeightsMayLieAnyDistanceFromTheirZeroPoint) {
  Random random(1);
  for (const int zero_point : {0, 1, 110, 129, 255}) {
    for (const std::int64_t size : {3, 5}) {
      const Tensor x = pick_tensor(random, pick_bytes(random), {1, 5, 9, 112});
      // As in trained models, only a few channels have a weight that no signed byte can hold.
      const Tensor weights({DType::u8, {112, size, size, 1}, {0.002F, zero_point}});
      const std::span<std::uint8_t> bytes = weights.mutable_values<std::uint8_t>();
      for (std::uint8_t& byte : bytes) {
        byte = static_cast<std::uint8_t>(
            std::clamp<std::int64_t>(zero_point + pick(random, -127, 127), 0, 255));
      }
      for (int i = 0; i < 6; ++i) bytes[pick(random, 0, std::ssize(bytes) - 1)] = i % 2 * 255;
      for (const std::int64_t stride : {1, 2}) {
        EXPECT_TRUE(matches_reference(depthwise_of(x, weights, stride, 1, pick_bytes(random))));
      }
    }
  }
}

TEST(Depthwise, ResultsBeyondInt32Saturate) {
  Random random(2);
  for (const std::int64_t size : {3, 5}) {
    const Tensor x = pick_tensor(random, {DType::i8, {1.0F, 3}}, {1, 4, 9, 64});
    const Tensor weights = pick_tensor(random, {DType::i8, {1.0F, 0}}, {64, size, size, 1});
    EXPECT_TRUE(matches_reference(depthwise_of(x, weights, 1, 1, {DType::i8, {1e-6F, 0}})));
    const Tensor bias = random_tensor(random, {DType::i32, {64}});
    EXPECT_TRUE(matches_reference(depthwise_of(x, weights, 1, 1, {DType::u8, {0.25F, 9}}, bias)));
  }
}

TEST(Depthwise, ImagesMayOutgrowTheCaches) {
  Random random(3);
  const Tensor x = pick_tensor(random, {}, {1, 181, 183, 40});
  EXPECT_TRUE(matches_reference(depthwise_of(x, pick_tensor(random, {}, {40, 3, 3, 1}), 2, 1, {})));
}

/// One image, and the class that computes it.
class Bands {
 public:
  Bands(Random& random, kernels::Isa isa) : settings_{isa, 1} {
    const Encoding encoding = pick_floats_or_bytes(random);
    const std::int64_t channels = pick(random, {4, 8, 24, 64, 100});
    const std::int64_t size = pick(random, {3, 3, 4, 5});
    const std::int64_t stride = pick(random, 1, 2);
    const std::int64_t dilation = pick(random, {1, 1, 2});
    x_ = pick_tensor(random, encoding, {1, pick(random, 1, 14), pick(random, 1, 20), channels});
    const Tensor weights =
        pick_tensor(random, pick_like(random, encoding), {channels, size, size, 1});
    test_ = depthwise_of(x_, weights, stride, dilation, pick_like(random, encoding, 0.5F));

    const ir::Node& node = test_.graph.nodes.back();
    const Conv conv{
        .strides = {stride, stride}, .dilations = {dilation, dilation}, .padding = Padding::same};
    plane_ = backends::plane_of(ops::window_of(conv, x_.shape(), weights.shape()));
    pixel_bytes_ = channels * static_cast<std::int64_t>(size_of(encoding.dtype));
    has_residual_ = !encoding.quantization && one_in(random, 2);
    const ir::Product attributes{{.residual = has_residual_ ? node.outputs[0] : ir::no_value}};
    const ir::Node product{.op = ir::composite(attributes),
                           .inputs = node.inputs,
                           .outputs = node.outputs,
                           .body = {node}};
    cpu::Lowering::Context context{test_.graph, {}, settings_, cache_};
    cpu::Lowering lowering(context, product);
    depthwise_.emplace(
        cpu::Convolution{node.inputs[0], x_.type(), 1, plane_, channels, 1, 1, weights, false, {}},
        lowering);
  }

  std::int64_t height() const { return plane_.y.output; }

  /// The pixels of the lines, computed from a copy of just their inputs, with `gap` bytes between
  /// them that must stay as they are.
  std::vector<std::byte> compute(cpu::LineRange lines, std::ptrdiff_t gap, Guard guard) const {
    const cpu::LineRange under = depthwise_->input_lines(lines);
    const std::ptrdiff_t line_bytes = plane_.x.input * pixel_bytes_;
    const Tensor input = guarded_junk({DType::u8, {under.count * line_bytes}}, guard);
    std::memcpy(input.mutable_data(), bytes_of(x_) + under.first * line_bytes, input.bytes());
    const auto scratch_bytes = static_cast<std::int64_t>(depthwise_->scratch_bytes());
    const Tensor scratch =
        guarded_junk({DType::u8, {std::max<std::int64_t>(scratch_bytes, 64)}}, guard);

    const std::int64_t pixels = lines.count * plane_.x.output;
    const std::ptrdiff_t stride = pixel_bytes_ + gap;
    constexpr std::byte filler{0x3f};  // as a float, about 0.75
    std::vector<std::byte> output(pixels * stride, filler);
    const std::vector<std::byte> residual = output;
    (*depthwise_)({lines,
                   bytes_of(input),
                   under.first,
                   {output.data(), has_residual_ ? residual.data() : nullptr, stride}},
                  static_cast<std::byte*>(scratch.mutable_data()));
    std::vector<std::byte> dense;
    for (auto pixel = output.begin(); pixel != output.end(); pixel += stride) {
      dense.insert(dense.end(), pixel, pixel + pixel_bytes_);
      EXPECT_EQ(std::count(pixel + pixel_bytes_, pixel + stride, filler), gap);
    }
    return dense;
  }

 private:
  static const std::byte* bytes_of(const Tensor& tensor) {
    return static_cast<const std::byte*>(tensor.data());
  }

  backends::Settings settings_;
  Tensor x_;
  Case test_;
  backends::Plane plane_;
  std::ptrdiff_t pixel_bytes_ = 0;
  bool has_residual_ = false;
  cpu::WeightCache cache_;
  std::optional<cpu::Depthwise> depthwise_;
};

TEST(Depthwise, BandsWithGapsGiveTheBitsOfTheWholeImage) {
  for (const kernels::Isa isa : kernels::host_isas()) {
    for (int seed = 0; seed < 300; ++seed) {
      Random random(seed);
      const Bands bands(random, isa);
      std::vector<std::byte> joined;
      for (std::int64_t first = 0; first < bands.height();) {
        const std::int64_t count = std::min(pick(random, 1, 5), bands.height() - first);
        const std::vector<std::byte> band = bands.compute(
            {first, count}, pick(random, {0, 4, 68}), pick(random, {Guard::after, Guard::before}));
        joined.insert(joined.end(), band.begin(), band.end());
        first += count;
      }
      ASSERT_TRUE(joined == bands.compute({0, bands.height()}, 0, Guard::after))
          << "seed " << seed << " on " << name_of(isa);
    }
  }
}

}  // namespace
}  // namespace junco::test
