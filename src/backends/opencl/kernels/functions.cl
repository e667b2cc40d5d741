// The functions of UnaryKind on floats, as src/ops/activation.cpp defines them. Some are long, so
// most kernels have just the one that the macro FUNCTION chooses.

INLINE Floats sigmoid(Floats x) {
  const Floats decay = exp(-fabs(x));
  return (x < 0 ? decay : (Floats)1) / (1 + decay);
}

/// `x * gate`, where a closed gate stops an infinity too.
INLINE Floats gated(Floats x, Floats gate) { return gate == 0 ? copysign((Floats)0, x) : x * gate; }

INLINE Floats apply_kind(int kind, Floats x, constant struct Function* function) {
  const float alpha = function->alpha;
  const float beta = function->beta;
  switch (kind) {
    case UNARY_leaky_relu: return x < 0 ? alpha * x : x;
    case UNARY_sigmoid: return sigmoid(x);
    case UNARY_tanh: return tanh(x);
    case UNARY_hard_swish: return x >= 3 ? x : gated(x, clamped(x + 3, 0, 6)) * (1.0f / 6);
    case UNARY_scaled_tanh: return alpha * tanh(beta * x);
    case UNARY_softplus: return clamped(x, 0, INFINITY) + log1p(exp(-fabs(x)));
    case UNARY_elu: return x < 0 ? alpha * expm1(x) : x;
    case UNARY_swish: return gated(x, sigmoid(alpha * x));
    case UNARY_gelu: return gated(x, 0.5f + 0.5f * erf(x * M_SQRT1_2_F));
    case UNARY_linear: return alpha * x + beta;
    case UNARY_abs: return fabs(x);
    case UNARY_square: return x * x;
    case UNARY_sqrt: return sqrt(x);
    case UNARY_hard_sigmoid: return clamped(alpha * x + beta, 0, 1);
    case UNARY_gelu_tanh: return gated(x, sigmoid(1.5957691f * (x + 0.044715f * x * x * x)));
    case UNARY_negate: return -x;
    case UNARY_sign: return x > 0 ? (Floats)1 : x < 0 ? (Floats)-1 : x;
    case UNARY_reciprocal: return divide_each((Floats)1, x);
    case UNARY_rsqrt: return 1 / sqrt(x);
    case UNARY_floor: return floor(x);
    case UNARY_ceil: return ceil(x);
    case UNARY_round: return rint(x);
    case UNARY_exp: return exp(x);
    case UNARY_expm1: return expm1(x);
    case UNARY_log: return log(x);
    case UNARY_log1p: return log1p(x);
    case UNARY_erf: return erf(x);
#if !COMMON_FUNCTIONS_ONLY
    case UNARY_sin: return sin(x);
    case UNARY_cos: return cos(x);
    case UNARY_tan: return tan(x);
    case UNARY_asin: return asin(x);
    case UNARY_acos: return acos(x);
    case UNARY_atan: return atan(x);
    case UNARY_sinh: return sinh(x);
    case UNARY_cosh: return cosh(x);
    case UNARY_asinh: return asinh(x);
    case UNARY_acosh: return acosh(x);
    case UNARY_atanh: return atanh(x);
#endif
    default: return x;
  }
}

INLINE Floats apply_function(Floats x, constant struct Function* function) {
  return apply_kind(FUNCTION, x, function);
}
