#include "bench/tuner.hpp"

#include <algorithm>

#include "bench/kernel_time.hpp"
#include "bench/verdicts.hpp"
#include "core/error.hpp"
#include "core/text_table.hpp"
#include "render/verify.hpp"

namespace ks {
namespace {

/// A cell of the heat map: the denser the block, the slower the variant.
std::string cell(const TuneVariant& variant, const TuneVariant& best) {
  if (!variant.rejected.empty()) return "rejected  ";
  const double ratio = variant.kernel_us / best.kernel_us;
  const char* heat = ratio < 1.05 ? " " : ratio < 1.2 ? "░" : ratio < 1.6 ? "▒" : "█";
  return fmt::format("{} {}", format_time(variant.kernel_us), &variant == &best ? "*" : heat);
}

}  // namespace

std::string heat_map(const TuneReport& report) {
  TextTable table{{{"block", "registers", "occupancy"}}};
  for (const int count : report.pixels_per_thread) {
    table.rows[0].push_back(fmt::format("{} a thread  ", count));
  }
  std::string rejections;
  const TuneVariant* variant = report.variants.data();
  for (const Size block : report.blocks) {
    auto& row = table.rows.emplace_back(
        std::vector{to_string(block), fmt::to_string(variant->resources.registers),
                    fmt::format("{:.0f}%", variant->resources.occupancy * 100)});
    std::string reason;
    for (std::size_t i = 0; i < report.pixels_per_thread.size(); ++i, ++variant) {
      row.push_back(cell(*variant, report.best()));
      if (!variant->rejected.empty()) reason = variant->rejected;
    }
    if (!reason.empty()) rejections += fmt::format("  {}: {}\n", to_string(block), reason);
  }
  return table.plain() + rejections;
}

const TuneVariant& TuneReport::best() const {
  const TuneVariant* fastest = &current;
  for (const TuneVariant& variant : variants) {
    if (variant.rejected.empty() && variant.kernel_us < fastest->kernel_us) fastest = &variant;
  }
  return judge(current.kernel_us, 0, fastest->kernel_us, 0) == Verdict::faster ? *fastest : current;
}

std::optional<std::string> why_untunable(const Machine& machine, const ProgramInfo& program) {
  if (machine.cuda() == nullptr) {
    return "launch shapes are CUDA's, and kernels are running on the CPU";
  }
  if (!program.takes_block) return fmt::format("{} chooses its own launch shapes", program.name);
  return std::nullopt;
}

Tuner::Tuner(Machine& machine, const Scene& scene) : renderer_(machine) {
  const ProgramInfo& program = scene.program->info();
  if (const auto reason = why_untunable(machine, program)) fail("cannot tune: {}", *reason);
  Scene on_cuda = scene;
  on_cuda.settings.path = machine.path_on_cuda(scene.settings.path);
  renderer_.configure(std::move(on_cuda));
  reference_ = verify_reference(machine, scene);
  report_.blocks = {{8, 8},  {16, 8},  {8, 32},  {16, 16}, {32, 4}, {32, 8},
                    {64, 4}, {128, 2}, {256, 1}, {32, 16}, {32, 32}};
  report_.pixels_per_thread = {1};
  if (program.takes_pixels_per_thread) report_.pixels_per_thread = {1, 2, 4, 8, 16, 32};
  report_.current = measure(scene.settings.shape);
  if (!report_.current.rejected.empty()) {
    fail("cannot tune: with its present shape, {}", report_.current.rejected);
  }
}

TuneVariant Tuner::measure(const LaunchShape& shape) {
  TuneVariant variant{shape};
  try {
    Scene scene = renderer_.scene();
    scene.settings.shape = shape;
    renderer_.configure(std::move(scene));
    // Of several passes, the one that limits the block's size speaks for all.
    for (const Pass& pass : renderer_.passes()) {
      const PassResources needs = resources_of(pass, *renderer_.machine().cuda());
      if (pass.stage == Stage::kernel && needs.registers >= variant.resources.registers) {
        variant.resources = needs;
      }
    }
    if (shape.block &&
        std::cmp_greater(shape.block->pixels(), variant.resources.max_block_threads)) {
      fail("the kernel allows {} threads in a block", variant.resources.max_block_threads);
    }
    if (!first_frame_matches(renderer_, reference_)) fail("the pixels differ");
    variant.kernel_us = kernel_time_us(renderer_);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::device_fault) throw;
    variant.rejected = error.what();
  }
  return variant;
}

void Tuner::step() {
  if (done()) return;
  const std::size_t index = report_.variants.size();
  const std::size_t columns = report_.pixels_per_thread.size();
  LaunchShape shape{.block = report_.blocks[index / columns]};
  if (columns > 1) shape.pixels_per_thread = report_.pixels_per_thread[index % columns];
  report_.variants.push_back(measure(shape));
}

}  // namespace ks
