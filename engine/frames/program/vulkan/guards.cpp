#include "program/vulkan/guards.hpp"

#include <kernelscope/vulkan.hpp>

#include "compile/compile.hpp"
#include "core/embedded.hpp"
#include "gpu/vulkan_buffer.hpp"
#include "kernels/vulkan/guards.hpp"

namespace ks {
std::span<const EmbeddedFile> vulkan_sources();
}

namespace ks::vulkan {
namespace {

struct Trial {
  const char* macro;
  const char* subject;  // completes "cannot give a kernel ..."
  bool (*is_sound)(unsigned long long given);
};

constexpr VkExtent3D guard_grid{2, 1, 1};
constexpr VkExtent3D guard_block{32, 1, 1};

/// In the order of Use.
constexpr std::array<Trial, 3> trials{{
    {"KS_TRY_ARGUMENTS", "its arguments",
     [](unsigned long long shape) { return shape == guard_grid.width * 1000 + guard_block.width; }},
    {"KS_TRY_TABLES", "the tables that sinf and its kin have; __sinf needs none",
     [](unsigned long long address) { return address >= 1 << 16 && address % 4 == 0; }},
    // The stack grows down from the end of a window of 16 MB. With none, the offset wraps round.
    {"KS_TRY_STACK", "a stack, which sinf and local arrays need",
     [](unsigned long long offset) { return offset > 0 && offset < 1 << 24; }},
}};

}  // namespace

Compiled compile_own(const std::string& name, const std::string& kernel, int architecture,
                     const std::vector<std::string>& defines) {
  // The header takes the place of the file's first line that includes anything.
  std::string text(embedded_file(vulkan_sources(), name + ".cu"));
  const std::size_t include = text.find("#include");
  text.replace(include, text.find('\n', include) - include,
               embedded_file(vulkan_sources(), name + ".hpp"));
  Compiled compiled =
      compile_for_cuda({.source = make_source(name + ".cu", text, {.defines = defines}),
                        .architecture = architecture,
                        .name_expressions = {kernel}});
  compiled.require_success();
  return compiled;
}

bool Guards::works(Use use) {
  const Trial& trial = trials.at(static_cast<std::size_t>(use));
  const Compiled code = compile_own("guards", "kernelscope_guard", architecture_, {trial.macro});
  const VulkanApi& api = queue_.api();
  VulkanModule module(api.device, KS_VK(api, vkGetDeviceProcAddr), code.binary.data(),
                      code.binary.size());
  const VulkanKernel kernel = module.kernel(code.lowered_names.at(0));
  const VulkanBuffer buffer(queue_, sizeof(GuardReport));
  const auto run = [&](unsigned touches) {
    KS_VK(api, vkCmdFillBuffer)(queue_.commands(), buffer.handle(), 0, VK_WHOLE_SIZE, 0);
    queue_.barrier();
    kernel.record(queue_.commands(), {guard_grid, guard_block},
                  Guard{.report = buffer.address(),
                        .touches = touches,
                        .last = guard_magic ^ buffer.address()});
    queue_.barrier();
    queue_.finish();
    GuardReport report{};
    buffer.read(std::as_writable_bytes(std::span(&report, 1)));
    return report;
  };
  return trial.is_sound(run(0).given) && run(1).answer == guard_answer;
}

void Guards::require(Use use) {
  if (use != Use::arguments) require(Use::arguments);
  if (!tried_.contains(use)) {
    const bool result = works(use);
    tried_[use] = result;
  }
  if (tried_.at(use)) return;
  fail("in a trial, this driver's Vulkan could not give a kernel {}",
       trials.at(static_cast<std::size_t>(use)).subject);
}

}  // namespace ks::vulkan
