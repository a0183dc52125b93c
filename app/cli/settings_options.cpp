#include "app/cli/settings_options.hpp"

#include "core/log.hpp"
#include "core/names.hpp"
#include "image/image_file.hpp"
#include "interop/path.hpp"
#include "plain/layout.hpp"
#include "program/catalogue.hpp"
#include "source/text.hpp"
#include "workspace/workspace.hpp"

namespace ks {
namespace {

void set_kernel(Settings& settings, const std::string& kernel) {
  if (!is_kernel_file(kernel)) find_named(kernel_catalogue(), kernel, "kernel");
  if (kernel != settings.kernel) {
    // What was chosen for one kernel means nothing to another.
    settings.controls.clear();
    settings.kernel_options = {};
    settings.shape = {};
  }
  settings.kernel = kernel;
}

void set_control(Settings& settings, const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) {
    fail_usage("'{}' is not NAME=VALUE, such as speed=2 or color=1,0,0,1", text);
  }
  settings.controls[text.substr(0, equals)] = text.substr(equals + 1);
}

void open_file(Settings& settings, const std::string& file) {
  if (is_workspace_file(file)) {
    settings = read_workspace(file).settings;
    if (is_kernel_file(settings.kernel)) {
      log(LogLevel::info, fmt::format("the workspace's kernel is '{}'", settings.kernel));
    }
    return;
  }
  if (std::error_code error; !std::filesystem::exists(file, error)) {
    const bool is_built_in = std::ranges::count(kernel_catalogue(), file, &ProgramInfo::name) > 0;
    fail("cannot read '{}': {}{}", file, error ? error.message() : "No such file",
         is_built_in ? "; for the built-in kernel, write --kernel " + file : "");
  }
  if (is_meant_as_image(file)) {
    set_kernel(settings, "image");
    settings.input = file;
    settings.size.reset();
    return;
  }
  set_kernel(settings, is_kernel_file(file) ? file : "./" + file);
}

}  // namespace

void add_device_option(Options& options, std::optional<int>& device) {
  options.value("--device", "N", "The CUDA device; by default the one that OpenGL draws with",
                [&](const std::string& text) { device = parse_integer(text, 0, 255); });
}

void DeviceOptions::add_to(Options& options) {
  options.value("--backend", "NAME", "auto, cuda or cpu",
                [this](const std::string& text) { backend = parse_backend(text); });
  add_device_option(options, device);
}

DeviceChoice DeviceOptions::resolve(DeviceChoice base) const {
  if (backend == BackendChoice::cpu && device) {
    fail_usage("--device chooses a CUDA device, so it cannot go with --backend cpu");
  }
  if (device) base = {.device = device};
  if (backend) base.backend = *backend;
  if (base.backend == BackendChoice::cpu) base.device.reset();
  return base;
}

SettingsOptions::SettingsOptions(Options& options, bool lists) : options_(options), lists_(lists) {
  options.positional("FILE", "A kernel file, an image or a saved workspace", file_);
  add_frame_options();
  add_kernel_options();
  add_plain_options();
  options.heading("OPTIONS");
}

void SettingsOptions::add_frame_options() {
  options_.heading("FRAME");
  add_axis(kernels_, "--kernel", "NAME|FILE.cu", list_names(kernel_catalogue()) + ", or your own",
           set_kernel);
  add_axis(paths_, "--path", "NAME", "auto, " + list_names(all_paths()),
           [](Settings& s, const std::string& text) { s.path = text; });
  add_axis(formats_, "--format", "NAME", list_names(all_formats()),
           [](Settings& s, const std::string& text) { s.format = parse_format(text); });
  add_axis(sizes_, "--size", "WxH", "By default the input's size, else 1920x1080",
           [](Settings& s, const std::string& text) { s.size = parse_size(text); });
  add("--input", "IMAGE", "The image that the kernel reads",
      [](Settings& s, const std::string& text) { s.input = parse_file_name(text); });
  add("--set", "NAME=VALUE", "Sets a control; repeatable; vectors as 1,0,0,1", set_control);
  add("--time", "SECONDS", "The time that the kernel sees; by default 0",
      [](Settings& s, const std::string& text) { s.time = parse_number(text, -1e30, 1e30); });
  options_.flag("--flip-y", "For kernels written bottom-up",
                [this] { edits_.emplace_back([](Settings& s) { s.flip_y = true; }); });
  add("--in-flight", "N", "Frames that may be unfinished at once, 1 to 8; by default 3",
      [](Settings& s, const std::string& text) {
        s.in_flight = parse_integer(text, 1, max_in_flight);
      });
  add("--pitch", "BYTES", "From one row to the next, where the path gives a pointer",
      [](Settings& s, const std::string& text) { s.pitch = parse_integer(text, 1, max_pitch); });
  device_.add_to(options_);
}

void SettingsOptions::add_kernel_options() {
  options_.heading("KERNEL");
  add("--block", "XxY", "Threads in a block",
      [](Settings& s, const std::string& text) { s.shape.block = parse_block(text); });
  add("--pixels-per-thread", "N", "For per-pixel kernels; 'kernelscope tune' finds the best",
      [](Settings& s, const std::string& text) {
        s.shape.pixels_per_thread = parse_integer(text, 1, max_pixels_per_thread);
      });
  add("-I", "DIR", "A folder of headers; repeatable", [](Settings& s, const std::string& text) {
    s.kernel_options.include_folders.push_back(text);
  });
  add("-D", "NAME[=VALUE]", "A macro; repeatable",
      [](Settings& s, const std::string& text) { s.kernel_options.defines.push_back(text); });
  add("--cuda-flag", "FLAG", "For the compiler, such as --cuda-flag=--use_fast_math; repeatable",
      [](Settings& s, const std::string& text) { s.kernel_options.cuda_flags.push_back(text); });
  add("--memory-checks", "WHEN",
      "Which frames of your kernel are tried with a check on each access: " +
          list_names(all_memory_checks()) + "; by default first",
      [](Settings& s, const std::string& text) {
        s.kernel_options.memory_checks = parse_memory_checks(text);
      });
}

void SettingsOptions::add_plain_options() {
  options_.heading("PLAIN __global__ KERNELS");
  add("--entry", "NAME", "The kernel to run, such as blur or 'blur<3>'",
      [](Settings& s, const std::string& text) { s.kernel_options.plain.entry = text; });
  add("--bind", "NAME=VALUE",
      "What an argument or a variable gets: an expression over w, h, input_w, input_h, time, "
      "frame, mouse_x and mouse_y; or control, frame, input, buffer, file(PATH) or a list; "
      "repeatable",
      [](Settings& s, const std::string& text) {
        add_binding(s.kernel_options.plain.bindings, text);
      });
  add("--grid", "EXPR[,EXPR]", "Blocks in the grid, rounded up",
      [](Settings& s, const std::string& text) { s.kernel_options.plain.grid = text; });
  add("--shared", "EXPR", "Bytes of dynamic shared memory",
      [](Settings& s, const std::string& text) { s.kernel_options.plain.shared = text; });
  add("--layout", "NAME[,PITCH]",
      "What the frame's pointer holds: " + list_names(plain::all_layouts()),
      [](Settings& s, const std::string& text) {
        plain::find_layout(text.substr(0, text.find(',')));
        s.kernel_options.plain.layout = text;
      });
  options_.flag("--opaque", "Ignores the kernel's alpha", [this] {
    edits_.emplace_back([](Settings& s) { s.kernel_options.plain.opaque = true; });
  });
  add("--pass", "PASS",
      "A kernel of several, as 'seed; once' or 'step; repeat 50; from=buffer(a); to=buffer(b); "
      "swap a b'; repeatable",
      [](Settings& s, const std::string& text) {
        parse_pass(text);
        s.kernel_options.plain.passes.push_back(text);
      });
  add("--view", "BUFFER[,LAYOUT]", "Shows a buffer in place of the frame",
      [](Settings& s, const std::string& text) { s.kernel_options.plain.view = text; });
}

void SettingsOptions::add(const char* names, const char* placeholder, const std::string& help,
                          Setter set) {
  options_.value(names, placeholder, help, [this, set](const std::string& text) {
    Settings trial;
    set(trial, text);  // so that a bad value is reported with its option's name
    edits_.emplace_back([set, text](Settings& settings) { set(settings, text); });
  });
}

void SettingsOptions::add_axis(std::vector<Edit>& axis, const char* names, const char* placeholder,
                               const std::string& help, Setter set) {
  const std::string shown = lists_ ? fmt::format("{},...", placeholder) : placeholder;
  options_.value(names, shown, help, [this, &axis, set](const std::string& text) {
    std::error_code absent;
    // A file's name may have a comma.
    const bool is_list = lists_ && !std::filesystem::exists(text, absent);
    if (!lists_) axis.clear();
    for (const std::string_view part : split(text, is_list ? ',' : '\0')) {
      const std::string item(part);
      Settings trial;
      set(trial, item);
      axis.emplace_back([set, item](Settings& settings) { set(settings, item); });
    }
  });
}

std::vector<Settings> SettingsOptions::resolve_all(const Settings& base) const {
  std::vector<Settings> all{base};
  if (!file_.empty()) open_file(all.front(), file_);
  if (!file_.empty() && !kernels_.empty() && all.front().kernel.ends_with(file_)) {
    log(LogLevel::warning, fmt::format("--kernel takes the place of '{}'", file_));
  }
  for (const std::vector<Edit>* axis : {&kernels_, &formats_, &sizes_, &paths_}) {
    if (axis->empty()) continue;
    std::vector<Settings> product;
    for (const Settings& settings : all) {
      for (const Edit& edit : *axis) edit(product.emplace_back(settings));
    }
    all = std::move(product);
  }
  for (Settings& settings : all) {
    for (const Edit& edit : edits_) edit(settings);
    settings.device = device_.resolve(settings.device);
    validate(settings);
  }
  return all;
}

Settings SettingsOptions::resolve(const Settings& base) const {
  return resolve_all(base).front();
}

std::vector<std::string> to_arguments(const Settings& settings) {
  std::vector<std::string> arguments;
  const auto add = [&](const char* name, std::string value) {
    // A value that starts with a dash could pass for an option.
    if (value.starts_with('-') && name[1] == '-') {
      arguments.push_back(fmt::format("{}={}", name, value));
    } else {
      arguments.insert(arguments.end(), {name, std::move(value)});
    }
  };
  const Settings defaults;
  add("--kernel", settings.kernel);
  if (settings.path != defaults.path) add("--path", settings.path);
  if (settings.format) add("--format", std::string(format_info(*settings.format).name));
  if (settings.size) add("--size", to_string(*settings.size));
  if (!settings.input.empty()) add("--input", settings.input);
  for (const auto& [name, value] : settings.controls) {
    add("--set", fmt::format("{}={}", name, value));
  }
  if (settings.time != defaults.time) add("--time", fmt::to_string(settings.time));
  if (settings.flip_y) arguments.emplace_back("--flip-y");
  if (settings.in_flight != defaults.in_flight) {
    add("--in-flight", fmt::to_string(settings.in_flight));
  }
  if (settings.pitch) add("--pitch", fmt::to_string(*settings.pitch));
  if (settings.device.backend != defaults.device.backend) {
    add("--backend", std::string(to_string(settings.device.backend)));
  }
  if (settings.device.device) add("--device", fmt::to_string(*settings.device.device));
  if (settings.shape.block) add("--block", to_string(*settings.shape.block));
  if (const auto count = settings.shape.pixels_per_thread) {
    add("--pixels-per-thread", fmt::to_string(*count));
  }
  for (const std::string& folder : settings.kernel_options.include_folders) add("-I", folder);
  for (const std::string& define : settings.kernel_options.defines) add("-D", define);
  for (const std::string& flag : settings.kernel_options.cuda_flags) add("--cuda-flag", flag);
  if (const MemoryChecks when = settings.kernel_options.memory_checks;
      when != defaults.kernel_options.memory_checks) {
    add("--memory-checks", std::string(to_string(when)));
  }
  const PlainOptions& plain = settings.kernel_options.plain;
  for (const std::string& pass : plain.passes) add("--pass", pass);
  for (const auto& [name, value] : chosen_texts(plain)) add(("--" + name).c_str(), value);
  for (const auto& [name, value] : plain.bindings) add("--bind", fmt::format("{}={}", name, value));
  if (plain.opaque) arguments.emplace_back("--opaque");
  return arguments;
}

}  // namespace ks
