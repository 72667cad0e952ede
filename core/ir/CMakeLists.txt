ks_library(ir fast)
