#include "kernels/families/arrays.hpp"
#include "kernels/families/family.hpp"
#include "kernels/simd/functions.hpp"

namespace junco::kernels::JUNCO_ISA {
namespace {

void square_roots(const MapArgs& args) {
  transform<Vec<double>>(args, [](Vec<double> x) JUNCO_INLINE_LAMBDA { return square_root(x); });
}

template <class Function>
void map_floats(const MapArgs& args) {
  const auto alpha = splat<F32>(args.alpha);
  const auto beta = splat<F32>(args.beta);
  transform<F32>(args, [&](F32 x) JUNCO_INLINE_LAMBDA { return Function()(x, alpha, beta); });
}

template <class T>
void clamp_integers(const MapArgs& args) {
  const auto low = splat<Vec<T>>(static_cast<T>(args.bounds[0]));
  const auto high = splat<Vec<T>>(static_cast<T>(args.bounds[1]));
  transform<Vec<T>>(args, [&](Vec<T> x) JUNCO_INLINE_LAMBDA { return clamp(x, low, high); });
}

void add_float_functions(Registry& registry) {
  const auto add = [&]<class Function>(const char* variant, Function) {
    add_kernel(registry, variant, DType::f32, map_floats<Function>);
  };
  add("clamp", [](F32 x, F32 low, F32 high) { return clamp(x, low, high); });
  add("leaky_relu", [](F32 x, F32 alpha, F32) { return prelu(x, alpha); });
  add("sigmoid", [](F32 x, F32, F32) { return full_sigmoid(x); });
  add("tanh", [](F32 x, F32, F32) { return tanh(x); });
  add("hard_swish", [](F32 x, F32, F32) { return hard_swish(x); });
  add("scaled_tanh", [](F32 x, F32 alpha, F32 beta) { return alpha * tanh(beta * x); });
  add("softplus", [](F32 x, F32, F32) { return softplus(x); });
  add("elu", [](F32 x, F32 alpha, F32) { return elu(x, alpha); });
  add("swish", [](F32 x, F32 alpha, F32) { return swish(x, alpha); });
  add("gelu", [](F32 x, F32, F32) { return gelu(x); });
  add("linear", [](F32 x, F32 alpha, F32 beta) { return mul_add(alpha, x, beta); });
  add("abs", [](F32 x, F32, F32) { return magnitude_of(x); });
  add("square", [](F32 x, F32, F32) { return x * x; });
  add("sqrt", [](F32 x, F32, F32) { return square_root(x); });
  add("hard_sigmoid",
      [](F32 x, F32 alpha, F32 beta) { return clamp(mul_add(alpha, x, beta), 0.0F, 1.0F); });
  add("gelu_tanh", [](F32 x, F32, F32) { return gelu_tanh(x); });
  add("negate", [](F32 x, F32, F32) { return -x; });
  add("sign", [](F32 x, F32, F32) { return sign(x); });
  add("reciprocal", [](F32 x, F32, F32) { return 1.0F / x; });
  add("rsqrt", [](F32 x, F32, F32) { return 1.0F / square_root(x); });
  add("floor", [](F32 x, F32, F32) { return floor(x); });
  add("ceil", [](F32 x, F32, F32) { return -floor(-x); });
  add("round", [](F32 x, F32, F32) { return round(x); });
  add("exp", [](F32 x, F32, F32) { return exp(x); });
  add("log", [](F32 x, F32, F32) { return log(x); });
  add("erf", [](F32 x, F32, F32) { return erf(x); });
  add("sin", [](F32 x, F32, F32) { return sine<0>(x); });
  add("cos", [](F32 x, F32, F32) { return sine<1>(x); });
}

}  // namespace

void add_map(Registry& registry) {
  add_float_functions(registry);
  for_each_integer(
      [&]<class T>(T, DType dtype) { add_kernel(registry, "clamp", dtype, clamp_integers<T>); });
  add_kernel(registry, "sqrt", DType::f64, square_roots);
}

}  // namespace junco::kernels::JUNCO_ISA
