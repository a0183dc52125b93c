#pragma once

#include <gtest/gtest.h>

#include "driver/window_driver.hpp"

namespace ks::test {

class WindowTest : public testing::Test, protected WindowDriver {
 protected:
  void SetUp() override {
    if (const auto program = missing_program()) GTEST_SKIP() << "needs " << *program;
    open_display();
  }
};

}  // namespace ks::test
