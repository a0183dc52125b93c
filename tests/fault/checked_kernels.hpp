// Kernels for the memory checks. CI assembles their checked code, and a GPU runs it.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

namespace ks::test {

struct CheckedKernel {
  const char* name;
  const char* statement;
  const char* problem = nullptr;  // what the error says; null for a good kernel
  const char* helpers = "";
  bool to_surface = false;

  static constexpr int line = 7;  // of the statement

  /// A good statement leaves `v` at 7.
  [[nodiscard]] std::string source() const {
    return fmt::format(R"({}
__device__ int table[4] = {{7, 7, 7, 7}}; __constant__ int seven[2] = {{7, 7}};
__global__ void paint({} out, int w, int h, int frame) {{
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= w || y >= h) return;
  int v = 7;
  {}
  {};
}})",
                       helpers, to_surface ? "cudaSurfaceObject_t" : "uchar4*", statement,
                       to_surface ? "surf2Dwrite(make_uchar4(x, y, v, 255), out, x * 4, y)"
                                  : "out[y * w + x] = make_uchar4(x, y, v, 255)");
  }
};

inline constexpr const char* reads_anywhere =
    "__noinline__ __device__ int at(const int* p, int i) { return p[i]; }";

inline const std::vector<CheckedKernel> good_kernels{
    {"variables", "v = table[x % 4] + seven[y % 2] - table[3];"},
    {"shared",
     "__shared__ int s[1024]; s[threadIdx.x] = 7; __syncwarp(); v = s[threadIdx.x & ~1];"},
    {"dynamic_shared", "extern __shared__ int d[]; d[threadIdx.x] = 7; __syncwarp(); v = *d;"},
    {"local", "int a[40]; for (int i = 0; i < w % 64; ++i) a[i] = 7; v = a[x % 32];"},
    {"generic",
     "__shared__ int s[2]; s[0] = s[1] = 7; int a[2] = {7, 7}; "
     "v = (at(s, x % 2) + at(a, x % 2) + at(table, x % 4) + at(seven, x % 2)) / 4;",
     nullptr, reads_anywhere},
    {"atomics", "__shared__ unsigned n; atomicAdd(&n, 1); v = atomicMax(table + x % 4, 7);"},
    {"trigonometry", "v = sinf(1e9f * x) <= 1 && cos(1e19 * y) <= 1 ? 7 : 0;"},
    {"heap_and_virtual_calls",
     "if (x + y == 0) { Shape* s = w > 0 ? new Seven : new Shape; v = s->sides(); delete s; }",
     nullptr,
     "struct Shape { __device__ virtual ~Shape() {} __device__ virtual int sides() { return 0; } };"
     " struct Seven : Shape { int n = 7; __device__ int sides() override { return n; } };"},
    {"more_than_the_default_heap", "if (x + y == 0) v = (size_t)malloc(5 << 20) > 1 ? 7 : 0;"},
    {"recursion", "v = down(x % 8);", nullptr,
     "__device__ int down(int n) { volatile int a[2] = {n, 7}; return n ? down(n - 1) + a[0] - n "
     ": a[1]; }"},
    {"printf_and_assert", R"(assert(x < w); if (x + y == 0) printf("{ld.x; //%s\n", "once");)"},
    {"inline_ptx",
     R"(asm volatile("{ .reg .pred p; setp.lt.s32 p, %2, 0; @p ld.u32 %0, [%1+-4096]; "
        "@!p ld.u32 %0, [%1]; }" : "=r"(v) : "l"(table), "r"(x));)"},
    {"inline_ptx_by_hand",
     R"(__shared__ int s; s = 7; asm volatile("{ .reg .u64 a; .reg .pred p; /* a; { */ "
        "cvta.to.shared.u64 a, %1; setp.lt.s32 p, %2, 0; // b; }\n"
        "L:@ !p ld.shared.u32 %0,[a]; }" : "=r"(v) : "l"(&s), "r"(x) : "memory");)"},
    {"widened_load", "v = three[0] + three[1] + three[2];", nullptr,
     "__device__ __align__(16) int three[3] = {1, 2, 4};"},
    {"atomic_on_a_word_around_a_byte",
     "v = atomicCAS((unsigned*)((size_t)(odd + 1 + x % 2) & ~3ULL), 0, 0) & 255;", nullptr,
     "__device__ __align__(4) char odd[3] = {7, 1, 1};"},
    {"dropped_surface_write",
     "surf2Dwrite(make_uchar4(0, 0, 0, 0), out, 4 * x, y + 9999, cudaBoundaryModeZero);", nullptr,
     "", true}};

/// Even unchecked, the first does no harm.
inline const std::vector<CheckedKernel> bad_kernels{
    {"beside_a_variable", "v = table[4 + x % 2];", "a read outside its memory"},
    {"null", "*(volatile int*)(size_t)(x / 999) = 1;", "writes 4 bytes at 0x0"},
    {"far_beyond_the_frame", "out[(1LL << 34) + x].x = 1;", "a write outside its memory"},
    {"atomic", "atomicAdd(table - 99999 * w, 1);", "a write outside its memory"},
    {"misaligned", "v = *(volatile int*)((char*)table + 1 + x % 2);", "a misaligned read"},
    {"shared", "__shared__ int s[8]; s[x - 9999] = 1; __syncwarp(); v = s[y % 8];",
     "a write outside its shared memory"},
    {"local", "int a[40]; for (int i = 0; i < w % 64; ++i) a[i] = i; v = a[x * 9999];",
     "a read outside its local arrays"},
    {"surface_x_in_pixels", "surf2Dwrite(make_uchar4(1, 2, 3, 4), out, x, y);", "x * 4", "", true},
    {"below_the_surface", "v = surf2Dread<int>(out, 4 * x, y + 9999);", "outside the surface", "",
     true},
    {"no_such_surface", "surf2Dwrite(1, out + w, 4 * x, y);", "does not exist", "", true}};

}  // namespace ks::test
