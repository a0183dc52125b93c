#include "compile/compilers.hpp"

#include "core/error.hpp"
#include "source/text.hpp"

namespace ks {

std::string translation_unit(const CompileRequest& request) {
  // The empty line ends a last line that has a backslash and no newline.
  return request.prepended + "\n" + line_directive(request.source.file, 1) + request.source.text +
         "\n\n" + request.appended + "\n";
}

std::vector<std::string> cuda_flag_words(const CompileRequest& request) {
  std::vector<std::string> words;
  for (const std::string& flag : request.source.options.cuda_flags) {
    for (const std::string_view word : split(flag, ' ')) {
      if (!word.empty()) words.emplace_back(word);
    }
  }
  return words;
}

bool sets_standard(const std::string& flag) {
  return flag.starts_with("-std") || flag.starts_with("--std");
}

bool sets_architecture(const std::string& flag) {
  return flag.starts_with("-arch") || flag.starts_with("--gpu-architecture") ||
         flag.starts_with("-gencode") || flag.starts_with("--generate-code");
}

bool run_compiler(const std::vector<std::string>& command, const std::filesystem::path& folder,
                  const std::stop_token& cancel, std::string& log) {
  constexpr std::chrono::minutes time_limit(5);
  // With TMPDIR in the folder, a compiler that is stopped leaves nothing behind.
  const ProcessResult result =
      run_process(command, {.environment = {{"LC_ALL", "C"}, {"TMPDIR", "."}},
                            .folder = folder,
                            .time_limit = time_limit,
                            .cancel = cancel});
  if (cancel.stop_requested()) fail("the compile was cancelled");
  if (result.stopped) fail("'{}' did not finish in {} minutes", command[0], time_limit.count());
  log += result.err + result.out;
  return result.succeeded();
}

}  // namespace ks
