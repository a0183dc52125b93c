# Read by ctest once it knows the tests. These need the card to themselves: one takes all its memory,
# ncu takes its counters, and the others have deadlines or verdicts that a busy card upsets.
set(beginnings OnGpu.RunningOutOfMemory RealNcu. LostInWindow. Pitfalls.EachRightVersionPassesOnTheGpu
  WatchOnGpu.ReplacesAKernel DoctorCommand.ReportsOnThisMachine)
list(JOIN beginnings "|" any)
set(alone ${test_doctor_TESTS} ${test_render_TESTS} ${test_watch_TESTS} ${test_window_TESTS})
list(FILTER alone INCLUDE REGEX "^(${any})")
if(alone)
  set_tests_properties(${alone} PROPERTIES RUN_SERIAL ON)
endif()
