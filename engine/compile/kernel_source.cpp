#include "compile/kernel_source.hpp"

#include <algorithm>
#include <set>

#include "compile/toolkit.hpp"
#include "core/error.hpp"
#include "os/files.hpp"
#include "source/text.hpp"

namespace ks {
namespace fs = std::filesystem;
namespace {

/// Headers may hold large tables, which kernels themselves do not.
constexpr std::size_t max_header_bytes = 16 * max_source_bytes;

/// What Windows editors call "Unicode". Text that is not valid stays as it is.
void convert_from_utf16(std::string& text) {
  const std::size_t high = text.starts_with('\xFF') ? 1 : 0;
  std::u16string units;
  for (std::size_t at = 0; at + 1 < text.size(); at += 2) {
    units += static_cast<char16_t>(static_cast<unsigned char>(text[at + high]) << 8 |
                                   static_cast<unsigned char>(text[at + 1 - high]));
  }
  try {
    text =
        fs::path(units).string();  // the standard library's one conversion that is not deprecated
  } catch (const fs::filesystem_error&) {
    return;
  }
}

std::string as_plain_text(std::string_view bytes, const fs::path& file) {
  std::string text(bytes);
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) convert_from_utf16(text);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find('\0') != std::string::npos) fail("'{}' is not a text file", file.string());
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return text;
}

/// Drops "." and "..", except where a link makes ".." lead elsewhere.
fs::path tidy(const fs::path& path) {
  const fs::path absolute = fs::absolute(path);
  std::error_code absent;
  const fs::path normal = absolute.lexically_normal();
  return fs::equivalent(absolute, normal, absent) || !fs::exists(absolute, absent) ? normal
                                                                                   : absolute;
}

/// The places to look for a header that is written with its quotes or <>, in order.
std::vector<fs::path> candidates(const KernelSource& source, std::string_view header,
                                 const fs::path& includer) {
  std::vector<fs::path> places;
  if (header.size() < 3) return places;
  const std::string_view name = header.substr(1, header.size() - 2);
  if (name.starts_with("kernelscope/")) return places;
  if (header.starts_with('"')) {
    for (const fs::path& file : {includer, source.file}) {
      if (file.is_absolute()) places.push_back(file.parent_path() / name);
    }
  }
  for (const fs::path& folder : source.options.include_folders) places.push_back(folder / name);
  if (name.starts_with('/')) places.emplace_back(name);
  return places;
}

std::optional<std::string> first_file(const std::vector<fs::path>& places) {
  std::error_code absent;
  for (const fs::path& place : places) {
    if (fs::is_regular_file(place, absent)) return tidy(place).string();
  }
  return std::nullopt;
}

void find_headers(KernelSource& source) {
  std::error_code absent;
  std::set<fs::path> seen{fs::canonical(source.file, absent)};
  const auto scan = [&](const fs::path& includer, const LexedSource& lexed) {
    for (const Directive& directive : lexed.directives) {
      if (directive.tokens[0] != "include" || directive.tokens.size() < 2) continue;
      const Token& header = directive.tokens[1];
      if (header.kind != TokenKind::literal) {
        source.headers_are_known = false;
        continue;
      }
      const std::vector<fs::path> places = candidates(source, header.text, includer);
      if (const auto found = first_file(places)) {
        if (!seen.insert(fs::canonical(*found, absent)).second) continue;
        source.headers.push_back({*found, read_file(*found, max_header_bytes)});
      } else if (header.text.starts_with('"') && !places.empty()) {
        source.missing_headers.push_back(tidy(places[0]));
      }
    }
  };
  scan(source.file, lex(source.text));
  // The list grows meanwhile, so the loop cannot hold an iterator.
  for (std::size_t next = 0; next < source.headers.size();) {
    const SourceFile& header = source.headers[next++];
    scan(fs::path(header.name), lex(header.text));
  }
}

/// "-O3 -DN=1", as pasted from a makefile, is two flags. "-Xptxas -O1" stays one.
std::vector<std::string> one_by_one(const std::vector<std::string>& flags) {
  std::vector<std::string> single;
  for (const std::string& flag : flags) {
    std::string_view rest = trim(flag);
    while (!rest.empty()) {
      const std::size_t value = rest.starts_with("-X") ? rest.find_first_of("= ") : 0;
      const std::size_t end = std::min(rest.find(" -", value + 1), rest.size());
      single.emplace_back(trim(rest.substr(0, end)));
      rest = trim(rest.substr(end));
    }
  }
  return single;
}

bool is_toolkit_folder(const fs::path& folder) {
  return std::ranges::any_of(toolkit_include_folders(), [&](const fs::path& own) {
    std::error_code absent;
    return fs::equivalent(folder, own, absent);
  });
}

void check_define(const std::string& define) {
  const std::vector<Token> name = lex(define.substr(0, define.find_first_of("=("))).tokens;
  if (name.size() != 1 || name[0].kind != TokenKind::identifier ||
      define.find_first_of("\r\n") != std::string::npos) {
    fail_usage("-D takes NAME or NAME=VALUE on one line, not '{}'", define);
  }
}

}  // namespace

std::vector<fs::path> KernelSource::files() const {
  std::vector<fs::path> all{file};
  for (const SourceFile& header : headers) all.emplace_back(header.name);
  all.insert(all.end(), missing_headers.begin(), missing_headers.end());
  return all;
}

bool KernelSource::mentions(std::string_view identifier) const {
  const auto is_in = [&](const std::string& code) {
    const LexedSource lexed = lex(code);
    const auto has_it = [&](const std::vector<Token>& tokens) {
      return std::ranges::find(tokens, identifier, &Token::text) != tokens.end();
    };
    return has_it(lexed.tokens) ||
           std::ranges::any_of(lexed.directives, has_it, &Directive::tokens);
  };
  return is_in(text) || std::ranges::any_of(headers, is_in, &SourceFile::text) ||
         std::ranges::any_of(options.defines, is_in);
}

PreprocessedSource KernelSource::preprocessed(bool for_cuda) const {
  PreprocessOptions how{.defines = options.defines};
  if (for_cuda) how.defines.emplace_back("__CUDACC__");
  how.find_header = [&](const std::string& header,
                        const std::string& includer) -> std::optional<SourceFile> {
    const auto name = first_file(candidates(*this, header, includer));
    if (!name) return std::nullopt;
    const auto found = std::ranges::find(headers, *name, &SourceFile::name);
    if (found == headers.end()) return std::nullopt;
    return *found;
  };
  return preprocess(text, file.string(), how);
}

KernelSource load_source(const fs::path& file, const CompileOptions& options) {
  const std::string text = read_file(file, max_source_bytes);
  return make_source(tidy(file), text, options);
}

KernelSource make_source(const fs::path& file, std::string_view text,
                         const CompileOptions& options) {
  KernelSource source{file, as_plain_text(text, file), options};
  source.options.cuda_flags = one_by_one(options.cuda_flags);
  // Given as flags, -I and -D would be hidden from the readers, the cache and the CPU's compiler.
  std::erase_if(source.options.cuda_flags, [&](const std::string& flag) {
    if (flag.starts_with("-I")) source.options.include_folders.emplace_back(trim(flag.substr(2)));
    if (flag.starts_with("-D")) source.options.defines.emplace_back(trim(flag.substr(2)));
    return flag.starts_with("-I") || flag.starts_with("-D");
  });
  for (fs::path& folder : source.options.include_folders) {
    std::error_code absent;
    if (!fs::is_directory(folder, absent)) fail_usage("-I '{}' is not a folder", folder.string());
    folder = tidy(folder);
  }
  // Makefiles name the toolkit's folder. Every compiler has it, and its headers are slow to follow.
  std::erase_if(source.options.include_folders, is_toolkit_folder);
  std::ranges::for_each(source.options.defines, check_define);
  source.headers_are_known =
      std::ranges::none_of(source.options.cuda_flags, [](const std::string& flag) {
        return contains(flag, "include") || flag.starts_with("-isystem");
      });
  find_headers(source);
  return source;
}

std::string line_directive(const fs::path& file, int line) {
  std::string name;
  for (const char c : file.string()) {
    if (c == '"' || c == '\\') name += '\\';
    name += c == '\n' || c == '\r' ? ' ' : c;
  }
  return fmt::format("#line {} \"{}\"\n", line, name);
}

}  // namespace ks
