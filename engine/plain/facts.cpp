#include "plain/facts.hpp"

#include <algorithm>
#include <set>

#include "source/text.hpp"

namespace ks::plain {
namespace {

using Names = std::set<std::string>;

std::string_view operation(const PtxInstruction& instruction) {
  return std::string_view(instruction.opcode).substr(0, instruction.opcode.find('.'));
}

/// The kernel and the functions that it names. A call through a pointer may reach any function.
std::vector<const PtxFunction*> reachable(const PtxModule& module, const PtxFunction& kernel) {
  std::vector<const PtxFunction*> found{&kernel};
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const PtxInstruction& instruction : found[next]->instructions) {
      if (operation(instruction) != "call") continue;
      Names named;
      for (const PtxOperand& operand : instruction.operands) {
        named.insert(operand.names.begin(), operand.names.end());
      }
      const bool indirect = std::ranges::any_of(named, [](auto& name) { return name[0] == '%'; });
      for (const PtxFunction& function : module.functions) {
        if (!function.is_kernel && (indirect || named.contains(function.name)) &&
            std::ranges::count(found, &function) == 0) {
          found.push_back(&function);
        }
      }
    }
  }
  return found;
}

/// A surface store has no type, but the instruction that made its value has.
bool holds_float(const PtxFunction& function, const std::string& name) {
  if (name.starts_with("%f")) return true;
  return std::ranges::any_of(function.instructions, [&](const PtxInstruction& made) {
    if (made.operands.size() < 2 || made.operands[0].is_address ||
        std::ranges::count(made.operands[0].names, name) == 0) {
      return false;
    }
    if (operation(made) == "cvt") return contains(made.opcode, ".f32.");
    const std::vector<std::string>& from = made.operands[1].names;
    return made.opcode.ends_with(".f32") ||
           (operation(made) == "mov" && from.size() == 1 && from[0].starts_with("%f"));
  });
}

const Layout* stored_layout(const PtxFunction& function, const PtxInstruction& store) {
  const std::string& opcode = store.opcode;
  const bool four = contains(opcode, ".v4");
  const bool two = contains(opcode, ".v2");
  if (contains(opcode, ".b8")) return &find_layout(four ? "rgba8" : two ? "rg8" : "r8");
  if (contains(opcode, ".b16")) return &find_layout(four ? "rgba16f" : two ? "rgba8" : "r16f");
  if (contains(opcode, ".b64")) return &find_layout(two ? "rgba32f" : "rgba16f");
  if (four) return &find_layout("rgba32f");
  const std::vector<std::string>& values = store.operands.back().names;
  if (!values.empty() && holds_float(function, values[0])) {
    return &find_layout(two ? "rg32f" : "r32f");
  }
  return &find_layout(two ? "rgba16f" : "rgba8");
}

void note_name(KernelFacts& facts, const PtxModule& module, const std::string& name) {
  facts.thread_x |= name == "%tid.x" || name == "%laneid";
  facts.thread_y |= name == "%tid.y";
  facts.block_x |= name == "%ctaid.x";
  facts.block_y |= name == "%ctaid.y";
  facts.grid_width |= name == "%nctaid.x";
  facts.block_size |= name.starts_with("%ntid.");
  if (const auto variable = module.variables.find(name); variable != module.variables.end()) {
    facts.static_shared |= variable->second.space == PtxVariable::Space::shared;
    facts.dynamic_shared |= variable->second.space == PtxVariable::Space::dynamic_shared;
  }
}

Access memory_access(std::string_view operation) {
  if (operation == "st" || operation == "sust") return {.writes = true};
  if (operation == "ld" || operation == "ldu" || operation == "suld" || operation == "tex" ||
      operation == "tld4") {
    return {.reads = true};
  }
  return {true, true};  // atomics and bulk copies
}

/// Follows an address from `holders` through every register that is computed from it.
Access follow(const PtxFunction& function, Names holders) {
  const auto holds = [&](const PtxOperand& operand) {
    return std::ranges::any_of(operand.names, [&](auto& name) { return holders.contains(name); });
  };
  Access access;
  for (std::size_t known = 0; known != holders.size();) {
    known = holders.size();
    for (const PtxInstruction& instruction : function.instructions) {
      const std::vector<PtxOperand>& operands = instruction.operands;
      if (std::ranges::any_of(operands, &PtxOperand::is_address)) {
        for (std::size_t i = 0; i < operands.size(); ++i) {
          if (!holds(operands[i])) continue;
          if (operands[i].is_address) {
            access |= memory_access(operation(instruction));
          } else if (i > 0) {
            return {true, true};  // it is stored, or passed to a function
          }
        }
      } else if (operation(instruction) != "setp" &&
                 std::any_of(operands.begin() + 1, operands.end(), holds)) {
        holders.insert(operands[0].names.begin(), operands[0].names.end());
      }
    }
  }
  return access;
}

}  // namespace

KernelFacts read_facts(const PtxModule& module, const PtxFunction& kernel) {
  KernelFacts facts{.max_threads = kernel.max_threads};
  for (const PtxFunction* function : reachable(module, kernel)) {
    facts.static_shared |= function->declares_shared;
    for (const PtxInstruction& instruction : function->instructions) {
      if (operation(instruction) == "sust" && facts.surface_layout == nullptr) {
        facts.surface_layout = stored_layout(*function, instruction);
      } else if (operation(instruction) == "tex") {
        facts.integer_texture |= !contains(instruction.opcode, ".v4.f");
        facts.linear_texture |=
            contains(instruction.opcode, ".1d.") && instruction.opcode.ends_with("s32");
      }
      for (const PtxOperand& operand : instruction.operands) {
        for (const std::string& name : operand.names) note_name(facts, module, name);
      }
    }
  }
  return facts;
}

Access argument_access(const PtxFunction& kernel, std::size_t argument, std::size_t offset) {
  const std::string& parameter = kernel.parameters.at(argument).name;
  Names holders;
  for (const PtxInstruction& instruction : kernel.instructions) {
    if (instruction.operands.size() != 2) continue;
    const PtxOperand& from = instruction.operands[1];
    if (from.names.size() != 1 || from.names[0] != parameter) continue;
    if (!from.is_address) return {true, true};  // a struct that is reached through its address
    if (from.offset > offset) continue;
    const std::vector<std::string>& loaded = instruction.operands[0].names;
    const std::size_t index = (offset - from.offset) / sizeof(void*);
    if (index < loaded.size() && instruction.opcode.ends_with("64")) holders.insert(loaded[index]);
  }
  return follow(kernel, holders);
}

Access variable_access(const PtxModule& module, const PtxFunction& kernel,
                       const std::string& symbol) {
  Access access;
  for (const PtxFunction* function : reachable(module, kernel)) {
    access |= follow(*function, {symbol});
  }
  if (module.variables.at(symbol).space == PtxVariable::Space::constant) access.writes = false;
  return access;
}

}  // namespace ks::plain
