#include "compile/compile.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "compile/cache.hpp"
#include "compile/compilers.hpp"
#include "compile/own_headers.hpp"
#include "compile/toolkit.hpp"
#include "core/error.hpp"
#include "os/files.hpp"
#include "os/folders.hpp"
#include "source/text.hpp"

namespace ks {
namespace fs = std::filesystem;
namespace {

constexpr std::uintmax_t max_cache_bytes = 256 << 20;

bool is_error(const Diagnostic& diagnostic) {
  return diagnostic.severity == Diagnostic::Severity::error;
}

/// Changes when the program or library is upgraded, without the cost of running it.
std::string version_of(const std::optional<fs::path>& file) {
  if (!file) return "";
  std::error_code absent;
  return fmt::format("{} {} {}", fs::canonical(*file, absent).string(),
                     fs::file_size(*file, absent),
                     fs::last_write_time(*file, absent).time_since_epoch().count());
}

std::string cache_key(const CompileRequest& request, const KernelSource& source,
                      const std::string& compilers) {
  // The number is the version of the options that the compilers are given.
  std::string key = fmt::format(
      "2 {} {} {} {} {} {:?} {} {} {}", compilers, own_headers_version(), request.architecture,
      request.device_by_default, request.name_expressions, source.file.string(),
      digest(translation_unit(request)), source.options.defines, source.options.cuda_flags);
  for (const fs::path& folder : source.options.include_folders) {
    key += fmt::format(" -I{:?}", folder.string());
  }
  for (const SourceFile& header : source.headers) {
    key += fmt::format(" {:?} {}", header.name, digest(header.text));
  }
  for (const char* name :
       {"CPATH", "CPLUS_INCLUDE_PATH", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"}) {
    if (const char* value = std::getenv(name)) key += fmt::format(" {}={:?}", name, value);
  }
  return key;
}

constexpr std::size_t fixed_parts = 5;

DiskCache::Entry to_entry(const CompilerOutput& output) {
  DiskCache::Entry entry{std::to_string(static_cast<int>(output.compiler)), output.compiler_name,
                         output.binary, output.ptx, output.log};
  entry.insert(entry.end(), output.lowered_names.begin(), output.lowered_names.end());
  return entry;
}

CompilerOutput from_entry(const DiskCache::Entry& entry) {
  return {static_cast<Compiler>(std::stoi(entry[0])), entry[1], entry[2], entry[3], entry[4],
          {entry.begin() + fixed_parts, entry.end()}};
}

std::optional<DiskCache> open_cache() {
  try {
    return DiskCache(cache_folder() / "kernels", max_cache_bytes);
  } catch (const Error&) {
    return std::nullopt;  // there is no home folder
  }
}

/// Compilers notice a missing brace only at the end of the file, or in the code that follows it.
std::optional<Diagnostic> find_open_brace(const PreprocessedSource& code) {
  std::vector<const Token*> open;
  for (const Token& token : code.tokens) {
    if (token != "{" && token != "}") continue;
    if (token.doubtful || (token == "}" && open.empty())) return std::nullopt;
    token == "{" ? open.push_back(&token) : open.pop_back();
  }
  if (open.empty()) return std::nullopt;
  return Diagnostic{.file = code.files[open.back()->file].name,
                    .line = open.back()->line,
                    .message = "a '}' is missing in the block that starts here"};
}

Compiled read_output(CompilerOutput output, const KernelSource& source, bool from_cache) {
  Compiled compiled{std::move(output.binary),
                    std::move(output.ptx),
                    std::move(output.lowered_names),
                    read_kernel_figures(output.log),
                    read_compiler_log(output.log, source.files()),
                    output.compiler,
                    output.compiler_name,
                    from_cache};
  if (!compiled.succeeded() && std::ranges::none_of(compiled.diagnostics, is_error)) {
    const std::string_view log = trim(output.log);
    compiled.diagnostics.push_back(
        {.message = fmt::format("{} gave no machine code{}{}", output.compiler_name,
                                log.empty() ? "" : ": ", log)});
  }
  if (!compiled.succeeded()) {
    const auto brace = find_open_brace(source.preprocessed(output.compiler != Compiler::host));
    if (brace) compiled.diagnostics = {*brace};
  }
  for (Diagnostic& diagnostic : compiled.diagnostics) {
    if (diagnostic.file.empty()) diagnostic.file = source.file;
  }
  // Nobody can act on a warning inside the toolkit's headers.
  const std::vector<fs::path> own_files = source.files();
  std::erase_if(compiled.diagnostics, [&](const Diagnostic& diagnostic) {
    return !is_error(diagnostic) && std::ranges::count(own_files, diagnostic.file) == 0;
  });
  return compiled;
}

Compiled compile_cached(const CompileRequest& request, const std::string& compilers,
                        const std::function<CompilerOutput()>& compile) {
  const KernelSource& source = request.source;
  const auto cache = source.headers_are_known ? open_cache() : std::nullopt;
  const std::string key = cache_key(request, source, compilers);
  if (const auto entry = cache ? cache->find(key) : std::nullopt) {
    if (entry->size() >= fixed_parts) return read_output(from_entry(*entry), source, true);
  }
  CompilerOutput output = compile();
  // The compiler read the headers from disk, where one may have been saved meanwhile.
  if (cache && !output.binary.empty() &&
      key == cache_key(request, make_source(source.file, source.text, source.options), compilers)) {
    cache->store(key, to_entry(output));
  }
  return read_output(std::move(output), source, false);
}

bool has_main_or_launch(const KernelSource& source) {
  const std::vector<Token> tokens = source.preprocessed().tokens;
  return std::ranges::adjacent_find(tokens, [](const Token& first, const Token& second) {
           return !first.doubtful &&
                  ((first == "int" && second == "main") || (first == "<<" && second == "<"));
         }) != tokens.end();
}

/// Whether an error shows NVRTC's limits, and not a mistake in the file.
bool is_beyond_nvrtc(const std::string& log, const KernelSource& source) {
  const std::vector<fs::path> own_files = source.files();
  const auto is_limit = [&](const Diagnostic& error) {
    const auto says = [&](const char* text) { return contains(error.message, text); };
    const bool in_library = error.line > 0 && std::ranges::count(own_files, error.file) == 0 &&
                            error.file.is_absolute();
    const bool byte_order_mark = error.line == 1 && says("unrecognized token");
    // Such as SIZE_MAX, UINT64_C and uint_fast8_t, which the stand-ins for C's headers lack.
    const bool from_c_header =
        says("is undefined") &&
        std::ranges::any_of(std::array{"_MAX\"", "_MIN\"", "_C\"", "_DIG\"", "_t\"", "\"FILE\""},
                            says);
    return is_error(error) &&
           (in_library || from_c_header || byte_order_mark || says("in JIT mode") ||
            says("open source file") || says("namespace \"std\" has no member") ||
            says("identifier \"cuda") || says("unrecognized option") ||
            says("invalid redeclaration of type name"));
  };
  return std::ranges::any_of(read_compiler_log(log, own_files), is_limit);
}

}  // namespace

void Compiled::require_success() const {
  if (!succeeded()) fail("{}", describe_errors(diagnostics));
}

Compiled compile_for_cuda(const CompileRequest& request) {
  const auto nvrtc = nvrtc_library();
  const auto nvcc = find_toolkit_program("nvcc");
  if (!nvrtc && !nvcc) {
    fail(
        "cannot compile '{}': neither NVRTC nor nvcc was found; install the CUDA Toolkit {}, or "
        "set CUDA_HOME to it",
        request.source.file.string(), KS_CUDA_MAJOR_VERSION);
  }
  return compile_cached(request, version_of(nvrtc) + version_of(nvcc), [&] {
    if (nvcc && (!nvrtc || has_main_or_launch(request.source))) return run_nvcc(*nvcc, request);
    CompilerOutput output = run_nvrtc(request);
    if (!output.binary.empty() || !is_beyond_nvrtc(output.log, request.source)) return output;
    if (nvcc) return run_nvcc(*nvcc, request);
    output.log.insert(
        0, "nvrtc: error: host code and system headers need nvcc, which was not found\n");
    return output;
  });
}

Compiled compile_for_cpu(const CompileRequest& request) {
  const std::vector<std::string> command = host_compiler();
  if (command.empty()) {
    fail("cannot compile '{}' for the CPU: no C++ compiler was found; install g++, or set CXX",
         request.source.file.string());
  }
  return compile_cached(request, fmt::format("{} {}", command, version_of(command[0])),
                        [&] { return run_host_compiler(command, request); });
}

std::optional<std::string> disassemble(const std::string& cubin) {
  for (const auto& [name, option] :
       {std::pair{"nvdisasm", "--print-code"}, {"cuobjdump", "-sass"}}) {
    const auto program = find_toolkit_program(name);
    if (!program) continue;
    const TemporaryFolder folder;
    write_file(folder / "kernel.cubin", cubin);
    const ProcessResult result = run_process({*program, option, folder / "kernel.cubin"});
    if (!result.succeeded()) fail("{} failed: {}", name, trim(result.err));
    return result.out;
  }
  return std::nullopt;
}

}  // namespace ks
