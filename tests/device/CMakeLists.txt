# Every device's tests link these suites.
add_library(ks_op_suite STATIC memory_suite.cpp op_suite.cpp special_values.cpp workgroup_suite.cpp)
ks_use_profile(ks_op_suite test)
target_link_libraries(ks_op_suite PUBLIC ks_device ks_passes ks_syntax Catch2::Catch2)
add_subdirectory(client)
if(KERNELSCOPE_LLVM)
  add_subdirectory(cpu)
endif()
