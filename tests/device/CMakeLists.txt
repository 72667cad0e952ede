# Every device's tests link the op suite.
add_library(ks_op_suite STATIC op_suite.cpp)
target_compile_options(ks_op_suite PRIVATE -O0)
target_link_libraries(ks_op_suite PUBLIC ks_device Catch2::Catch2)
add_subdirectory(client)
if(KERNELSCOPE_LLVM)
  add_subdirectory(cpu)
endif()
