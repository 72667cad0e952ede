ks_test(spirv USES ks_op_suite)

# The tests put this folder on LD_LIBRARY_PATH, where the worker takes the library for Level Zero's loader.
find_library(OPENCL_LOADER OpenCL REQUIRED)
add_library(ze_loader SHARED level_zero/shim.cpp)
target_link_libraries(ze_loader PRIVATE ks_options ${OPENCL_LOADER})
target_include_directories(ze_loader SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_compile_options(ze_loader PRIVATE -O0)
set_target_properties(ze_loader PROPERTIES SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/shim)
add_dependencies(test_spirv ze_loader)
target_compile_definitions(test_spirv PRIVATE LEVEL_ZERO_SHIM="$<TARGET_FILE_DIR:ze_loader>")
