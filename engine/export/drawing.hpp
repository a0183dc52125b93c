// The part of a project that depends on the kind of kernel.
#pragma once

#include "export/export.hpp"
#include "render/scene.hpp"

namespace ks::exported {

/// The pieces of draw.cu, and the files that they need.
struct Drawing {
  std::string headers;       // before the kernel's file
  std::string after_kernel;  // outside any namespace, where the file's macros still hold
  std::string declarations;
  std::string body;  // of draw()
  ProjectFiles files;

  /// Adds data/NAME.bin, and gives the C++ that reads it.
  std::string add_data(const std::string& name, std::span<const std::byte> bytes);
};

Drawing draw_per_pixel(const Scene& scene, const std::optional<CudaDevice>& device);
Drawing draw_downsample(const Scene& scene);
/// `trial` is missing where none could be made.
Drawing draw_plain(const Scene& scene, const std::optional<plain::Verdict>& trial);

/// Whether the scene's path gives a pointer. For "auto", that is its first choice.
bool gets_pointer(const Scene& scene);

/// The last two arguments of the project's make_texture().
std::string texture_arguments(const cudaChannelFormatDesc& format, const cudaTextureDesc& sampling);
std::string literal(const cudaChannelFormatDesc& format);

}  // namespace ks::exported
