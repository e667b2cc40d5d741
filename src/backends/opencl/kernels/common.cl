// What every program starts with. The host defines VECTOR, the elements that an item takes at once,
// and a name for each value of Junco's enums, such as TYPE_float32 and BINARY_add.
//
// Element types are mostly parameters, not macros: the branches are uniform, and a model then needs
// few programs.

#pragma OPENCL FP_CONTRACT OFF

#define JOINED(a, b, c) a##b##c
#define WIDE(name, suffix) JOIN(name, VECTOR, suffix)
#define JOIN(a, b, c) JOINED(a, b, c)

typedef WIDE(float, ) Floats;
typedef WIDE(int, ) Ints;
typedef WIDE(uint, ) Uints;
#define load_vector WIDE(vload, )
#define store_vector WIDE(vstore, )
#define to_floats WIDE(convert_float, )
#define to_ints WIDE(convert_int, )
#define as_ints WIDE(as_int, )
#define as_uints WIDE(as_uint, )

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")

/// A tensor is two arguments, since most lie somewhere in one arena.
#define TENSOR(name) global uchar *name##_buffer, ulong name##_offset
#define AT(name) (name##_buffer + name##_offset)
#define AS(T, address) ((global T*)(address))

INLINE bool is_float_type(int type) { return type <= TYPE_float64; }

INLINE int size_of(int type) {
  switch (type) {
    case TYPE_float64:
    case TYPE_int64:
    case TYPE_uint64: return 8;
    case TYPE_float32:
    case TYPE_int32:
    case TYPE_uint32: return 4;
    case TYPE_int8:
    case TYPE_uint8:
    case TYPE_bool: return 1;
    default: return 2;
  }
}

// Single elements.

INLINE float load_float(global uchar* p, int type, int i) {
  if (type == TYPE_float32) return AS(float, p)[i];
  if (type == TYPE_float16) return vload_half(0, AS(half, AS(ushort, p) + i));
  return as_float((uint)AS(ushort, p)[i] << 16);
}

INLINE void store_float(global uchar* p, int type, int i, float value) {
  if (type == TYPE_float32) {
    AS(float, p)[i] = value;
  } else if (type == TYPE_float16) {
    vstore_half_rte(value, 0, AS(half, AS(ushort, p) + i));
  } else {
    const uint bits = as_uint(value);
    AS(ushort, p)[i] = (isnan(value) ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  }
}

/// A uint64 keeps its bits, and so does a float.
INLINE long load_integer(global uchar* p, int type, int i) {
  if (type == TYPE_int8) return AS(char, p)[i];
  if (type == TYPE_int16) return AS(short, p)[i];
  if (type == TYPE_int32) return AS(int, p)[i];
  switch (size_of(type)) {
    case 1: return p[i];
    case 2: return AS(ushort, p)[i];
    case 4: return AS(uint, p)[i];
    default: return AS(long, p)[i];
  }
}

/// Keeps the low bits.
INLINE void store_integer(global uchar* p, int type, int i, long value) {
  switch (size_of(type)) {
    case 1: p[i] = type == TYPE_bool ? value != 0 : (uchar)value; break;
    case 2: AS(ushort, p)[i] = (ushort)value; break;
    case 4: AS(uint, p)[i] = (uint)value; break;
    default: AS(long, p)[i] = value;
  }
}

/// The types differ only where one of them is a float32 that is stored as float16.
INLINE void copy_element(global uchar* y, int y_type, int j, global uchar* x, int x_type, int i) {
  if (x_type == y_type) {
    store_integer(y, y_type, j, load_integer(x, x_type, i));
  } else {
    store_float(y, y_type, j, load_float(x, x_type, i));
  }
}

/// The highest value, as a long's bits, and the lowest.
INLINE long highest_of(int type) {
  const bool is_signed =
      type == TYPE_int8 || type == TYPE_int16 || type == TYPE_int32 || type == TYPE_int64;
  return type == TYPE_bool ? 1
                           : (long)(ULONG_MAX >> (64 - 8 * size_of(type) + (is_signed ? 1 : 0)));
}

INLINE long lowest_of(int type) {
  const bool is_signed =
      type == TYPE_int8 || type == TYPE_int16 || type == TYPE_int32 || type == TYPE_int64;
  return is_signed ? ~highest_of(type) : 0;
}

/// Rounds towards zero and saturates. NaN gives 0.
INLINE long truncate(float value, int type) {
  if (isnan(value)) return 0;
  if (type == TYPE_uint64) return value >= 0x1p64f ? -1 : value > 0 ? (long)(ulong)value : 0;
  const long whole = value >= 0x1p63f ? LONG_MAX : value <= -0x1p63f ? LONG_MIN : (long)value;
  return clamp(whole, lowest_of(type), highest_of(type));
}

// Runs of `count` elements, at most VECTOR, that lie `step` apart.

INLINE Floats load_floats(global uchar* p, int type, int i, int step, int count) {
  if (step == 1 && count >= VECTOR) {
    if (type == TYPE_float32) return load_vector(0, AS(float, p) + i);
    if (type == TYPE_float16) return WIDE(vload_half, )(0, AS(half, AS(ushort, p) + i));
  }
  if (step == 0) return (Floats)load_float(p, type, i);
  float lanes[VECTOR];
  for (int k = 0; k < VECTOR; ++k) lanes[k] = k < count ? load_float(p, type, i + k * step) : 0;
  return load_vector(0, lanes);
}

INLINE void store_floats(global uchar* p, int type, int i, int count, Floats values) {
  if (count >= VECTOR && type == TYPE_float32) {
    store_vector(values, 0, AS(float, p) + i);
  } else if (count >= VECTOR && type == TYPE_float16) {
    WIDE(vstore_half, _rte)(values, 0, AS(half, AS(ushort, p) + i));
  } else {
    float lanes[VECTOR];
    store_vector(values, 0, lanes);
    for (int k = 0; k < min(count, VECTOR); ++k) store_float(p, type, i + k, lanes[k]);
  }
}

/// Of at most 32 bits.
INLINE Ints load_ints(global uchar* p, int type, int i, int step, int count) {
  if (step == 1 && count >= VECTOR) {
    if (type == TYPE_int8) return to_ints(load_vector(0, AS(char, p) + i));
    if (type == TYPE_uint8) return to_ints(load_vector(0, p + i));
    if (type == TYPE_int32) return load_vector(0, AS(int, p) + i);
  }
  if (step == 0) return (Ints)(int)load_integer(p, type, i);
  int lanes[VECTOR];
  for (int k = 0; k < VECTOR; ++k)
    lanes[k] = k < count ? (int)load_integer(p, type, i + k * step) : 0;
  return load_vector(0, lanes);
}

INLINE void store_ints(global uchar* p, int type, int i, int count, Ints values) {
  if (count >= VECTOR && (type == TYPE_int8 || type == TYPE_uint8)) {
    store_vector(WIDE(convert_uchar, )(values & 0xff), 0, p + i);
  } else if (count >= VECTOR && type == TYPE_int32) {
    store_vector(values, 0, AS(int, p) + i);
  } else {
    int lanes[VECTOR];
    store_vector(values, 0, lanes);
    for (int k = 0; k < min(count, VECTOR); ++k) store_integer(p, type, i + k, lanes[k]);
  }
}

// Arithmetic. NaN spreads.

#define LESSER(a, b) (((b) < (a)) | isnan(b) ? (b) : (a))
#define GREATER(a, b) (((b) > (a)) | isnan(b) ? (b) : (a))

INLINE Floats clamped(Floats x, float low, float high) {
  return x < low ? (Floats)low : x > high ? (Floats)high : x;
}

/// With one rounding, if the device is faster so.
INLINE Floats multiply_add(Floats a, Floats b, Floats c) {
#pragma OPENCL FP_CONTRACT ON
  return a * b + c;
}

/// Correctly rounded, as all that yields an integer must be, unless a number is subnormal.
INLINE float divide(float a, float b) {
#if !DIVIDES_EXACTLY
  const int a_exponent = as_uint(a) >> 23 & 0xff;
  const int b_exponent = as_uint(b) >> 23 & 0xff;
  if (a_exponent % 0xff != 0 && b_exponent % 0xff != 0) {
    // The quotient has at least two bits more than a float, and the last says if any are lost.
    const ulong dividend = (ulong)(as_uint(a) & 0x7fffff | 0x800000) << 26;
    const uint divisor = as_uint(b) & 0x7fffff | 0x800000;
    const uint bits = as_uint((float)((uint)(dividend / divisor) | (dividend % divisor != 0)));
    const int exponent = (int)(bits >> 23) + a_exponent - b_exponent - 26;
    const uint magnitude = exponent >= 0xff ? 0x7f800000 : exponent << 23 | bits & 0x7fffff;
    if (exponent > 0) return as_float(magnitude | (as_uint(a) ^ as_uint(b)) & 0x80000000);
  }
#endif
  return a / b;
}

INLINE Floats divide_each(Floats a, Floats b) {
  float dividends[VECTOR];
  float divisors[VECTOR];
  store_vector(a, 0, dividends);
  store_vector(b, 0, divisors);
  UNROLL for (int k = 0; k < VECTOR; ++k) dividends[k] = divide(dividends[k], divisors[k]);
  return load_vector(0, dividends);
}

/// From steps of the result's scale to stored values. NaN gives the zero point.
INLINE Ints round_steps(Floats steps, constant struct Format* format) {
  const Floats numbers = isnan(steps) ? (Floats)0 : steps;
  return to_ints(rint(clamped(numbers, format->low, format->high))) + format->zero_point;
}

INLINE int round_step(float steps, constant struct Format* format) {
  return (int)rint(clamp(isnan(steps) ? 0 : steps, format->low, format->high)) + format->zero_point;
}

// Walking a Layout.

struct Run {
  int4 at;  ///< the offset in each operand
  int4 step;
  int count;
};

/// Of item `item`, where each takes up to `length` elements.
INLINE struct Run find_run(constant struct Layout* layout, int item, int length) {
  const int last = layout->rank - 1;
  const int runs = (layout->extents[last] + length - 1) / length;
  const int first = (last > 0 ? item % runs : item) * length;
  struct Run run;
  run.step = vload4(0, layout->strides[last]);
  run.at = first * run.step;
  run.count = min(layout->extents[last] - first, length);
  for (int axis = last - 1, rest = last > 0 ? item / runs : 0; axis >= 0; --axis) {
    run.at += rest % layout->extents[axis] * vload4(0, layout->strides[axis]);
    rest /= layout->extents[axis];
  }
  return run;
}

/// Declares `item`. The range is rounded up to whole work-groups, so some have nothing to do.
#define TAKE_ITEM(items)             \
  const int item = get_global_id(0); \
  if (item >= (items)) return
