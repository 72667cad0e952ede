ks_library(frontend small USES ks_syntax ks_eval)
