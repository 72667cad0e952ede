# The benchmark's own logic and its kernels' results. No test here needs the peers or judges a time.
if(NOT KERNELSCOPE_LLVM)
  return()
endif()
find_package(Python3 3.12 REQUIRED COMPONENTS Interpreter)

set(tests ${PROJECT_SOURCE_DIR}/tests)
add_test(NAME "bench: the harness" COMMAND Python3::Interpreter ${tests}/bench/bench_test.py)
# The others' inputs take seconds to make. The harness's test runs all of them at small sizes.
set(varied matmul_odd matmul_f64 matmul_batched matmul_tn matmul_nt linear_gelu_odd conv3x3_odd attention_odd
           long_attention_odd softmax_odd layernorm_odd transpose_odd blur_odd prefix_sum_odd)
list(TRANSFORM varied PREPEND --only=)
add_test(NAME "bench: varied kernels on cpu"
         COMMAND Python3::Interpreter ${tests}/numpy/against_numpy.py ${tests}/bench/kernels/varied.py ${varied})
set_tests_properties("bench: the harness" "bench: varied kernels on cpu" PROPERTIES TIMEOUT 600
  ENVIRONMENT "KERNELSCOPE=$<TARGET_FILE:kernelscope>;PYTHONPATH=${tests}/numpy:${tests}/app")
