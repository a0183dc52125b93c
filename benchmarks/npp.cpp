#include "benchmarks/npp.hpp"

#ifdef KS_HAVE_NPP

#include <nppi_geometry_transforms.h>

#include "bench/kernel_time.hpp"

namespace ks {

std::optional<double> npp_downsample_us(const Context& context, const detail::Input& input,
                                        Size size) {
  cudaDeviceProp card{};
  check_cuda(cudaGetDeviceProperties(&card, context.cuda()->index), "query the CUDA device");
  const NppStreamContext stream{.hStream = context.stream(),
                                .nCudaDeviceId = context.cuda()->index,
                                .nMultiProcessorCount = card.multiProcessorCount,
                                .nMaxThreadsPerMultiProcessor = card.maxThreadsPerMultiProcessor,
                                .nMaxThreadsPerBlock = card.maxThreadsPerBlock,
                                .nSharedMemPerBlock = card.sharedMemPerBlock,
                                .nCudaDevAttrComputeCapabilityMajor = card.major,
                                .nCudaDevAttrComputeCapabilityMinor = card.minor,
                                .nStreamFlags = cudaStreamNonBlocking};
  const DeviceMemory output = allocate_device(size.pixels() * 4);
  NppStatus status = NPP_SUCCESS;
  const auto resize = [&]<typename T>(auto function, const T* source) {
    status = function(source, static_cast<int>(input.pitch), {input.width, input.height},
                      {0, 0, input.width, input.height}, static_cast<T*>(output.get()),
                      size.width * 4, {size.width, size.height}, {0, 0, size.width, size.height},
                      NPPI_INTER_SUPER, stream);
  };
  const double time = time_on_stream_us(context.stream(), [&] {
    if (input.channels == 1) {
      resize(nppiResize_32f_C1R_Ctx, static_cast<const Npp32f*>(input.samples));
    } else {
      resize(nppiResize_8u_C4R_Ctx, static_cast<const Npp8u*>(input.samples));
    }
  });
  return status == NPP_SUCCESS ? std::optional(time) : std::nullopt;
}

}  // namespace ks

#else

std::optional<double> ks::npp_downsample_us(const Context& /*context*/,
                                            const detail::Input& /*input*/, Size /*size*/) {
  return std::nullopt;
}

#endif
