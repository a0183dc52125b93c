#include <gmock/gmock.h>

#include "bench/version_times.hpp"
#include "fault/fault.hpp"
#include "fault/find_line.hpp"

namespace ks {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Explanation, AMisalignedSurfaceWriteGetsItsFormatsFactor) {
  FlightRecord record{};
  record.kernel = "my.cu";
  record.cuda_status = cudaErrorMisalignedAddress;
  EXPECT_THAT(device_fault(record).advice, Not(HasSubstr("surface")));
  record.writes_surface = true;
  for (const auto& [format, factor] : {std::pair{Format::rgba8, "x * 4,"},
                                       {Format::rgba16f, "x * 8,"},
                                       {Format::rgba32f, "x * 16,"}}) {
    record.format = format;
    EXPECT_THAT(device_fault(record).advice, HasSubstr(factor));
  }
}

TEST(Explanation, APassIsBlamedOnlyWhereThatIsCertain) {
  FlightRecord record{};
  record.kernel = "heat.cu";
  record.passes = "seed, step";
  record.pass = "seed";
  record.stage = "kernel";
  record.cuda_status = cudaErrorIllegalAddress;
  EXPECT_THAT(device_fault(record).what, HasSubstr("kernel stage (one of seed, step)"));
  EXPECT_THAT(missed_deadline(record, 5).what, HasSubstr("kernel stage (seed)"));
  record.pass_runs_alone = true;
  EXPECT_THAT(device_fault(record).what, HasSubstr("'heat.cu' faulted in the kernel stage (seed)"));
}

TEST(Explanation, ADeviceAssertGivesItsLine) {
  EXPECT_EQ(read_assertion("/a b/my.cu:5: void paint(int): block: [0,0,0], thread: [1,0,0] "
                           "Assertion `x < 0` failed."),
            (Diagnostic{.file = "/a b/my.cu", .line = 5, .message = "assert(x < 0) failed"}));
  EXPECT_EQ(read_assertion("my.cu:5: static assertion failed."), std::nullopt);
}

TEST(Sanitizer, TheLineIsTheInnermostOfTheUsersOwn) {
  const std::vector<std::filesystem::path> files{"/k/my.cu", "/k/helper.h"};
  const std::string report =
      "========= COMPUTE-SANITIZER\n"
      "========= Invalid __global__ write of size 4 bytes\n"
      "=========     at store(int *)+0x70 in not_my.cu:40\n"
      "=========     by thread (0,0,0) in block (0,0,0)\n";
  EXPECT_EQ(read_sanitizer_report(report, files), std::nullopt);
  EXPECT_EQ(
      read_sanitizer_report(report + "=========         Device Frame: put()+0x10 in helper.h:7\n"
                                     "=========         Device Frame: paint()+0x20 in my.cu:12\n",
                            files),
      (Diagnostic{.file = "/k/helper.h",
                  .line = 7,
                  .message = "Invalid __global__ write of size 4 bytes"}));
}

TEST(VersionTimes, EachVersionIsJudgedOnItsOwnFrames) {
  VersionTimes times;
  std::vector<FrameTiming> frames;
  const auto run = [&](int count, double kernel_us) {
    for (int i = 0; i < count; ++i) {
      frames.push_back({frames.size(), 0, {{Stage::kernel, Lane::cuda, 0, kernel_us}}});
    }
    times.measure(frames, true);
    return times.verdict();
  };
  EXPECT_EQ(run(100, 50), std::nullopt);
  for (const auto& [kernel_us, verdict] :
       {std::pair{40.0, Verdict::faster}, {40.2, Verdict::same}, {60.0, Verdict::slower}}) {
    times.next_version();
    EXPECT_EQ(run(2, kernel_us), std::nullopt) << "too few frames to say";
    EXPECT_EQ(run(10, kernel_us), verdict);
  }
  times.start_over();
  EXPECT_EQ(run(10, 5), std::nullopt);
}

}  // namespace
}  // namespace ks
