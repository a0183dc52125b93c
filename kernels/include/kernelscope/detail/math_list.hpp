// The functions of <math.h> that take one or two numbers, and have a float form ending in f.
#pragma once

// clang-format off
#define KS_MATH_OF_1(each)                                                                     \
  each(sin) each(cos) each(tan) each(asin) each(acos) each(atan) each(sinh) each(cosh)         \
  each(tanh) each(asinh) each(acosh) each(atanh) each(exp) each(exp2) each(expm1) each(log)    \
  each(log2) each(log10) each(log1p) each(sqrt) each(cbrt) each(fabs) each(floor) each(ceil)   \
  each(round) each(trunc) each(rint) each(nearbyint) each(erf) each(erfc) each(tgamma)

#define KS_MATH_OF_2(each)                                                                     \
  each(atan2) each(pow) each(hypot) each(fmod) each(remainder) each(fmin) each(fmax)           \
  each(fdim) each(copysign) each(nextafter)
// clang-format on
