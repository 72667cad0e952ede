# Links the two programs against the older glibc in KERNELSCOPE_SYSROOT, so that they run on older systems.
# They are compiled as ever, and so come from the compiler cache. A function that the older glibc lacks is a link error.

# The one thing that newer headers ask for unbidden. Zero is always right: it says that there may be threads.
set(stand_in ${PROJECT_BINARY_DIR}/single_threaded.c)
file(CONFIGURE OUTPUT ${stand_in} CONTENT "__attribute__((visibility(\"hidden\"))) char __libc_single_threaded = 0;\n")

foreach(program kernelscope kernelscope-worker)
  target_sources(${program} PRIVATE ${stand_in})
  target_link_options(${program} PRIVATE --sysroot=${KERNELSCOPE_SYSROOT})
  target_link_libraries(${program} PRIVATE pthread dl)
endforeach()
set_source_files_properties(${stand_in} TARGET_DIRECTORY kernelscope kernelscope-worker
                            PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
