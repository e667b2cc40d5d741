#pragma once

// Functions built from + - * / and sqrt alone, so that they give the same bits on every machine,
// which libm's do not. Each is within 4 units in the last place, and NaN gives NaN.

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
double erf(double x);
double log(double x);
/// log(1 + x), accurate near zero too.
double log1p(double x);
/// With the special cases of C's `pow`. Accurate enough to round to float32, and no more.
double pow(double x, double y);

double sinh(double x);
double cosh(double x);
double asinh(double x);
double acosh(double x);
double atanh(double x);

// These are within 8 units.
double sin(double x);
double cos(double x);
double tan(double x);
double asin(double x);
double acos(double x);
double atan(double x);
double atan2(double y, double x);

}  // namespace junco::math
