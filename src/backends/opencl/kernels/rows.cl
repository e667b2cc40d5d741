// Kernels that scale each row by what they first find out about it.

#include "team.cl"

INLINE int start_of(constant struct Rows* p, int row) {
  return row / p->inner * p->length * p->inner + row % p->inner;
}

#if KERNEL_softmax
/// `factor` is beta, and `option` asks for the logarithm.
kernel void softmax(TENSOR(y), TENSOR(x), constant struct Rows* p) {
  TAKE_ROW(p->count);
  const int first = start_of(p, row);
  const float sign = p->factor < 0 ? -1 : 1;
  const float beta = fabs(p->factor);
#define X(k) (sign * load_float(AT(x), p->input.type, first + (k)*p->inner))
  float peak = -INFINITY;
  FOR_OWN(k, p->length) {
    const float x = X(k);
    peak = GREATER(peak, x);
  }
  JOIN_TEAM(float, peak, GREATER(a, b))
  float2 sum = 0;
  FOR_OWN(k, p->length) sum = add_carefully(sum, exp(beta * (X(k) - peak)));
  float total = sum.x;
  JOIN_TEAM(float, total, a + b)
  const float scale = p->option ? log(total) : 1 / total;
  FOR_OWN(k, p->length) {
    const float exponent = beta * (X(k) - peak);
    store_float(AT(y), p->result.type, first + k * p->inner,
                p->option ? exponent - scale : exp(exponent) * scale);
  }
}
#endif

#if KERNEL_quantized_softmax
/// `weights` has one for each distance from the peak.
kernel void quantized_softmax(TENSOR(y), TENSOR(x), TENSOR(weights), constant struct Rows* p) {
  TAKE_ROW(p->count);
  const int first = start_of(p, row);
  const int sign = p->factor < 0 ? -1 : 1;
#define X(k) (sign * (int)load_integer(AT(x), p->input.type, first + (k)*p->inner))
  int peak = INT_MIN;
  FOR_OWN(k, p->length) peak = max(peak, X(k));
  JOIN_TEAM(int, peak, max(a, b))
  long total = 0;
  FOR_OWN(k, p->length) total += AS(int, AT(weights))[peak - X(k)];
  JOIN_TEAM(long, total, a + b)
  const float multiplier = divide(1, (float)total * p->result.scale);
  FOR_OWN(k, p->length) {
    const float weight = AS(int, AT(weights))[peak - X(k)];
    store_integer(AT(y), p->result.type, first + k * p->inner,
                  round_step(weight * multiplier, &p->result));
  }
}
#endif

#if KERNEL_normalize_rows
/// `factor` is epsilon, and `option` asks for the mean to be taken off.
kernel void normalize_rows(TENSOR(y), TENSOR(x), TENSOR(scale), TENSOR(bias),
                           constant struct Normalization* p) {
  TAKE_ROW(p->rows.count);
  const int length = p->rows.length;
  const int first = row * length;
#define X(k) load_float(AT(x), p->rows.input.type, first + (k))
  // Distances from the first element stay exact where the elements are large and close.
  const float pivot = p->rows.option ? X(0) : 0;
  float2 sum = 0;
  FOR_OWN(k, p->rows.option ? length : 0) sum = add_carefully(sum, X(k) - pivot);
  float mean = sum.x;
  JOIN_TEAM(float, mean, a + b)
  mean = divide(mean, length);
  sum = 0;
  FOR_OWN(k, length) {
    const float distance = X(k) - pivot - mean;
    sum = add_carefully(sum, distance * distance);
  }
  float squares = sum.x;
  JOIN_TEAM(float, squares, a + b)
  const float factor = 1 / sqrt(squares / length + p->rows.factor);
  FOR_OWN(k, length) {
    const int4 at = find_run(&p->layout, first + k, 1).at;
    float y = (X(k) - pivot - mean) * factor;
    if (p->scale_type >= 0) y *= load_float(AT(scale), p->scale_type, at.y);
    if (p->bias_type >= 0) y += load_float(AT(bias), p->bias_type, at.z);
    store_float(AT(y), p->rows.result.type, first + k, y);
  }
}
#endif
