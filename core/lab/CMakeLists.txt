ks_library(lab small USES ks_device ks_eval ks_passes)

# Z3 is not linked, since loading it would slow every start. `rules --verify` opens it by this name.
target_link_libraries(ks_lab PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
if(KERNELSCOPE_Z3)
  find_package(Z3 REQUIRED CONFIG)
  set_source_files_properties(verify/z3.cpp PROPERTIES
    INCLUDE_DIRECTORIES "${Z3_C_INCLUDE_DIRS}"
    COMPILE_DEFINITIONS KERNELSCOPE_Z3_LIBRARY="$<TARGET_SONAME_FILE_NAME:z3::libz3>")
endif()
