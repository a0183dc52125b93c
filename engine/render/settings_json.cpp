#include "core/error.hpp"
#include "render/json.hpp"
#include "render/settings.hpp"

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

}  // namespace

void to_json(Json& json, const Settings& settings) {
  json = Json::object();
  for_each_field(settings, [&](const char* name, const auto& field) { json[name] = field; });
  json["backend"] = to_string(settings.device.backend);
}

void from_json(const Json& json, Settings& settings) {
  if (!json.is_object()) fail("the settings must be a JSON object");
  const auto read = [&](const char* name, auto& field) {
    try {
      read_field(json, name, field);
    } catch (const Json::exception&) {
      fail("the setting '{}' holds the wrong kind of value", name);
    }
  };
  for_each_field(settings, read);
  std::string backend(to_string(settings.device.backend));
  read("backend", backend);
  settings.device.backend = parse_backend(backend);
  validate(settings);
}

}  // namespace ks
