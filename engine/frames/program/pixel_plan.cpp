#include "program/pixel_plan.hpp"

namespace ks {

/// Warps go along rows in linear memory. A surface is stored in tiles, which squarer warps fill.
Size pixel_block(const FrameParams& params) {
  return params.shape.block.value_or(params.to_surface ? Size{8, 32} : Size{64, 4});
}

/// As many as saves starting blocks, while every multiprocessor still gets a few rounds of them.
/// With no card to go by, a few save most of that time.
int pixels_per_thread(const FrameParams& params) {
  if (params.shape.pixels_per_thread) return *params.shape.pixels_per_thread;
  if (params.resident_threads == 0) return 4;
  return std::clamp(params.frame.width * params.frame.height / (3 * params.resident_threads), 1,
                    16);
}

Resource input_resource(const FrameParams& params) {
  return {
      Resource::Kind::input, "input", {.bytes = 1ULL * params.input.pitch * params.input.height}};
}

Resource named_input_resource(const FrameParams& params, const std::string& name) {
  const auto& [slice, depth] = params.named_inputs.at(name);
  return {.kind = Resource::Kind::input,
          .name = "input " + name,
          .extent = {.bytes = 1ULL * slice.pitch * slice.height * depth},
          .input = name,
          .depth = depth};
}

PixelPlanner::PixelPlanner(const ProgramInfo& info, const FrameParams& params)
    : plan{params.moment.frame}, params_(params), frame_(plan.add_frame()) {
  if (info.reads_input) input_ = plan.add(input_resource(params));
  if (!info.reads_previous) return;
  const Padding extent{.bytes = sizeof(float4) * params.size().pixels()};
  const ResourceId previous = plan.add({.name = "previous", .extent = extent});
  next_ = plan.add({.name = "next", .extent = extent});
  if (params.moment.frame == 0) return;
  previous_ = previous;
  // The swap comes first, so that a frame which is made again reads what it read before.
  if (!params.repeated) plan.steps.emplace_back(SwapStep{previous, *next_});
}

void PixelPlanner::launch(LaunchStep step, const FrameParams& params, ResourceId target,
                          Value arguments) {
  using detail::Launch;
  const Moment& moment = params.moment;
  const int per_thread = pixels_per_thread(params);
  Value first = Value::of(Launch{.target = params.frame,
                                 .input = params.input,
                                 .mouse = moment.mouse,
                                 .time = moment.time,
                                 .frame = moment.frame,
                                 .pixels_per_thread = per_thread,
                                 .mouse_down = moment.mouse_down,
                                 .drag = moment.drag,
                                 .wheel = moment.wheel,
                                 .time_step = moment.time_step});
  first.refer_target(offsetof(Launch, target), target);
  if (input_) first.refer(offsetof(Launch, input.samples), *input_);
  if (previous_ && params.size() == params_.size())
    first.refer(offsetof(Launch, previous), *previous_);
  if (next_ && target == frame_) first.refer(offsetof(Launch, next), *next_);

  const auto [width, height] = params.size();
  const Size block = params.on_cuda ? pixel_block(params) : Size{1, 1};
  step.clock = step.name;
  step.arguments.push_back(std::move(first));
  step.arguments.push_back(std::move(arguments));
  step.block = dim3(block.width, block.height);
  step.grid = dim3(divide_up(width, block.width),
                   divide_up(height, block.height * (params.on_cuda ? per_thread : 1)));
  plan.steps.emplace_back(std::move(step));
}

FramePlan plan_pixels(const ProgramInfo& info, const FrameParams& params, LaunchStep launch) {
  PixelPlanner planner(info, params);
  launch.name = info.name;
  planner.shade(std::move(launch), {{params.controls.begin(), params.controls.end()}});
  return std::move(planner.plan);
}

}  // namespace ks
