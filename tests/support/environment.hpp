#pragma once

#include <filesystem>

namespace ks::test {

/// The checkout that the tests were built from, or the current folder on another machine.
std::filesystem::path source_folder();

/// A program that was built beside the running test.
std::filesystem::path built_program(const char* name);

}  // namespace ks::test
