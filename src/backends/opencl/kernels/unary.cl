// Kernels of one dense operand, or of one that is quantized by two more.

#include "functions.cl"

#if KERNEL_map_floats
kernel void map_floats(TENSOR(y), TENSOR(a), constant struct Elementwise* p) {
  TAKE_ITEM(p->layout.items);
  const struct Run run = find_run(&p->layout, item, VECTOR);
  const Floats x = load_floats(AT(a), p->a.type, run.at.y, 1, run.count);
  store_floats(AT(y), p->y.type, run.at.x, run.count,
               clamped(apply_function(x, &p->function), p->y.low, p->y.high));
}
#endif

#if KERNEL_map_integers
/// `bounds` holds a clamp's two longs.
kernel void map_integers(TENSOR(y), TENSOR(a), TENSOR(bounds), constant struct Elementwise* p) {
  TAKE_ITEM(p->layout.items);
  const long x = load_integer(AT(a), p->a.type, item);
  const bool is_negative = x < 0 && p->a.type != TYPE_uint64;
  const long low = AS(long, AT(bounds))[0];
  const long high = AS(long, AT(bounds))[1];
  ulong y = x;
  switch (p->kind) {
    case UNARY_clamp:
      y = p->a.type == TYPE_uint64 ? clamp(y, (ulong)low, (ulong)high) : clamp(x, low, high);
      break;
    case UNARY_abs: y = is_negative ? -y : y; break;
    case UNARY_square: y *= y; break;
    case UNARY_negate: y = -y; break;
    case UNARY_sign: y = is_negative ? -1 : x != 0; break;
    case UNARY_bit_not: y = p->a.type == TYPE_bool ? x == 0 : ~y; break;
  }
  store_integer(AT(y), p->y.type, item, y);
}
#endif

#if KERNEL_look_up
/// The table starts at the lowest stored value.
kernel void look_up(TENSOR(y), TENSOR(a), TENSOR(table), constant struct Elementwise* p) {
  TAKE_ITEM(p->layout.items);
  const struct Run run = find_run(&p->layout, item, VECTOR);
  int lanes[VECTOR];
  store_vector(load_ints(AT(a), p->a.type, run.at.y, 1, run.count) - (int)lowest_of(p->a.type), 0,
               lanes);
  UNROLL for (int k = 0; k < VECTOR; ++k) lanes[k] = AS(int, AT(table))[lanes[k]];
  store_ints(AT(y), p->y.type, run.at.x, run.count, load_vector(0, lanes));
}
#endif

#if KERNEL_cast
kernel void cast(TENSOR(y), TENSOR(a), constant struct Elementwise* p) {
  TAKE_ITEM(p->layout.items);
  const struct Run run = find_run(&p->layout, item, VECTOR);
  const int from = p->a.type;
  const int to = p->y.type;
  for (int i = run.at.x; i < run.at.x + run.count; ++i) {
    if (is_float_type(from)) {
      const float x = load_float(AT(a), from, i);
      if (is_float_type(to)) {
        store_float(AT(y), to, i, x);
      } else {
        store_integer(AT(y), to, i, to == TYPE_bool ? x != 0 : truncate(x, to));
      }
    } else {
      const long x = load_integer(AT(a), from, i);
      if (is_float_type(to)) {
        store_float(AT(y), to, i, from == TYPE_uint64 ? (float)(ulong)x : (float)x);
      } else {
        store_integer(AT(y), to, i, x);
      }
    }
  }
}
#endif

#if KERNEL_quantize
/// `b` holds the scales and `c` the zero points. The result has at most 16 bits.
kernel void quantize(TENSOR(y), TENSOR(a), TENSOR(b), TENSOR(c), constant struct Elementwise* p) {
  TAKE_ITEM(p->layout.items);
  const struct Run run = find_run(&p->layout, item, VECTOR);
  const Floats steps = divide_each(load_floats(AT(a), p->a.type, run.at.y, 1, run.count),
                                   load_floats(AT(b), p->b.type, run.at.z, run.step.z, run.count));
  const Ints whole = to_ints(rint(clamped(isnan(steps) ? (Floats)0 : steps, -0x1p20f, 0x1p20f)));
  const Ints stored = whole + load_ints(AT(c), p->c.type, run.at.w, run.step.w, run.count);
  store_ints(AT(y), p->y.type, run.at.x, run.count,
             clamp(stored, (Ints)(int)lowest_of(p->y.type), (Ints)(int)highest_of(p->y.type)));
}
#endif

#if KERNEL_dequantize
kernel void dequantize(TENSOR(y), TENSOR(a), TENSOR(b), TENSOR(c), constant struct Elementwise* p) {
  TAKE_ITEM(p->layout.items);
  const struct Run run = find_run(&p->layout, item, VECTOR);
  const Ints stored = load_ints(AT(a), p->a.type, run.at.y, 1, run.count);
  const Ints zero_points = load_ints(AT(c), p->c.type, run.at.w, run.step.w, run.count);
  // The difference of two int32 may need 33 bits.
  const Floats distances = to_floats(abs_diff(stored, zero_points));
  const Floats steps = stored < zero_points ? -distances : distances;
  store_floats(AT(y), p->y.type, run.at.x, run.count,
               steps * load_floats(AT(b), p->b.type, run.at.z, run.step.z, run.count));
}
#endif
