if(NOT KERNELSCOPE_LLVM)
  return()
endif()

# Optimised, because the sweep spends its time here.
add_library(ks_accuracy STATIC harness/compiled.cpp harness/references.cpp harness/samples.cpp)
target_link_libraries(ks_accuracy PUBLIC ks_passes ks_device)
ks_use_profile(ks_accuracy fast)

ks_test(decompose USES ks_accuracy)

# Beside the worker, which it starts.
add_executable(sweep sweep/main.cpp)
target_link_libraries(sweep PRIVATE ks_accuracy)
ks_use_profile(sweep fast)
set_target_properties(sweep PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
