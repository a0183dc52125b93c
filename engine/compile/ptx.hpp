// Enough of PTX to see what a compiled kernel takes and does.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace ks {

struct PtxOperand {
  std::vector<std::string> names;  // the registers and symbols in it
  bool is_address = false;         // [name+offset]
  std::size_t offset = 0;
};

struct PtxInstruction {
  std::string opcode;  // such as "st.global.v4.u8"
  std::vector<PtxOperand> operands;
};

struct PtxFunction {
  struct Parameter {
    std::string name;
    std::size_t bytes = 0;
  };

  std::string name;
  bool is_kernel = false;
  std::vector<Parameter> parameters;
  std::size_t max_threads = 0;  // from __launch_bounds__; 0 without
  bool declares_shared = false;
  std::vector<PtxInstruction> instructions;
};

struct PtxVariable {
  enum class Space { global, constant, shared, dynamic_shared };

  Space space = Space::global;
  std::size_t bytes = 0;
  bool has_value = false;
  std::size_t value = 0;  // where that is one integer
};

struct PtxModule {
  std::vector<PtxFunction> functions;
  std::map<std::string, PtxVariable> variables;

  [[nodiscard]] const PtxFunction* find(std::string_view name) const;
};

PtxModule read_ptx(std::string_view text);

}  // namespace ks
