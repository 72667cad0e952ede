ks_library(rewrite fast USES ks_syntax ks_eval)
