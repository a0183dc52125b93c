// Programs with CUDA's static runtime, on a card.
#include <future>

#include "gpu/cuda_device.hpp"
#include "watch/process/build.hpp"
#include "watch/session.hpp"
#include "watch/watched.hpp"

namespace ks::test {
namespace {

class WatchOnGpu : public testing::Test {
 protected:
  void SetUp() override {
    if (const auto why = why_no_cuda()) GTEST_SKIP() << "needs a GPU: " << *why;
  }

  /// The program shows that finding and no other, and its corrected twin shows none.
  void expect_finding(const char* mistake, const char* id, const char* words) {
    SCOPED_TRACE(mistake);
    const Words command{built_program("example_mistakes"), mistake};
    const Words corrected{command[0], mistake, "corrected"};
    auto alone = std::async([&] { return run_process(corrected); });
    auto twin = std::async([&] { return Watched(Sandbox(), corrected); });
    const Watched run(sandbox, command);
    const Watched right = twin.get();
    EXPECT_THAT(right.ids(), testing::IsEmpty()) << right.err;
    EXPECT_THAT(right.ids(true), testing::Not(testing::Contains(id)));
    EXPECT_EQ(right.report["notes"].dump(), "[]");
    EXPECT_EQ(right.out, alone.get().out);

    const auto& findings = run.report.at("findings");
    const auto found = std::find_if(findings.begin(), findings.end(),
                                    [&](const Json& one) { return one["id"] == id; });
    ASSERT_NE(found, findings.end()) << run.err;
    EXPECT_EQ(run.ids().size(), (*found)["severity"] == "advice" ? 0 : 1) << run.err;
    EXPECT_THAT(found->dump(), testing::HasSubstr(words));
    EXPECT_THAT((*found)["where"].get<std::string>(),
                testing::ContainsRegex("(mistakes.cu|screen.hpp):[0-9]+$"));
  }

  Sandbox sandbox;
};

TEST_F(WatchOnGpu, FindsEachMistakeAndNoneInItsTwin) {
  expect_finding("no-context", "no-context", "no current OpenGL context");
  expect_finding("used-while-mapped", "used-while-mapped", "glTexSubImage2D uses buffer 1");
  expect_finding("drawn-while-mapped", "used-while-mapped", "glBegin uses texture 1");
  expect_finding("used-while-unmapped", "used-while-unmapped", "the pointer to buffer 1");
  expect_finding("changed-while-registered", "changed-while-registered", "resizes buffer 1");
  expect_finding("wrong-stream", "wrong-stream", "The kernel paint");
  expect_finding("missing-surface-flag", "missing-surface-flag", "SurfaceLoadStore");
  expect_finding("format-mismatch", "format-mismatch", "stores 16 bytes");
  expect_finding("three-channels", "format-mismatch", "copies 3 bytes");
  expect_finding("float-copy", "format-mismatch", "copies 16 bytes");
  expect_finding("upload-mismatch", "upload-mismatch", "512000 bytes");
  expect_finding("row-length", "upload-mismatch", "GL_UNPACK_ROW_LENGTH, 256");
  expect_finding("failed-call", "failed-call", "The launch of paint");
  expect_finding("assert", "failed-call", "The kernel idle faulted");
  expect_finding("crash", "crash", "stack overflow");
  expect_finding("long-launch", "long-launch", "One launch of idle");
  expect_finding("teardown-order", "teardown-order", "buffer 1");
  expect_finding("register-every-frame", "register-every-frame", "s of it");
  expect_finding("host-round-trip", "host-round-trip", "which takes");
  expect_finding("device-sync", "device-sync", "The CPU waits");
  expect_finding("extra-upload", "extra-upload", "s on the GPU");
}

TEST_F(WatchOnGpu, StopsBadAccesses) {
  // The card would let the first pass. The others rely on the checks, so they need it to have
  // worked.
  expect_finding("bad-access", "bad-access", "writes 4 bytes");
  ASSERT_FALSE(HasFailure());
  expect_finding("null-pointer", "bad-access", "The pointer is null");
  ASSERT_FALSE(HasFailure());
  expect_finding("x-in-pixels", "bad-access", "x is in bytes, not pixels");
  expect_finding("off-by-one", "bad-access", "y = 128");
}

TEST_F(WatchOnGpu, ChecksEveryKindOfMemoryAndChangesNoResult) {
  const Words command{built_program("example_memory")};
  const Watched run(sandbox, command);
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_EQ(run.out, run_process(command).out);
  EXPECT_THAT(run.ids(true), testing::IsEmpty()) << run.err;
  EXPECT_EQ(run.report["notes"].dump(), "[]");
}

TEST_F(WatchOnGpu, WarnsOfAProgramThatHoldsOnlyPtx) {
  write_file(sandbox / "k.cu", "__global__ void k() {}\nint main() {\n  k<<<1, 1>>>();\n}\n");
  const Watched run(sandbox, {}, {"k.cu", "--cuda-flag=-arch=compute_75"});
  ASSERT_THAT(run.ids(), testing::ElementsAre("ptx-only")) << run.err;
  EXPECT_THAT(run.first("where"), testing::EndsWith("k.cu:3"));
  EXPECT_THAT(Watched(sandbox, {}, {"k.cu"}).ids(), testing::IsEmpty());
}

TEST_F(WatchOnGpu, ReplacesAKernelAndKeepsItsVariables) {
  // The program saves its own source, and runs until it sees the new code's value.
  write_file(sandbox / "step.h", "#define STEP 1\n");
  write_file(sandbox / "k.cu", R"(#include <cstdio>
#include <unistd.h>
#include "step.h"
static __constant__ int base;
__device__ int launches;
__global__ void step(int* out) { ++launches; *out = base + STEP; }
int main() {
  int* out; int value = 40, made = 0, counted = 0;
  cudaMalloc(&out, 4);
  cudaMemcpyToSymbol(base, &value, 4);
  for (int after = 0; after < 100 && made < 20000; after += value != 41, usleep(1000)) {
    if (++made == 100) { FILE* f = fopen("step.h", "w"); fputs("#define STEP 2\n", f); fclose(f); }
    step<<<1, 1>>>(out);
    cudaMemcpy(&value, out, 4, cudaMemcpyDeviceToHost);
  }
  cudaMemcpyFromSymbol(&counted, launches, 4);
  printf("%d %d", value, counted - made);
})");
  const Watched run(sandbox, {}, {"k.cu", "--frame-kernel", "step"});
  EXPECT_EQ(run.out, "42 0") << run.err;
  EXPECT_THAT(run.err, testing::ContainsRegex("step is (faster|slower|the same)"));
}

TEST_F(WatchOnGpu, TriesOtherBlocksAndLeavesNoTrace) {
  // `tiled` is right only in blocks of 64, and `any` adds, so a trial that lasted would show.
  write_file(sandbox / "k.cu", R"(#include <unistd.h>
__device__ int launches;
__global__ void any(int* p) { const int i = blockIdx.x * blockDim.x + threadIdx.x; ++p[i]; if (!i) ++launches; }
__global__ void tiled(int* p) { if (threadIdx.x < 64) p[blockIdx.x * 64 + threadIdx.x] = 7; }
int main(int, char** argv) {
  int *p, *q, made = 0, last = 0, counted = 0;
  cudaMalloc(&p, 4096); cudaMalloc(&q, 4096); cudaMemset(p, 0, 4096);
  for (; access(argv[1], F_OK) != 0; ++made, usleep(1000)) { any<<<16, 64>>>(p); tiled<<<16, 64>>>(q); }
  cudaMemcpy(&last, p + 1023, 4, cudaMemcpyDeviceToHost);
  cudaMemcpyFromSymbol(&counted, launches, 4);
  return last == made && counted == made ? 0 : 1;
})");
  const TemporaryFolder folder;
  watch::Session session(
      {{watch::build_program(load_source(sandbox / "k.cu"), {}, folder.path()), sandbox / "stop"}});
  const auto report_once = [&](const auto& holds) {
    for (int i = 0; i < 2000 && !holds(session.report()); ++i)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return session.report();
  };
  report_once([](const watch::Report& report) { return report.kernels.size() == 2; });
  for (const auto& [kernel, equal_shapes] : {std::pair{"any", 5}, {"tiled", 1}}) {
    session.tune(kernel);
    const watch::Tuning tuning =
        report_once([](const watch::Report& report) { return !report.tuning.waiting; }).tuning;
    EXPECT_EQ(tuning.trials.size(), 5) << kernel;
    EXPECT_EQ(std::ranges::count(tuning.trials, wire::TrialOutcome::equal, &wire::Tried::outcome),
              equal_shapes)
        << kernel;
  }
  write_file(sandbox / "stop", "");
  session.wait();
  EXPECT_EQ(session.report().exit_code, 0);
}

}  // namespace
}  // namespace ks::test
