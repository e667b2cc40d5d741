// What a convolution does with its sums: as kernels/formats.hpp says of the cpu backend's, with any
// FUNCTION before the clamp.

#include "functions.cl"

/// `factors` are the multipliers of integers, or the slopes of floats.
#define EPILOGUE_TENSORS TENSOR(y), TENSOR(bias), TENSOR(factors), TENSOR(residual)
#define END(sums, at, channel, count) \
  end_sums(sums, AT(y), AT(bias), AT(factors), AT(residual), at, channel, count, p)

#if INTEGERS

/// Unsigned, so that they wrap.
typedef Uints Sums;

/// Rounds `a + b`, which may need 33 bits. Its magnitude has at most 32.
INLINE Floats exact_totals(Ints a, Ints b) {
  const Ints is_negative = hadd(a, b) < 0;
  const Uints wrapped = as_uints(a) + as_uints(b);
  const Floats magnitudes = to_floats(is_negative ? -wrapped : wrapped);
  return is_negative ? -magnitudes : magnitudes;
}

INLINE void end_sums(Sums sums, global uchar* y, global uchar* bias, global uchar* multipliers,
                     global uchar* residual, int at, int channel, int count,
                     constant struct Convolution* p) {
  const Ints biases = p->bias_type >= 0 ? load_ints(bias, TYPE_int32, channel, 1, count) : (Ints)0;
  Ints results = as_ints(sums + as_uints(biases));
  if (p->result.type != TYPE_int32) {
    const Floats totals = exact_totals(as_ints(sums), biases);
    results =
        round_steps(totals * load_floats(multipliers, TYPE_float32, channel, 1, count), &p->result);
  }
  store_ints(y, p->result.type, at, count, results);
}

#else

typedef Floats Sums;

INLINE void end_sums(Sums sums, global uchar* y, global uchar* bias, global uchar* slopes,
                     global uchar* residual, int at, int channel, int count,
                     constant struct Convolution* p) {
  if (p->bias_type >= 0) sums += load_floats(bias, p->bias_type, channel, 1, count);
  if (p->residual_type >= 0) sums += load_floats(residual, p->residual_type, at, 1, count);
  if (p->has_slopes)
    sums = sums < 0 ? sums * load_floats(slopes, TYPE_float32, channel, 1, count) : sums;
  sums = clamped(apply_function(sums, &p->function), p->result.low, p->result.high);
  store_floats(y, p->result.type, at, count, sums);
}

#endif

// For the loops around END. Unrolled, they would take a driver seconds to compile.
#define KEEP_ROLLED _Pragma("unroll 1")
