# The benchmark's own logic and its kernels' results. No test here needs the peers or judges a time.
if(NOT KERNELSCOPE_LLVM)
  return()
endif()
find_package(Python3 3.12 REQUIRED COMPONENTS Interpreter)

set(tests ${PROJECT_SOURCE_DIR}/tests)
add_test(NAME "bench: the harness" COMMAND Python3::Interpreter ${tests}/bench/bench_test.py)
add_test(NAME "bench: varied kernels on cpu"
         COMMAND Python3::Interpreter ${tests}/numpy/against_numpy.py ${tests}/bench/kernels/varied.py)
set_tests_properties("bench: the harness" "bench: varied kernels on cpu" PROPERTIES TIMEOUT 600
  ENVIRONMENT "KERNELSCOPE=$<TARGET_FILE:kernelscope>;PYTHONPATH=${tests}/numpy:${tests}/app")
