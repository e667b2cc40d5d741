// Puts weights into the order of `struct Packing`. An item writes one word.

/// As a signed byte, whatever its type.
INLINE int load_signed(global uchar* p, int type, int i) {
  return type == TYPE_uint8 ? p[i] - 128 : AS(char, p)[i];
}

/// A word is a float of WEIGHT_TYPE or, with INTEGERS, four signed bytes. With WIDENS it is one
/// weight less its zero point, and there are no sums.
kernel void pack(TENSOR(packed), TENSOR(source), TENSOR(zero_points), constant struct Packing* p) {
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  const int matrix = get_global_id(2);
  if (column >= p->padded_columns || row >= p->rows) return;
  const int channel = matrix % p->groups * p->columns + column;
  const int from = matrix / p->groups * p->set_stride + channel * p->column_stride;
  const int to = (matrix * p->padded_columns + column / p->panel * p->panel) * p->rows +
                 row * p->panel + column % p->panel;
  const bool is_real = column < p->columns;
#if !INTEGERS
  store_float(AT(packed), WEIGHT_TYPE, to,
              is_real ? load_float(AT(source), p->type, from + row * p->depth_stride) : 0);
#elif WIDENS
  AS(int, AT(packed))
  [to] = is_real ? load_signed(AT(source), p->type, from + row * p->depth_stride) -
                       load_signed(AT(zero_points), p->type, channel * p->zero_point_step)
                 : 0;
#else
  const bool is_sum = row == p->rows - 1;
  const int first = is_sum ? 0 : row / p->words * p->depth + row % p->words * 4;
  const int count = is_sum ? p->taps * p->depth : min(p->depth - row % p->words * 4, 4);
  uint word = 0;
  for (int k = 0; k < (is_real ? count : 0); ++k) {
    const uint weight = load_signed(AT(source), p->type, from + (first + k) * p->depth_stride);
    word += is_sum ? weight : (weight & 0xff) << 8 * k;
  }
  AS(uint, AT(packed))[to] = word;
#endif
}
