// Finding the kernels to run, and compiling them.
#pragma once

#include <string>
#include <vector>

#include "compile/compile.hpp"
#include "plain/binding.hpp"

namespace ks::plain {

/// A kernel, or an instance of a kernel template.
struct Entry {
  std::string name;  // as C++ names it: "blur<3>"
  Signature signature;
  Substitution substitution;
  bool is_in_source = true;  // else its signature is from its symbol, and has no names

  // Known once it is compiled.
  std::string symbol;
  std::vector<std::size_t> element_bytes;  // for each argument that is a pointer
};

class EntryCompiler {
 public:
  /// `request` and `outline` are of the same source, and the outline outlives this.
  EntryCompiler(CompileRequest request, const Outline& outline)
      : request_(std::move(request)), outline_(outline) {}

  /// A name that is not there is a usage error that lists the kernels.
  Entry find(const std::string& name);

  /// The kernel, other than those `taken`, that looks most as if it draws.
  Entry choose(const std::vector<Entry>& taken);

  /// Compiles the file with these in it, and fills in what that shows of them.
  void compile(std::vector<Entry>& entries);

  /// These compile the file as it is, where it has not been compiled yet.
  const Compiled& compiled();
  const PtxModule& module();
  std::vector<std::string> kernel_names();

 private:
  void adopt(Compiled compiled);
  /// The kernels in the compiled code, from their symbols.
  std::vector<Entry> compiled_entries();
  Entry instance_of(const Signature& kernel, const std::string& name);

  CompileRequest request_;
  const Outline& outline_;
  Compiled compiled_;
  PtxModule module_;
};

}  // namespace ks::plain
