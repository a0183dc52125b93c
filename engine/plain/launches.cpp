#include "plain/launches.hpp"

#include <algorithm>
#include <cstring>

#include "plain/shape.hpp"

namespace ks::plain {
namespace {

using Kind = Binding::Kind;

constexpr double max_buffer_bytes = 0x1p38;

Size block_of(const BoundPass& pass, const Situation& situation) {
  if (const auto chosen = chosen_block(pass, situation.block)) return *chosen;
  Size block = pass.block;
  if (situation.exact_blocks && pass.facts.is_2d() && !pass.facts.counts_on_its_block() &&
      !pass.facts.dynamic_shared) {
    while (situation.size.width % block.width != 0) --block.width;
  }
  return block;
}

void add_block(Expression::Variables& variables, Size block) {
  variables["block_x"] = block.width;
  variables["block_y"] = block.height;
}

Shape shape_with(const BoundPass& pass, Size block, const Expression::Variables& variables) {
  Shape shape{.block = block};
  for (std::size_t i = 0; i < pass.grid.size(); ++i) {
    shape.grid.at(i) =
        pass.grid.count(variables, "a side of the grid", 1, i == 0 ? INT32_MAX : 65535, i);
  }
  if (!pass.shared.empty()) {
    shape.shared_bytes = pass.shared.count(variables, "the bytes of shared memory", 0, 1 << 20);
  } else if (!pass.facts.dynamic_shared) {
    shape.shared_bytes = 0;
  }
  return shape;
}

struct Writer {
  const Situation& situation;
  const Expression::Variables& variables;
  const Swaps& swaps;
  const Resolver& resolve;

  void write(const Binding& binding, std::byte* to) const {
    const auto copy = [&](const auto& value) { std::memcpy(to, &value, sizeof(value)); };
    const Field& field = binding.field;
    switch (binding.kind) {
      case Kind::formula: return write_formula(binding, to);
      case Kind::control: return write_control(binding, to);
      case Kind::frame:
        if (field.kind == Field::Kind::target) return copy(situation.target);
        if (field.kind == Field::Kind::surface) return copy(situation.target.surface);
        return copy(situation.target.pixels);
      case Kind::buffer: return copy(resolve(binding, swaps.memory_of(binding.buffer)));
      case Kind::input: return copy(resolve(binding, ""));
      case Kind::data:
        if (field.kind == Field::Kind::pointer) return copy(resolve(binding, ""));
        std::ranges::copy(binding.data, to);
        return;
      default: return;  // zeros
    }
  }

  void write_formula(const Binding& binding, std::byte* to) const {
    try {
      for (int i = 0; i < binding.field.value.components; ++i) {
        store_component(binding.field, i, binding.formula.evaluate(variables, i), to);
      }
    } catch (const Error& error) {
      fail_usage("cannot give '{}' the value of '{}': {}", binding.field.name, binding.text,
                 error.what());
    }
  }

  void write_control(const Binding& binding, std::byte* to) const {
    const std::byte* from = situation.controls.data() + binding.control_offset;
    if (!binding.is(Field::Kind::half)) {
      std::memcpy(to, from, binding.field.bytes);
      return;
    }
    for (int i = 0; i < binding.field.value.components; ++i) {
      float value = 0;
      std::memcpy(&value, from + i * sizeof(value), sizeof(value));
      store_component(binding.field, i, value, to);
    }
  }
};

}  // namespace

void add_row_lengths(Expression::Variables& variables, const Analysis& analysis,
                     const BoundPass& pass, const Situation& situation) {
  variables["stride"] = variables["pitch"] / static_cast<double>(analysis.frame.element_bytes);
  const Binding* input = pass.find(Kind::input);
  if (input == nullptr) return;
  const std::size_t pitch = situation.input_layout(*input).pixel_bytes() *
                            bound_input_size(analysis, *input, situation).width;
  variables["input_pitch"] = static_cast<double>(pitch);
  variables["input_stride"] = 1.0 * pitch / std::max<std::size_t>(input->element_bytes, 1);
}

Expression::Variables Situation::variables() const {
  return {{"w", size.width},
          {"h", size.height},
          {"input_w", input_size.width},
          {"input_h", input_size.height},
          {"time", time},
          {"frame", frame},
          {"mouse_x", mouse.x},
          {"mouse_y", mouse.y},
          {"mouse_down", mouse_down ? 1 : 0},
          {"step", 0},
          {"block_x", 1},
          {"block_y", 1},
          {"pitch", target.pitch},
          {"stride", size.width},
          {"input_pitch", 0},
          {"input_stride", 0}};
}

const Layout& Situation::input_layout(const Binding& input) const {
  return input.layout != nullptr ? *input.layout : *layout;
}

Size bound_input_size(const Analysis& analysis, const Binding& input, const Situation& situation) {
  const bool own_size = input.whole || input.is(Field::Kind::texture) || analysis.knows_input_size;
  return own_size ? situation.input_size : situation.size;
}

std::size_t buffer_bytes(const Analysis& analysis, const std::string& name,
                         const Situation& situation) {
  const Buffer& buffer = analysis.buffers.at(name);
  return buffer.element_bytes * buffer.count.count(situation.variables(),
                                                   fmt::format("the elements in '{}'", name), 1,
                                                   max_buffer_bytes / buffer.element_bytes);
}

const std::string& Swaps::memory_of(const std::string& name) const {
  const auto found = memory_.find(name);
  return found == memory_.end() ? name : found->second;
}

void Swaps::swap(const std::string& first, const std::string& second) {
  std::swap(memory_.emplace(first, first).first->second,
            memory_.emplace(second, second).first->second);
}

Shape shape_of(const BoundPass& pass, const Situation& situation) {
  Expression::Variables variables = situation.variables();
  const Size block = block_of(pass, situation);
  add_block(variables, block);
  return shape_with(pass, block, variables);
}

std::vector<Launch> plan_launches(const Analysis& analysis, const Situation& situation,
                                  Swaps& swaps, const Resolver& resolve) {
  std::vector<Launch> launches;
  Expression::Variables variables = situation.variables();
  const Writer writer{situation, variables, swaps, resolve};
  const auto add = [&](std::size_t index) {
    const BoundPass& pass = analysis.passes[index];
    const Size block = block_of(pass, situation);
    add_block(variables, block);
    add_row_lengths(variables, analysis, pass, situation);
    Launch& launch = launches.emplace_back(Launch{index, shape_with(pass, block, variables)});
    for (const std::size_t bytes : pass.argument_bytes) launch.arguments.emplace_back(bytes);
    for (const Binding& binding : pass.bindings) {
      writer.write(binding, launch.arguments[binding.argument].data() + binding.field.offset);
    }
    for (const auto& [first, second] : pass.options.swaps) swaps.swap(first, second);
  };

  const std::vector<BoundPass>& passes = analysis.passes;
  for (std::size_t first = 0, end = 1; first < passes.size(); first = end++) {
    const PassOptions& head = passes[first].options;
    bool steps = head.once || head.repeat > 1 || !head.swaps.empty();
    for (; end < passes.size() && passes[end].options.joined; ++end) {
      steps = steps || !passes[end].options.swaps.empty();
    }
    if ((head.once && situation.frame > 0) || (steps && situation.repeated)) continue;
    for (int step = 0; step < head.repeat; ++step) {
      variables["step"] = step;
      for (std::size_t index = first; index < end; ++index) add(index);
    }
  }
  return launches;
}

std::vector<std::byte> variable_bytes(const Binding& binding, const Situation& situation,
                                      const Resolver& resolve) {
  std::vector<std::byte> bytes(binding.field.bytes);
  Writer{situation, situation.variables(), {}, resolve}.write(binding, bytes.data());
  return bytes;
}

}  // namespace ks::plain
