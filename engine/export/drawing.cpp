#include "export/drawing.hpp"

#include <fmt/format.h>

namespace ks::exported {

std::string Drawing::add_data(const std::string& name, std::span<const std::byte> bytes) {
  files["data/" + name + ".bin"].assign(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return fmt::format("read_data(\"{}.bin\", {})", name, bytes.size());
}

bool gets_pointer(const Scene& scene) {
  if (scene.settings.path == "auto") return !scene.program->info().takes_surface;
  return find_path(scene.settings.path).target == TargetKind::pointer;
}

std::string literal(const cudaChannelFormatDesc& format) {
  return fmt::format("{{{}, {}, {}, {}, cudaChannelFormatKind{}}}", format.x, format.y, format.z,
                     format.w, format.f == cudaChannelFormatKindFloat ? "Float" : "Unsigned");
}

std::string texture_arguments(const cudaChannelFormatDesc& format,
                              const cudaTextureDesc& sampling) {
  const std::map<cudaTextureAddressMode, const char*> edges{{cudaAddressModeWrap, "Wrap"},
                                                            {cudaAddressModeClamp, "Clamp"},
                                                            {cudaAddressModeMirror, "Mirror"},
                                                            {cudaAddressModeBorder, "Border"}};
  return fmt::format(
      "{},\n      sampling(cudaAddressMode{}, cudaFilterMode{}, cudaReadMode{}, {})",
      literal(format), edges.at(sampling.addressMode[0]),
      sampling.filterMode == cudaFilterModeLinear ? "Linear" : "Point",
      sampling.readMode == cudaReadModeElementType ? "ElementType" : "NormalizedFloat",
      sampling.normalizedCoords != 0);
}

}  // namespace ks::exported
