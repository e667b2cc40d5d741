// Attention as src/kernels/attention.hpp defines it, without storing the scores.
//
// A work-group of TEAM items takes VECTOR rows of one head, each in a lane of the vectors, and goes
// through the keys a tile at a time. Its members share out a tile's keys to get the weights, and
// then the result's columns to add up the values. Each takes RUN of either at once.
//
// The softmax is online: weights are relative to the highest score so far, the *peak*. If that
// rises from 2 to 5, all that has been added up is multiplied by exp(2 - 5).

#define TILE 64

#if TEAM > 1
#define WAIT_FOR_TEAM() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define WAIT_FOR_TEAM()
#endif

/// Where the member's `i`th key of a tile, or column, is.
#define OWN(i) ((i)*TEAM + member)

/// Gives every member the sum, or else the greatest, of all the members' `value`.
INLINE Floats join_team(local Floats* room, int member, Floats value, bool adds) {
#if TEAM > 1
  room[member] = value;
  WAIT_FOR_TEAM();
  local float* lanes = (local float*)room;
  for (int lane = member; lane < VECTOR; lane += TEAM) {
    float joined = lanes[lane];
    for (int other = 1; other < TEAM; ++other) {
      const float next = lanes[other * VECTOR + lane];
      joined = adds ? joined + next : GREATER(joined, next);
    }
    lanes[TEAM * VECTOR + lane] = joined;
  }
  WAIT_FOR_TEAM();
  value = room[TEAM];
#endif
  return value;
}

/// One head of an operand, from some row on.
struct Head {
  global uchar* first;
  int type;
  int row_stride;
  int column_stride;
};

INLINE struct Head find_head(global uchar* tensor, constant struct Matrices* matrices, int start,
                             int row) {
  const long bytes = (long)(start + row * matrices->row_stride) * size_of(matrices->type);
  const struct Head head = {tensor + bytes, matrices->type, matrices->row_stride,
                            matrices->column_stride};
  return head;
}

INLINE Floats load_column(struct Head head, int column, int rows) {
  return load_floats(head.first, head.type, column * head.column_stride, head.row_stride, rows);
}

/// Adds `factors[k] * matrix[k][column]`, for each `k` below `count`, to the sums of RUN columns.
/// They lie TEAM apart, and any beyond `last` repeat that.
INLINE void add_products(Floats* sums, local Floats* factors, int count, struct Head matrix,
                         int column, int last) {
  Floats own[RUN];
  int at[RUN];
  UNROLL for (int i = 0; i < RUN; ++i) {
    own[i] = 0;
    at[i] = min(column + i * TEAM, last) * matrix.column_stride;
  }
#define ADD_PRODUCTS(type)                                                           \
  for (int k = 0; k < count; ++k) {                                                  \
    UNROLL for (int i = 0; i < RUN; ++i) {                                           \
      const float x = load_float(matrix.first, type, k * matrix.row_stride + at[i]); \
      own[i] = multiply_add(factors[k], (Floats)x, own[i]);                          \
    }                                                                                \
  }
  if (matrix.type == TYPE_float32) {
    ADD_PRODUCTS(TYPE_float32)
  } else {
    ADD_PRODUCTS(TYPE_float16)
  }
  UNROLL for (int i = 0; i < RUN; ++i) sums[i] += own[i];
}

INLINE Floats masked(Floats scores, constant struct Mask* mask, struct Head head, int key,
                     int rows) {
  if (mask->adds) return scores + load_column(head, key, rows);
  const Ints flags =
      load_ints(head.first, TYPE_uint8, key * head.column_stride, head.row_stride, rows);
  return flags == mask->fills_where ? (Floats)mask->fill : scores;
}

/// A row whose peak is not finite has no weights. They count as 0 here, and the end sees to it.
INLINE Floats weight_of(Floats score, Floats peak, float beta) {
  const Floats weight = exp(beta * (score - peak));
  return isnan(weight) ? (Floats)0 : weight;
}

/// `starts` has a row for each head, with its offset in each of the tensors before it.
kernel void attend(TENSOR(y), TENSOR(query), TENSOR(key), TENSOR(value), TENSOR(mask_0),
                   TENSOR(mask_1), TENSOR(mask_2), TENSOR(starts), constant struct Attention* p) {
  local Floats queries[widest_head];
  local Floats weights[TILE];
  local Floats room[TEAM + 1];
  const int member = TEAM > 1 ? get_local_id(0) : 0;
  const int blocks = (p->rows + VECTOR - 1) / VECTOR;
  const int block = get_group_id(1);
  const int row = block % blocks * VECTOR;
  const int rows = min(p->rows - row, VECTOR);
  global int* starts = AS(int, AT(starts)) + (long)(block / blocks) * (4 + p->mask_count);

  const struct Head query = find_head(AT(query), &p->query, starts[1], row);
  for (int k = member; k < p->depth; k += TEAM) {
    queries[k] = load_column(query, k, rows) * p->key_scale;
  }
  WAIT_FOR_TEAM();

  Floats peak = -INFINITY;
  Floats total = 0;  // of this member's weights
  Floats sums[widest_head / TEAM];
  for (int i = 0; i < widest_head / TEAM; ++i) sums[i] = 0;
  const struct Head key = find_head(AT(key), &p->key, starts[2], 0);
  for (int first = 0; first < p->keys; first += TILE) {
    const int keys = min(p->keys - first, TILE);
    Floats scores[TILE / TEAM];
    for (int i = 0; i < TILE / TEAM; ++i) scores[i] = 0;
    for (int i = 0; i < TILE / TEAM && OWN(i) < keys; i += RUN) {
      add_products(scores + i, queries, p->depth, key, first + OWN(i), p->keys - 1);
    }
    for (int m = 0; m < p->mask_count; ++m) {
      global uchar* tensor = m == 0 ? AT(mask_0) : m == 1 ? AT(mask_1) : AT(mask_2);
      const struct Head head = find_head(tensor, &p->masks[m].matrices, starts[4 + m], row);
      for (int i = 0; i < TILE / TEAM && OWN(i) < keys; ++i) {
        scores[i] = masked(scores[i], &p->masks[m], head, first + OWN(i), rows);
      }
    }

    Floats highest = peak;
    for (int i = 0; i < TILE / TEAM && OWN(i) < keys; ++i) highest = GREATER(highest, scores[i]);
    highest = join_team(room, member, highest, false);
    const Floats decay = weight_of(peak, highest, p->beta);
    peak = highest;
    Floats added = 0;
    for (int i = 0; i < TILE / TEAM && OWN(i) < keys; ++i) {
      added += weights[OWN(i)] = weight_of(scores[i], peak, p->beta);
    }
    total = total * decay + added;
    WAIT_FOR_TEAM();

    const struct Head value = find_head(AT(value), &p->value, starts[3], first);
    for (int i = 0; i < widest_head / TEAM && OWN(i) < p->width; i += RUN) {
      UNROLL for (int j = 0; j < RUN; ++j) sums[i + j] *= decay;
      add_products(sums + i, weights, keys, value, OWN(i), p->width - 1);
    }
  }

  // Times 0, a sum is still NaN if a value was not finite, as with weights of 0.
  total = join_team(room, member, total, true);
  const Floats factor =
      isfinite(peak) ? p->value_scale / total : (Floats)(p->zeroes_nan_weights ? 0 : NAN);
  const struct Head y = find_head(AT(y), &p->result, starts[0], row);
  for (int i = 0; i < widest_head / TEAM && OWN(i) < p->width; ++i) {
    float lanes[VECTOR];
    store_vector(sums[i] * factor, 0, lanes);
    for (int k = 0; k < rows; ++k) {
      store_float(y.first, y.type, k * y.row_stride + OWN(i) * y.column_stride, lanes[k]);
    }
  }
}
