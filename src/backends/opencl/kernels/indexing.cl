// Gathers and scatters. Indices become offsets first, so no kernel follows one that is out of
// range.

#if KERNEL_locate
/// A row that is refused or skipped gets -1. `fault` becomes the first position that is refused.
kernel void locate(TENSOR(offsets), TENSOR(fault), TENSOR(indices), constant struct Locate* p) {
  TAKE_ITEM(p->bases.items);
  int offset = find_run(&p->bases, item, 1).at.x;
  for (int k = 0; k < p->depth; ++k) {
    const int position = item * p->depth + k;
    const bool wraps = p->out_of_range == OUT_OF_RANGE_wrap;
    long index = load_integer(AT(indices), p->type, position);
    if (wraps) index %= p->extents[k];
    if (index < 0 && (wraps || p->negative_from_end)) index += p->extents[k];
    if (index < 0 || index >= p->extents[k]) {
      if (p->out_of_range == OUT_OF_RANGE_refuse) atomic_min(AS(int, AT(fault)), position);
      offset = -1;
      break;
    }
    offset += (int)index * p->strides[k];
  }
  AS(int, AT(offsets))[item] = offset;
}
#endif

#if KERNEL_note_fault
/// Puts the refused index into the fault's second long, since the indices may not last the run.
kernel void note_fault(TENSOR(fault), TENSOR(indices), constant struct Locate* p) {
  TAKE_ITEM(1);
  const int position = *AS(int, AT(fault));
  if (position != INT_MAX) AS(long, AT(fault))[1] = load_integer(AT(indices), p->type, position);
}
#endif

#if KERNEL_gather
/// The result is [line][pick][width]. A batch of lines shares its picks.
kernel void gather(TENSOR(y), TENSOR(x), TENSOR(offsets), constant struct Gather* p) {
  TAKE_ITEM(p->items);
  const int row = item / p->width;
  const int line = row / p->picks;
  const int offset = AS(int, AT(offsets))[line / p->lines_per_batch * p->picks + row % p->picks];
  if (offset < 0) {
    store_integer(AT(y), p->result_type, item, 0);
  } else {
    copy_element(AT(y), p->result_type, item, AT(x), p->type,
                 line * p->line_stride + offset + item % p->width);
  }
}
#endif

#if KERNEL_scatter
#define COMBINED(a, b, is_nan)                                                   \
  (p->combine == COMBINE_add                                         ? (a) + (b) \
   : p->combine == COMBINE_subtract                                  ? (a) - (b) \
   : p->combine == COMBINE_multiply                                  ? (a) * (b) \
   : (is_nan) || (p->combine == COMBINE_max ? (b) > (a) : (b) < (a)) ? (b)       \
                                                                     : (a))

INLINE void update(global uchar* y, int j, global uchar* x, int i, constant struct Scatter* p) {
  if (p->combine == COMBINE_update) {
    copy_element(y, p->result_type, j, x, p->type, i);
#if HAS_DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
  } else if (p->type == TYPE_float64) {
    const double a = AS(double, y)[j];
    const double b = AS(double, x)[i];
    AS(double, y)[j] = COMBINED(a, b, isnan(b));
#endif
  } else if (is_float_type(p->type)) {
    const float a = load_float(y, p->result_type, j);
    const float b = load_float(x, p->type, i);
    store_float(y, p->result_type, j, COMBINED(a, b, isnan(b)));
  } else {
    // As unsigned numbers they wrap, and with the sign flipped they keep their order.
    const bool orders = p->combine == COMBINE_max || p->combine == COMBINE_min;
    const ulong flip = orders && p->type != TYPE_uint64 ? 1UL << 63 : 0;
    const ulong a = load_integer(y, p->type, j) ^ flip;
    const ulong b = load_integer(x, p->type, i) ^ flip;
    store_integer(y, p->type, j, COMBINED(a, b, false) ^ flip);
  }
}

/// One item makes all the updates of an element, in their order.
kernel void scatter(TENSOR(y), TENSOR(updates), TENSOR(offsets), constant struct Scatter* p) {
  TAKE_ITEM(p->items);
  const int place = item % p->inner;
  const uint part = item / p->inner % p->parts;
  const int first = item / p->inner / p->parts * p->steps * p->inner + place;
  const int offsets_per_step = p->inner / p->width;
  global int* offsets = AS(int, AT(offsets)) + first / p->width;
  for (int step = 0; step < p->steps; ++step) {
    const int offset = offsets[step * offsets_per_step];
    // A multiplicative hash, so that offsets with any stride are spread over the parts.
    if (offset < 0 || mul_hi((uint)offset * 0x9e3779b9u, (uint)p->parts) != part) continue;
    update(AT(y), offset + place % p->width, AT(updates), first + step * p->inner, p);
  }
}
#endif
