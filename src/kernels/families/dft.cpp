#include "kernels/dft.hpp"

#include "kernels/families/family.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

struct __attribute__((may_alias)) Complex {
  F32 real;
  F32 imaginary;
};

JUNCO_INLINE Complex operator+(Complex a, Complex b) {
  return {a.real + b.real, a.imaginary + b.imaginary};
}
JUNCO_INLINE Complex operator-(Complex a, Complex b) {
  return {a.real - b.real, a.imaginary - b.imaginary};
}
JUNCO_INLINE Complex operator*(Complex a, float factor) {
  return {a.real * factor, a.imaginary * factor};
}
JUNCO_INLINE Complex conjugate(Complex a) { return {a.real, -a.imaginary}; }
JUNCO_INLINE Complex over_i(Complex a) { return {a.imaginary, -a.real}; }
JUNCO_INLINE Complex rotate(Complex a, const float* root) {
  return {a.real * root[0] - a.imaginary * root[1], a.real * root[1] + a.imaginary * root[0]};
}

/// The transform of `Radix` numbers.
template <int Radix>
JUNCO_INLINE void butterfly(const Complex (&x)[Radix], Complex (&y)[Radix], const DftArgs& args) {
  if constexpr (Radix == 2) {
    y[0] = x[0] + x[1];
    y[1] = x[0] - x[1];
  } else if constexpr (Radix == 4) {
    y[0] = (x[0] + x[2]) + (x[1] + x[3]);
    y[1] = (x[0] - x[2]) + over_i(x[1] - x[3]);
    y[2] = (x[0] + x[2]) - (x[1] + x[3]);
    y[3] = (x[0] - x[2]) - over_i(x[1] - x[3]);
  } else {
    // Opposite terms share a cosine and a sine, and so do opposite results.
    y[0] = x[0];
    JUNCO_UNROLL
    for (int k = 1; k <= Radix / 2; ++k) {
      Complex cosines = x[0];
      Complex sines{};
      JUNCO_UNROLL
      for (int j = 1; j <= Radix / 2; ++j) {
        const float* root = args.roots + args.length / Radix * 2 * (j * k % Radix);
        cosines = cosines + (x[j] + x[Radix - j]) * root[0];
        sines = sines + (x[j] - x[Radix - j]) * root[1];
      }
      y[0] = y[0] + (x[k] + x[Radix - k]);
      y[k] = cosines - over_i(sines);
      y[Radix - k] = cosines + over_i(sines);
    }
  }
}

/// Stockham's algorithm: `count` interleaved transforms of `length`, which each pass shortens.
struct Passes {
  Complex* from;
  Complex* to;
  std::int64_t length;
  std::int64_t count = 1;

  template <int Radix>
  void divide_by(const DftArgs& args) {
    for (; length % Radix == 0; length /= Radix, count *= Radix) {
      const std::int64_t shorter = length / Radix;
      const std::int64_t root_step = args.length / length * 2;
      for (std::int64_t place = 0; place < shorter; ++place) {
        for (std::int64_t i = 0; i < count; ++i) {
          Complex x[Radix];
          Complex y[Radix];
          JUNCO_UNROLL
          for (int j = 0; j < Radix; ++j) x[j] = from[(j * shorter + place) * count + i];
          butterfly(x, y, args);
          JUNCO_UNROLL
          for (int k = 0; k < Radix; ++k) {
            if (k > 0 && place > 0) y[k] = rotate(y[k], args.roots + k * place * root_step);
            to[(place * Radix + k) * count + i] = y[k];
          }
        }
      }
      Complex* const written = to;
      to = from;
      from = written;
    }
  }
};

/// Returns whichever of the two arrays holds the result.
Complex* forward(Complex* values, Complex* spare, std::int64_t length, const DftArgs& args) {
  Passes passes{values, spare, length};
  passes.divide_by<7>(args);
  passes.divide_by<5>(args);
  passes.divide_by<3>(args);
  passes.divide_by<4>(args);
  passes.divide_by<2>(args);
  return passes.from;
}

/// Takes pairs of reals as complex numbers, which halves the length, and then parts the transforms
/// of the even and the odd ones.
void transform_reals(const DftArgs& args, Complex* work, Complex* spare) {
  const std::int64_t half = args.length / 2;
  for (std::int64_t i = args.given; i < args.length; ++i) store(args.work + i * lanes, F32{});
  const Complex* pairs = forward(work, spare, half, args);
  const Complex first = pairs[0];
  for (std::int64_t k = 1; k <= half / 2; ++k) {
    const Complex mirrored = conjugate(pairs[half - k]);
    const Complex even = (pairs[k] + mirrored) * 0.5F;
    const Complex odd = rotate(over_i(pairs[k] - mirrored) * 0.5F, args.roots + 2 * k);
    work[k] = even + odd;
    work[half - k] = conjugate(even - odd);
  }
  work[0] = {first.real + first.imaginary, F32{}};
  work[half] = {first.real - first.imaginary, F32{}};
  for (std::int64_t k = half + 1; k < args.wanted; ++k) work[k] = conjugate(work[args.length - k]);
}

/// Returns where the result is. An inverse transform is a forward one between two conjugations.
const Complex* transform_any(const DftArgs& args, Complex* work, Complex* spare) {
  for (std::int64_t k = 0; k < args.length; ++k) {
    if (k < args.given && args.given_parts == 1) {
      spare[k] = {load<F32>(args.work + k * lanes), F32{}};
    } else if (k < args.given) {
      spare[k] = args.is_inverse ? conjugate(work[k]) : work[k];
    } else {
      const bool is_mirrored = args.gives_reals && k > args.length / 2;
      spare[k] = is_mirrored ? conjugate(spare[args.length - k]) : Complex{};
    }
  }
  return forward(spare, work, args.length, args);
}

void dft(const DftArgs& args) {
  auto* work = reinterpret_cast<Complex*>(args.work);
  auto* spare = reinterpret_cast<Complex*>(args.spare);
  const Complex* result = work;
  if (args.given_parts == 1 && args.length % 2 == 0 && !args.gives_reals) {
    transform_reals(args, work, spare);
  } else {
    result = transform_any(args, work, spare);
  }
  if (result == work && !args.is_inverse) return;
  const float factor = 1 / static_cast<float>(args.length);
  for (std::int64_t k = 0; k < args.wanted; ++k) {
    const Complex value = args.is_inverse ? conjugate(result[k]) * factor : result[k];
    if (args.gives_reals) {
      store(args.work + k * lanes, value.real);
    } else {
      work[k] = value;
    }
  }
}

}  // namespace

void add_dft(Registry& registry) { add_kernel(registry, "lanes", DType::f32, dft); }

}  // namespace junco::kernels::JUNCO_ISA
