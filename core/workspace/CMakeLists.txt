ks_library(workspace small USES ks_frontend ks_eval ks_passes ks_lab Threads::Threads)

foreach(example softmax matmul layernorm gelu blur attention saxpy)
  ks_embed(ks_workspace ${example}Example ${PROJECT_SOURCE_DIR}/examples/${example}.py)
endforeach()
