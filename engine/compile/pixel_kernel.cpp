#include "compile/pixel_kernel.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "source/declarations.hpp"
#include "source/params_reader.hpp"
#include "source/text.hpp"

namespace ks {
namespace {

struct Shade {
  const Token* name = nullptr;
  Tokens arguments;

  [[nodiscard]] bool takes_pixel() const {
    return std::ranges::count(arguments, "Pixel", &Token::text) > 0;
  }
};

/// The declarations and definitions of functions called shade, outside classes.
std::vector<Shade> find_shades(Tokens tokens) {
  std::vector<Shade> found;
  for (const auto& [declaration, scope] : split_file(tokens)) {
    const std::size_t at = find_outside_brackets(declaration, {"shade", "="});
    if (at + 1 >= declaration.size() || declaration[at] == "=" || declaration[at + 1] != "(") {
      continue;
    }
    const std::size_t close = closing_bracket(declaration, at + 1);
    found.push_back({&declaration[at], declaration.subspan(at + 2, close - at - 2)});
  }
  std::ranges::stable_partition(found, &Shade::takes_pixel);
  return found;
}

/// "my blur.cu" gives my_blur_cu: what profilers show, and never a keyword.
std::string kernel_name(const std::filesystem::path& file) {
  std::string name;
  for (const char c : file.stem().string() + "_cu") {
    const bool letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    if (letter || (c >= '0' && c <= '9')) {
      name += name.empty() && !letter ? std::string{'k', c} : std::string{c};
    } else if (!name.empty() && !name.ends_with('_')) {
      name += '_';
    }
  }
  return name;
}

std::string layout_check(const ControlSchema& schema) {
  if (schema.controls.empty()) {
    return "static_assert(__is_empty(Taken), "
           "\"the second argument of shade must be a struct called Params\");";
  }
  std::string holds = fmt::format("sizeof(Taken) == {}", schema.bytes);
  for (const Control& control : schema.controls) {
    holds += fmt::format(" && offsetof(Taken, {0}) == {1} && sizeof(Taken::{0}) == {2}",
                         control.name, control.offset, control.type().bytes());
  }
  return fmt::format(
      "static_assert({}, \"Params is not laid out as it reads; remove any #pragma pack, and any "
      "#if or macro that changes its members\");",
      holds);
}

bool is_from_layout_check(const Diagnostic& error) {
  return contains(error.message, "must be a struct called") ||
         contains(error.message, "is not laid out");
}

/// The wrapper's header comes first, out of reach of the file's macros.
CompileRequest with_header(const KernelSource& source) {
  return {.source = source,
          .prepended = "#include <kernelscope/detail/wrapper.cuh>",
          .device_by_default = true};
}

/// All on the line of `shade`, which is where its errors and its time in a profile belong.
CompileRequest wrap(const KernelSource& source, const std::string& place, bool for_cuda,
                    const std::string& check) {
  CompileRequest request = with_header(source);
  std::string definition = fmt::format(
      R"(extern "C" [[gnu::visibility("default")]] const auto {} = KS_CPU_KERNEL(::shade);)",
      cpu_kernel_symbol);
  if (for_cuda) {
    const std::string name = kernel_name(source.file);
    definition = fmt::format("KS_DEFINE_CUDA_KERNEL({}, ::shade)", name);
    request.name_expressions = {"per_pixel::" + name};
  }
  request.appended = fmt::format(
      "{}namespace per_pixel {{ using Taken = ks::detail::ShadeForm<decltype(::shade)>::Params; {} "
      "{} }}",
      place, check, definition);
  return request;
}

}  // namespace

bool is_per_pixel(const KernelSource& source) {
  if (!source.mentions("__global__")) return true;
  const PreprocessedSource code = source.preprocessed();
  const std::vector<Shade> shades = find_shades(code.tokens);
  return !shades.empty() && shades[0].takes_pixel() && source.mentions("ks");
}

PixelKernel compile_pixel_kernel(const KernelSource& source, std::optional<int> architecture,
                                 const std::stop_token& cancel) {
  const PreprocessedSource code = source.preprocessed(architecture.has_value());
  const std::vector<Shade> shades = find_shades(code.tokens);
  const Shade* shade = shades.empty() ? nullptr : shades.data();
  const auto compile = [&](CompileRequest request) {
    request.architecture = architecture.value_or(0);
    request.cancel = cancel;
    return architecture ? compile_for_cuda(request) : compile_for_cpu(request);
  };
  // Where the cause of a failure is a typo, the compiler explains it best without the wrapper.
  const auto report_typos = [&] { compile(with_header(source)).require_success(); };

  PixelKernel kernel;
  try {
    if (shade == nullptr) {
      fail("{}:1: it has neither '__device__ float4 shade(ks::Pixel p)' nor a __global__ kernel",
           source.file.string());
    }
    if (split_at_commas(shade->arguments).size() > 1) kernel.schema = read_params(code);
  } catch (const Error&) {
    report_typos();
    throw;
  }

  const std::string place = line_directive(code.files[shade->name->file].name, shade->name->line);
  kernel.compiled =
      compile(wrap(source, place, architecture.has_value(), layout_check(kernel.schema)));
  if (kernel.compiled.succeeded()) return kernel;

  const Diagnostic& first = *std::ranges::find(kernel.compiled.diagnostics,
                                               Diagnostic::Severity::error, &Diagnostic::severity);
  if (first.line == shade->name->line && !is_from_layout_check(first)) {
    report_typos();
    if (shade->takes_pixel() && !shades.back().takes_pixel()) {
      fail("{}: only the kernel itself can be called 'shade'; give this function another name",
           code.place(*shades.back().name));
    }
    fail(
        "{}: write it outside any namespace as '__device__ float4 shade(ks::Pixel p)' or "
        "'__device__ float4 shade(ks::Pixel p, const Params& params)'",
        code.place(*shade->name));
  }
  fail("{}", describe_errors(kernel.compiled.diagnostics));
}

}  // namespace ks
