#include "source/expression.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "support/errors.hpp"

namespace ks {
namespace {

double typed(std::string_view text) {
  return Expression(text, {"w", "h"}).evaluate({{"w", 100}, {"h", 8}});
}

double constant(std::string_view text) {
  return Expression::constant(lex(text).tokens, {}).value;
}

TEST(Expression, TypedNumbersAreReal) {
  EXPECT_EQ(typed("1/2"), 0.5);
  EXPECT_EQ(typed("ceil(w / h)"), 13);
  EXPECT_EQ(typed("int(w) / int(h)"), 12.5);
  EXPECT_EQ(typed("010 + 0x10"), 26);
  EXPECT_EQ(typed("w > h ? max(h, -w) % 5 : 0"), 3);
  EXPECT_EQ(typed("2 - 3 - 4 * -floor(pi)"), 11);
  EXPECT_TRUE(Expression("w + 1", {"w", "h"}).uses("w"));
  EXPECT_FALSE(Expression("w + 1", {"w", "h"}).uses("h"));
}

TEST(Expression, ErrorsNameTheColumn) {
  for (const auto& [text, message] :
       std::map<std::string, std::string>{{"w + wide", "column 5: unknown name 'wide'; use w, h"},
                                          {"(w", "column 3: expected ')'"},
                                          {"", "column 1: expected a number"},
                                          {"w h", "column 3: unexpected 'h'"},
                                          {"w//2", "column 2: unexpected '//'"},
                                          {"2w", "column 1: '2w' is not a number"},
                                          {"min(w)", "column 6: expected ','"},
                                          {"1 + f(w)", "column 5: unknown function 'f'"},
                                          {"w / (h - 8)", "not a finite number"},
                                          {std::string(100000, '('), "nested too deeply"}}) {
    EXPECT_THAT([&] { typed(text); }, test::is_bad_usage(message));
  }
}

TEST(Expression, ConstantsAgreeWithTheCompiler) {
#define EXPECT_AS_COMPILED(code) EXPECT_EQ(constant(#code), static_cast<double>(code))
  EXPECT_AS_COMPILED(-7 / 2);  // NOLINT(bugprone-integer-division): that is what is tested
  EXPECT_AS_COMPILED(1.f / 3);
  EXPECT_AS_COMPILED(0.1f + 0.2);
  EXPECT_AS_COMPILED(2 * M_PI / 3);
  EXPECT_AS_COMPILED((float)M_PI * static_cast<int>(2.9));
  EXPECT_AS_COMPILED(~0U - 017 + 0b11 + 0x1p-2);
  EXPECT_AS_COMPILED((1 << 20) | (-9 >> 1 & 0xFF));
  EXPECT_AS_COMPILED(sqrtf(2.0f) * 1'000);
  EXPECT_THAT([] { constant("1 / 0"); }, testing::Throws<Error>());
}

/// A random sum as text, with brackets only where precedence needs them, and its value.
std::pair<std::string, double> random_sum(int depth) {
  std::pair<std::string, double> sum{"0", 0};
  for (int terms = *rc::gen::inRange(1, 4); terms > 0; --terms) {
    const int number = *rc::gen::inRange(1, 50);
    auto [text, value] = depth > 0 ? random_sum(depth - 1) : std::pair{std::string("w"), 100.0};
    const bool divide = *rc::gen::arbitrary<bool>();
    const bool subtract = *rc::gen::arbitrary<bool>();
    value = divide ? value / number : value * number;
    sum.first +=
        fmt::format("{}({}) {} {}", subtract ? '-' : '+', text, divide ? '/' : '*', number);
    sum.second += subtract ? -value : value;
  }
  return sum;
}

RC_GTEST_PROP(Expression, FollowsPrecedence, ()) {
  const auto [text, value] = random_sum(2);
  RC_ASSERT(typed(text) == value);
}

RC_GTEST_PROP(Expression, AnyTextGivesANumberOrAUsageError, ()) {
  const auto text =
      *rc::gen::container<std::string>(rc::gen::elementOf(std::string("w1.e(),+-*/<?:~ ")));
  try {
    RC_ASSERT(std::isfinite(typed(text)));
  } catch (const Error& error) {
    RC_ASSERT(error.kind() == ErrorKind::usage);
  }
}

}  // namespace
}  // namespace ks
