#include "compile/compile.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <future>

#include "compile/cache.hpp"
#include "compile/compilers.hpp"
#include "compile/debug_info.hpp"
#include "compile/own_headers.hpp"
#include "compile/toolkit.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "os/files.hpp"
#include "os/folders.hpp"
#include "ptx/model.hpp"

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

std::string cache_key(const CompileRequest& request, const std::string& compilers) {
  const KernelSource& source = request.source;
  // The number is the version of the options that the compilers are given.
  std::string key = fmt::format(
      "5 {} {} {} {} {} {:?} {} {} {}", compilers, own_headers_version(), request.architecture,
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

/// Of the headers that the compiler read, which the key cannot know beforehand.
std::string digest_of(const std::vector<std::string>& headers) {
  std::string digests;
  std::error_code absent;
  for (const std::string& header : headers) {
    digests += fs::exists(header, absent) ? digest(read_file(header, max_header_bytes)) : "none";
  }
  return digests;
}

constexpr std::array cached_texts{&Compiled::compiler_name, &Compiled::binary, &Compiled::ptx,
                                  &Compiled::debug_ptx, &Compiled::log};

/// The compiler, the digest, the texts, the lowered names, and the headers.
DiskCache::Entry to_entry(const Compiled& compiled) {
  DiskCache::Entry entry{std::to_string(static_cast<int>(compiled.compiler)),
                         digest_of(compiled.headers_read)};
  for (const auto text : cached_texts) entry.push_back(compiled.*text);
  std::ranges::copy(compiled.lowered_names, std::back_inserter(entry));
  std::ranges::copy(compiled.headers_read, std::back_inserter(entry));
  return entry;
}

std::optional<Compiled> from_entry(const DiskCache::Entry& entry, std::size_t names) {
  if (entry.size() < 2 + cached_texts.size() + names) return std::nullopt;
  Compiled compiled{.compiler = static_cast<Compiler>(std::stoi(entry[0])), .from_cache = true};
  auto part = entry.begin() + 2;
  for (const auto text : cached_texts) compiled.*text = *part++;
  compiled.lowered_names.assign(part, part + names);
  compiled.headers_read.assign(part + names, entry.end());
  return digest_of(compiled.headers_read) == entry[1] ? std::optional(compiled) : std::nullopt;
}

std::optional<DiskCache> open_cache() {
  try {
    return DiskCache(cache_folder() / "kernels", max_cache_bytes);
  } catch (const Error&) {
    return std::nullopt;  // there is no home folder
  }
}

Compiled with_output_read(Compiled compiled, const KernelSource& source) {
  std::vector<fs::path> own_files = source.files();
  own_files.insert(own_files.end(), compiled.headers_read.begin(), compiled.headers_read.end());
  compiled.module = std::make_shared<PtxModule>(read_ptx(compiled.ptx));
  compiled.kernels = read_kernel_figures(compiled.log);
  compiled.diagnostics = read_compiler_log(compiled.log, own_files);
  if (!compiled.succeeded() && std::ranges::none_of(compiled.diagnostics, is_error)) {
    const std::string_view log = trim(compiled.log);
    compiled.diagnostics.push_back(
        {.message = fmt::format("{} gave no machine code{}{}", compiled.compiler_name,
                                log.empty() ? "" : ": ", log)});
  }
  for (Diagnostic& diagnostic : compiled.diagnostics) {
    if (diagnostic.file.empty()) diagnostic.file = source.file;
  }
  // Nobody can act on a warning inside the toolkit's headers.
  std::erase_if(compiled.diagnostics, [&](const Diagnostic& diagnostic) {
    return !is_error(diagnostic) && std::ranges::count(own_files, diagnostic.file) == 0;
  });
  return compiled;
}

void keep_users_headers(std::vector<std::string>& headers, const HeaderFolders& folders) {
  std::vector<fs::path> others = toolkit_include_folders();
  others.push_back(own_headers_folder());
  for (std::string& header : headers) header = folders.original(header);
  std::erase_if(headers, [&](const fs::path& header) {
    std::error_code absent;
    const fs::path real = fs::canonical(header, absent);
    return header.is_relative() || real.empty() || std::ranges::any_of(others, [&](auto& folder) {
             return is_within(real, fs::weakly_canonical(folder, absent));
           });
  });
}

Compiled compile_cached(const CompileRequest& request, const std::string& compilers,
                        const std::function<Compiled(const HeaderFolders&)>& compile) {
  const auto cache = open_cache();
  const std::string key = cache_key(request, compilers);
  const auto entry = cache ? cache->find(key) : std::nullopt;
  if (auto kept = entry ? from_entry(*entry, request.name_expressions.size()) : std::nullopt) {
    return with_output_read(std::move(*kept), request.source);
  }
  const auto started = fs::file_time_type::clock::now();
  const HeaderFolders folders(request.source);
  Compiled compiled = compile(folders);
  keep_users_headers(compiled.headers_read, folders);
  std::erase(compiled.headers_read, request.source.file);
  const auto was_saved_meanwhile = [&](const std::string& header) {
    std::error_code absent;
    const auto saved = fs::last_write_time(header, absent);
    return saved >= started && saved <= fs::file_time_type::clock::now();
  };
  const bool knows_headers =
      compiled.compiler != Compiler::nvrtc || request.source.names_all_headers;
  if (cache && compiled.succeeded() && knows_headers) {
    const DiskCache::Entry made = to_entry(compiled);
    if (std::ranges::none_of(compiled.headers_read, was_saved_meanwhile)) cache->store(key, made);
  }
  return with_output_read(std::move(compiled), request.source);
}

/// Runs a CUDA compiler for each product, side by side.
Compiled make_products(const std::function<Compiled(Product)>& run) {
  std::future<Compiled> for_types = std::async(std::launch::async, run, Product::types);
  Compiled compiled = run(Product::code);
  if (!compiled.succeeded()) return compiled;
  Compiled types = for_types.get();
  if (types.ptx.empty()) return types;
  compiled.debug_ptx = without_code(types.ptx);
  compiled.headers_read = std::move(types.headers_read);
  return compiled;
}

/// Whether an error shows NVRTC's limits, and not a mistake in the file.
bool is_beyond_nvrtc(const std::string& log, const KernelSource& source) {
  const std::vector<fs::path> own_files = source.files();
  const auto is_limit = [&](const Diagnostic& error) {
    const auto says = [&](const char* text) { return contains(error.message, text); };
    const bool in_library = error.line > 0 && std::ranges::count(own_files, error.file) == 0 &&
                            error.file.is_absolute();
    // Such as SIZE_MAX, UINT64_C and uint_fast8_t, which the stand-ins for C's headers lack.
    const bool from_c_header =
        says("is undefined") &&
        std::ranges::any_of(std::array{"_MAX\"", "_MIN\"", "_C\"", "_DIG\"", "_t\"", "\"FILE\""},
                            says);
    return is_error(error) &&
           (in_library || from_c_header || says("in JIT mode") || says("open source file") ||
            says("namespace \"std\" has no member") || says("identifier \"cuda") ||
            says("unrecognized option") || says("invalid redeclaration of type name"));
  };
  return std::ranges::any_of(read_compiler_log(log, own_files), is_limit);
}

}  // namespace

void Compiled::require_success() const {
  if (!succeeded()) throw SourceError(diagnostics);
}

KernelFigures Compiled::figures_of(const std::string& kernel) const {
  const auto found = std::ranges::find(kernels, kernel, &KernelFigures::name);
  return found != kernels.end() ? *found : KernelFigures();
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
  return compile_cached(
      request, version_of(nvrtc) + version_of(nvcc), [&](const HeaderFolders& folders) {
        const auto with_nvcc = [&] {
          return make_products(
              [&](Product product) { return run_nvcc(*nvcc, request, folders, product); });
        };
        if (nvcc && (!nvrtc || request.has_host_code)) return with_nvcc();
        Compiled output =
            make_products([&](Product product) { return run_nvrtc(request, folders, product); });
        if (output.succeeded() || !is_beyond_nvrtc(output.log, request.source)) return output;
        if (nvcc) return with_nvcc();
        output.log.insert(
            0, "nvrtc: error: host code and system headers need nvcc, which was not found\n");
        return output;
      });
}

Compiled assemble(const CompileRequest& request, const std::string& ptx) {
  const auto nvcc = find_toolkit_program("nvcc");
  if (!nvcc) {
    fail(
        "cannot assemble '{}': nvcc was not found; install the CUDA Toolkit {}, or set CUDA_HOME "
        "to it",
        request.source.file.filename().string(), KS_CUDA_MAJOR_VERSION);
  }
  Compiled output{.compiler = Compiler::nvcc, .compiler_name = "nvcc", .ptx = ptx};
  run_assembler(*nvcc, request, TemporaryFolder().path(), output);
  return with_output_read(std::move(output), request.source);
}

Compiled compile_for_cpu(const CompileRequest& request) {
  const std::vector<std::string> command = host_compiler();
  if (command.empty()) {
    fail("cannot compile '{}' for the CPU: no C++ compiler was found; install g++, or set CXX",
         request.source.file.string());
  }
  return compile_cached(
      request, fmt::format("{} {}", command, version_of(command[0])),
      [&](const HeaderFolders& folders) { return run_host_compiler(command, request, folders); });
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
