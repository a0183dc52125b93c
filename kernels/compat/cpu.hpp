// The C++ compiler reads this before a user's file. Parsing <cmath> would take longer than all the
// rest of a compile, so its functions are declared here, in a form that a later <cmath> agrees
// with.
#pragma once

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/types.h>

#include "math_constants.hpp"

#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))

#define KS_DECLARE_1(name)                 \
  extern "C" double name(double) noexcept; \
  extern "C" float name##f(float) noexcept;
#define KS_DECLARE_2(name)                         \
  extern "C" double name(double, double) noexcept; \
  extern "C" float name##f(float, float) noexcept;

#include <kernelscope/detail/math_list.hpp>

KS_MATH_OF_1(KS_DECLARE_1)
KS_MATH_OF_2(KS_DECLARE_2)

extern "C" {
int abs(int) noexcept;
double fma(double, double, double) noexcept;
float fmaf(float, float, float) noexcept;
float exp10f(float) noexcept;
float frexpf(float, int*) noexcept;
float ldexpf(float, int) noexcept;
float modff(float, float*) noexcept;
long lrintf(float) noexcept;
long lroundf(float) noexcept;
void sincosf(float, float*, float*) noexcept;
}

#define KS_MATH_IS_DECLARED
#include <kernelscope/detail/host.hpp>

#ifndef __noinline__
#define __noinline__
#endif
