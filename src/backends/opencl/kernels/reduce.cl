// Kernels that make one number of many.

#include "team.cl"

INLINE int member_at(constant struct Reduction* p, int k) {
  return find_run(&p->members, k, 1).at.x;
}

#if KERNEL_reduce_floats
INLINE float fold(int kind, float a, float b) {
  return kind == REDUCE_min       ? LESSER(a, b)
         : kind == REDUCE_max     ? GREATER(a, b)
         : kind == REDUCE_product ? a * b
                                  : a + b;
}

kernel void reduce_floats(TENSOR(y), TENSOR(x), constant struct Reduction* p) {
  TAKE_ROW(p->kept.items);
  const int kind = p->kind;
  const int first = find_run(&p->kept, row, 1).at.x;
  const bool adds = kind == REDUCE_sum || kind == REDUCE_mean;
  float2 sum = (float2)(adds                     ? 0
                        : kind == REDUCE_product ? 1
                        : kind == REDUCE_min     ? INFINITY
                                                 : -INFINITY,
                        0);
  // The mean of equal numbers is that number, though their sum is rounded.
  const float sample = load_float(AT(x), p->input.type, first);
  int differs = 0;
  FOR_OWN(k, p->members.items) {
    const float x = load_float(AT(x), p->input.type, first + member_at(p, k));
    differs |= x != sample;
    sum = adds ? add_carefully(sum, x) : (float2)(fold(kind, sum.x, x), 0);
  }
  float total = sum.x;
  JOIN_TEAM(float, total, fold(kind, a, b))
  JOIN_TEAM(int, differs, a | b)
  if (kind == REDUCE_mean) total = differs ? divide(total, p->members.items) : sample + 0.0f;
  if (member == 0) store_float(AT(y), p->result.type, row, total);
}
#endif

#if KERNEL_reduce_integers
INLINE long fold(int kind, long a, long b) {
  return kind == REDUCE_min       ? min(a, b)
         : kind == REDUCE_max     ? max(a, b)
         : kind == REDUCE_product ? (ulong)a * b
                                  : (ulong)a + b;
}

/// A quantized total is requantized by `factor`. There is no uint64.
kernel void reduce_integers(TENSOR(y), TENSOR(x), constant struct Reduction* p) {
  TAKE_ROW(p->kept.items);
  const int kind = p->kind;
  const int first = find_run(&p->kept, row, 1).at.x;
  long total = kind == REDUCE_min   ? LONG_MAX
               : kind == REDUCE_max ? LONG_MIN
                                    : kind == REDUCE_product;
  FOR_OWN(k, p->members.items) {
    total = fold(kind, total,
                 load_integer(AT(x), p->input.type, first + member_at(p, k)) - p->input.zero_point);
  }
  JOIN_TEAM(long, total, fold(kind, a, b))
  if (p->input.scale != 0) {
    total = round_step((float)total * p->factor, &p->result);
  } else if (kind == REDUCE_mean) {
    total /= p->members.items;
  }
  if (member == 0) store_integer(AT(y), p->result.type, row, total);
}
#endif

#if KERNEL_find_extreme
/// The greatest for the element that wins. Floats go by their bits, so subnormals count.
INLINE long key_of(global uchar* x, int type, int i, bool least) {
  long key = load_integer(x, type, i);
  if (type == TYPE_uint64) key ^= LONG_MIN;
  if (is_float_type(type)) {
    const long magnitude = key & (long)(ULONG_MAX >> (65 - 8 * size_of(type)));
    const long infinity = type == TYPE_float16    ? 0x7c00
                          : type == TYPE_bfloat16 ? 0x7f80
                          : type == TYPE_float32  ? 0x7f800000
                                                  : 0x7ff0000000000000L;
    if (magnitude > infinity) return LONG_MAX;
    key = magnitude == key ? magnitude : -magnitude;
  }
  return least ? ~key : key;
}

kernel void find_extreme(TENSOR(y), TENSOR(x), constant struct Reduction* p) {
  TAKE_ROW(p->kept.items);
  const int first = find_run(&p->kept, row, 1).at.x;
  const int stride = p->members.strides[0][0];
  const int none = p->is_last ? -1 : INT_MAX;
  long own = LONG_MIN;
  int index = none;
  FOR_OWN(k, p->members.items) {
    const long key = key_of(AT(x), p->input.type, first + k * stride, p->kind == REDUCE_min);
    if (key > own || (key == own && (p->is_last || index == none))) own = key, index = k;
  }
  long best = own;
  JOIN_TEAM(long, best, max(a, b))
  if (own != best) index = none;
  JOIN_TEAM(int, index, p->is_last ? max(a, b) : min(a, b))
  if (member == 0) store_integer(AT(y), p->result.type, row, index);
}
#endif
