#pragma once

#include "kernels/simd/ops.hpp"
#include "kernels/winograd.hpp"

// Winograd's three transforms along one axis. The points are 0, pairs of opposite numbers, and
// infinity, in that order. A pair shares the even and the odd part of a polynomial, which halves
// the work.

namespace junco::kernels::JUNCO_ISA {

/// The positive point of pair `k`. These make every factor of the input and output transforms
/// exact. For two pairs they give a third of the error that 1 and 2 give.
constexpr double pair_point(int pairs, int k) {
  constexpr double points[3][3] = {{1}, {0.625, 1.5}, {1, 0.5, 2}};
  return points[pairs - 1][k];
}

template <int Pairs, int Size>
struct WinogradFactors {
  /// `vanishing[k][i]` multiplies x^2i in the product of (x^2 - p^2) over every pair but `k`.
  float vanishing[Pairs + 1][Pairs + 1] = {};
  float powers[Pairs][Size] = {};
  /// The powers over the slope, at their point, of the polynomial that is 0 at every finite point.
  float scaled_powers[Pairs][Size] = {};

  constexpr WinogradFactors() {
    const auto square = [](int k) { return pair_point(Pairs, k) * pair_point(Pairs, k); };
    for (int k = 0; k <= Pairs; ++k) {
      vanishing[k][0] = 1;
      for (int other = 0; other < Pairs; ++other) {
        for (int i = Pairs; i >= 0 && other != k; --i) {
          const float lower = i > 0 ? vanishing[k][i - 1] : 0;
          vanishing[k][i] = lower - static_cast<float>(square(other)) * vanishing[k][i];
        }
      }
    }
    for (int k = 0; k < Pairs; ++k) {
      double slope = 2 * square(k);
      for (int other = 0; other < Pairs; ++other)
        slope *= other == k ? 1 : square(k) - square(other);
      double power = 1;
      for (int i = 0; i < Size; ++i, power *= pair_point(Pairs, k)) {
        powers[k][i] = static_cast<float>(power);
        scaled_powers[k][i] = static_cast<float>(power / slope);
      }
    }
  }
};

/// `sum + factor * x`, for a factor that is known when compiling.
JUNCO_INLINE F32 add_scaled(F32 sum, float factor, F32 x) {
  if (factor == 1) return sum + x;
  return factor == -1 ? sum - x : mul_add(splat<F32>(factor), x, sum);
}

template <int Outputs, int Taps>
struct WinogradAxis {
  static constexpr int outputs = Outputs;
  static constexpr int taps = Taps;
  static constexpr int points = Outputs + Taps - 1;
  static constexpr int inputs = points;
  static constexpr int products = points;
  static constexpr int pairs = points / 2 - 1;
  static constexpr WinogradFactors<pairs, points> factors{};

  static JUNCO_INLINE void transform_filter(const F32 (&filter)[taps], F32 (&values)[points]) {
    values[0] = filter[0] * (1 / factors.vanishing[pairs][0]);
    JUNCO_UNROLL
    for (int k = 0; k < pairs; ++k) {
      F32 parts[2] = {};
      JUNCO_UNROLL
      for (int i = 0; i < taps; ++i) {
        parts[i % 2] = add_scaled(parts[i % 2], factors.scaled_powers[k][i], filter[i]);
      }
      values[2 * k + 1] = parts[0] + parts[1];
      values[2 * k + 2] = parts[0] - parts[1];
    }
    values[points - 1] = filter[taps - 1];
  }

  static JUNCO_INLINE void transform_input(const F32 (&x)[points], F32 (&values)[points]) {
    const auto weigh = [&](int k, int first) JUNCO_INLINE_LAMBDA {
      const int degree = k == pairs ? pairs : pairs - 1;
      F32 sum = x[first + 2 * degree];
      JUNCO_UNROLL
      for (int i = 0; i < pairs; ++i) {
        if (i < degree) sum = add_scaled(sum, factors.vanishing[k][i], x[first + 2 * i]);
      }
      return sum;
    };
    values[0] = weigh(pairs, 0);
    JUNCO_UNROLL
    for (int k = 0; k < pairs; ++k) {
      const F32 odd = weigh(k, 1);
      const F32 even = weigh(k, 2);
      values[2 * k + 1] = add_scaled(even, factors.powers[k][1], odd);
      values[2 * k + 2] = add_scaled(even, -factors.powers[k][1], odd);
    }
    values[points - 1] = weigh(pairs, 1);
  }

  static JUNCO_INLINE void transform_output(const F32 (&sums)[points], F32 (&results)[outputs]) {
    JUNCO_UNROLL
    for (int k = 0; k < pairs; ++k) {
      const F32 parts[2] = {sums[2 * k + 1] + sums[2 * k + 2], sums[2 * k + 1] - sums[2 * k + 2]};
      JUNCO_UNROLL
      for (int i = 0; i < outputs; ++i) {
        const float power = factors.powers[k][i];
        if (k > 0) {
          results[i] = add_scaled(results[i], power, parts[i % 2]);
        } else if (i == 0 || i == outputs - 1) {
          results[i] = add_scaled(sums[i == 0 ? 0 : points - 1], power, parts[i % 2]);
        } else {
          results[i] = parts[i % 2] * power;
        }
      }
    }
  }
};

/// A long filter as segments, whose values follow one another. Zeros fill the last segment.
template <int Taps>
struct SegmentedAxis {
  using Segment = WinogradAxis<winograd_segment_outputs, winograd_segment_taps>;
  static constexpr int outputs = Segment::outputs;
  static constexpr int taps = Taps;
  static constexpr int points = Segment::points;
  static constexpr int inputs = outputs + Taps - 1;
  static constexpr int products = winograd_segmented_products(Taps);

  static JUNCO_INLINE void transform_filter(const F32 (&filter)[taps], F32 (&values)[products]) {
    transform_segments<Segment::taps, Segment::transform_filter>(filter, values);
  }

  static JUNCO_INLINE void transform_input(const F32 (&x)[inputs], F32 (&values)[products]) {
    transform_segments<Segment::inputs, Segment::transform_input>(x, values);
  }

 private:
  template <int Length, auto Transform, int Count>
  static JUNCO_INLINE void transform_segments(const F32 (&all)[Count], F32 (&values)[products]) {
    JUNCO_UNROLL
    for (int first = 0; first < Taps; first += Segment::taps) {
      F32 part[Length];
      F32 results[points];
      JUNCO_UNROLL
      for (int i = 0; i < Length; ++i) part[i] = first + i < Count ? all[first + i] : F32{};
      Transform(part, results);
      JUNCO_UNROLL
      for (int i = 0; i < points; ++i) {
        const int place = first / Segment::taps * points + i;
        if (place < products) values[place] = results[i];
      }
    }
  }
};

/// The other axis of a filter that has only one.
template <>
struct WinogradAxis<1, 1> {
  static constexpr int outputs = 1;
  static constexpr int taps = 1;
  static constexpr int points = 1;
  static constexpr int inputs = 1;
  static constexpr int products = 1;

  static JUNCO_INLINE void transform_filter(const F32 (&from)[1], F32 (&to)[1]) { to[0] = from[0]; }
  static JUNCO_INLINE void transform_input(const F32 (&from)[1], F32 (&to)[1]) { to[0] = from[0]; }
  static JUNCO_INLINE void transform_output(const F32 (&from)[1], F32 (&to)[1]) { to[0] = from[0]; }
};

}  // namespace junco::kernels::JUNCO_ISA
