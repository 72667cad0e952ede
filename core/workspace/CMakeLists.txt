find_package(Threads REQUIRED)
ks_library(workspace USES ks_frontend ks_eval ks_passes ks_lab Threads::Threads)

foreach(example softmax matmul layernorm gelu blur attention saxpy)
  ks_embed(ks_workspace ${example}Example ${PROJECT_SOURCE_DIR}/examples/${example}.py)
endforeach()

# These only put text together, and -Og is the quickest to compile.
file(GLOB repl CONFIGURE_DEPENDS repl/*.cpp)
set_source_files_properties(${repl} completion.cpp formats.cpp listings.cpp workspace.cpp PROPERTIES COMPILE_OPTIONS -Og)
