# Read by ctest once it knows the tests. This one takes the card's memory from every other process.
set_tests_properties(OnGpu.RunningOutOfMemoryIsAClearErrorAndKeepsTheLastFrame PROPERTIES RUN_SERIAL ON)
