#include "fault/instrument.hpp"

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

/// Puts an address such as "%rd4+-16" or "table+8" into the register kernelscope_at.
std::string load_address(std::string_view address, int bits) {
  const std::size_t plus = address.find('+');
  const std::string_view base = trim(address.substr(0, plus));
  // Shared and local addresses come in registers of either width, and cvt takes both.
  const bool narrows = bits == 32 && base.starts_with('%');
  return fmt::format(
      ".reg .b{0} kernelscope_at; {1}.u{0} kernelscope_at, {2}; "
      "add.s{0} kernelscope_at, kernelscope_at, {3};",
      bits, narrows ? "cvt.u32" : "mov", base,
      plus == std::string_view::npos ? "0" : address.substr(plus + 1));
}

class Rewriter {
 public:
  Rewriter(std::string_view ptx, std::span<const std::filesystem::path> files)
      : lines_(ptx, files), grows_stack_(contains(ptx, "alloca.")) {
    const std::size_t start = end_of_header(ptx);
    result_.ptx = std::string(ptx.substr(0, start)) + routines();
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
    line = line.substr(0, line.find("//"));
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
    // Braces of scopes and labels come first, and then perhaps a predicate.
    std::size_t start = 0;
    const auto word_at = [&](std::size_t at) {
      return std::string_view(statement).substr(at, statement.find_first_of(" \t\n;", at) - at);
    };
    while (word_at(start = statement.find_first_not_of("{} \t\n", start)).ends_with(':')) {
      start += word_at(start).size();
    }
    const std::string_view predicate = statement[start] == '@' ? word_at(start) : "";
    const std::string_view opcode =
        word_at(statement.find_first_not_of(blanks, start + predicate.size()));
    if (opcode.starts_with("call")) {
      redirect_call(statement);
    } else if (std::optional<AccessSite> site = read_access(opcode)) {
      const std::size_t open = statement.find('[', start) + 1;
      const std::string address = statement.substr(open, statement.find(']', open) - open);
      lines_.locate(*site);
      statement.insert(start, check(*site, address, predicate, opcode.ends_with(".trap")));
      result_.sites.push_back(std::move(*site));
    }
    result_.ptx += statement;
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
                                  std::string_view predicate, bool traps) const {
    const auto call = [&](const std::string& before, const char* space, std::string_view first) {
      return fmt::format("{{ {} {} call kernelscope_check_{}, ({}, {}, {}); }}\n", before,
                         predicate, space, first, site.bytes, result_.sites.size());
    };
    switch (site.space) {
      case Space::global: return call(load_address(address, 64), "global", "kernelscope_at");
      case Space::generic: return call(load_address(address, 64), "generic", "kernelscope_at");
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
    return call("", "surface", fmt::format("{}, {:d}", operands, traps));
  }

  PtxLines lines_;
  bool grows_stack_;
  Instrumented result_;
  std::string pending_;  // a statement that has not ended yet
  bool in_section_ = false;
  bool in_kernel_ = false;
  std::optional<Frame> frame_;
};

}  // namespace

Instrumented instrument(std::string_view ptx, std::span<const std::filesystem::path> files) {
  return Rewriter(ptx, files).take();
}

}  // namespace ks
