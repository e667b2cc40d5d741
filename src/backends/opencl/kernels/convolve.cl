// Convolutions and matrix products, as one GEMM that reads its left matrix in place. An item keeps
// ROWS pixels by VECTORS vectors of channels in registers. Adjacent items read adjacent weights and
// the same input. However it is launched, an item adds its products in the same order.
//
//   POINTWISE    a pixel reads just the input pixel in its place
//   TRANSPOSED   each tap is found from the output's side, and most meet nothing
//   STAGED       the work-group, which spans one panel, shares its weights through local memory
//   SUMS_ROWS    integer weights have a zero point, which costs each row's sum

#include "epilogue.cl"

#define COLUMNS (VECTORS * VECTOR)
#define STAGED_WORDS 16  // 4 KiB of a panel

#if INTEGERS

typedef Ints Words;
typedef int Word;

/// `sum` plus the four products of signed bytes.
INLINE uint dot_bytes(uint sum, int a, int b) {
#if HAS_KHR_DOT && defined(__opencl_c_integer_dot_product_input_4x8bit)
  return sum + dot(as_char4(a), as_char4(b));
#elif HAS_ARM_DOT
#pragma OPENCL EXTENSION cl_arm_integer_dot_product_int8 : enable
  return sum + arm_dot(as_char4(a), as_char4(b));
#else
  const int4 products = convert_int4(as_char4(a)) * convert_int4(as_char4(b));
  return sum + products.x + products.y + products.z + products.w;
#endif
}

INLINE Sums add_products(Sums sums, Word a, Words w) {
#if VECTOR == 4
  return (Sums)(dot_bytes(sums.x, a, w.x), dot_bytes(sums.y, a, w.y), dot_bytes(sums.z, a, w.z),
                dot_bytes(sums.w, a, w.w));
#else
  UNROLL for (int shift = 24; shift >= 0; shift -= 8) {
    sums += as_uints((as_ints(as_uints(w) << shift) >> 24) * (as_int((uint)a << shift) >> 24));
  }
  return sums;
#endif
}

/// Four signed bytes, with zeros beyond the depth.
INLINE Word load_input(global uchar* row, int word, int depth) {
  const uint flip = INPUT_TYPE == TYPE_uint8 ? 0x80808080 : 0;
  if (WHOLE_WORDS || 4 * word + 4 <= depth) return as_uint(vload4(word, row)) ^ flip;
  uint bytes = 0;
  for (int k = 4 * word; k < depth; ++k) bytes |= (uint)(uchar)(row[k] ^ flip) << 8 * (k % 4);
  return bytes;
}

INLINE Words load_weights(global uchar* weights, int i) {
  return load_vector(0, AS(int, weights) + i);
}

INLINE Uints load_signed(global uchar* p, int type, int i, int step, int count) {
  return as_uints(load_ints(p, type, i, step, count) - (type == TYPE_uint8 ? 128 : 0));
}

#else

typedef Floats Words;
typedef float Word;

INLINE Sums add_products(Sums sums, Word a, Words w) { return multiply_add((Floats)a, w, sums); }
INLINE Word load_input(global uchar* row, int word, int depth) {
  return load_float(row, INPUT_TYPE, word);
}
INLINE Words load_weights(global uchar* weights, int i) {
  return load_floats(weights, WEIGHT_TYPE, i, 1, VECTOR);
}

#endif

#if STAGED
typedef local Words* Source;
INLINE Words read_weights(Source source, int i) { return source[i / VECTOR]; }
#else
typedef global uchar* Source;
INLINE Words read_weights(Source source, int i) { return load_weights(source, i); }
#endif

struct Tile {
  Sums sums[ROWS][VECTORS];
  uint row_sums[ROWS];
};

/// Multiplies a word of each row by the weights at `at`.
INLINE void add_word(struct Tile* tile, const Word* inputs, Source source, int at) {
  Words weights[VECTORS];
  UNROLL for (int v = 0; v < VECTORS; ++v) weights[v] = read_weights(source, at + v * VECTOR);
  UNROLL for (int r = 0; r < ROWS; ++r) {
#if SUMS_ROWS
    tile->row_sums[r] = dot_bytes(tile->row_sums[r], inputs[r], 0x01010101);
#endif
    UNROLL for (int v = 0; v < VECTORS; ++v) {
      tile->sums[r][v] = add_products(tile->sums[r][v], inputs[r], weights[v]);
    }
  }
}

/// Likewise for the words from `word` to `end`. A GPU loads four floats of a row at once.
INLINE void add_words(struct Tile* tile, global uchar** rows, int word, int end, Source source,
                      int at, constant struct Packing* packing) {
  const int panel = packing->panel;
#if VECTOR == 4 && !INTEGERS
  for (; word + 4 <= end; word += 4) {
    float inputs[4][ROWS];
    UNROLL for (int r = 0; r < ROWS; ++r) {
      const float4 x = load_floats(rows[r], INPUT_TYPE, word, 1, 4);
      inputs[0][r] = x.x, inputs[1][r] = x.y, inputs[2][r] = x.z, inputs[3][r] = x.w;
    }
    UNROLL for (int k = 0; k < 4; ++k, at += panel) add_word(tile, inputs[k], source, at);
  }
#endif
  for (; word < end; ++word, at += panel) {
    Word inputs[ROWS];
    UNROLL for (int r = 0; r < ROWS; ++r) inputs[r] = load_input(rows[r], word, packing->depth);
    add_word(tile, inputs, source, at);
  }
}

/// The work-group copies `count` weights from `at` on, once all its items are done with the last.
INLINE void stage(local Words* staged, global uchar* weights, int at, int count) {
  const int items = get_local_size(0) * get_local_size(1);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_local_id(1) * get_local_size(0) + get_local_id(0); i < count / VECTOR;
       i += items) {
    staged[i] = load_weights(weights, at + i * VECTOR);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

/// The input that a tap reads, or -1 for padding.
INLINE int input_at(constant struct Axis* axis, int output, int tap) {
#if TRANSPOSED
  const int spread = output + axis->pad_before - tap * axis->dilation;
  const int input = spread % axis->stride == 0 ? spread / axis->stride : -1;
#else
  const int input = output * axis->stride + tap * axis->dilation - axis->pad_before;
#endif
  return input < axis->input ? input : -1;
}

/// `padding` is one pixel of real zeros. `pairings` has an image and a set of weights for each of
/// the result's matrices.
kernel void convolve(EPILOGUE_TENSORS, TENSOR(x), TENSOR(weights), TENSOR(zero_point),
                     TENSOR(zero_points), TENSOR(padding), TENSOR(pairings),
                     constant struct Convolution* p) {
  constant struct Packing* packing = &p->weights;
  const int column = get_global_id(0) * COLUMNS;
  const int index = get_global_id(1);
  const int first = index / p->row_step * p->row_step * ROWS + index % p->row_step;
  const bool has_work = column < packing->columns && first < p->pixels;
  if (!STAGED && !has_work) return;

  const int group = get_global_id(2) % packing->groups;
  const int matrix = get_global_id(2) / packing->groups;
  const int2 pairing = p->has_pairings ? vload2(matrix, AS(int, AT(pairings))) : (int2)0;
  const int depth = packing->depth;
  const int panel = packing->panel;
  const long pixel_bytes = (long)packing->groups * depth * size_of(INPUT_TYPE);
  global uchar* input =
      AT(x) + (long)pairing.x * p->pixels * pixel_bytes + (long)group * depth * size_of(INPUT_TYPE);
  const int own = column % panel;
  int weights = ((pairing.y * packing->groups + group) * packing->padded_columns + column - own) *
                packing->rows;

  int images[ROWS], ys[ROWS], xs[ROWS];
  struct Tile tile;
  UNROLL for (int r = 0; r < ROWS; ++r) {
    const int pixel = min(first + r * p->row_step, p->pixels - 1);
    xs[r] = POINTWISE ? pixel : pixel % p->x.output;
    ys[r] = POINTWISE ? 0 : pixel / p->x.output % p->y.output;
    images[r] = POINTWISE ? 0 : pixel / p->x.output / p->y.output;
    tile.row_sums[r] = 0;
    UNROLL for (int v = 0; v < VECTORS; ++v) tile.sums[r][v] = 0;
  }

#if STAGED
  local Words staged[STAGED_WORDS * PANEL / VECTOR];
#endif
  for (int tap = 0; tap < (POINTWISE ? 1 : packing->taps);
       ++tap, weights += packing->words * panel) {
    global uchar* rows[ROWS];
    bool reads_input = false;
    UNROLL for (int r = 0; r < ROWS; ++r) {
      const int iy = POINTWISE ? 0 : input_at(&p->y, ys[r], tap / p->x.size);
      const int ix = POINTWISE ? xs[r] : input_at(&p->x, xs[r], tap % p->x.size);
      const bool is_inside = POINTWISE || (iy >= 0 && ix >= 0);
      rows[r] = is_inside ? input + ((images[r] * p->y.input + iy) * p->x.input + ix) * pixel_bytes
                          : AT(padding);
      reads_input |= is_inside;
    }
#if STAGED
    for (int word = 0; word < packing->words; word += STAGED_WORDS) {
      const int end = min(word + STAGED_WORDS, packing->words);
      stage(staged, AT(weights), weights + word * PANEL, (end - word) * PANEL);
      add_words(&tile, rows, word, end, staged, own, packing);
    }
#else
    if (TRANSPOSED && !INTEGERS && !reads_input) continue;
    add_words(&tile, rows, 0, packing->words, AT(weights), weights + own, packing);
#endif
  }

  if (!has_work) return;
  const struct Tile done = tile;  // the loops below index it, which would keep `tile` in memory
  KEEP_ROLLED for (int v = 0; v < VECTORS; ++v) {
    const int count = packing->columns - column - v * VECTOR;
    const int channel = group * packing->columns + column + v * VECTOR;
    if (count <= 0) break;
#if INTEGERS
    // Of sum((x - zx) * (w - zw)), the sums hold only the terms x * w.
    const int step = packing->zero_point_step;
    const Uints zw = SUMS_ROWS
                         ? load_signed(AT(zero_points), packing->type, channel * step, step, count)
                         : (Uints)0;
    const Uints column_sums = as_uints(load_weights(AT(weights), weights + own + v * VECTOR));
    const Uints column_terms = load_signed(AT(zero_point), INPUT_TYPE, 0, 0, 1) *
                               (column_sums - zw * (uint)(packing->taps * depth));
#endif
    KEEP_ROLLED for (int r = 0; r < ROWS; ++r) {
      const int pixel = first + r * p->row_step;
      if (pixel >= p->pixels) break;
      Sums sums = done.sums[r][v];
#if INTEGERS
      sums -= column_terms + zw * done.row_sums[r];
#endif
      END(sums, (matrix * p->pixels + pixel) * packing->groups * packing->columns + channel,
          channel, count);
    }
  }
}
