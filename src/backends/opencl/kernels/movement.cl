// Kernels that put elements in other places.

#if KERNEL_move
#define MOVE_VECTOR(T) \
  store_vector(load_vector(0, AS(T, AT(a)) + run.at.y), 0, AS(T, AT(y)) + run.at.x)

kernel void move(TENSOR(y), TENSOR(a), constant struct Elementwise* p) {
  TAKE_ITEM(p->layout.items);
  const struct Run run = find_run(&p->layout, item, VECTOR);
  if (run.count == VECTOR && run.step.x == 1 && run.step.y == 1 && p->a.type == p->y.type) {
    switch (size_of(p->a.type)) {
      case 1: MOVE_VECTOR(uchar); break;
      case 2: MOVE_VECTOR(ushort); break;
      case 4: MOVE_VECTOR(uint); break;
      default: MOVE_VECTOR(ulong);
    }
    return;
  }
  for (int k = 0; k < run.count; ++k) {
    const int4 at = run.at + k * run.step;
    copy_element(AT(y), p->y.type, at.x, AT(a), p->a.type, at.y);
  }
}
#endif

#if KERNEL_remap
/// Each axis has a table of offsets in `x`, where -1 stands for the fill.
kernel void remap(TENSOR(y), TENSOR(x), TENSOR(fill), TENSOR(tables), constant struct Remap* p) {
  TAKE_ITEM(p->items);
  int from = 0;
  bool is_filled = false;
  for (int axis = p->rank - 1, rest = item; axis >= 0; --axis) {
    const int offset = AS(int, AT(tables))[p->starts[axis] + rest % p->extents[axis]];
    rest /= p->extents[axis];
    from += offset;
    is_filled |= offset < 0;
  }
  copy_element(AT(y), p->result_type, item, is_filled ? AT(fill) : AT(x),
               is_filled ? p->fill_type : p->type, is_filled ? 0 : from);
}
#endif

#if KERNEL_resample
INLINE Floats load_numbers(global uchar* x, int type, int i, int count) {
  return is_float_type(type) ? load_floats(x, type, i, 1, count)
                             : to_floats(load_ints(x, type, i, 1, count));
}

/// Interpolates along one axis. An output's taps are those from `starts[i]` to `starts[i + 1]`.
/// Without filters it has two, and the second one's weight is the fraction.
kernel void resample(TENSOR(y), TENSOR(x), TENSOR(starts), TENSOR(places), TENSOR(weights),
                     constant struct Resample* p) {
  TAKE_ITEM(p->items);
  const int runs = (p->inner + VECTOR - 1) / VECTOR;
  const int first = item % runs * VECTOR;
  const int count = p->inner - first;
  const int line = item / runs;
  const int output = line % p->output;
  const int base = line / p->output * p->input * p->inner + first;
  Floats sum = 0;
  const int start = AS(int, AT(starts))[output];
  for (int tap = start; tap < AS(int, AT(starts))[output + 1]; ++tap) {
    const Floats x =
        load_numbers(AT(x), p->type, base + AS(int, AT(places))[tap] * p->inner, count);
    const float weight = AS(float, AT(weights))[tap];
    sum = p->has_filters ? sum + x * weight : tap == start ? x : sum + (x - sum) * weight;
  }
  const int type = p->result_type;
  if (is_float_type(type)) {
    store_floats(AT(y), type, line * p->inner + first, count, sum);
  } else {
    store_ints(AT(y), type, line * p->inner + first, count,
               to_ints(clamped(rint(sum), lowest_of(type), highest_of(type))));
  }
}
#endif
