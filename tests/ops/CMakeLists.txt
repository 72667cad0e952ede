# Hand-written graphs on every device. tests/passes/steps_test.cpp interprets each step of the same files.
find_package(Python3 3.12 REQUIRED COMPONENTS Interpreter)

set(devices interp ptx-sim vulkan opencl)
if(KERNELSCOPE_LLVM)
  list(APPEND devices cpu)
endif()
# PoCL takes over a second to start in each process. It leaves out the graphs that are about schedules.
set(files_for_opencl atomics branches contention lanes memories pointers raw_spirv warps)
list(TRANSFORM files_for_opencl REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/\\0.uop")

foreach(device ${devices})
  set(name "ops: hand-written graphs on ${device}")
  add_test(NAME ${name} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run_graphs.py --device ${device}
           ${files_for_${device}})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "KERNELSCOPE=$<TARGET_FILE:kernelscope>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/numpy"
    SKIP_RETURN_CODE 77)
endforeach()
