#include <bit>
#include <cmath>
#include <limits>
#include <random>

#include <gtest/gtest.h>

#include "core/exact_halves.hpp"
#include "core/half.hpp"
#include "core/math.hpp"

namespace junco {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The largest error, in units in the last place, over magnitudes from 2^-40 to 700.
double worst_error(double (*ours)(double), long double (*exact)(long double)) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> exponent(-40, 9.45);
  double worst = 0;
  for (int i = 0; i < 100'000; ++i) {
    const double x = std::exp2(exponent(random)) * (i % 2 == 0 ? 1 : -1);
    const long double expected = exact(x);
    if (std::isnan(expected) && std::isnan(ours(x))) continue;
    const double unit = std::ldexp(1.0, std::ilogb(expected) - 52);
    const auto error = static_cast<double>(std::abs(ours(x) - expected) / unit);
    if (std::isnan(error)) return infinity;
    worst = std::max(worst, error);
  }
  return worst;
}

TEST(Math, AgreesWithLibm) {
  EXPECT_LE(worst_error(math::exp, expl), 4);
  EXPECT_LE(worst_error(math::expm1, expm1l), 4);
  EXPECT_LE(worst_error(math::tanh, tanhl), 4);
  EXPECT_LE(worst_error(math::sigmoid, [](long double x) { return 1 / (1 + expl(-x)); }), 4);
}

TEST(Math, LogarithmsAndTheirKinAgreeWithLibm) {
  EXPECT_LE(worst_error(math::erf, erfl), 4);
  EXPECT_LE(worst_error(math::log, logl), 4);
  EXPECT_LE(worst_error(math::log1p, log1pl), 4);
  EXPECT_LE(worst_error(math::sinh, sinhl), 4);
  EXPECT_LE(worst_error(math::cosh, coshl), 4);
  EXPECT_LE(worst_error(math::asinh, asinhl), 4);
  EXPECT_LE(worst_error(math::acosh, acoshl), 4);
  EXPECT_LE(worst_error(math::atanh, atanhl), 4);
}

TEST(Math, AnglesAgreeWithLibm) {
  EXPECT_LE(worst_error(math::sin, sinl), 8);
  EXPECT_LE(worst_error(math::cos, cosl), 8);
  EXPECT_LE(worst_error(math::tan, tanl), 8);
  EXPECT_LE(worst_error(math::asin, asinl), 8);
  EXPECT_LE(worst_error(math::acos, acosl), 8);
  EXPECT_LE(worst_error(math::atan, atanl), 8);
  for (int exponent = 0; exponent < 1024; ++exponent) {
    const double x = std::ldexp(1.2345678901234567, exponent);
    EXPECT_DOUBLE_EQ(math::sin(x), std::sin(x)) << x;
  }
}

TEST(Math, FunctionsOfTwoNumbersHaveTheSpecialCasesOfC) {
  const auto is_same = [](double ours, double theirs) {
    if (std::isnan(theirs)) return std::isnan(ours);
    return static_cast<float>(ours) == static_cast<float>(theirs) &&
           std::signbit(ours) == std::signbit(theirs);
  };
  const std::initializer_list<double> values = {
      0, -0.0, 0.5, -0.5, 1, -1, 2, -2, 3, -3, 7.3, infinity, -infinity, std::nan("")};
  for (const double a : values) {
    for (const double b : values) {
      EXPECT_PRED2(is_same, math::pow(a, b), std::pow(a, b)) << a << ", " << b;
      EXPECT_PRED2(is_same, math::atan2(a, b), std::atan2(a, b)) << a << ", " << b;
    }
  }
}

TEST(Math, HandlesTheEndsOfTheRange) {
  EXPECT_EQ(math::exp(0), 1);
  EXPECT_DOUBLE_EQ(math::exp(709.78), std::exp(709.78));
  EXPECT_EQ(math::exp(709.79), infinity);
  EXPECT_EQ(math::exp(-745), std::numeric_limits<double>::denorm_min());
  EXPECT_EQ(math::exp(-infinity), 0);
  EXPECT_EQ(math::expm1(-infinity), -1);
  EXPECT_EQ(math::tanh(-infinity), -1);
  EXPECT_TRUE(std::signbit(math::tanh(-0.0)));
  EXPECT_EQ(math::sigmoid(infinity), 1);
  EXPECT_EQ(math::sigmoid(-infinity), 0);
  for (const auto function : {math::exp, math::expm1, math::tanh, math::sigmoid}) {
    EXPECT_TRUE(std::isnan(function(std::nan(""))));
  }
}

/// Each finite value converts back to itself, and the numbers up to the next go to the nearer.
template <class Half>
void expect_nearest_even(Half (*narrow)(double), std::uint16_t infinity_bits) {
  for (std::uint16_t bits = 0; bits + 1 < infinity_bits; ++bits) {
    const double value = to_float(Half{bits});
    const double middle = (value + to_float(Half{static_cast<std::uint16_t>(bits + 1)})) / 2;
    ASSERT_EQ(narrow(value).bits, bits);
    ASSERT_EQ(narrow(-value).bits, bits | 0x8000);
    ASSERT_EQ(narrow(std::nextafter(middle, 0)).bits, bits);
    ASSERT_EQ(narrow(middle).bits, bits + bits % 2);
    ASSERT_EQ(narrow(std::nextafter(middle, infinity)).bits, bits + 1);
  }
  EXPECT_EQ(narrow(1e300).bits, infinity_bits);
  EXPECT_EQ(to_float(Half{infinity_bits}), infinity);
  EXPECT_TRUE(std::isnan(to_float(narrow(std::nan("")))));
}

TEST(Half, RoundsToNearestEven) {
  expect_nearest_even(to_float16, 0x7c00);
  expect_nearest_even(to_bfloat16, 0x7f80);
  EXPECT_EQ(to_float(Float16{0x0001}), 0x1p-24F);
  EXPECT_EQ(to_float(Float16{0x7bff}), 65504);
  EXPECT_EQ(to_float16(65519.9).bits, 0x7bff);
  EXPECT_EQ(to_float16(65520).bits, 0x7c00);
  EXPECT_EQ(to_float(BFloat16{0xc020}), -2.5F);
}

TEST(Half, FitsExactlyWhatConvertsBackToItself) {
  const auto fits = [](float value, DType half) {
    return exact_half_type({&value, 1}, {&half, 1}).has_value();
  };
  // Every float with a short significand, and two neighbours of each that lie between halves.
  for (std::uint32_t high = 0; high < 1U << 19; ++high) {
    for (const std::uint32_t low : {0U, 1U, 0x1000U}) {
      const auto value = std::bit_cast<float>(high << 13 | low);
      ASSERT_EQ(fits(value, DType::bf16), to_float(to_bfloat16(value)) == value) << value;
      ASSERT_EQ(fits(value, DType::f16),
                std::isfinite(value) && to_float(to_float16(value)) == value)
          << value;
    }
  }
}

TEST(Half, FitsAListOnlyIfItFitsEachValue) {
  std::vector<float> values(700, 1.5F);
  EXPECT_EQ(exact_half_type(values), DType::bf16);
  for (float& value : values) {
    value = 1025;
    ASSERT_EQ(exact_half_type(values), DType::f16);
    value = 0.1F;
    ASSERT_EQ(exact_half_type(values), std::nullopt);
    value = 1.5F;
  }
}

}  // namespace
}  // namespace junco
