#include "ptx/stackless.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ptx/rewriter.hpp"

namespace ks {
namespace {

constexpr std::size_t word_bytes = 4;

bool is_local(const PtxVariable& variable) {
  return variable.space == PtxVariable::Space::local;
}

/// Moves one word between `%ks_word` and the place that is `%ks_at` plus `offset`. A register
/// cannot be indexed, so each is asked in turn.
std::string move_word(bool is_load, std::size_t offset, std::size_t stack_bytes) {
  std::string code = is_load ? "mov.b32 %ks_word, 0;\n" : "";
  for (std::size_t at = offset; at < stack_bytes; at += word_bytes) {
    const std::string slot = fmt::format("%ks_stack{}", at / word_bytes);
    code += fmt::format("setp.eq.u32 %ks_here, %ks_at, {0}; selp.b32 {1}, {2}, {1}, %ks_here;\n",
                        at - offset, is_load ? "%ks_word" : slot, is_load ? slot : "%ks_word");
  }
  return code;
}

/// The register may be wider than the type.
std::string move_lane(const PtxInstruction& access, std::size_t lane, std::size_t stack_bytes) {
  const bool is_load = access.is({"ld"});
  const PtxOperand& values = access.operands.at(is_load ? 0 : 1);
  const std::string& value = values.terms.at(lane);
  const std::size_t bytes = ptx_type_bytes(access.type());
  const std::string first = move_word(is_load, lane * bytes, stack_bytes);
  if (bytes > word_bytes) {
    const std::string second = move_word(is_load, lane * bytes + word_bytes, stack_bytes);
    if (is_load) {
      return fmt::format("{}mov.b32 %ks_half, %ks_word;\n{}mov.b64 {}, {{%ks_half, %ks_word}};\n",
                         first, second, value);
    }
    return fmt::format(
        "mov.b64 %ks_wide, {}; mov.b64 {{%ks_word, %ks_half}}, %ks_wide;\n"
        "{}mov.b32 %ks_word, %ks_half;\n{}",
        value, first, second);
  }
  const bool is_wider = values.register_bytes.at(lane) > word_bytes;
  if (!is_load) {
    return fmt::format("{} %ks_word, {};\n{}", is_wider ? "cvt.u32.u64" : "mov.b32", value, first);
  }
  const char* widen = access.type() == "s32" ? "cvt.s64.s32" : "cvt.u64.u32";
  return fmt::format("{}{} {}, %ks_word;\n", first, is_wider ? widen : "mov.b32", value);
}

/// The stack begins at address 0.
std::string access_in_registers(const PtxInstruction& access, const PtxVariable& stack) {
  const PtxOperand& address = access.operands.at(access.is({"ld"}) ? 1 : 0);
  std::string code = fmt::format(
      "{{ .reg .b32 %ks_at, %ks_word, %ks_half; .reg .b64 %ks_wide; .reg .pred %ks_here;\n"
      "{} %ks_at, {}; add.s32 %ks_at, %ks_at, {};\n",
      address.register_bytes.at(0) > word_bytes ? "cvt.u32.u64" : "mov.b32",
      address.terms[0] == stack.name ? "0" : address.terms[0], address.displacement);
  for (std::size_t lane = 0; lane < access.lanes(); ++lane) {
    code += move_lane(access, lane, stack.bytes);
  }
  return code + "}";
}

/// With a register in place of the symbol, as that can stand wherever the symbol can.
std::string with_address(const PtxModule& module, const PtxInstruction& instruction,
                         const PtxOperand& operand, std::uint64_t address) {
  const auto [start, end] = instruction.span;
  std::string text = module.text.substr(start, end - start);
  const std::string& symbol = operand.terms[0];
  text.replace(text.find(symbol, operand.span.first - start), symbol.size(), "%ks_address");
  return fmt::format("{{ .reg .b64 %ks_address; mov.b64 %ks_address, {:#x}; {} }}", address, text);
}

}  // namespace

bool stack_fits_in_registers(const PtxFunction& function) {
  const auto stacks = std::ranges::count_if(function.variables, is_local);
  const auto is_too_large = [](const PtxVariable& each) {
    return is_local(each) && each.bytes > most_stack_in_registers;
  };
  if (stacks > 1 || std::ranges::any_of(function.variables, is_too_large)) return false;
  // An address can only leave a function, or enter one, through cvta.
  return std::ranges::all_of(function.instructions, [&](const PtxInstruction& each) {
    if (!each.has("local")) return true;
    const std::size_t bytes = ptx_type_bytes(each.type());
    return stacks == 1 && each.is({"ld", "st"}) && each.predicate.empty() &&
           (bytes == word_bytes || bytes == 2 * word_bytes);
  });
}

std::string make_stackless(const PtxModule& module,
                           const std::map<std::string, std::uint64_t>& addresses) {
  std::map<const PtxFunction*, const PtxVariable*> stacks;
  std::vector<PtxSpan> dropped;
  for (const PtxFunction& function : module.functions) {
    const auto stack = std::ranges::find_if(function.variables, is_local);
    if (stack != function.variables.end() && stack_fits_in_registers(function)) {
      stacks[&function] = &*stack;
      dropped.push_back(stack->declaration);  // ptxas would keep room for it
    }
  }
  const auto instead = [&](const PtxFunction& function, const PtxInstruction& instruction) {
    const PtxVariable* stack = stacks.contains(&function) ? stacks.at(&function) : nullptr;
    if (stack != nullptr && instruction.has("local")) {
      return access_in_registers(instruction, *stack);
    }
    for (const PtxOperand& operand : instruction.operands) {
      const std::string& symbol = operand.terms[0];
      if (stack != nullptr && symbol == stack->name) {
        return with_address(module, instruction, operand, 0);
      }
      if (addresses.contains(symbol)) {
        return with_address(module, instruction, operand, addresses.at(symbol));
      }
    }
    return std::string();
  };
  const PtxProbe probe{
      .at_entry = fmt::format(".reg .b32 %ks_stack<{}>;", most_stack_in_registers / word_bytes),
      .instead = instead,
      .dropped = dropped};
  return rewrite_ptx(module, {&probe, 1}, "", oldest_driver_cuda);
}

}  // namespace ks
