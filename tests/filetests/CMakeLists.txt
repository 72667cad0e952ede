find_package(Python3 3.12 REQUIRED COMPONENTS Interpreter)
add_test(NAME "filetests: each pass gives the expected text" COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run.py)
set_tests_properties("filetests: each pass gives the expected text" PROPERTIES
  ENVIRONMENT "KERNELSCOPE=$<TARGET_FILE:kernelscope>")
