#include "fault/instrument.hpp"

#include <gmock/gmock.h>

#include "checked_kernels.hpp"
#include "compile/pixel_kernel.hpp"
#include "compile/ptx.hpp"
#include "compile/toolkit.hpp"
#include "os/process.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"
#include "support/kernel_folder.hpp"

namespace ks::test {
namespace {

using Space = AccessSite::Space;

class Instrument : public testing::Test {
 protected:
  /// Fails unless the toolkit assembles the result, as the driver will have to.
  Instrumented checked(const Compiled& compiled, const KernelSource& source, int architecture) {
    compiled.require_success();
    Instrumented code = instrument(compiled.ptx, source.files());
    const TemporaryFolder scratch;
    write_file(scratch / "checked.ptx", code.ptx);
    const ProcessResult result = run_process(
        {*find_toolkit_program("nvcc"), "-cubin", fmt::format("-arch=sm_{}", architecture),
         scratch / "checked.ptx", "-o", scratch / "checked.cubin"});
    EXPECT_TRUE(result.succeeded()) << result.err;
    return code;
  }

  Instrumented checked(const std::string& text, int architecture = 90) {
    const KernelSource source = load_source(folder.write("k.cu", text));
    return checked(compile_for_cuda({source, architecture}), source, architecture);
  }

  KernelFolder folder;
};

TEST_F(Instrument, EveryKindOfAccessAssemblesOnOldAndNewCards) {
  for (const int architecture : {75, 120}) {
    for (const CheckedKernel& kernel : good_kernels) {
      SCOPED_TRACE(kernel.name);
      EXPECT_FALSE(checked(kernel.source(), architecture).sites.empty());
    }
  }
}

TEST_F(Instrument, EachBadAccessHasACheckOnItsOwnLine) {
  for (const CheckedKernel& kernel : bad_kernels) {
    const std::vector<AccessSite> sites = checked(kernel.source()).sites;
    const auto site = std::ranges::find(sites, CheckedKernel::line, &AccessSite::line);
    ASSERT_NE(site, sites.end()) << kernel.name;
    EXPECT_EQ(site->file, folder / "k.cu");
    EXPECT_EQ(site->space == Space::surface, kernel.to_surface) << kernel.name;
  }
}

TEST_F(Instrument, ReadsTheWidthAndDirectionOfAnAccess) {
  const Instrumented code = checked(R"(__global__ void k(float4* a, const char* __restrict__ b,
    double* c, cudaSurfaceObject_t s) { const int i = threadIdx.x;
    const char n = b[i];
    a[i] = make_float4(n, 0, 0, 0);
    atomicAdd(c, 1.0);
    surf2Dwrite(make_ushort4(1, 2, 3, 4), s, i, i); })");
  std::vector<std::tuple<int, unsigned, bool>> found;
  found.reserve(code.sites.size());
  for (const AccessSite& site : code.sites) found.emplace_back(site.line, site.bytes, site.writes);
  EXPECT_THAT(found, testing::ElementsAre(std::tuple(3, 1U, false), std::tuple(4, 16U, true),
                                          std::tuple(5, 8U, true), std::tuple(6, 8U, true)));
}

TEST_F(Instrument, TellsAHeadersAccessesFromTheUsers) {
  const auto header = folder.write("é.h", "\n__device__ float peek(float* p) { return p[9]; }");
  const KernelSource source = load_source(folder.write("k.cu", R"(#include <kernelscope/kernel.cuh>
    #include "é.h"
    __device__ float4 shade(ks::Pixel p) { return p.input(p.x, 0) * peek((float*)(size_t)p.x); })"));
  std::vector<AccessSite> sites =
      checked(compile_pixel_kernel(source, 90).compiled, source, 90).sites;
  EXPECT_GT(std::erase_if(sites, [](const AccessSite& site) { return site.in_kernel_header; }), 5U);
  ASSERT_EQ(sites.size(), 1U);
  EXPECT_EQ(sites[0].file, header);
  EXPECT_EQ(sites[0].line, 2);
}

TEST_F(Instrument, TheExamplesThatNvccCompilesAreCheckedWhole) {
  for (const char* name : {"raytracer.cu", "heat.cu"}) {
    const KernelSource source = load_source(source_folder() / "examples/programs" / name);
    const Compiled compiled = compile_for_cuda({source, 90});
    std::size_t accesses = 0;
    for (const PtxFunction& function : read_ptx(compiled.ptx).functions) {
      accesses += std::ranges::count_if(function.instructions, [](const PtxInstruction& each) {
        return (each.opcode.starts_with("ld.") || each.opcode.starts_with("st.")) &&
               each.opcode.find(".param") == std::string::npos &&
               each.opcode.find(".const") == std::string::npos;
      });
    }
    EXPECT_EQ(checked(compiled, source, 90).sites.size(), accesses) << name;
  }
}

TEST_F(Instrument, RefusesWhatItCouldMisjudge) {
  EXPECT_THAT([&] { checked("__global__ void __cluster_dims__(2) k(int* p) { *p = 1; }"); },
              fails_with("clusters"));
  EXPECT_THAT(
      [&] { checked("__global__ void k(void** p) { *p = __nv_aligned_device_malloc(64, 64); }"); },
      fails_with("device runtime"));
}

}  // namespace
}  // namespace ks::test
