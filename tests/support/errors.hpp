#pragma once

#include <gmock/gmock.h>

#include <string>

#include "core/error.hpp"

namespace ks::test {

/// Matches a callable that throws a ks::Error of this kind, with `text` in its message.
inline auto fails_with(const std::string& text, ErrorKind kind = ErrorKind::failed) {
  return testing::Throws<Error>(
      testing::AllOf(testing::Property(&Error::what, testing::HasSubstr(text)),
                     testing::Property(&Error::kind, kind)));
}

inline auto is_bad_usage(const std::string& text) {
  return fails_with(text, ErrorKind::usage);
}

}  // namespace ks::test
