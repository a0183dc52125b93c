#pragma once

#include "plain/launches.hpp"
#include "program/cuda_library.hpp"
#include "program/pass.hpp"

namespace ks::plain {

/// An analysed file's code on the GPU: its kernels, and its `__constant__` and `__device__`
/// variables.
class Module {
 public:
  /// The bytes of each variable that is bound or written; none for the others.
  using Values = std::vector<std::vector<std::byte>>;

  /// The analysis and the library outlive this. The kernels' symbols there begin with `prefix`.
  Module(const Analysis& analysis, const CudaLibrary& library, const std::string& prefix = "");

  [[nodiscard]] std::vector<Pass> passes_for(const std::vector<Launch>& launches) const;

  /// Gives the variables their first values: the file's, then the bound ones.
  void start_variables(const Situation& situation, const Resolver& resolve,
                       cudaStream_t stream) const;
  /// Sets those that may change from frame to frame, unless a kernel keeps its own state in them.
  void update_variables(const Situation& situation, const Resolver& resolve,
                        cudaStream_t stream) const;

  [[nodiscard]] Values save_variables(cudaStream_t stream) const;
  void restore_variables(const Values& values, cudaStream_t stream) const;

 private:
  void set_variables(const Situation& situation, const Resolver& resolve, cudaStream_t stream,
                     bool all) const;

  const Analysis& analysis_;
  std::vector<const void*> kernels_;        // for each pass
  std::vector<std::size_t> static_shared_;  // likewise, in bytes
  std::vector<std::byte*> addresses_;       // for each variable; null where it is left alone
  Values initial_;
};

}  // namespace ks::plain
