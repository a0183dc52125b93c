#pragma once

#include <span>
#include <string>
#include <vector>

#include "bench/report.hpp"

namespace ks {

enum class Verdict { faster, same, slower };
const char* to_string(Verdict verdict);

/// How the time `after` stands to `before`. They are the same within twice their summed noise,
/// and always within 2%, which separate runs differ by even when each is quiet.
Verdict judge(double before_us, double before_noise, double after_us, double after_noise);

/// Runs of results that differ only in their path.
std::vector<std::span<const BenchResult>> group_by_frame(std::span<const BenchResult> results);

/// Which path to use, in plain words, for one such group.
std::string recommend(std::span<const BenchResult> results);

struct CaseChange {
  std::string name;
  double before_us = 0;
  double after_us = 0;
  Verdict verdict = Verdict::same;
  double margin_percent = 0;  // a change within it counts as the same
  bool verified = true;       // in the later report

  [[nodiscard]] double percent() const { return (after_us / before_us - 1) * 100; }
};

struct ReportChange {
  std::vector<CaseChange> cases;
  int missing = 0;                    // cases of the earlier report that the later one lacks
  std::vector<std::string> warnings;  // the machines differ, or a case is in one report alone
};

ReportChange compare_reports(const BenchReport& before, const BenchReport& after);

}  // namespace ks
