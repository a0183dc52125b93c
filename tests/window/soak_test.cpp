#include <gmock/gmock.h>

#include <sstream>

#include "soak/findings.hpp"
#include "support/environment.hpp"
#include "window/driver.hpp"

namespace ks::test {
namespace {

using soak::Usage;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// The names of what grows, in 12 samples.
std::vector<std::string> growing(const std::function<Usage(int)>& sample) {
  std::vector<Usage> samples(12);
  for (int i = 0; i < 12; ++i) samples[i] = sample(i);
  std::vector<std::string> names;
  for (const soak::Trend& trend : soak::trends(samples, true)) {
    if (!trend.flat()) names.emplace_back(trend.name);
  }
  return names;
}

TEST(Soak, ALeakIsToldFromWarmUpAndFromASpike) {
  EXPECT_THAT(growing([](int i) { return Usage{.host_mb = 100.0 * std::min(i, 4)}; }), IsEmpty());
  EXPECT_THAT(growing([](int i) { return Usage{.threads = i == 11 ? 9.0 : 5}; }), IsEmpty());
  EXPECT_THAT(growing([](int i) { return Usage{.host_mb = 5.0 * i}; }),
              ElementsAre("host memory, MB"));
  EXPECT_THAT(
      growing([](int i) { return Usage{.descriptors = i < 7 ? 8.0 : 9, .gpu_mb = 50.0 * i}; }),
      ElementsAre("file descriptors", "GPU memory, MB"));
  EXPECT_THAT(soak::trends(std::vector<Usage>(8), true), IsEmpty()) << "too few to judge";
}

TEST(Soak, ASanitizersRecordsAreNotTheProgramsMemory) {
  const auto with_library = [](const std::string& name) {
    std::istringstream smaps("1-2 r-xp 0 8:1 7 /lib/" + name +
                             "\nRss: 1000 kB\nVmFlags: rd ex\n"
                             "3-4 rw-p 0 0:0 0\nRss: 4000 kB\nVmFlags: rd wr nr dd\n");
    return soak::resident_memory(smaps).host_mb;
  };
  EXPECT_DOUBLE_EQ(with_library("libc.so.6"), 5.12);
  EXPECT_DOUBLE_EQ(with_library("libtsan.so.2"), 1.024);
}

TEST(Soak, TheDriversMappingsAreJudgedApart) {
  std::istringstream smaps(
      "1-2 rw-s 0 0:6 7 /dev/nvidiactl\nRss: 1000 kB\nVmFlags: rd wr\n"
      "3-4 rw-p 0 0:0 0 [heap]\nRss: 4000 kB\nVmFlags: rd wr\n"
      "5-6 rw-s 0 0:1 9 /memfd:gl\nRss: 2000 kB\nVmFlags: rd wr sh\n");
  const Usage usage = soak::resident_memory(smaps);
  EXPECT_DOUBLE_EQ(usage.host_mb, 4.096);
  EXPECT_DOUBLE_EQ(usage.driver_mb, 3.072);
  EXPECT_THAT(growing([](int i) { return Usage{.driver_mb = i < 8 ? 110.0 : 390}; }), IsEmpty());
  EXPECT_THAT(growing([](int i) { return Usage{.gpu_mb = i < 10 ? 1377.0 : 1465}; }), IsEmpty());
  EXPECT_THAT(growing([](int i) { return Usage{.driver_mb = 100.0 * i}; }),
              ElementsAre("the driver's mappings, MB"));
}

TEST(Soak, OnlyItsOwnMistakesMayBeReported) {
  EXPECT_THAT(soak::complaints_in("kernelscope: warning: kernels run on the CPU, not CUDA\n"
                                  "kernelscope: error: a.cu:4: deliberate_mistake is undefined\n"
                                  "kernelscope: error: out of memory\n"
                                  "kernelscope: warning: starting the window again\n"
                                  "kernelscope: Reloaded soak\n"
                                  "view.cpp:3: runtime error: overflow\n"),
              ElementsAre(HasSubstr("memory"), HasSubstr("again"), HasSubstr("overflow")));
}

TEST(Soak, AShortRunPasses) {
  if (const auto program = WindowDriver::missing_program()) GTEST_SKIP() << "needs " << *program;
  for (std::vector<std::string> command :
       {std::vector<std::string>{"2"}, {"watch", "1"}, {"serve", "1"}}) {
    command.insert(command.begin(), built_program("kernelscope_soak"));
    const ProcessResult result = run_process(command);
    EXPECT_EQ(result.exit_code, 0) << result.out << result.err;
    EXPECT_THAT(result.out, HasSubstr("moves: "));
  }
}

}  // namespace
}  // namespace ks::test
