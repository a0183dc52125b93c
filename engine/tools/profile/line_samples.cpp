#include "profile/line_samples.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/log.hpp"
#include "core/text.hpp"
#include "profile/nsight.hpp"

namespace ks {
namespace {

constexpr std::string_view stall_prefix = "stall_";
constexpr std::size_t address_column = 2;

/// Quotes within a cell are left alone, so code that holds `","` gives a cell too many.
std::vector<std::string_view> quoted_cells(std::string_view row) {
  constexpr std::string_view between = "\",\"";
  std::vector<std::string_view> cells;
  if (row.size() < 2 || row.front() != '"' || row.back() != '"') return cells;
  row = row.substr(1, row.size() - 2);
  for (std::size_t end = row.find(between); end != std::string_view::npos;
       end = row.find(between)) {
    cells.push_back(row.substr(0, end));
    row.remove_prefix(end + between.size());
  }
  cells.push_back(row);
  return cells;
}

struct SampleCounts {
  std::uint64_t all = 0;
  std::map<std::string_view, std::uint64_t> by_stall;
};

/// What has been printed of one launch.
struct Listed {
  std::set<std::pair<std::filesystem::path, std::string_view>> parts;  // a file and a function
  std::map<std::string_view, std::set<CodeLine>> lines_at;  // by an instruction's address
};

/// Cells are matched with columns from the right, since the code comes before the figures.
void add_counts(std::span<const std::string_view> columns, std::span<const std::string_view> cells,
                SampleCounts& counts) {
  cells = cells.last(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    std::string digits(cells[i]);
    std::erase(digits, ',');
    const std::uint64_t count = read_exactly<std::uint64_t>(digits).value_or(0);
    const std::string_view name = columns[i];
    if (name == "# Samples") counts.all += count;
    // A warp that is "selected" is issuing, and the names with brackets count a part again.
    if (count > 0 && name.starts_with(stall_prefix) && name != "stall_selected" &&
        !contains(name, "(")) {
      counts.by_stall[name.substr(stall_prefix.size())] += count;
    }
  }
}

}  // namespace

/// Under each line stand its instructions. One that was inlined stands under several lines, and can
/// stand twice under one, so the lines' own sums count it more than once.
std::vector<LineSamples> parse_ncu_source(std::string_view text) {
  std::map<CodeLine, SampleCounts> counts;
  SampleCounts whole;
  std::vector<std::string_view> columns;
  CodeLine line;
  Listed listed;
  for (const std::string_view row : split(text, '\n')) {
    std::vector<std::string_view> cells = quoted_cells(trim(row));
    if (cells.size() < 2) continue;
    if (cells[0] == "File Path" || cells[0] == "File Name") {
      line.file = std::filesystem::path(cells[1]).lexically_normal();
    } else if (cells[0] == "Function Name") {
      if (listed.parts.contains({line.file, cells[1]})) listed = {};  // its next launch
      listed.parts.emplace(line.file, cells[1]);
    } else if (cells[0] == "Line No") {
      columns = std::move(cells);
    } else if (const auto number = read_exactly<int>(cells[0])) {
      line.line = *number;
    } else if (cells[0].empty() && cells.size() >= std::max(columns.size(), address_column + 1)) {
      std::set<CodeLine>& places = listed.lines_at[cells[address_column]];
      if (places.empty()) add_counts(columns, cells, whole);
      if (places.insert(line).second) add_counts(columns, cells, counts[line]);
    }
  }
  const auto total = static_cast<double>(whole.all);
  std::vector<LineSamples> lines;
  for (const auto& [where, count] : counts) {
    if (count.all == 0) continue;
    const auto most =
        std::ranges::max_element(count.by_stall, {}, [](const auto& each) { return each.second; });
    lines.push_back({where, count.all, static_cast<double>(count.all) / total,
                     most != count.by_stall.end() ? std::string(most->first) : ""});
  }
  return lines;
}

std::vector<LineSamples> read_line_samples(const NsightJob& job, const std::stop_token& cancel) {
  const ProcessResult result =
      run_process({job.command.front(), "--import", job.report, "--csv", "--page", "source",
                   "--print-source", "cuda,sass", "--print-units", "base"},
                  {.environment = {{"LC_ALL", "C"}}, .cancel = cancel});
  std::vector<LineSamples> lines = parse_ncu_source(result.out);
  if (lines.empty()) log(LogLevel::info, "ncu's report has no samples for lines of the source");
  return lines;
}

std::string_view stall_meaning(std::string_view stall) {
  static const std::map<std::string_view, std::string_view> meanings{
      {"barrier", "the other warps, at a barrier"},
      {"branch_resolving", "a branch's target"},
      {"dispatch", "the dispatcher"},
      {"drain", "its stores, before it exits"},
      {"imc", "a constant that was not in the cache"},
      {"lg", "room in the queue for global and local memory"},
      {"long_sb", "a load from global, local or texture memory"},
      {"math", "a busy arithmetic unit"},
      {"membar", "a memory fence"},
      {"mio", "room in the queue for shared memory and special functions"},
      {"no_inst", "its next instruction to be fetched"},
      {"not_selected", "its turn, while another warp issues"},
      {"short_sb", "shared memory, or a slow unit such as that for special functions"},
      {"tex", "room in the texture unit's queue"},
      {"wait", "the result of the instruction before"}};
  const auto found = meanings.find(stall);
  return found != meanings.end() ? found->second : "";
}

}  // namespace ks
