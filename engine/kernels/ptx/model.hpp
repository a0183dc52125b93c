// A module of PTX as data. Only read_ptx() looks at the text; the rest asks this model.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ks {

/// The first offset of a piece of the module's text, and the one past its end.
using PtxSpan = std::pair<std::size_t, std::size_t>;

struct PtxOperand {
  std::vector<std::string> terms;  // its registers, symbols and numbers; never empty
  std::string displacement = "0";  // the "-16" of "[%rd4+-16]"
  bool is_address = false;
  bool is_register = false;  // its first term is one
  PtxSpan span;
  std::vector<std::size_t> register_bytes;  // for each term; 0 unless it is a register for numbers
};

struct PtxInstruction {
  std::string predicate;               // such as "@!%p1", or empty
  std::string operation;               // the "st" of "st.global.v4.u8"
  std::vector<std::string> modifiers;  // and its "global", "v4" and "u8"
  std::vector<PtxOperand> operands;
  std::optional<PtxOperand> callee;  // of a call
  bool is_widened = false;           // a load of more bytes than the source asked for
  std::size_t place = 0;             // an index into the module's places
  PtxSpan span;
  PtxSpan opcode;  // the operation with its modifiers

  [[nodiscard]] bool is(std::initializer_list<std::string_view> operations) const;
  /// "shared" also stands for "shared::cta".
  [[nodiscard]] bool has(std::string_view modifier) const;
  /// The first of its types, which is that of a result, or of what is stored.
  [[nodiscard]] std::string_view type() const;
  [[nodiscard]] std::size_t lanes() const;
  [[nodiscard]] bool has_result() const;  // in its first operand
};

struct PtxVariable {
  enum class Space { global, constant, shared, dynamic_shared, local, parameter, in_register };

  std::string name;
  Space space = Space::global;
  std::string type;  // such as "f32"; arrays and structs are mostly "b8"
  std::size_t bytes = 0;
  std::size_t alignment = 1;
  bool has_value = false;
  std::string contents;  // the bytes that are given, before any zeros; none if one is an address
  PtxSpan declaration;   // the whole statement; a parameter has none
};

struct PtxFunction {
  std::string name;
  bool is_kernel = false;
  bool needs_clusters = false;
  std::size_t max_threads = 0;  // from __launch_bounds__; 0 without
  std::vector<PtxVariable> parameters;
  std::vector<PtxVariable> variables;  // those of its own in shared and local memory
  std::vector<PtxInstruction> instructions;
  std::multimap<std::string, std::size_t> labels;  // inline assembly can repeat a name
  PtxSpan linkage;                                 // its ".visible", if any
  std::size_t body = 0;                            // the offset that follows its "{"
};

/// Where in the source an instruction came from.
struct PtxPlace {
  int file = 0;
  int line = 0;
  std::string inlined_function;  // mangled; empty in code that was not inlined
  std::size_t caller = 0;        // the place where it was inlined
  int column = 0;
};

struct PtxModule {
  std::string text;
  std::string version;              // such as "9.0"
  std::vector<std::string> target;  // the architecture, and then options
  std::vector<PtxFunction> functions;
  std::vector<std::string> imports;  // the functions that it declares .extern
  std::map<std::string, PtxVariable> variables;
  std::vector<PtxPlace> places{1};  // the first stands for none
  std::map<int, std::filesystem::path> files;
  std::vector<PtxSpan> annotations;  // the header, and the information for debuggers
  std::vector<PtxSpan> mentions;     // of symbols, in the heads of functions and in initialisers

  [[nodiscard]] const PtxFunction* find(std::string_view name) const;
  /// The file and line of an instruction, then those that it was inlined into.
  [[nodiscard]] std::vector<std::pair<std::filesystem::path, int>> origin(
      const PtxInstruction& instruction) const;
};

/// Takes any text, and keeps what it can read.
PtxModule read_ptx(std::string_view text);

/// The bits of a literal such as "-3", "0xFF" or "0f3F800000".
std::optional<std::uint64_t> ptx_number(std::string_view term);
/// The size of a type such as "u8" or "bf16x2", and 0 for any other word.
std::size_t ptx_type_bytes(std::string_view type);

}  // namespace ks
