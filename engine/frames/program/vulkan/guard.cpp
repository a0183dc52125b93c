#include "program/vulkan/guard.hpp"

#include <kernelscope/vulkan.hpp>

#include "compile/compile.hpp"
#include "core/embedded.hpp"
#include "gpu/vulkan_buffer.hpp"
#include "kernels/vulkan/guard.hpp"

namespace ks {
std::span<const EmbeddedFile> vulkan_sources();
}

namespace ks::vulkan {

Compiled compile_own(const std::string& name, const std::string& kernel, int architecture) {
  // The header takes the place of the file's first line that includes anything.
  std::string text(embedded_file(vulkan_sources(), name + ".cu"));
  const std::size_t include = text.find("#include");
  text.replace(include, text.find('\n', include) - include,
               embedded_file(vulkan_sources(), name + ".hpp"));
  Compiled compiled =
      compile_for_cuda({.source = make_source(name + ".cu", text, {.defines = {"KS_FOR_VULKAN"}}),
                        .architecture = architecture,
                        .name_expressions = {kernel}});
  compiled.require_success();
  return compiled;
}

bool Guard::run() {
  const Compiled code = compile_own("guard", "kernelscope_guard", architecture_);
  const VulkanApi& api = queue_.api();
  VulkanModule module(api.device, KS_VK(api, vkGetDeviceProcAddr), code.binary.data(),
                      code.binary.size());
  const VulkanKernel kernel = module.kernel(code.lowered_names.at(0));
  constexpr std::array<unsigned, 2> shape{2, 32};
  const VulkanBuffer buffer(queue_, sizeof shape);
  KS_VK(api, vkCmdFillBuffer)(queue_.commands(), buffer.handle(), 0, VK_WHOLE_SIZE, 0);
  queue_.barrier();
  kernel.record(queue_.commands(), {{shape[0], 1, 1}, {shape[1], 1, 1}},
                GuardArguments{.report = buffer.address(), .last = guard_magic ^ buffer.address()});
  queue_.barrier();
  queue_.finish();
  std::array<unsigned, 2> report{};
  buffer.read(std::as_writable_bytes(std::span(report)));
  return report == shape;
}

void Guard::require() {
  if (!passed_) passed_ = run();
  if (!*passed_) fail("in a trial, this driver's Vulkan could not give a kernel its arguments");
}

}  // namespace ks::vulkan
