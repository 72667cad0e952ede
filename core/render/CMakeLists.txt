ks_library(render USES ks_ir)
