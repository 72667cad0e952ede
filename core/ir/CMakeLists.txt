ks_library(ir)
