#include "program/vulkan/code.hpp"

#include <cstring>

#include "compile/compile.hpp"
#include "ptx/reach.hpp"
#include "ptx/stackless.hpp"

namespace ks::vulkan {
namespace {

/// The argument, with Vulkan's addresses in place of CUDA's.
std::vector<std::byte> translated(const Value& argument, const VulkanQueue& queue) {
  std::vector<std::byte> bytes = argument.bytes;
  for (const Value::Reference& reference : argument.references) {
    const void* shared = nullptr;
    std::memcpy(static_cast<void*>(&shared), &bytes.at(reference.offset), sizeof shared);
    if (shared == nullptr) continue;
    if (reference.is_handle) fail("a launch in Vulkan cannot take a texture or a surface");
    const VkDeviceAddress address = queue.locate(shared).address;
    std::memcpy(&bytes.at(reference.offset), &address, sizeof address);
  }
  return bytes;
}

/// With as few registers over the original's as will do. Left alone, ptxas takes up to twice as
/// many.
Compiled assemble_without_spills(const CompileRequest& request, const std::string& ptx,
                                 const std::map<std::string, std::string>& symbols, int registers) {
  constexpr int most_registers = 255;
  Compiled code;
  for (const int more : {0, 16, most_registers}) {
    CompileRequest limited = request;
    limited.source.options.cuda_flags.push_back(
        fmt::format("--maxrregcount={}", std::min(round_up(registers, 8) + more, most_registers)));
    code = assemble(limited, ptx);
    code.require_success();
    // What a called function spills shows only in its kernel's stack.
    const auto has_stack = [&](const auto& each) {
      return code.figures_of(each.second).stack_bytes > 0;
    };
    if (std::ranges::none_of(symbols, has_stack)) break;
  }
  return code;
}

}  // namespace

Code::Code(const ProgramInfo& info, Guard& guard) : queue_(guard.queue()) {
  if (!info.why_not_in_vulkan.empty()) fail("{}", info.why_not_in_vulkan);
  guard.require();
  const int architecture = guard.architecture();
  if (!info.compiled) {
    // A built-in kernel's machine code is inside this program, where only CUDA can get at it.
    const ProgramInfo file = describe_kernel(info.name, {}, architecture);
    if (!file.why_not_in_vulkan.empty()) fail("{}", file.why_not_in_vulkan);
    load_file(file, {{"built-in " + info.name, file.compiled->lowered_names.at(0)}}, architecture);
    return;
  }
  Symbols symbols;
  for (const std::string& symbol : kernels_of(info)) symbols[symbol] = symbol;
  load_file(info, symbols, architecture);
  if (!info.analysis) return;
  const Compiled convert = compile_own("convert", "ks::ported::convert", architecture);
  load(convert, {{"built-in convert", convert.lowered_names.at(0)}});
}

VkDeviceAddress Code::add_table(const PtxVariable& table) {
  std::string contents = table.contents;
  contents.resize(round_up(table.bytes, std::size_t{4}));
  const VulkanBuffer& buffer = tables_.emplace_back(queue_, contents.size());
  KS_VK(queue_.api(), vkCmdUpdateBuffer)(queue_.commands(), buffer.handle(), 0, contents.size(),
                                         contents.data());
  queue_.barrier();
  return buffer.address();
}

// Nothing says that the driver gives a launch its variables or a stack, and no trial of either is
// sure to be harmless. So the code is made to need neither.
void Code::load_file(const ProgramInfo& file, const Symbols& symbols, int architecture) {
  const Compiled& code = *file.compiled;
  std::map<std::string, std::uint64_t> tables;
  bool has_stack = false;
  int registers = 0;
  for (const auto& [key, symbol] : symbols) {
    const KernelFigures figures = code.figures_of(symbol);
    has_stack = has_stack || figures.stack_bytes > 0;
    registers = std::max(registers, figures.registers);
    for (const std::string& name : Reach(*code.module, *code.module->find(symbol)).variables) {
      if (!tables.contains(name)) tables[name] = add_table(code.module->variables.at(name));
    }
  }
  if (tables.empty() && !has_stack) return load(code, symbols);
  load(assemble_without_spills({.source = *file.file, .architecture = architecture},
                               make_stackless(*code.module, tables), symbols, registers),
       symbols);
}

void Code::load(const Compiled& code, const Symbols& symbols) {
  for (const auto& [key, symbol] : symbols) {
    const KernelFigures figures = code.figures_of(symbol);
    if (figures.name.empty() || figures.stack_bytes > 0 ||
        !Reach(*code.module, *code.module->find(symbol)).variables.empty()) {
      fail("a launch in Vulkan has no stack and no variables, and '{}' may need them",
           demangle(symbol));
    }
  }
  const VulkanApi& api = queue_.api();
  VulkanModule& module = modules_.emplace_back(api.device, KS_VK(api, vkGetDeviceProcAddr),
                                               code.binary.data(), code.binary.size());
  queue_.expect_slow_launches();
  for (const auto& [key, symbol] : symbols) {
    const PtxFunction& ptx = *code.module->find(symbol);
    const KernelFigures figures = code.figures_of(symbol);
    kernels_.emplace(key, Kernel{module.kernel(symbol), ptx.parameters,
                                 std::min(figures.max_block_threads(),
                                          ptx.max_threads > 0 ? ptx.max_threads : 1024)});
  }
}

void Code::record(const Pass& pass) const {
  const Kernel& kernel =
      kernels_.at(pass.builtin != nullptr ? "built-in " + pass.name : pass.symbol);
  // CUDA would refuse these, and nothing says that Vulkan does.
  const dim3 grid = pass.grid;
  const dim3 block = pass.block;
  if (1ULL * block.x * block.y * block.z - 1 >= kernel.max_threads || grid.x - 1 >= INT_MAX ||
      grid.y - 1 >= 65535 || grid.z - 1 >= 65535) {
    fail("cannot launch '{}' with {}x{} blocks of {}x{} threads", pass.name, grid.x, grid.y,
         block.x, block.y);
  }
  VulkanArguments arguments;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    std::vector<std::byte> bytes = translated(pass.arguments.at(i), queue_);
    bytes.resize(kernel.parameters[i].bytes);  // an empty struct has one
    arguments.add(bytes.data(), bytes.size(), kernel.parameters[i].alignment);
  }
  kernel.function.record(queue_.commands(), {{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}},
                         arguments);
  queue_.end_launch();
}

void Code::launch(std::span<Pass> passes, StageClock& clock) const {
  while (!passes.empty()) {
    const std::span<Pass> together = take_timed_together(passes);
    const StageClock::Scope timed(clock, together[0].stage, queue_, together[0].clock.c_str());
    for (const Pass& pass : together) record(pass);
  }
}

void copy_box(VulkanQueue& queue, const CopyStep& step, const std::byte* from,
              const std::byte* to) {
  const VulkanQueue::Location source = queue.locate(from + step.from.offset);
  const VulkanQueue::Location target = queue.locate(to + step.to.offset);
  const std::size_t row_bytes = step.box.row_bytes;
  std::vector<VkBufferCopy> rows(step.box.rows);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows[row] = {source.offset + row * std::max(step.from.pitch, row_bytes),
                 target.offset + row * std::max(step.to.pitch, row_bytes), row_bytes};
  }
  if (std::max(step.from.pitch, step.to.pitch) <= row_bytes) {
    rows = {{source.offset, target.offset, row_bytes * rows.size()}};
  }
  KS_VK(queue.api(), vkCmdCopyBuffer)(queue.commands(), source.buffer, target.buffer, rows.size(),
                                      rows.data());
  queue.barrier();
}

}  // namespace ks::vulkan
