#include "program/downsample_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "program/pixel_plan.hpp"

namespace ks {
namespace {

using downsample::area_load_bytes;
using downsample::area_threads;
using downsample::warp_threads;

// The most loads or fetches that one thread works through.
constexpr int max_area_loads = 128;
constexpr int max_box_columns = 8;
constexpr int max_box_rows = 72;

constexpr int narrow_cell_columns = 20;  // at most

constexpr int block_warps = area_threads / warp_threads;

/// A team is a power of two, so this rounds down.
int shift_of(int team) {
  return static_cast<int>(std::bit_width(static_cast<unsigned>(team))) - 1;
}

int samples_per_load(SampleType type) {
  return area_load_bytes / static_cast<int>(sample_bytes(type));
}

/// How often to halve a length until it is `most` at most.
int halvings(int length, int most) {
  return shift_of(2 * divide_up(length, most) - 1);
}

/// How the box filter's work is shared out. The limits were tuned on an H100.
downsample::BoxPass lay_out_box(Size input, Size frame) {
  using downsample::box_threads;
  downsample::BoxPass pass{
      .scale = {static_cast<float>(input.width) / static_cast<float>(frame.width),
                static_cast<float>(input.height) / static_cast<float>(frame.height)}};
  const Size footprint{input.width / frame.width + 2, input.height / frame.height + 2};  // at most
  // Narrow cells fill a block best, but those of few rows would make as much as they read.
  const bool stays_wide = footprint.height < 16 || footprint.width <= box_threads / 2;
  pass.cut_shift = {
      halvings(footprint.width, stays_wide ? max_box_columns * box_threads : narrow_cell_columns),
      halvings(footprint.height, max_box_rows)};
  pass.has_small_cells = footprint.width <= 4 && footprint.height <= 4;
  // Whole footprints overlap by a column, and one more is kept for rounding.
  const int fitting = pass.cut_shift.x == 0
                          ? static_cast<int>((box_threads - 3) / pass.scale.x)
                          : box_threads / divide_up(footprint.width, 1 << pass.cut_shift.x);
  pass.tile_cells = pass.has_small_cells ? box_threads : std::clamp(fitting, 1, box_threads);
  pass.strip_cells = std::clamp(max_box_rows / divide_up(input.height, frame.height), 1,
                                downsample::box_strip_cells);
  const int across = static_cast<int>(std::bit_ceil(static_cast<unsigned>(pass.tile_cells)));
  pass.team_shift = shift_of(std::clamp(box_threads / across / pass.strip_cells, 1, warp_threads));
  pass.row_shift = shift_of(across) + pass.team_shift;
  return pass;
}

/// Builds a frame's passes. The area filter nests: averaging to a whole multiple of the frame's
/// size, and then to the frame, gives the same as doing it at once.
class DownsamplePlanner {
 public:
  explicit DownsamplePlanner(const FrameParams& params) : params_(params), size_(params.size()) {
    std::memcpy(&plan_.choice, params.controls.data(), sizeof plan_.choice);
    plan_.frame = params.moment.frame;
    linear_ = plan_.choice.linear;
  }

  DownsamplePlan run() && {
    plan_.choice.filter == downsample::Filter::area ? area() : box();
    return std::move(plan_);
  }

 private:
  void area() {
    const detail::Input& input = params_.input;
    from_ = plan_.add(input_resource(params_));
    const auto two_at_most = [](int inputs, int outputs) {
      return inputs <= outputs || inputs == 2 * outputs;
    };
    if (input.type == SampleType::uint8 && input.channels == 4 && !linear_ &&
        two_at_most(input.width, size_.width) && two_at_most(input.height, size_.height)) {
      const downsample::AreaPass pass{
          input, output_of(size_, 4), {input.width, size_.width}, {input.height, size_.height}};
      add({"area_2x2.cu", "downsample_area_2x2", pass}, downsample::area_2x2_kernel(),
          dim3(divide_up(size_.width, area_threads),
               divide_up(size_.height, downsample::area_2x2_rows)),
          dim3(area_threads));
    } else if (is_wide_and_low(input)) {
      add_wide_passes(input);
    } else {
      add_area_passes(input);
    }
  }

  [[nodiscard]] int loads_across(const detail::Input& input) const {
    return input.width * input.channels / samples_per_load(input.type) / size_.width;
  }

  /// Whether a footprint has too few rows to keep a thread's loads in flight, and columns enough.
  [[nodiscard]] bool is_wide_and_low(const detail::Input& input) const {
    using downsample::loads_in_flight;
    return input.channels != 3 && !linear_ && input.height < loads_in_flight * size_.height &&
           loads_across(input) >= loads_in_flight * warp_threads;
  }

  void add_wide_passes(const detail::Input& input) {
    const int loads = loads_across(input) * divide_up(input.height, size_.height);
    const Size made{size_.width * divide_up(loads, warp_threads * max_area_loads), size_.height};
    const downsample::AreaPass pass{input,
                                    output_of(made, input.channels),
                                    {input.width, made.width},
                                    {input.height, made.height}};
    add({"area_wide.cu",
         fmt::format("downsample_area_wide<ks::SampleType::{}>", sample_type_name(input.type)),
         pass},
        downsample::area_wide_kernel(input.type),
        dim3(made.width, divide_up(made.height, block_warps)), dim3(warp_threads, block_warps));
    if (made != size_) add_area_passes(as_input(pass.output, made, input.channels));
  }

  void box() {
    const detail::Input& image = params_.input;
    from_ = plan_.add({Resource::Kind::input_texture, "input"});
    downsample::BoxPass pass = lay_out_box({image.width, image.height}, size_);
    pass.channels = image.channels;
    const Size made{size_.width << pass.cut_shift.x, size_.height << pass.cut_shift.y};
    pass.output = output_of(made, image.channels);
    const int channels = image.channels == 1 ? 1 : 4;
    add({"box.cu", fmt::format("downsample_box<{}, {}>", channels, linear_), pass},
        downsample::box_kernel(channels, linear_),
        dim3(divide_up(made.width, pass.tile_cells), divide_up(made.height, pass.strip_cells)),
        dim3(downsample::box_threads));
    if (made != size_) add_area_passes(as_input(pass.output, made, image.channels));
  }

  void add_area_passes(detail::Input input) {
    for (Size made; made != size_;) {
      // A block then makes at least three output pixels, so few of its threads idle.
      const int max_columns = area_threads * samples_per_load(input.type) / input.channels / 4;
      made = {size_.width * divide_up(input.width, size_.width * max_columns),
              size_.height * divide_up(input.height, size_.height * max_area_loads)};
      const downsample::AreaAxis columns(input.width, made.width);
      const int tile = area_tile_columns(columns, input.channels, input.type);
      const downsample::AreaPass pass{
          input,   output_of(made, input.channels),
          columns, {input.height, made.height},
          tile,    shift_of(std::clamp(area_threads / tile, 1, warp_threads))};
      const bool decodes = linear_ && plan_.steps.empty();
      const std::string kernel = fmt::format("downsample_area<ks::SampleType::{}, {}>",
                                             sample_type_name(input.type), decodes);
      add({"area.cu", kernel, pass}, downsample::area_kernel(input.type, decodes),
          dim3(divide_up(made.width, tile), made.height), dim3(area_threads));
      input = as_input(pass.output, made, input.channels);
    }
  }

  /// For the pass that is added next.
  downsample::Output output_of(Size made, int channels) {
    partial_.reset();
    if (made == size_) return {.frame = params_.frame, .encode_srgb = linear_};
    const unsigned pitch = round_up(made.width * channels, samples_per_load(SampleType::float32));
    partial_ = plan_.add({.name = fmt::format("partial_{}", plan_.steps.size() + 1),
                          .extent = {.bytes = sizeof(float) * pitch * made.height}});
    return {.frame = params_.frame, .partial_pitch = pitch};
  }

  static detail::Input as_input(const downsample::Output& output, Size size, int channels) {
    return {nullptr,  output.partial_pitch * 4, size.width, size.height,
            channels, SampleType::float32};
  }

  void add(DownsamplePass pass, const void* kernel, dim3 grid, dim3 block) {
    using downsample::BoxPass, downsample::Output;
    // Both kinds of argument begin with what they read.
    static_assert(offsetof(BoxPass, texture) == 0 && offsetof(detail::Input, samples) == 0);
    const bool is_box = std::holds_alternative<BoxPass>(pass.argument);
    const std::size_t output = std::visit(
        [](const auto& typed) {
          return reinterpret_cast<const char*>(&typed.output) -
                 reinterpret_cast<const char*>(&typed);
        },
        pass.argument);
    Value argument = std::visit([](const auto& typed) { return Value::of(typed); }, pass.argument);
    argument.refer(0, from_, is_box);
    argument.refer_target(output + offsetof(Output, frame), plan_.add_frame());
    if (partial_) argument.refer(output + offsetof(Output, partial), *partial_);
    plan_.steps.emplace_back(LaunchStep{
        .name = fmt::format("downsample {} {}", plan_.steps.size() + 1, is_box ? "box" : "area"),
        .builtin = kernel,
        .arguments = {argument},
        .grid = grid,
        .block = block});
    pass.from = std::exchange(from_, partial_.value_or(0));
    pass.partial = partial_;
    plan_.passes.push_back(std::move(pass));
  }

  const FrameParams& params_;
  Size size_;
  bool linear_ = false;
  DownsamplePlan plan_;
  ResourceId from_ = 0;
  std::optional<ResourceId> partial_;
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

DownsamplePlan plan_downsample(const FrameParams& params) {
  return DownsamplePlanner(params).run();
}

}  // namespace ks
