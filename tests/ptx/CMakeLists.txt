ks_test(ptx USES ks_worker ks_op_suite ks_lab)
add_dependencies(test_ptx ptx_dot)
set_source_files_properties(builder_test.cpp PROPERTIES COMPILE_DEFINITIONS PTX_DOT="$<TARGET_FILE:ptx_dot>")
add_subdirectory(cuda)
