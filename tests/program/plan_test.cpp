// Planning, which needs no GPU.
#include <fmt/ranges.h>

#include <cstring>

#include "compile/compile.hpp"
#include "ported/analysed.hpp"
#include "program/catalogue.hpp"
#include "program/downsample_plan.hpp"
#include "program/ported/plan.hpp"

namespace ks {
namespace {

using test::analysed;
using testing::ElementsAre;

FrameParams frame_of(Size size, Format format = Format::rgba8) {
  return {.frame = {nullptr, 0,
                    static_cast<unsigned>(size.width * format_info(format).pixel_bytes()),
                    size.width, size.height, format}};
}

/// Each step, with the resources that it names.
std::string outline_of(const FramePlan& plan) {
  std::string text;
  const auto name = [&](ResourceId id) { return plan.resources.at(id).name; };
  plan.for_each_step([&](const Step& step) {
    if (const auto* swap = std::get_if<SwapStep>(&step))
      text += fmt::format("{}<>{} ", name(swap->first), name(swap->second));
    if (const auto* write = std::get_if<WriteStep>(&step))
      text += fmt::format("set:{}+{} ", name(write->to), write->offset);
    if (const auto* copy = std::get_if<CopyStep>(&step))
      text += fmt::format("{}>{} ", name(copy->from.resource), name(copy->to.resource));
    if (const auto* launch = std::get_if<LaunchStep>(&step)) {
      std::vector<std::string> used;
      for (const Value& argument : launch->arguments) {
        for (const Value::Reference& each : argument.references) {
          if (std::ranges::count(used, name(each.resource)) == 0)
            used.push_back(name(each.resource));
        }
      }
      text += fmt::format("{}({}) ", launch->name, fmt::join(used, ","));
    }
  });
  return text;
}

template <typename T>
T argument(const FramePlan& plan, std::size_t index) {
  const std::vector<std::byte>& bytes =
      std::get<LaunchStep>(plan.steps.at(0)).arguments.at(index).bytes;
  T value{};
  EXPECT_EQ(bytes.size(), sizeof(T));
  std::memcpy(&value, bytes.data(), sizeof(T));
  return value;
}

TEST(Plans, CarryEachArgumentsBytes) {
  const ported::Analysis analysis = analysed(
      "__global__ void k(float* p, int stride, short w, double scale, float2 mouse, uchar3 color, "
      "char small) { *p = 1; }",
      {.bindings = {{"scale", "input_w/w"}, {"small", "w"}}});
  const std::vector<std::byte> controls = pack_controls(analysis.schema, {{"color", "7,8,9"}});
  FrameParams params = frame_of({96, 10}, Format::r32f);
  params.frame.pitch = 6400;
  params.input = {.width = 1200, .height = 600};
  params.controls = controls;
  params.moment.mouse = {3, 4};
  const FramePlan plan = plan_frame(analysis, params, {});
  EXPECT_EQ(outline_of(plan), "k(frame) ");
  EXPECT_EQ(argument<int>(plan, 1), 1600);
  EXPECT_EQ(argument<short>(plan, 2), 96);
  EXPECT_EQ(argument<double>(plan, 3), 12.5);
  EXPECT_EQ(argument<float2>(plan, 4).y, 4);
  EXPECT_EQ(argument<uchar3>(plan, 5).z, 9);
  EXPECT_FALSE(plan.blank);
  params.frame.width = 300;
  EXPECT_THAT([&] { plan_frame(analysis, params, {}); },
              test::is_bad_usage("cannot give 'small' the value of 'w': 300 does not fit"));
}

TEST(Plans, RepeatAndSwapExceptInAFrameThatIsMadeAgain) {
  const auto analyse = [](const std::string& repeats) {
    return analysed(
        "__global__ void seed(float* p) { *p = 1; } __global__ void edge(float* p) { *p = 2; }"
        "__global__ void step(float* p, float* q) { *q = *p; }"
        "__global__ void draw(float* p, uchar4* out) { out->x = *p; }",
        {.entry = "draw",
         .bindings = {{"p", "buffer(a)"}},
         .passes = test::passes(
             {"seed; once", "edge; repeat " + repeats, "step; joined; q=buffer(b); swap a b"})});
  };
  const ported::Analysis analysis = analyse("2");
  FrameParams params = frame_of({4, 4});
  const std::string round = "edge(buffer_a) step(buffer_a,buffer_b) buffer_a<>buffer_b ";
  const std::string draw = "draw(buffer_a,frame) ";
  const FramePlan first = plan_frame(analysis, params, {});
  EXPECT_EQ(outline_of(first), "seed(buffer_a) " + round + round + draw);
  params.moment.frame = 1;
  EXPECT_EQ(outline_of(plan_frame(analysis, params, {})), round + round + draw);
  EXPECT_EQ(std::get<LaunchStep>(plan_frame(analysis, params, {}).steps.at(0)).clock, "edge");
  EXPECT_EQ(std::get<LaunchStep>(plan_frame(analyse("50"), params, {}).steps.at(0)).clock,
            "edge + step");
  params.repeated = true;
  const FramePlan again = plan_frame(analysis, params, {});
  EXPECT_EQ(outline_of(again), draw);
  EXPECT_EQ(again.resources, first.resources) << "or the executor would drop the buffers";
}

TEST(Plans, ARepeatIsPlannedOnceUnlessItsRoundsDiffer) {
  const auto plan_of = [](const std::string& clause) {
    const ported::Analysis analysis =
        analysed("__global__ void k(uchar4* out, int n) { out->x = n; }",
                 {.bindings = {{"n", "7"}}, .passes = test::passes({"k; repeat 100; " + clause})});
    return FramePlan(plan_frame(analysis, frame_of({4, 4}), {}));
  };
  const auto launches_of = [](const FramePlan& plan) {
    std::vector<LaunchStep> launches;
    plan.for_each_step([&](const Step& step) {
      const auto* launch = std::get_if<LaunchStep>(&step);
      if (launch != nullptr && launch->name == "k") launches.push_back(*launch);
    });
    EXPECT_EQ(launches.size(), 100);
    return launches;
  };
  const FramePlan alike = plan_of("n=frame+3");
  EXPECT_EQ(alike.steps.size(), 2);
  EXPECT_EQ(launches_of(alike).at(99).arguments.at(1).bytes, Value::of(3).bytes);
  EXPECT_EQ(launches_of(plan_of("n=step")).at(99).arguments.at(1).bytes, Value::of(99).bytes);
  EXPECT_EQ(launches_of(plan_of("grid step+1")).at(99).grid.x, 100);
  EXPECT_EQ(launches_of(plan_of("shared 4*step")).at(99).shared_bytes, 396);
}

TEST(Plans, SetAVariableInEveryFrameOnlyWhereItFollowsThem) {
  const ported::Analysis analysis = analysed(
      "struct Sim { int steps; float* field; }; __device__ Sim sim; __constant__ float now;"
      "__global__ void k(uchar4* p) { p->x = sim.field[sim.steps++] + now; }",
      {.bindings = {{"sim.field", "buffer(f)"}, {"now", "time"}}});
  FrameParams params = frame_of({4, 4});
  const FramePlan first = plan_frame(analysis, params, {});
  EXPECT_EQ(outline_of(first), "set:now+0 set:sim+8 k(frame) ");
  EXPECT_EQ(
      first.resources.at(std::get<WriteStep>(first.steps.at(1)).value.references.at(0).resource)
          .name,
      "buffer_f");
  params.is_first = false;
  EXPECT_EQ(outline_of(plan_frame(analysis, params, {})), "set:now+0 k(frame) ");
}

TEST(Plans, ConvertACanvasOnlyForShowing) {
  const ported::Analysis analysis = analysed("__global__ void k(uchar3* p) { p->x += 1; }",
                                             {.bindings = {{"p", "frame(input)"}}});
  FrameParams params = frame_of({4, 2});
  params.input = {.width = 4, .height = 2};
  const FramePlan shown = plan_frame(analysis, params, {});
  EXPECT_EQ(outline_of(shown), "input_rgb8_4x2>canvas k(canvas) convert(canvas,frame) ");
  EXPECT_EQ(shown.blank.value().w, 1);
  const FramePlan checked = plan_frame(analysis, params, {}, ported::Purpose::checking_accesses);
  EXPECT_EQ(outline_of(checked), "input_rgb8_4x2>canvas k(canvas) ");
  EXPECT_EQ(checked.resources.at(0), shown.resources.at(0));
  EXPECT_GT(plan_frame(analysis, params, {}, ported::Purpose::checking_coverage)
                .resources.at(0)
                .extent.after,
            shown.resources.at(0).extent.after);
}

TEST(Plans, ALargeDownsampleGoesThroughPartialMeans) {
  const downsample::Params choice{.filter = downsample::Filter::box};
  FrameParams params = frame_of({4, 4});
  params.input = {nullptr, 8192, 8192, 8192, 1, SampleType::uint8};
  params.controls = std::as_bytes(std::span(&choice, 1));
  EXPECT_THAT(outline_of(plan_downsample(params)),
              testing::StartsWith(
                  "downsample 1 box(input,frame,partial_1) downsample 2 area(partial_1,frame"));
}

TEST(Plans, ABoxTileHasAThreadForEachColumnThatItsCellsShare) {
  using downsample::box_threads;
  using downsample::BoxCell;
  const downsample::Params choice{.filter = downsample::Filter::box};
  for (const int inputs : {1, 130, 1031, 8192, 32768}) {
    for (int outputs = 1; outputs <= 32768; outputs += 1 + outputs / 16) {
      for (const int rows : {2, 500}) {
        FrameParams params = frame_of({outputs, 1});
        params.input = {nullptr, 32768, inputs, rows, 1, SampleType::uint8};
        params.controls = std::as_bytes(std::span(&choice, 1));
        const auto pass = std::get<downsample::BoxPass>(plan_downsample(params).passes[0].argument);
        ASSERT_LE(1 << pass.row_shift, box_threads);
        ASSERT_LE(pass.tile_cells << pass.team_shift, 1 << pass.row_shift);
        if (pass.has_small_cells || pass.tile_cells == 1) continue;
        const int cells = outputs << pass.cut_shift.x;
        for (int x = 0; x < cells; x += pass.tile_cells) {
          const BoxCell first(x, pass.cut_shift.x, pass.scale.x);
          const BoxCell last(std::min(x + pass.tile_cells, cells) - 1, pass.cut_shift.x,
                             pass.scale.x);
          ASSERT_LE(last.end - first.first, box_threads) << inputs << " to " << outputs;
        }
      }
    }
  }
}

TEST(Plans, OnlyWideAndLowFootprintsAreAveragedAlongTheirRows) {
  const auto files = [](Size input, int channels, Size frame, downsample::Params choice = {}) {
    FrameParams params = frame_of(frame);
    params.input = {nullptr,  4U * channels * input.width, input.width, input.height,
                    channels, SampleType::float32};
    params.controls = std::as_bytes(std::span(&choice, 1));
    std::string used;
    for (const DownsamplePass& pass : plan_downsample(params).passes) used += pass.file + " ";
    return used;
  };
  EXPECT_EQ(files({8192, 8192}, 1, {1, 8192}), "area_wide.cu ");
  EXPECT_EQ(files({16384, 30}, 4, {1, 10}), "area_wide.cu area.cu ") << "too much for one warp";
  EXPECT_EQ(files({8192, 8192}, 1, {4, 4}), "area.cu area.cu ");
  EXPECT_EQ(files({8192, 8192}, 1, {64, 8192}), "area.cu ");
  EXPECT_EQ(files({4096, 8192}, 3, {1, 8192}), "area.cu area.cu ");
  EXPECT_EQ(files({8192, 8192}, 1, {1, 8192}, {.linear = true}), "area.cu area.cu ");
}

TEST(Descriptions, ThoseOfTheBuildAreThoseOfALoad) {
  const test::KernelFolder cache;
  for (const char* name : {"silk", "image", "life"}) {
    const ProgramInfo& shipped = *std::ranges::find(kernel_catalogue(), name, &ProgramInfo::name);
    const ProgramInfo loaded = describe_kernel(name, {}, std::nullopt);
    EXPECT_EQ(pack_controls(shipped.schema, {}), pack_controls(loaded.schema, {})) << name;
    EXPECT_EQ(describe(shipped.schema.controls), describe(loaded.schema.controls));
    EXPECT_THAT((std::array{shipped.reads_input, shipped.keeps_state}),
                ElementsAre(loaded.reads_input, loaded.keeps_state));
  }
}

}  // namespace
}  // namespace ks
