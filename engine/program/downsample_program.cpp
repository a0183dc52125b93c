#include "program/downsample_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "kernels/downsample/passes.hpp"

#include "source/params_reader.hpp"

namespace ks {
namespace {

using downsample::area_load_bytes;
using downsample::area_threads;

// The most input that one thread works through, along an axis.
constexpr int max_area_rows = 128;
constexpr int max_box_cell = 16;

ProgramInfo describe(std::string_view params_source) {
  const ProgramInfo file = describe_pixel_kernel("downsample", std::string(params_source),
                                                 read_params(params_source, "params.hpp"));
  return {.name = file.name, .summary = file.summary, .schema = file.schema, .reads_input = true};
}

int samples_per_load(SampleType type) {
  return area_load_bytes / static_cast<int>(sample_bytes(type));
}

/// Builds a frame's passes. The area filter nests: averaging to a whole multiple of the frame's
/// size, and then to the frame, gives the same as doing it at once.
class Planner {
 public:
  Planner(const DownsampleMemory& frame, bool linear)
      : frame_(frame), size_{frame.target.width, frame.target.height}, linear_(linear) {}

  std::vector<Pass> area() && {
    const detail::Input input = frame_.input;
    const auto two_at_most = [](int inputs, int outputs) {
      return inputs <= outputs || inputs == 2 * outputs;
    };
    if (input.type == SampleType::uint8 && input.channels == 4 && !linear_ &&
        two_at_most(input.width, size_.width) && two_at_most(input.height, size_.height)) {
      const downsample::AreaPass pass{
          input, output_of(size_, 4), {input.width, size_.width}, {input.height, size_.height}};
      add("area", downsample::area_2x2_kernel(), pass,
          dim3(divide_up(size_.width, area_threads),
               divide_up(size_.height, downsample::area_2x2_rows)),
          dim3(area_threads));
    } else {
      add_area_passes(input);
    }
    return std::move(passes_);
  }

  std::vector<Pass> box() && {
    const detail::Input& image = frame_.input;
    const auto cells = [](int inputs, int outputs) {
      return divide_up(inputs / outputs + 2, max_box_cell);
    };
    downsample::BoxPass pass{
        .texture = frame_.texture,
        .channels = image.channels,
        .decode_srgb = linear_,
        .scale = {static_cast<float>(image.width) / static_cast<float>(size_.width),
                  static_cast<float>(image.height) / static_cast<float>(size_.height)},
        .cells_x = cells(image.width, size_.width),
        .cells_y = cells(image.height, size_.height)};
    const Size made{size_.width * pass.cells_x, size_.height * pass.cells_y};
    pass.output = output_of(made, image.channels);
    add("box", downsample::box_kernel(), pass,
        dim3(divide_up(made.width, 16), divide_up(made.height, 16)), dim3(16, 16));
    if (made != size_) add_area_passes(as_input(pass.output, made, image.channels));
    return std::move(passes_);
  }

 private:
  void add_area_passes(detail::Input input) {
    for (Size made; made != size_;) {
      // A block then makes at least three output pixels, so few of its threads idle.
      const int max_columns = area_threads * samples_per_load(input.type) / input.channels / 4;
      made = {size_.width * divide_up(input.width, size_.width * max_columns),
              size_.height * divide_up(input.height, size_.height * max_area_rows)};
      const downsample::AreaAxis columns(input.width, made.width);
      const int tile = area_tile_columns(columns, input.channels, input.type);
      const int team = std::clamp(area_threads / tile, 1, 32);
      const downsample::AreaPass pass{
          input,   output_of(made, input.channels),
          columns, {input.height, made.height},
          tile,    static_cast<int>(std::bit_width(static_cast<unsigned>(team))) - 1};
      add("area", downsample::area_kernel(input.type, linear_ && passes_.empty()), pass,
          dim3(divide_up(made.width, tile), made.height), dim3(area_threads));
      input = as_input(pass.output, made, input.channels);
    }
  }

  downsample::Output output_of(Size made, int channels) {
    if (made == size_) return {.frame = frame_.target, .encode_srgb = linear_};
    const unsigned pitch = round_up(made.width * channels, samples_per_load(SampleType::float32));
    void* partial = frame_.buffer(fmt::format("partial {}", passes_.size()),
                                  sizeof(float) * pitch * made.height);
    return {
        .frame = frame_.target, .partial = static_cast<float*>(partial), .partial_pitch = pitch};
  }

  static detail::Input as_input(const downsample::Output& output, Size size, int channels) {
    return {output.partial, output.partial_pitch * 4, size.width, size.height,
            channels,       SampleType::float32};
  }

  template <typename Argument>
  void add(std::string_view filter, const void* kernel, const Argument& argument, dim3 grid,
           dim3 block) {
    passes_.push_back({.name = fmt::format("downsample {} {}", passes_.size() + 1, filter),
                       .kernel = kernel,
                       .grid = grid,
                       .block = block});
    passes_.back().arguments.add(argument);
  }

  const DownsampleMemory& frame_;
  Size size_;
  bool linear_;
  std::vector<Pass> passes_;
};

}  // namespace

int area_tile_columns(const downsample::AreaAxis& columns, int channels, SampleType type) {
  const int load = samples_per_load(type);
  const int capacity = area_threads * load;
  const auto all_fit = [&](int tile) {
    for (int x = 0; x < columns.outputs; x += tile) {
      const int first = columns.footprint(x).first * channels / load * load;
      const int end = columns.footprint(std::min(x + tile, columns.outputs) - 1).end * channels;
      if (end - first > capacity) return false;
    }
    return true;
  };
  // Starts from the fewest tiles that could do, all of one width. When enlarging, a block's loop
  // over its outputs is what has to be bounded.
  int tiles = std::max(divide_up(columns.inputs * channels, capacity),
                       divide_up(columns.outputs, 4 * area_threads));
  while (!all_fit(divide_up(columns.outputs, tiles))) ++tiles;
  return divide_up(columns.outputs, tiles);
}

std::vector<Pass> plan_downsample(const downsample::Params& params,
                                  const DownsampleMemory& memory) {
  Planner planner(memory, params.linear);
  return params.filter == downsample::Filter::area ? std::move(planner).area()
                                                   : std::move(planner).box();
}

DownsampleProgram::DownsampleProgram(std::string_view params_source)
    : PixelProgram(describe(params_source), {.cpu_rows = downsample::downsample_rows}) {}

std::vector<Pass> DownsampleProgram::plan(const FrameInputs& frame) const {
  const auto& params = *reinterpret_cast<const downsample::Params*>(frame.controls.data());
  const Image& image = frame.input->image();
  DownsampleMemory memory{
      .target = frame.target,
      .input = {.width = image.size.width, .height = image.size.height, .channels = image.channels},
      .buffer = std::bind_front(&Scratch::buffer, &frame.scratch)};
  if (params.filter == downsample::Filter::area) {
    memory.input = frame.input->view(frame.context);
  } else {
    memory.texture = frame.input->texture(frame.context);
  }
  return plan_downsample(params, memory);
}

}  // namespace ks
