if(NOT TARGET ks_ui)
  return()
endif()

ks_test(ui USES ks_ui)
target_compile_definitions(test_ui PRIVATE KERNELSCOPE_PROGRAM="$<TARGET_FILE:kernelscope>")
add_dependencies(test_ui kernelscope)
