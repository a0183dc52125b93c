#include "fault/instrument.hpp"

#include <set>

#include "compile/ptx.hpp"
#include "core/embedded.hpp"
#include "core/error.hpp"
#include "fault/ptx_lines.hpp"
#include "source/text.hpp"

namespace ks {

std::span<const EmbeddedFile> check_routines();

namespace {

using Space = AccessSite::Space;

constexpr std::string_view header_end = ".address_size 64";
constexpr std::string_view blanks = " \t\n";

std::size_t end_of_header(std::string_view ptx) {
  const std::size_t at = ptx.find(header_end);
  if (at == std::string_view::npos) fail("its PTX has no '{}'", header_end);
  return at + header_end.size();
}

/// The debug information of -G is dropped, so the header must not promise any.
std::string header_of(std::string_view ptx) {
  constexpr std::string_view debug = ", debug";
  std::string header(ptx.substr(0, end_of_header(ptx)));
  if (const std::size_t at = header.find(debug); at != std::string::npos) {
    header.erase(at, debug.size());
  }
  return header;
}

/// The functions lose their linkage, so that those which the kernel does not call are dropped.
std::string routines() {
  const std::string_view whole = check_routines().front().contents;
  std::string text(whole.substr(end_of_header(whole)));
  for (std::size_t at = 0; (at = text.find(".visible .func", at)) != std::string::npos;) {
    text.erase(at, std::string_view(".visible ").size());
  }
  return text;
}

std::string variable_ranges(std::string_view ptx) {
  std::string ranges;
  for (const auto& [name, variable] : read_ptx(ptx).variables) {
    const bool is_global = variable.space == PtxVariable::Space::global ||
                           variable.space == PtxVariable::Space::constant;
    if (is_global && variable.bytes > 0) {
      ranges += fmt::format("generic({}), {}, ", name, variable.bytes);
    }
  }
  return fmt::format("\n.visible .global .align 8 .u64 {}[] = {{{}0, 0}};\n",
                     variable_ranges_symbol, ranges);
}

/// From an opcode such as "ld.global.nc.v4.f32". Nothing for one that is not checked.
std::optional<AccessSite> read_access(std::string_view opcode) {
  const std::vector<std::string_view> parts = split(opcode, '.');
  const auto has = [&](std::string_view start) {
    return std::ranges::any_of(parts, [&](auto part) { return part.starts_with(start); });
  };
  const std::string_view verb = parts[0];
  AccessSite site{.writes = verb == "st" || verb == "atom" || verb == "red" || verb == "sust",
                  .read_only = has("nc")};
  if (!site.writes && verb != "ld" && verb != "ldu" && verb != "suld") return std::nullopt;
  // No index makes parameters or constants fault. The others are in another block's memory.
  if (has("param") || has("const") || has("async") || has("bulk") || has("shared::cluster")) {
    return std::nullopt;
  }
  if (verb.starts_with("su")) {
    if (parts.size() < 3 || parts[1] != "b" || parts[2] != "2d") return std::nullopt;
    site.space = Space::surface;
  }
  if (has("global")) site.space = Space::global;
  if (has("shared")) site.space = Space::shared;
  if (has("local")) site.space = Space::local;

  std::uint32_t lanes = 1;
  for (std::string_view part : parts) {
    if (part.starts_with("bf")) part.remove_prefix(1);
    if (part.ends_with("16x2")) site.bytes = 4;
    const auto number = part.empty() ? std::nullopt : read_exactly<std::uint32_t>(part.substr(1));
    if (number && part[0] == 'v') lanes = *number;
    if (number && contains("busf", part.substr(0, 1))) site.bytes = *number / 8;
  }
  site.bytes *= lanes;
  return site.bytes > 0 ? std::optional(site) : std::nullopt;
}

/// What a loop can wait for another thread with.
bool may_wait(std::string_view opcode) {
  constexpr std::array ways{"mbarrier.try_wait", "mbarrier.test_wait", ".cas",    ".exch",
                            "ld.volatile",       ".acquire",           ".relaxed"};
  return !opcode.starts_with("st") &&
         std::ranges::any_of(ways, [&](const char* way) { return contains(opcode, way); });
}

/// The "%rd4+-16" of "%r1, [%rd4+-16]". Empty for "table[2]", which only assembly by hand has.
std::string_view address_in(std::string_view operands) {
  const std::size_t open = operands.find('[');
  const std::string_view before = trim(operands.substr(0, open));
  if (open == std::string_view::npos || !(before.empty() || before.ends_with(','))) return {};
  return operands.substr(open + 1, operands.find(']', open) - open - 1);
}

std::string_view base_of(std::string_view address) {
  return trim(address.substr(0, address.find('+')));
}

class Rewriter {
 public:
  Rewriter(std::string_view ptx, std::span<const std::filesystem::path> files)
      : lines_(ptx, files), grows_stack_(contains(ptx, "alloca.")) {
    const std::size_t start = end_of_header(ptx);
    result_.ptx = header_of(ptx) + routines();
    for (const std::string_view line : split(ptx.substr(start), '\n')) take_line(trim(line));
    result_.ptx += pending_ + variable_ranges(ptx);
  }

  Instrumented take() { return std::move(result_); }

 private:
  /// The kernel's own arrays. A function that it calls may also be given its caller's.
  struct Frame {
    std::string symbol;
    std::string bytes;
  };

  void take_line(std::string_view line) {
    if (line.starts_with(".loc\t") || line.starts_with(".loc ")) return lines_.move_to(line);
    // The line information goes, as the sites hold it.
    in_section_ = in_section_ || line.starts_with(".section");
    if (in_section_ || line.starts_with(".file")) {
      in_section_ = in_section_ && !line.ends_with('}');
      return;
    }
    if (line.starts_with(".explicitcluster") || line.starts_with(".reqnctapercluster")) {
      fail("it runs in clusters of blocks");
    }
    for (std::size_t end = 0; (end = line.find(';')) != std::string_view::npos;) {
      pending_ += line.substr(0, end + 1);
      line.remove_prefix(end + 1);
      take_statement(std::exchange(pending_, {}));
    }
    pending_.append(line).push_back('\n');
  }

  void take_statement(std::string statement) {
    note_function(statement);
    if (const std::size_t at = statement.find("__local_depot");
        in_kernel_ && !grows_stack_ && at != std::string::npos && contains(statement, ".local ")) {
      const std::size_t open = statement.find('[', at);
      frame_ = {statement.substr(at, open - at),
                statement.substr(open + 1, statement.find(']', open) - open - 1)};
    }
    if (contains(statement, ".reg")) {
      for (const std::string_view word : ptx_words(statement)) registers_.emplace(word);
    }
    const PtxStatement pieces = read_ptx_statement(statement);
    if (pieces.opcode.starts_with("call")) {
      redirect_call(statement);
    } else {
      statement.insert(pieces.start, checks_before(pieces));
    }
    next_is_widened_ = contains(statement, "\"used_bytes_mask");
    result_.ptx += statement;
  }

  std::string checks_before(const PtxStatement& statement) {
    std::string checks;
    if (may_wait(statement.opcode)) {
      checks = fmt::format("{} call kernelscope_check_wait, ();\n", statement.predicate);
    }
    std::optional<AccessSite> site = read_access(statement.opcode);
    const std::string_view address = address_in(statement.operands);
    if (!site || address.empty()) return checks;
    // A variable's name is not its generic address, and has no index that could be wrong.
    if (site->space == Space::generic && !is_register(base_of(address))) return checks;
    // Nor has a slot of the stack. -G reads those amid a result's stores, where no call may stand.
    if (base_of(address) == "%SP") return checks;
    lines_.locate(*site);
    checks += check(*site, address, statement);
    result_.sites.push_back(std::move(*site));
    return checks;
  }

  /// Inline assembly can name its registers anything, and declare t0 to t3 as "t<4>".
  [[nodiscard]] bool is_register(std::string_view name) const {
    return name.starts_with('%') || registers_.contains(name) ||
           registers_.contains(trim(name, "0123456789"));
  }

  /// Puts an address such as "%rd4+-16" or "table+8" into the register kernelscope_at.
  [[nodiscard]] std::string load_address(std::string_view address, int bits) const {
    const std::size_t plus = address.find('+');
    // Shared and local addresses come in registers of either width, and cvt takes both.
    const bool narrows = bits == 32 && is_register(base_of(address));
    return fmt::format(
        ".reg .b{0} kernelscope_at; {1}.u{0} kernelscope_at, {2}; "
        "add.s{0} kernelscope_at, kernelscope_at, {3};",
        bits, narrows ? "cvt.u32" : "mov", base_of(address),
        plus == std::string_view::npos ? "0" : address.substr(plus + 1));
  }

  /// A function's head comes with the first statement of its body.
  void note_function(std::string& statement) {
    constexpr std::string_view entry = ".entry ";
    if (const std::size_t at = statement.find(entry); at != std::string::npos) {
      statement.insert(at + entry.size(), checked_prefix);
      in_kernel_ = true;
      frame_.reset();
    } else if (contains(statement, ".extern .func")) {
      // Any other could hand out memory that the checks do not know of.
      if (std::ranges::none_of(std::array{" vprintf", " malloc", " free", " __assertfail"},
                               [&](const char* name) { return contains(statement, name); })) {
        fail("it calls a function of CUDA's device runtime");
      }
    } else if (contains(statement, ".func ")) {
      result_.has_calls = true;
      in_kernel_ = false;
      frame_.reset();
    }
  }

  static void redirect_call(std::string& statement) {
    for (const char* name : {"malloc,", "vprintf,"}) {
      const std::size_t at = statement.find(name);
      if (at != std::string::npos && contains(blanks, statement.substr(at - 1, 1))) {
        statement.insert(at, "kernelscope_");
      }
    }
  }

  [[nodiscard]] std::string check(const AccessSite& site, std::string_view address,
                                  const PtxStatement& statement) const {
    const auto call = [&](const std::string& before, const char* space, std::string_view first) {
      return fmt::format("{{ {} {} call kernelscope_check_{}, ({}, {}, {}); }}\n", before,
                         statement.predicate, space, first, site.bytes, result_.sites.size());
    };
    // The compiler reads 12 aligned bytes as 16, and an atomic on a byte takes the word around it.
    const bool may_overhang =
        next_is_widened_ || (contains(statement.opcode, ".cas") && site.bytes == 4);
    const auto at_and_slack = fmt::format("kernelscope_at, {}", may_overhang ? site.bytes - 1 : 0);
    switch (site.space) {
      case Space::global: return call(load_address(address, 64), "global", at_and_slack);
      case Space::generic: return call(load_address(address, 64), "generic", at_and_slack);
      case Space::shared: return call(load_address(address, 32), "shared", "kernelscope_at");
      case Space::local:
        if (!frame_) return call(load_address(address, 32), "local", "kernelscope_at, 0, -1");
        return call(fmt::format("{} .reg .b32 kernelscope_start; mov.u32 kernelscope_start, {};",
                                load_address(address, 32), frame_->symbol),
                    "local", "kernelscope_at, kernelscope_start, " + frame_->bytes);
      case Space::surface: break;
    }
    std::string operands(address);  // "%rd7, {%r9, %r10}"
    std::erase_if(operands, [](char c) { return c == '{' || c == '}'; });
    return call("", "surface",
                fmt::format("{}, {:d}", operands, statement.opcode.ends_with(".trap")));
  }

  PtxLines lines_;
  bool grows_stack_;
  Instrumented result_;
  std::string pending_;  // a statement that has not ended yet
  std::set<std::string, std::less<>> registers_;
  bool next_is_widened_ = false;
  bool in_section_ = false;
  bool in_kernel_ = false;
  std::optional<Frame> frame_;
};

}  // namespace

Instrumented instrument(std::string_view ptx, std::span<const std::filesystem::path> files) {
  return Rewriter(without_ptx_comments(ptx), files).take();
}

}  // namespace ks
