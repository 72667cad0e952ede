# Every device's tests link the op suite and the workgroup suite.
add_library(ks_op_suite STATIC op_suite.cpp workgroup_suite.cpp)
ks_use_profile(ks_op_suite test)
target_link_libraries(ks_op_suite PUBLIC ks_device ks_syntax Catch2::Catch2)
add_subdirectory(client)
if(KERNELSCOPE_LLVM)
  add_subdirectory(cpu)
endif()
