// A group of elementwise nodes on floats, as a list of instructions. All items follow the same
// list, so the branches are uniform. A bool is 0 or 1. The macro TENSORS is how many operands there
// are arguments for.

#define COMMON_FUNCTIONS_ONLY 1
#include "binary.cl"
#include "functions.cl"

#define EIGHT(X, high) \
  X(high##0) X(high##1) X(high##2) X(high##3) X(high##4) X(high##5) X(high##6) X(high##7)
// The numbers are octal.
#if TENSORS == 8
#define EACH_TENSOR(X) EIGHT(X, 0)
#else
#define EACH_TENSOR(X) EIGHT(X, 0) EIGHT(X, 01) EIGHT(X, 02) EIGHT(X, 03) X(040)
#endif
#define AS_ARGUMENT(i) TENSOR(x##i),
#define AS_CASE(i) \
  case i: tensor = AT(x##i); break;

INLINE Floats load_run(global uchar* tensor, constant struct Source* source, int8 place,
                       int count) {
  const int8 terms = place * vload8(0, source->strides);
  const int4 sums = terms.lo + terms.hi;
  const int at = sums.x + sums.y + sums.z + sums.w;
  const int step = source->strides[7];
  if (source->type != TYPE_bool) return load_floats(tensor, source->type, at, step, count);
  return to_floats(load_ints(tensor, TYPE_uint8, at, step, count));
}

INLINE Ints compare_each(int kind, Floats a, Floats b) {
  switch (kind) {
    case COMPARISON_equal: return a == b;
    case COMPARISON_not_equal: return a != b;
    case COMPARISON_less: return a < b;
    case COMPARISON_less_equal: return a <= b;
    case COMPARISON_greater: return a > b;
    default: return a >= b;
  }
}

INLINE Floats execute(constant struct Instruction* instruction, Floats a, Floats b, Floats c) {
  const int kind = instruction->kind;
  switch (instruction->operation) {
    case operation_unary: return apply_kind(kind, a, &instruction->function);
    case operation_binary: return combine(kind, a, b);
    case operation_multiply: return a * b * instruction->scale;
    case operation_compare: return select((Floats)0, (Floats)1, compare_each(kind, a, b));
    default: return a != 0 ? b : c;
  }
}

kernel void evaluate(TENSOR(y), EACH_TENSOR(AS_ARGUMENT) constant struct Group* p) {
  TAKE_ITEM(p->items);
  const int length = p->extents[7];
  const int runs = (length + VECTOR - 1) / VECTOR;
  const int line = item / runs;
  int indices[8] = {0, 0, 0, 0, 0, 0, 0, item % runs * VECTOR};
  int rest = line;
  UNROLL for (int axis = 6; axis >= 0; --axis) {
    if (p->extents[axis] == 1) continue;
    indices[axis] = rest % p->extents[axis];
    rest /= p->extents[axis];
  }
  const int8 place = vload8(0, indices);
  const int count = min(length - place.s7, VECTOR);

  // An array that is indexed at run time may lie in memory, so a plain chain does without it.
  Floats saved[most_instructions];
  Floats last = 0;
  for (int i = 0; i < p->count; ++i) {
    constant struct Instruction* instruction = &p->instructions[i];
    Floats a = 0, b = 0, c = 0;
    for (int k = instruction->source_count - 1; k >= 0; --k) {
      constant struct Source* source = &instruction->sources[k];
      c = b;
      b = a;
      if (source->from == from_tensor) {
        global uchar* tensor = 0;
        switch (source->index) { EACH_TENSOR(AS_CASE) }
        a = load_run(tensor, source, place, count);
      } else if (source->from == from_saved) {
        a = saved[source->index];
      } else {
        a = source->from == from_last ? last : (Floats)source->number;
      }
    }
    last = clamped(execute(instruction, a, b, c), instruction->low, instruction->high);
    if (instruction->is_saved) saved[i] = last;
  }

  const int at = line * length + place.s7;
  if (p->result_type == TYPE_bool) {
    store_ints(AT(y), TYPE_uint8, at, count, to_ints(last));
  } else {
    store_floats(AT(y), p->result_type, at, count, last);
  }
}
