#include "program/plain/module.hpp"

#include <algorithm>

#include "program/transfer.hpp"

namespace ks::plain {
namespace {

/// What any block may have without asking for more.
constexpr std::size_t usual_shared_bytes = 48 << 10;

}  // namespace

Module::Module(const Analysis& analysis, const CudaLibrary& library, const std::string& prefix)
    : analysis_(analysis) {
  for (const BoundPass& pass : analysis.passes) {
    kernels_.push_back(library.kernel(prefix + pass.symbol));
    cudaFuncAttributes attributes{};
    check_cuda(cudaFuncGetAttributes(&attributes, kernels_.back()), "query the kernel");
    static_shared_.push_back(attributes.sharedSizeBytes);
  }
  for (const BoundVariable& variable : analysis.variables) {
    const bool is_used =
        variable.access.writes || std::ranges::any_of(variable.bindings, &Binding::chosen);
    addresses_.push_back(is_used ? library.variable(variable.symbol).data() : nullptr);
  }
  initial_ = save_variables(cudaStreamPerThread);
}

std::vector<Pass> Module::passes_for(const std::vector<Launch>& launches) const {
  std::vector<Pass> passes;
  for (const auto& [index, shape, arguments] : launches) {
    Pass& pass = passes.emplace_back(Pass{analysis_.passes[index].options.entry, kernels_[index]});
    for (const std::vector<std::byte>& argument : arguments) pass.arguments.add_bytes(argument);
    pass.grid = dim3(shape.grid[0], shape.grid[1], shape.grid[2]);
    pass.block = dim3(shape.block.width, shape.block.height);
    const std::size_t usual =
        usual_shared_bytes - std::min(static_shared_[index], usual_shared_bytes);
    pass.shared_bytes = shape.shared_bytes.value_or(usual);
    if (pass.shared_bytes <= usual) continue;
    check_cuda(cudaFuncSetAttribute(pass.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    static_cast<int>(pass.shared_bytes)),
               fmt::format("give '{}' {} bytes of shared memory", pass.name, pass.shared_bytes));
  }
  return passes;
}

void Module::start_variables(const Situation& situation, const Resolver& resolve,
                             cudaStream_t stream) const {
  restore_variables(initial_, stream);
  set_variables(situation, resolve, stream, true);
}

void Module::update_variables(const Situation& situation, const Resolver& resolve,
                              cudaStream_t stream) const {
  set_variables(situation, resolve, stream, false);
}

void Module::set_variables(const Situation& situation, const Resolver& resolve, cudaStream_t stream,
                           bool all) const {
  for (std::size_t i = 0; i < addresses_.size(); ++i) {
    const BoundVariable& variable = analysis_.variables[i];
    for (const Binding& binding : variable.bindings) {
      const bool changes = !variable.access.writes && !binding.is(Field::Kind::array);
      if (!binding.chosen || !(all || changes)) continue;
      upload(addresses_[i] + binding.field.offset, variable_bytes(binding, situation, resolve),
             stream);
    }
  }
}

Module::Values Module::save_variables(cudaStream_t stream) const {
  Values values(addresses_.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (addresses_[i] != nullptr) {
      values[i] = download(addresses_[i], analysis_.variables[i].bytes, stream);
    }
  }
  return values;
}

void Module::restore_variables(const Values& values, cudaStream_t stream) const {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!values[i].empty()) upload(addresses_[i], values[i], stream);
  }
}

}  // namespace ks::plain
