#include "workspace/workspace.hpp"

#include <fstream>

#include "core/error.hpp"
#include "image/image_file.hpp"
#include "os/files.hpp"
#include "os/folders.hpp"
#include "program/catalogue.hpp"
#include "render/json.hpp"

namespace ks {
namespace fs = std::filesystem;
namespace {

constexpr const char* version_key = "kernelscope_workspace";
constexpr std::size_t max_bytes = 4 << 20;

using PathChange = std::function<std::string(const fs::path&)>;

/// Changes the PATH of each file(PATH) in a binding or a pass.
void change_bound_files(std::string& text, const PathChange& change) {
  constexpr std::string_view call = "file(";
  for (std::size_t at = 0; (at = text.find(call, at)) != std::string::npos;) {
    const bool starts_value = at == 0 || text[at - 1] == '=' || text[at - 1] == ' ';
    at += call.size();
    std::size_t end = at;
    for (int depth = 0; end < text.size() && (text[end] != ')' || depth-- > 0); ++end) {
      if (text[end] == '(') ++depth;
    }
    if (!starts_value || end == at || end == text.size()) continue;
    const std::string changed = change(text.substr(at, end - at));
    text.replace(at, end - at, changed);
    at += changed.size();
  }
}

Settings with_paths(Settings settings, const PathChange& change) {
  if (is_kernel_file(settings.kernel)) {
    settings.kernel = change(settings.kernel);
    if (!is_kernel_file(settings.kernel)) settings.kernel.insert(0, "./");
  }
  if (!settings.input.empty()) settings.input = change(settings.input);
  KernelOptions& options = settings.kernel_options;
  for (std::string& folder : options.include_folders) {
    folder = change(folder.empty() ? "." : folder);
  }
  for (auto& [name, text] : options.plain.bindings) change_bound_files(text, change);
  for (std::string& pass : options.plain.passes) change_bound_files(pass, change);
  return settings;
}

fs::path in_full(const fs::path& path) {
  return fs::absolute(path).lexically_normal();
}

/// 0 for what is no workspace.
double version_of(const Json& json) {
  const auto version = json.find(version_key);
  return version != json.end() && version->is_number() ? version->get<double>() : 0;
}

/// The version of the workspace in `file`; 0 for any other file, or none.
double version_in(const fs::path& file) {
  std::error_code absent;
  try {
    return fs::is_regular_file(file, absent) ? version_of(parse_json(read_file(file, max_bytes)))
                                             : 0;
  } catch (const Error&) {
    return 0;
  }
}

}  // namespace

bool holds_workspace(const fs::path& file) {
  return version_in(file) >= 1;
}

bool is_workspace_file(const fs::path& file) {
  if (lower_case_extension(file) == ".json" || holds_workspace(file)) return true;
  std::error_code absent;
  char first = 0;
  return fs::is_regular_file(file, absent) && std::ifstream(file) >> first && first == '{';
}

Settings with_absolute_paths(Settings settings) {
  return with_paths(std::move(settings), in_full);
}

std::vector<fs::path> named_files(const Settings& settings) {
  std::vector<fs::path> files;
  with_paths(settings, [&](const fs::path& path) { return files.emplace_back(path); });
  return files;
}

bool brings_code(const Settings& settings) {
  return is_kernel_file(settings.kernel) || settings.kernel_options != KernelOptions();
}

std::string to_text(const Workspace& workspace, const fs::path& folder) {
  const auto shorten = [&](const fs::path& path) {
    const fs::path inside = in_full(path).lexically_relative(folder);
    return inside.empty() || *inside.begin() == ".." ? in_full(path) : inside;
  };
  return json_text({{version_key, workspace_version},
                    {"settings", with_paths(workspace.settings, shorten)},
                    {"window", parse_json(workspace.window)}});
}

Workspace parse_workspace(std::string_view text, const fs::path& folder) {
  const Json json = parse_json(text);
  if (version_of(json) < 1) fail("it has no \"{}\" version", version_key);
  if (version_of(json) > workspace_version) {
    fail("it is from a newer Kernelscope (format {}, and this one reads up to {})",
         version_of(json), workspace_version);
  }
  if (!json.contains("settings")) fail("it has no settings");
  Workspace workspace{with_paths(json["settings"].get<Settings>(),
                                 [&](const fs::path& path) { return in_full(folder / path); })};
  if (const auto window = json.find("window"); window != json.end() && window->is_object()) {
    workspace.window = json_text(*window);
  }
  return workspace;
}

Workspace read_workspace(const fs::path& file) {
  const std::string text = read_file(file, max_bytes);
  try {
    return parse_workspace(text, in_full(file).parent_path());
  } catch (const Error& error) {
    fail("cannot open the workspace '{}': {}", file.string(), error.what());
  }
}

void write_workspace(const fs::path& file, const Workspace& workspace) {
  std::error_code absent;
  if (fs::is_regular_file(file, absent) && !fs::is_empty(file, absent)) {
    const double version = version_in(file);
    if (version < 1 || version > workspace_version) {
      fail("'{}' is {}, and is left as it is; choose another name", file.string(),
           version < 1 ? "not a workspace" : "from a newer Kernelscope");
    }
  }
  write_file(file, to_text(workspace, in_full(file).parent_path()));
}

LastWorkspace::LastWorkspace() {
  try {
    const fs::path file = state_folder() / "workspace.json";
    const bool exists = fs::exists(file);
    const std::string text =
        exists && fs::file_size(file) <= max_bytes ? read_file(file, max_bytes) : "";
    if (version_in(file) > workspace_version) {
      fail("'{}' is from a newer Kernelscope, and is left as it is", file.string());
    }
    file_ = file;
    try {
      if (exists) found_ = parse_workspace(text, file.parent_path());
    } catch (const Error& error) {
      set_aside(error.what());
    }
  } catch (const std::exception& error) {
    file_.clear();
    problem_ = fmt::format("This window's workspace will not be kept: {}.", error.what());
  }
}

void LastWorkspace::set_aside(std::string_view reason) {
  const fs::path aside = unused_file_name(file_.parent_path() / "workspace-damaged", ".json");
  fs::rename(file_, aside);
  problem_ = fmt::format("The last workspace was damaged: {}. It is set aside as '{}'.", reason,
                         aside.string());
}

void LastWorkspace::save(const Workspace& workspace) const {
  if (file_.empty()) return;
  std::error_code reported_by_writing;
  fs::create_directories(file_.parent_path(), reported_by_writing);
  write_workspace(file_, workspace);
}

}  // namespace ks
