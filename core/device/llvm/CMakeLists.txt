find_package(LLVM 22.1 REQUIRED CONFIG)

add_library(kernelscope-llvm MODULE compiler.cpp linker.cpp)
target_include_directories(kernelscope-llvm SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(kernelscope-llvm PRIVATE ks_options LLVM)
set_target_properties(kernelscope-llvm PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} CXX_VISIBILITY_PRESET hidden)
# All the work is inside LLVM, and optimising its headers would only double these files' compile time.
target_compile_options(kernelscope-llvm PRIVATE -O0)
