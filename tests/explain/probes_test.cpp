// The probes' PTX, and what is made of their records. None of this needs a GPU.
#include <gmock/gmock.h>

#include <bit>
#include <cmath>

#include "compile/compile.hpp"
#include "explain/kernels.hpp"
#include "explain/picture_place.hpp"
#include "explain/readings.hpp"
#include "fault/checked_kernels.hpp"
#include "program/description.hpp"
#include "program/ported/conversion.hpp"
#include "ptx/assembler.hpp"
#include "support/kernel_folder.hpp"

namespace ks::test {
namespace {

using testing::ElementsAre;
using testing::Field;

class Probes : public testing::Test {
 protected:
  /// Fails unless the toolkit assembles both copies, as the driver will have to.
  void probe(const PtxModule& module, const ProbeOptions& options, int architecture) {
    counted = add_cost_probe(module, options);
    traced = add_trace_probe(module, options);
    EXPECT_EQ(assembler_errors(counted.ptx, architecture), "");
    EXPECT_EQ(assembler_errors(traced.ptx, architecture), "");
  }

  void probe(const std::string& kernel, int architecture, KernelOptions options = {}) {
    options.defines.emplace_back("KS_EXPLAIN_PIXELS");
    const ProgramInfo info = describe_kernel(kernel, options, architecture);
    probe(*info.compiled->module, {info.file->files(), info.analysis != nullptr}, architecture);
  }

  /// As if each block had run once.
  [[nodiscard]] std::vector<LineCost> lines() const {
    FrameCost cost;
    read_counts(counted.blocks, std::vector<probes::Count>(counted.blocks.size(), {1, 0}), cost);
    return cost.lines;
  }

  KernelFolder folder;
  CostProbed counted;
  TraceProbed traced;
};

TEST_F(Probes, AssembleForEveryArchitecture) {
  for (const int architecture : {75, 80, 86, 89, 90, 100, 120}) {
    SCOPED_TRACE(architecture);
    probe(folder.write("k.cu", long_loops), architecture);
    probe(folder.write("k.cu", mirrored_loops), architecture, {.defines = {"KS_EXPLAIN_VALUES"}});
  }
}

TEST_F(Probes, AssembleAroundEveryKindOfAccessAndCall) {
  for (const int architecture : {75, 120}) {
    for (const CheckedKernel& kernel : good_kernels) {
      SCOPED_TRACE(kernel.name);
      const KernelSource source = load_source(folder.write("k.cu", kernel.source()));
      const Compiled compiled = compile_for_cuda({source, architecture});
      compiled.require_success();
      probe(*compiled.module, {source.files(), true}, architecture);
    }
  }
}

TEST_F(Probes, GiveAllOfAShippedKernelToItsOwnLines) {
  for (const std::string name : {"mandelbrot", "path-tracer"}) {
    probe(name, 90);
    EXPECT_GT(lines().size(), 10);
    for (const LineCost& line : lines()) {
      EXPECT_EQ(line.where.file, name + ".cu");
      EXPECT_GT(line.where.line, 0);
    }
  }
}

TEST_F(Probes, WeighInstructionsAsTheAssemblerExpandsThem) {
  probe(folder.write("k.cu", R"(__global__ void paint(float* out, float a, float b) {
    const float product = -a * b;
    const float sum = product + out[1];
    const float root = sqrtf(sum);
    out[0] = root / sum;
  })"),
        90);
  std::map<int, std::uint64_t> counts;
  for (const LineCost& line : lines()) counts[line.where.line] = line.instructions;
  EXPECT_EQ(counts[2], 0);
  EXPECT_EQ(counts[3], 2);
  EXPECT_EQ(counts[4], 10);
  EXPECT_EQ(counts[5], 11);
}

TEST_F(Probes, MarkOnlyTheLineInDoublePrecision) {
  for (const int architecture : {75, 120}) {
    probe(folder.write("k.cu", long_loops), architecture);
    std::map<int, std::uint64_t> counts;
    for (const LineCost& line : lines()) {
      EXPECT_EQ(line.is_double, line.where.line == 5);
      counts[line.where.line] = line.instructions;
    }
    EXPECT_GT(counts[5], 180) << "all of sin, with its slow path";
  }
}

TEST_F(Probes, WhatNoRowChangesKeepsItsLine) {
  probe(folder.write("k.cu", ten_nans), 90);
  std::set<int> with_roots;
  for (const TraceSite& site : traced.sites) {
    if (site.operation.starts_with("sqrt")) with_roots.insert(site.where.line);
  }
  EXPECT_THAT(with_roots, testing::IsSupersetOf({5, 13}));
  probe(folder.write("k.cu", counting_passes), 120, {.defines = {"KS_EXPLAIN_VALUES"}});
  probe(folder.write("k.cu", racing_tiles), 90);
}

TEST_F(Probes, KsTraceLeavesCodeOnlyInTheTracedCopy) {
  const std::filesystem::path file = folder.write("k.cu", named_values);
  const auto named_lines = [&] {
    std::set<int> found;
    for (const TraceSite& site : traced.sites) {
      if (site.role == TraceSite::Role::end) found.insert(site.where.line);
    }
    return found;
  };
  probe(file, 90, {.defines = {"KS_EXPLAIN_VALUES"}});
  EXPECT_THAT(named_lines(), ElementsAre(5, 7, 9));
  probe(file, 90);
  EXPECT_THAT(named_lines(), ElementsAre());

  const auto instructions = [&](const std::string& text) {
    const ProgramInfo info = describe_kernel(folder.write("k.cu", text), {}, 90);
    return info.compiled->module->find(info.compiled->lowered_names[0])->instructions.size();
  };
  const std::string without = "#define ks_trace(...)\n" + [] {
    std::string text = named_values;
    for (std::size_t at = 0; (at = text.find("ks::trace")) != std::string::npos;) {
      text.replace(at, 4, "ks_");
    }
    return text;
  }();
  EXPECT_EQ(instructions(named_values), instructions(without));
}

TEST_F(Probes, AFileKeepsItsOwnTrace) {
  for (const char* own : {"__device__ float trace(float x) { return x; }",
                          "struct T { __device__ float operator()(float x) const { return x; } };\n"
                          "__device__ const T trace = {};"}) {
    const std::string text = fmt::format(
        "#include <kernelscope/kernel.cuh>\nusing namespace ks;\n{}\n"
        "__device__ float4 shade(Pixel p) {{ return make_float4(trace(p.time), 0, 0, 1); }}",
        own);
    EXPECT_NO_THROW(describe_kernel(folder.write("k.cu", text), {}, 90)) << own;
  }
}

TEST(Counts, GiveEachLineItsShareAndTheLanesThatIdle) {
  const CodeLine first{"k.cu", 1};
  const CodeLine second{"k.cu", 2};
  const std::vector<CountedBlock> blocks{{{{first, {2}}, {second, {1}}}},
                                         {{{second, {4, true}}}},
                                         {{{first, {9, true}}, {{"k.cu", 3}, {5}}}}};
  // A whole warp, then a quarter of one, three times; the last block never ran.
  const std::vector<probes::Count> counts{{32, 0}, {24, 72 * probes::idle_units}, {0, 0}};
  FrameCost cost;
  read_counts(blocks, counts, cost);
  ASSERT_EQ(cost.lines.size(), 2);
  EXPECT_EQ(cost.lines[0].where, second);
  EXPECT_EQ(cost.lines[0].instructions, 32 + 4 * 24);
  EXPECT_DOUBLE_EQ(cost.lines[0].share, 2.0 / 3);
  EXPECT_TRUE(cost.lines[0].is_double);
  EXPECT_FALSE(cost.lines[1].is_double);
  EXPECT_DOUBLE_EQ(*cost.divergence, 288.0 / (192 + 288));
}

/// Statements that each have a line of their own, from 1 on, with what each is to have computed.
PixelTrace trace_of(const std::vector<std::pair<std::string, float>>& statements) {
  std::string ptx =
      ".version 9.0\n.target sm_75\n.entry k() { .reg .f32 %f<9>; .reg .b32 %r<9>; "
      ".reg .b64 %rd1; .reg .pred %p1;\n";
  int line = 0;
  for (const auto& each : statements) ptx += fmt::format(".loc 1 {} 1\n{};\n", ++line, each.first);
  const std::vector<TraceSite> sites =
      add_trace_probe(read_ptx(ptx + "}\n.file 1 \"/k.cu\"\n"), {{"/k.cu"}}).sites;
  std::vector<probes::Event> events;
  events.reserve(sites.size());
  for (std::uint32_t i = 0; i < sites.size(); ++i) {
    events.push_back(
        {std::bit_cast<std::uint32_t>(statements.at(sites[i].where.line - 1).second), i});
  }
  PixelTrace trace;
  read_events(sites, events, "k", trace);
  return trace;
}

TEST(Events, FollowTheStoredNanPastOneThatASelectDrops) {
  const PixelTrace trace = trace_of({{"mov.f32 %f1, 0fBF800000", -1},
                                     {"sqrt.rn.f32 %f2, %f1", NAN},
                                     {"selp.f32 %f3, %f2, %f1, %p1", -1},
                                     {"div.rn.f32 %f4, %f3, 0f00000000", -INFINITY},
                                     {"mul.f32 %f5, %f4, 0f00000000", NAN},
                                     {"add.f32 %f6, %f5, %f1", NAN},
                                     {"st.global.f32 [%rd1], %f6", 0}});
  ASSERT_TRUE(trace.first_nan);
  EXPECT_EQ(trace.first_nan->step.where, (CodeLine{"/k.cu", 5}));
  EXPECT_THAT(trace.first_nan->operands, ElementsAre(-INFINITY, 0));
  EXPECT_TRUE(trace.first_nan->is_stored);
  const auto named = [](const char* name) { return Field(&TraceStep::name, name); };
  EXPECT_THAT(trace.steps, ElementsAre(named("sqrt.f32"), named("selp.f32"), named("div.f32"),
                                       named("mul.f32"), named("add.f32")));
}

TEST(Events, FindANanThatAnEightBitFrameHides) {
  const PixelTrace trace = trace_of({{"lg2.approx.f32 %f2, %f1", NAN},
                                     {"cvt.rzi.u32.f32 %r1, %f2", 0},
                                     {"st.global.u32 [%rd1], %r1", 0}});
  ASSERT_TRUE(trace.first_nan);
  EXPECT_EQ(trace.first_nan->step.where.line, 1);
  EXPECT_FALSE(trace.first_nan->is_stored);
}

TEST(Events, NoneIsRecordedWhileACarryIsUnderWay) {
  const PixelTrace trace = trace_of(
      {{"add.cc.u32 %r1, %r1, 1", 0}, {"addc.cc.u32 %r2, %r2, 0", 0}, {"addc.u32 %r3, %r3, 0", 0}});
  ASSERT_EQ(trace.steps.size(), 1);
  EXPECT_EQ(trace.steps[0].where.line, 3);
}

TEST(Events, TellALoadedNanFromWhiteInFourBytes) {
  const auto white = std::bit_cast<float>(0xFFFFFFFF);
  EXPECT_FALSE(
      trace_of({{"ld.global.b32 %r1, [%rd1]", white}, {"st.global.b32 [%rd1], %r1", 0}}).first_nan);
  const PixelTrace trace = trace_of({{"ld.global.b32 %r1, [%rd1]", white},
                                     {"add.f32 %r2, %r1, %r1", NAN},
                                     {"st.global.b32 [%rd1], %r2", 0}});
  ASSERT_TRUE(trace.first_nan);
  EXPECT_EQ(trace.first_nan->step.where.line, 1);
  EXPECT_TRUE(trace.first_nan->is_loaded);
}

TEST(PicturePlace, LeadsBackThroughTheConversionAndLaterCopies) {
  const Target frame{.pitch = 64, .width = 10, .height = 4};
  FramePlan plan;
  const ResourceId start = plan.add({.name = "start"});
  const ResourceId drawn = plan.add({.name = "drawn"});
  const ResourceId shown = plan.add({.name = "shown"});
  plan.steps = {CopyStep{{start}, {drawn}, {480}}, LaunchStep{},
                CopyStep{{drawn, 24, 120}, {shown}, {30, 4}}};
  ported::convert_to_frame(plan, {.pitch = 30, .step = 3}, shown, 0, frame);
  const PicturePlace place = find_picture_place(plan, frame);
  EXPECT_EQ(std::tie(place.resource, place.offset, place.pitch, place.step),
            std::tuple(drawn, 24, 120, 3));
}

}  // namespace
}  // namespace ks::test
