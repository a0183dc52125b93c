// The profile command, with scripts in the place of ncu and nsys.
#include "profile/nsight.hpp"

#include <gmock/gmock.h>

#include "gpu/cuda_device.hpp"
#include "support/mock_nsight.hpp"
#include "support/program.hpp"

namespace ks::test {
namespace {

using testing::HasSubstr;

class MockNsight : public testing::Test {
 protected:
  MockNsight() { sandbox.options.environment["PATH"] = sandbox / "bin"; }

  ProcessResult profile(const std::string& tool, const std::string& script,
                        std::vector<std::string> options = {"-o", "out"}) {
    write_script(sandbox / "bin" / tool, script);
    options.insert(options.begin(), {"profile", "--tool", tool});
    return sandbox.run(options);
  }

  [[nodiscard]] std::string arguments() const { return read_file(sandbox / "arguments", 1 << 20); }

  Sandbox sandbox;
};

TEST_F(MockNsight, NcuGetsTheSettingsAndGivesBackItsFigures) {
  const ProcessResult result = profile(
      "ncu", working_nsight(),
      {"--kernel", "ripple", "--size", "64x32", "--path", "pbo", "--frames", "3", "-o", "r"});
  ASSERT_EQ(result.exit_code, 0) << result.err;
  EXPECT_THAT(arguments(), HasSubstr("--clock-control\nnone\n--profile-from-start\noff\n"));
  EXPECT_THAT(arguments(), HasSubstr("--import-source\nyes\n"));
  EXPECT_THAT(arguments(),
              HasSubstr("profile-capture\n--kernel\nripple\n--path\npbo\n--size\n64x32\n"
                        "--warm-up\n20\n--frames\n3\n"));
  EXPECT_TRUE(std::filesystem::exists(sandbox / "r.ncu-rep"));
  for (const char* line : {"Duration +6.5 µs", "Memory +30% .* 34 GB/s", "Compute +77%",
                           "Occupancy +80% +100%", "Registers +26 ", "Limited by compute"}) {
    EXPECT_THAT(result.out, testing::ContainsRegex(line));
  }
}

TEST_F(MockNsight, NsysCapturesOnlyTheProfilerRange) {
  const ProcessResult result = profile("nsys", working_nsight(), {"-o", "t.nsys-rep"});
  ASSERT_EQ(result.exit_code, 0) << result.err;
  EXPECT_THAT(arguments(), testing::StartsWith("profile\n--trace=cuda,nvtx,opengl\n"));
  EXPECT_THAT(arguments(), HasSubstr("--capture-range=cudaProfilerApi\n"));
  EXPECT_TRUE(std::filesystem::exists(sandbox / "t.nsys-rep"));
}

TEST_F(MockNsight, ThePrintedLineRunsTheSameCommandAndNamesStayText) {
  const std::vector<std::string> options{"-o", "a b'; echo $(x) {}", "--input", "-it's.png"};
  std::vector<std::string> run{options[0], options[1], options[2] + "=" + options[3]};
  ASSERT_EQ(profile("ncu", working_nsight(), run).exit_code, 0);
  EXPECT_TRUE(std::filesystem::exists(sandbox / (options[1] + ".ncu-rep")));
  const std::string direct = arguments();
  std::filesystem::remove(sandbox / "arguments");

  run.emplace_back("--print");
  const ProcessResult printed = profile("ncu", working_nsight(), run);
  EXPECT_FALSE(std::filesystem::exists(sandbox / "arguments"));
  ASSERT_TRUE(run_process({"/bin/sh", "-c", printed.out}, sandbox.options).succeeded());
  EXPECT_EQ(arguments(), direct);
}

TEST_F(MockNsight, APercentSignIsNoMacro) {
  EXPECT_THAT(profile("nsys", "", {"-o", "50%p", "--print"}).out, HasSubstr("/50%%p.nsys-rep "));
}

TEST_F(MockNsight, EachFailureSaysWhatToDo) {
  const std::pair<const char*, const char*> failures[] = {
      {"echo '==ERROR== ERR_NVGPUCTRPERM - no permission'; exit 1",
       "NVreg_RestrictProfilingToAdminUsers=0"},
      {"echo '==WARNING== No kernels were profiled.'", "no kernel was launched"},
      {"echo 'kernelscope: error: my.cu:3: oops' >&2; echo '==ERROR== code 1'; exit 1",
       "error: my.cu:3: oops\n"},
      {"echo '==PROF== Connected'; echo '==ERROR== Odd'; exit 9", "failed with code 9: Odd; run"},
      {"ulimit -c 0; kill -SEGV $$", "failed with code 139"},
      {"", "wrote no report"}};
  write_file(sandbox / "out.ncu-rep", "an older report");
  for (const auto& [script, advice] : failures) {
    const ProcessResult result = profile("ncu", script);
    EXPECT_EQ(result.exit_code, 1);
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(result.err, HasSubstr(advice));
  }
  EXPECT_EQ(read_file(sandbox / "out.ncu-rep", 100), "an older report");
}

TEST_F(MockNsight, BadRequestsAreRefusedBeforeTheToolRuns) {
  EXPECT_THAT(profile("ncu", working_nsight(), {"-o", "absent/r"}).err, HasSubstr("cannot write"));
  EXPECT_EQ(profile("ncu", working_nsight(), {"--backend", "cpu"}).exit_code, 2);
  EXPECT_EQ(profile("ncu", working_nsight(), {"--frames", "0"}).exit_code, 2);
  EXPECT_THAT(profile("ncu", working_nsight(), {"-o", "."}).err, HasSubstr("is a folder"));
  EXPECT_EQ(profile("nvprof", working_nsight()).exit_code, 2);
  EXPECT_EQ(sandbox.run({"profile"}).exit_code, 2);
  EXPECT_FALSE(std::filesystem::exists(sandbox / "arguments"));
}

TEST_F(MockNsight, TheNewestVersionInAToolkitIsFound) {
  if (find_nsight("nsys")) GTEST_SKIP() << "a real nsys may come first";
  EXPECT_THAT(sandbox.run({"profile", "--tool", "nsys"}).err, HasSubstr("install Nsight Systems"));
  write_script(sandbox / "cuda/nsight-systems-2025.9/bin/nsys", "");
  const std::string newest = write_script(sandbox / "cuda/nsight-systems-2025.10/bin/nsys", "");
  sandbox.options.environment["CUDA_HOME"] = sandbox / "cuda";
  EXPECT_THAT(sandbox.run({"profile", "--tool", "nsys", "--print"}).out,
              testing::StartsWith(newest));
}

TEST_F(MockNsight, TheReportOpensInTheViewer) {
  write_script(sandbox / "bin/ncu-ui", R"(echo "$1" >part; /bin/mv part opened)");
  ASSERT_EQ(profile("ncu", working_nsight(), {"-o", "r", "--open"}).exit_code, 0);
  for (int i = 0; i < 2000 && !std::filesystem::exists(sandbox / "opened"); ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  EXPECT_THAT(read_file(sandbox / "opened", 4096), testing::EndsWith("/r.ncu-rep\n"));
}

TEST(ProfileCapture, RunsOnCudaAndNeverOnTheCpu) {
  const ProcessResult result = Sandbox().run({"profile-capture", "--size", "64x64"});
  if (why_no_cuda()) {
    EXPECT_THAT(result.err, HasSubstr("nothing to record"));
  }
  EXPECT_EQ(result.exit_code, why_no_cuda() ? 1 : 0) << result.err;
}

}  // namespace
}  // namespace ks::test
