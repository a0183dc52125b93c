#include "bench/verdicts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace ks {
namespace {

double frame_us(const BenchResult* result) {
  return result->figures.frame_us.median;
}

double margin(double noise, double other_noise) {
  return std::max(0.02, 2 * (noise + other_noise));
}

bool same_frame(const BenchResult& a, const BenchResult& b) {
  return a.kernel == b.kernel && a.format == b.format && a.size == b.size &&
         a.present == b.present && a.in_flight == b.in_flight;
}

/// A kernel file goes by its name, since two checkouts have it in different folders.
bool same_case(BenchResult a, const BenchResult& b) {
  using Path = std::filesystem::path;
  if (Path(a.kernel).filename() == Path(b.kernel).filename()) a.kernel = b.kernel;
  return same_frame(a, b) && a.path == b.path;
}

Verdict judge_frames(const BenchResult& before, const BenchResult& after) {
  return judge(frame_us(&before), before.figures.noise, frame_us(&after), after.figures.noise);
}

std::string in_words(const std::vector<std::string>& names) {
  if (names.size() == 1) return names.front();
  return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

/// More frames a second can come with a longer wait for each, which matters to interactive work.
std::string latency_advice(const BenchResult& best, std::span<const BenchResult* const> all) {
  const auto latency = [](const BenchResult* result) { return result->figures.latency_us.median; };
  const BenchResult& soonest = **std::ranges::min_element(all, {}, latency);
  if (latency(&best) > 1.1 * latency(&soonest)) {
    return fmt::format(" A lone frame arrives soonest with {}: {} against {}.", soonest.path,
                       format_time(latency(&soonest)), format_time(latency(&best)));
  }
  if (latency(&best) < 1.5 * frame_us(&best)) return "";
  return fmt::format(" That is throughput: a lone frame still takes {}.",
                     format_time(latency(&best)));
}

std::string case_name(const BenchResult& result) {
  return fmt::format("{} {}", describe_frame(result), result.path);
}

}  // namespace

const char* to_string(Verdict verdict) {
  if (verdict == Verdict::same) return "same";
  return verdict == Verdict::faster ? "faster" : "slower";
}

Verdict judge(double before_us, double before_noise, double after_us, double after_noise) {
  const double tie_us = margin(before_noise, after_noise) * std::min(before_us, after_us);
  if (std::abs(after_us - before_us) <= tie_us) return Verdict::same;
  return after_us < before_us ? Verdict::faster : Verdict::slower;
}

std::vector<std::span<const BenchResult>> group_by_frame(std::span<const BenchResult> results) {
  std::vector<std::span<const BenchResult>> groups;
  while (!results.empty()) {
    std::size_t count = 1;
    while (count < results.size() && same_frame(results[count], results.front())) ++count;
    groups.push_back(results.first(count));
    results = results.subspan(count);
  }
  return groups;
}

std::string recommend(std::span<const BenchResult> results) {
  std::vector<const BenchResult*> ranked;
  for (const BenchResult& result : results) {
    if (result.verified) ranked.push_back(&result);
  }
  if (ranked.empty()) return "No path delivered the kernel's pixels, so none can be recommended.";
  std::ranges::stable_sort(ranked, {}, frame_us);
  const BenchResult& best = *ranked.front();

  std::vector<std::string> tied;
  for (const BenchResult* result : ranked) {
    if (judge_frames(best, *result) == Verdict::same &&
        std::ranges::count(tied, result->path) == 0) {
      tied.push_back(result->path);
    }
  }
  const auto behind = std::ranges::find_if(ranked, [&](const BenchResult* result) {
    return judge_frames(best, *result) != Verdict::same;
  });
  std::string text =
      fmt::format("{} {} a frame",
                  tied.size() == 1 ? fmt::format("Use {}:", best.path) : in_words(tied) + " tie at",
                  format_time(frame_us(&best)));
  if (behind != ranked.end()) {
    text += fmt::format(", {:.2f}× as fast as {}", frame_us(*behind) / frame_us(&best),
                        (*behind)->path);
  }
  return text + "." + latency_advice(best, ranked);
}

ReportChange compare_reports(const BenchReport& before, const BenchReport& after) {
  ReportChange change;
  const auto check_same = [&](const char* what, const auto& first, const auto& second) {
    if (first == second) return;
    change.warnings.push_back(
        fmt::format("the machines differ: {} '{}' against '{}'", what, first, second));
  };
  check_same("back end", before.system.backend, after.system.backend);
  check_same("GPU", before.system.gpu, after.system.gpu);
  check_same("driver", before.system.driver, after.system.driver);
  check_same("OpenGL", before.system.gl_renderer, after.system.gl_renderer);
  check_same("core clock", before.system.max_core_mhz, after.system.max_core_mhz);
  check_same("CPU cores", before.system.cpu_cores, after.system.cpu_cores);
  if (!before.complete || !after.complete) {
    change.warnings.emplace_back("a report is from a run that did not finish every case");
  }

  std::vector<BenchResult> unmatched = after.results;
  for (const BenchResult& old : before.results) {
    const auto now = std::ranges::find_if(
        unmatched, [&](const BenchResult& result) { return same_case(old, result); });
    if (now == unmatched.end()) {
      change.warnings.push_back(case_name(old) + " is only in the first report");
      ++change.missing;
      continue;
    }
    if (old.options != now->options) {
      change.warnings.push_back(fmt::format("{} ran with '{}', and then with '{}'", case_name(old),
                                            old.options, now->options));
    }
    change.cases.push_back({case_name(old), frame_us(&old), frame_us(&*now),
                            judge_frames(old, *now),
                            100 * margin(old.figures.noise, now->figures.noise), now->verified});
    unmatched.erase(now);
  }
  for (const BenchResult& result : unmatched) {
    change.warnings.push_back(case_name(result) + " is only in the second report");
  }
  return change;
}

}  // namespace ks
