// Kernels of two or three operands that broadcast. The kind -1 is a multiplication.

#define BINARY_multiply -1

INLINE Floats modulo(Floats a, Floats b) {
  const Floats rest = fmod(a, b);
  return rest == 0 ? copysign(rest, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

INLINE Floats combine(int kind, Floats a, Floats b) {
  switch (kind) {
    case BINARY_add: return a + b;
    case BINARY_subtract: return a - b;
    case BINARY_minimum: return LESSER(a, b);
    case BINARY_maximum: return GREATER(a, b);
    case BINARY_prelu: return a < 0 ? a * b : a;
    case BINARY_divide: return divide_each(a, b);
    case BINARY_squared_difference: return (a - b) * (a - b);
    case BINARY_floor_divide: return floor(divide_each(a, b));
#if CALLS_LIBRARY
    case BINARY_power: return pow(a, b);
    case BINARY_modulo: return modulo(a, b);
    case BINARY_remainder: return fmod(a, b);
    case BINARY_atan2: return atan2(a, b);
#endif
    default: return a * b;
  }
}

/// Less the zero point.
INLINE Ints load_steps(global uchar* x, constant struct Format* format, int i, int step,
                       int count) {
  return load_ints(x, format->type, i, step, count) - format->zero_point;
}

#if KERNEL_combine_floats
kernel void combine_floats(TENSOR(y), TENSOR(a), TENSOR(b), constant struct Elementwise* p) {
  TAKE_ITEM(p->layout.items);
  const struct Run run = find_run(&p->layout, item, VECTOR);
  Floats y = combine(p->kind, load_floats(AT(a), p->a.type, run.at.y, run.step.y, run.count),
                     load_floats(AT(b), p->b.type, run.at.z, run.step.z, run.count));
  if (p->kind == BINARY_multiply) y *= p->scale;
  store_floats(AT(y), p->y.type, run.at.x, run.count, clamped(y, p->y.low, p->y.high));
}
#endif

#if KERNEL_combine_quantized
/// `scale` is a product's multiplier. For a sum, it and `b_scale` are the operands'.
kernel void combine_quantized(TENSOR(y), TENSOR(a), TENSOR(b), constant struct Elementwise* p) {
  TAKE_ITEM(p->layout.items);
  const struct Run run = find_run(&p->layout, item, VECTOR);
  const Floats a = to_floats(load_steps(AT(a), &p->a, run.at.y, run.step.y, run.count));
  const Floats b = to_floats(load_steps(AT(b), &p->b, run.at.z, run.step.z, run.count));
  Floats steps;
  if (p->kind == BINARY_multiply) {
    steps = a * b * p->scale;  // the first rounding is that of the exact product to a float
  } else if (p->kind == BINARY_add || p->kind == BINARY_subtract) {
    steps = combine(p->kind, a * p->scale, b * p->b_scale);
  } else {
    steps = divide_each(combine(p->kind, a * p->a.scale, b * p->b.scale), (Floats)p->y.scale);
  }
  store_ints(AT(y), p->y.type, run.at.x, run.count, round_steps(steps, &p->y));
}
#endif

#if KERNEL_multiply_doubles
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void multiply_doubles(TENSOR(y), TENSOR(a), TENSOR(b), constant struct Elementwise* p) {
  TAKE_ITEM(p->layout.items);
  const int4 at = find_run(&p->layout, item, 1).at;
  const double y = AS(double, AT(a))[at.y] * AS(double, AT(b))[at.z] * p->scale;
  AS(double, AT(y))[at.x] = y < p->y.low ? p->y.low : y > p->y.high ? p->y.high : y;
}
#endif

#if KERNEL_compare
INLINE float load_real(global uchar* x, constant struct Format* format, int i) {
  if (is_float_type(format->type)) return load_float(x, format->type, i);
  return (float)(load_integer(x, format->type, i) - format->zero_point) * format->scale;
}

/// Only quantized operands have a scale.
kernel void compare(TENSOR(y), TENSOR(a), TENSOR(b), constant struct Elementwise* p) {
  TAKE_ITEM(p->layout.items);
  const int4 at = find_run(&p->layout, item, 1).at;
  bool is_less, is_equal, is_greater;
  if (is_float_type(p->a.type) || p->a.scale != 0) {
    const float a = load_real(AT(a), &p->a, at.y);
    const float b = load_real(AT(b), &p->b, at.z);
    is_less = a<b, is_equal = a == b, is_greater = a> b;
  } else {
    const long flip = p->a.type == TYPE_uint64 ? LONG_MIN : 0;
    const long a = load_integer(AT(a), p->a.type, at.y) ^ flip;
    const long b = load_integer(AT(b), p->b.type, at.z) ^ flip;
    is_less = a<b, is_equal = a == b, is_greater = a> b;
  }
  switch (p->kind) {
    case COMPARISON_equal: AT(y)[at.x] = is_equal; break;
    case COMPARISON_not_equal: AT(y)[at.x] = !is_equal; break;
    case COMPARISON_less: AT(y)[at.x] = is_less; break;
    case COMPARISON_less_equal: AT(y)[at.x] = is_less || is_equal; break;
    case COMPARISON_greater: AT(y)[at.x] = is_greater; break;
    default: AT(y)[at.x] = is_greater || is_equal;
  }
}
#endif

#if KERNEL_choose
kernel void choose(TENSOR(y), TENSOR(a), TENSOR(b), TENSOR(c), constant struct Elementwise* p) {
  TAKE_ITEM(p->layout.items);
  const int4 at = find_run(&p->layout, item, 1).at;
  const bool holds = AT(a)[at.y] != 0;
  copy_element(AT(y), p->y.type, at.x, holds ? AT(b) : AT(c), holds ? p->b.type : p->c.type,
               holds ? at.z : at.w);
}
#endif
