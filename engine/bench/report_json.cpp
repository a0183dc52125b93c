#include <cmath>

#include "bench/report.hpp"
#include "core/error.hpp"
#include "os/files.hpp"
#include "render/json.hpp"

namespace ks {
namespace {

constexpr int schema = 1;
constexpr std::size_t max_report_bytes = 64 << 20;

template <typename S, typename Visit>
void for_each_system_field(S& system, Visit visit) {
  visit("backend", system.backend);
  visit("gpu", system.gpu);
  visit("driver", system.driver);
  visit("cuda", system.cuda);
  visit("gl_renderer", system.gl_renderer);
  visit("gl_version", system.gl_version);
  visit("max_core_mhz", system.max_core_mhz);
  visit("max_memory_mhz", system.max_memory_mhz);
  visit("cpu_cores", system.cpu_cores);
  visit("copy_gb_per_s", system.copy_gb_per_s);
  visit("vsync", system.vsync);
}

/// `needed` is for the fields without which a result cannot be compared.
template <typename R, typename Needed, typename Visit>
void for_each_result_field(R& result, Needed needed, Visit visit) {
  needed("kernel", result.kernel);
  visit("options", result.options);
  needed("path", result.path);
  needed("format", result.format);
  needed("width", result.size.width);
  needed("height", result.size.height);
  visit("present_width", result.present.width);
  visit("present_height", result.present.height);
  visit("in_flight", result.in_flight);
  visit("verified", result.verified);
  needed("frame_us", result.figures.frame_us);
  visit("latency_us", result.figures.latency_us);
  visit("loaded_latency_us", result.figures.loaded_latency_us);
  visit("cpu_us", result.figures.cpu_us);
  visit("clocked_frame_us", result.figures.clocked_frame_us);
  visit("noise", result.figures.noise);
  visit("frames", result.figures.frames);
}

double to_nanosecond(double microseconds) {
  return std::round(microseconds * 1000) / 1000;
}

}  // namespace

void to_json(Json& json, const Percentiles& value) {
  json = {{"median", to_nanosecond(value.median)},
          {"p95", to_nanosecond(value.p95)},
          {"p99", to_nanosecond(value.p99)}};
}

void from_json(const Json& json, Percentiles& value) {
  json.at("median").get_to(value.median);
  read_field(json, "p95", value.p95);
  read_field(json, "p99", value.p99);
}

namespace {

BenchResult parse_result(const Json& json) {
  BenchResult result{.verified = true};
  for_each_result_field(
      result,
      [&](const char* name, auto& field) {
        if (!json.contains(name)) fail("a result has no '{}'", name);
        json.at(name).get_to(field);
      },
      [&](const char* name, auto& field) { read_field(json, name, field); });
  if (result.figures.frame_us.median <= 0) fail("a result's frame time is not above zero");
  for (const Json& stage : json.value("stages", Json::array())) {
    for (const StageInfo& info : all_stages()) {
      if (stage.at("name") != info.name) continue;
      result.figures.stages.push_back({info.stage, stage.at("gpu_us"), stage.at("cpu_us")});
    }
  }
  return result;
}

BenchReport parse_report(const std::string& text) {
  const Json json = Json::parse(text);
  if (!json.contains("schema") || !json.contains("results") || !json.at("results").is_array()) {
    fail("it has no 'schema' and 'results'; make one with 'kernelscope bench --json'");
  }
  if (const int version = json.at("schema"); version != schema) {
    fail("it has schema {}, and this Kernelscope reads {}", version, schema);
  }
  BenchReport report;
  read_field(json, "complete", report.complete);
  const Json system = json.value("system", Json::object());
  for_each_system_field(report.system,
                        [&](const char* name, auto& field) { read_field(system, name, field); });
  for (const Json& result : json.at("results")) report.results.push_back(parse_result(result));
  return report;
}

}  // namespace

std::string to_json_text(const BenchReport& report) {
  Json json{{"schema", schema},
            {"complete", report.complete},
            {"system", Json::object()},
            {"results", Json::array()}};
  for_each_system_field(report.system,
                        [&](const char* name, const auto& field) { json["system"][name] = field; });
  for (const BenchResult& result : report.results) {
    Json& entry = json["results"].emplace_back();
    const auto write = [&](const char* name, const auto& field) { entry[name] = field; };
    for_each_result_field(result, write, write);
    entry["stages"] = Json::array();
    for (const StageFigures& stage : result.figures.stages) {
      entry["stages"].push_back({{"name", stage_info(stage.stage).name},
                                 {"gpu_us", stage.gpu_us},
                                 {"cpu_us", stage.cpu_us}});
    }
  }
  return json_text(json);
}

BenchReport read_report(const std::filesystem::path& path) {
  const std::string text = read_file(path, max_report_bytes);
  std::string cause;
  try {
    return parse_report(text);
  } catch (const Json::parse_error& error) {
    cause = error.byte > text.size() ? "it is cut off"
                                     : fmt::format("it is not JSON, at byte {}", error.byte);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    cause = message.substr(message.find(']') + 2);
  } catch (const Error& error) {
    cause = error.what();
  }
  fail("'{}' is not a benchmark report: {}", path.string(), cause);
}

}  // namespace ks
