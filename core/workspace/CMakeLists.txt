ks_library(workspace small USES ks_frontend ks_eval ks_passes ks_lab Threads::Threads)

foreach(example softmax matmul layernorm gelu blur attention saxpy elementwise reductions gemm)
  ks_embed(ks_workspace ${example}Example ${PROJECT_SOURCE_DIR}/examples/${example}.py)
endforeach()
ks_embed(ks_workspace tiledMatmulExample ${PROJECT_SOURCE_DIR}/examples/tiled_matmul.py)
ks_embed(ks_workspace sharedSumExample ${PROJECT_SOURCE_DIR}/examples/shared_sum.py)
