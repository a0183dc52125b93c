#include "inspect/unwritten.hpp"

#include <algorithm>
#include <cstring>

#include "program/plain/convert.hpp"

namespace ks {

float4 poison_for(Format format) {
  if (format_info(format).type != SampleType::uint8) return {-23456, -1357, -46784, -2468};
  return {251 / 255.0F, 3 / 255.0F, 173 / 255.0F, 7 / 255.0F};
}

std::optional<float4> blank_pixel(std::span<Pass> passes) {
  const auto pass = std::ranges::find(passes, plain::convert_kernel(), &Pass::kernel);
  if (pass == passes.end()) return std::nullopt;
  plain::ConvertSource source{};
  std::memcpy(&source, pass->arguments.addresses().front(), sizeof source);
  return float4{0, 0, 0, source.alpha < 0 ? 1.0F : 0.0F};
}

}  // namespace ks
