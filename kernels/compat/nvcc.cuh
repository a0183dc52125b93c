// nvcc reads this before a user's file, which then finds the same names as it does under NVRTC.
#pragma once

#include <assert.h>
#include <float.h>
#include <stdint.h>
#include <stdio.h>

#include <algorithm>
#include <cstdint>
