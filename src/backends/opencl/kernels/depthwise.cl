// An item takes a vector of channels of ROWS adjacent pixels of a line. The weights are
// [tap][padded channel], and integers among them have lost their zero point.

#include "epilogue.cl"

kernel void depthwise(EPILOGUE_TENSORS, TENSOR(x), TENSOR(weights), TENSOR(zero_point),
                      constant struct Convolution* p) {
  const int channels = p->weights.columns;
  const int channel = get_global_id(0) * VECTOR;
  const int tiles = (p->x.output + ROWS - 1) / ROWS;
  const int line = get_global_id(1) / tiles;
  const int first = get_global_id(1) % tiles * ROWS;
  if (channel >= channels || line >= p->images * p->y.output) return;
  const int count = channels - channel;
#if INTEGERS
  const int zero_point = load_integer(AT(zero_point), INPUT_TYPE, 0);
#endif

  Sums sums[ROWS];
  UNROLL for (int r = 0; r < ROWS; ++r) sums[r] = 0;
  for (int ky = 0; ky < p->y.size; ++ky) {
    const int iy = line % p->y.output * p->y.stride + ky * p->y.dilation - p->y.pad_before;
    if (iy < 0 || iy >= p->y.input) continue;
    const int start = (line / p->y.output * p->y.input + iy) * p->x.input;
    for (int kx = 0; kx < p->x.size; ++kx) {
      const int tap = (ky * p->x.size + kx) * p->weights.panel + channel;
#if INTEGERS
      const Ints w = load_ints(AT(weights), TYPE_int32, tap, 1, VECTOR);
#else
      const Floats w = load_floats(AT(weights), WEIGHT_TYPE, tap, 1, VECTOR);
#endif
      UNROLL for (int r = 0; r < ROWS; ++r) {
        const int ix = (first + r) * p->x.stride + kx * p->x.dilation - p->x.pad_before;
        if (ix < 0 || ix >= p->x.input) continue;
        const int at = (start + ix) * channels + channel;
#if INTEGERS
        sums[r] += as_uints((load_ints(AT(x), INPUT_TYPE, at, 1, count) - zero_point) * w);
#else
        sums[r] = multiply_add(load_floats(AT(x), INPUT_TYPE, at, 1, count), w, sums[r]);
#endif
      }
    }
  }

  Sums results[ROWS];
  UNROLL for (int r = 0; r < ROWS; ++r) results[r] = sums[r];
  KEEP_ROLLED for (int r = 0; r < ROWS; ++r) {
    if (first + r < p->x.output)
      END(results[r], (line * p->x.output + first + r) * channels + channel, channel, count);
  }
}
