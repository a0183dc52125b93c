#pragma once

#include <functional>
#include <span>

#include "ptx/model.hpp"

namespace ks {

/// One kind of addition to a module, such as the memory checks.
struct PtxProbe {
  /// Gives the statements to put beside an instruction, or none.
  using Hook = std::function<std::string(const PtxFunction&, const PtxInstruction&)>;

  std::string_view routines;  // a module whose functions the added statements can call
  std::string declarations;   // these follow the module, so they can refer to its variables
  std::map<std::string, std::string> stand_ins;  // what is called in place of a function
  Hook before;
  Hook after;
  std::string at_entry;          // statements that each function begins with
  Hook instead;                  // where it gives any, they replace the instruction
  std::vector<PtxSpan> dropped;  // declarations that it has no more use for
};

/// The oldest driver that Kernelscope runs on is for this CUDA.
inline constexpr std::string_view oldest_driver_cuda = "13.0";

/// The module with the probes in it, for the compiler in a driver for that CUDA. Each kernel's name
/// gets the prefix, so that no profiler takes it for the real one. The line information goes.
std::string rewrite_ptx(const PtxModule& module, std::span<const PtxProbe> probes,
                        std::string_view kernel_prefix, std::string_view driver_cuda);

}  // namespace ks
