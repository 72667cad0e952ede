# A libFuzzer program for each reader. `./dev fuzz parsers` builds them, with Clang and its sanitizers.
if(NOT CMAKE_BUILD_TYPE STREQUAL "Fuzz")
  return()
endif()

function(ks_fuzzer name library)
  add_executable(fuzz_${name} ${name}.cpp)
  ks_use_profile(fuzz_${name} small)
  target_link_libraries(fuzz_${name} PRIVATE ${library} -fsanitize=fuzzer)
endfunction()

ks_fuzzer(kernel ks_frontend)
ks_fuzzer(graph ks_syntax)
ks_fuzzer(rules ks_rewrite)
ks_fuzzer(arrays ks_syntax)
