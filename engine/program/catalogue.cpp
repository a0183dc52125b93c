#include "program/catalogue.hpp"

#include "core/embedded.hpp"
#include "core/names.hpp"
#include "kernels/builtins.hpp"
#include "program/downsample_program.hpp"
#include "program/examples.hpp"
#include "program/file_program.hpp"
#include "program/pixel_program.hpp"
#include "source/params_reader.hpp"

namespace ks {

std::span<const EmbeddedFile> builtin_sources();

namespace {

using Programs = std::vector<std::shared_ptr<const Program>>;

Programs make_builtins() {
  Programs programs;
  for (const BuiltinForCuda& builtin : builtins_for_cuda()) {
    const std::string file = fmt::format("builtin/{}.cu", builtin.name);
    const std::string source(embedded_file(builtin_sources(), file));
    const PixelCode code{builtin.kernel,
                         find_named(builtins_for_cpu(), builtin.name, "kernel").shade_rows};
    programs.push_back(std::make_shared<PixelProgram>(
        describe_pixel_kernel(builtin.name, source, read_params(source, file)), code));
  }
  programs.push_back(std::make_shared<DownsampleProgram>(
      embedded_file(builtin_sources(), "downsample/params.hpp")));
  return programs;
}

const Programs& builtins() {
  static const Programs programs = make_builtins();
  return programs;
}

}  // namespace

std::span<const ProgramInfo> kernel_catalogue() {
  static const std::vector<ProgramInfo> catalogue = [] {
    std::vector<ProgramInfo> infos;
    for (const auto& program : builtins()) infos.push_back(program->info());
    for (ProgramInfo& example : example_kernels()) infos.push_back(std::move(example));
    return infos;
  }();
  return catalogue;
}

bool is_kernel_file(std::string_view kernel) {
  return kernel.find_first_of("./") != std::string_view::npos;
}

std::shared_ptr<const Program> load_program(const std::string& kernel, const KernelOptions& options,
                                            const CudaDevice* device,
                                            const std::stop_token& cancel) {
  for (const auto& builtin : builtins()) {
    if (builtin->info().name == kernel) return builtin;
  }
  return load_file_program(kernel, options, device, cancel);
}

}  // namespace ks
