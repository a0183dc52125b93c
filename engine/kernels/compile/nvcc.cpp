#include <algorithm>

#include "compile/compilers.hpp"
#include "compile/own_headers.hpp"
#include "compile/toolkit.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "os/files.hpp"
#include "os/folders.hpp"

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

/// nvcc has no name expressions, but the PTX of a variable that points at something has its name.
std::string name_variables(const std::vector<std::string>& expressions) {
  std::string code = line_directive("name expression", 1);
  for (std::size_t i = 0; i < expressions.size(); ++i) {
    code += fmt::format("__device__ auto {}{} = {};\n", name_variable, i, expressions[i]);
  }
  return code;
}

/// Reads and removes lines such as ".global .u64 kernelscope_lowered_name_0 = generic(name);".
void take_lowered_names(Compiled& output, const std::vector<std::string>& expressions) {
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

/// nvcc runs gcc, which may be missing, or so new that the build had to give it another.
std::optional<std::string> in_place_of_gcc() {
  if (const auto of_build = find_program(KS_CUDA_HOST_COMPILER)) return *of_build;
  const std::vector<std::string> host = host_compiler();
  return !find_program("gcc") && host.size() == 1 ? std::optional(host[0]) : std::nullopt;
}

}  // namespace

std::vector<std::string> nvcc_command(const fs::path& nvcc, const CompileRequest& request,
                                      Product product) {
  std::vector<std::string> command = cuda_flag_words(request, product);
  // nvcc's own default is C++17, where a file's lerp() does not clash with the standard one.
  if (std::ranges::none_of(command, sets_architecture)) {
    command.push_back(fmt::format("-arch=sm_{}", request.architecture));
  }
  command.insert(command.begin(), {nvcc.string(), "--expt-relaxed-constexpr"});
  if (std::ranges::none_of(command, is_for_debuggers)) command.emplace_back("-lineinfo");
  const bool user_chose =
      !environment_variable("NVCC_CCBIN").empty() ||
      std::ranges::any_of(command, [](const std::string& flag) {
        return flag.starts_with("-ccbin") || flag.starts_with("--compiler-bindir");
      });
  if (const auto host = user_chose ? std::nullopt : in_place_of_gcc())
    command.push_back("-ccbin=" + *host);
  return command;
}

void run_assembler(const fs::path& nvcc, const CompileRequest& request, const fs::path& folder,
                   Compiled& output) {
  std::vector<std::string> command = nvcc_command(nvcc, request);
  command.insert(command.end(), {"-cubin", "unit.ptx", "-o", "unit.cubin", "-Xptxas=-v"});
  write_file(folder / "unit.ptx", output.ptx);
  if (run_compiler(command, folder, request.cancel, output.log)) {
    output.binary = read_file(folder / "unit.cubin", max_output_bytes);
  }
}

Compiled run_nvcc(const fs::path& nvcc, const CompileRequest& request, const HeaderFolders& folders,
                  Product product) {
  Stage stage;
  write_file(stage.path() / "kernelscope-defines.h", define_lines(request.source.options, true));
  write_file(stage.path() / "kernelscope-unit.cu",
             translation_unit(request, product) + name_variables(request.name_expressions));

  std::vector<std::string> to_ptx = nvcc_command(nvcc, request, product);
  const std::string own = stage.link_to(own_headers_folder());
  to_ptx.insert(to_ptx.end(), {"-ptx", "kernelscope-unit.cu", "-o", "unit.ptx",
                               "-I" + own + "/include", "-Xcompiler=-imacros,kernelscope-defines.h",
                               "-include", own + "/compat/nvcc.cuh"});
  if (product == Product::types) to_ptx.insert(to_ptx.end(), {"-MMD", "-MF", "unit.d"});
  if (!folders.home.empty()) to_ptx.push_back("-Xcompiler=-iquote," + stage.link_to(folders.home));
  for (const fs::path& folder : folders.others) to_ptx.push_back("-I" + stage.link_to(folder));
  to_ptx.insert(to_ptx.end(), {"-isystem", stage.link_to(kernel_libraries_folder())});

  Compiled output{Compiler::nvcc, "nvcc"};
  const auto read = [&](const char* name) {
    return read_file(stage.path() / name, max_output_bytes);
  };
  if (run_compiler(to_ptx, stage.path(), request.cancel, output.log)) {
    output.ptx = stage.with_real_paths(read("unit.ptx"), true);
    if (product == Product::types) {
      for (const std::string& file : read_dependencies(read("unit.d"))) {
        output.headers_read.push_back(stage.with_real_paths(file, false));
      }
    } else {
      take_lowered_names(output, request.name_expressions);
      run_assembler(nvcc, request, stage.path(), output);
    }
  }
  output.log = stage.with_real_paths(output.log, false);
  return output;
}

}  // namespace ks
