#pragma once

#include <array>
#include <csignal>

namespace ks {

inline constexpr std::array crash_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};

/// From now on, a crash writes where it happened into the flight record, and then takes its course.
void note_crashes();

}  // namespace ks
