#include <gmock/gmock.h>

#include <fmt/format.h>

#include "profile/ncu_figures.hpp"

namespace ks::test {
namespace {

using testing::HasSubstr;

constexpr const char* header =
    "==PROF== Connected\n"
    R"("ID","Kernel Name","Grid Size","Metric Name","Metric Value","Rule Description",)"
    R"("Estimated Speedup Type","Estimated Speedup")"
    "\n";

std::string duration(int id, const char* kernel, const char* nanoseconds) {
  return fmt::format("\"{}\",\"{}\",\"(1, 1, 1)\",\"gpu__time_duration.sum\",\"{}\",\n", id, kernel,
                     nanoseconds);
}

std::string rule(const char* text, const char* kind, const char* speedup) {
  return fmt::format("\"0\",\"k\",\"(1, 1, 1)\",\"\",\"\",\"{}\",\"{}\",\"{}\"\n", text, kind,
                     speedup);
}

TEST(NcuFigures, GiveEachKernelsMedianLaunch) {
  const auto kernels =
      parse_ncu_csv(header + duration(0, "rows", "9,000") + duration(1, "columns", "500") +
                    duration(2, "rows", "1,000") + duration(3, "rows", "2,500.0"));
  ASSERT_EQ(kernels.size(), 2U);
  EXPECT_EQ(kernels[0].kernel, "rows");
  EXPECT_EQ(kernels[0].launches, 3);
  EXPECT_EQ(kernels[0].duration_us, 2.5);
  EXPECT_EQ(kernels[1].duration_us, 0.5);
}

TEST(NcuFigures, AreNeverMadeUp) {
  for (const char* value : {"n/a", "nan", "", "12 x"}) {
    const NcuFigures figures = parse_ncu_csv(header + duration(0, "k", value)).at(0);
    EXPECT_EQ(headlines(figures).at(0).value, "n/a");
    EXPECT_THAT(limiter(figures), HasSubstr("not known"));
  }
  const std::string whole = header + duration(0, "k", "123456");
  EXPECT_TRUE(parse_ncu_csv(whole.substr(0, whole.size() - 6)).empty());
  EXPECT_TRUE(parse_ncu_csv(duration(0, "k", "1")).empty());
}

TEST(NcuFigures, QuoteTheRuleThatPromisesMostOfTheKernelsTime) {
  const auto kernels = parse_ncu_csv(header + rule("Small.", "global", "5") +
                                     rule(R"(Try ""wide"", aligned.)", "global", "40.2") +
                                     rule("One unit.", "local", "90"));
  EXPECT_THAT(kernels.at(0).advice, testing::StartsWith(R"(Try "wide", aligned.)"));
}

TEST(NcuFigures, NameTheLimit) {
  const auto limit = [](double memory, double compute, double waves) {
    return limiter({.memory_percent = memory, .compute_percent = compute, .waves = waves});
  };
  EXPECT_THAT(limit(85, 20, 9), HasSubstr("by memory:"));
  EXPECT_THAT(limit(20, 85, 9), HasSubstr("by compute:"));
  EXPECT_THAT(limit(72, 68, 9), HasSubstr("alike"));
  EXPECT_THAT(limit(40, 30, 9), HasSubstr("by latency"));
  EXPECT_THAT(limit(4, 3, 0.2), HasSubstr("does not fill"));
}

}  // namespace
}  // namespace ks::test
