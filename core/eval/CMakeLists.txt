ks_library(eval USES ks_ir)
