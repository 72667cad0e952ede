file(GLOB sources CONFIGURE_DEPENDS programs/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(ks_fuzz STATIC ${sources})
target_link_libraries(ks_fuzz PUBLIC ks_lab)
ks_use_profile(ks_fuzz small)

# Beside the worker, which is all that it needs.
add_executable(kernelscope-fuzz programs/main.cpp)
target_link_libraries(kernelscope-fuzz PRIVATE ks_fuzz)
ks_use_profile(kernelscope-fuzz small)
set_target_properties(kernelscope-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

ks_test(fuzz USES ks_fuzz)

add_test(NAME "fuzz: random programs" COMMAND kernelscope-fuzz --count 600 --jobs 1)

find_package(Python3 3.12 REQUIRED COMPONENTS Interpreter)
add_test(NAME "fuzz: random NumPy kernels"
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/numpy/fuzz_numpy.py --count 100 --jobs 1)
set_tests_properties("fuzz: random NumPy kernels" PROPERTIES ENVIRONMENT
  "KERNELSCOPE=$<TARGET_FILE:kernelscope>;PYTHONPATH=${PROJECT_SOURCE_DIR}/python:${PROJECT_SOURCE_DIR}/tests/numpy")
