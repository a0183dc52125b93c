#include <dlfcn.h>
#include <nvrtc.h>

#include <algorithm>

#include "compile/compilers.hpp"
#include "compile/own_headers.hpp"
#include "compile/toolkit.hpp"
#include "core/error.hpp"
#include "core/handle.hpp"

namespace ks {
namespace fs = std::filesystem;
namespace {

/// NVRTC opens its builtins by name alone, which finds them only on the loader's path, or loaded.
void* open_with_builtins(const fs::path& file) {
  void* nvrtc = dlopen(file.c_str(), RTLD_LAZY);
  if (nvrtc == nullptr) return nullptr;
  int major = 0;
  int minor = 0;
  reinterpret_cast<decltype(&nvrtcVersion)>(dlsym(nvrtc, "nvrtcVersion"))(&major, &minor);
  const std::string builtins = fmt::format("libnvrtc-builtins.so.{}.{}", major, minor);
  dlopen((file.parent_path() / builtins).c_str(), RTLD_LAZY);
  return nvrtc;
}

/// Loaded on first use: linking it would add 30 ms to every start, and stop the program from
/// starting where it is missing.
void* library() {
  static void* const handle = [] {
    constexpr const char* name = "libnvrtc.so." KS_CUDA_MAJOR_VERSION;
    for (const fs::path& root : toolkit_roots()) {
      for (const char* below : {"lib64", "lib"}) {
        if (void* found = open_with_builtins(root / below / name)) return found;
      }
    }
    return dlopen(name, RTLD_LAZY);
  }();
  return handle;
}

void* symbol(const char* name) {
  void* address = dlsym(library(), name);
  if (address == nullptr) fail("the installed NVRTC has no {}", name);
  return address;
}

#define KS_NVRTC(function) reinterpret_cast<decltype(&(function))>(symbol(#function))

void check(nvrtcResult result) {
  if (result != NVRTC_SUCCESS) fail("NVRTC failed: {}", KS_NVRTC(nvrtcGetErrorString)(result));
}

void destroy_program(nvrtcProgram program) {
  KS_NVRTC(nvrtcDestroyProgram)(&program);
}

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

bool has_mark(const SourceFile& header) {
  return header.text.starts_with(byte_order_mark);
}

using OwnedProgram = Handle<nvrtcProgram, destroy_program>;

std::vector<const char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<const char*> pointers(strings.size());
  std::ranges::transform(strings, pointers.begin(), &std::string::c_str);
  return pointers;
}

/// NVRTC cannot read a header that has a byte-order mark. It finds a header in memory by the name
/// in the #include alone, so that serves those beside the file. Any others send the file to nvcc.
OwnedProgram create_program(const CompileRequest& request) {
  const KernelSource& source = request.source;
  const auto bare_name = [](const SourceFile& file) { return fs::path(file.name).filename(); };
  std::vector<std::string> names;
  std::vector<std::string> texts;
  for (const SourceFile& header : source.headers) {
    if (has_mark(header) && header.name == source.file.parent_path() / bare_name(header) &&
        std::ranges::count(source.headers, bare_name(header), bare_name) == 1) {
      names.push_back(bare_name(header));
      texts.push_back(line_directive(header.name, 1) + header.text.substr(byte_order_mark.size()));
    }
  }
  OwnedProgram program;
  check(KS_NVRTC(nvrtcCreateProgram)(program.receive(), translation_unit(request).c_str(),
                                     source.file.c_str(), static_cast<int>(names.size()),
                                     c_strings(texts).data(), c_strings(names).data()));
  return program;
}

template <typename GetSize, typename Get>
std::string fetch(nvrtcProgram program, GetSize get_size, Get get) {
  std::size_t size = 0;
  check(get_size(program, &size));
  std::string bytes(size, '\0');
  if (size > 0) check(get(program, bytes.data()));
  return bytes;
}

std::string without_nul(std::string text) {
  if (text.ends_with('\0')) text.pop_back();
  return text;
}

std::vector<std::string> options_for(const CompileRequest& request) {
  const KernelSource& source = request.source;
  const fs::path own = own_headers_folder();
  std::vector<std::string> options{"-lineinfo", "--ptxas-options=-v",
                                   "--no-cache",  // a hit in the driver's cache has no figures
                                   "--pre-include=" + (own / "compat/nvrtc.cuh").string()};
  std::vector<fs::path> folders{own / "include"};
  // A header in memory has no folder of its own for its includes.
  if (std::ranges::any_of(source.headers, has_mark)) folders.push_back(source.file.parent_path());
  folders.insert(folders.end(), source.options.include_folders.begin(),
                 source.options.include_folders.end());
  folders.push_back(own / "nvrtc");
  std::ranges::copy(toolkit_include_folders(), std::back_inserter(folders));
  for (const fs::path& folder : folders) options.push_back("--include-path=" + folder.string());
  for (const std::string& define : source.options.defines) options.push_back("-D" + define);
  if (request.device_by_default) options.emplace_back("-default-device");

  const std::vector<std::string> flags = cuda_flag_words(request);
  if (std::ranges::none_of(flags, sets_standard)) options.emplace_back("-std=c++20");
  if (std::ranges::none_of(flags, sets_architecture)) {
    options.push_back(fmt::format("-arch=sm_{}", request.architecture));
  }
  options.insert(options.end(), flags.begin(), flags.end());
  return options;
}

int is_cancelled(void* token, void* /*reserved*/) {
  return static_cast<const std::stop_token*>(token)->stop_requested() ? 1 : 0;
}

}  // namespace

std::optional<fs::path> nvrtc_library() {
  Dl_info info{};
  if (library() == nullptr || dladdr(symbol("nvrtcVersion"), &info) == 0) return std::nullopt;
  return info.dli_fname;
}

CompilerOutput run_nvrtc(const CompileRequest& request) {
  int major = 0;
  int minor = 0;
  check(KS_NVRTC(nvrtcVersion)(&major, &minor));
  CompilerOutput output{Compiler::nvrtc, fmt::format("NVRTC {}.{}", major, minor)};

  std::stop_token cancel = request.cancel;
  const OwnedProgram owner = create_program(request);
  nvrtcProgram program = owner.get();
  check(KS_NVRTC(nvrtcSetFlowCallback)(program, is_cancelled, &cancel));
  for (const std::string& name : request.name_expressions) {
    check(KS_NVRTC(nvrtcAddNameExpression)(program, name.c_str()));
  }

  const std::vector<std::string> options = options_for(request);
  const nvrtcResult result = KS_NVRTC(nvrtcCompileProgram)(
      program, static_cast<int>(options.size()), c_strings(options).data());
  if (cancel.stop_requested()) fail("the compile was cancelled");
  output.log =
      without_nul(fetch(program, KS_NVRTC(nvrtcGetProgramLogSize), KS_NVRTC(nvrtcGetProgramLog)));
  if (result != NVRTC_SUCCESS) {
    if (output.log.empty()) check(result);
    return output;
  }

  output.binary = fetch(program, KS_NVRTC(nvrtcGetCUBINSize), KS_NVRTC(nvrtcGetCUBIN));
  output.ptx = without_nul(fetch(program, KS_NVRTC(nvrtcGetPTXSize), KS_NVRTC(nvrtcGetPTX)));
  for (const std::string& name : request.name_expressions) {
    const char* lowered = nullptr;
    check(KS_NVRTC(nvrtcGetLoweredName)(program, name.c_str(), &lowered));
    output.lowered_names.emplace_back(lowered);
  }
  return output;
}

}  // namespace ks
