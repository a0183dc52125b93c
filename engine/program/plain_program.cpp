#include "program/plain_program.hpp"

#include <algorithm>
#include <mutex>
#include <set>

#include "program/plain/runner.hpp"

namespace ks {
namespace {

class PlainProgram final : public Program {
 public:
  PlainProgram(ProgramInfo description, MemoryChecks when, const CudaDevice& device)
      : Program(std::move(description)),
        library_(info().compiled->binary, device),
        module_(*info().analysis, library_) {
    if (const auto code = CheckedCode::load(info(), when, device)) {
      checked_.emplace(
          plain::CheckedModule{code, {*info().analysis, code->library(), checked_prefix}});
    }
  }

  void prepare(const FrameInputs& frame, StageClock& clock) const override {
    runner(frame).prepare(frame, clock,
                          [this](LogLevel level, const std::string& text) { say(level, text); });
  }

  [[nodiscard]] std::vector<Pass> plan(const FrameInputs& frame) const override {
    return runner(frame).plan(frame);
  }

  void run_on_cpu(const FrameInputs& /*frame*/) const override { refuse_plain_on_cpu(info().name); }

 private:
  [[nodiscard]] plain::Runner& runner(const FrameInputs& frame) const {
    return frame.scratch.state<plain::Runner>(
        *info().analysis, module_, checked_ ? &*checked_ : nullptr, frame.context.stream());
  }

  /// Each restart and each new size has its trial, which would say the same with other numbers.
  void say(LogLevel level, const std::string& text) const {
    std::string gist = text;
    std::erase_if(gist, [](char c) { return c >= '0' && c <= '9'; });
    const std::scoped_lock lock(mutex_);
    if (said_.insert(gist).second) log(level, text);
  }

  CudaLibrary library_;
  plain::Module module_;
  std::optional<plain::CheckedModule> checked_;
  mutable std::mutex mutex_;
  mutable std::set<std::string> said_;
};

bool takes_any_block(const plain::Analysis& analysis) {
  bool takes = false;
  for (const plain::BoundPass& pass : analysis.passes) {
    if (pass.options.once || pass.options.block) continue;
    if (pass.facts.counts_on_its_block()) return false;
    takes = takes || pass.block.pixels() > 1;
  }
  return takes;
}

}  // namespace

ProgramInfo describe_plain_file(const KernelSource& source, plain::Analysis analysis) {
  using Kind = plain::Field::Kind;
  const plain::FrameUse& frame = analysis.frame;
  const Kind through = analysis.view ? Kind::target : frame.through;
  ProgramInfo info{
      .name = source.file.filename(),
      .source = source.text,
      .files = source.files(),
      .schema = analysis.schema,
      .compiled = analysis.compiled,
      .reads_input = analysis.reads_input,
      .keeps_state =
          (frame.is_read && !frame.from_input) || !analysis.buffers.empty() ||
          std::ranges::any_of(analysis.variables, [](auto& each) { return each.access.writes; }),
      .takes_pointer = through != Kind::surface,
      .takes_surface = through != Kind::pointer,
      .needs_packed_rows = through == Kind::pointer && !frame.takes_pitch,
      .default_format = analysis.default_format(),
      .default_size = analysis.default_size,
      .takes_block = takes_any_block(analysis)};
  info.analysis = std::make_shared<plain::Analysis>(std::move(analysis));
  return info;
}

void refuse_plain_on_cpu(const std::string& file) {
  fail(
      "'{}' has plain __global__ kernels, which need a GPU; the CPU runs only files with "
      "'__device__ float4 shade(ks::Pixel p)'",
      file);
}

std::shared_ptr<const Program> make_plain_program(ProgramInfo info, MemoryChecks when,
                                                  const CudaDevice& device) {
  const plain::Analysis& analysis = *info.analysis;
  analysis.require_runnable();
  for (const std::string& note : analysis.notes) log(LogLevel::info, note);
  for (const std::string& warning : analysis.warnings) log(LogLevel::warning, warning);
  return std::make_shared<PlainProgram>(std::move(info), when, device);
}

}  // namespace ks
