# How Kernelscope's own code is compiled.

# Headers are named from `core/` ("ir/graph.h") or from the top ("ui/theme.h").
# Contraction is off because the interpreter must round after every operation, on every processor.
add_library(ks_options INTERFACE)
target_include_directories(ks_options INTERFACE ${PROJECT_SOURCE_DIR}/core ${PROJECT_SOURCE_DIR})
target_compile_options(ks_options INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off>)
target_link_libraries(ks_options INTERFACE fmt::fmt)

# ks_library(NAME USES libraries...): the .cpp files of this folder and below, as the library ks_NAME.
function(ks_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(ks_${name} STATIC ${sources})
  target_link_libraries(ks_${name} PUBLIC ks_options ${arg_USES})
endfunction()
