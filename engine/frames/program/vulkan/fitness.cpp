#include "program/vulkan/fitness.hpp"

#include <kernelscope/vulkan.hpp>

#include "compile/compile.hpp"
#include "kernels/vulkan/guard.hpp"
#include "ported/analysis.hpp"
#include "ptx/reach.hpp"
#include "ptx/stackless.hpp"

namespace ks::vulkan {
namespace {

bool calls(const PtxFunction& caller, const std::string& name) {
  return std::ranges::any_of(caller.instructions, [&](const PtxInstruction& each) {
    return each.callee && each.callee->terms[0] == name;
  });
}

bool is_called_in(const Reach& reach, const std::string& name) {
  return std::ranges::any_of(reach.functions, [&](auto* each) { return calls(*each, name); });
}

std::string users_name_of(const std::string& import) {
  if (import == "vprintf") return "printf";
  return import == "__assertfail" ? "assert" : demangle(import);
}

/// An access can fault the GPU even within the size that the launch reports, so no guard is safe.
bool uses_shared_memory(const Reach& reach, const KernelFigures& figures) {
  return figures.shared_bytes > 0 || std::ranges::any_of(reach.functions, [](auto* function) {
           return std::ranges::any_of(function->instructions, [](const PtxInstruction& each) {
             return each.has("shared");
           });
         });
}

/// Numbers that the compiler put in memory, as for sinf or for a constant local array.
bool is_table(const PtxVariable& variable) {
  return is_compilers_variable(variable.name) && variable.space == PtxVariable::Space::global &&
         !variable.contents.empty() && variable.bytes <= most_table_bytes;
}

/// Completes "this kernel ...".
std::string obstacle_in(const Compiled& code, const PtxFunction& kernel) {
  const PtxModule& module = *code.module;
  const Reach reach(module, kernel);
  if (uses_shared_memory(reach, code.figures_of(kernel.name))) return "uses shared memory";
  if (!std::ranges::all_of(reach.handles, &HandleOrigin::is_surface)) return "reads a texture";
  for (const std::string& variable : reach.variables) {
    if (!is_table(module.variables.at(variable))) {
      return fmt::format("uses the variable '{}'", demangle(variable));
    }
  }
  for (const std::string& import : module.imports) {
    if (is_called_in(reach, import)) return "calls " + users_name_of(import);
  }
  if (reach.calls_through_pointers) return "calls a function through a pointer";
  for (const PtxFunction* function : std::span(reach.functions).subspan(1)) {
    if (is_called_in(Reach(module, *function), function->name)) return "is recursive";
  }
  for (const PtxFunction* function : reach.functions) {
    for (const PtxInstruction& each : function->instructions) {
      if (each.is({"alloca", "trap", "brkpt"})) return "has the instruction " + each.operation;
      if (each.is({"bar", "barrier"}) && !each.has("warp")) return "waits for its block";
    }
  }
  if (code.figures_of(kernel.name).spill_store_bytes > 0) return "spills registers";
  if (!std::ranges::all_of(reach.functions,
                           [](auto* each) { return stack_fits_in_registers(*each); })) {
    return "has a local array that does not fit in registers";
  }
  if (kernel.needs_clusters) return "needs clusters";
  std::size_t bytes = 0;
  for (const PtxVariable& each : kernel.parameters) {
    if (each.alignment > VulkanArguments::most_alignment)
      return "has an argument that is aligned to over 16 bytes";
    bytes = round_up(bytes, each.alignment) + each.bytes;
  }
  return bytes > sizeof(GuardArguments)
             ? fmt::format("has over {} bytes of arguments", sizeof(GuardArguments))
             : "";
}

/// A ks::Target has stores to a surface too, but they do not run when it is given a pointer.
bool takes_handle(const ported::Analysis& analysis) {
  return std::ranges::any_of(analysis.all_bindings(), [](const ported::Binding* binding) {
    return binding->is(ported::Field::Kind::surface) || binding->is(ported::Field::Kind::texture);
  });
}

}  // namespace

std::set<std::string> kernels_of(const ProgramInfo& info) {
  const std::vector<std::string>& names = info.compiled->lowered_names;
  if (!info.analysis) return {names.begin(), names.end()};
  std::set<std::string> symbols;
  for (const ported::BoundPass& pass : info.analysis->passes) symbols.insert(pass.symbol);
  return symbols;
}

std::string why_unfit(const ProgramInfo& info) {
  const auto because = [](const std::string& obstacle) {
    return "it launches kernels with pointers and values alone, and this one " + obstacle;
  };
  if (info.analysis && takes_handle(*info.analysis)) return because("takes a texture or a surface");
  const Compiled& code = *info.compiled;
  for (const std::string& symbol : kernels_of(info)) {
    const PtxFunction* kernel = code.module->find(symbol);
    const std::string obstacle = kernel != nullptr ? obstacle_in(code, *kernel) : "has no PTX";
    if (!obstacle.empty()) return because(obstacle);
  }
  return "";
}

}  // namespace ks::vulkan
