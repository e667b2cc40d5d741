#pragma once

// Functions built from + - * / alone, so that they give the same bits on every machine, which
// libm's do not. Each is within 4 units in the last place, and NaN gives NaN.

namespace junco::math {

double exp(double x);
/// exp(x) - 1, accurate near zero too.
double expm1(double x);
double tanh(double x);
/// 1 / (1 + exp(-x))
double sigmoid(double x);
/// log(1 + exp(x))
double softplus(double x);
/// 1 - erf(x), within 32 units in the last place.
double erfc(double x);

}  // namespace junco::math
