#include <algorithm>

#include "compile/compilers.hpp"
#include "compile/own_headers.hpp"
#include "core/error.hpp"
#include "os/files.hpp"
#include "os/folders.hpp"
#include "source/text.hpp"

namespace ks {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view name_variable = "kernelscope_lowered_name_";

/// nvcc starts its steps through a shell, and splits its arguments at commas. So the user's paths
/// and defines never reach its command line: they stand in a folder as links and a header.
class Stage {
 public:
  [[nodiscard]] const fs::path& path() const { return folder_.path(); }

  std::string link_to(const fs::path& target) {
    std::string name = fmt::format("kernelscope-link-{}", links_.size());
    fs::create_directory_symlink(target, folder_ / name);
    links_.emplace_back(name, target);
    return name;
  }

  /// Puts the real paths back into a log, or into PTX, where they are escaped.
  [[nodiscard]] std::string with_real_paths(std::string text, bool escaped) const {
    for (const auto& [name, target] : links_) {
      const std::string plain = (target / "").string();
      const std::string real = escaped ? escape(plain) : plain;
      for (const std::string& link : {(fs::canonical(path()) / name / "").string(), name + "/"}) {
        for (std::size_t at = 0; (at = text.find(link, at)) != std::string::npos;) {
          text.replace(at, link.size(), real);
          at += real.size();
        }
      }
    }
    return text;
  }

 private:
  static std::string escape(std::string_view text) {
    std::string escaped;
    for (const unsigned char c : text) {
      const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
      escaped += plain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
    }
    return escaped;
  }

  TemporaryFolder folder_;
  std::vector<std::pair<std::string, fs::path>> links_;
};

std::string as_header(const std::vector<std::string>& defines) {
  std::string header;
  for (const std::string& define : defines) {
    const std::size_t equals = define.find('=');
    header += fmt::format("#define {} {}\n\n", define.substr(0, equals),
                          equals == std::string::npos ? "1" : define.substr(equals + 1));
  }
  return header;
}

/// nvcc has no name expressions, but the PTX of a variable that points at something has its name.
std::string name_variables(const std::vector<std::string>& expressions) {
  std::string code = line_directive("name expression", 1);
  for (std::size_t i = 0; i < expressions.size(); ++i) {
    code += fmt::format("__device__ auto {}{} = {};\n", name_variable, i, expressions[i]);
  }
  return code;
}

/// Reads and removes lines such as ".global .u64 kernelscope_lowered_name_0 = generic(name);".
void take_lowered_names(CompilerOutput& output, const std::vector<std::string>& expressions) {
  std::string& ptx = output.ptx;
  for (std::size_t i = 0; i < expressions.size(); ++i) {
    const std::string assignment = fmt::format("{}{} = ", name_variable, i);
    const std::size_t at = ptx.find(assignment);
    if (at == std::string::npos) fail("'{}' is not a kernel or a variable", expressions[i]);
    const std::size_t end = ptx.find(';', at);
    const std::string value = ptx.substr(at + assignment.size(), end - at - assignment.size());
    output.lowered_names.emplace_back(trim(split(value, '(').back(), ")"));
    const std::size_t start = ptx.rfind('\n', at);
    ptx.erase(start, end + 1 - start);
  }
}

}  // namespace

std::vector<std::string> nvcc_command(const fs::path& nvcc, const CompileRequest& request) {
  std::vector<std::string> command = cuda_flag_words(request);
  // nvcc's own default is C++17, where a file's lerp() does not clash with the standard one.
  if (std::ranges::none_of(command, sets_architecture)) {
    command.push_back(fmt::format("-arch=sm_{}", request.architecture));
  }
  command.insert(command.begin(), {nvcc.string(), "-lineinfo", "--expt-relaxed-constexpr"});
  const std::vector<std::string> host = host_compiler();
  if (!find_program("gcc") && host.size() == 1) command.push_back("-ccbin=" + host[0]);
  return command;
}

CompilerOutput run_nvcc(const fs::path& nvcc, const CompileRequest& request) {
  const KernelSource& source = request.source;
  Stage stage;
  write_file(stage.path() / "kernelscope-defines.h", as_header(source.options.defines));
  write_file(stage.path() / "kernelscope-unit.cu",
             translation_unit(request) + name_variables(request.name_expressions));

  std::vector<std::string> to_ptx = nvcc_command(nvcc, request);
  std::vector<std::string> to_cubin = to_ptx;
  const std::string own = stage.link_to(own_headers_folder());
  to_ptx.insert(to_ptx.end(), {"-ptx", "kernelscope-unit.cu", "-o", "unit.ptx",
                               "-I" + own + "/include", "-Xcompiler=-imacros,kernelscope-defines.h",
                               "-include", own + "/compat/nvcc.cuh"});
  if (source.file.is_absolute()) {
    to_ptx.push_back("-Xcompiler=-iquote," + stage.link_to(source.file.parent_path()));
  }
  for (const fs::path& folder : source.options.include_folders) {
    to_ptx.push_back("-I" + stage.link_to(folder));
  }
  to_cubin.insert(to_cubin.end(), {"-cubin", "unit.ptx", "-o", "unit.cubin", "-Xptxas=-v"});

  CompilerOutput output{Compiler::nvcc, "nvcc"};
  if (run_compiler(to_ptx, stage.path(), request.cancel, output.log)) {
    output.ptx =
        stage.with_real_paths(read_file(stage.path() / "unit.ptx", max_output_bytes), true);
    take_lowered_names(output, request.name_expressions);
    write_file(stage.path() / "unit.ptx", output.ptx);
    if (run_compiler(to_cubin, stage.path(), request.cancel, output.log)) {
      output.binary = read_file(stage.path() / "unit.cubin", max_output_bytes);
    }
  }
  output.log = stage.with_real_paths(output.log, false);
  return output;
}

}  // namespace ks
