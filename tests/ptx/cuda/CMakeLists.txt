# A stand-in for NVIDIA's driver. It runs kernels on the simulator of the worker that loads it.
add_library(mock_cuda SHARED mock/libcuda.cpp)
target_link_libraries(mock_cuda PRIVATE ks_options)
target_compile_options(mock_cuda PRIVATE -O0)
set_target_properties(mock_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY mock)
target_link_options(kernelscope-worker PRIVATE "LINKER:--export-dynamic-symbol=_ZN2ks3sim*")

ks_test(cuda USES ks_op_suite)
add_dependencies(test_cuda mock_cuda)
