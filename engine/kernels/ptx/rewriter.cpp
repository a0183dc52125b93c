#include "ptx/rewriter.hpp"

#include <fmt/ranges.h>

#include "core/error.hpp"
#include "core/text.hpp"

namespace ks {
namespace {

using PtxEdits = std::multimap<PtxSpan, std::string>;

std::string without_annotations(const PtxModule& module, PtxEdits edits) {
  for (const PtxSpan& span : module.annotations) edits.emplace(span, "");
  std::string text;
  std::size_t done = 0;
  for (const auto& [span, replacement] : edits) {
    text.append(module.text, done, span.first - done).append(replacement);
    done = span.second;
  }
  return text.append(module.text, done);
}

/// A driver refuses a version later than its own, even where it knows every instruction. One that
/// it does not know is still refused. Probes are written for PTX 9.0 and sm_75, so a module from an
/// older toolkit is raised to those.
std::string header_for(const PtxModule& module, std::string_view driver_cuda) {
  if (module.version.empty() || module.target.empty()) fail("its PTX has no version or no target");
  const auto numbers = [](std::string_view version, int major_offset) {
    const std::vector<std::string_view> parts = split(version, '.');
    return std::pair(read_exactly<int>(parts[0]).value_or(0) + major_offset,
                     read_exactly<int>(parts.back()).value_or(0));
  };
  const auto [major, minor] =  // CUDA 13.x has PTX 9.x
      std::max(std::min(numbers(module.version, 0), numbers(driver_cuda, -4)), std::pair(9, 0));
  std::vector<std::string> target = module.target;
  if (read_exactly<int>(trim(target[0], "sm_af")) < 75) target[0] = "sm_75";
  std::erase(target, "debug");
  return fmt::format(".version {}.{}\n.target {}\n.address_size 64\n", major, minor,
                     fmt::join(target, ", "));
}

}  // namespace

std::string rewrite_ptx(const PtxModule& module, std::span<const PtxProbe> probes,
                        std::string_view kernel_prefix, std::string_view driver_cuda) {
  std::string before = header_for(module, driver_cuda);
  std::string after;
  PtxEdits edits;
  for (const auto& [start, end] : module.mentions) {
    const PtxFunction* named =
        module.find(std::string_view(module.text).substr(start, end - start));
    if (named != nullptr && named->is_kernel) edits.emplace(PtxSpan(start, start), kernel_prefix);
  }
  for (const PtxFunction& function : module.functions) {
    for (const PtxProbe& probe : probes) {
      edits.emplace(PtxSpan(function.body, function.body), probe.at_entry);
    }
    for (const PtxInstruction& instruction : function.instructions) {
      const auto [start, end] = instruction.span;
      for (const PtxProbe& probe : probes) {
        const std::string other = probe.instead ? probe.instead(function, instruction) : "";
        if (!other.empty()) edits.emplace(instruction.span, other);
      }
      // PTX 9.0 has no volatile local memory, and no other thread can see that memory anyway.
      if (!edits.contains(instruction.span) && instruction.has("volatile") &&
          instruction.has("local")) {
        std::vector<std::string> kept = instruction.modifiers;
        std::erase(kept, "volatile");
        edits.emplace(instruction.opcode,
                      fmt::format("{}.{}", instruction.operation, fmt::join(kept, ".")));
      }
      for (const PtxProbe& probe : probes) {
        if (probe.before) edits.emplace(PtxSpan(start, start), probe.before(function, instruction));
        if (probe.after) edits.emplace(PtxSpan(end, end), probe.after(function, instruction));
        const std::optional<PtxOperand>& callee = instruction.callee;
        if (callee && probe.stand_ins.contains(callee->terms[0]) && !edits.contains(callee->span)) {
          edits.emplace(callee->span, probe.stand_ins.at(callee->terms[0]));
        }
      }
    }
  }
  for (const PtxProbe& probe : probes) {
    // The routines lose their linkage, so that the driver drops those that are never called.
    const PtxModule routines = read_ptx(probe.routines);
    PtxEdits linkage;
    for (const PtxFunction& routine : routines.functions) {
      if (!routine.is_kernel) linkage.emplace(routine.linkage, "");
    }
    before += without_annotations(routines, linkage);
    after += '\n' + probe.declarations;
    for (const PtxSpan& span : probe.dropped) edits.emplace(span, "");
  }
  return before + without_annotations(module, std::move(edits)) + after;
}

}  // namespace ks
