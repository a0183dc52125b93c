#pragma once

#include <functional>
#include <string>
#include <vector>

#include "app/cli/options.hpp"
#include "render/settings.hpp"

namespace ks {

/// --device alone.
void add_device_option(Options& options, std::optional<int>& device);

/// --backend and --device.
struct DeviceOptions {
  std::optional<BackendChoice> backend;
  std::optional<int> device;

  void add_to(Options& options);
  /// `base`, changed by those that were given.
  [[nodiscard]] DeviceChoice resolve(DeviceChoice base = {}) const;
};

/// FILE, and the options that make up Settings.
class SettingsOptions : Pinned {
 public:
  /// With `lists`, --kernel, --path, --format and --size each take a,b,c.
  explicit SettingsOptions(Options& options, bool lists = false);

  /// `base`, changed by FILE and then by the options.
  [[nodiscard]] Settings resolve(const Settings& base = {}) const;

  /// resolve(), once for each combination of the lists. The paths vary fastest.
  [[nodiscard]] std::vector<Settings> resolve_all(const Settings& base = {}) const;

  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] bool names_paths() const { return !paths_.empty(); }
  /// Whether any option was given, FILE aside.
  [[nodiscard]] bool has_options() const {
    return edits_.size() + kernels_.size() + formats_.size() + sizes_.size() + paths_.size() > 0 ||
           device_.backend || device_.device;
  }

 private:
  using Edit = std::function<void(Settings&)>;
  using Setter = void (*)(Settings&, const std::string&);

  void add(const char* names, const char* placeholder, const std::string& help, Setter set);
  void add_axis(std::vector<Edit>& axis, const char* names, const char* placeholder,
                const std::string& help, Setter set);
  void add_frame_options();
  void add_kernel_options();
  void add_plain_options();

  Options& options_;
  bool lists_;
  std::string file_;
  DeviceOptions device_;
  std::vector<Edit> edits_;
  std::vector<Edit> kernels_;
  std::vector<Edit> formats_;
  std::vector<Edit> sizes_;
  std::vector<Edit> paths_;
};

/// The options that give these settings, leaving out the defaults: the reverse of resolve().
std::vector<std::string> to_arguments(const Settings& settings);

}  // namespace ks
