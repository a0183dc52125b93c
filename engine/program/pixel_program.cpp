#include "program/pixel_program.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "program/checked_code.hpp"
#include "source/lexer.hpp"

namespace ks {
namespace {

/// The first line's comment, where there is one.
std::string first_comment(std::string_view source) {
  if (!source.starts_with("// ")) return "";
  return std::string(source.substr(3, source.find_first_of("\r\n") - 3));
}

}  // namespace

/// Warps go along rows in linear memory. A surface is stored in tiles, which squarer warps fill.
Size default_block(bool to_surface) {
  if (to_surface) return {16, 16};
  return {64, 4};
}

/// As many as saves starting blocks, while every multiprocessor still gets a few rounds of them.
int default_pixels_per_thread(Size size, const CudaDevice& device) {
  const int resident_threads = device.multiprocessors * device.threads_per_multiprocessor;
  return std::clamp(size.width * size.height / (3 * resident_threads), 1, 16);
}

detail::Launch PixelProgram::launch_for(const FrameInputs& frame) const {
  const Moment& moment = frame.moment;
  detail::Launch launch{.target = frame.target,
                        .mouse = moment.mouse,
                        .time = moment.time,
                        .frame = moment.frame,
                        .mouse_down = moment.mouse_down};
  if (frame.input != nullptr) launch.input = frame.input->view(frame.context);
  if (info().keeps_state) {
    const std::size_t bytes = sizeof(float4) * frame.target.width * frame.target.height;
    const auto history = [&](int index) {
      return static_cast<float4*>(frame.scratch.buffer(index % 2 == 0 ? "even" : "odd", bytes));
    };
    launch.next = history(moment.frame);
    if (moment.frame > 0) launch.previous = history(moment.frame - 1);
  }
  return launch;
}

void PixelProgram::prepare(const FrameInputs& frame, StageClock& /*clock*/) const {
  if (code_.checked) code_.checked->if_due(frame, true, [&] { check(frame); });
}

/// Shading a frame twice gives what shading it once does, so the checks need no memory of their
/// own.
void PixelProgram::check(const FrameInputs& frame) const {
  const detail::Launch launch = launch_for(frame);
  const Target& target = frame.target;
  Reach reach;
  reach.add(target.pixels, 1ULL * target.pitch * target.height);
  reach.add(launch.input.samples, 1ULL * launch.input.pitch * launch.input.height);
  for (const float4* history : {launch.previous, static_cast<const float4*>(launch.next)}) {
    reach.add(history, sizeof(float4) * target.width * target.height);
  }
  reach.surface = {
      target.surface,
      static_cast<std::uint32_t>(target.width * format_info(target.format).pixel_bytes()),
      static_cast<std::uint32_t>(target.height)};
  std::vector<Pass> passes = plan(frame);
  passes.front().kernel = code_.checked_kernel;
  code_.checked->run(passes, std::move(reach), frame, frame.moment.frame);
}

std::vector<Pass> PixelProgram::plan(const FrameInputs& frame) const {
  detail::Launch launch = launch_for(frame);
  launch.pixels_per_thread = frame.shape.pixels_per_thread.value_or(
      default_pixels_per_thread({frame.target.width, frame.target.height}, *frame.context.cuda()));
  const Size block = frame.shape.block.value_or(default_block(frame.target.pixels == nullptr));

  std::vector<Pass> passes(1);
  Pass& pass = passes.front();
  pass.name = info().name;
  pass.kernel = code_.cuda_kernel;
  pass.arguments.add(launch);
  pass.arguments.add_bytes(frame.controls);
  pass.block = dim3(block.width, block.height);
  pass.grid = dim3(divide_up(frame.target.width, block.width),
                   divide_up(frame.target.height, block.height * launch.pixels_per_thread));
  return passes;
}

void PixelProgram::run_on_cpu(const FrameInputs& frame) const {
  const detail::Launch launch = launch_for(frame);
  for_row_bands({frame.target.width, frame.target.height}, [&](int first_row, int end_row) {
    code_.cpu_rows(&launch, frame.controls.data(), first_row, end_row);
  });
}

ProgramInfo describe_pixel_kernel(std::string name, std::string source, ControlSchema schema,
                                  std::span<const std::string> included) {
  ProgramInfo info{.name = std::move(name),
                   .summary = first_comment(source),
                   .schema = std::move(schema),
                   .takes_block = true,
                   .takes_pixels_per_thread = true};
  const auto note_uses = [&](std::string_view text) {
    const LexedSource lexed = lex(text);
    const auto note = [&](const Token& token) {
      info.keeps_state = info.keeps_state || token == "previous";
      info.reads_input = info.reads_input || token == "input" || token == "sample" ||
                         token == "input_width" || token == "input_height";
    };
    // Only members count: `sample` and `previous` are common names for variables.
    const auto note_members = [&](Tokens tokens) {
      for (std::size_t i = 1; i < tokens.size(); ++i) {
        if (tokens[i - 1] == "." || tokens[i - 1] == "->") note(tokens[i]);
      }
    };
    note_members(lexed.tokens);
    for (const Directive& directive : lexed.directives) note_members(directive.tokens);
  };
  note_uses(source);
  std::ranges::for_each(included, note_uses);
  info.source = std::move(source);
  return info;
}

}  // namespace ks
