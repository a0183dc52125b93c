#include "profile/line_samples.hpp"

#include <gmock/gmock.h>

#include "support/mock_nsight.hpp"

namespace ks::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;

TEST(LineSamples, LinesAreAddedUpAcrossLaunchesWithTheirMainStall) {
  const std::string text =
      "==WARNING== noise\n" + mock_ncu_source("/a/my.cu") + mock_ncu_source("/a/./my.cu");
  EXPECT_THAT(parse_ncu_source(text),
              ElementsAre(FieldsAre(CodeLine{"/a/my.cu", 3}, 3000, 0.75, "long_sb"),
                          FieldsAre(CodeLine{"/a/my.cu", 4}, 1000, 0.25, "math")));
}

TEST(LineSamples, AnInlinedInstructionCountsOnce) {
  const std::string text = mock_ncu_source("/a/my.cu") + R"csv("File Path","/a/math.cuh"
"Function Name","mock"
"Line No","Source","Address","Source","# Samples","stall_math"
"9","return a * b;","-","-","1,000","200"
"","","0x7f10","      FMUL R0, R0, R0","500","100"
"","","0x7f10","      FMUL R0, R0, R0","500","100"
)csv";
  EXPECT_THAT(parse_ncu_source(text),
              ElementsAre(FieldsAre(CodeLine{"/a/math.cuh", 9}, 500, 0.25, "math"),
                          FieldsAre(CodeLine{"/a/my.cu", 3}, 1500, 0.75, "long_sb"),
                          FieldsAre(CodeLine{"/a/my.cu", 4}, 500, 0.25, "math")));
}

TEST(LineSamples, OtherOrCutOutputGivesNone) {
  const std::string text = mock_ncu_source("my.cu");
  EXPECT_THAT(parse_ncu_source(text.substr(0, text.find("1,500") + 3)), IsEmpty());
  EXPECT_THAT(parse_ncu_source(mock_ncu_csv()), IsEmpty());
}

}  // namespace
}  // namespace ks::test
