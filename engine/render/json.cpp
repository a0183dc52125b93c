#include "render/json.hpp"

#include "core/error.hpp"
#include "render/settings.hpp"
#include "source/text.hpp"

namespace ks {
namespace {

/// Calls `visit(name, field)` for each field that JSON takes as it is.
template <typename S, typename Visit>
void for_each_field(S& settings, Visit visit) {
  visit("kernel", settings.kernel);
  visit("include_folders", settings.kernel_options.include_folders);
  visit("defines", settings.kernel_options.defines);
  visit("cuda_flags", settings.kernel_options.cuda_flags);
  visit("entry", settings.kernel_options.plain.entry);
  visit("grid", settings.kernel_options.plain.grid);
  visit("shared", settings.kernel_options.plain.shared);
  visit("layout", settings.kernel_options.plain.layout);
  visit("view", settings.kernel_options.plain.view);
  visit("opaque", settings.kernel_options.plain.opaque);
  visit("bindings", settings.kernel_options.plain.bindings);
  visit("passes", settings.kernel_options.plain.passes);
  visit("controls", settings.controls);
  visit("block", settings.shape.block);
  visit("pixels_per_thread", settings.shape.pixels_per_thread);
  visit("input", settings.input);
  visit("path", settings.path);
  visit("format", settings.format);
  visit("size", settings.size);
  visit("pitch", settings.pitch);
  visit("in_flight", settings.in_flight);
  visit("flip_y", settings.flip_y);
  visit("time", settings.time);
  visit("device", settings.device.device);
}

/// Whether `json` is a number that an int cannot hold, or a switch, which the library would
/// convert.
bool is_no_int(const Json& json) {
  if (!json.is_number()) return json.is_boolean();
  const auto value = json.get<double>();
  return std::abs(value) > 2e9 || value != std::floor(value);
}

template <typename T>
void read_setting(const Json& json, const char* name, T& field) {
  const auto found = json.find(name);
  if (found == json.end()) return;
  if constexpr (std::is_same_v<T, int> || std::is_same_v<T, std::optional<int>>) {
    if (is_no_int(*found)) fail("the setting '{}' cannot be {}", name, json_line(*found));
  } else if constexpr (std::is_same_v<T, ControlTexts>) {
    if (found->is_object()) {
      // They are saved as text, but people write 0.25, true and [1, 0, 0, 1].
      for (const auto& [key, value] : found->items()) {
        field[key] = value.is_string() ? value.template get<std::string>()
                                       : std::string(trim(json_line(value), "[]"));
      }
      return;
    }
  }
  try {
    read_field(json, name, field);
  } catch (const Json::exception&) {
    fail("the setting '{}' holds the wrong kind of value", name);
  }
}

}  // namespace

Json parse_json(std::string_view text) {
  if (trim(text).empty()) fail("it is empty");
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    fail("it is saved as UTF-16; save it as UTF-8");
  }
  // Copying and printing JSON recurse.
  const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > 32) fail("it is nested too deeply");
    return true;
  };
  try {
    return Json::parse(text, limit_depth);
  } catch (const Json::parse_error& error) {
    if (error.byte > text.size()) fail("it is cut off");
    fail("it is not JSON, at line {}",
         1 + std::ranges::count(text.substr(0, error.byte - 1), '\n'));
  } catch (const Json::out_of_range&) {
    fail("a number in it is too large");
  }
}

std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string json_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string json_string(const std::string& text) {
  return json_line(text);
}

void to_json(Json& json, const Settings& settings) {
  json = Json::object();
  for_each_field(settings, [&](const char* name, const auto& field) { json[name] = field; });
  json["backend"] = to_string(settings.device.backend);
  json["memory_checks"] = to_string(settings.kernel_options.memory_checks);
}

void from_json(const Json& json, Settings& settings) {
  if (!json.is_object()) fail("the settings must be a JSON object");
  for_each_field(settings, [&](const char* name, auto& field) { read_setting(json, name, field); });
  std::string backend(to_string(settings.device.backend));
  read_setting(json, "backend", backend);
  settings.device.backend = parse_backend(backend);
  std::string checks(to_string(settings.kernel_options.memory_checks));
  read_setting(json, "memory_checks", checks);
  settings.kernel_options.memory_checks = parse_memory_checks(checks);
  validate(settings);
}

}  // namespace ks
