#include <algorithm>
#include <numeric>

#include "support/expect.hpp"

namespace junco::test {
namespace {

using enum DType;
using enum Overflow;
using enum Rounding;

/// `numerator / denominator` as an integer, from the definition of each rounding.
std::int64_t rounded(std::int64_t numerator, std::int64_t denominator, Rounding rounding) {
  if (rounding == toward_zero) return numerator / denominator;
  const std::int64_t twice = 2 * numerator + denominator;
  const std::int64_t rest = (twice % (2 * denominator) + 2 * denominator) % (2 * denominator);
  const std::int64_t up = (twice - rest) / (2 * denominator);
  return rounding == half_even && rest == 0 && up % 2 != 0 ? up - 1 : up;
}

template <class T>
T fitted(std::int64_t value, Overflow overflow) {
  using Limits = std::numeric_limits<T>;
  return static_cast<T>(
      overflow == wrap ? value : std::clamp<std::int64_t>(value, Limits::min(), Limits::max()));
}

void expect_everywhere(const Multiply& op, const Tensor& a, const Tensor& b,
                       const Tensor& expected) {
  SCOPED_TRACE(to_string(op));
  EXPECT_TRUE(same(junco::apply(op, {a, b}, {.backends = {"reference"}}), expected));
  for (const std::string& isa : available_isas()) {
    EXPECT_TRUE(same(junco::apply(op, {a, b}, {.strict = true, .isa = isa}), expected)) << isa;
  }
}

template <class Byte, class Result>
void expect_all_pairs() {
  std::vector<Byte> values(256);
  std::iota(values.begin(), values.end(), std::numeric_limits<Byte>::min());
  const Tensor a = Tensor::of<Byte>({256, 1}, values);
  const Tensor b = Tensor::of<Byte>({256}, values);
  for (const int denominator : {1, 255, 32768}) {
    for (const Overflow overflow : {wrap, saturate}) {
      for (const Rounding rounding : {toward_zero, half_up, half_even}) {
        std::vector<Result> products;
        for (const Byte x : values) {
          for (const Byte y : values)
            products.push_back(fitted<Result>(rounded(x * y, denominator, rounding), overflow));
        }
        const Multiply op{1.F / static_cast<float>(denominator),
                          overflow,
                          rounding,
                          {},
                          Encoding{dtype_of<Result>()}};
        expect_everywhere(op, a, b, Tensor::of<Result>({256, 256}, products));
      }
    }
  }
}

TEST(Multiply, IsExactOnAllPairsOfUnsignedBytes) {
  expect_all_pairs<std::uint8_t, std::uint8_t>();
  expect_all_pairs<std::uint8_t, std::int16_t>();
}

TEST(Multiply, IsExactOnAllPairsOfSignedBytes) { expect_all_pairs<std::int8_t, std::int8_t>(); }

TEST(Multiply, RoundsAllPairsOfQuantizedBytesHalfToEven) {
  std::vector<double> stored(256);
  std::iota(stored.begin(), stored.end(), -128);
  const Tensor a = tensor(int8(0.5, 3), {256, 1}, stored);
  const Tensor b = tensor(int8(0.25, -20), {256}, stored);
  for (const int denominator : {1, 32768}) {  // with these scales, float32 holds each step exactly
    std::vector<double> products;
    for (int x = -128; x < 128; ++x) {
      for (int y = -128; y < 128; ++y) {
        products.push_back(fitted<std::uint8_t>(
            rounded((x - 3) * (y + 20), 16 * denominator, half_even) + 100, saturate));
      }
    }
    const Multiply op{.scale = 1.F / static_cast<float>(denominator), .output = uint8(2, 100)};
    expect_everywhere(op, a, b, tensor(uint8(2, 100), {256, 256}, products));
  }
}

TEST(Multiply, RoundsNegativeProductsOfMixedTypes) {
  const Tensor a = tensor({i16}, {5}, {-255, -128, -127, -32768, 32767});
  const Tensor one = tensor({u8}, {}, {1});
  expect_everywhere({1.F / 255, wrap, half_up}, a, one, tensor({i16}, {5}, {-1, -1, 0, -129, 128}));
  expect_everywhere({1.F / 255}, one, a, tensor({i16}, {5}, {-1, 0, 0, -128, 128}));
  expect_everywhere({1.F / 256, wrap, half_up}, a, one, tensor({i16}, {5}, {-1, 0, 0, -128, 128}));
  expect_everywhere({1, saturate}, a, a, tensor({i16}, {5}, {32767, 16384, 16129, 32767, 32767}));
  expect_everywhere({1, wrap}, a, a, tensor({i16}, {5}, {-511, 16384, 16129, 0, 1}));
}

TEST(Multiply, KeepsEveryBitOfWideIntegers) {
  const Tensor a = tensor({i32}, {2}, {2147483647, -2147483648.0});
  expect_everywhere({0x1p-31F, saturate}, a, a, tensor({i32}, {2}, {2147483646, 2147483647}));
  expect_everywhere({1.F / 255, wrap, half_up}, a, tensor({i32}, {}, {255}), a);
  expect_everywhere({0x1p-62F, saturate, half_even}, ints({largest, -largest}),
                    ints({(1LL << 61) + 1}), ints({(1LL << 62) + 1, -(1LL << 62) - 1}));
}

TEST(Multiply, TakesAnyOtherScaleAtItsBinaryValue) {
  // 0.1f is 13421773 / 2^27, a little above a tenth.
  expect_everywhere({0.1F}, ints({1000000000}), ints({1}), ints({100000001}));
  expect_everywhere({-1.5F, wrap, half_even}, ints({1, 3}), ints({1}), ints({-2, -4}));
}

TEST(Multiply, GivesTheProductOfQuantizedStepsAsAnInteger) {
  const Tensor a = tensor(int16(0.5, 0), {2}, {-32768, 300});
  expect_everywhere({.output = Encoding{i32}}, a, a, tensor({i32}, {2}, {1073741824, 90000}));
  expect_everywhere({.scale = 0.25, .output = Encoding{i32}}, a, a,
                    tensor({i32}, {2}, {268435456, 22500}));
}

TEST(Multiply, ScalesFloatsBeforeTheActivation) {
  for (const DType dtype : {f32, f16, bf16, f64}) {
    expect_everywhere({.scale = 0.25, .activation = Activation::clamp(0, 0.75)},
                      tensor({dtype}, {3}, {-1, 1, 4}), tensor({dtype}, {}, {2}),
                      tensor({dtype}, {3}, {0, 0.5, 0.75}));
  }
}

TEST(Multiply, EndsInEachActivation) {
  using enum UnaryKind;
  const auto expect = [](UnaryKind kind, List<double> values) {  // from NumPy, at -0.5 and 2
    expect_result(Multiply{.scale = 0.5, .activation = {kind, 0.75, 0.25}},
                  {floats({2}, {-1, 4}), floats({}, {1})}, floats({2}, values), 1e-7);
  };
  expect(leaky_relu, {-0.375, 2});
  expect(sigmoid, {0.377540669, 0.880797078});
  expect(UnaryKind::tanh, {-0.462117157, 0.96402758});
  expect(hard_swish, {-0.208333333, 1.66666667});
  expect(scaled_tanh, {-0.0932647513, 0.346587868});
  expect(softplus, {0.474076984, 2.12692801});
  expect(elu, {-0.295102005, 2});
  expect(swish, {-0.2036667, 1.63514895});
  expect(gelu, {-0.154268769, 1.95449974});
  expect(linear, {-0.125, 1.75});
  expect(UnaryKind::abs, {0.5, 2});
  expect(square, {0.25, 4});
  expect(UnaryKind::sqrt, {not_a_number, 1.41421356});
}

TEST(Binary, DividesAndSaturatesIntegers) {
  expect_result(Binary{BinaryKind::divide}, {ints({7, -7, 5, -largest - 1}), ints({2, 2, 0, -1})},
                ints({3, -3, 0, -largest - 1}));
  const Tensor a = tensor({u8}, {2}, {200, 10});
  const Tensor b = tensor({u8}, {}, {100});
  expect_result(Binary{BinaryKind::add, saturate}, {a, b}, tensor({u8}, {2}, {255, 110}));
  expect_result(Binary{BinaryKind::subtract, saturate}, {a, b}, tensor({u8}, {2}, {100, 0}));
  expect_result(Binary{.kind = BinaryKind::squared_difference, .output = Encoding{i16}}, {a, b},
                tensor({i16}, {2}, {10000, 8100}));
}

}  // namespace
}  // namespace junco::test
