// An item takes a vector of one pixel's channels.

/// The taps of an output that lie in `[low, high)` of the input: the first, and the one after the
/// last.
INLINE int2 taps_within(constant struct Axis* axis, int output, int low, int high) {
  const int start = output * axis->stride - axis->pad_before;
  const int2 distances = max((int2)(low - start, high - start), (int2)0);
  return min((distances + axis->dilation - 1) / axis->dilation, (int2)axis->size);
}

#define FOR_TAPS(axis, output, place, base)                                             \
  const int2 place##_taps = taps_within(&p->axis, output, 0, p->axis.input);            \
  for (int k = place##_taps.x, place = (base)*p->axis.input + output * p->axis.stride - \
                                       p->axis.pad_before + k * p->axis.dilation;       \
       k < place##_taps.y; ++k, place += p->axis.dilation)

INLINE int count_taps(constant struct Axis* axis, int output, bool counts_padding) {
  const int2 taps =
      counts_padding ? taps_within(axis, output, -axis->pad_before, axis->input + axis->pad_after)
                     : taps_within(axis, output, 0, axis->input);
  return taps.y - taps.x;
}

kernel void pool(TENSOR(y), TENSOR(x), constant struct Pool* p) {
  TAKE_ITEM(p->items);
  const int runs = (p->channels + VECTOR - 1) / VECTOR;
  const int channel = item % runs * VECTOR;
  const int count = p->channels - channel;
  const int pixel = item / runs;
  const int ox = pixel % p->x.output;
  const int oy = pixel / p->x.output % p->y.output;
  const int oz = pixel / p->x.output / p->y.output % p->z.output;
  const int image = pixel / p->x.output / p->y.output / p->z.output;
#if INTEGERS
  Ints total = p->is_max ? (int)lowest_of(p->input.type) - p->input.zero_point : 0;
#else
  Floats total = p->is_max ? -INFINITY : 0;
#endif
  FOR_TAPS(z, oz, plane, image) {
    FOR_TAPS(y, oy, line, plane) {
      FOR_TAPS(x, ox, tap, line) {
        const int at = tap * p->channels + channel;
#if INTEGERS
        const Ints x = load_ints(AT(x), p->input.type, at, 1, count) - p->input.zero_point;
        total = p->is_max ? max(total, x) : total + x;
#else
        const Floats x = load_floats(AT(x), p->input.type, at, 1, count);
        total = p->is_max ? GREATER(total, x) : total + x;
#endif
      }
    }
  }
  const int taps = count_taps(&p->z, oz, p->counts_padding) *
                   count_taps(&p->y, oy, p->counts_padding) *
                   count_taps(&p->x, ox, p->counts_padding);
  const float divisor = p->is_max ? 1 : max(taps, 1);
  const int to = pixel * p->channels + channel;
#if INTEGERS
  const float multiplier = fmin(divide(p->input.scale, p->result.scale * divisor), FLT_MAX);
  store_ints(AT(y), p->result.type, to, count,
             round_steps(to_floats(total) * multiplier, &p->result));
#else
  store_floats(AT(y), p->result.type, to, count,
               clamped(p->is_max ? total : divide_each(total, (Floats)divisor), p->result.low,
                       p->result.high));
#endif
}
