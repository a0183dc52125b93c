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

/// The pieces of a statement, as views of it.
struct PtxStatement {
  std::size_t start = 0;       // past the braces of scopes, and labels
  std::string_view predicate;  // such as "@!p", or empty
  std::string_view opcode;     // or a directive's first word
  std::string_view operands;
};

/// The text must have no comments.
PtxStatement read_ptx_statement(std::string_view text);

/// Inline assembly brings its own, of both kinds.
std::string without_ptx_comments(std::string_view text);

/// Names, numbers and dotted words such as ".u64" and "%tid.x".
std::vector<std::string_view> ptx_words(std::string_view text);

}  // namespace ks
