ks_library(eval fast USES ks_ir)
