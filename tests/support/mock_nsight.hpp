#pragma once

#include <fmt/format.h>

#include "os/process.hpp"
#include "support/script.hpp"

namespace ks::test {

/// Made-up figures, laid out as ncu 2025.3 prints them.
inline std::string mock_ncu_csv() {
  std::string csv =
      R"("ID","Process ID","Process Name","Host Name","Kernel Name","Context","Stream",)"
      R"("Block Size","Grid Size","Device","CC","Section Name","Metric Name","Metric Unit",)"
      R"("Metric Value","Rule Name","Rule Type","Rule Description","Estimated Speedup Type",)"
      "\"Estimated Speedup\"\n";
  for (const char* metric : {
           R"("gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed","%","30.20")",
           R"("gpu__time_duration.sum","ns","6500")",
           R"("sm__throughput.avg.pct_of_peak_sustained_elapsed","%","77.40")",
           R"("dram__bytes.sum.per_second","byte/s","34000000000.50")",
           R"("launch__registers_per_thread","register/thread","26")",
           R"("sm__maximum_warps_per_active_cycle_pct","%","100")",
           R"("sm__warps_active.avg.pct_of_peak_sustained_active","%","80.10")",
       }) {
    csv += fmt::format(R"csv("0","1","kernelscope","-","mock","1","13","(16, 16, 1)",)csv"
                       R"csv("(120, 23, 1)","0","9.0","Section",{},)csv"
                       "\n",
                       metric);
  }
  return csv;
}

/// Made-up samples for lines 3 and 4 of a file, laid out as ncu 2026.1 prints its source page.
inline std::string mock_ncu_source(const std::string& file) {
  return fmt::format(R"csv("File Path","{}"
"Function Name","mock"
"Line No","Source","Address","Source","# Samples","stall_long_sb","stall_math","stall_selected","stall_math (Not Issued)"
"3","f("a","b", '"');","-","-","1,500","900","600","0","600"
"","","0x7f00","      LDG.E R0, [R2.64]","1,500","900","600","0","600"
"","","...","...","-","-","-","-","-"
"4","x *= x;","-","-","500","0","100","400","100"
"","","0x7f10","      FMUL R0, R0, R0","500","0","100","400","100"
"5","return x;","-","-","0","0","0","0","0"
)csv",
                     file);
}

/// A script for ncu or nsys. It notes its arguments, one a line, in the file "arguments", and
/// writes the report that they name. For --import, it prints mock_ncu_csv(), or the source page of
/// the built-in `radial`.
inline std::string working_nsight() {
  return "if [ \"$5\" = source ]; then " +
         shell_line({"printf", "%s", mock_ncu_source("/checkout/kernels/builtin/radial.cu")}) +
         "; exit; fi\nif [ \"$1\" = --import ]; then " +
         shell_line({"printf", "%s", mock_ncu_csv()}) +
         R"(; exit; fi
printf '%s\n' "$@" >arguments
for word; do
  case $last in --export) echo new >"$word";; esac
  case $word in --output=*) echo new >"${word#--output=}";; esac
  last=$word
done)";
}

}  // namespace ks::test
