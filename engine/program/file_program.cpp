#include "program/file_program.hpp"

#include <mutex>

#include "compile/shared_object.hpp"
#include "core/log.hpp"
#include "core/names.hpp"
#include "program/catalogue.hpp"
#include "program/checked_code.hpp"
#include "program/pixel_program.hpp"
#include "program/plain_program.hpp"
#include "source/text.hpp"

namespace ks {
namespace {

/// Trials, checks and restarts each run a kernel's `new` again, and nothing frees what it took. The
/// heap's size can be set only before its first use.
void make_room_on_heap(const Compiled& compiled, const CudaDevice& device) {
  constexpr std::size_t heap_bytes = 256 << 20;  // CUDA's default is 8 MB
  static std::once_flag once;
  if (!contains(compiled.ptx, "malloc")) return;
  std::call_once(once, [&] {
    check_cuda(cudaSetDevice(device.index), "select the CUDA device");
    warn_cuda(cudaDeviceSetLimit(cudaLimitMallocHeapSize, heap_bytes), "enlarge the GPU's heap");
  });
}

PixelCode load_on_cuda(const ProgramInfo& info, MemoryChecks when, const CudaDevice& device) {
  make_room_on_heap(*info.compiled, device);
  const std::string& symbol = info.compiled->lowered_names.at(0);
  const auto library = std::make_shared<CudaLibrary>(info.compiled->binary, device);
  PixelCode code{.cuda_kernel = library->kernel(symbol), .owner = library};
  code.checked = CheckedCode::load(info, when, device);
  if (code.checked) code.checked_kernel = code.checked->library().kernel(checked_prefix + symbol);
  return code;
}

PixelCode load_on_cpu(const Compiled& compiled) {
  const auto library = std::make_shared<SharedObject>(compiled.binary);
  return {.cpu_rows = *static_cast<const detail::ShadeRows*>(library->symbol(cpu_kernel_symbol)),
          .owner = library};
}

std::shared_ptr<const Program> load_pixel_program(const KernelSource& source, MemoryChecks when,
                                                  const CudaDevice* device,
                                                  const std::stop_token& cancel) {
  const auto architecture = device != nullptr ? std::optional(device->architecture) : std::nullopt;
  ProgramInfo info =
      describe_pixel_file(source, compile_pixel_kernel(source, architecture, cancel));
  log_warnings(*info.compiled);
  PixelCode code =
      device != nullptr ? load_on_cuda(info, when, *device) : load_on_cpu(*info.compiled);
  return std::make_shared<PixelProgram>(std::move(info), std::move(code));
}

}  // namespace

KernelSource read_kernel(const std::string& kernel, const KernelOptions& options) {
  const CompileOptions compile{{options.include_folders.begin(), options.include_folders.end()},
                               options.defines,
                               options.cuda_flags};
  if (is_kernel_file(kernel)) return load_source(kernel, compile);
  const std::string& text = find_named(kernel_catalogue(), kernel, "kernel").source;
  if (text.empty()) fail_usage("'{}' is built in, and is not one kernel file", kernel);
  return make_source(kernel + ".cu", text, compile);
}

std::shared_ptr<const Program> load_file_program(const std::string& kernel,
                                                 const KernelOptions& options,
                                                 const CudaDevice* device,
                                                 const std::stop_token& cancel) {
  const KernelSource source = read_kernel(kernel, options);
  if (is_per_pixel(source))
    return load_pixel_program(source, options.memory_checks, device, cancel);
  if (device == nullptr) refuse_plain_on_cpu(kernel);
  ProgramInfo info = describe_plain_file(
      source, plain::analyse(source, options.plain, device->architecture, cancel));
  log_warnings(*info.compiled);
  make_room_on_heap(*info.compiled, *device);
  return make_plain_program(std::move(info), options.memory_checks, *device);
}

ProgramInfo describe_pixel_file(const KernelSource& source, PixelKernel kernel) {
  std::vector<std::string> included = source.options.defines;
  for (const SourceFile& header : source.headers) included.push_back(header.text);
  const bool on_disk = source.file.is_absolute();
  ProgramInfo info = describe_pixel_kernel(on_disk ? source.file.filename() : source.file.stem(),
                                           source.text, std::move(kernel.schema), included);
  if (on_disk) info.files = source.files();
  // A header that could not be read here may use either, and neither may silently be missing.
  if (!source.headers_are_known) info.keeps_state = info.reads_input = true;
  info.compiled = std::make_shared<Compiled>(std::move(kernel.compiled));
  return info;
}

void log_warnings(const Compiled& compiled) {
  for (const Diagnostic& warning : compiled.diagnostics) {
    // The log adds the word "warning".
    log(LogLevel::warning,
        to_string(
            Diagnostic{.file = warning.file, .line = warning.line, .message = warning.message}));
  }
}

}  // namespace ks
