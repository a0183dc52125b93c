// Code that asks its launch for no memory. sinf and its kin have a table and a small array for
// large angles; the table gets an address that the caller chooses, and the array goes into
// registers.
#pragma once

#include <cstdint>

#include "ptx/model.hpp"

namespace ks {

inline constexpr std::size_t most_stack_in_registers = 64;

/// Whether its local memory is that small, is used in whole words, and stays within the function.
bool stack_fits_in_registers(const PtxFunction& function);

/// The module with each stack that fits in registers, and with those variables at their addresses.
std::string make_stackless(const PtxModule& module,
                           const std::map<std::string, std::uint64_t>& addresses);

}  // namespace ks
